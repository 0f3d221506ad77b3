"""The instruction set on Python's integers: the specification that the gateware is held to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from . import isa
from .isa import Base, Op
from .shape import Shape

_ON_HALVES = {paired: single for single, paired in isa.ON_PAIRS.items()}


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
        self.slots = [0] * shape.slots
        self.flags = [False] * isa.MAX_QUEUES
        self.modulus = -1

    def wrapped(self, value: int) -> int:
        """`value` as a slot holds it."""
        half = 1 << self.shape.width - 1
        return (value + half) % (2 * half) - half

    def call(self, kernel: Sequence[int], arguments: Sequence[int], queue: int = 0, index: int = 0) -> None:
        scratch = self.shape.first_scratch + queue * isa.SCRATCH_SLOTS
        bases = {Base.CONSTANT.value: 0, Base.SCRATCH.value: scratch}
        bases.update(enumerate(arguments, Base.ARGUMENT))
        for word in kernel:
            op, operands = _decoded(word)
            d, a, b = (bases[base] + offset for base, offset in operands)
            if op.paired:
                pairs = self.slots[a : a + 2], self.slots[b : b + 2]
                self.slots[d : d + 2] = map(self.wrapped, self._on_pairs(op, *pairs, queue))
            elif "d" in op.operands:
                self.slots[d] = self.wrapped(self._result(op, self.slots[a], self.slots[b], queue))
            else:
                self._observe(op, self.slots[a], self.slots[b], queue, index)

    def _product(self, a: int, b: int) -> int:
        if abs(4 * b) > self.radix:
            raise ValueError("a product's b must lie within ±R/4")
        q = -a * b * _inverse(self.modulus, self.radix) % self.radix
        return (a * b + q * self.modulus) // self.radix

    def _result(self, op: Op, a: int, b: int, queue: int) -> int:
        if op is Op.MUL:
            return self._product(a, b)
        b *= self.flags[queue] or not op.reads_flag
        return a + b if op in (Op.ADD, Op.CADD) else a - b

    def _on_pairs(self, op: Op, a: list[int], b: list[int], queue: int) -> list[int]:
        times = self._product
        if op is Op.SQR2:
            return [times(a[0] + a[1], a[0] - a[1]), times(a[1], 2 * a[0])]
        if op is Op.MUL2:
            shared = times(a[1], b[0] - b[1])
            return [shared + times(a[0] - a[1], b[0]), shared + times(a[0] + a[1], b[1])]
        return [self._result(_ON_HALVES[op], x, y, queue) for x, y in zip(a, b, strict=True)]

    def _observe(self, op: Op, a: int, b: int, queue: int, index: int) -> None:
        match op:
            case Op.EQ:
                self.flags[queue] = a == b
            case Op.LT:
                self.flags[queue] = self.wrapped(a - b) < 0
            case Op.BIT:
                self.flags[queue] = bool(a >> index & 1)
            case Op.MODULUS if index == 1:
                self.modulus = (a << self.shape.z) - 1
