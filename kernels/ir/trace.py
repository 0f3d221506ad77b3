"""Runs a formula on symbols, to get its engine instructions and the range of every value.

An element x is held as any integer congruent to x · R, in two's complement. Sums are left unreduced. A
range is in units of M, and a product brings it back near [0, 1]; where a sum would overflow its slot, or
an output would exceed what its type allows, the trace multiplies by one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple, cast

from ...gateware.fp_alu import Shape
from ...gateware.fp_alu.isa import KERNEL_WORDS, RADIX_HEADROOM, SLOT_HEADROOM, Base, Op, Unit
from ..field import Bit, Field, Range, Value
from ..field.fields import RUNNING, setting
from ..field.signature import Signature, assemble, conform, flatten, layout
from ..mistakes import FormulaError, current_line, def_line, located, return_line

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


def constant_values(modulus: int, radix: int) -> list[int]:
    return [0, radix % modulus, radix**2 % modulus, 1, modulus]


def field_constants(modulus: int, shape: Shape) -> list[int]:
    """What `engine_open` puts in the first slots: each Constant, and then (M + 1) / 2^z."""
    return [*constant_values(modulus, shape.radix(modulus)), (modulus + 1) >> shape.z]


def _span(low: int, high: int) -> Span:
    return Fraction(low), Fraction(high)


CANONICAL = _span(0, 1)


@dataclass(eq=False)
class Node:
    """An instruction, or with no `op` a slot that is given. `home` is a (base, offset) fixed by the call."""

    op: Op | None
    operands: tuple[Node, ...]
    span: Span
    test: Node | None = None
    home: tuple[int, int] | None = None
    line: str = field(default_factory=current_line)

    @property
    def unit(self) -> Unit | None:
        return self.op and self.op.unit

    @property
    def reach(self) -> Fraction:
        return max(-self.span[0], self.span[1])


def given(stored: Range | None, home: tuple[int, int] | None = None) -> Node:
    return Node(None, (), _span(-stored.bound, stored.bound) if stored else _span(0, ENCODED), home=home)


class Trace:
    """Records instructions; `PrimeTrace` makes a `Field` of it. Equal expressions share one node."""

    def __init__(self, schoolbook: bool = False) -> None:
        self.schoolbook = schoolbook  # see Fp2.__mul__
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

    def copy(self, a: Node) -> Node:
        node = Node(Op.ADD, (a, self.zero()), a.span)
        return self._record((node,), node)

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
        return self._emit(Op.ADD, (a, b), (a.span[0] + b.span[0], a.span[1] + b.span[1]))

    def subtract(self, a: Node, b: Node) -> Node:
        if b is self.zero():
            return a
        a, b = self._summable(a, b)
        return self._emit(Op.SUB, (a, b), (a.span[0] - b.span[1], a.span[1] - b.span[0]))

    def multiply(self, a: Node, b: Node) -> Node:
        for trivial, other in ((a, b), (b, a)):
            if trivial in (self.zero(), self.one()):
                return other if trivial is self.one() else trivial
        return self._product(a, b)

    def _product(self, a: Node, b: Node) -> Node:
        corners = [x * y / 2**RADIX_HEADROOM * GRAIN for x in a.span for y in b.span]
        low, high = 0 if a is b else floor(min(corners)), ceil(max(corners))
        return self._emit(Op.MUL, (a, b), (Fraction(low, GRAIN), Fraction(high, GRAIN) + 1))

    def decode(self, integer: Node) -> Node:
        return self._product(integer, self._constants[Constant.R_SQUARED])

    def _least(self, a: Node, factor: Node) -> Node:
        """a · factor / R, which must lie in [0, M], with M taken to zero."""
        value, modulus = self._emit(Op.MUL, (a, factor)), self._constants[Constant.MODULUS]
        return self._emit(Op.CSUB, (value, modulus), test=self._emit(Op.EQ, (value, modulus)))

    def encode(self, a: Node) -> Node:
        return self._least(a, self._constants[Constant.UNIT])

    def _residue(self, a: Node) -> Node:
        """An integer that is zero exactly when the element is."""
        raise NotImplementedError

    def is_zero(self, a: Node) -> Node:
        test = self._emit(Op.EQ, (a if a in self._exact else self._residue(a), self.zero()))
        if a.test and a.op is Op.CADD and a.operands == (self.zero(), self.one()):
            self._opposite[test] = a.test
        return test

    def bit(self, integer: Node) -> Node:
        return self._emit(Op.BIT, (integer,))

    def select(self, bit: Node, if_set: Node, if_clear: Node) -> Node:
        return self.swap(bit, if_clear, if_set)[0]

    def swap(self, bit: Node, a: Node, b: Node) -> tuple[Node, Node]:
        if bit in self._opposite:
            return self.swap(self._opposite[bit], b, a)
        a, b = self._summable(a, b)
        gap, either = self.subtract(b, a), (min(a.span[0], b.span[0]), max(a.span[1], b.span[1]))
        both = self._emit(Op.CADD, (a, gap), either, bit), self._emit(Op.CSUB, (b, gap), either, bit)
        if {a, b} <= self._exact:
            self._exact.update(both)
        return both

    def quiet_swap(self, bit: Node, a: Node, b: Node) -> tuple[Node, Node]:
        """The same for two products, in six instructions, of which none adds a negative number by the flag.

        Such a number carries through the whole slot, which one power trace shows.
        """
        modulus, either = (
            self._constants[Constant.MODULUS],
            (min(a.span[0], b.span[0]), max(a.span[1], b.span[1])),
        )
        gap = self.subtract(self.add(b, modulus), a)
        lifted = self._emit(Op.CADD, (a, gap), (either[0], either[1] + 1), bit)
        first = self._emit(Op.CSUB, (lifted, modulus), either, bit)
        return first, self._emit(Op.SUB, (self.add(a, b), first), either)

    def _bit_as_integer(self, bit: Node) -> Node:
        return self._emit(Op.CADD, (self.zero(), self._constants[Constant.UNIT]), test=bit)

    def _integer_as_bit(self, integer: Node) -> Node:
        return self._emit(Op.LT, (self.zero(), integer))

    def _is_fresh(self, node: Node) -> bool:
        """It is an instruction of the call being traced, and so can write where we choose."""
        return node.op is not None

    def store(self, value: Value, stored: Range | None) -> Node:
        """An instruction whose result is `value` as a slot holds it between calls."""
        node: Node = self._bit_as_integer(value.value) if isinstance(value, Bit) else value.value
        while stored and node.reach > stored.bound:
            node = self.reduce(node)
        return node if self._is_fresh(node) else self.copy(node)

    def fetch(self, kind: type[Value], node: Node) -> Value:
        return kind(cast(Field, self), self._integer_as_bit(node) if kind is Bit else node)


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
    signature: Signature
    nodes: list[Node]
    outputs: list[Output]
    zero: Node
    reserved: frozenset[int] = frozenset()


def trace_formula(formula: Callable[..., Any], recorder: Trace) -> Traced:
    field, signature = cast(Field, recorder), Signature.of(formula)
    slots = [
        [(stored, (Base.ARGUMENT + argument, offset)) for offset, stored in enumerate(layout(kind), first)]
        for kind, (argument, first) in zip(signature.arguments, signature.places, strict=True)
    ]
    inputs = [[given(*slot) for slot in argument] for argument in slots[len(signature.outputs) :]]

    def symbolic(kind: Any, nodes: list[Node]) -> Any:
        remaining = iter(nodes)
        value = assemble(kind, lambda leaf: recorder.fetch(leaf, next(remaining)))
        return conform(kind, value, field, def_line(formula))

    with setting(RUNNING, recorder), located():
        result = formula(*map(symbolic, signature.inputs.values(), inputs))
    values = flatten(conform(signature.result, result, field, return_line(formula)))
    outputs = []
    for number in range(len(signature.outputs)):
        fed = signature.feedback.get(number)
        for offset, (stored, home) in enumerate(slots[number]):
            twins = [inputs[twin][offset] for twin in signature.twins(number)]
            carried = None if fed is None else inputs[fed][offset]
            outputs.append(Output(recorder.store(next(values), stored), home, twins, carried))
    return Traced(formula.__name__, signature, list(recorder.nodes.values()), outputs, recorder.zero())
