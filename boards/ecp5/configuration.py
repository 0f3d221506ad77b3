"""Edits to a routed design, in Project Trellis's text form, that move no wire: RAM's contents and a clock."""

from __future__ import annotations

import re

from ...errors import LiteSikeError
from ..placeholder import DEPTHS, replacements
from ..placeholder import placeholder as placeholder

_BLOCK = re.compile(r"^(\.bram_init \d+\n)([0-9a-f \n]+\n)", flags=re.M)


def with_image(configuration: str, old: bytes, new: bytes) -> str:
    """Replaces main memory's image `old`, every bit of which must be found, with `new`."""
    columns = replacements(old, new)
    replaced = 0

    def replace(block: re.Match[str]) -> str:
        nonlocal replaced
        bits = [bit for word in block[2].split() for bit in f"{int(word, 16):09b}"[::-1]]
        narrow = [place for place in range(len(bits)) if place % 9 < 8]
        for width in DEPTHS:
            for lane in range(width):
                places = (narrow if width < 9 else range(len(bits)))[lane::width]
                column = columns.get("".join(bits[place] for place in places), "")
                for place, bit in zip(places, column, strict=False):
                    bits[place] = bit
                replaced += len(column)
        words = [f"{int(''.join(bits[at : at + 9])[::-1], 2):03x}" for at in range(0, len(bits), 9)]
        return (
            block[1] + "".join(" ".join(words[at : at + 8]) + "\n" for at in range(0, len(words), 8)) + "\n"
        )

    configuration = _BLOCK.sub(replace, configuration)
    if replaced != 8 * len(old):
        raise LiteSikeError(f"the routed block RAMs hold {replaced:,} of main memory's {8 * len(old):,} bits")
    return configuration


def with_divider(configuration: str, output: str, divider: int) -> str:
    """Sets the divider of one of the PLL's outputs, and the phase that keeps it in step with the others."""
    pattern = rf"^(word: {output}_(?:DIV|CPHASE)) [01]+$"
    configuration, found = re.subn(pattern, rf"\1 {divider - 1:07b}", configuration, flags=re.M)
    if found != 2:
        raise LiteSikeError(f"the routed design does not have one PLL with an output {output}")
    return configuration
