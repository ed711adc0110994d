# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What keeps CI honest: the rotating sample of the suite, and the rule against skips."""

import os
import shutil
import subprocess
import sys

import pytest

from driver.program import ROOT, expected_crashes
from driver.sample import PARTS, Sample, choose_sample


@pytest.fixture(autouse=True)
def no_choice_by_the_caller(monkeypatch):
    for name in "WHOLE_SUITE", "SUITE_PART":
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("target, crashes", [("rxe", False), ("siw", True), ("ucm", True)])
def test_the_parts_make_up_the_default_tier_and_share_its_crashes(drill, target, crashes):
    names, crashing = drill.default_tier(target), expected_crashes(target)
    parts = [Sample(part, "").take(names, crashing) for part in range(1, PARTS + 1)]
    assert len(names) > 100 and sorted(sum(parts, [])) == sorted(names)
    assert drill.sample(target) in [*parts, names]
    shares = [len(crashing.intersection(part)) for part in parts]
    assert max(shares) - min(shares) <= 1 and any(shares) == crashes


def test_the_commit_chooses_the_part(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for commit, part in ("0000012", 1), ("0000013", 2), ("0000011", 9):
        (tmp_path / ".git/HEAD").write_text(commit.ljust(40, "a") + "\n")
        assert choose_sample(tmp_path) == Sample(part, f"chosen by commit {commit}")
    (tmp_path / "unpacked").mkdir()
    assert choose_sample(tmp_path / "unpacked").part == 1


def test_the_environment_overrides_the_commit(tmp_path, monkeypatch):
    monkeypatch.setenv("SUITE_PART", "3")
    assert choose_sample(tmp_path).part == 3
    monkeypatch.setenv("SUITE_PART", "0")
    with pytest.raises(ValueError, match="from 1 to 9"):
        choose_sample(tmp_path)
    monkeypatch.setenv("WHOLE_SUITE", "1")
    assert choose_sample(tmp_path).take(["a", "b"], {"b"}) == ["a", "b"]


def run_pytest(drill, tests, *options):
    """Runs made-up tests under the project's own configuration."""
    for name, text in tests.items():
        drill.write(f"tests/system/{name}.py", f"import pytest\n{text}")
    drill.write("tests/allowed-skips.txt", "# A comment.\n\n*/test_listed.py::*  no * here\n")
    for name in "setup.cfg", "tests/conftest.py":
        shutil.copy(ROOT / name, drill.directory / name)
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    return subprocess.run([sys.executable, "-m", "pytest", *options], cwd=drill.directory,
                          env=environment | {"PYTHONPATH": str(ROOT / "ci"), "SUITE_PART": "2"},
                          capture_output=True, text=True)


def test_a_listed_skip_passes_and_the_log_names_the_part(drill):
    done = run_pytest(drill, {"test_listed": "def test(): pytest.skip('no cable here')"}, "-n1")
    assert done.returncode == 0 and "1 skipped" in done.stdout, done.stdout
    assert "part 2 of 9" in done.stdout and "no cable here" in done.stdout


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_any_other_skip_fails(drill, workers):
    done = run_pytest(drill, {
        "test_listed": "def test(): pytest.skip('another reason')",
        "test_elsewhere": "def test(): pytest.skip('no cable here')",
        "test_marked": "@pytest.mark.skipif(True, reason='marked')\ndef test(): pass",
        "test_xfail": "@pytest.mark.xfail(reason='known')\ndef test(): assert False"}, workers)
    assert done.returncode == 1 and "3 failed, 1 error in" in done.stdout, done.stdout
    assert "list it with this reason in tests/allowed-skips.txt" in done.stdout


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_skipped_module_fails(drill, workers):
    done = run_pytest(drill, {"test_module": "pytest.importorskip('absent_module')",
                              "test_good": "def test(): pass"}, workers)
    assert done.returncode and "was skipped: could not import" in done.stdout, done.stdout
