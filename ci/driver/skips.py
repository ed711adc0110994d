# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A pytest plugin that turns a skip into a failure, unless tests/allowed-skips.txt lists it.

The report is changed in the process that ran the test, so this works under xdist too.
"""

from collections.abc import Callable, Generator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

import pytest

ALLOWED = "tests/allowed-skips.txt"

Hook = TypeVar("Hook")
outermost_wrapper: Callable[[Hook], Hook] = pytest.hookimpl(hookwrapper=True, tryfirst=True)


def is_listed(root: Path, test: str, reason: str) -> bool:
    rows = [line.split(maxsplit=1) for line in (root / ALLOWED).read_text().splitlines()
            if line.strip() and not line.startswith("#")]
    return any(fnmatchcase(test, tests) and fnmatchcase(reason, reasons) for tests, reasons in rows)


def fail_if_unlisted(root: Path, report: pytest.TestReport | pytest.CollectReport) -> None:
    if not report.skipped:
        return
    # pytest counts an expected failure as a skip, and it can hide a fault just as well.
    reason = (report.longrepr[2].removeprefix("Skipped: ") if isinstance(report.longrepr, tuple)
              else vars(report).pop("wasxfail", ""))
    if not is_listed(root, report.nodeid, reason):
        report.outcome = "failed"
        report.longrepr = (f"{report.nodeid} was skipped: {reason}\nMake it run. If some machines "
                           f"cannot run it, list it with this reason in {ALLOWED}.")


@outermost_wrapper
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    outcome = yield
    fail_if_unlisted(item.config.rootpath, outcome.get_result())


@outermost_wrapper
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    fail_if_unlisted(collector.config.rootpath, outcome.get_result())
