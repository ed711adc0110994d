# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Times `rdmadrill check` against tshark, and against itself with more connections open."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

CONNECTIONS = 100_000
TSHARK_FIELDS = ["req", "rep", "rtu.localcommid", "dreq.localcommid", "drsp.localcommid"]


def best_time(*command: str | Path) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start
    return min(once() for _ in range(3))


def main(build: Path, work: Path) -> None:
    seconds = {}
    for open_at_once in 1_000, CONNECTIONS:
        capture = work / f"{open_at_once}.pcap"
        subprocess.run([build / "make-capture", capture, str(CONNECTIONS), str(open_at_once)],
                       check=True)
        seconds[open_at_once] = best_time(build / "rdmadrill", "check", "--out", work, capture)
    tshark = best_time("tshark", "-n", "-r", work / "1000.pcap", "-Tfields",
                       *(f"-einfiniband.cm.{field}" for field in TSHARK_FIELDS))
    print(f"{5 * CONNECTIONS} messages: check {seconds[1_000]:.2f} s, tshark {tshark:.2f} s, "
          f"{tshark / seconds[1_000]:.1f} times as fast")
    print(f"A message costs {seconds[CONNECTIONS] / seconds[1_000]:.2f} times as much with "
          f"{CONNECTIONS} connections open as with 1000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(sys.argv[1]), Path(directory))
