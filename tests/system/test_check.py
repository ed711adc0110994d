# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""`rdmadrill check`, on captures that the model makes and on public ones."""

import gzip
import json
import random
import re
import struct
import subprocess

import pytest

from driver.captures import broken, outcomes, pcap, read_frames
from driver.program import PROGRAM, ROOT

PUBLIC = ROOT.parent / "shared/captures"

IBCM = """call listen
send REQ {req}
event connect_request
call accept
recv REP
send RTU {rtu}
event established
send DREQ {dreq}
event disconnected
call disconnect
recv DREP
"""
IWARP = """call listen
send MPA_REQ markers=1 private=pattern(40) {request}
event connect_request
call accept
recv MPA_REP
send SEND payload=pattern(700) split 300
call post_send payload=pattern(900)
recv SEND
send SEND payload="x" {send}
call disconnect -> error=any
recv FIN|TERMINATE
send FIN
"""
CONNECTING = "call connect\nrecv MPA_REQ\n"


def ibcm(req="", rtu="", dreq=""):
    return IBCM.format(req=req, rtu=rtu, dreq=dreq)


def iwarp(request="", send=""):
    return IWARP.format(request=request, send=send)


def played(drill, scenario):
    return read_frames(drill.play(scenario).file("s", "pcap"))


def check(drill, content):
    run = drill.command("check", drill.write("capture", content))
    assert run.status in (0, 1, 3), run
    report = json.loads((run.out / "check.json").read_text())
    assert run.status == (any(each["level"] == "must" for each in report["violations"])
                          if report["connections"] else 3)
    return report


@pytest.mark.parametrize("scenario, messages, outcome, ending", [
    (ibcm(), dict(REQ=1, REP=1, RTU=1, DREQ=1, DREP=1), "established", "disconnected"),
    ("family ipv6\n" + ibcm(), dict(REQ=1, REP=1, RTU=1, DREQ=1, DREP=1), "established", "disc"),
    ("send REQ\nrecv REJ", dict(REQ=1, REJ=1), "rejected", "bad_service_id"),
    ("call connect\nevent unreachable within 100s\nrecv REQ", dict(REQ=16, REJ=1), "timeout",
     "reason timeout"),
    ("send SIDR_REQ\nrecv SIDR_REP", dict(SIDR_REQ=1, SIDR_REP=1), "rejected", "status 1"),
    (iwarp(), dict(MPA_REQ=1, MPA_REP=1, SEND=3), "established", "TCP"),
    ("family ipv6\n" + iwarp("split 1"), dict(MPA_REQ=1, MPA_REP=1, SEND=3), "established", "TCP"),
    (CONNECTING + "send MPA_REP reject=1", dict(MPA_REQ=1, MPA_REP=1), "rejected", "rejecting"),
    (CONNECTING, dict(MPA_REQ=1), "incomplete", "TCP reset"),
    ('call listen\nsend BYTES data="hello"\nrecv FIN within 20s', {}, None, None),
])
def test_counts_and_outcomes(drill, scenario, messages, outcome, ending):
    report = check(drill, pcap(played(drill, scenario)))
    assert (report["format"], report["messages"], broken(report)) == (1, messages, [])
    assert outcomes(report) == ([outcome] if outcome else [])
    assert not outcome or ending in report["connections"][0]["ending"]


@pytest.mark.parametrize("scenario, rule, in_frame", [
    (ibcm(rtu="tid=5"), "ibcm.message.tid", b"\x00\x14\x00\x00"),
    (ibcm(req="mtu=9"), "ibcm.message.values", b"\x00\x10\x00\x00"),
    (ibcm(dreq="remote_qpn=5"), "ibcm.message.ids", b"\x00\x15\x00\x00"),
    ("send REQ icrc_error=1", "ibcm.message.icrc", b"\x00\x10\x00\x00"),
    ("send REQ\nsend REQ again hop_limit=1 private=\"other\"", "ibcm.message.retry-unchanged",
     b"other"),
    ("call listen\nsend REQ\n"
     'event connect_request\ncall accept\nrecv REP\nsend RTU\nsend REJ private="both"',
     "ibcm.message.state", b"both"),
    (iwarp(request="reserved=1"), "iwarp.frame.reserved-sent", b"MPA ID Req"),
    (iwarp(send='crc_error=1 invalidate_stag=0x6576696c'), "iwarp.fpdu.crc-sent", b"evil"),
    (CONNECTING + "send MPA_REP ord=9", "iwarp.responder.ord", b"MPA ID Rep"),
    (CONNECTING + 'send MPA_REP key="MPA ID Xyz Frame"', "iwarp.responder.key", b"Xyz"),
])
def test_a_violation_names_its_rule_and_frame(drill, scenario, rule, in_frame):
    frames = played(drill, scenario)
    report = check(drill, pcap(frames))
    assert broken(report) == [rule]
    assert in_frame in frames[report["violations"][0]["frame"] - 1]


