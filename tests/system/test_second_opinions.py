# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Our frames, as tshark, scapy and Linux's own layout header read them."""

import re
import subprocess
import zlib
from pathlib import Path

import pytest
from scapy.contrib.roce import BTH
from scapy.layers.inet import UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Ether
from scapy.utils import rdpcap, wrpcap

from driver.program import SUITE

TO_DEVICE = "eth.src == 02:00:00:00:00:01"


def tshark(capture, wanted, *fields):
    options = ["-o", "tcp.check_checksum:TRUE", "-o", "ip.check_checksum:TRUE",
               "--disable-protocol", "rpcordma", "--disable-protocol", "smb_direct"]
    output = subprocess.run(
        ["tshark", "-r", capture, *options, "-Y", wanted, "-Tfields",
         *(f"-e{field}" for field in fields)], capture_output=True, text=True, check=True).stdout
    return [line.split("\t") for line in output.splitlines()]


# Each of our fields, tshark's name for it, and a value unlike its neighbours'.
CM_FIELDS = {
    "REQ": {
        "tid": ("mad.transactionid", 0x1122334455667788), "local_id": ("cm.req", 0xa1a2a3a4),
        "ca_guid": ("cm.req.localcaguid", 0x0102030405060708),
        "qkey": ("cm.req.localqkey", 0xb1b2b3b4), "qpn": ("cm.req.localqpn", 0xc1c2c3),
        "responder_resources": ("cm.req.responderres", 0x11),
        "initiator_depth": ("cm.req.initdepth", 0x12),
        "remote_cm_timeout": ("cm.req.remoteresptout", 19),
        "transport": ("cm.req.transpsvctype", 1),
        "flow_control": ("cm.req.e2eflowctrl", 1), "psn": ("cm.req.startpsn", 0xd1d2d3),
        "local_cm_timeout": ("cm.req.localresptout", 17), "retry_count": ("cm.req.retrcount", 5),
        "pkey": ("cm.req.pkey", 0x8001), "mtu": ("cm.req.pppmtu", 4),
        "rnr_retry_count": ("cm.req.rnrretrcount", 3), "max_cm_retries": ("cm.req.maxcmretr", 9),
        "srq": ("cm.req.srq", 1), "local_lid": ("cm.req.prim_locallid", 0x21),
        "traffic_class": ("cm.req.prim_tfcclass", 0x23), "hop_limit": ("cm.req.prim_hoplim", 0x24),
        "sl": ("cm.req.prim_sl", 6), "ack_timeout": ("cm.req.prim_localacktout", 13),
        "alt_remote_lid": ("cm.req.alt_remotelid", 0x31), "port": ("cm.req.serviceid.dport", 4420),
        "source_port": ("cm.req.ip_cm.sport", 5555), "ip_version": ("cm.req.ip_cm.ipv", 4),
    },
    "REP": {
        "local_id": ("cm.rep", 0xa1a2a3a4), "remote_id": ("cm.rep.remotecommid", 0xe1e2e3e4),
        "qpn": ("cm.rep.localqpn", 0xc1c2c3), "psn": ("cm.rep.startpsn", 0xd1d2d3),
        "responder_resources": ("cm.rep.respres", 0x11),
        "initiator_depth": ("cm.rep.initdepth", 0x12),
        "target_ack_delay": ("cm.rep.tgtackdelay", 21), "failover": ("cm.rep.failoveracc", 2),
        "rnr_retry_count": ("cm.rep.rnrretrcount", 5),
        "ca_guid": ("cm.rep.localcaguid", 0x0102030405060708),
    },
    "REJ": {"message": ("cm.rej.msgrej", 1), "reason": ("cm.rej.reason", 27),
            "ari_length": ("cm.rej.rejinfolen", 9)},
    "RTU": {"local_id": ("cm.rtu.localcommid", 7), "remote_id": ("cm.rtu.remotecommid", 8)},
    "DREQ": {"local_id": ("cm.dreq.localcommid", 7), "remote_id": ("cm.dreq.remotecommid", 8)},
    "DREP": {"local_id": ("cm.drsp.localcommid", 7), "remote_id": ("cm.drsp.remotecommid", 8)},
}


