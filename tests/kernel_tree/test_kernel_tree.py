# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A developer's own kernel, and --source. ci/test-kernel-tree builds what these need."""

import os
import shutil
from pathlib import Path

import pytest

from driver.program import EXPECTATIONS

WORK = Path(os.environ["RDMADRILL_KERNEL_WORK"])


@pytest.mark.parametrize("target", ["rxe", "siw"])
@pytest.mark.parametrize("kernel", [WORK / "modular", WORK / "built-in", "6.1"],
                         ids=os.path.basename)
def test_the_suite_gives_the_expected_results(drill, kernel, target):
    known = "siw-6.1" if (target, kernel) == ("siw", "6.1") else target
    run = drill.command("run", "--target", target, "--kernel", kernel, "--expect",
                        EXPECTATIONS / f"{known}.expect")
    assert run.status == 0, run


def test_an_image_that_is_not_the_trees_vmlinux_is_refused(drill):
    tree = drill.directory / "tree"
    shutil.copytree(WORK / "built-in", tree, symlinks=True)
    shutil.copy(WORK / "modular/vmlinux", tree)
    run = drill.command("run", "--target", "siw", "--kernel", tree)
    assert run.status == 3 and "the guest does not run" in run.stderr, run


def test_an_edit_in_the_source_tree_reaches_the_guest(drill):
    source = drill.directory / "linux"
    for part in "drivers/infiniband", "include/rdma", "include/uapi/rdma":
        shutil.copytree(WORK / "linux-source-6.12" / part, source / part)

    def broken_rules():
        run = drill.command("run", "--target", "siw", "--source", source, "iwarp/active/connect")
        assert run.status < 2, run
        return run.only["rules"]

    main = source / "drivers/infiniband/sw/siw/siw_main.c"
    stock = main.read_text()
    main.write_text(f"#error a slip\n{stock}")
    unbuilt = drill.command("run", "--target", "siw", "--source", source)
    assert unbuilt.status == 3 and "#error a slip" in unbuilt.stderr, unbuilt
    main.write_text(stock)
    assert broken_rules() == ["iwarp.crc.default"]
    main.write_text(stock.replace("mpa_crc_required;", "mpa_crc_required = true;", 1))
    assert broken_rules() == []


def test_the_kasan_kernel_raises_no_false_alarm_and_still_sees_leaks(drill):
    run = drill.command("run", "--target", "siw", "--kernel", "6.12-kasan", "iwarp/passive/accept",
                        "iwarp/passive/unlisten-half-open")
    assert run.verdicts == {"iwarp/passive/accept": "pass",
                            "iwarp/passive/unlisten-half-open": "crash"}, run
