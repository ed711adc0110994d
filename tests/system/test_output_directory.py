# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What every command does to an output directory, and what it leaves alone."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from driver.program import PROGRAM, ROOT

OUT = "rdmadrill-out"
PEER = f"peer --protocol iwarp --local 127.{os.getpid() % 250 + 1}.255.1 --remote 127.0.0.9"
WRITERS = {"run": "run a.drill", "bisect": "bisect crash a.drill", "check": "check a.pcap",
           "report": f"report --out {OUT} part", "fuzz": "fuzz --seconds 0 a.drill",
           "seeds": "seeds a.drill", "peer": f"{PEER} --connect 7000"}


def do(drill, words):
    return drill.command(*words.split(), wrapper=("timeout", "60"))


def contents(directory):
    return {str(path.relative_to(directory)): path.is_file() and path.read_bytes()
            for path in directory.rglob("*")}


@pytest.fixture
def out(drill):
    """The output directory, not yet made, beside an input for each command."""
    for name in "a", "b", "sub/c":
        drill.write(f"{name}.drill", "call connect\nrecv REQ")
    assert do(drill, "run --out part a.drill").status == 0
    shutil.copy(drill.directory / "part/scenarios/a.pcap", drill.directory)
    return drill.directory / OUT


def assert_refused(drill, words, cause, status=2):
    before = contents(drill.directory)
    refused = do(drill, words)
    assert refused.status == (255 if words.startswith("bisect") else status), refused
    assert cause in refused.stdout + refused.stderr, refused
    assert contents(drill.directory) == before