@pytest.mark.parametrize("message", CM_FIELDS)
def test_tshark_reads_each_cm_field_as_it_was_given(drill, message):
    fields = CM_FIELDS[message]
    run = drill.play(f"send {message} " + " ".join(f"{k}={v}" for k, (_, v) in fields.items()))

    (row,) = tshark(run.file("s", "pcap"), f"infiniband && {TO_DEVICE}",
                    *(f"infiniband.{theirs}" for theirs, _ in fields.values()))

    assert dict(zip(fields, (int(value, 0) for value in row))) == {
        name: value for name, (_, value) in fields.items()}


def test_tshark_reads_class_port_info(drill):
    """It knows the attribute only in the performance class, where it lies 40 bytes further on."""
    fields = {"info_base_version": "baseversion", "info_class_version": "classversion",
              "capabilities": "capabilitymask", "response_time": "resptimevalue"}
    for part in "redirect", "trap":
        fields |= {f"{part}_{ours}": part + theirs for ours, theirs in dict(
            sl="sl", traffic_class="tc", flow_label="fl", lid="lid", pkey="pkey", qpn="qp",
            qkey="qkey").items()}
    values = [1 + index % 15 for index in range(len(fields))]
    (frame,) = roce_frames(drill.play("send CLASS_PORT_INFO class=4 method=get_resp " + " ".join(
        f"{name}={value}" for name, value in zip(fields, values))))
    moved = drill.directory / "moved.pcap"
    wrpcap(str(moved), Ether(frame[:-236] + bytes(40) + frame[-236:-40]))

    (row,) = tshark(moved, "infiniband",
                    *(f"infiniband.classportinfo.{theirs}" for theirs in fields.values()))

    assert [int(value, 0) for value in row] == values


def test_tshark_reads_a_request_and_follows_markers(drill):
    run = drill.play("""
        call  listen
        send  MPA_REQ revision=1 markers=1 private="hello"
        event connect_request
        call  accept
        recv  MPA_REP
        send  SEND payload=pattern(101)
        call  post_send payload=pattern(900)
        recv  SEND
        call  post_send payload=pattern(300)
        recv  SEND
    """)
    capture = run.file("s", "pcap")

    assert run.status == 0, run
    assert tshark(capture, "iwarp_mpa.req", "iwarp_mpa.marker_flag", "iwarp_mpa.crc_flag",
                  "iwarp_mpa.rev", "iwarp_mpa.privatedata") == [["1", "1", "1", b"hello".hex()]]
    decoded = subprocess.run(["tshark", "-r", capture, "-V"], capture_output=True, text=True).stdout
    assert re.findall(r"(Good|Bad) CRC32", decoded) == ["Good", "Good"]
    assert re.findall(r"back pointer: (\d+)", decoded) == ["0", "508", "92"]


def test_tshark_reads_fpdus_and_tells_good_crcs_from_bad(drill):
    run = drill.play("""
        call  listen
        send  MPA_REQ
        event connect_request
        call  accept
        recv  MPA_REP
        send  SEND payload=pattern(101)
        send  READ_REQ sink_stag=0x1234
        recv  READ_RESP
        send  SEND payload=pattern(50) crc_error=1
        recv  TERMINATE
    """)
    capture = run.file("s", "pcap")

    decoded = subprocess.run(["tshark", "-r", capture, "-V"], capture_output=True, text=True).stdout
    assert re.findall(r"(Good|Bad) CRC32", decoded) == ["Good", "Good", "Good", "Bad", "Good"]
    assert tshark(capture, "iwarp_rdma.opcode == 2", "iwarp_ddp.stag") == [["0x00001234"]]
    (terminate,) = tshark(capture, "iwarp_rdma.opcode == 7", "iwarp_rdma.term_layer",
                          "iwarp_rdma.term_etype_llp", "iwarp_rdma.term_errcode_llp")
    assert [int(value, 0) for value in terminate] == [2, 0, 2]


def test_wireshark_opens_the_captures_and_finds_no_bad_checksum(drill):
    run = drill.command("run", *SUITE.glob("*/*/*-ipv6.drill"), *SUITE.glob("*/*/accept.drill"))
    assert len(run.results) >= 6
    for name in run.results:
        statuses = tshark(run.file(name, "pcap"), "!_ws.malformed", "ip.checksum.status",
                          "tcp.checksum.status", "icmpv6.checksum.status")
        assert len(statuses) == len(rdpcap(str(run.file(name, "pcap"))))
        assert {status for row in statuses for status in row} == {"", "1"}


def roce_frames(run):
    return [bytes(frame) for frame in rdpcap(str(run.file("s", "pcap"))) if UDP in frame]