def damaged(frames, chance):
    kept = [frame for frame in frames[chance.randrange(2) * chance.randrange(len(frames)):]
            for _ in range(chance.choice([0, 1, 1, 1, 1, 2]))]
    reach = chance.choice([0, 3, 100])
    order = sorted(range(len(kept)), key=lambda index: index + chance.uniform(0, reach))
    return [kept[index] for index in order]


@pytest.mark.parametrize("scenario", [
    ibcm(), iwarp(), iwarp("split 7"), iwarp("peer_to_peer=1").replace(
        "recv MPA_REP", "recv MPA_REP\nsend WRITE"),
    *((ROOT / "scenarios" / f"{name}.drill").read_text() for name in (
        "ibcm/active/gives-up", "ibcm/active/rejected", "ibcm/passive/late-req",
        "ibcm/passive/repeated-req", "iwarp/passive/read-rtr")),
], ids=range(9))
def test_a_bad_capture_of_good_traffic_accuses_nobody(drill, scenario):
    frames = played(drill, scenario)
    whole = check(drill, pcap(frames))
    assert whole["connections"] and not whole["violations"]
    doubled = check(drill, pcap([frame for frame in frames for _ in range(2)]))
    assert (outcomes(doubled), broken(doubled)) == (outcomes(whole), [])
    for seed in range(30):
        chance = random.Random(seed)
        snap = chance.choice([65535, 65535, chance.randrange(40, 400)])
        assert broken(check(drill, pcap(damaged(frames, chance), snap=snap))) == [], seed


def test_reordered_segments_are_put_together(drill):
    frames = played(drill, iwarp("split 20"))
    report = check(drill, pcap(frames[:3] + frames[:2:-1]))
    assert (report["messages"], outcomes(report)) == (
        dict(MPA_REQ=1, MPA_REP=1, SEND=3), ["established"])


def grh(frame):
    """Turns RoCEv2 over IPv6 into a GRH and what follows it."""
    return frame[14:18] + struct.pack("!H", len(frame) - 62) + frame[20:54] + frame[62:]


