# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Times the default tier on each target."""

import sys
import tempfile
import time
from pathlib import Path

from driver.program import EXPECTATIONS, ROOT, Drill


def main(targets: list[str]) -> int:
    with tempfile.TemporaryDirectory() as directory:
        drill = Drill(Path(directory), ROOT / "build/release/rdmadrill")
        for target in targets:
            start = time.monotonic()
            run = drill.command("run", "--target", target, "--expect",
                                EXPECTATIONS / f"{target}.expect")
            seconds = time.monotonic() - start
            if run.status:
                print(run)
                return 1
            print(f"{target}: {len(run.results)} scenarios in {seconds:.0f} s", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["model", "rxe", "siw", "ucm"]))
