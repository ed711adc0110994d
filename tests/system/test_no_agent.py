# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What a verdict may claim without an agent. The reference on loopback is the device."""

import pytest

from test_targets import describe, ends, server  # noqa: F401

ACCEPT = "call listen\nsend MPA_REQ\nevent connect_request as ev\ncall accept\n"
ACCEPTED = ACCEPT + "recv MPA_REP as rep\n"
CASES = {
    "met": (ACCEPT + 'recv MPA_REP private="pong" as rep\ncheck len($rep.private) = 4', "pass"),
    "event": (ACCEPTED + "event established status=0\nnote data=$rep.private", "pass"),
    "other-data": (ACCEPT + 'recv MPA_REP private=x"dead beef"', "skip"),
    "other-depth": (ACCEPTED + "check $rep.ird = 99", "skip"),
    "event-value": (ACCEPTED + "event established status=1", "skip"),
    "event-check": (ACCEPTED + "check $ev.status = 0", "skip"),
    "event-note": (ACCEPTED + "note status=$ev.status", "skip"),
    "query": (ACCEPTED + "call query -> state=rts", "skip"),
    "guid": (ACCEPT + "recv MPA_REP revision!=$device.guid", "skip"),
    "only-events": (ACCEPT, "skip"),
    "wire-too": (ACCEPT + 'recv MPA_REP private="other" revision=9', "fail"),
    "after-data": (ACCEPT + 'recv MPA_REP private="other"\ncheck 1 = 2', "fail"),
    "after-depth": (ACCEPT + "recv MPA_REP ird=99\ncheck 1 = 2", "skip"),
    "wire-later": (ACCEPTED + "call query -> state=rts\ncheck $rep.revision = 9", "fail"),
}


@pytest.fixture
def device(drill, ends):  # noqa: F811
    with server(drill, "iwarp", ends, "--private", "pong"):
        yield "--target", describe(drill, ends, "iwarp",
                                   '[service]\nport = 7000\nrequest_private = "theirs"')


def test_a_value_is_judged_or_the_scenario_is_skipped(drill, device):
    run = drill.command("run", *device, *(drill.write(f"{name}.drill", text)
                                          for name, (text, _) in CASES.items()), "--bundle")
    assert run.verdicts == {name: verdict for name, (_, verdict) in CASES.items()}, run
    assert run.results["event"]["notes"] == {"data": "pong"}
    assert "event established status=0" in run.results["event"]["unseen"]
    assert drill.command("verify", run.out).status == 0


def test_the_suite_claims_no_rule_and_no_data_of_the_application(drill, device):
    run = drill.command("run", *device, "iwarp/passive/handshake", "iwarp/passive/rep-values")
    assert list(run.verdicts.values()) == ["pass", "skip"], run
    assert not {"iwarp.responder.request", "iwarp.responder.waits", "rdmacm.call.result"} & {
        rule["id"] for rule in run.report["rules"]}


def test_the_services_data_gives_way_to_the_scenarios(drill, device):
    run = drill.play('''call listen
        a: send MPA_REQ as plain
        b: send MPA_REQ private="mine" as named
        c: send MPA_REQ from named as copy
        note sent=$plain.private + $named.private + $copy.private''', *device)
    assert run.only["notes"] == {"sent": "theirsminemine"}, run
