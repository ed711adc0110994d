# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""`rdmadrill check` on captures as people bring them, and what it says of their connections."""

import json
import struct
import subprocess

import jsonschema
import pytest

from driver.captures import (CAPTURES, broken, outcomes, pcap, read_frames, read_records,
                             timed_pcap)
from driver.program import PROGRAM, ROOT

SCHEMA = json.loads((ROOT / "reports/schemas/check.schema.json").read_text())
ROUTER_4, ROUTER_6 = bytes([198, 51, 100, 1]), b"\x20\x01\x0d\xb8" + bytes(11) + b"\x99"
ACCEPTED = "call listen\nsend MPA_REQ\nevent connect_request\ncall accept\nrecv MPA_REP\n"


def records(name):
    return read_records(CAPTURES / f"{name}.pcap")


def check(drill, *contents, status=0):
    """The report, with what the terminal showed as "stdout"."""
    run = drill.command("check", *(drill.write(f"capture{index}", content)
                                   for index, content in enumerate(contents)))
    assert (run.status, run.stderr) == (status, ""), run
    return drill.load("rdmadrill-out/check.json") | {"stdout": run.stdout}


def diagnosis(report):
    (connection,) = report["connections"]
    return connection["diagnosis"]


def played(drill, scenario):
    return read_records(drill.play(scenario).file("s", "pcap"))


@pytest.mark.parametrize("name, outcome, words", [
    ("compressed.pcap.xz", "established", "The initiator disconnected after 450 us"),
    ("two-snap-lengths.pcapng", "established", "the responder took 150 us to answer."),
    ("erspan.pcap", "established", "The initiator disconnected"),
    ("vxlan.pcap", "established", "The initiator closed the connection after 900 us"),
    ("tcp-hole.pcap", "established", "the initiator's data was not judged from frame 11 on"),
    ("late-start.pcap", "incomplete", "192.0.2.2 disconnected, and 192.0.2.1 took 150 us"),
    ("doubled.pcap", "incomplete", "to the REQ, which was sent 2 times in 1.1 s"),
    ("no-rtu.pcap", "timeout", "The initiator never answered the REP, which was sent 4 times"),
    ("data-without-rtu.pcap", "established", "established by data"),
    ("terminate-cause.pcap", "established",
     "The responder sent a Terminate after 1.2 ms for an MSN out of range (1/2/3)."),
    ("client-rejects.pcap", "rejected", "The initiator refused the REP after 150 us with reason 28 "
     '(consumer) and private data "wrong version".'),
    ("closed-before-reply.pcap", "incomplete",
     "The responder closed the connection after 300 us, without a Reply"),
    ("late-drep.pcap", "established", "The initiator disconnected after 450 us, and the responder "
     "took 10 s to answer (2 retries of the DREQ)."),
    ("icmp-unreachable.pcap", "timeout",
     '4 times in 3.3 s; 192.0.2.2 sent ICMP "port unreachable"'),
])
def test_the_diagnosis(drill, name, outcome, words):
    report = check(drill, (CAPTURES / name).read_bytes())
    jsonschema.validate(report, SCHEMA)
    assert (outcomes(report), broken(report)) == ([outcome], [])
    assert words in diagnosis(report) and words in report["stdout"]


@pytest.mark.parametrize("scenario, words", [
    ("call connect\nevent unreachable within 100s\nrecv REQ",
     ["The initiator gave up after ", " s (15 retries of the REQ) with reason 4 (timeout)."]),
    ("send REQ\nrecv REJ", ["The responder refused the REQ after ", "8 (bad_service_id)."]),
    ("send SIDR_REQ\nrecv SIDR_REP", ["The responder refused the SIDR_REQ", "status 1"]),
    ('call connect\nrecv MPA_REQ\nsend MPA_REP reject=1 private=x"1b 22 5c"',
     ["The responder refused the Request", 'private data x"1b225c".']),
    ("call connect\nrecv MPA_REQ\nsend RST", ["The responder reset the", "without a Reply."]),
])
def test_who_refused_or_gave_up(drill, scenario, words):
    said = check(drill, timed_pcap(played(drill, scenario)))["connections"][0]["diagnosis"]
    assert all(each in said for each in words), said


def test_roles_come_only_from_the_messages(drill):
    whole = records("late-drep")
    (late,) = check(drill, timed_pcap(whole[3:]))["connections"]
    assert late["ends"] == ["192.0.2.2", "192.0.2.1"] and not {"initiator", "responder"} & set(late)
    # The DREP comes first, and only then the RTU that shows who is who.
    (shown,) = check(drill, timed_pcap([whole[-1], whole[2]]))["connections"]
    assert (shown["initiator"], shown["responder"]) == ("192.0.2.2", "192.0.2.1")


