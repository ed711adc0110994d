# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""How the terminal groups the results that need a look, and shows a crash's stack."""

import json
import re

from driver.program import ROOT
from driver.simulated import simulated

# The device repeats its REP, which none of these scenarios waits for.
ACCEPTED = "call listen\nsend REQ\nevent connect_request\ncall accept\nrecv REP\n"
REPEAT = ACCEPTED + "quiet for 100s"
REPEAT_FOR_A_DREQ = ACCEPTED + "check 1 = 1\nrecv DREQ within 100s  [ibcm.timeout.rej]"
WRONG_MTU = "call connect\nrecv REQ mtu=5"


def run_all(drill, scenarios, *options):
    return drill.command("run", *options,
                         *(drill.write(f"{name}.drill", text) for name, text in scenarios.items()))


def causes(run):
    """Each title, with the scenario that is shown and then those that are only named."""
    found = {}
    for block in run.stdout.split("\nIn short:")[0].split("\nCause ")[1:]:
        heading, example, rest = block.split("\n\n")[0].split("\n", 2)
        found[heading.split(": ", 1)[1]] = [example.split()[1], *rest.partition("also:")[2].split()]
    return found


def test_one_deed_is_one_cause_whichever_rules_it_breaks(drill):
    run = run_all(drill, {"a": WRONG_MTU, "b": "check 1 = 2\n" + REPEAT, "c": REPEAT_FOR_A_DREQ,
                          "fine": "call listen"})
    assert run.status == 1 and run.results["b"]["rules"] != run.results["c"]["rules"], run
    assert list(causes(run).items()) == [("an unexpected REP", ["c", "b"]), ("a wrong mtu", ["a"])]
    assert "Cause 1, in 2 scenarios: an unexpected REP" in run.stdout


def test_the_end_of_the_output_shows_the_message_of_the_first_cause(drill):
    scenarios = {f"repeat-{n}": REPEAT for n in range(60)}
    run = run_all(drill, scenarios | {f"other-{n}": f"check {n} = 99" for n in range(9)})
    screen = "\n".join(run.stdout.splitlines()[-24:])
    assert "Cause 1, in 60 scenarios: an unexpected REP" in screen, run
    assert re.search(r"^> .* <---- REP ", screen, re.MULTILINE) and "and 4 more" in screen
    named = causes(run)["an unexpected REP"]
    assert named[-3] == "and" and len(named[:-3]) + int(named[-2]) == 60
    assert drill.command("report", run.out).stdout.count("Cause ") == run.stdout.count("Cause ")


def test_what_was_expected_is_no_cause(drill):
    drill.write("known", "format 1\nmore fail scenario.step@step2\nnoted pass seen=old\n"
                         "fixed fail ibcm.timeout.rej  # why\nsame fail scenario.step")
    run = run_all(drill, {"more": WRONG_MTU + "\nsend REP\nrecv RTU\nrecv DREQ", "same": WRONG_MTU,
                          "noted": "note seen=new", "fixed": "call listen"}, "--expect", "known")
    assert causes(run) == {"a missing DREQ": ["more"], "the note seen=new": ["noted"],
                           "pass in place of 'fail ibcm.timeout.rej'": ["fixed"]}, run


def test_a_crash_shows_its_stack_and_is_grouped_by_it(drill):
    with simulated(drill.directory, "agent = sh agent\nlog = cat log\n") as target:
        for log, name in ("warn", "a"), ("hang", "b"), ("warn", "c"):
            drill.write("on-listen", f"cat '{ROOT}/tests/kernel_reports/{log}.log' >>log")
            run = run_all(drill, {name: "protocol iwarp\ncall listen"}, "--target", target,
                          "--out", name)
            assert run.status == 1 and "    faulty_accept " in run.stdout, run
    joined = drill.command("report", "--out", "all", "a", "b", "c")
    assert list(causes(joined).values()) == [["a", "c"], ["b"]], joined
    hang = joined.stdout.split("\nCause 2")[1].split("\nIn short:")[0]
    assert re.findall(r"^    (\w+)", hang, re.MULTILINE) == [
        "msleep", "faulty_accept", "iw_cm_accept", "rdma_accept", "ucma_accept", "ucma_write"]


def test_a_wrong_message_comes_before_a_commoner_hang_and_after_a_report(drill):
    run = run_all(drill, {"repeat": REPEAT})
    crashes = [{"id": f"{kind}-{n}", "verdict": "crash", "fails_run": True,
                "signatures": [f"{kind}-f"], "stack": [{"function": "f"}]}
               for kind, count in (("hang", 5), ("report", 1)) for n in range(count)]
    uncalled = {"id": "uncalled", "verdict": "fail", "fails_run": True, "findings": [
        {"rule": "ibcm.message.state", "level": "must", "rung": 99,
         "detail": "nothing calls for this REP; its sender can only be in Idle"}]}
    (run.out / "results.json").write_text(
        json.dumps(run.report | {"results": [*crashes, uncalled, run.only]}))
    found = causes(drill.command("report", run.out))
    assert list(found) == ["the crash report-f", "an unexpected REP", "the crash hang-f"]
    assert found["an unexpected REP"] == ["repeat", "uncalled"]


def test_a_damaged_result_still_gets_a_cause(drill):
    run = drill.play(WRONG_MTU)
    damaged = [{"id": "bare", "verdict": "fail"}, {"id": "crash", "verdict": "crash", "stack": [1]},
               {"id": "odd", "verdict": "fail", "expectation": "  expected: ", "notes": {"": 1},
                "findings": [{"step": 1, "rung": -5, "unmet_line": 1, "detail": ", got "}, 7]}]
    (run.out / "results.json").write_text(json.dumps(run.report | {"results": damaged}))
    again = drill.command("report", run.out)
    assert again.status == 0, again
    assert sorted(sum(causes(again).values(), [])) == ["bare", "crash", "odd"]
