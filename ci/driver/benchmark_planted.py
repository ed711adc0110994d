# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Plants one bug at a time in a copy of the drivers, and times a campaign until it has found it."""

import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from driver.program import RELEASE, ROOT, Drill

SECONDS = 600
WORK = ROOT / "build/planted"


class Bug(NamedTuple):
    target: str
    file: str
    function: str  # which calls planted() first of all
    arguments: str


BUGS = {
    "redirect": Bug("rxe", "core/cm.c", "cm_format_rej_event", "work"),
    "source_port": Bug("rxe", "core/cma.c", "cma_save_ip_info", "ib_event"),
    "reused_buffer": Bug("ucm", "core/cm.c", "ib_send_cm_rtu",
                         "cm_id, private_data, private_data_len"),
    "unreliable_leak": Bug("ucm", "core/cm.c", "cm_send_drep_locked",
                           "cm_id_priv, private_data, private_data_len"),
    "read_rtr": Bug("siw", "sw/siw/siw_cm.c", "siw_accept", "id->provider_data, params"),
    "split_reject": Bug("siw", "sw/siw/siw_cm.c", "siw_recv_mpa_rr", "cep"),
}


def plant(drill: Drill, name: str) -> Path:
    """The copy keeps its place from bug to bug, so that only one file is compiled again."""
    bug = BUGS[name]
    source = WORK / ("siw" if bug.target == "siw" else "rxe")
    shutil.copytree(drill.lab(bug.target)["sources"], source, dirs_exist_ok=True)
    path = source / "drivers/infiniband" / bug.file
    code = (ROOT / f"tests/drivers/planted/{name}.c").read_text()
    text = path.read_text()
    (head,) = re.findall(rf"(?m)^\w[\w ]* {bug.function}\([^;{{]*\{{", text)
    path.write_text(text.replace(head, f"{code}{head} planted({bug.arguments});"))
    return source


def is_planted(out: Path, finding: Any, bug: Bug) -> bool:
    """Damaged memory shows when it is freed, by when planted() has returned to its caller."""
    log = (out / finding["scenario"]).with_name("kernel.log")
    said = finding["signature"] + (log.read_text() if log.exists() else "")
    return bool(re.search(rf"planted[-+.]|-planted|\b{bug.function}\+", said))


def planted_finding(out: Path, bug: Bug) -> Any:
    stats = out / "stats.json"
    findings = json.loads(stats.read_text())["findings"] if stats.exists() else []
    return next((each for each in findings if each["attempts"] and is_planted(out, each, bug)),
                None)


def count_seeds(drill: Drill, target: str) -> int:
    drill.command("seeds", "--out", "seeds")
    dialect = {"rxe": "ibcm", "ucm": "libibcm", "siw": "iwarp"}[target]
    return len(list((drill.directory / "seeds" / dialect).iterdir()))


def remember_stock_findings(out: Path, known: Path, bug: Bug) -> None:
    """Not their inputs. So later campaigns need not spend their minutes on the same triage."""
    stats = json.loads((out / "stats.json").read_text())
    known.mkdir(exist_ok=True)
    (known / "stats.json").write_text(json.dumps({
        "format": stats["format"], "dialect": stats["dialect"],
        "findings": [each for each in stats["findings"] if not is_planted(out, each, bug)]}))


def hunt(drill: Drill, name: str, feedback: str) -> str:
    target = BUGS[name].target
    options = ["--target", target, "--source", str(plant(drill, name))]
    out = WORK / f"{name}-{feedback}"
    known = WORK / f"known-{target}"
    shutil.rmtree(out, ignore_errors=True)
    with subprocess.Popen([drill.program, "fuzz", *options, "--jobs", "1", "--out", out,
                           "--seconds", str(SECONDS), "--feedback", feedback, "--expect", "stock",
                           *(["--merge", str(known)] if known.exists() else [])],
                          stdout=subprocess.DEVNULL) as campaign:
        while campaign.poll() is None and not planted_finding(out, BUGS[name]):
            time.sleep(1)
        campaign.send_signal(signal.SIGINT)
    if campaign.returncode > 1:
        raise RuntimeError(f"the campaign has ended with status {campaign.returncode}")

    remember_stock_findings(out, known, BUGS[name])
    finding = planted_finding(out, BUGS[name])
    if not finding:
        return f"not found in {json.loads((out / 'stats.json').read_text())['executions']} inputs"
    scenario = out / finding["scenario"]
    # With coverage, the drivers need not be built a second time.
    broken = drill.command("run", *options, "--coverage", "unused.info", scenario).only["verdict"]
    stock = drill.command("run", "--target", target, scenario).only["verdict"]
    steps = len(re.findall(r"(?m)^[a-d]: ", scenario.read_text()))
    return (f"found after {finding['seconds']:.0f} s and {finding['executions']} inputs, of which "
            f"the first {count_seeds(drill, target)} were seeds; its {steps} steps give {broken}, "
            f"and {stock} on the stock driver")


def main(names: list[str]) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        drill = Drill(Path(directory), RELEASE)
        for name in names:
            bug, _, feedback = name.partition(":")
            print(f"{name}: {hunt(drill, bug, feedback or 'coverage')}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [*BUGS, "reused_buffer:none", "unreliable_leak:none"])
