# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A patch in a git tree, judged against its parent, with the lines that it has changed."""

import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.live

SCENARIOS = "ibcm/passive/rtu-stops-retries", "ibcm/passive/rej-ids", "ibcm/active/connect"


def edit_function(path, function, old, new):
    head, start, rest = path.read_text().partition(f"static int {function}(")
    assert old in rest
    path.write_text(head + start + rest.replace(old, new, 1))


def commit(tree):
    for words in ["init"], ["add", "."], ["commit", "--message", "Change"]:
        subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words],
                       cwd=tree, check=True, capture_output=True)


def files_of(tree):
    return {path: path.stat().st_mtime_ns for path in tree.rglob("*")}


def test_only_what_the_patch_breaks_fails_and_its_lines_are_named(drill):
    tree = drill.directory / "linux"
    shutil.copytree(drill.lab("rxe")["sources"], tree)
    commit(tree)
    cm = tree / "drivers/infiniband/core/cm.c"
    edit_function(cm, "cm_rtu_handler", "\tib_cancel_mad(cm_id_priv->msg);\n", "")
    edit_function(cm, "cm_apr_handler", "\tib_cancel_mad(",
                  '\tpr_info("APR\\n");\n\tib_cancel_mad(')
    commit(tree)
    before = files_of(tree)

    run = drill.command("run", "--target", "rxe", "--source", tree, "--baseline", "HEAD^",
                        "--jobs", "1", *SCENARIOS)

    assert run.status == 1 and files_of(tree) == before, run
    assert run.verdicts["ibcm/passive/rej-ids"] == "fail"
    assert [name for name, result in run.results.items() if result["fails_run"]] == [SCENARIOS[0]]
    assert re.search(r"----> RTU .*<---- REP .*run through:\n +cm_rtu_handler\(\).*"
                     r"No scenario of this run reaches:\n +cm_apr_handler\(\)",
                     run.stdout, re.S), run
    assert drill.command("diff", run.out / "baseline", run.out).status == 1

    for options, cause in ((["--baseline", "nowhere"], "is no commit"),
                           (["--baseline", "HEAD", "--expect", "stock"], "give one")):
        refused = drill.command("run", "--target", "rxe", "--source", tree, *options)
        assert refused.status == 2 and cause in refused.stderr, refused
