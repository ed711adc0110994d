# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Fuzzing speed: in process against an empty target, and live against bare connections."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from driver.program import RELEASE, ROOT, Drill

SECONDS = 20
CYCLES = 1000
LIVE_SECONDS = 120
IN_PROCESS = {"ibcm": ["ibcm", "libibcm"], "iwarp": ["iwarp"]}
CYCLE = {
    "rxe": "send REQ\nevent connect_request\ncall accept\nrecv REP\nsend RTU\nevent established\n"
           "send DREQ\nevent disconnected\ncall disconnect\nrecv DREP\ncall destroy",
    "siw": "send MPA_REQ\nevent connect_request\ncall accept\nrecv MPA_REP\nevent established\n"
           "send FIN\nevent disconnected\ncall destroy",
    "ucm": "send REQ\nevent req_received\ncall send_rep\nrecv REP\nsend RTU\nevent rtu_received\n"
           "send DREQ\nevent dreq_received\ncall send_drep\nrecv DREP\ncall destroy",
}


def in_process_rate(target: str, directories: list[str]) -> int:
    """By the CPU's seconds, so that what else runs on the machine counts less."""
    before = os.times()
    with tempfile.TemporaryDirectory() as work:
        said = subprocess.run([ROOT / f"build/fuzz/fuzz-{target}", f"-max_total_time={SECONDS}",
                               "-print_final_stats=1", "-seed=1", "-entropic=0", work,
                               *(ROOT / "corpus" / name for name in directories)],
                              capture_output=True, text=True, check=True, cwd=work).stderr
    spent = sum(os.times()[2:4]) - sum(before[2:4])
    return round(int(re.findall(r"number_of_executed_units: *(\d+)", said)[0]) / spent)


def cycle_rate(drill: Drill, target: str) -> float:
    header = "api libibcm\n" if target == "ucm" else ""
    bare = drill.play(f"{header}call listen\nrepeat {CYCLES}\nfresh\n{CYCLE[target]}\nend",
                      "--target", target, "--coverage", "unused.info")
    if bare.status:
        raise RuntimeError(repr(bare))
    return CYCLES / float(bare.only["device_seconds"])


def measure_live(drill: Drill, target: str) -> None:
    """A shared machine's speed drifts, so the cycles are timed on both sides of the campaign."""
    before = cycle_rate(drill, target)
    run = drill.command("fuzz", "--target", target, "--jobs", "1", "--out", target,
                        "--seconds", str(LIVE_SECONDS), "--expect", "stock")
    if run.status > 1:
        raise RuntimeError(repr(run))
    cycles = (before + cycle_rate(drill, target)) / 2
    stats = json.loads((drill.directory / target / "stats.json").read_text())
    inputs = stats["executions"] / stats["seconds"]
    print(f"{target}: {inputs:.0f} inputs a second, {inputs / cycles:.2f} of its "
          f"{cycles:.0f} bare cycles; a repeat has {stats['sameness']:.1%} the same coverage")


def main(targets: list[str]) -> None:
    empty = in_process_rate("empty", []) if set(targets) & set(IN_PROCESS) else 0
    with tempfile.TemporaryDirectory() as directory:
        for target in targets:
            if target in IN_PROCESS:
                rate = in_process_rate(target, IN_PROCESS[target])
                print(f"{target}: {rate} inputs a second, 1/{empty / rate:.0f} of {empty}")
            else:
                measure_live(Drill(Path(directory), RELEASE), target)


if __name__ == "__main__":
    main(sys.argv[1:] or [*IN_PROCESS, *CYCLE])