@pytest.mark.parametrize("name", ["no-rtu", "late-drep", "icmp-unreachable", "terminate-cause"])
def test_a_copy_is_no_retry(drill, name):
    doubled = [(time + delay, frame) for time, frame in records(name) for delay in (0, 12)]
    assert diagnosis(check(drill, timed_pcap(doubled))) == diagnosis(
        check(drill, timed_pcap(records(name))))


def test_copies_are_counted_as_messages_and_quotes_are_not(drill):
    for name in "doubled", "icmp-unreachable":
        assert check(drill, timed_pcap(records(name)))["messages"] == {"REQ": 4}


def test_only_data_for_the_reps_qp_establishes(drill):
    whole = records("data-without-rtu")
    stray = [(time, frame[:47] + b"\1\2\3" + frame[50:]) for time, frame in whole[2:]]
    assert outcomes(check(drill, timed_pcap(whole[:2] + stray))) == ["incomplete"]
    assert outcomes(check(drill, timed_pcap(records("no-rtu")[:-1]))) == ["incomplete"]


def in_ip(version, protocol, payload):
    if version == 4:
        return bytes(12) + b"\x08\x00" + struct.pack(
            "!BxH4xBB2x", 0x45, 20 + len(payload), 64, protocol) + 2 * ROUTER_4 + payload
    return bytes(12) + b"\x86\xdd" + struct.pack(
        "!B3xHBB", 0x60, len(payload), protocol, 64) + 2 * ROUTER_6 + payload


def udp(port, payload):
    return 17, struct.pack("!HHH2x", 50000, port, 8 + len(payload)) + payload


TUNNELS = {
    "erspan-1": lambda frame: (47, b"\0\0\x88\xbe" + frame),
    "erspan-2": lambda frame: (47, b"\x10\0\x88\xbe" + bytes(4) + b"\x10" + bytes(7) + frame),
    "erspan-3": lambda frame: (47, b"\x10\0\x22\xeb" + bytes(4) + b"\x20" + bytes(11) + frame),
    "erspan-3-long": lambda frame: (47, b"\0\0\x22\xeb\x20" + bytes(10) + b"\1" + bytes(8) + frame),
    "gre": lambda frame: (47, b"\0\0" + frame[12:]),
    "gre-ethernet": lambda frame: (47, b"\xb0\0\x65\x58" + bytes(12) + frame),
    "gre-behind-options": lambda frame: (60, b"\x2f\0\4\1\4\1\1\0" + b"\0\0" + frame[12:]),
    "vxlan": lambda frame: udp(4789, b"\x08" + bytes(7) + frame),
    "geneve": lambda frame: udp(6081, b"\2\0\x65\x58" + bytes(12) + frame),
    "vxlan-in-gre": lambda frame: TUNNELS["gre"](in_ip(4, *TUNNELS["vxlan"](frame))),
}


@pytest.mark.parametrize("tunnel", TUNNELS)
def test_a_tunnel_changes_nothing(drill, tunnel):
    inner = records("client-rejects") + records("terminate-bad-code")
    plain = check(drill, timed_pcap(inner), status=1)
    for version in 4, 6:
        assert plain == check(drill, timed_pcap(
            (time, in_ip(version, *TUNNELS[tunnel](frame))) for time, frame in inner), status=1)


@pytest.mark.parametrize("family, header, quoted, words", [
    (4, b"\3\1", 28, '198.51.100.1 sent ICMP "host unreachable"'),
    (4, b"\3\x0d", 128, '198.51.100.1 sent ICMP "administratively prohibited"'),
    (4, b"\x0b\0", 548, '198.51.100.1 sent ICMP "time exceeded"'),
    (6, b"\1\0", 1232, '2001:db8::99 sent ICMPv6 "no route to destination"'),
])
def test_a_routers_icmp_error(drill, family, header, quoted, words):
    sent = [record for record in played(drill, f"family ipv{family}\nsend REQ\nb: send REQ")
            if len(record[1]) > 300 and record[1][-244:-242] == b"\0\x10"]
    error = in_ip(family, 1 if family == 4 else 58, header + bytes(6) + sent[1][1][14:14 + quoted])
    report = check(drill, timed_pcap([*sent, (sent[1][0], error)]))
    assert report["messages"] == {"REQ": 2}
    assert [words in each["diagnosis"] for each in report["connections"]] == [False, True]


def pcapng(drill, content):
    return subprocess.run(["editcap", "-F", "pcapng", drill.write("plain", content), "-"],
                          capture_output=True, check=True).stdout


def packed(program, content):
    return subprocess.run([program, "-c"], input=content, capture_output=True, check=True).stdout


def test_each_compression(drill):
    content = (CAPTURES / "long.pcap").read_bytes()
    plain = check(drill, content)
    for inner in content, pcapng(drill, content):
        for program in "gzip", "bzip2", "xz", "zstd", "lz4":
            assert check(drill, packed(program, inner)) == plain, program


