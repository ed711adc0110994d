# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A guest that is exported, booted with no cache, and gives a bundle that verifies."""

import pytest

pytestmark = pytest.mark.live


def test_an_exported_guest_needs_no_cache_and_its_evidence_holds(drill):
    drill.lab("siw", "--export", "siw.guest")
    elsewhere = {"RDMADRILL_CACHE": "/nonexistent/cache"}
    run = drill.command("run", "--target", "siw", "--guest", "siw.guest", "--bundle", "--jobs", "1",
                        "--expect", "stock", "iwarp/passive/accept", "iwarp/active/connect",
                        **elsewhere)

    assert run.status == 0 and run.verdicts["iwarp/active/connect"] == "fail", run
    assert run.report["kernel"].startswith("6.12.") and run.report["driver"] == "siw"
    assert all(result["drops"].keys() == {"received", "sent"} for result in run.results.values())
    verified = drill.command("verify", run.out)
    assert verified.status == 0, verified

    drill.write("cut.guest", (drill.directory / "siw.guest").read_bytes()[:1 << 20])
    for words, cause in (("rxe --guest siw.guest", "is for --target siw"),
                         ("siw --guest cut.guest", "is damaged"),
                         ("siw --guest siw.guest --kernel 6.1", "do not go with it")):
        refused = drill.command("run", "--out", "other", "--target", *words.split(), **elsewhere)
        assert refused.status == 2 and cause in refused.stderr, refused
