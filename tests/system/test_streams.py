# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Standard output and standard error: what reaches them, and what happens when they fail."""

import json
import lzma
import os
import pty
import subprocess
import zlib
from xml.etree import ElementTree

import pytest

from driver.program import PROGRAM, RELEASE, Drill

CONTROLS = "\x1b[2J\x07\x7f\x9b\u202e\u2066"
SHOWN = r"\u001b[2J\u0007\u007f\u009b\u202e\u2066"


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_is_lost_is_an_error(drill, redirection):
    drill.play("call connect\nrecv REQ", "--bundle", "--out", "b")
    drill.command("seeds", "--out", "seeds", "s.drill")
    seed = next((drill.directory / "seeds/ibcm").iterdir())
    for words in ("--version", "help", "run --help", "list --digests s.drill", "rules",
                  f"decode {seed}", "diff b b", "verify b", "report --out r b", "run s.drill",
                  "check b/scenarios/s.pcap", "bisect crash s.drill"):
        lost = drill.command(*words.split(), wrapper=("sh", "-c", f'"$@" {redirection}', "-"))
        assert lost.status == (255 if "bisect" in words else 3), (words, lost)
        assert "cannot write to standard output" in lost.stderr
    assert lost.verdicts == {"s": "pass"}


@pytest.mark.parametrize("words", ["rules", "run ibcm/active/connect"])
def test_a_closed_pipe_ends_quietly(drill, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM, *words.split()], cwd=drill.directory, stdout=writer,
                          stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.returncode in (3, -13) and not done.stderr


def test_running_out_of_memory_is_said(tmp_path):
    drill = Drill(tmp_path, RELEASE)
    # The first fits the limit as text, and not once Jansson has parsed it.
    drill.write("parsed", "[" + "{}," * 1_000_000 + "{}]")
    os.truncate(drill.write("read", ""), 200 << 20)
    for name in "parsed", "read":
        run = drill.command("diff", name, name, wrapper=("prlimit", f"--as={120 << 20}"))
        assert (run.status, run.stderr) == (3, "rdmadrill: out of memory\n"), run


def test_a_decompressor_without_memory_does_not_blame_the_capture(tmp_path):
    drill = Drill(tmp_path, RELEASE)
    packed = bytearray(lzma.compress(drill.play("send REQ").file("s", "pcap").read_bytes()))
    # The block's header asks for a dictionary of 1 GiB.
    packed[16] = 36
    packed[20:24] = zlib.crc32(packed[12:20]).to_bytes(4, "little")
    run = drill.command("check", drill.write("c.xz", bytes(packed)),
                        wrapper=("prlimit", f"--as={120 << 20}"))
    assert (run.status, run.stderr) == (3, "rdmadrill: out of memory\n"), run


def test_no_control_character_gets_through(drill):
    name = f"a{CONTROLS}.drill"
    drill.write(name, f"title {CONTROLS}\ncheck 1 = 2")
    drill.write(f"bad{CONTROLS}.drill", f"nonsense{CONTROLS}")
    drill.command("run", "--out", "other", "ibcm/active/connect")
    for words in (["list", name], ["run", name], ["list", f"bad{CONTROLS}.drill"],
                  ["report", "--out", CONTROLS, "rdmadrill-out"], ["diff", "other", CONTROLS],
                  ["check", name], [CONTROLS], ["run", "--target", f"{CONTROLS}.ini"]):
        run = drill.command(*words)
        said = run.stdout + run.stderr
        assert SHOWN in said and said.isascii() and said.replace("\n", "").isprintable(), run
    assert json.loads(drill.command("list", "--json", name).stdout)["title"] == CONTROLS
    for report in "junit.xml", "results.ktap":
        assert f"a{SHOWN}" in (drill.directory / CONTROLS / report).read_text()


def test_a_terminal_still_gets_our_colours(drill):
    reader, terminal = pty.openpty()
    subprocess.run([PROGRAM, "run", drill.write("\x1b[5m.drill", "fresh")], cwd=drill.directory,
                   stdout=terminal, check=True, env={"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"]})
    assert os.read(reader, 4096).startswith(b"[1/1] \x1b[32mpass \x1b[0m \\u001b[5m\r\n")
    os.close(reader)
    os.close(terminal)


def test_a_character_is_not_torn_at_the_end_of_a_buffer(drill):
    title = "€\u202e\U0001f600x" * 6000
    listed = drill.command("list", drill.write("s.drill", f"title {title}\nfresh"))
    assert listed.stdout.split() == ["s", title.replace("\u202e", r"\u202e")]


def test_names_stay_distinct_and_readable(drill):
    names = {"größe".encode(): "größe", "grüße".encode(): "grüße", b"gr\xf6n": r"gr\xf6n",
             b"gr\xfcn": r"gr\xfcn", b"\xed\xa0\x80\xc0\x9b": r"\xed\xa0\x80\xc0\x9b"}
    files = [drill.write(os.fsdecode(name + b".drill"), "check 1 = 2").name for name in names]
    lines = [name + b" fail scenario.step" for name in names]
    drill.write("known", b"\n".join([b"format 1", *lines]))

    run = drill.command("run", "--bundle", "--expect", "known", *files)

    shown = list(names.values())
    assert run.status == 0 and list(run.verdicts) == shown, run
    assert [line.split()[2].rstrip(":") for line in run.stdout.splitlines()[:5]] == shown
    assert [line.split()[2] for line in (run.out / "results.ktap").read_text("utf-8").splitlines()
            if line.startswith("ok")] == shown
    junit = ElementTree.parse(run.out / "junit.xml")
    assert [case.get("name") for case in junit.iter("testcase")] == shown
    assert drill.command("verify", run.out).status == 0