@pytest.mark.parametrize("program", ["xz", "zstd"])
def test_a_compressed_file_that_is_cut_short(drill, program):
    content = packed(program, timed_pcap(records("late-drep") * 300))
    run = drill.command("check", drill.write("cut", content[:-40]))
    assert run.status == 0 and "cut short after frame" in run.stderr, run


def test_interfaces_of_two_link_types(drill):
    report = check(drill, (CAPTURES / "two-link-types.pcapng").read_bytes())
    assert [(each["protocol"], each["outcome"]) for each in report["connections"]] == [
        ("ibcm", "established"), ("iwarp", "established")]


def block(kind, body):
    body += bytes(-len(body) % 4)
    size = struct.pack("!I", len(body) + 12)
    return struct.pack("!I", kind) + size + body + size


SECTION = block(0x0a0d0d0a, struct.pack("!IHHq", 0x1a2b3c4d, 1, 0, -1))


def test_big_endian_pcapng_with_its_own_clock_and_a_foreign_interface(drill):
    content = SECTION + block(1, struct.pack("!H6x", 105)) + block(
        1, struct.pack("!H6xHHB", 1, 9, 1, 9)) + block(3, b"\0\0\0\4wifi") + b"".join(
        block(6, struct.pack("!IQII", 1, time * 1000, len(frame), len(frame)) + frame)
        for time, frame in records("late-drep"))
    report = check(drill, content)
    assert "took 10 s" in diagnosis(report) and report["not_judged"]["unknown_link"] == 1


@pytest.mark.parametrize("rest, cause", [
    (block(6, bytes(20)), "unknown interface 0"),
    (block(1, b"\0\1" + bytes(6)) + block(6, bytes(12) + b"\1" * 8), "longer than its block"),
    (struct.pack("!III", 6, 1 << 30, 0), "claims 1073741824 bytes"),
], ids=range(3))
def test_a_damaged_pcapng_file(drill, rest, cause):
    run = drill.command("check", CAPTURES / "long.pcap", drill.write("bad", SECTION + rest))
    assert run.status == 2 and "bad: after frame 0" in run.stderr and cause in run.stderr, run


def test_a_ring_that_has_wrapped(drill):
    ring = [path.read_bytes() for path in sorted(CAPTURES.glob("ring.pcap?"))]
    report = check(drill, *ring)
    assert outcomes(report) == ["established"] and report == check(drill, b"".join(ring))


def test_files_are_put_in_the_order_of_their_times(drill):
    whole = records("long")
    expected = check(drill, timed_pcap(whole))
    ring = [timed_pcap(whole[40:70]), pcapng(drill, timed_pcap(whole[70:])), timed_pcap(whole[:40])]
    assert check(drill, *ring, pcap([])) == expected
    assert check(drill, timed_pcap(whole[1::2]), timed_pcap(whole[::2])) == expected
    assert check(drill, b"".join(ring)) == expected
    assert check(drill, b"".join(packed("zstd", each) for each in ring)) == expected
    subprocess.run([PROGRAM, "check", "--out", "piped", "-"], input=b"".join(ring),
                   cwd=drill.directory, check=True)
    assert drill.load("piped/check.json").items() < expected.items()


def test_more_files_than_descriptors(drill):
    names = [drill.write(f"ring{index}", timed_pcap([record]))
             for index, record in enumerate(records("long"))]
    run = drill.command("check", *names[::-1], wrapper=("prlimit", "--nofile=20"))
    assert run.status == 0 and "MSN out of range" in run.stdout, run


def test_joined_files_beyond_the_limit_are_said_to_be_out_of_order(drill):
    frame = records("late-start")[0][1]
    run = drill.command("check", drill.write("joined", b"".join(
        timed_pcap([(1000 - index, frame)]) for index in range(300))))
    assert run.status == 0 and "name them one by one" in run.stderr, run


@pytest.mark.parametrize("content, key, words", [
    (timed_pcap(records("no-cm")), "rdma_data", "8 frames of RC data"),
    (timed_pcap(records("long")[7:]), "fpdus", "FPDUs whose MPA start-up is not in the capture"),
    (timed_pcap(records("tcp-hole")[:3]), "tcp", "3 frames of TCP"),
    (timed_pcap(records("no-rtu"), snap=60), None, "Raise the snap length"),
    (pcap([]), None, "Frames: 0"),
], ids=range(5))
def test_nothing_to_judge(drill, content, key, words):
    report = check(drill, content, status=3)
    assert "Nothing was judged" in report["stdout"] and words in report["stdout"]
    assert not key or report["not_judged"][key]


