"""Traces a formula with loops. The engine repeats only whole calls, so each loop cuts it into parts."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, cast

from ...gateware.fp_alu.isa import Op
from ..field import Bit, Field, Fp, Range, Value
from ..field.fields import Step, T
from ..field.signature import STORED, flatten
from ..mistakes import FormulaError
from .trace import Constant, Node, Trace, given

KEPT_FROM_A_LOOP = "a value was kept from inside a loop; return it in the loop's state"


@dataclass(eq=False)
class Part:
    """Instructions with no loop among them. Parts are numbered in the order written."""

    number: int
    within: tuple[Loop, ...]
    nodes: dict[tuple[Any, ...], Node] = field(default_factory=dict)


@dataclass(eq=False)
class Loop:
    """`times` and `start` are as for `Field.loop`. `last` is the number of its last part."""

    times: int | None
    start: int
    body: list[Part | Loop] = field(default_factory=list)
    last: int = 0


@dataclass(eq=False)
class State:
    """A slot of a loop's state: `first` fills it and `next` refills it. It is read `inside` and `after`."""

    first: Node
    next: Node
    inside: Node
    after: Node


class LoopTrace(Trace):
    """`bits` is how many an Integer has for the index to name."""

    def __init__(self, bits: int) -> None:
        super().__init__()
        self.bits = bits
        self.body: list[Part | Loop] = []
        self.parts: list[Part] = []
        self.owners: dict[Node, Part] = {}
        self.states: dict[Node, State] = {}  # by `inside` and by `after`
        self._computed: dict[Hashable, Any] = {}
        self._begin(())

    def _begin(self, within: tuple[Loop, ...]) -> None:
        self._part = Part(len(self.parts), within)
        self.nodes = self._part.nodes
        self.parts.append(self._part)
        (within[-1].body if within else self.body).append(self._part)

    def _can_read(self, node: Node) -> bool:
        """It was not made inside a loop that has ended."""
        return node not in self.owners or set(self.owners[node].within) <= set(self._part.within)

    def _require_readable(self, *nodes: Node) -> None:
        if not all(map(self._can_read, nodes)):
            raise FormulaError(KEPT_FROM_A_LOOP)

    def _record(self, key: tuple[Any, ...], node: Node) -> Node:
        self._require_readable(*node.operands)
        if node.test:
            node.test = self._tested_here(node.test)
        node = super()._record(key, node)
        self.owners[node] = self._part
        return node

    def _tested_here(self, test: Node) -> Node:
        """The flag does not outlast a call, so an earlier part leaves its test's result in a slot."""
        self._require_readable(test)
        here, owner = self._part, self.owners[test]
        if owner is here:
            return test
        self._part, self.nodes = owner, owner.nodes
        integer = self._bit_as_integer(test)
        self._part, self.nodes = here, here.nodes
        return self._integer_as_bit(integer)

    def _bit_as_integer(self, bit: Node) -> Node:
        return self._emit(Op.CADD, (self.zero(), self._constants[Constant.UNIT]), test=bit)

    def _integer_as_bit(self, integer: Node) -> Node:
        return self._emit(Op.LT, (self.zero(), integer))

    def store(self, value: Value, stored: Range | None) -> Node:
        """An instruction of this part, whose result is `value` as a slot holds it between calls."""
        node: Node = self._bit_as_integer(value.value) if isinstance(value, Bit) else value.value
        while stored and node.reach > stored.bound:
            node = self.reduce(node)
        if node.op and self.owners[node] is self._part:
            return node
        copy = Node(Op.ADD, (node, self.zero()), node.span)
        return self._record((copy,), copy)

    def fetch(self, kind: type[Value], node: Node) -> Value:
        return kind(cast(Field, self), self._integer_as_bit(node) if kind is Bit else node)

    def bit(self, integer: Node) -> Node:
        for loop in self._part.within[-1:]:
            if loop.start + (loop.times or 0) > self.bits:
                raise FormulaError(f"an Integer has only {self.bits} bits on this engine")
        return self._emit(Op.BIT, (integer,))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._computed or not all(
            self._can_read(x.value) for x in flatten(self._computed[key])
        ):
            self._computed[key] = compute()
        return self._computed[key]

    def loop(self, times: int | None, step: Step, state: list[Value], start: int = 0) -> list[Value]:
        ranges = [STORED if isinstance(value, Fp) else None for value in state]

        def slots() -> tuple[list[Node], list[Value]]:
            nodes = [given(stored) for stored in ranges]
            self.owners.update(dict.fromkeys(nodes, self._part))
            return nodes, [self.fetch(type(value), node) for value, node in zip(state, nodes, strict=True)]

        firsts = list(map(self.store, state, ranges))
        outside, loop = self._part.within, Loop(times, start)
        (outside[-1].body if outside else self.body).append(loop)
        self._begin((*outside, loop))
        insides, values = slots()
        nexts = [
            inside if value.value is inside else self.store(value, stored)
            for value, stored, inside in zip(step(values), ranges, insides, strict=True)
        ]
        loop.last = self._part.number
        self._begin(outside)
        afters, values = slots()
        for slot in map(State, firsts, nexts, insides, afters):
            self.states[slot.inside] = self.states[slot.after] = slot
        return values
