"""Edits to a routed design, in Project Trellis's text form, that move no wire: RAM's contents and a clock."""

from __future__ import annotations

import re

from ...errors import LiteSikeError
from .. import placeholder as main_memory

_BLOCK = re.compile(r"^(\.bram_init \d+\n)([0-9a-f \n]+\n)", flags=re.M)


def with_image(configuration: str, old: bytes, new: bytes) -> str:
    """Replaces main memory's image `old`, every bit of which must be found, with `new`."""
    blocks = [
        "".join(f"{int(word, 16):09b}"[::-1] for word in words.split())
        for _, words in _BLOCK.findall(configuration)
    ]
    changed = iter(main_memory.with_image(blocks, old, new))

    def replace(block: re.Match[str]) -> str:
        bits = next(changed)
        words = [f"{int(bits[at : at + 9][::-1], 2):03x}" for at in range(0, len(bits), 9)]
        lines = (" ".join(words[at : at + 8]) + "\n" for at in range(0, len(words), 8))
        return block[1] + "".join(lines) + "\n"

    return _BLOCK.sub(replace, configuration)


def with_divider(configuration: str, output: str, divider: int) -> str:
    """Sets the divider of one of the PLL's outputs, and the phase that keeps it in step with the others."""
    pattern = rf"^(word: {output}_(?:DIV|CPHASE)) [01]+$"
    configuration, found = re.subn(pattern, rf"\1 {divider - 1:07b}", configuration, flags=re.M)
    if found != 2:
        raise LiteSikeError(f"the routed design does not have one PLL with an output {output}")
    return configuration
