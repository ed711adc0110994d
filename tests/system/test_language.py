# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What each construct means. Every check is shown both holding and failing, against the model."""

import pytest

ACCEPTED = "call listen\nsend REQ as req\nevent connect_request\ncall accept\nrecv REP as rep\n"
RETRYING = ACCEPTED.replace("send REQ", "send REQ local_cm_timeout=18")
REFUSED = "send REQ as req\n"
MPA = "call listen\nsend MPA_REQ\nevent connect_request\ncall accept\n"


@pytest.mark.parametrize("start, holds, fails, detail", [
    (REFUSED, "recv REJ", "recv REP", "expected REP, got REJ"),
    (REFUSED, "recv REP|REJ", "recv REP|RTU", "expected REP or RTU, got REJ"),
    (REFUSED, "recv REJ reason=8", "recv REJ reason=stale",
     "expected reason=stale, got bad_service_id"),
    (REFUSED, "recv REJ reason=3|8", "recv REJ reason!=3|8", "expected reason!="),
    (REFUSED, "recv REJ reason>7 reason<=8", "recv REJ reason<8", "expected reason<"),
    (REFUSED, "recv REJ remote_id=$req.local_id", "recv REJ remote_id=$req.local_id+1",
     "expected remote_id=0x"),
    (REFUSED, "recv REJ\nquiet", "quiet", "expected nothing, got REJ"),
    (REFUSED, "tolerate REJ\nquiet", "tolerate REJ\ntolerate nothing\nquiet", "got REJ"),
    (REFUSED, "other: quiet", "other: send REQ\nrecv REJ\nquiet", "on other"),
    (REFUSED, "fresh\nquiet", "recv REJ\nfresh\nrecv REJ", "got nothing in 3"),
    ('call listen\nsend REQ private="ab"\n', 'event connect_request private="ab"',
     'event connect_request private="a"', 'expected private="a", got "ab"'),
    ("call listen\nsend REQ\nevent connect_request\nwait 3s\n", "call accept\nrecv REP", "quiet",
     "got MRA"),
    (MPA, 'recv MPA_REP private=""', 'recv MPA_REP private=x"00"', "expected private="),
    (MPA.replace("MPA_REQ", "MPA_REQ revision=1"), "recv MPA_REP enhanced=0", "recv MPA_REP ird=0",
     "expected a field ird, got none"),
    (ACCEPTED, "send RTU\nevent established", "event established", "got nothing"),
    (ACCEPTED, "call query -> state=rts", "call query -> state=init", "got rts"),
    (ACCEPTED, "call accept -> error=EINVAL", "call accept", "expected accept to succeed"),
    (ACCEPTED, "call accept -> error=any", "call query -> error!=0", "expected error!=0"),
    (ACCEPTED, "call query background\nawait -> ird=1", "call query background\nawait -> ird=2",
     "expected ird=2, got 1"),
    (ACCEPTED, "resources cm_id=2 qp=1", "resources qp=0", "expected qp=0, got 1"),
    (ACCEPTED, "check $rep.qpn != $req.qpn", "check len($rep.private) = 5", "got 196"),
    (RETRYING, "recv REP same as rep", "send RTU\ncall disconnect\nrecv DREQ as d\nfresh\n"
     + ACCEPTED.replace("as rep", "same as rep"), "expected the same message as before, but tid"),
    (RETRYING, "recv REP after T(18)", "recv REP after T(19)", "no sooner than 2.147s"),
    (RETRYING, "recv REP after 1s since rep", "wait 1s\ncall query\nrecv REP after 1s",
     "no sooner than 1s"),
    (ACCEPTED, "recv REP within T(20)", "recv REP within T(19)", "got nothing in"),
    (ACCEPTED, "wait 5s\nrecv REP", "wait 5s\nrecv REP within 1s since rep", "within 1s"),
    (RETRYING, "quiet for 0.9s", "quiet for 1.1s", "got REP"),
    (REFUSED, "either\nrecv REJ reason=1\ncheck 1=2\nor\nrecv REJ reason=8\nor\nquiet\nend",
     "either\nrecv REP\nor\nevent rejected\nend", "expected REP or rejected, got REJ"),
    (ACCEPTED, "either\nrecv REJ\ncheck 1=2\nor\nquiet\nend",
     "send RTU\neither\nrecv REJ\nor\nquiet\nend", "got established"),
    (MPA, "unordered\nrecv MPA_REP\nevent established\nend",
     "unordered\nevent established\nrecv MPA_REP\nrecv FIN\nend", "expected FIN, got nothing"),
    ("", "repeat 3\nsend REQ\nend\nrepeat 3\nrecv REJ\nend\nquiet",
     "repeat 3\nsend REQ\nend\nrepeat 2\nrecv REJ\nend\nquiet", "got REJ"),
    ("", "for n in 1..3\ncheck $n < 4\nend", "for n in 1, 2, 4\ncheck $n < 4\nend", "got 4"),
    ("", "if 1 = 2\ncheck 1 = 2\nend", "if 1 = 2\nelse\ncheck 2 + 3 * 4 = 20\nend", "got 14"),
    ("plain: call listen\n", "tcp open", "vlan\ntcp open", "to accept, but it refused"),
    (ACCEPTED, "call replug\nevent device_removal", "event device_removal", "got nothing"),
    ("call listen\n", "try call accept\ntry send REQ\ntry call accept\nrecv REP",
     "try send REQ\ntry call accept\nquiet", "expected nothing, got REP"),
    (ACCEPTED, "teardown\nresources cm_id=0\nsend REQ\nrecv REJ", "resources cm_id=0", "got 2"),
    ("call listen\n", "tcp open", "tcp closed", "to refuse, but it accepted"),
    ("", "tcp closed\nquiet", "tcp open", "to accept, but it refused"),
    ("call listen\nsend MPA_REQ hold\n", "flush 23\nquiet", "flush 24\nquiet", "connect_request"),
    ("call listen\n", "send REQ truncate 255\nquiet", "send REQ truncate 256\nquiet", "request"),
    ("call listen\n", 'send BYTES data="MPA ID Req Frame" + x"40 01 0000"\nevent connect_request',
     'send BYTES data=pattern(20)\nevent connect_request', "got nothing"),
    ("call listen\ncrowd reject\ncrowd connect 3\n", "tally requests=3 peer_rejected=3",
     "tally established=3", "expected established=3, got 0"),
])
def test_a_step_holds_and_fails(drill, start, holds, fails, detail):
    good = drill.play(start + holds)
    assert (good.status, good.only["verdict"]) == (0, "pass"), good
    bad = drill.play(start + fails)
    assert (bad.status, bad.only["verdict"]) == (1, "fail"), bad
    assert bad.only["rules"] == ["scenario.step"]
    assert detail in bad.only["message"]


