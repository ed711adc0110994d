# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
import pytest

from driver.program import Drill


@pytest.fixture
def drill(tmp_path):
    return Drill(tmp_path)
