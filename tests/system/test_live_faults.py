# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Deliberately broken drivers, in a real guest."""

import pytest

from driver.broken_modules import broken_ib_cm, broken_siw
from driver.program import ROOT

pytestmark = pytest.mark.live

FAULTY_ACCEPT = ROOT / "tests/drivers/faulty_accept.c"

ACCEPT = """
rules iwarp.responder.accept
call  listen
send  MPA_REQ
event connect_request
call  accept private="{fault}"
recv  MPA_REP reject=0
event established
quiet
"""

# The device is left in TimeWait for hours.
LONG_TIME_WAIT = """
call  listen
send  REQ ack_timeout=30
event connect_request
call  accept private="{fault}"
recv  REP
send  RTU
event established
send  DREQ
event disconnected
call  disconnect
recv  DREP
"""

# What the message says, and what the kept kernel log shows.
CRASHES = {
    "leak": ("1 from faulty_accept", "faulty_accept is at work"),
    "big-leak": ("1 from faulty_accept", "faulty_accept is at work"),
    "write-after-free": ("BUG kmalloc-4k", "Allocated in faulty_accept"),
    "panic": ("Kernel panic - not syncing: as the test asked", "faulty_accept+0x"),
    "warn": ("WARNING: CPU", "faulty_accept+0x"),
    "hang": ("blocked for more than", "faulty_accept+0x"),
    "spin": ("hang: the device has not answered", "faulty_accept+0x"),
}


# What the contract checker says. The kernel then suffers from each in its own way.
BREACHES = {
    "qp-dropped": ("iwcm.qp.references", "a reference was dropped"),
    "qp-leaked": ("iwcm.qp.references", "a reference has leaked"),
    "id-leaked": ("iwcm.id.references", "still holds an id"),
}


def test_each_fault_of_a_broken_siw_gets_its_verdict_and_the_run_carries_on(drill):
    module = broken_siw(drill.lab("siw"), drill.directory / "build")
    module = module.rename(drill.directory / "any name.ko")
    names = []
    for fault in ["wrong-reply", *CRASHES, *BREACHES]:
        for name, data in (fault, fault), (f"after-{fault}", "fine"):
            names.append(drill.write(f"{name}.drill", ACCEPT.format(fault=data)))

    names.append(drill.write("noted.drill", "note seen=yes" + ACCEPT.format(fault="warn")))
    drill.write("known", "format 1\nwarn crash alone\nnoted crash alone\nhang crash\n"
                         "big-leak crash leak\npanic crash leak\n")

    run = drill.command("run", "--target", "siw", "--jobs", "2", "--module", module, "--expect",
                        "known", "--write-expect", "written", *names)

    assert run.status == 1, run
    assert run.verdicts == {
        "wrong-reply": "fail", "after-wrong-reply": "pass", "noted": "crash",
        **{fault: "crash" for fault in [*CRASHES, *BREACHES]},
        **{f"after-{fault}": "pass" for fault in [*CRASHES, *BREACHES]},
    }, run
    assert {name for name, result in run.results.items()
            if result["expected"] and result["verdict"] == "crash"} == {
        "warn", "hang", "big-leak"}
    assert {"noted crash", "leak crash leak alone"} <= set(
        (drill.directory / "written").read_text().splitlines())
    assert run.results["wrong-reply"]["rules"] == ["iwarp.responder.accept"]
    assert "expected reject=0, got 1" in run.results["wrong-reply"]["message"]
    assert "log faulty_accept is at work" in run.file("after-leak", "trace").read_text()
    for fault, (message, logged) in CRASHES.items():
        assert message in run.results[fault]["message"]
        assert logged in run.file(fault, "log").read_text()
    for fault, code in ("panic", "panic("), ("warn", "WARN_ON("), ("hang", "msleep(msecs)"):
        place = next(frame for frame in run.results[fault]["stack"]
                     if frame["function"] == "faulty_accept")["source"][0]
        assert code in FAULTY_ACCEPT.read_text().splitlines()[place["line"] - 1], fault
        assert fault == "hang" or f"faulty_accept.c:{place['line']}\n" in run.stdout, run
    for fault, (rule, detail) in BREACHES.items():
        assert rule in run.results[fault]["rules"], run
        assert detail in run.stdout

    unused = drill.command("run", "--target", "rxe", "--module", module)
    assert unused.status == 3 and "loads no module called siw" in unused.stderr, unused

    drill.write("old.ko", module.read_bytes().replace(b"vermagic=6.12", b"vermagic=5.12"))
    foreign = drill.command("run", "--target", "siw", "--module", "old.ko")
    assert foreign.status == 3 and "was built for Linux 5.12" in foreign.stderr, foreign

    drill.write("bad.ko", module.read_bytes().replace(b"ib_register_device", b"ib_register_nobody"))
    unloadable = drill.command("run", "--target", "siw", "--module", "bad.ko")
    assert unloadable.status == 3 and "module siw did not load" in unloadable.stderr, unloadable
    assert unloadable.results == {}


def test_a_broken_ib_cm_fails_an_unnamed_rule_and_leaks_beside_time_wait(drill):
    module = broken_ib_cm(drill.lab("rxe"), drill.directory / "build")
    waiting = [drill.write(f"{fault}.drill", LONG_TIME_WAIT.format(fault=fault))
               for fault in ("fine", "leak")]

    run = drill.command("run", "--target", "rxe", "--jobs", "1", "--module", module,
                        "ibcm/active/connect", "ibcm/passive/accept", *waiting)

    assert run.status == 1, run
    assert run.verdicts == {"ibcm/active/connect": "fail", "ibcm/passive/accept": "pass",
                            "fine": "pass", "leak": "crash"}, run
    assert run.results["leak"]["message"].endswith("1 from faulty_send_mad"), run
    assert run.results["ibcm/active/connect"]["rules"] == ["ibcm.message.tid"]
