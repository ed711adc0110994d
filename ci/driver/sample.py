# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Which third of the suite the live tests run. All of it would take too long for every commit."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    third: int | None  # 1, 2 or 3; None stands for the whole suite
    reason: str

    def take(self, names: list[str], crashing: set[str]) -> list[str]:
        """Returns this third of the names, in their order.

        A crash or a hang takes many times as long as another scenario. So those are dealt out
        first, which gives each third its share of them.
        """
        if self.third is None:
            return names
        dealt = sorted(names, key=lambda name: name not in crashing)
        return sorted(dealt[self.third - 1::3], key=names.index)

    def __str__(self) -> str:
        if self.third is None:
            return f"Live tests: the whole suite, {self.reason}."
        return (f"Live tests: third {self.third} of 3 of the suite, {self.reason}. "
                f"To run it again, set SUITE_THIRD={self.third}.")


def choose_sample(root: Path) -> Sample:
    if os.environ.get("WHOLE_SUITE"):
        return Sample(None, "because WHOLE_SUITE is set")
    if third := os.environ.get("SUITE_THIRD"):
        if third not in ("1", "2", "3"):
            raise ValueError(f"SUITE_THIRD must be 1, 2 or 3, but is {third}")
        return Sample(int(third), "chosen by SUITE_THIRD")
    try:
        # With --git-dir, git reads a checkout of another owner, and never an enclosing one.
        commit = subprocess.run(["git", "--git-dir", root / ".git", "rev-parse", "HEAD"],
                                capture_output=True, text=True, check=True).stdout[:7]
    except (FileNotFoundError, subprocess.CalledProcessError):
        return Sample(1, "because git names no commit for this tree")
    return Sample(int(commit, 16) % 3 + 1, f"chosen by commit {commit}")
