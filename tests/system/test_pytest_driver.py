# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The plugin that makes each scenario a test."""

import os
import subprocess
import sys
from xml.etree import ElementTree

from driver.program import PROGRAM, ROOT


def drive(drill, *arguments):
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    return subprocess.run([sys.executable, "-m", "pytest", "-p", "pytest_rdmadrill", "-q",
                           f"--drill-program={PROGRAM}", *arguments], cwd=drill.directory,
                          env=environment | {"PYTHONPATH": str(ROOT / "ci/driver")},
                          capture_output=True, text=True)


def test_the_suite_is_chosen_from_and_spread_over_workers(drill):
    drill.write("test_unrelated.py", "def test_stale(): assert False")
    done = drive(drill, "-n", "2", "-k", "stale and not libibcm", "--junitxml=out.xml")
    cases = ElementTree.parse(drill.directory / "out.xml").iter("testcase")
    names = [case.get("name") for case in cases]
    assert done.returncode == 0 and "ibcm/active/stale-rep" in names, done.stdout
    joined = drill.load("rdmadrill-out/results.json")
    assert [result["id"] for result in joined["results"]] == sorted(names) and joined["complete"]


def test_each_outcome_and_the_last_failed(drill):
    for name, steps in {"good": "fresh", "bad": "send REQ\nrecv REP", "known": "check 1 = 2",
                        "skipped": 'skip "no"', "broken": "call accept"}.items():
        drill.write(f"mine/{name}.drill", steps)
    drill.write("known", "format 1\nmine/known fail scenario.step\nmine/skipped skip")
    for selection in ["mine"], ["--drill=mine"]:
        done = drive(drill, "--drill-options=--expect known", "--cache-clear", *selection)
        assert "1 failed, 1 passed, 1 skipped, 1 xfailed, 1 error" in done.stdout, done.stdout
        assert "<---- REJ" in done.stdout
        again = drive(drill, "--lf", *selection).stdout.splitlines()[-1]
        assert "1 failed" in again and "1 error" in again and "passed" not in again


def test_a_run_that_cannot_start_says_why(drill):
    done = drive(drill, "--drill=ibcm/active/connect", "--drill-options=--expect absent")
    assert done.returncode == 1 and "absent: No such file" in done.stdout, done.stdout
    done = drive(drill, "--drill=ibcm/active/conect")
    assert done.returncode == 2 and "did you mean" in done.stdout, done.stdout