def lrh(frame, rest, next_header):
    return struct.pack("!BBHHH", 0, next_header, frame[53], (8 + len(rest)) // 4, frame[37]) + rest


@pytest.mark.parametrize("link, wrap", [
    (1, lambda frame: frame[:12] + b"\x88\xa8\0\1\x81\0\0\2" + frame[12:] + b"FCS!"),
    (113, lambda frame: bytes(14) + frame[12:]),
    (276, lambda frame: frame[12:14] + bytes(18) + frame[14:]),
    (101, lambda frame: frame[14:]),
    (0, lambda frame: bytes(4) + frame[14:]),
    (1, lambda frame: frame[:12] + b"\x89\x15" + grh(frame)),
    (247, lambda frame: lrh(frame, grh(frame), 3)),
    (197, lambda frame: bytes(8) + b"\x95" + bytes(15) + lrh(frame, frame[62:], 2) + bytes(2)),
    (197, lambda frame: bytes(8) + b"\x02" + bytes(9) + frame),
], ids=["vlan", "cooked", "cooked2", "raw", "loopback", "roce1", "ib", "erf-ib", "erf-ethernet"])
def test_each_link_layer(drill, link, wrap):
    frames = [frame for frame in played(drill, "family ipv6\n" + ibcm(rtu="tid=5"))
              if len(frame) > 300]
    report = check(drill, pcap(map(wrap, frames), link))
    assert (outcomes(report), broken(report)) == (["established"], ["ibcm.message.tid"])


def test_offloaded_checksums_are_no_violation(drill):
    frames = [frame[:24] + bytes(2) + frame[26:-4] + bytes(4) for frame in played(drill, ibcm())]
    report = check(drill, pcap(frames))
    assert (outcomes(report), broken(report)) == (["established"], [])


def test_pcapng_gzip_and_standard_input(drill):
    content = pcap(played(drill, iwarp()))
    plain = check(drill, content)
    pcapng = subprocess.run(["editcap", "-F", "pcapng", "capture", "-"], cwd=drill.directory,
                            capture_output=True, check=True).stdout
    assert check(drill, pcapng) == check(drill, gzip.compress(content)) == plain

    subprocess.run([PROGRAM, "check", "--out", "piped", "-"], input=gzip.compress(pcapng),
                   cwd=drill.directory, check=True)
    assert json.loads((drill.directory / "piped/check.json").read_text()) == plain


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_is_cut_short_is_judged_as_far_as_it_goes(drill, pack):
    content = pack(pcap(played(drill, ibcm())))[:-30]
    assert outcomes(check(drill, content)) == ["established"]
    assert "cut short after frame" in drill.command("check", "capture").stderr


@pytest.mark.parametrize("content, cause", [
    (b"", "not a pcap or pcapng file"),
    (b"just some text, and more of it", "not a pcap or pcapng file"),
    (pcap([], link=105), "802.11"),
    (pcap([]) + b"\xff" * 100, "after frame 0"),
    (b"\x1f\x8b" + b"\xff" * 100, "compression"),
], ids=range(5))
def test_a_file_that_cannot_be_read(drill, content, cause):
    check(drill, pcap([]))
    run = drill.command("check", drill.write("bad", content))
    assert run.status == 2 and cause in run.stderr, run
    assert not (run.out / "check.json").exists()


def test_memory_follows_open_connections_and_not_the_files_size(drill):
    """The release build, since the sanitizers keep freed memory."""
    release = ROOT / "build/release"
    subprocess.run([release / "make-capture", drill.directory / "long", "60000", "100"], check=True)
    subprocess.run(["prlimit", f"--data={24 << 20}", release / "rdmadrill", "check", "long"],
                   cwd=drill.directory, check=True, stdout=subprocess.DEVNULL)
    report = json.loads((drill.directory / "rdmadrill-out/check.json").read_text())
    assert outcomes(report) == ["established"] * 60000 and not report["violations"]


def test_an_open_iwarp_connection_takes_under_2_kb(drill):
    release = ROOT / "build/release"
    subprocess.run([release / "make-streams", drill.directory / "open", "20000", "1"], check=True)
    subprocess.run(["prlimit", f"--data={20000 * 2000}", release / "rdmadrill", "check", "open"],
                   cwd=drill.directory, check=True, stdout=subprocess.DEVNULL)
    assert drill.load("rdmadrill-out/check.json")["messages"]["WRITE"] == 20000


def test_a_short_fuzzing_run_finds_nothing(drill):
    for index, scenario in enumerate([ibcm(), iwarp("split 30")]):
        drill.write(f"seeds/{index}", b"\0\1" + b"".join(
            struct.pack("!H", len(frame)) + frame for frame in played(drill, scenario)))
    done = subprocess.run([ROOT / "build/fuzz/fuzz-capture", "-runs=20000", "-seed=1", "seeds"],
                          cwd=drill.directory, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Done 20000 runs" in done.stderr, done.stderr[-3000:]


ONE_MPA = dict(MPA_REQ=1, MPA_REP=1)


@pytest.mark.skipif(not PUBLIC.is_dir(), reason=f"the public captures are not in {PUBLIC}")
@pytest.mark.parametrize("pattern, messages, expected, rules", [
    ("ib-erf-*", dict(REQ=3, REP=3, RTU=3), ["established"] * 3, []),
    ("roce2-perftest-*", dict(REQ=2, REP=2, RTU=2, DREQ=3, DREP=3), ["established"] * 2, []),
    ("roce2-rping-*", dict(REQ=1, REP=1, RTU=1, DREQ=1, DREP=1), ["established"], []),
    ("mpa1-reject*", ONE_MPA, ["rejected"], []),
    ("mpa1-[csw]*", ONE_MPA, ["established"], []),
    # Its markers stand 4 bytes late, at 516 and 1028, and their pointers are little-endian.
    ("mpa1-long-*", ONE_MPA, ["established"], ["iwarp.markers.spacing"]),
])
def test_public_captures(drill, pattern, messages, expected, rules):
    paths = list(PUBLIC.glob(pattern))
    assert paths
    for path in paths:
        report = check(drill, path.read_bytes())
        assert messages.items() <= report["messages"].items(), path
        assert (outcomes(report), broken(report)) == (expected, rules), path


def mad(attribute):
    header = re.compile(b"\1\7\2\3.{12}\0" + bytes([attribute]), re.DOTALL)
    return lambda content: header.search(content).start()


def startup(key):
    return lambda content: content.index(b"MPA ID " + key)


@pytest.mark.skipif(not PUBLIC.is_dir(), reason=f"the public captures are not in {PUBLIC}")
@pytest.mark.parametrize("pattern, find, offset, flip, rules", [
    ("ib-erf-*", mad(0x13), 15, 1, ["ibcm.message.tid"]),
    ("ib-erf-*", mad(0x10), 24 + 50, 0x80, ["ibcm.message.values"]),
    ("roce2-*", mad(0x14), 100, 1, ["ibcm.message.icrc"]),
    ("roce2-*", mad(0x15), 24 + 10, 1, ["ibcm.message.icrc", "ibcm.message.ids"]),
    ("mpa1-[crsw]*", startup(b"Req"), 16, 1, ["iwarp.frame.reserved-sent"]),
    ("mpa1-[crsw]*", startup(b"Rep"), 17, 8, ["iwarp.frame.revision-sent"]),
    ("mpa1-[crw]*", startup(b"Rep"), 12, 1, ["iwarp.responder.key"]),
    ("mpa1-send-crc*", lambda content: content.index(b"\x41\x43\0\0"), 20, 1,
     ["iwarp.fpdu.crc-sent"]),
])
def test_a_doctored_public_capture(drill, pattern, find, offset, flip, rules):
    paths = list(PUBLIC.glob(pattern))
    assert paths
    for path in paths:
        content = bytearray(path.read_bytes())
        content[find(content) + offset] ^= flip
        assert sorted(broken(check(drill, bytes(content)))) == rules, path
