# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What happens to a run, and to its guests, when something is stopped or killed."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.live

QUICK = "call listen\n"
ENDLESS = "call listen\nwait 1000s\n"


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def children(pid):
    found = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True)
    return [int(word) for word in found.stdout.split()]


class Background:
    def __init__(self, drill, *scenarios):
        self.out = drill.directory / "rdmadrill-out"
        files = [drill.write(f"{index}.drill", text) for index, text in enumerate(scenarios)]
        self.process = subprocess.Popen(
            [drill.program, "run", "--target", "rxe", "--jobs", "1", *files], cwd=drill.directory)

    def guest_of(self, index):
        """The capture is opened once the scenario's guest runs."""
        wait_for(lambda: (self.out / f"scenarios/{index}.pcap").exists()
                 or self.process.poll() is not None)
        (guest,) = children(self.process.pid)
        return guest

    def report(self):
        return json.loads((self.out / "results.json").read_text())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_harness_leaves_no_guest_and_keeps_its_results(drill, number):
    with Background(drill, QUICK, ENDLESS, QUICK) as run:
        guest = run.guest_of(1)
        run.process.send_signal(number)

        assert run.process.wait(60) == -number
        wait_for(lambda: not is_alive(guest))
        assert [(each["id"], each["verdict"]) for each in run.report()["results"]] == [
            ("0", "pass")]
        assert run.report()["complete"] is False


def test_a_killed_or_stalled_guest_is_an_error_and_no_verdict_on_the_device(drill):
    late = "call listen\nwait 4s\nsend REQ\nrecv REP\n"
    with Background(drill, ENDLESS, ENDLESS, late, QUICK) as run:
        os.kill(run.guest_of(0), signal.SIGKILL)
        os.kill(run.guest_of(1), signal.SIGTERM)
        stalled = []
        run.guest_of(2)
        for _ in range(3):
            (guest,) = wait_for(lambda: set(children(run.process.pid)) - set(stalled))
            stalled.append(guest)
            time.sleep(2.5)
            os.kill(guest, signal.SIGSTOP)
            time.sleep(1.5)
            os.kill(guest, signal.SIGCONT)

        assert run.process.wait(120) == 3
        results = run.report()["results"]
        assert [each["verdict"] for each in results] == ["error", "error", "error", "pass"]
        assert "stalled in each of 3 attempts" in results[2]["message"]
        assert results[2]["rules"] == []
