# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A short campaign against the real siw, with its coverage."""

import json

import pytest

pytestmark = [pytest.mark.live, pytest.mark.xdist_group("uml")]

SIW = "--target", "siw", "--machine", "uml"


def reached(path, source):
    (record,) = [each for each in path.read_text().split("end_of_record") if f"/{source}\n" in each]
    return {line.split(",")[1] for line in record.splitlines() if line.startswith("FNDA:1,")}


def test_a_violation_is_found_minimised_and_replayed_and_coverage_is_the_drivers(drill):
    drill.write("seed.drill", "protocol iwarp\ncall listen backlog=3\nsend MPA_REQ\ncall reject\n"
                              'other: call connect private="noise"')
    run = drill.command("fuzz", *SIW, "--jobs", "1", "--out", "campaign",
                        "--engine-option=-runs=0", "seed.drill")

    assert run.status == 1, run
    (finding,) = json.loads((drill.directory / "campaign/stats.json").read_text())["findings"]
    scenario = drill.directory / "campaign" / finding["scenario"]
    assert finding["title"].startswith("iwarp.crc.default") and finding["reproduced"] >= 2
    assert scenario.read_text().endswith("protocol iwarp\n\nb: try call connect\n")
    assert b"MPA ID Req Frame" in scenario.with_name("capture.pcap").read_bytes()
    functions = reached(drill.directory / "campaign/coverage.info", "siw_cm.c")
    assert {"siw_connect", "siw_reject"} <= functions and "siw_accept" not in functions

    replay = drill.command("run", *SIW, "--coverage", "run.info", scenario)
    assert replay.only["rules"] == ["iwarp.crc.default"], replay
    functions = reached(drill.directory / "run.info", "siw_cm.c")
    assert "siw_connect" in functions and "siw_reject" not in functions
