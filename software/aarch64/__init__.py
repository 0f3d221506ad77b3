"""The back ends for 64-bit ARM: TECHNIQUES in A64 alone, and MIXED_TECHNIQUES in A64 and ASIMD at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from .. import assembly
from ..arithmetic import Arithmetic, Technique
from . import integers, keccak, mixed, registers, scalar
from .program import Program

_FIELD = ("fp_add", "fp_sub", "fp_mul", "fp_sqr", "fp2_mul", "fp2_sqr")

# As the compiler does with -mbranch-protection: a landing pad on each routine, and a note for the linker.
_LANDING_PAD = ("#ifdef __ARM_FEATURE_BTI_DEFAULT", "hint #34 /* bti c */", "#endif")
_PROTECTION_NOTE = (
    "#if defined(__ELF__) && defined(__ARM_FEATURE_BTI_DEFAULT)",
    '.section .note.gnu.property, "a"',
    ".balign 8",
    ".long 4, 16, 5 /* the sizes of the name and the property; NT_GNU_PROPERTY_TYPE_0 */",
    '.asciz "GNU"',
    ".long 0xc0000000, 4, 1, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, BTI, and padding */",
    "#endif",
)


def _routine(write: Callable[[Program], None], window: int) -> assembly.Body:
    program = Program()
    write(program)
    return registers.routine(program, window)


@cache
def _keccak() -> assembly.Body:
    return _routine(keccak.keccak_f1600, keccak.WINDOW)


def _arithmetic(field: scalar.Scalar | mixed.Mixed, window: int) -> Arithmetic:
    routines = {name: _routine(getattr(field, name), window) for name in _FIELD} | {"keccak_f1600": _keccak()}
    functions = {
        name: assembly.function(name, [*_LANDING_PAD, *lines], align=16)
        for name, (lines, _) in routines.items()
    }
    source = partial(assembly.source, directives=_PROTECTION_NOTE)
    files = {
        "keccak_aarch64.S": source("Keccak-f[1600]", functions.pop("keccak_f1600")),
        "field_aarch64.S": source(f"Arithmetic modulo {field.p:#x}", *functions.values()),
    }
    return assembly.arithmetic(field.layout, files, routines)


def _scalar(levels: int, reduction: integers.Scan, p: int) -> Arithmetic:
    return _arithmetic(scalar.Scalar(p, levels, reduction), scalar.WINDOW)


# A name is the multiplication's, and then the reduction's: by rows of operands, or columns of the product.
TECHNIQUES: dict[str, Technique] = {
    f"{multiplication}-{name}": partial(_scalar, levels, reduction)
    for levels, multiplication in enumerate(("scanning", "karatsuba1", "karatsuba2"))
    for name, reduction in (("scanning", integers.operand_scanning), ("comba", integers.product_scanning))
}
MIXED_TECHNIQUES = {"mixed-karatsuba": lambda p: _arithmetic(mixed.Mixed(p), mixed.WINDOW)}