def test_judging_goes_on_past_a_wrong_field_and_stops_at_a_missing_message(drill):
    run = drill.play("""rules ibcm.passive.no-listener
        send REQ
        recv REJ reason=1
        check 1 = 2 [ibcm.message.ids]
        recv REP    [ibcm.passive.accept]
        check 1 = 2 [ibcm.message.tid]""")
    assert run.only["rules"] == [
        "ibcm.passive.no-listener", "ibcm.message.ids", "ibcm.passive.accept"]
    assert [finding["line"] for finding in run.only["findings"]] == [3, 4, 5]


def test_only_should_level_rules_give_a_warning(drill):
    run = drill.play("rules iwarp.frame.timeout\ncheck 1 = 2")
    assert (run.status, run.only["verdict"]) == (0, "warn")


def test_a_used_file_has_its_own_rules_and_takes_the_connection(drill):
    drill.write("parts/refused.part", "rules ibcm.passive.no-listener\nsend REQ as sent\n")
    run = drill.play("a: use parts/refused.part\na: recv REJ remote_id=$sent.local_id\ncheck 1=2")
    assert run.only["rules"] == ["scenario.step"] and ":3:" in run.only["message"]


def test_a_failure_in_a_loop_names_its_round(drill):
    run = drill.play("for a in 1..3\nfor b in 5, 7\ncheck $a + $b != 9\nend\nend\ncheck 1 = 2")
    assert [each.get("round") for each in run.only["findings"]] == ["$a=2 $b=7", None], run
    assert "with $a=2 $b=7" in run.stdout


def test_notes_carry_no_verdict(drill):
    run = drill.play("send REQ\nrecv REJ as r\nnote why=$r.reason\nnote seen=one\nnote seen=two")
    assert run.only["verdict"] == "pass"
    assert run.only["notes"] == {"why": "bad_service_id", "seen": "one,two"}


@pytest.mark.parametrize("scenario, message", [
    ("call accept", "s.drill:1: this connection has no id yet"),
    ("send REQ again", "there is no whole REQ to repeat"),
    ("for n in 1, 256\nsend REQ hop_limit=$n\nend", "s.drill:2: hop_limit holds 0 to 255, not 256"),
    ("send REQ private=pattern(57)", "private holds at most 56 bytes, not 57"),
    ("send MPA_REQ revision=1 ird=1".replace("send", "call listen\nsend"), "in an enhanced frame"),
    ("if 1=2\nsend REQ as r\nend\ncheck $r.qpn=1", "the label 'r' has not run"),
    ("for n in 0\ncheck 1/$n = 1\nend", "a divisor must be above zero"),
    ("repeat 100000\nrepeat 100000\nend\nend", "at most 100000 steps"),
    ("for n in 0..0x7fffffffffffffff\nend", "at most 100000 steps"),
    ("repeat 3000\nfresh\nsend RTU\nend", "at most 2000 connections"),
    ("repeat 30000\nsend RTU\nend", "at most 20000 messages"),
    ("call connect\ncall destroy\ncall query", "this id has been destroyed"),
])
def test_a_mistake_that_shows_only_at_run_time_is_an_error(drill, scenario, message):
    run = drill.play(scenario)
    assert (run.status, run.only["verdict"], run.only["rules"]) == (3, "error", []), run
    assert message in run.only["message"]


CONNECT = "call connect\nrecv REQ\n"
REQUEST = "send REQ\nevent connect_request\n"


@pytest.mark.parametrize("steps, left, verdict", [
    (CONNECT * 2 + "call destroy", 0, "error"), (CONNECT * 2, 2, "pass"),
    ("call listen\ncall listen\ncall unlisten", 0, "error"), (CONNECT + "fresh", 0, "error"),
    ("call listen\n" + REQUEST + "call connect\ncall destroy", 1, "error"),
    (CONNECT + "call destroy\nfresh\n" + CONNECT, 0, "fail"),
    ("try call connect\ntry call connect\nteardown", 0, "pass")])
def test_the_device_is_not_blamed_for_an_id_that_no_step_can_reach(drill, steps, left, verdict):
    result = drill.play(f"{steps}\nresources cm_id={left}").only
    assert result["verdict"] == verdict, result["message"]
    assert ("no step can destroy the id" in result["message"]) == (verdict == "error")
