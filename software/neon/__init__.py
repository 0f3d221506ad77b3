"""ARMv7 NEON, in a redundant radix."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from ...errors import LiteSikeError
from .. import assembly
from ..arithmetic import Arithmetic, Layout, Technique
from . import products, sums
from .bounds import Overflow, SignedLayout
from .registers import routine

_LIMB_BITS = range(26, 32)


def _layouts(p: int) -> list[Layout]:
    """Those with the fewest products first. The routines work on four limbs, or two digits, at a time."""
    layouts = (SignedLayout(**vars(Layout.of(p, 32, bits))) for bits in _LIMB_BITS)
    return sorted(
        (layout for layout in layouts if layout.limbs >= 4 and layout.zero_limbs(p) >= 2),
        key=lambda layout: (layout.limbs, sum(map(bool, layout.split(p + 1)))),
    )


def generate(p: int, layout: Layout, levels: int) -> Arithmetic:
    """Raises Overflow unless every operand is safe in `layout`, with `levels` of Karatsuba."""
    # With half the products to save, the others gain from a second level only when they are long.
    fewer = min(levels, 1 if layout.limbs < 30 else 2)
    routines = {
        "fp2_mul": routine(products.fp2_mul(p, layout, levels)),
        "fp2_sqr": routine(products.fp2_sqr(p, layout, fewer)),
        "fp_mul": routine(products.fp_mul(p, layout, fewer)),
        "fp_add": routine(sums.fp_add(layout)),
        "fp_sub": routine(sums.fp_sub(layout)),
    }
    text = assembly.source(
        f"Field arithmetic for NEON, in {layout.limbs} limbs of {layout.limb_bits} bits",
        *(assembly.function(name, one.lines, align=16) for name, one in routines.items()),
        directives=(".syntax unified", ".arm", ".fpu neon"),
    )
    return assembly.arithmetic(layout, {"neon.S": text}, routines)


def _technique(levels: int, p: int) -> Arithmetic:
    for layout in _layouts(p):
        with suppress(Overflow):
            return generate(p, layout, levels)
    raise LiteSikeError(f"NEON has no radix for {p:#x}: p + 1 needs 70 bits or more, the last 52 zero")


TECHNIQUES: dict[str, Technique] = {
    "neon-scanning": partial(_technique, 0),
    "neon-karatsuba": partial(_technique, 1),
    "neon-karatsuba-2": partial(_technique, 2),
}
