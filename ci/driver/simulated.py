# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A device that is made of files, for the tests of what surrounds the protocol."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

TARGET = """[target]
protocol = iwarp
lock = lock
[link]
type = frames
socket = wire
[tester]
ipv4 = 192.0.2.1
[device]
ipv4 = 192.0.2.2
[commands]
"""
# Every call succeeds. `describe` gives the file "identity", and `listen` runs the file "on-listen".
AGENT = """echo hello protocol=1
while read -r call rest; do
    tag=${rest#*tag=}
    more=
    [ "$call" = describe ] && more=" $(cat identity)"
    [ "$call" = listen ] && . ./on-listen
    echo "done tag=${tag%% *} error=0$more"
done
"""
IDENTITY = "name=sim0 guid=0x1 driver=sim firmware=1.0 kernel=6.12.0"
MAC = bytes.fromhex("020000000002")


def checksum(data: bytes) -> bytes:
    total = sum(int.from_bytes(data[i:i + 2], "big") for i in range(0, len(data), 2))
    return (-total % 0xffff).to_bytes(2, "big")


def answer(frame: bytes, resets: bool) -> bytes:
    """The reply to an ARP request, or a RST for a SYN."""
    head, body = frame[6:12] + MAC + frame[12:14], frame[14:]
    if frame[12:14] == b"\x08\x06" and body[7] == 1:
        return head + body[:7] + b"\x02" + MAC + body[24:28] + body[8:18]
    if not resets or frame[12:14] != b"\x08\x00" or body[9] != 6 or body[33] != 2:
        return b""
    ends = body[16:20] + body[12:16]
    ack = (int.from_bytes(body[24:28], "big") + 1) % 2**32
    tcp = body[22:24] + body[20:22] + bytes(4) + ack.to_bytes(4, "big") + b"\x50\x14\0\0"
    tcp += checksum(ends + b"\0\x06\0\x14" + tcp) + bytes(2)
    ip = bytes.fromhex("45000028000040004006")
    return head + ip + checksum(ip + ends) + ends + tcp


def serve(listener: socket.socket, resets: bool) -> None:
    with suppress(OSError):
        while True:
            wire = listener.accept()[0]
            with wire, wire.makefile("rb") as frames, suppress(OSError):
                while length := frames.read(4):
                    if reply := answer(frames.read(int.from_bytes(length, "big")), resets):
                        wire.sendall(len(reply).to_bytes(4, "big") + reply)


@contextmanager
def simulated(directory: Path, commands: str, resets: bool = True) -> Iterator[Path]:
    """Gives the target file. The device answers ARP, and refuses every TCP connection or none."""
    for name, text in {"t.ini": TARGET + commands, "agent": AGENT, "identity": IDENTITY,
                       "on-listen": "", "log": ""}.items():
        (directory / name).write_text(text)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(directory / "wire"))
        listener.listen()
        threading.Thread(target=serve, args=(listener, resets), daemon=True).start()
        try:
            yield directory / "t.ini"
        finally:
            listener.shutdown(socket.SHUT_RDWR)
