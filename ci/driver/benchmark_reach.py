# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What the suite covers of the drivers, and what campaigns add; or else these lcov files."""

import shutil
import sys
from collections import defaultdict
from pathlib import Path

from driver.campaigns import UML, fuzz, on_each_core
from driver.program import RELEASE, ROOT, Drill

# Twenty minutes for each protocol.
SECONDS = {"siw": 1200, "rxe": 900, "ucm": 300}
FILES = ("cm.c", "siw_cm.c", "cma.c", "ucma.c", "iwcm.c")
# The lines of these functions do not count.
NEED_INFINIBAND = {
    "cma_cancel_route", "cma_ib_mc_handler", "cma_join_ib_multicast", "cma_query_handler",
    "cma_query_ib_route", "cma_query_ib_service_handler", "cma_resolve_ib_route",
    "cma_resolve_ib_service", "cma_set_mgid", "route_set_path_rec_inbound",
    "route_set_path_rec_outbound", "ucma_copy_ib_route", "cm_process_routed_req",
    "cm_path_set_rec_type", "cm_format_path_lid_from_lap"}
Reached = dict[tuple[str, str], dict[str, bool]]


def measure() -> None:
    drill = Drill(ROOT / "build/reach", RELEASE)
    shutil.rmtree(drill.directory, ignore_errors=True)
    drill.directory.mkdir(parents=True)

    def measure_target(target: str, core: tuple[str, ...]) -> None:
        drill.command("run", "--target", target, *UML, "--coverage", f"{target}.info", "--out",
                      f"suite-{target}", wrapper=core)
        fuzz(drill, target, target, SECONDS[target], wrapper=core)

    on_each_core(measure_target, list(SECONDS))
    suite = [drill.directory / f"{target}.info" for target in SECONDS]
    both = suite + [drill.directory / target / "coverage.info" for target in SECONDS]
    show(both)
    missed = [{source: list(read(paths)[source, "lines"].values()).count(False) for source in FILES}
              for paths in (suite, both)]
    for sources in *([source] for source in FILES), FILES:
        before, after = (sum(each[source] for source in sources) for each in missed)
        print(f"{', '.join(sources)}: the campaigns reach {before - after} of the {before} lines "
              f"that the suite misses, {1 - after / max(before, 1):.0%}")


def read(paths: list[Path]) -> Reached:
    reached: Reached = defaultdict(lambda: defaultdict(bool))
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
        names = starts[source]
        reached[source, "lines"] = {
            number: hit for number, hit in reached[source, "lines"].items()
            if names[max(start for start in names if start <= int(number))] not in NEED_INFINIBAND}
    return reached


def show(paths: list[Path]) -> None:
    reached = read(paths)
    for source in FILES:
        lines, functions = reached[source, "lines"], reached[source, "functions"]
        print(f"{source}: {sum(lines.values())} of {len(lines)} lines, "
              f"{sum(lines.values()) / max(len(lines), 1):.0%}. Unreached functions:",
              *sorted(name for name in functions if not functions[name]))


if __name__ == "__main__":
    if sys.argv[1:]:
        show([Path(name) for name in sys.argv[1:]])
    else:
        measure()