def test_scapy_computes_the_same_icrc_over_ipv4(drill):
    frames = roce_frames(drill.play("send REQ\nrecv REJ\nsend DREQ icrc_error=0x100"))
    differences = []
    for frame in frames:
        packet = Ether(frame)
        packet[BTH].icrc = None
        differences.append(int.from_bytes(bytes(packet)[-4:], "little")
                           ^ int.from_bytes(frame[-4:], "little"))
    assert differences == [0, 0, 0x100]


def test_the_icrc_over_ipv6_masks_what_routers_change(drill):
    """scapy has no ICRC for IPv6, so it does the masking here and zlib the sum."""
    frames = roce_frames(drill.play("family ipv6\nsend REQ\nrecv REJ"))
    assert len(frames) == 2
    for frame in frames:
        packet = Ether(frame)[IPv6]
        packet.tc, packet.fl, packet.hlim, packet[UDP].chksum = 0xff, 0xfffff, 0xff, 0xffff
        masked = bytearray(bytes(packet)[:-4])
        masked[40 + 8 + 4] = 0xff
        assert zlib.crc32(b"\xff" * 8 + masked).to_bytes(4, "little") == frame[-4:]


def linux_layouts(header):
    """(first bit, width) of each field, by message."""
    layouts = {}
    for size, kind, message, numbers in re.findall(
            r"CM_FIELD(\d*)_([BM]?)LOC\(\s*struct cm_(\w+)_msg,\s*([\d,\s]+)", header):
        byte, *rest = map(int, re.findall(r"\d+", numbers))
        place = (8 * byte + rest[0], rest[1]) if kind == "B" else (
            8 * byte, rest[0] if rest else int(size))
        layouts.setdefault(message.upper(), set()).add(place)
    return layouts


def changed_bits(drill, message, names_and_values):
    lines = [f"send {message} service_id=0 as base" if message in ("REQ", "SIDR_REQ")
             else f"send {message} as base"]
    for name, (zero, ones) in names_and_values.items():
        lines += [f"send {message} from base {name}={zero}",
                  f"send {message} from base {name}={ones}"]
    frames = [frame for frame in roce_frames(drill.play("\n".join(lines))) if frame[11] == 1]
    bodies = [int.from_bytes(frame[-4 - 232:-4], "big") for frame in frames[1:]]
    for low, high in zip(bodies[::2], bodies[1::2]):
        yield 232 * 8 - (low ^ high).bit_length(), (low ^ high).bit_count()


def extremes(width, kind):
    if kind == "ADDRESS":
        return "::", ":".join(["ffff"] * 8)
    if kind == "BYTES":
        return '""', f'x"{"ff" * int(width.split()[0])}"'
    return 0, 2 ** int(width) - 1


@pytest.mark.live
def test_all_eleven_messages_have_the_fields_of_linuxs_layout_header(drill):
    """tshark does not know MRA, LAP, APR or SIDR."""
    header = Path(drill.lab("rxe")["sources"], "include/rdma/ibta_vol1_c12.h").read_text()
    table = (SUITE.parent / "models/wire/fields.def").read_text()
    theirs = linux_layouts(header)
    assert len(theirs) == 11

    for message, places in theirs.items():
        rows = re.findall(rf'ONLY\({message}\)[^"\n]*"(\w+)", CM\(.*?\), ([\d* ]+), (\w+),\s+(.*)',
                          table)
        fields = {name: extremes(width, kind) for name, width, kind, traits in rows
                  if "WHEN(IP_CM)" not in traits and name != "raw_private"}
        if "SIDR" not in message:
            fields["local_id"] = fields["remote_id"] = extremes("32", "ID")
        if message == "REQ":
            del fields["remote_id"]
        assert places - set(changed_bits(drill, message, fields)) == set(), message


def test_tshark_sees_the_tag_on_every_frame_of_the_vlan_and_on_no_other(drill):
    run = drill.command("run", "ibcm/passive/vlan")
    seen = subprocess.run(["tshark", "-r", run.file("ibcm/passive/vlan", "pcap"), "-Yinfiniband",
                           "-Tfields", "-evlan.id", "-eip.src"], capture_output=True, text=True,
                          check=True).stdout
    assert set(seen.splitlines()) == {"\t192.0.2.1", "\t192.0.2.2", "100\t203.0.113.1",
                                      "100\t203.0.113.2"}