@contextmanager
def running(drill, words):
    with subprocess.Popen([PROGRAM, *words.split()], cwd=drill.directory, text=True, bufsize=1,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def ask(server, name):
    server.stdin.write(f"{name}\n")
    return server.stdout.readline()


def test_nothing_changes_a_bundle(drill, out):
    do(drill, "run --bundle a.drill")
    for words in WRITERS.values():
        assert_refused(drill, words, "holds a bundle")
    (out / "junit.xml").unlink()
    assert do(drill, f"report {OUT}").status == 0
    (out / "SHA256SUMS.newer-key.sig").write_text("a signature")
    for words in *WRITERS.values(), "run --bundle a.drill", f"report {OUT}":
        assert_refused(drill, words, "holds a signed bundle")
    assert_refused(drill, "run --bundle missing.drill", "missing.drill")
    assert do(drill, f"verify {OUT}").status == 0


def test_reports_do_not_break_an_older_bundle(drill):
    subprocess.run(["tar", "xf", ROOT / "tests/stored/bundle-0.1.0-siw.tar.gz"], check=True,
                   cwd=drill.directory)
    (bundle,) = [path.parent for path in drill.directory.rglob("SHA256SUMS")]
    before = contents(bundle)
    assert drill.command("report", bundle).status == 0 and contents(bundle) == before
    (bundle / "junit.xml").write_text("")
    (bundle / "SHA256SUMS").write_text("0" * 64 + "  results.json\n")
    assert_refused(drill, f"report {bundle}", "cannot be written as SHA256SUMS has it")


@pytest.mark.parametrize("name, text, commands", [
    ("results.json", '{"format": 1, "results": []}', "run bisect report"),
    ("junit.xml", '<?xml version="1.0"?><testsuites name="pytest"/>', "run bisect report"),
    ("results.ktap", "KTAP version 1\n1..1\nok 1 mine", "run"),
    ("report.html", "<!DOCTYPE html><title>rdmadrill</title>", "run report check fuzz"),
    ("scenarios/a.log", "my notes", "run report"), ("check.json", "{}", "check"),
    ("coverage.info", "TN:\nSF:mine.c", "fuzz"), ("peer.pcap", "mine", "peer")])
def test_the_users_files_are_not_replaced(drill, out, name, text, commands):
    drill.write(f"{OUT}/{name}", text)
    for command in commands.split():
        assert_refused(drill, WRITERS[command], f"{name} was not written by rdmadrill")
    for words in "check missing.pcap", "run missing.drill":
        assert do(drill, words).status == 2 and (out / name).read_text() == text


@pytest.mark.parametrize("good, bad", [
    ("check a.pcap", "check missing.pcap"), ("check a.pcap", "check a.drill"),
    ("run a.drill", "run missing.drill"), ("run a.drill", "run --target missing.ini a.drill"),
    ("run a.drill", "run --expect missing a.drill"), ("run a.drill", "bisect crash missing.drill"),
    ("run a.drill", f"report --out {OUT} missing")])
def test_bad_input_leaves_no_earlier_result(drill, out, good, bad):
    assert do(drill, bad).status in (2, 255) and not out.exists()
    do(drill, good)
    assert_refused(drill, f"{good} --nonsense", "nonsense")
    drill.write(f"{OUT}/notes", "mine")
    assert do(drill, bad).status in (2, 255) and contents(out) == {"notes": b"mine"}


def test_only_our_stale_files_go(drill, out):
    do(drill, "run --bundle --repeat 2 a.drill b.drill sub/c.drill")
    mine = ["notes.json", "scenarios/b.drill", "scenarios/mine.log", "scenarios/copy.json",
            "sources/abc.txt", "inner/scenarios/b.json"]
    for name in *mine, "junit.xml.7.new", "scenarios/b.tape.7.new":
        drill.write(f"{OUT}/{name}", (out / "scenarios/b.json").read_bytes())
    (out / "scenarios/library").symlink_to(drill.directory / "sub")

    assert do(drill, "run --bundle a.drill").status == 0

    listed = [line.split()[1] for line in (out / "SHA256SUMS").read_text().splitlines()]
    assert {name for name, held in contents(out).items() if held} == {*mine, *listed, "SHA256SUMS"}
    assert not (out / "scenarios/sub").exists() and do(drill, f"verify {OUT}").status == 0


def test_one_command_at_a_time(drill, out):
    with running(drill, "run --serve a.drill") as server:
        assert "passed" in ask(server, "a")
        for command in WRITERS.keys() - {"peer"}:
            assert_refused(drill, WRITERS[command], "is running there")
        assert_refused(drill, "run missing.drill", "missing.drill")
        assert do(drill, f"run --out {OUT}/parts/one a.drill").status == 0
    assert do(drill, "run a.drill").status == 0


def test_peers_keep_a_capture_each(drill, out):
    with running(drill, f"{PEER} --listen 7001") as server:
        assert "listening" in server.stdout.readline()
        assert "peer-2.pcap" in do(drill, WRITERS["peer"]).stderr
        assert do(drill, "run --out rdmadrill-out a.drill").status == 0
    assert {path.name for path in out.glob("*.pcap")} == {"peer.pcap", "peer-2.pcap"}
    do(drill, WRITERS["peer"])
    assert [path.name for path in out.glob("*.pcap")] == ["peer.pcap"]


def plant(drill, path, kind):
    """Moves a file or a directory outside, and leaves a link to it or a FIFO."""
    if path.exists():
        path.rename(drill.directory / "outside")
    else:
        drill.write("outside", "a secret")
    if kind == "link":
        path.symlink_to(drill.directory / "outside")
    else:
        os.mkfifo(path)


@pytest.mark.parametrize("kind", ["link", "fifo"])
@pytest.mark.parametrize("name", ["results.json", "junit.xml", "scenarios", "scenarios/sub",
                                  "scenarios/a.tape", "scenarios/a.log", "SHA256SUMS", "sources",
                                  "sources/*"])
def test_a_bundle_leads_nowhere_else(drill, out, name, kind):
    do(drill, "run --bundle a.drill sub/c.drill")
    plant(drill, next(out.glob(name), out / name), kind)
    name = name.rstrip("*")
    assert_refused(drill, f"verify {OUT}", name, 2 if name == "results.json" else 1)
    for words in "run --bundle", "run --bundle --resume":
        assert_refused(drill, f"{words} a.drill sub/c.drill", name)
    if not name.startswith(("sources", "SHA256SUMS")):
        assert_refused(drill, f"report {OUT}", name)
        assert_refused(drill, f"report --out new {OUT}", name)
    if name == "results.json":
        assert_refused(drill, f"diff part {OUT}", name)


@pytest.mark.parametrize("kind", ["link", "fifo"])
@pytest.mark.parametrize("command, name", [
    ("check", "check.json"), ("fuzz", "stats.json"), ("fuzz", "corpus"), ("fuzz", "corpus/x"),
    ("fuzz", "findings"), ("fuzz", "coverage.info"), ("seeds", "ibcm"), ("peer", "peer.pcap")])
def test_no_other_directory_does(drill, out, command, name, kind):
    do(drill, WRITERS[command])
    plant(drill, out / name, kind)
    assert_refused(drill, WRITERS[command], name)
    if command == "fuzz":
        merged = do(drill, f"{WRITERS[command]} --out new --merge {OUT}")
        assert merged.status == 2 and name in merged.stderr, merged


def test_a_link_that_comes_during_a_run_is_not_followed(drill, out):
    (drill.directory / "outside").mkdir()
    with running(drill, "run --serve a.drill sub/c.drill") as server:
        assert "passed" in ask(server, "a")
        (out / "scenarios/sub").symlink_to(drill.directory / "outside")
        assert "not run" in ask(server, "sub/c") and server.wait() == 3
    assert not contents(drill.directory / "outside")


def test_what_the_user_names_may_be_a_link(drill, out):
    (drill.directory / "real").mkdir()
    out.symlink_to("real")
    (drill.directory / "link").symlink_to(drill.write("known", ""))
    assert do(drill, "run --bundle --write-expect link a.drill").status == 0
    assert (drill.directory / "known").read_text().startswith("format")
    assert do(drill, "run --bundle --write-expect /dev/null a.drill").status == 0
    assert do(drill, f"verify {OUT}").status == 0


def test_commands_take_turns_in_a_directory_of_the_first_release(drill):
    subprocess.run(["tar", "xf", ROOT / "tests/stored/out-0.1.0.tar.xz"], check=True,
                   cwd=drill.directory)
    out = drill.directory / OUT
    before = contents(out)
    for words in (f"report {OUT}", f"check {OUT}/scenarios/a.pcap", "fuzz --seconds 0 a.drill",
                  "run --resume a.drill b.drill", "run a.drill"):
        done = do(drill, words)
        assert done.status == 0, done
        assert ("every scenario runs again" in done.stderr) == ("--resume" in words)
    assert before.keys() - contents(out).keys() == {
        f"scenarios/{name}.{kind}" for name in ("b", "gone") for kind in ("json", "pcap", "trace")}
    assert drill.load(f"{OUT}/stats.json")["executions"] == json.loads(
        before["stats.json"])["executions"] > 0
