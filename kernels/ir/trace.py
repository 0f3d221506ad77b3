"""Runs a formula on symbols, to get its engine instructions and the range of every value.

An element x is held as any integer congruent to x · R, in two's complement. Sums are left unreduced. A
range is in units of M, and a product brings it back near [0, 1]; where a sum would overflow its slot, or
an output would exceed what its type allows, the trace multiplies by one.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from ...gateware.fp_alu import Shape
from ...gateware.fp_alu.isa import KERNEL_WORDS, RADIX_HEADROOM, SLOT_HEADROOM, Base, Op, Unit
from ..field import Range
from ..mistakes import FormulaError, current_line

Span = tuple[Fraction, Fraction]
GRAIN = 2**32  # a product's range is rounded outwards, or its digits would double with each squaring
ENCODED = 2 ** (SLOT_HEADROOM + 1)  # an Integer has up to SLOT_HEADROOM more bits than M
MOST_OPERATIONS = 8 * KERNEL_WORDS  # in a trace, with those that are repeated or unused and so cost nothing


class Constant(IntEnum):
    """The slots that describe the field, loaded before any kernel runs."""

    ZERO = 0
    ONE = 1
    R_SQUARED = 2
    UNIT = 3  # the integer 1
    MODULUS = 4


def field_constants(modulus: int, shape: Shape) -> list[int]:
    """What `engine_open` puts in the first slots: each Constant, and then (M + 1) / 2^z."""
    radix = shape.radix(modulus)
    return [0, radix % modulus, radix**2 % modulus, 1, modulus, (modulus + 1) >> shape.z]


def _span(low: int, high: int) -> Span:
    return Fraction(low), Fraction(high)


CANONICAL = _span(0, 1)


@dataclass(eq=False)
class Node:
    """An instruction and its result, or with no `op` a slot that is given.

    `home` is a (base, offset) fixed by the call, and a `mate` must have the slot after this one. An
    instruction on pairs has both halves of each among its operands, and its second result is its mate.
    """

    op: Op | None
    operands: tuple[Node, ...]
    span: Span
    test: Node | None = None
    home: tuple[int, int] | None = None
    line: str = field(default_factory=current_line)
    mate: Node | None = None
    second_of: Node | None = None  # the instruction, if this is a second result

    @property
    def maker(self) -> Node:
        return self.second_of or self

    @property
    def makers(self) -> list[Node]:
        """Of its operands."""
        return [operand.maker for operand in self.operands]

    @property
    def second(self) -> Node | None:
        return self.mate if self.op and self.op.paired else None

    @property
    def values(self) -> tuple[Node, ...]:
        return (self, self.second) if self.second else (self,)

    @property
    def named(self) -> tuple[Node, ...]:
        """The operands that its instruction's word names."""
        return self.operands[:: len(self.values)]

    @property
    def turns(self) -> int:
        return self.op.turns if self.op else 0

    @property
    def unit(self) -> Unit | None:
        return self.op and self.op.unit

    @property
    def reach(self) -> Fraction:
        return max(-self.span[0], self.span[1])


def _either(a: Node, b: Node) -> Span:
    return min(a.span[0], b.span[0]), max(a.span[1], b.span[1])


def sum_span(a: Span, b: Span) -> Span:
    return a[0] + b[0], a[1] + b[1]


def difference_span(a: Span, b: Span) -> Span:
    return a[0] - b[1], a[1] - b[0]


def product_span(a: Span, b: Span) -> Span:
    corners = [x * y / 2**RADIX_HEADROOM * GRAIN for x in a for y in b]
    return Fraction(floor(min(corners)), GRAIN), Fraction(ceil(max(corners)), GRAIN) + 1


def given(stored: Range | None, home: tuple[int, int] | None = None) -> Node:
    return Node(None, (), _span(-stored.bound, stored.bound) if stored else _span(0, ENCODED), home=home)


