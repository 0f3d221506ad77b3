"""The instruction set on Python's integers: the specification that the gateware is held to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from . import isa
from .isa import Base, Op
from .shape import Shape


@lru_cache(isa.KERNEL_WORDS)
def _decoded(word: int) -> tuple[Op, list[tuple[int, int]]]:
    """An instruction, and the base and offset of its d, a and b."""
    fields = isa.INSTRUCTION.unpack(word)
    operands = (isa.OPERAND.unpack(fields[name]) for name in "dab")
    return {op.code: op for op in Op}[fields["op"]], [
        (operand["base"], operand["offset"]) for operand in operands
    ]


@lru_cache(1)
def _inverse(modulus: int, radix: int) -> int:
    return pow(modulus, -1, radix)


class Machine:
    """One engine, running calls one after another."""

    def __init__(self, shape: Shape, steps: int) -> None:
        self.shape, self.radix = shape, 1 << steps * shape.shift
        self.slots = [0] * isa.SLOTS
        self.flags = [False] * isa.MAX_QUEUES
        self.modulus = -1

    def wrapped(self, value: int) -> int:
        """`value` as a slot holds it."""
        half = 1 << self.shape.width - 1
        return (value + half) % (2 * half) - half

    def call(self, kernel: Sequence[int], arguments: Sequence[int], queue: int = 0, index: int = 0) -> None:
        bases = {Base.CONSTANT.value: 0, Base.SCRATCH.value: isa.FIRST_SCRATCH + queue * isa.SCRATCH_SLOTS}
        bases.update(enumerate(arguments, Base.ARGUMENT))
        for word in kernel:
            op, operands = _decoded(word)
            d, a, b = (bases[base] + offset for base, offset in operands)
            self._execute(op, d, self.slots[a], self.slots[b], queue, index)

    def _execute(self, op: Op, d: int, a: int, b: int, queue: int, index: int) -> None:
        flag = self.flags[queue]
        match op:
            case Op.ADD | Op.CADD:
                self.slots[d] = self.wrapped(a + b * (flag or op is Op.ADD))
            case Op.SUB | Op.CSUB:
                self.slots[d] = self.wrapped(a - b * (flag or op is Op.SUB))
            case Op.MUL:
                if not -self.radix <= 2 * b < self.radix:
                    raise ValueError("a product's b must lie in [−R/2, R/2)")
                q = -a * b * _inverse(self.modulus, self.radix) % self.radix
                self.slots[d] = self.wrapped((a * b + q * self.modulus) // self.radix)
            case Op.EQ:
                self.flags[queue] = a == b
            case Op.LT:
                self.flags[queue] = self.wrapped(a - b) < 0
            case Op.BIT:
                self.flags[queue] = bool(a >> index & 1)
            case Op.MODULUS if index == 1:
                self.modulus = (a << self.shape.z) - 1
