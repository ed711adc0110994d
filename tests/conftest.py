# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
import pytest

from driver.program import SAMPLE, Drill

pytest_plugins = ["driver.skips"]


@pytest.fixture
def drill(tmp_path):
    return Drill(tmp_path)


def pytest_report_header():
    return str(SAMPLE)


def pytest_collection_modifyitems(items):
    """The long tests first, so that no worker is left with several at the end."""
    items.sort(key=lambda item: item.get_closest_marker("live") is None)
