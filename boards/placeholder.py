"""The image that main memory holds while a design is routed, so that new firmware needs no new route."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from ..errors import LiteSikeError
from ..soc.memory_map import BLOCK_BYTES

# An 18-kilobit block RAM's widths, in both families. Below nine bits, every ninth is unused.
_WIDTHS = (1, 2, 4, 9, 18)
_RUN = BLOCK_BYTES // 4  # words; every bank's depth is a multiple of it


def placeholder(size: int) -> bytes:
    """No two of its columns are alike, so each shows where it was put."""
    return hashlib.shake_128(b"LiteSIKE").digest(size)


def with_image(blocks: Sequence[str], old: bytes, new: bytes) -> list[str]:
    """Replaces main memory's image `old`, every bit of which must be found, with `new`.

    A block is a RAM's binary digits, from the lowest address up, in bytes of nine bits.
    """
    columns = dict(zip(_columns(old), _columns(new.ljust(len(old), b"\0")), strict=True))
    changed, replaced = [], 0
    for block in blocks:
        bits = list(block)
        for places in _runs(len(block)) if "1" in block else ():
            if column := columns.get("".join(block[place] for place in places)):
                for place, bit in zip(places, column, strict=True):
                    bits[place] = bit
                replaced += _RUN
        changed.append("".join(bits))
    if replaced != 8 * len(old):
        raise LiteSikeError(f"the routed block RAMs hold {replaced:,} of main memory's {8 * len(old):,} bits")
    return changed


def _columns(image: bytes) -> list[str]:
    """One bit of each word in a run, for every bit and every run."""
    bits = f"{int.from_bytes(image, 'little'):0{8 * len(image)}b}"[::-1]
    starts = range(0, len(bits), 32 * _RUN)
    return [bits[start + bit : start + 32 * _RUN : 32] for start in starts for bit in range(32)]


def _runs(size: int) -> list[Sequence[int]]:
    """The places where a column could lie in a block of `size` bits."""
    narrow = [place for place in range(size) if place % 9 < 8]
    lanes = [
        (narrow if width < 9 else range(size))[lane::width] for width in _WIDTHS for lane in range(width)
    ]
    return [lane[start : start + _RUN] for lane in lanes for start in range(0, len(lane), _RUN)]
