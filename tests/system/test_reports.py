# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""JUnit, KTAP and JSON; resuming a run, joining runs, and comparing them."""

import json
import os
import re
import subprocess
import time
from xml.etree import ElementTree

import jsonschema
import pytest

from driver.program import PROGRAM, ROOT

# What a device might say, to break out of any of the formats.
HOSTILE = r'</script><b>]]>&\x1b[2J\x00\xff\nok 9 forged'
MIXED = {"pass": "call listen", "known": "check 1 = 2", "skip": 'skip "no # such"',
         "error": "call accept", "warn": "check 1 = 2 [iwarp.responder.acceptable]",
         "fail": f'title <&\x1b\uffff"\ncall connect private="{HOSTILE}"\nrecv REQ private="x"'}


@pytest.fixture
def mixed(drill):
    files = [drill.write(f"{name}.drill", text) for name, text in MIXED.items()]
    drill.write("known.expect",
                "format 1\n* iwarp.responder.acceptable\nknown fail scenario.step\nskip skip")
    return drill.command("run", "--seed", "5", "--expect", "known.expect", *files)


def validate(document, name):
    schema = json.loads((ROOT / f"reports/schemas/{name}.schema.json").read_text())
    jsonschema.validate(document, schema)
    # Users' copies must allow later keys, but ours must know all that are written.
    closed = json.loads(json.dumps(schema), object_hook=lambda part: part | (
        {"additionalProperties": False} if "properties" in part else {}))
    jsonschema.validate(document, closed)


def test_junit_fails_just_what_fails_the_run(mixed):
    suite = ElementTree.parse(mixed.out / "junit.xml").find("testsuite")
    cases = {case.get("name"): [child.tag for child in case] for case in suite.iter("testcase")}
    assert cases == {"pass": [], "warn": [], "known": ["skipped"], "skip": ["skipped"],
                     "error": ["error"], "fail": ["failure"]}
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == list("6112")
    assert 'fail.drill:3: recv REQ private="x"' in suite.find("*/failure").text
    facts = {each.get("name"): each.get("value") for each in suite.iter("property")}
    assert (facts["target"], facts["seed"]) == ("model", "5")
    assert facts["options"].startswith("--seed 5 --expect") and {"version", "suite"} <= set(facts)


def test_ktap_has_one_line_for_each(mixed):
    lines = (mixed.out / "results.ktap").read_text("ascii").splitlines()
    assert lines[:2] == ["KTAP version 1", "1..6"] and "# seed: 5" in lines
    tests = [re.match(r"(ok|not ok) \d (\w+)( # [A-Z]+)?", line).groups("")
             for line in lines[2:] if not line.startswith("#")]
    assert ["".join(test) for test in tests] == [
        "okpass", "okknown # XFAIL", "okskip # SKIP", "not okerror # ERROR", "okwarn", "not okfail"]


def test_nothing_reaches_the_terminal_raw(mixed):
    assert "\x1b" not in mixed.stdout and "breaks scenario.step" in mixed.stdout


def test_the_schemas_hold(drill, mixed):
    validate(mixed.report, "results")
    drill.write("w", "format 1\n* iwarp.crc.default a reason")
    validate(drill.command("run", "--bundle", "--waivers", "w", "--must-pass", "ibcm-1",
                           "--repeat", "2").report, "results")
    drill.command("check", "--out", "c", "rdmadrill-out/scenarios/ibcm/active/connect.pcap")
    validate(drill.load("c/check.json"), "check")
    drill.command("fuzz", "--out", "f", "--engine-option=-runs=20", "ibcm/active/connect")
    validate(drill.load("f/stats.json"), "stats")


def test_a_finding_has_its_trace_entry_and_both_values(drill):
    run = drill.play('call connect\nrecv REQ mtu=5 retry_count=7\nsend REP\nrecv RTU')
    (finding,) = run.only["findings"]
    entry = json.loads(run.file("s", "json").read_text())["ladder"][finding["rung"]]
    assert (entry["kind"], entry["text"][:3]) == ("recv", "REQ")
    assert finding["fields"] == [
        {"name": "mtu", "expected": "5", "actual": "3", "met": False},
        {"name": "retry_count", "expected": "7", "actual": "7", "met": True}]


def test_margins_say_how_near_a_window_was_missed(drill):
    run = drill.play("api libibcm\ncall send_req remote_cm_timeout=18 ack_timeout=1\nrecv REQ\n"
                     "recv REQ after 1s within 1s")
    margins = run.only["margins"]
    assert margins["early"]["line"] == margins["late"]["line"] == 4, run
    assert margins["early"]["seconds"] == pytest.approx(1.074 - 0.89, abs=0.01)
    assert margins["late"]["seconds"] == pytest.approx(2.1 - 1.074, abs=0.01)