class Trace:
    """Records instructions; `PrimeTrace` makes a `Field` of it. Equal expressions share one node."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[Any, ...], Node] = {}
        self._constants = [
            Node(None, (), _span(0, min(c, 1)), home=(Base.CONSTANT, c.value)) for c in Constant
        ]
        self._exact = {self.zero(), self.one()}  # values that are one of these two, and not just congruent
        self._opposite: dict[Node, Node] = {}
        self._operations = 0

    def _record(self, key: tuple[Any, ...], node: Node) -> Node:
        self._operations += 1
        if self._operations > MOST_OPERATIONS:
            raise FormulaError(
                f"the formula outgrows the engine's {KERNEL_WORDS} instructions, with over "
                f"{MOST_OPERATIONS:,} operations; Python's loops are unrolled, so use repeat or for_bits"
            )
        return self.nodes.setdefault(key, node)

    def _emit(
        self, op: Op, operands: tuple[Node, ...], span: Span = CANONICAL, test: Node | None = None
    ) -> Node:
        key = (op, frozenset(operands) if op.commutes else operands, test)
        return self._record(key, Node(op, operands, span, test))

    def reduce(self, a: Node) -> Node:
        return self._product(a, self.one())

    def _summable(self, a: Node, b: Node) -> tuple[Node, Node]:
        while a.reach + b.reach >= 2**SLOT_HEADROOM:
            a, b = (self.reduce(a), b) if a.reach >= b.reach else (a, self.reduce(b))
        return a, b

    def zero(self) -> Node:
        return self._constants[Constant.ZERO]

    def one(self) -> Node:
        return self._constants[Constant.ONE]

    def add(self, a: Node, b: Node) -> Node:
        if self.zero() in (a, b):
            return a if b is self.zero() else b
        same = a is b
        a, b = self._summable(a, b)
        a, b = (min(a, b, key=lambda n: n.reach),) * 2 if same else (a, b)
        return self._emit(Op.ADD, (a, b), sum_span(a.span, b.span))

    def subtract(self, a: Node, b: Node) -> Node:
        if b is self.zero():
            return a
        a, b = self._summable(a, b)
        return self._emit(Op.SUB, (a, b), difference_span(a.span, b.span))

    def multiply(self, a: Node, b: Node) -> Node:
        for trivial, other in ((a, b), (b, a)):
            if trivial in (self.zero(), self.one()):
                return other if trivial is self.one() else trivial
        return self._product(a, b)

    def _product(self, a: Node, b: Node) -> Node:
        low, high = product_span(a.span, b.span)
        return self._emit(Op.MUL, (a, b), (Fraction(0) if a is b else low, high))

    def decode(self, integer: Node) -> Node:
        return self._product(integer, self._constants[Constant.R_SQUARED])

    def swap(self, bit: Node, a: Node, b: Node) -> tuple[Node, Node]:
        if bit in self._opposite:
            return self.swap(self._opposite[bit], b, a)
        a, b = self._summable(a, b)
        gap, either = self.subtract(b, a), _either(a, b)
        both = self._emit(Op.CADD, (a, gap), either, bit), self._emit(Op.CSUB, (b, gap), either, bit)
        if {a, b} <= self._exact:
            self._exact.update(both)
        return both

    def quiet_swap(self, bit: Node, a: Node, b: Node, half: int) -> tuple[Node, Node]:
        """The same for two products, in six instructions, of which none adds a negative number by the flag.

        Such a number carries through the whole slot, which one power trace shows. `half` is their place in
        an element of Fp2.
        """
        modulus, either = self._modulus_for(half), _either(a, b)
        gap = self.subtract(self.add(b, modulus), a)
        lifted = self._emit(Op.CADD, (a, gap), (either[0], either[1] + 1), bit)
        first = self._emit(Op.CSUB, (lifted, modulus), either, bit)
        return first, self._emit(Op.SUB, (self.add(a, b), first), either)

    def _modulus_for(self, half: int) -> Node:
        return self._constants[Constant.MODULUS]


class Output(NamedTuple):
    """`node` goes to `home`, which any of `twins` may share. A repeated call finds it again as `carried`."""

    node: Node
    home: tuple[int, int]
    twins: list[Node]
    carried: Node | None


@dataclass
class Traced:
    """One call of the engine. `reserved` are the scratch slots that hold values of other calls."""

    name: str
    nodes: list[Node]
    outputs: list[Output]
    zero: Node
    reserved: frozenset[int]
