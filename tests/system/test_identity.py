# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A run, and so a bundle, is about one device."""

import pytest

from driver.simulated import IDENTITY, simulated
from test_certification import edit, redo_manifest

CHANGES = [("device", "sim0", "sim1"), ("guid", "0x1", "0x2"), ("driver", "=sim ", "=other "),
           ("firmware", "1.0", "1.1"), ("kernel", " kernel=6.12.0", "")]


@pytest.fixture
def run(drill):
    for name in "ab":
        drill.write(f"{name}.drill", "protocol iwarp\ncall listen")
    with simulated(drill.directory, "agent = sh agent") as target:
        yield lambda *more: drill.command("run", "--target", target, "--bundle", *more)


@pytest.mark.parametrize("key, old, new", CHANGES)
def test_a_change_between_two_scenarios_is_an_error(drill, run, key, old, new):
    drill.write("on-listen", f"echo {IDENTITY.replace(old, new)} >identity")
    swapped = run("a.drill", "b.drill")
    assert swapped.status == 3 and swapped.verdicts == {"a": "pass", "b": "error"}, swapped
    assert f"the device has changed: the run's {key} is" in swapped.results["b"]["message"]
    verified = drill.command("verify", swapped.out)
    assert verified.status == 1 and "b: its tape is of another device" in verified.stdout, verified

    refused = run("--resume", "a.drill", "b.drill")
    assert refused.status == 2 and f"its '{key}' is not this one's" in refused.stderr, refused
    drill.write("identity", IDENTITY)
    assert run("--resume", "a.drill", "b.drill").verdicts == {"a": "pass", "b": "pass"}
    assert drill.command("verify", swapped.out).status == 0


def test_results_cannot_name_another_device_than_the_tapes(drill, run):
    bundle = run("a.drill").out
    edit(bundle / "results.json", '"0x1"', '"0x2"')
    (bundle / "SHA256SUMS").unlink()
    assert drill.command("report", bundle).status == 0
    redo_manifest(bundle)
    verified = drill.command("verify", bundle)
    assert verified.status == 1 and "guid is '0x2', but the agent gives '0x1'" in verified.stdout
