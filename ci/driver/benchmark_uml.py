# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""User-Mode Linux beside QEMU: the suite, the way from an edit to its verdict, and fuzzing."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from driver.program import RELEASE, ROOT, Drill, Outcome

TARGETS = "rxe", "siw", "ucm"
KERNELS = "latest", "6.12"
FIRST_RELEASE = "297232487cd07b4a0834735f43f18f6d9c096f9a"
FUZZ_SECONDS = 60
EDITED = "drivers/infiniband/sw/siw/siw_cm.c"
ONE_CORE = "taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))


def on_uml(kernel: str) -> tuple[str, ...]:
    return "--machine", "uml", "--kernel", kernel


def timed_run(drill: Drill, target: str, *options: str | Path) -> tuple[float, Outcome]:
    start = time.monotonic()
    run = drill.command("run", "--target", target, "--expect", "stock", *options)
    if run.status:
        raise RuntimeError(repr(run))
    return time.monotonic() - start, run


def time_suite(drill: Drill, *options: str, slow: bool = False) -> tuple[float, dict[str, str]]:
    """Gives the seconds, and each scenario's verdict with its rules."""
    total, verdicts = 0.0, {}
    for target in TARGETS:
        drill.lab(target, *options)
        seconds, run = timed_run(drill, target, *options,
                                 *([] if slow else drill.default_tier(target)))
        total += seconds
        for name, result in run.results.items():
            verdicts[f"{target} {name}"] = " ".join([result["verdict"], *sorted(result["rules"])])
    return total, verdicts


def time_edit(drill: Drill, kernel: str) -> float:
    """The copy keeps its place, so that the cache does not grow with each benchmark."""
    source = ROOT / f"build/benchmark/linux-{kernel}"
    shutil.copytree(drill.lab("siw", *on_uml(kernel))["sources"], source, dirs_exist_ok=True)
    drill.lab("siw", *on_uml(kernel), "--source", source)
    with (source / EDITED).open("a") as edited:
        edited.write(f'MODULE_INFO(edited, "{time.time()}");\n')
    return timed_run(drill, "siw", *on_uml(kernel), "--source", source)[0]


def compare_suites(drill: Drill) -> None:
    emulated, expected = time_suite(drill)
    print(f"QEMU, 6.12: {len(expected)} scenarios in {emulated:.0f} s", flush=True)
    for kernel in KERNELS:
        seconds, verdicts = time_suite(drill, *on_uml(kernel))
        print(f"UML, {kernel}:")
        whole = time_suite(drill, *on_uml(kernel), slow=True)[0]
        for what, taken in (("the same scenarios", seconds), ("with the slow tier", whole),
                            ("from an edit to the verdict", time_edit(drill, kernel))):
            print(f"  {what}: {taken:.0f} s, 1/{emulated / taken:.1f} of QEMU's", flush=True)
        for name in expected if kernel == "6.12" else ():
            if verdicts[name] != expected[name]:
                print(f"  {name}: {expected[name]} on QEMU, {verdicts[name]} here")


def build_first_release() -> Path:
    tree = ROOT / "build/benchmark/0.1.0"
    tree.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, check=True,
                             stdout=subprocess.PIPE).stdout
    subprocess.run(["tar", "-x"], cwd=tree, input=archive, check=True)
    for command in ["--preset", "release"], ["--build", "--preset", "release"]:
        subprocess.run(["cmake", *command], cwd=tree, check=True, stdout=subprocess.DEVNULL)
    return tree / "build/release/rdmadrill"


def fuzz_rate(drill: Drill, target: str, *options: str, **environment: str) -> float:
    """Inputs a second on one core. Release 0.1.0 stops for triage, which does not count."""
    with tempfile.TemporaryDirectory() as out:
        run = drill.command("fuzz", "--target", target, "--jobs", "1", "--out", out, "--expect",
                            "stock", "--seconds", str(FUZZ_SECONDS), *options, wrapper=ONE_CORE,
                            **environment)
        if run.status > 1:
            raise RuntimeError(repr(run))
        stats = json.loads(Path(out, "stats.json").read_text())
    stopped = stats["triage_seconds"] if stats["version"] == "0.1.0" else 0
    return float(stats["executions"] / (stats["seconds"] - stopped))


def compare_fuzzing(drill: Drill) -> None:
    old = Drill(drill.directory, build_first_release())
    for target in "rxe", "siw":
        emulated = fuzz_rate(old, target, RDMADRILL_CACHE=str(ROOT / "build/benchmark/cache"))
        print(f"{target}, 0.1.0 on QEMU: {emulated:.0f} inputs a second", flush=True)
        for kernel in KERNELS:
            rate = fuzz_rate(drill, target, *on_uml(kernel))
            print(f"{target}, UML, {kernel}: {rate:.0f} inputs a second, "
                  f"{rate / emulated:.1f} times as many", flush=True)


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as directory:
        drill = Drill(Path(directory), RELEASE)
        for part in parts:
            {"suite": compare_suites, "fuzz": compare_fuzzing}[part](drill)


if __name__ == "__main__":
    main(sys.argv[1:] or ["suite", "fuzz"])
