# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A pytest plugin in which each scenario is a test. rdmadrill runs and judges it; this only asks.

    pytest -p pytest_rdmadrill --drill-target siw --drill-options='--expect stock' -k markers -n 2
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest


class Rdmadrill:
    """One process for each pytest process, so that a guest is booted once."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.files: list[str] = []
        self.process: "subprocess.Popen[str] | None" = None
        self.complaints = tempfile.TemporaryFile("w+", errors="replace")
        self.parts: list[str] = []
        worker = getattr(config, "workerinput", {}).get("workerid")
        self.out = Path(config.option.drill_out, *(["parts", worker] if worker else []))

    def command(self, name: str) -> list[str]:
        here = Path(__file__).resolve().parents
        beside = [here[2] / "build/rdmadrill", here[min(3, len(here) - 1)] / "bin/rdmadrill"]
        found = (self.config.option.drill_program or next(filter(Path.exists, beside), None) or
                 shutil.which("rdmadrill"))
        if not found or not shutil.which(found):
            raise pytest.UsageError(f"cannot run {found or 'rdmadrill'}; give --drill-program")
        target = self.config.option.drill_target or "model"
        return [str(found), name, *([] if name == "report" else ["--target", target])]

    def listing(self, operands: list[str]) -> Iterator[tuple[str, bool]]:
        """Each scenario's id, and whether it is slow."""
        done = subprocess.run([*self.command("list"), "--json", "--", *operands],
                              capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            raise pytest.Collector.CollectError(done.stderr)
        for scenario in map(json.loads, done.stdout.splitlines()):
            yield scenario["id"], scenario["slow"]

    def ask(self, name: str) -> Any:
        if not self.process:
            self.process = subprocess.Popen(
                [*self.command("run"), "--serve", "--out", str(self.out),
                 *shlex.split(self.config.option.drill_options), "--",
                 *self.config.option.drill, *self.files], text=True, bufsize=1,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.complaints)
        assert self.process.stdin and self.process.stdout
        try:
            os.write(self.process.stdin.fileno(), f"{name}\n".encode())
        except BrokenPipeError:
            pass
        line = self.process.stdout.readline()
        if line:
            return json.loads(line)
        status = self.process.wait()
        self.complaints.seek(0)
        return {"gate": "error", "message": f"rdmadrill has ended with status {status}",
                "details": self.complaints.read()}

    @pytest.hookimpl(optionalhook=True)  # type: ignore[misc]
    def pytest_testnodedown(self, node: Any) -> None:
        """Workers on other machines keep their files to themselves."""
        part = getattr(node, "workeroutput", {}).get("rdmadrill")
        if part and node.gateway.spec.popen:
            self.parts.append(part)

    @pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
    def pytest_sessionfinish(self) -> None:
        if self.process:
            self.process.communicate()
            getattr(self.config, "workeroutput", {})["rdmadrill"] = str(self.out.resolve())
        self.complaints.close()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.parts:
            joined = subprocess.run([*self.command("report"), "--out", self.out, *self.parts],
                                    capture_output=True, text=True, check=False)
            terminalreporter.write(joined.stdout + joined.stderr)
        elif self.process and (self.out / "report.html").exists():
            run = json.loads((self.out / "results.json").read_text())
            if "baseline" in run:
                terminalreporter.write_line(f"Baseline: {run['baseline']}")
            terminalreporter.write_line(f"Report:  {self.out}/report.html")


KEY = pytest.StashKey[Rdmadrill]()


class Scenario(pytest.Item):
    reply: Any

    def setup(self) -> None:
        """It runs here, since a failure in setting up is what pytest calls an error."""
        self.reply = self.config.stash[KEY].ask(self.name)
        if self.reply["gate"] == "error":
            self.fail()

    def runtest(self) -> None:
        self.user_properties.append(("verdict", self.reply["result"]["verdict"]))
        if self.reply["gate"] == "failed":
            self.fail()
        if self.reply["gate"] == "known":
            pytest.xfail(self.reply["message"])
        if self.reply["gate"] == "skipped":
            pytest.skip(self.reply["message"])

    def fail(self) -> None:
        pytest.fail(f"{self.reply['message']}\n{self.reply['details']}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Suite(pytest.Collector):
    """Scenarios go by id, so that they are the same tests on every machine."""

    def collect(self) -> Iterator[Scenario]:
        named = self.config.option.drill
        words = " ".join(shlex.split(self.config.option.drill_options))
        with_slow = named or re.search(r"(^| )(--slow|--machine[= ]uml)( |$)", words)
        for name, slow in self.config.stash[KEY].listing(named):
            if with_slow or not slow:
                yield Scenario.from_parent(self, name=name)


class DrillFile(pytest.File):
    def collect(self) -> Iterator[Scenario]:
        self.config.stash[KEY].files.append(str(self.path))
        for name, _ in self.config.stash[KEY].listing([str(self.path)]):
            yield Scenario.from_parent(self, name=name)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rdmadrill")
    group.addoption("--drill-target", metavar="T", help="as rdmadrill's --target")
    group.addoption("--drill", action="append", default=[], metavar="SCENARIOS",
                    help="only this part of the suite; may be repeated")
    group.addoption("--drill-options", default="", metavar="WORDS", help="for 'rdmadrill run'")
    group.addoption("--drill-out", default="rdmadrill-out", metavar="DIR")
    group.addoption("--drill-program", default=os.environ.get("RDMADRILL"), metavar="PATH")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[KEY] = Rdmadrill(config)
    config.pluginmanager.register(config.stash[KEY])


def names_no_path(config: pytest.Config) -> bool:
    return not config.option.file_or_dir


def pytest_ignore_collect(config: pytest.Config) -> bool | None:
    """With no path named, the suite is meant, and not whatever lies here."""
    return names_no_path(config) or None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    is_scenario = file_path.suffix.lower() == ".drill"
    return DrillFile.from_parent(parent, path=file_path) if is_scenario else None


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    config = collector.config
    if isinstance(collector, pytest.Session) and (config.option.drill or names_no_path(config)):
        report.result.append(Suite.from_parent(collector, name="suite", nodeid="suite"))