def test_a_run_that_is_killed_goes_on(drill):
    drill.write("a.drill", "check 1 = 2")
    drill.write("b.drill", "call listen")
    arguments = ["run", "--bundle", "a.drill", "b.drill"]
    with subprocess.Popen([PROGRAM, *arguments, "--serve"], cwd=drill.directory,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        os.write(running.stdin.fileno(), b"a\n")
        assert b'"failed"' in running.stdout.readline()
        running.kill()
    first = (drill.directory / "rdmadrill-out/scenarios/a.tape").stat().st_mtime_ns
    time.sleep(0.01)

    run = drill.command(*arguments, "--resume")

    assert run.status == 1 and run.verdicts == {"a": "fail", "b": "pass"}, run
    assert "1 of 2" in run.stderr and run.file("a", "tape").stat().st_mtime_ns == first
    assert "a.drill:1: check 1 = 2" in run.stdout
    assert drill.command("verify", run.out).status == 0


def test_a_full_disk_loses_nothing_that_was_saved(drill):
    drill.write("a.drill", "call listen")
    drill.write("b.drill", "repeat 300\nfresh\nsend REQ\nrecv REJ\nend")
    small = ("bash", "-c", 'trap "" XFSZ; ulimit -f 64; exec "$@"', "-")
    full = drill.command("run", "a.drill", "b.drill", wrapper=small)
    assert full.status == 3 and "cannot write" in full.stderr and full.report["format"] == 1, full

    run = drill.command("run", "--resume", "a.drill", "b.drill")
    assert run.verdicts == {"a": "pass", "b": "pass"} and "1 of 2" in run.stderr, run
    assert not list(run.out.rglob("*.new"))


@pytest.mark.parametrize("options, cause", [
    ("--seed 2 a.drill b.drill", "its 'seed'"), ("a.drill", "it has b, which this one leaves out")])
def test_another_run_is_not_resumed(drill, options, cause):
    files = [drill.write(f"{name}.drill", "call listen") for name in "ab"]
    before = drill.command("run", *files).report
    run = drill.command("run", "--resume", *options.split())
    assert run.status == 2 and cause in run.stderr and run.report == before, run


def test_resuming_runs_what_has_changed_and_applies_the_new_gate(drill):
    files = [drill.write(f"{name}.drill", "check 1 = 2\nnote n=1") for name in "ab"]
    drill.command("run", *files)
    drill.write("b.drill", "call listen")
    drill.write("known", "format 1\na fail scenario.step n=1")
    run = drill.command("run", "--resume", "--expect", "known", *files)
    assert run.status == 0 and run.verdicts == {"a": "fail", "b": "pass"}, run


def test_runs_are_joined(drill):
    drill.command("run", "--out", "one", "ibcm/passive/accept")
    drill.command("run", "--out", "two", drill.write("bad.drill", "send REQ\nrecv REP"))
    joined = drill.command("report", "--out", "rdmadrill-out", "two", "one")
    assert joined.verdicts == {"bad": "fail", "ibcm/passive/accept": "pass"}, joined
    assert "&#60;---- REJ" in (joined.out / "junit.xml").read_text()
    for words, cause in ("--out x one one", "is in both"), ("--out one one two", "one of the runs"):
        refused = drill.command("report", *words.split())
        assert refused.status == 2 and cause in refused.stderr, refused
    assert (drill.directory / "one/scenarios/ibcm/passive/accept.json").exists()


@pytest.mark.parametrize("parts, outcome, line", [
    ("a", "not run in full", "not ok 2"), ("a b", "not run in full", "not ok 3"),
    ("a b c", "met", "ok 4"), ("c b a", "met", "ok 4"), ("a bad c", "not met", "not ok 4"),
    ("unlisted a c", "not run in full", "not ok 4")])
def test_a_must_pass_list_is_judged_over_all_parts(drill, parts, outcome, line):
    drill.write("l.list", "format 1\na\nb\nc")
    for part in parts.split():
        name = part if len(part) == 1 else "b"
        drill.command("run", "--out", part, *["--must-pass", "l.list"] * (part != "unlisted"),
                      drill.write(f"{name}.drill", f"check 1 = {1 + (part == 'bad')}"))
    joined = drill.command("report", "--out", "rdmadrill-out", *parts.split())
    (judged,) = joined.report["must_pass"]
    assert judged["outcome"] == outcome and sum(judged["counts"].values()) == 3, joined
    assert f"\n{line} must-pass/l.list" in (joined.out / "results.ktap").read_text()


@pytest.mark.parametrize("first, second, status, summary", [
    ("", "", 3, "0 of 0."), ("", "pass", 3, "0 of 0. Only in the second run: 1."),
    ("error skip", "error skip", 3, "0 of 2. Skipped or in error in either run: 2."),
    ("pass", "pass fail", 0, "0 of 1. Only in the second run: 1."),
    ("pass", "fail pass", 1, "1 of 1. Only in the second run: 1."),
    ("pass pass", "pass", 1, "0 of 1. Only in the first run: 1.")])
def test_diff_counts_what_only_one_run_has_apart(drill, first, second, status, summary):
    for name, verdicts in ("a", first), ("b", second):
        drill.write(name, json.dumps({"format": 1, "results": [
            {"id": f"s{i}", "verdict": each} for i, each in enumerate(verdicts.split())]}))
    diff = drill.command("diff", "a", "b")
    assert diff.status == status and diff.stdout.endswith(f"differ: {summary}\n"), diff


def test_two_seeds_make_no_difference(drill):
    for seed in "12":
        drill.command("run", "--seed", seed, "--out", seed)
    same = drill.command("diff", "1", "2/results.json")
    assert same.status == 0 and re.search(r"differ: 0 of \d{3}", same.stdout), same


def test_diff_shows_verdicts_notes_and_what_breaks_no_rule(drill):
    for out, (first, second) in {"old": (1, 2), "new": (2, 1)}.items():
        files = [drill.write("worse.drill", f"check {first} = 1"),
                 drill.write("better.drill", f"check {second} = 1"),
                 drill.write("quiet.drill", f"call connect retry_count={first}\nrecv REQ"),
                 drill.write("noted.drill", f"note n={first}"),
                 drill.write(f"{out}.drill", "fresh")]
        drill.command("run", "--out", out, *files)
    diff = drill.command("diff", "old", "new")
    assert diff.status == 1, diff
    for part in ("Worse\n  pass -> fail; now breaks scenario.step\n      worse",
                 "Better\n  fail -> pass; no longer breaks scenario.step\n      better",
                 "n: 1 -> 2\n      noted", "no rule\n  REQ.retry_count: 1 -> 2\n      quiet",
                 "Only in the first\n      old", "Only in the second\n      new"):
        assert part in diff.stdout


@pytest.mark.parametrize("was, now, status", [("SEND FIN", "SEND", 0), ("SEND FIN", "SEND RST", 1),
                                              ("SEND", "SEND TERMINATE", 1)])
def test_a_close_that_races_with_the_scenarios_end_is_no_difference(drill, was, now, status):
    for name, messages in ("a", was), ("b", now):
        drill.write(name, json.dumps({"format": 1, "results": [
            {"id": "s", "verdict": "pass", "completed": True,
             "behaviour": {"messages": [messages]}}]}))
    assert drill.command("diff", "a", "b").status == status


def test_a_known_failure_hides_no_new_one_of_the_same_rule(drill):
    drill.write("part.part", "check 1 = 1")
    steps = "use part.part\ncheck 2 = 3"
    assert drill.play(steps, "--write-expect", "known", "--out", "old").status == 1
    assert drill.play(steps, "--expect", "known").status == 0
    drill.write("part.part", "check 1 = 0")
    run = drill.play(steps, "--expect", "known")
    assert run.status == 1 and "actual:   s fail scenario.step@step1@step2" in run.stdout, run


@pytest.mark.parametrize("content, cause", [
    ("", "not JSON"), ("[]", "no format"), ('{"format": 2}', "later format"),
    ('{"format": 1, "results": [{"id": "../../x", "verdict": "pass"}]}', "each with an id")])
@pytest.mark.parametrize("command", ["diff r r", "report r", "verify r", "run --resume --out r"])
def test_what_is_no_run(drill, command, content, cause):
    path = drill.write("r/results.json", content)
    run = drill.command(*command.split())
    assert run.status == 2 and cause in run.stderr and path.read_text() == content, run


@pytest.mark.parametrize("failure, steps, status", [
    ("ibcm.passive.accept", "send REQ\nrecv REP [ibcm.passive.accept]", 1),
    ("ibcm.passive.accept", "send REQ\nrecv REJ", 0),
    ("ibcm.passive.accept", "send REQ\nrecv REJ reason=1", 0),
    ("ibcm.passive.accept", "send REQ\nrecv RTU\nrecv REP [ibcm.passive.accept]", 125),
    ("ibcm.passive.accept", "call accept", 125), ("crash", 'skip "no"', 125),
    ("crash", "check 1 = 2", 0), ("n=2", "note n=2", 1), ("n=2", "note n=3", 0),
    ("m=2", "note n=2", 255), ("ibcm.passive.accept", "send MPA_REQ", 255),
    ("ibcm.passive.acept", "fresh", 255), ("crash", "nonsense", 255), ("--nonsense", "fresh", 255)])
def test_bisect_blames_only_the_named_failure(drill, failure, steps, status):
    run = drill.command("bisect", failure, drill.write("s.drill", steps))
    assert run.status == status, run


def test_a_commit_that_does_not_build_is_skipped(drill):
    run = drill.command("bisect", "--target", "rxe", "--kernel", drill.directory, "crash",
                        "ibcm/active/connect", RDMADRILL_CACHE=str(drill.directory / "cache"))
    assert run.status == 125 and "has no .config" in run.stderr, run
