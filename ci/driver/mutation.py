# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Changes one transition or check of the reference at a time, and sees whether the suite notices.

Only the device's copy of the models is changed: it is linked in beside the tester's, with its
symbols made local. The monitor is left out, so that only the scenarios' own steps count.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path

from driver.program import EXPECTATIONS, ROOT

BUILD = ROOT / "build/release"
SURVIVORS = EXPECTATIONS / "mutants.survive"
AIM = 90
PATIENCE = 8  # seconds; the whole suite takes about one
MUTATED = {
    "ibcm/table.c ibcm/machine.c ibcm/input.c ibcm/calls.c rdmacm/over_ibcm.c": ["ibcm", "libibcm"],
    "iwarp/endpoint.c iwarp/stream.c iwarp/provider.c iwarp/iwcm.c rdmacm/over_iwcm.c": ["iwarp"],
}
# What a column of a table's row becomes, by its place.
BLANKS = {
    "ibcm/table.c": {2: "NOTHING", 3: "KEEP", 4: "NO_EVENT", 5: "SAME_STATE"},
    "iwarp/endpoint.c": {2: "NULL", 3: "NOTHING"},
}
NO_MONITOR = """void __real_monitor_see(void *, int, void *, void *);
void __wrap_monitor_see(void *m, int side, void *msg) { __real_monitor_see(m, side, msg, 0); }"""


@dataclass
class Mutant:
    file: str
    suites: list[str]
    name: str
    source: str


def closing(text: str, opening: int) -> int:
    depth = 0
    for place in range(opening, len(text)):
        depth += {"(": 1, ")": -1}.get(text[place], 0)
        if not depth:
            return place
    raise ValueError("unbalanced parentheses")


def changes(file: str, text: str) -> Iterator[tuple[str, int, int, str]]:
    """Each is a name, a span and what takes its place."""
    for found in re.finditer(r"^\tROW\(|\bif \(", text, re.MULTILINE):
        start, end = found.end(), closing(text, found.end() - 1)
        inside = " ".join(text[start:end].split())
        if found[0] == "if (":
            function = re.findall(r"^\w.*?(\w+)\(", text[:start], re.MULTILINE)[-1]
            yield f"{function}: never {inside}", start, end, f"0 && ({inside})"
            continue
        columns = re.split(r", (?![^(]*\))", inside)
        row = f"{columns[0]} + {columns[1]}"
        for place, blank in {0: "0", **BLANKS.get(file, {})}.items():
            if columns[place] != blank:
                changed = ", ".join([*columns[:place], blank, *columns[place + 1:]])
                yield f"{row}: no {columns[place] if place else 'row'}", start, end, changed


def mutants() -> Iterator[Mutant]:
    for files, suites in MUTATED.items():
        for file in files.split():
            text = (ROOT / "models" / file).read_text()
            for name, start, end, new in changes(file, text):
                yield Mutant(file, suites, f"{file} {name}", text[:start] + new + text[end:])


def call(*words: str | Path, source: str = "") -> None:
    subprocess.run(words, input=source, text=True, check=True, cwd=BUILD)


def link(mutant: Mutant, work: Path, link_words: list[str]) -> Path:
    compile_words = ("cc", "-w", "-c", "-xc", "-", f"-I{ROOT}/models", "-o")
    call(*compile_words, work / "mutant.o", source=mutant.source)
    call(*compile_words, work / "quiet.o", source=NO_MONITOR)
    others = [path for path in BUILD.glob("models/**/*.o")
              if not path.match(f"{mutant.file}.o")
              and path.parent.name not in ("monitor", "rules", "tester")]
    call("ld", "-r", "-S", "-o", work / "device.o", work / "mutant.o", *others,
         *BUILD.glob("harness/**/model/*.o"))
    call("objcopy", "-G", "target_model", "-G", "target_model_for", work / "device.o")
    (work / "share").symlink_to(BUILD / "share")
    call(link_words[0], "-s", "-Wl,--wrap=monitor_see", work / "device.o", work / "quiet.o",
         *link_words[1:], "-o", work / "rdmadrill")
    return work / "rdmadrill"


def fate(mutant: Mutant, link_words: list[str]) -> str:
    with tempfile.TemporaryDirectory() as directory:
        program = link(mutant, Path(directory), link_words)
        gate = ["--expect", str(EXPECTATIONS / "model.expect")]
        for caught_by in "a step", "a note":
            options = gate if caught_by == "a note" else []
            try:
                status = subprocess.run([program, "run", "--fail-fast", *options, *mutant.suites],
                                        cwd=directory, capture_output=True,
                                        timeout=PATIENCE).returncode
            except subprocess.TimeoutExpired:
                return "a crash"
            if status:
                return caught_by if status > 0 else "a crash"
    return "nothing"


def explained() -> set[str]:
    return {line.strip() for line in SURVIVORS.read_text().splitlines() if line.startswith("  ")}


def main(patterns: list[str]) -> int:
    last = subprocess.run(["ninja", "-t", "commands", "-s", "rdmadrill"], cwd=BUILD, text=True,
                          capture_output=True, check=True).stdout
    words = [word for word in shlex.split(last) if word not in (":", "&&")]
    link_words = words[:words.index("-o")] + words[words.index("-o") + 2:]
    original = Mutant("ibcm/table.c", [], "", (ROOT / "models/ibcm/table.c").read_text())
    if fate(original, link_words) != "nothing":
        print("The suite does not pass without a mutation.")
        return 1

    chosen = [each for each in mutants()
              if not patterns or any(pattern in each.name for pattern in patterns)]
    with ThreadPoolExecutor(cpu_count()) as pool:
        fates = list(pool.map(lambda each: fate(each, link_words), chosen))
    survivors = {each.name for each, caught_by in zip(chosen, fates) if caught_by == "nothing"}
    unexplained = survivors - explained()
    for name in sorted(explained() & {each.name for each in chosen} - survivors):
        print(f"listed as a survivor, but caught: {name}")
    for name in sorted(unexplained):
        print(f"survives, unexplained: {name}")
    counts = Counter(fates)
    share = 100 * (len(chosen) - counts["nothing"]) / len(chosen)
    print(f"{len(chosen)} mutants, {share:.1f} % caught; by " +
          ", by ".join(f"{what} {count}" for what, count in counts.most_common()))
    return int(bool(unexplained) or (share < AIM and not patterns))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
