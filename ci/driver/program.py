# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Running rdmadrill, and reading what it wrote."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driver.sample import choose_sample

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("RDMADRILL", ROOT / "build/sanitizers/rdmadrill"))
RELEASE = Path(os.environ.get("RDMADRILL", ROOT / "build/release/rdmadrill"))
SUITE = ROOT / "scenarios"
EXPECTATIONS = ROOT / "scenarios/expectations"
SAMPLE = choose_sample(ROOT)

# A sanitizer's report must not pass for one of the program's own exit statuses.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"


def expected_crashes(target: str) -> set[str]:
    entries = map(str.split, (EXPECTATIONS / f"{target}.expect").read_text().splitlines())
    return {entry[0] for entry in entries if entry[1:2] == ["crash"]}


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    out: Path

    @property
    def report(self) -> Any:
        return json.loads((self.out / "results.json").read_text())

    @property
    def results(self) -> dict[str, Any]:
        return {result["id"]: result for result in self.report["results"]}

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: result["verdict"] for name, result in self.results.items()}

    @property
    def only(self) -> Any:
        (result,) = self.report["results"]
        return result

    @property
    def evidence(self) -> dict[str, Any]:
        """Each scenario's files, without the real time that it has taken."""
        files: dict[str, Any] = {}
        for path in (self.out / "scenarios").rglob("*.*"):
            content: Any = path.read_bytes()
            if path.suffix == ".json":
                content = json.loads(content) | {"started": None}
                content["result"]["seconds"] = None
            files[str(path.relative_to(self.out))] = content
        return files

    def file(self, scenario: str, kind: str) -> Path:
        return self.out / "scenarios" / f"{scenario}.{kind}"

    def __repr__(self) -> str:
        return f"exit {self.status}\n{self.stdout}{self.stderr}"


@dataclass
class Drill:
    """The program, at work in one directory."""

    directory: Path
    program: Path = PROGRAM

    def command(self, *arguments: str | Path, wrapper: tuple[str, ...] = (),
                **environment: str) -> Outcome:
        done = subprocess.run([*wrapper, self.program, *arguments], cwd=self.directory,
                              env=os.environ | environment, capture_output=True, text=True,
                              errors="replace", timeout=3000, check=False)
        return Outcome(done.returncode, done.stdout, done.stderr, self.directory / "rdmadrill-out")

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def play(self, scenario: str | bytes, *options: str | Path) -> Outcome:
        """Runs a scenario, which gets the id "s"."""
        self.write("s.drill", scenario)
        return self.command("run", *options, "s.drill")

    def load(self, name: str) -> Any:
        return json.loads((self.directory / name).read_text())

    def default_tier(self, target: str) -> list[str]:
        listed = self.command("list", "--target", target).stdout.splitlines()
        return [line.split()[0] for line in listed if not line.endswith("(slow)")]

    def sample(self, target: str) -> list[str]:
        """This run's part of the default tier, with the scenarios that crash the stock driver."""
        return SAMPLE.take(self.default_tier(target), expected_crashes(target))

    def lab(self, target: str, *options: str | Path) -> dict[str, str]:
        outcome = self.command("lab", "--target", target, *options)
        if outcome.status:
            raise RuntimeError(repr(outcome))
        return dict(line.split(": ", 1) for line in outcome.stdout.splitlines())
