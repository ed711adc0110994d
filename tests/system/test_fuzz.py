# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Campaigns against the model, the in-process targets, and the commands for inputs."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from driver.program import PROGRAM, RELEASE, ROOT, SUITE, Drill

SEEDS = {"ibcm": "ibcm/*/connect", "libibcm": "libibcm/passive/sidr", "iwarp": "iwarp/*/accept"}


def fuzz(drill, *options, dialect="ibcm", out="campaign"):
    return drill.command("fuzz", "--out", out, *options, SEEDS[dialect])


def stats(drill, out="campaign"):
    return json.loads((drill.directory / out / "stats.json").read_text())


def corpus(drill, out="campaign"):
    return {path.read_bytes() for path in (drill.directory / out / "corpus").iterdir()}


@pytest.mark.parametrize("target, runs, seeds", [
    ("ibcm", 3000, ["ibcm", "libibcm"]), ("iwarp", 3000, ["iwarp"]), ("codec", 3000, []),
    ("tcp", 3000, []), ("agent", 3000, ["agent"]), ("capture", 20000, []), ("device", 20000, []),
    ("pcap", 5000, [ROOT / "tests/captures"]),
    ("scenario", 500, [SUITE / "iwarp/both", SUITE / "libibcm/passive"])])
def test_the_corpus_and_a_short_run_find_nothing(tmp_path, target, runs, seeds):
    done = subprocess.run([ROOT / f"build/fuzz/fuzz-{target}", f"-runs={runs}", "-seed=1", tmp_path,
                           *(ROOT / "corpus" / each for each in seeds)], cwd=tmp_path,
                          capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and f"Done {runs} runs" in done.stderr, done.stderr[-3000:]


@pytest.mark.parametrize("dialect", SEEDS)
def test_an_input_does_the_same_in_process_as_its_scenario_does_in_a_run(tmp_path, dialect):
    drill = Drill(tmp_path, RELEASE)
    inputs = sorted((ROOT / "corpus" / dialect).iterdir())
    target = ROOT / f"build/fuzz/fuzz-{dialect.removeprefix('lib')}"
    # Looking for leaks, libFuzzer would run some inputs twice.
    said = subprocess.run([target, "-detect_leaks=0", *inputs],
                          env=os.environ | {"RDMADRILL_TRACE": "1"}, capture_output=True,
                          text=True, check=True).stdout
    in_process = said.split("verdict ")[1:]
    assert len(in_process) == len(inputs) > 50 and said.count("<----") > len(inputs) / 2
    for path, expected in zip(inputs, in_process):
        drill.write("input.drill", drill.command("decode", path).stdout)
        run = drill.command("run", "input.drill")
        trace = run.file("input", "trace")
        assert run.only["verdict"] + "\n" + (trace.read_text() if trace.exists() else "") == \
            expected, path.name


@pytest.mark.parametrize("dialect", SEEDS)
def test_the_model_gives_no_finding_and_its_replies_guide_the_engine(drill, dialect):
    run = fuzz(drill, "--engine-option=-runs=1000", dialect=dialect)
    assert run.status == 0 and "findings: 0" in run.stdout, run
    assert stats(drill)["findings"] == [] and stats(drill)["executions"] >= 990
    assert stats(drill)["dialect"] == dialect and len(corpus(drill)) > 30


def test_without_feedback_only_the_seeds_are_kept(drill):
    assert fuzz(drill, "--feedback", "none", "--engine-option=-runs=300").status == 0
    assert len(corpus(drill)) < 10


def test_afl_and_then_libfuzzer_on_its_queue(drill):
    run = fuzz(drill, "--engine", "afl", "--jobs", "2", "--engine-option=-E300")
    assert run.status == 0 and stats(drill)["executions"] >= 500, run
    assert len(list(drill.directory.glob("campaign/afl/*/fuzzer_stats"))) == 2
    assert stats(drill)["stages"]["sweep"] > 100
    queued = {path.read_bytes() for path in drill.directory.glob("campaign/afl/*/queue/id*")}
    shutil.rmtree(drill.directory / "campaign/corpus")
    next(drill.directory.glob("campaign/afl/*/queue/.state")).joinpath("mark").symlink_to("../x")
    assert fuzz(drill, "--seconds", "0").status == 0 and len(corpus(drill)) >= len(queued) > 10


def test_a_campaign_that_is_killed_goes_on(drill):
    assert fuzz(drill, "--engine-option=-runs=200").status == 0
    before, first = corpus(drill), stats(drill)
    with subprocess.Popen([PROGRAM, "fuzz", "--out", "campaign", SEEDS["ibcm"]],
                          cwd=drill.directory) as running:
        while len(os.listdir(drill.directory / "campaign/corpus")) < len(before) + 20:
            assert running.poll() is None
            time.sleep(0.1)
        second = fuzz(drill, "--seconds", "1")
        running.kill()
    assert second.status == 2 and "another campaign is running" in second.stderr, second

    assert fuzz(drill, "--engine-option=-runs=300").status == 0
    assert stats(drill)["executions"] >= first["executions"] + 290
    assert len(corpus(drill)) > len(before)


def processes_in(directory):
    return [path.parent.name for path in Path("/proc").glob("[0-9]*/cwd")
            if os.path.realpath(path) == str(directory)]


def test_afls_target_does_not_outlive_the_campaign(drill):
    """It has a session of its own, and stops itself between two inputs."""
    with subprocess.Popen([PROGRAM, "fuzz", "--engine", "afl", "--jobs", "1", SEEDS["ibcm"]],
                          cwd=drill.directory) as running:
        while not list(drill.directory.glob("*/afl/*/fuzzer_stats")):
            assert running.poll() is None
            time.sleep(0.1)
        (engine,) = (pid for pid in processes_in(drill.directory)
                     if Path(f"/proc/{pid}/comm").read_text() == "afl-fuzz\n")
        os.kill(int(engine), signal.SIGSTOP)
        time.sleep(0.5)
        running.send_signal(signal.SIGINT)
    deadline = time.monotonic() + 20
    while processes_in(drill.directory) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert processes_in(drill.directory) == []


def with_finding(drill, out, signature, reproduced):
    assert fuzz(drill, "--seconds", "0", out=out).status == 0
    drill.write(f"{out}/findings/{signature}/scenario.drill", out)
    drill.write(f"{out}/stats.json", json.dumps(stats(drill, out) | {"findings": [
        {"title": out, "signature": signature, "reproduced": reproduced}]}))


def test_merging_takes_inputs_and_the_surer_of_two_findings(drill):
    with_finding(drill, "sure", "leak-a", 5)
    with_finding(drill, "unsure", "leak-a", 1)
    assert fuzz(drill, "--engine-option=-runs=200", out="unsure").status == 1

    run = fuzz(drill, "--seconds", "0", "--merge", "unsure", "--merge", "sure")

    (finding,) = stats(drill)["findings"]
    assert run.status == 1 and finding["kind"] == "leak", run
    assert (drill.directory / "campaign" / finding["scenario"]).read_text() == "sure"
    assert corpus(drill) == corpus(drill, "unsure")


def test_nodes_exchange_inputs_survive_a_kill_and_count_each_finding_once(drill):
    with_finding(drill, "campaign/nodes/a", "leak-a", 1)
    with_finding(drill, "campaign/nodes/b", "leak-a", 5)
    shared = drill.directory / "campaign/nodes/a/shared.hex"
    with subprocess.Popen([PROGRAM, "fuzz", "--out", "campaign", "--node", "a", SEEDS["ibcm"]],
                          cwd=drill.directory) as running:
        while not shared.exists() or shared.read_text().count("\n") < 20:
            assert running.poll() is None
            time.sleep(0.1)
        twin = fuzz(drill, "--node", "a")
        running.kill()
    assert twin.status == 2 and "another campaign is running" in twin.stderr, twin
    found_by_a = {bytes.fromhex(line) for line in shared.read_text().split("\n")[:-1]}
    shared.write_text(shared.read_text() + "torn\n52444")

    run = fuzz(drill, "--node", "b", "--engine-option=-runs=0")

    total, nodes = stats(drill), [stats(drill, f"campaign/nodes/{name}") for name in "ab"]
    assert run.status == 1 and "on 2 nodes" in run.stdout, run
    assert found_by_a <= corpus(drill, "campaign/nodes/b")
    assert nodes[1]["executions"] >= len(found_by_a)
    assert total["executions"] == sum(node["executions"] for node in nodes)
    (finding,) = total["findings"]
    assert (drill.directory / "campaign" / finding["scenario"]).read_text() == "campaign/nodes/b"


def test_a_shared_campaign_and_a_single_one_do_not_mix(drill):
    assert fuzz(drill, "--seconds", "0", "--node", "a", out="shared").status == 0
    assert fuzz(drill, "--seconds", "0", out="single").status == 0
    before = stats(drill, "shared"), stats(drill, "single")
    for run, cause in [(fuzz(drill, out="shared"), "give --node"),
                       (fuzz(drill, "--merge", "shared"), "merge any one"),
                       (fuzz(drill, "--node", "a", out="single"), "without nodes"),
                       (fuzz(drill, "--node", "b", out="shared", dialect="iwarp"), "another kind")]:
        assert run.status == 2 and cause in run.stderr, run
    assert (stats(drill, "shared"), stats(drill, "single")) == before


def test_nothing_is_kept_beyond_the_disk_limit(drill):
    drill.write("campaign/ballast", os.urandom(1 << 20))
    run = fuzz(drill, "--max-disk", "1", "--engine-option=-runs=300")
    assert run.status == 0 and "disk limit" in run.stdout and len(corpus(drill)) < 10, run


@pytest.mark.parametrize("content, cause", [
    ('{"format": 2}', "later format"), ("[", "is not a campaign's"),
    ('{"format": 1, "dialect": "iwarp"}', "another kind of target"),
    ('{"format": 1, "dialect": "ibcm", "findings": [{"title": "", "signature": "../x"}]}',
     "without a proper signature")])
def test_a_directory_that_is_not_this_campaigns_is_left_alone(drill, content, cause):
    path = drill.write("campaign/stats.json", content)
    run = fuzz(drill, "--seconds", "1")
    assert run.status == 2 and cause in run.stderr and path.read_text() == content, run


@pytest.mark.parametrize("options, status, cause", [
    ("--engine alf", 2, "did you mean 'afl'"), ("--feedback coverage", 2, "needs --target"),
    ("--focus", 2, "needs --target"), ("--target siw --focus", 2, "needs --source"),
    ("--target siw --source . --baseline HEAD", 2, "needs --focus"),
    ("--node ../x", 2, "letters, digits"), ("--node=", 2, "--node"),
    ("--merge nowhere", 2, "holds no campaign"),
    ("--engine-option=-dict=nowhere", 3, "the engine has ended")])
def test_bad_options(drill, options, status, cause):
    run = fuzz(drill, *options.split())
    assert run.status == status and cause in run.stderr, run


def test_a_scenario_becomes_an_input_and_that_a_scenario(drill):
    drill.write("s.drill", 'call listen\nsend REQ private="hi"\nevent connect_request\n'
                           "call reject\nrecv REJ as rej\nsend RTU remote_id=$rej.local_id")
    assert drill.command("seeds", "--out", "seeds", "s.drill").status == 0
    (seed,) = (drill.directory / "seeds/ibcm").iterdir()
    decoded = drill.command("decode", seed).stdout
    assert decoded == ('protocol ibcm\na: try call listen\na: try send REQ private=x"6869"\n'
                       "a: try call reject\na: try send RTU\n")
    assert drill.play(decoded + "a: recv REJ reason=consumer").status == 0


def test_a_seed_keeps_its_network_steps_and_its_group(drill):
    drill.write("s.drill", 'b: network second\nneighbour ignore\nb: rc_send "x"\ncall create_id\n'
                           "call join_multicast address=233.252.0.2")
    assert drill.command("seeds", "--out", "seeds", "s.drill").status == 0
    (seed,) = (drill.directory / "seeds/ibcm").iterdir()
    assert drill.command("decode", seed).stdout.splitlines()[-5:] == [
        "b: try network second", "a: try neighbour ignore", 'b: try rc_send "data"',
        "a: try call create_id", "a: try call join_multicast address=233.252.0.2"]


def test_an_iwarp_listener_gets_a_small_backlog_unless_it_has_one(drill):
    drill.write("s.drill", "protocol iwarp\ncall listen\nb: call listen backlog=0")
    drill.command("seeds", "--out", "seeds", "s.drill")
    (seed,) = (drill.directory / "seeds/iwarp").iterdir()
    assert drill.command("decode", seed).stdout.endswith(
        "a: try call listen backlog=24\nb: try call listen backlog=0\n")


@pytest.mark.parametrize("content, cause", [
    (b"", "not a fuzz input"), (b"RDF\2\0\0", "later format"), (bytes(4097), "limit of 4096")],
    ids=["empty", "later", "large"])
def test_what_cannot_be_decoded(drill, content, cause):
    run = drill.command("decode", drill.write("input", content))
    assert run.status == 2 and cause in run.stderr, run


@pytest.mark.parametrize("steps", [
    "try send REQ method=get", "try send DREQ attribute=0x10",
    "try call listen port=9\ntry send RTU", "try call connect\ntry send REQ\ntry call reject",
    "try call listen\ntry send MPA_REQ hold\ntry tcp open\ntry send MPA_REQ peer_to_peer=1\n"
    "try call accept",
    "try call connect\ntry send MPA_REQ markers=1",
    "api libibcm\ntry call send_req transport=extended\ntry send REP qpn=7 eecn=0\n"
    "try call send_rtu\ntry call send_lap",
    'api libibcm\ntry call send_sidr_req service_id=0x1060001 private="\\x77"',
    "api libibcm\ntry call listen service_id=0 mask=0x10\ntry send RTU\ntry call send_rep",
    "api libibcm\ntry call listen service_id=0x1060009\ntry send RTU\ntry call send_rep",
    "try call connect\ntry send MPA_REP markers=1\ntry send MPA_REP\ntry send SEND"])
def test_these_draw_no_false_alarm(drill, steps):
    assert drill.play(f"{steps}\ntry call destroy\nwait 5s").status == 0


def test_a_long_scenario_gives_seeds_that_keep_their_context(drill):
    start = ["listen", "REQ", "accept", "RTU", "query"]
    drill.write("s.drill", "protocol ibcm\ncall connect\ncall destroy\ncall listen\nsend REQ\n"
                           "call reject\ncall destroy\nsend REQ\ncall accept\nsend RTU\n" +
                           "call query\n" * 20 + "send DREQ")
    assert drill.command("seeds", "--out", "seeds", "s.drill").status == 0
    seeds = [re.findall(r"try \w+ (\w+)", drill.command("decode", path).stdout)
             for path in (drill.directory / "seeds/ibcm").iterdir()]
    assert sorted(seeds) == sorted([["connect", "destroy"], ["listen", "REQ", "reject", "destroy"],
                                    start + ["query"] * 19, start + ["DREQ"]])
