# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""--expect and --write-expect."""

import pytest

SCENARIOS = {
    "good": "check 1 = 1",
    "bad": "check 1 = 2 [rdmacm.call.result]\ncheck 1 = 2 [rdmacm.qp.follows]",
    "soft": "check 1 = 2 [iwarp.frame.timeout]",
    "noted": "note way=left",
    "odd #name": 'skip "not today"',
}
KNOWN = """format 1
bad fail rdmacm.call.result@1 rdmacm.qp.follows@2
noted pass way=left
"odd #name" skip
soft warn iwarp.frame.timeout@1
"""


@pytest.fixture
def gate(drill):
    for name, text in SCENARIOS.items():
        drill.write(f"scenarios/{name}.drill", text)

    def run(expectations, *options):
        drill.write("known", expectations)
        return drill.command("run", "--expect", "known", *options, "scenarios")
    return run


def test_what_was_written_is_then_expected(drill, gate):
    assert drill.command("run", "--write-expect", "new/known", "scenarios").status == 1
    assert (drill.directory / "new/known").read_text() == KNOWN
    run = gate(KNOWN)
    assert run.status == 0 and "all as expected" in run.stdout, run
    assert run.verdicts["bad"] == "fail"


@pytest.mark.parametrize("old, new, differs", [
    (" rdmacm.qp.follows@2", "", "bad"),
    ("follows@2", "follows@1@3", "bad"),
    ("follows@2", "follows rdmacm.depths.agree", "bad"),
    ("soft warn iwarp.frame.timeout@1", "", "soft"),
    ("way=left", "way=right", "noted"),
    (" way=left", "", "noted"),
    ('" skip', '" pass', "odd #name"),
    ("format 1", "format 1\ngood fail rdmacm.call.result", "good"),
    ("format 1", "format 1\ngood crash", "good"),
])
def test_any_difference_fails_the_gate(gate, old, new, differs):
    run = gate(KNOWN.replace(old, new))
    assert run.status == 1, run
    assert [name for name, result in run.results.items() if not result["expected"]] == [differs]


def test_a_rule_for_the_whole_target_hides_no_other(gate):
    everywhere = KNOWN.replace("rdmacm.call.result@1 ", "") + "* rdmacm.call.result\n"
    assert gate(everywhere).status == 0
    assert gate(everywhere.replace("bad fail rdmacm.qp.follows@2", "")).status == 1


def test_several_entries_are_alternatives(gate):
    assert gate(KNOWN + "good crash\ngood pass\n").status == 0


def test_how_the_file_is_written_makes_no_difference(gate):
    text = KNOWN.replace("format 1", "FORMAT\t1").replace(" fail ", "\tFAIL\t")
    assert gate("\ufeff" + text.replace("\n", "  # why\r\n")).status == 0


def test_an_update_changes_only_what_it_must(drill, gate):
    kept = "# mine\nformat 1\n* ibcm.message.tid  # known\nelsewhere crash\n"
    drill.write("known", kept + "good crash\nbad fail rdmacm.call.result  # a reason\n")
    drill.write("scenarios/broken.drill", "call accept")

    assert drill.command("run", "--write-expect", "known", "scenarios").status == 3

    assert (drill.directory / "known").read_text() == kept + KNOWN.removeprefix(
        "format 1\n").replace("follows@2", "follows@2  # a reason")


def test_another_kind_of_file_is_not_overwritten(drill, gate):
    thesis = drill.write("thesis", "years of work\n")
    assert drill.command("run", "--write-expect", thesis, "scenarios").status == 2
    assert thesis.read_text() == "years of work\n"


@pytest.mark.parametrize("text, message", [
    ("", "known:1:1: an expectations file starts with"),
    ("format 2", "known:1:8: this version"),
    ("format 1\nx fial", "known:2:3: unknown verdict 'fial'; did you mean 'fail'?"),
    ("format 1\nx fail ibcm.message.tdi", "did you mean 'ibcm.message.tid'?"),
    ("format 1\nx fail", "name the rules"),
    ("format 1\nx warn ibcm.message.tid", "give the verdict 'fail'"),
    ("format 1\nx error", "cannot be expected"),
    ('format 1\n"x pass', "no closing"),
])
def test_a_mistake_gets_its_place(gate, text, message):
    run = gate(text)
    assert run.status == 2 and message in run.stderr, run
