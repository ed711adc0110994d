# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs the suite on User-Mode Linux again and again, and names each file that differs."""

import subprocess
import sys
import tempfile
from pathlib import Path

from driver.program import RELEASE, Drill


def play(drill: Drill, kernel: str) -> dict[str, object]:
    evidence: dict[str, object] = {}
    for target in "rxe", "siw", "ucm":
        run = drill.command("run", "--target", target, "--machine", "uml", "--kernel", kernel,
                            "--expect", "stock")
        if run.status:
            raise RuntimeError(repr(run))
        evidence |= {f"{target} {name}": value for name, value in run.evidence.items()}
    return evidence


def main(runs: int, kernel: str) -> int:
    with tempfile.TemporaryDirectory() as directory:
        drill = Drill(Path(directory), RELEASE)
        first, failed = play(drill, kernel), False
        for number in range(2, runs + 1):
            is_busy = number % 2 == 0
            with subprocess.Popen(["sh", "-c", "while :; do :; done" if is_busy else ":"]) as loop:
                try:
                    again = play(drill, kernel)
                finally:
                    loop.kill()
            differing = [name for name in first | again if first.get(name) != again.get(name)]
            print(f"run {number}{', beside a busy loop' if is_busy else ''}: {len(differing)} of "
                  f"{len(first)} files differ", *differing[:10], sep="\n  ", flush=True)
            failed |= bool(differing)
    return failed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20,
                  sys.argv[2] if sys.argv[2:] else "latest"))
