# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Times `rdmadrill check` against tshark and md5sum, and measures its memory."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import NamedTuple

CM_CONNECTIONS = 40_000
OPEN_CONNECTIONS = 50_000
WRITES = 700_000  # 1 GB
TSHARK_FIELDS = ["req", "rep", "rtu.localcommid", "dreq.localcommid", "drsp.localcommid"]

Command = list[str | Path]


class Cost(NamedTuple):
    wall: float
    cpu: float


def cost_of(command: Command) -> Cost:
    def now() -> Cost:
        usage = getrusage(RUSAGE_CHILDREN)
        return Cost(time.perf_counter(), usage.ru_utime + usage.ru_stime)
    start = now()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    end = now()
    return Cost(end.wall - start.wall, end.cpu - start.cpu)


def compare(title: str, one: Command, other: Command) -> None:
    """They take turns, so that both meet the same load."""
    rounds = [(cost_of(one), cost_of(other)) for _ in range(3)]
    print(title)
    for index, clock in enumerate(Cost._fields):
        first, second = (min(costs[which][index] for costs in rounds) for which in (0, 1))
        print(f"  {clock:4}  {first:.3f} s / {second:.3f} s = {first / second:.2f}")


def peak_bytes(command: Command) -> int:
    """Through GNU time, since a child of Python starts with Python's own peak."""
    done = subprocess.run(["time", "-f%M", *command], check=True, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE)
    return 1024 * int(done.stderr)


def main(build: Path, work: Path) -> None:
    def check(tool: str, *numbers: int) -> Command:
        capture = work / "-".join(map(str, (tool, *numbers)))
        subprocess.run([build / tool, capture, *map(str, numbers)], check=True)
        return [build / "rdmadrill", "check", "--out", work / "out", capture]

    few = check("make-capture", CM_CONNECTIONS, 1000)
    compare(f"tshark / check, on {CM_CONNECTIONS} CM connections",
            ["tshark", "-n", "-r", few[-1], "-Tfields",
             *(f"-einfiniband.cm.{field}" for field in TSHARK_FIELDS)], few)
    compare("check with all of them open at once / with 1000",
            check("make-capture", CM_CONNECTIONS, CM_CONNECTIONS), few)

    data = check("make-streams", 1, WRITES)
    compare("check / md5sum, on 1 GB of iWARP Writes", data, ["md5sum", data[-1]])
    if json.loads((work / "out/check.json").read_text())["messages"]["WRITE"] != WRITES:
        sys.exit("check has not judged every Write")

    for name, tool, last in ("iWARP", "make-streams", 1), ("CM", "make-capture", OPEN_CONNECTIONS):
        grown = peak_bytes(check(tool, OPEN_CONNECTIONS, last)) - peak_bytes(check(tool, 1, last))
        print(f"Bytes for each of {OPEN_CONNECTIONS} open {name} connections: "
              f"{grown / OPEN_CONNECTIONS:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(sys.argv[1]), Path(directory))
