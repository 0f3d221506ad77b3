"""The image that main memory holds while a design is routed, so that new firmware needs no new route."""

from __future__ import annotations

import hashlib

from ..soc.memory_map import banks

# An 18-kilobit block RAM's depth at each width, in both families. Below nine bits, every ninth is unused.
DEPTHS = {1: 16384, 2: 8192, 4: 4096, 9: 2048, 18: 1024}


def placeholder(size: int) -> bytes:
    """No two of its columns are alike, so each shows where it was put."""
    return hashlib.shake_128(b"LiteSIKE").digest(size)


def replacements(old: bytes, new: bytes) -> dict[str, str]:
    """What each column of the image `old` becomes in `new`, as binary digits from the lowest address up."""
    return dict(zip(_columns(old, len(old)), _columns(new, len(old)), strict=True))


def _columns(image: bytes, size: int) -> list[str]:
    """Each run of one bit of consecutive words that a block RAM could hold."""
    columns = []
    for bank in banks(size):
        bits = f"{int.from_bytes(bank.part_of(image), 'little'):0{32 * bank.words}b}"[::-1]
        for depth in DEPTHS.values():
            for first in range(0, bank.words - depth + 1, depth):
                columns += [bits[32 * first + bit : 32 * (first + depth) : 32] for bit in range(32)]
    return columns
