# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Taking pcap files apart and putting them together, for the tests of `check`."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from driver.program import ROOT

CAPTURES = ROOT / "tests/captures"

Record = tuple[int, bytes]  # microseconds, and a frame


def read_records(path: Path) -> list[Record]:
    data, records = path.read_bytes()[24:], []
    while data:
        seconds, microseconds, size = struct.unpack_from("<III", data)
        records.append((seconds * 10**6 + microseconds, data[16:16 + size]))
        data = data[16 + size:]
    return records


def read_frames(path: Path) -> list[bytes]:
    return [frame for _, frame in read_records(path)]


def timed_pcap(records: Iterable[Record], link: int = 1, snap: int = 65535) -> bytes:
    return struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, snap, link) + b"".join(
        struct.pack("<IIII", *divmod(time, 10**6), min(len(frame), snap), len(frame)) + frame[:snap]
        for time, frame in records)


def pcap(frames: Iterable[bytes], link: int = 1, snap: int = 65535) -> bytes:
    return timed_pcap(((0, frame) for frame in frames), link, snap)


def outcomes(report: Any) -> list[str]:
    return [connection["outcome"] for connection in report["connections"]]


def broken(report: Any) -> list[str]:
    return [violation["rule"] for violation in report["violations"]]
