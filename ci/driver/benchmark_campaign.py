# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""How a campaign scales with its jobs, and how it stands a guest that crashes on every input."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from driver.campaigns import UML, fuzz, pinned, planted_source
from driver.program import RELEASE, ROOT, Drill

SECONDS = 60
CRASHES = 1000
DRILL = Drill(ROOT / "build/campaign", RELEASE)
SEEDS = "protocol iwarp\n" + "".join(f"call listen backlog={number}\nteardown\n"
                                     for number in range(1, CRASHES + 1))
FATAL = """// target: siw
// @ sw/siw/siw_cm.c | siw_create_listen | start
panic("planted");
"""


def measure_jobs() -> None:
    """A shared machine's speed drifts, so one job is timed on both sides of the two."""
    def rate(*cores: int) -> float:
        shutil.rmtree(DRILL.directory / "jobs", ignore_errors=True)
        stats = fuzz(DRILL, "rxe", "jobs", SECONDS, wrapper=pinned(*cores))
        return float(stats["executions"] / stats["seconds"])

    first, second = sorted(os.sched_getaffinity(0))[:2]
    before, two, after = rate(first), rate(first, second), rate(first)
    print(f"One job plays {before:.0f} and {after:.0f} inputs a second, and two jobs {two:.0f}: "
          f"{2 * two / (before + after):.2f} times as many")


def usage(pid: int) -> str:
    (resident,) = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return f"{int(resident) / 1024:.1f} MiB and {len(os.listdir(f'/proc/{pid}/fd'))} descriptors"


def measure_crashes() -> None:
    source = planted_source(DRILL, [DRILL.write("fatal.c", FATAL)])
    shutil.rmtree(DRILL.directory / "crashes", ignore_errors=True)
    stats = DRILL.directory / "crashes/stats.json"
    crashes = 0
    with subprocess.Popen([RELEASE, "fuzz", "--target", "siw", *UML, *source, "--jobs", "1",
                           "--out", "crashes", "--engine-option=-runs=0",
                           DRILL.write("seeds.drill", SEEDS)],
                          cwd=DRILL.directory, stdout=subprocess.DEVNULL) as campaign:
        while campaign.poll() is None:
            if stats.exists() and DRILL.load(str(stats))["crashes"] > crashes:
                crashes = DRILL.load(str(stats))["crashes"]
                print(f"After {crashes} crashes: {usage(campaign.pid)}", flush=True)
            time.sleep(1)
    final = DRILL.load(str(stats))
    print(f"{final['crashes']} of {final['executions']} inputs have crashed the guest, and the "
          f"findings count {sum(finding['count'] for finding in final['findings'])}")


if __name__ == "__main__":
    DRILL.directory.mkdir(parents=True, exist_ok=True)
    for part in sys.argv[1:] or ["jobs", "crashes"]:
        {"jobs": measure_jobs, "crashes": measure_crashes}[part]()
