# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What the suite and a campaign cover of the drivers together; or else these lcov files."""

import shutil
import sys
from collections import defaultdict
from pathlib import Path

from driver.program import RELEASE, ROOT, Drill

SECONDS = 1200
FILES = ("cm.c", "siw_cm.c", "cma.c", "ucma.c", "iwcm.c")
# The lines of these functions of rdma_cm do not count.
NEED_INFINIBAND = {
    "cma_cancel_route", "cma_ib_mc_handler", "cma_join_ib_multicast", "cma_query_handler",
    "cma_query_ib_route", "cma_query_ib_service_handler", "cma_resolve_ib_route",
    "cma_resolve_ib_service", "cma_set_mgid", "route_set_path_rec_inbound",
    "route_set_path_rec_outbound", "ucma_copy_ib_route"}


def measure() -> list[Path]:
    drill = Drill(ROOT / "build/reach", RELEASE)
    shutil.rmtree(drill.directory, ignore_errors=True)
    drill.directory.mkdir(parents=True)
    for target in "rxe", "ucm", "siw":
        drill.command("run", "--target", target, "--coverage", f"{target}.info")
    for target in "ucm", "siw":
        drill.command("fuzz", "--target", target, "--jobs", "1", "--seconds", str(SECONDS),
                      "--expect", "stock", "--out", target)
    return [drill.directory / name for name in ("rxe.info", "ucm.info", "siw.info",
                                                "ucm/coverage.info", "siw/coverage.info")]


def main(paths: list[Path]) -> None:
    reached: dict[tuple[str, str], dict[str, bool]] = defaultdict(lambda: defaultdict(bool))
    starts: dict[str, dict[int, str]] = defaultdict(lambda: {0: ""})
    source = ""
    for line in (line for path in paths for line in path.read_text().splitlines()):
        kind, _, value = line.partition(":")
        first, _, second = value.partition(",")
        if kind == "SF":
            source = Path(value).name
        elif kind == "FN":
            starts[source][int(first)] = second
        elif kind == "DA":
            reached[source, "lines"][first] |= second != "0"
        elif kind == "FNDA" and not second.startswith("_sub_"):  # KASAN's constructors
            reached[source, "functions"][second] |= first != "0"
    for source in FILES:
        names, functions = starts[source], reached[source, "functions"]
        lines = {number: hit for number, hit in reached[source, "lines"].items()
                 if names[max(start for start in names if start <= int(number))]
                 not in NEED_INFINIBAND}
        print(f"{source}: {sum(lines.values())} of {len(lines)} lines, "
              f"{sum(lines.values()) / max(len(lines), 1):.0%}. Unreached functions:",
              *sorted(name for name in functions if not functions[name]))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or measure())