@pytest.mark.parametrize("content, words", [
    (timed_pcap(records("tcp-hole")[:10]), "from frame 10 on, because the capture lacks some"),
    (timed_pcap(records("long"), snap=80), "on, because the snap length cut it"),
    (timed_pcap(records("tcp-hole")[:5] + records("tcp-hole")[6:]), "with no Reply in the capture"),
], ids=["at-the-end", "snap-length", "lost-reply"])
def test_other_holes(drill, content, words):
    assert words in diagnosis(check(drill, content))


def test_a_hole_that_is_filled_later_is_none(drill):
    whole = records("long")
    report = check(drill, timed_pcap(whole[:9] + whole[10:20] + whole[9:10] + whole[20:]))
    assert "not judged" not in diagnosis(report) and "Terminate" in diagnosis(report)


@pytest.mark.parametrize("name", ["terminate-bad-code", "terminate-bad-flags"])
def test_a_malformed_terminate(drill, name):
    (violation,) = check(drill, timed_pcap(records(name)), status=1)["violations"]
    assert (violation["rule"], violation["frame"]) == ("iwarp.terminate.format", 10)


@pytest.mark.parametrize("control, attached, legal", [
    ("0042 0000", 0, True), ("01ff 0000", 0, True), ("2007 0000", 0, True),
    ("2008 0000", 0, False), ("1001 0000", 0, False), ("0105 0000", 0, False),
    ("1203 0001", 0, False), ("1203 1000", 0, False),
    ("1203 8000", 0, False), ("1203 8000", 2, True),
    ("1203 c000", 19, False), ("1203 c000", 20, True),
    ("1100 c000 000e c1", 12, False), ("1100 c000 000e c1", 13, True),
    ("0100 e000", 47, False), ("0100 e000", 48, True),
])
def test_the_format_of_a_terminate(drill, control, attached, legal):
    frames = played(drill, f'{ACCEPTED}send FPDU opcode=7 payload=x"00000000 00000002 00000001 '
                    f'00000000 {control}" + zeros({attached})')
    report = check(drill, timed_pcap(frames), status=int(not legal))
    assert report["messages"]["TERMINATE"] == 1
    assert broken(report) == ([] if legal else ["iwarp.terminate.format"])


@pytest.mark.parametrize("place", [100, 700, 1480])
def test_every_byte_of_a_write_is_under_its_crc(drill, place):
    subprocess.run([ROOT / "build/release/make-streams", drill.directory / "writes", "1", "50"],
                   check=True)
    frames = list(map(bytearray, read_frames(drill.directory / "writes")))
    frames[40][place] ^= 1
    report = check(drill, pcap(frames), status=1)
    assert [(each["rule"], each["frame"]) for each in report["violations"]] == [
        ("iwarp.fpdu.crc-sent", 41)]
    assert "not judged from frame 42 on" in diagnosis(report)


def crowd(name, count, network, pace=lambda index: 1, edit=lambda frame, index: frame):
    """Copies of a RoCE capture between other addresses, with the ICRCs left to the adapter."""
    whole = records(name)
    for index in range(count):
        prefix = bytes([network, *divmod(index, 256)])
        for time, frame in whole:
            yield (10**6 + int((time - whole[0][0]) * pace(index)), edit(
                frame[:26] + prefix + frame[29:30] + prefix + frame[33:-4] + bytes(4), index))


def groups(report):
    return [line for line in report["stdout"].splitlines() if line[:1].isdigit()]


def test_equal_diagnoses_make_one_line(drill):
    report = check(drill, timed_pcap([
        *crowd("late-drep", 1200, 10, lambda index: 1 + index % 5 / 10),
        *crowd("late-drep", 2, 11, lambda index: 20), *crowd("late-start", 900, 12),
        *crowd("client-rejects", 5, 13)]))
    assert len(report["connections"]) == 2107 and len(report["stdout"].splitlines()) < 25
    assert [line.split(":")[0] for line in groups(report)] == [
        "900 incomplete", "5 rejected", "1200 established", "2 established"]
    assert "took 10 s to 14 s to answer" in groups(report)[2]
    assert "wrong version" in (drill.directory / "rdmadrill-out/report.html").read_text()


def test_private_data_tells_only_a_few_groups_apart(drill):
    report = check(drill, timed_pcap(crowd(
        "client-rejects", 100, 10,
        edit=lambda frame, index: frame.replace(b"version", b"%7d" % index))))
    assert len(groups(report)) == 6 and groups(report)[0].startswith("95 rejected")
    assert len({each["diagnosis"] for each in report["connections"]}) == 100


def test_many_equal_violations_make_a_few_lines(drill):
    report = check(drill, timed_pcap(crowd(
        "client-rejects", 100, 10, edit=lambda frame, index: frame[:-1] + b"\1")), status=1)
    assert broken(report) == ["ibcm.message.icrc"] * 100
    assert report["stdout"].count("breaks") == 10 and "and 90 more of" in report["stdout"]
