"""What the host and the boot block, firmware/runtime/boot.c, agree on.

A frame is its bytes and their CRC-32, between knocks. Within it, a knock, an escape or a line end is sent as
an escape and that byte with one bit flipped. The host sends an offer (the SoC's identity, the image's
length, and a tag for the answers), and once that is accepted and RAM is erased, the image.
"""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from ..errors import LiteSikeError
from ..kernels.c.text import header

BOOT_BYTES = 1280
KNOCK = 0xF8  # never in UTF-8; on the wire it is one low pulse, so a receiver finds its frame at once
KNOCKS = 32  # in a row, they take running firmware to the boot block

_ESCAPE, _FLIP = 0xF9, 0x20
_PROTOCOL = 1
_IDENTITY = slice(12, 16)  # of the boot block


class Variant(NamedTuple):
    """How a SoC describes itself when it refuses an image."""

    build: str
    clock_mhz: int
    rings: bool

    def __str__(self) -> str:
        return f"{self.build} at {self.clock_mhz} MHz" + ("" if self.rings else " without rings")

    @staticmethod
    def parse(text: str) -> Variant:
        if not (found := re.fullmatch(r"(\S+) at ([0-9]+) MHz( without rings)?", text)):
            raise LiteSikeError(f"the boot block's answer arrived damaged: {text!r}")
        return Variant(found[1], int(found[2]), not found[3])


def settings(build_name: str, software: Mapping[str, str]) -> str:
    """boot_settings.h. The identity covers the registers, the RAM, the engine, the clock and our version."""
    constants = dict(re.findall(r"#define (\w+) (.*)", software["generated/soc.h"]))
    facts = (_PROTOCOL, BOOT_BYTES, constants["PLATFORM_INFO"])
    identity = repr(facts) + software["generated/csr.h"] + software["generated/regions.ld"]
    variant = Variant(
        build_name, int(constants["CONFIG_CLOCK_FREQUENCY"]) // 10**6, "ENTROPY_WINDOW_BITS" in constants
    )
    values = {
        "BYTES": BOOT_BYTES,
        "KNOCK": KNOCK,
        "KNOCKS": KNOCKS,
        "ESCAPE": _ESCAPE,
        "FLIP": _FLIP,
        "SOC_ID": hex(zlib.crc32(identity.encode())),
        "SOC_NAME": f'"{variant}"',
    }
    return header("boot_settings.h", (f"#define BOOT_{name} {value}" for name, value in values.items()))


def _frame(data: bytes) -> bytes:
    reserved = b"[" + bytes([KNOCK, _ESCAPE]) + b"\r\n]"
    checked = data + struct.pack("<I", zlib.crc32(data))
    return re.sub(reserved, lambda byte: bytes([_ESCAPE, byte[0][0] ^ _FLIP]), checked) + bytes([KNOCK])


def offer_frame(firmware: bytes, tag: str) -> bytes:
    """`firmware` is a whole memory image, with its own boot block. `tag` is three characters."""
    offer = struct.pack("<4sI4s", firmware[_IDENTITY], len(firmware) - BOOT_BYTES, tag.encode())
    return bytes([KNOCK]) * KNOCKS + _frame(offer)


def void_offer(tag: str) -> bytes:
    """An offer that every SoC refuses. Its answer shows that the firmware has read all that came before."""
    return bytes([KNOCK]) * KNOCKS + _frame(struct.pack("<4sI4s", bytes(4), 2**32 - 1, tag.encode()))


def offer_after_reset(firmware: bytes, tag: str) -> bytes:
    """An offer with too few knocks for running firmware, even if two are joined where input was lost."""
    return offer_frame(firmware, tag)[KNOCKS // 2 + 2 :]


def image_frame(firmware: bytes) -> bytes:
    return _frame(firmware[BOOT_BYTES:])
