"""Thumb-2 for the Cortex-M4: every routine is one run of straight-line code."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .. import assembly
from ..arithmetic import Arithmetic, Technique
from .field import Field
from .registers import FPU, assemble
from .routine import ThumbWriter

# The FPU has VMOV to and from half a d register, but GNU as 2.40 takes it only for one with double precision.
# The last .fpu is the one that the object file records.
_WHILE_ASSEMBLING, _RECORDED = ".fpu vfpv4-d16", ".fpu fpv4-sp-d16"


def _arithmetic(fp2_mul: Callable[[Field], ThumbWriter], fpu: int, p: int) -> Arithmetic:
    field = Field(p)
    bodies = {
        # More registers would cost these two more to save than they gain in paired loads.
        "fp_add": assemble(field.fp_add(), core=8, fpu=0),
        "fp_sub": assemble(field.fp_sub(), core=12, fpu=0),
        # Every result leaves Montgomery form through fp_mul, so an operation leaves no secret in the FPU.
        "fp_mul": assemble(field.fp_mul(), fpu=fpu, wipe=fpu > 0),
        "fp_sqr": assemble(field.fp_sqr(), fpu=fpu),
        "fp2_mul": assemble(fp2_mul(field), fpu=fpu),
        "fp2_sqr": assemble(field.fp2_sqr(), fpu=fpu),
    }
    text = assembly.source(
        f"Arithmetic modulo a prime of {p.bit_length()} bits, for the Cortex-M4",
        *(assembly.function(name, body.lines) for name, body in bodies.items()),
        [f"    {_RECORDED}"] if fpu else [],
        directives=[".syntax unified", ".thumb", *([_WHILE_ASSEMBLING] if fpu else [])],
    )
    return assembly.arithmetic(field.layout, {"cortex_m4.S": text}, bodies)


TECHNIQUES: dict[str, Technique] = {
    "karatsuba": partial(_arithmetic, Field.fp2_mul_by_karatsuba, FPU),
    "karatsuba-no-fpu": partial(_arithmetic, Field.fp2_mul_by_karatsuba, 0),
    "sums-of-products": partial(_arithmetic, Field.fp2_mul_by_sums, FPU),
}
