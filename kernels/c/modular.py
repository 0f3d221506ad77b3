"""The kernels of firmware/engine/modular.c. They know no modulus, so they are not traced from formulas."""

from __future__ import annotations

from ...gateware.fp_alu import Shape, isa
from ...gateware.fp_alu.isa import Base, Op
from ..ir.trace import Constant
from ..routine import MODULUS_SLOT, SET_MODULUS
from .text import braced, call_note, defines, header

TAG = (1 << isa.TAG_BITS) - 1

# For the modulus N, the slot that usually has M has H = N · 2^t instead, for a t that nearly fills it.
_ZERO, _ONE, _HALF = (isa.OPERAND.pack(offset=c) for c in (Constant.ZERO, Constant.ONE, Constant.MODULUS))
_X, _Y = (isa.OPERAND.pack(base=Base.SCRATCH, offset=n) for n in range(2))
_D, _A, _B = (isa.OPERAND.pack(base=Base.ARGUMENT + n) for n in range(3))

KERNELS: dict[str, list[tuple[Op, *tuple[int, ...]]]] = {
    "add": [(Op.ADD, _X, _A, _B), (Op.MUL, _D, _X, _ONE)],
    "subtract": [(Op.SUB, _X, _A, _B), (Op.MUL, _D, _X, _ONE)],
    "multiply": [(Op.MUL, _D, _A, _B)],
    "copy": [(Op.ADD, _D, _A, _ZERO)],
    # d = 2d modulo 2H, from 0 to 2H itself.
    "double": [(Op.ADD, _Y, _HALF, _HALF), (Op.LT, _HALF, _D), (Op.ADD, _X, _D, _D), (Op.CSUB, _D, _X, _Y)],
    "square_and_double": [(Op.MUL, _X, _D, _D), (Op.ADD, _D, _X, _X)],
    "least": [(Op.ADD, _Y, _HALF, _HALF), (Op.EQ, _D, _Y), (Op.CSUB, _D, _D, _Y)],
    # For one bit of the exponent b, lowest first: d is the power so far, and a the base's square.
    "power": [
        *((Op.BIT, _B), (Op.SUB, _X, _A, _ONE), (Op.MUL, _A, _A, _A)),
        *((Op.CADD, _X, _ONE, _X), (Op.MUL, _D, _D, _X)),
    ],
}


def limit(bits: int) -> list[str]:
    return [f"#define MODULAR_MOST_BITS {bits}U", f'#define MODULAR_MOST_BITS_TEXT "{bits}"']


def kernels_header(shape: Shape) -> str:
    words, lines, calls = list(SET_MODULUS), [], {}
    for name, instructions in KERNELS.items():
        first = len(words)
        for op, *operands in instructions:
            words.append(isa.INSTRUCTION.pack(op=op.code, **dict(zip(op.operands, operands, strict=True))))
        calls[name] = isa.CALL.pack(first=first, last=len(words) - 1)
        lines.append(call_note(TAG, first, len(words) - 1, f"modular_{name}"))
    values = {
        **{f"call_{name}": call for name, call in calls.items()},
        **{f"slot_{constant.name}": constant.value for constant in Constant},
        "slot_upper": MODULUS_SLOT,
        "tag": TAG,
        "engine_bits": shape.bits,
        "z": shape.z,
        "shift": shape.shift,
        "headroom": isa.RADIX_HEADROOM,
    }
    lines += defines({f"modular_{name}": value for name, value in values.items()})
    lines.append(f"#define MODULAR_KERNELS {braced(words)}")
    return header("modular_kernels.h", [*lines, *limit(shape.bits - shape.z)])
