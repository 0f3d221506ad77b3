"""Two edits to the file that xc7frames2bit writes. AMD's UG470 describes its packets."""

from __future__ import annotations

import re
import struct

_SYNC = bytes.fromhex("aa995566")
_CRC, _COMMAND, _FRAME_DATA = 0, 4, 2  # registers
_RESET_CRC = 7  # a command
_WRITE_ONE_WORD = 0x3000_0001  # a packet's header, less its register
_POLYNOMIAL = 0x82F6_3B78  # CRC-32C's, with the lowest bit first


def undated(bitstream: bytes) -> bytes:
    """The header's fields c and d hold a date and a time, which would make each build differ."""
    fixed = b"c\x00\x0b1970/01/01\x00d\x00\x0900:00:00\x00"
    return re.sub(rb"(?s)c\x00.[\d/]+\x00d\x00.[\d:]+\x00", fixed, bitstream, count=1)


def with_checksums(bitstream: bytes) -> bytes:
    """So that the chip refuses a damaged file. After the frames, each reset of the CRC becomes a test."""
    start = bitstream.index(_SYNC) + len(_SYNC)
    words = [word for (word,) in struct.iter_unpack(">I", bitstream[start:])]
    at, register, crc, has_frames = 0, 0, 0, False
    while at < len(words):
        header = words[at]
        if header >> 29 == 1:
            register, count = header >> 13 & 0x1F, header & 0x7FF
        else:  # a long packet, for the register of the one before
            count = header & 0x7FF_FFFF
        data = words[at + 1 : at + 1 + count]
        if register == _COMMAND and data == [_RESET_CRC]:
            if has_frames:
                words[at : at + 2] = _WRITE_ONE_WORD | _CRC << 13, crc
            crc = 0
        else:
            crc = _extended(crc, register, data)
            has_frames |= register == _FRAME_DATA
        at += 1 + count
    return bitstream[:start] + struct.pack(f">{len(words)}I", *words)


def _shifted(crc: int, bits: int) -> int:
    for _ in range(bits):
        crc = crc >> 1 ^ _POLYNOMIAL * (crc & 1)
    return crc


# The sum is linear, so each byte's share of a word's 37 steps can be looked up.
_SHARES = [[_shifted(byte << place, 37) for byte in range(256)] for place in (0, 8, 16, 24)]


def _extended(crc: int, register: int, data: list[int]) -> int:
    """Each word counts with the five bits of its register's address after it."""
    first, second, third, fourth = _SHARES
    address = _shifted(register, 5)
    for word in data:
        crc ^= word
        crc = first[crc & 255] ^ second[crc >> 8 & 255] ^ third[crc >> 16 & 255] ^ fourth[crc >> 24] ^ address
    return crc
