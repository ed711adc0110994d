# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Mistakes in scenarios, and the differences that are none."""

import pytest

from driver.program import SUITE

SKETCH = (SUITE / "ibcm/active/repeated-rep.drill").read_text()


@pytest.mark.parametrize("scenario, place, message", [
    ("title t\n\nrecieve REQ", "3:1", "unknown step 'recieve'; did you mean 'recv'?"),
    ("title: t", "1:1", "without a colon"), ("send SEND data=1", "1:11", " payload"),
    ("recv MPA_REP ird=4, ord=2", "1:19", "only blanks"),
    ("titel t", "1:1", "did you mean 'title'?"),
    ("send  RQE", "1:7", "did you mean 'REQ'?"),
    ("\tsend REQ privat=\"x\"", "1:11", "did you mean 'private'?"),
    ("send REP agian", "1:10", "did you mean 'again'?"),
    ("a: call conect", "1:9", "did you mean 'connect'?"),
    ("event establised", "1:7", "did you mean 'established'?"),
    ("rules ibcm.active.repeated_rep", "1:7", "did you mean 'ibcm.active.repeated-rep'?"),
    ("quiet [ibcm.pasive.rtu]", "1:8", "did you mean 'ibcm.passive.rtu'?"),
    ("send REJ reason=stael", "1:17", "did you mean 'stale'?"),
    ("event rejected status=-ETIMEOUT", "1:23", "did you mean '-ETIMEDOUT'?"),
    ("recv REQ as first\nrecv REQ same as frist", "2:18", "did you mean 'first'?"),
    ("recv REQ as r\nsend REP qpn=$r.qpm", "2:17", "did you mean 'qpn'?"),
    ("send REQ private=patern(3)", "1:18", "did you mean 'pattern'?"),
    ("needs ipv7", "1:7", "did you mean 'ipv6'?"),
    ("wait 5sec", "1:7", "did you mean 's'?"),
    ("wait 5", "1:6", "write it like 200ms"),
    ("wait 3601s", "1:6", "0 to 3600 seconds"),
    ("send REQ mtu=16", "1:14", "mtu holds 0 to 15, not 16"),
    ("send REQ mtu=-1", "1:14", "not -1"),
    ("send REQ mtu=1 mtu=2", "1:16", "mtu is given twice"),
    ("send REQ tid=18446744073709551616", "1:14", "does not fit in 64 bits"),
    ("send REP private=pattern(197)", "1:18", "at most 196 bytes"),
    ("send REQ private=5", "1:18", "private takes bytes, not a number"),
    ("send REQ private=\"é\" qpn=", "1:26", "expected a value"),
    ("send REQ private=\"open", "1:18", "no closing"),
    ("send REQ private=x\"abc\"", "1:22", "two hexadecimal digits"),
    ("check 1 + \"a\" = 1", "1:9", "'+' does not take a number and bytes"),
    ("send REQ\nsend MPA_REQ", "2:6", "this belongs to iWARP"),
    ("quiet\n  repeat 2\nquiet", "2:3", "this block has no 'end'"),
    ("quiet\nend", "2:1", "no block is open"),
    ("repeat 2\nelse\nend", "2:1", "'else' does not fit the 'repeat' of line 1"),
    ("either\nsend REQ\nend", "2:1", "an alternative starts with"),
    ("unordered\nquiet\nend", "2:1", "only recv and event"),
    ("await", "1:1", "'background'"),
    ("use absent.part", "1:5", "absent.part: No such file"),
    ("use s.drill", "1:1", "does a file use itself?"),
    ("format 2\nquiet", "1:8", "scenarios of format 1"),
    ("", "1:1", "no steps"),
    ("check " + "(" * 5000, "1:72", "at most 64 operations"),
    ("quiet\n" * 10001, "10001:1", "at most 10000 steps"),
], ids=lambda value: value[:24])
def test_a_mistake_gets_its_place_and_nothing_runs(drill, scenario, place, message):
    run = drill.play(scenario)
    assert run.status == 2, run
    assert run.stderr.startswith(f"s.drill:{place}: ") and message in run.stderr, run
    assert not run.out.exists()


@pytest.mark.parametrize("content, message", [
    (b"quiet\0", "not a text file"),
    (b"#" * (2 ** 20 + 1), "larger than the limit"),
], ids=["binary", "huge"])
def test_a_file_that_is_no_scenario(drill, content, message):
    run = drill.play(content)
    assert run.status == 2 and message in run.stderr, run


def test_every_file_with_a_mistake_is_reported(drill):
    drill.write("d/a.drill", "sned REQ")
    drill.write("d/b.drill", "quite")
    run = drill.command("run", "d")
    assert "d/a.drill:1:1" in run.stderr and "d/b.drill:1:1" in run.stderr


def shout(text):
    return text.upper().replace("HELLO", "hello").replace("WORLD", "world")


@pytest.mark.parametrize("variant", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.replace(" ", "\t").encode(),
    lambda text: text.replace("=", " = ").replace("\n", "  # why\n").rstrip().encode(),
    lambda text: shout(text).encode(),
    lambda text: text.lower().encode(),
], ids=["crlf", "cr", "bom", "utf-16", "tabs", "blanks-and-comments", "upper", "lower"])
def test_how_a_file_is_written_makes_no_difference(drill, variant):
    plain = drill.play(SKETCH).file("s", "trace").read_text()
    run = drill.play(variant(SKETCH))
    assert run.status == 0, run
    assert run.file("s", "trace").read_text() == plain
    assert ":8:" in drill.play(variant(SKETCH.replace("established", "nonsense"))).stderr


def test_a_message_that_is_too_long_keeps_its_cause_and_its_source_line(drill):
    run = drill.play("use " + "x" * 20000)
    message, line, caret = run.stderr.splitlines()
    assert message.startswith("s.drill:1:5: xxx") and message.endswith("x: File name too long")
    assert (line, caret) == ("  use " + "x" * 100, "      ^")
