"""Formula → trace → order → slots → instruction words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ..gateware.fp_alu import isa
from ..gateware.fp_alu.isa import Base, Timing
from . import spill
from .ir.graph import Graph, build_graph, needed
from .ir.trace import Node, Traced
from .mistakes import FormulaError
from .schedule import clock
from .schedule.bounds import least_period
from .schedule.listing import candidates, frugal, searched
from .schedule.rules import occupancy
from .schedule.stored import Schedules


@dataclass(frozen=True)
class Compiled:
    name: str
    graph: Graph
    order: tuple[Node, ...]
    words: tuple[int, ...]
    solved: bool  # the order is the solver's, not the list scheduler's
    schedules: Schedules | None
    arguments: tuple[int, ...]
    spilled: int  # slots

    @property
    def products(self) -> int:
        return sum(node.turns for node in self.order)

    def latency(self, timing: Timing) -> int:
        """Cycles from the first issue until the last result can be used, on an idle engine."""
        return clock.length(self.order, timing)

    def period(self, timing: Timing) -> float:
        """Cycles a call, when calls follow one another in place on an idle engine."""
        return clock.period(self.order, timing, self.graph.carried)

    def bound(self, timing: Timing) -> int:
        """A period that no order can beat: the solver's proof if one is stored, or else a simple count."""
        found = self.schedules and self.schedules.find(self.graph, timing)
        return found[1] if found else least_period(self.graph, timing)

    def occupancy(self, timing: Timing) -> float:
        return occupancy(self.order, timing)


def _taken(free: list[int], count: int) -> tuple[int, ...] | None:
    """One or two of the `free` slots: the queue's own that has been free for longest, or else the lowest."""
    groups: list[tuple[int, ...]] = [(slot,) for slot in free]
    if count == 2:
        places = [[(Base.SCRATCH, x) for x in (slot, slot ^ 1)] for slot in free if slot ^ 1 in free]
        groups = [(x[1], y[1]) for x, y in places if spill.are_neighbours(x, y)]
    return next((group for group in groups if group[0] < isa.SCRATCH_SLOTS), min(groups, default=None))


def _place(order: list[Node], reserved: frozenset[int], most: int) -> dict[Node, spill.Place] | Node:
    """One of `most` slots for every value, or else the first that finds none. Its last read frees a slot."""
    last_read = {operand: node for node in order for operand in node.operands}
    mates = {x: (node, node.mate) for node in order if node.mate for x in (node, node.mate)}
    for node in order:  # a half that nothing reads lasts as long as the other
        for value in node.values if node.second else ():
            last_read.setdefault(value, last_read.get(node) or last_read.get(node.second or node) or node)
    free, slots = [slot for slot in range(most) if slot not in reserved], {}
    dying: dict[Node, list[Node]] = {}
    for value, reader in last_read.items():
        dying.setdefault(reader, []).append(value)
    for node in order:
        slots.update({x: x.home for x in (*node.operands, *node.values) if x.home})
        free += [slots[value][1] for value in dying.get(node, ()) if not value.home]
        if node in last_read and node not in slots:
            values = mates.get(node, (node,))
            if not (taken := _taken(free, len(values))):
                return node
            slots.update((value, (Base.SCRATCH, slot)) for value, slot in zip(values, taken, strict=True))
            free = [slot for slot in free if slot not in taken]
    return slots


def allocate(order: list[Node], reserved: frozenset[int] = frozenset()) -> dict[Node, spill.Place] | None:
    """A slot for every value, or None if the scratch slots run out."""
    slots = _place(order, reserved, isa.SCRATCH_SLOTS)
    return None if isinstance(slots, Node) else slots


def too_many_values(name: str, most: int, line: str) -> FormulaError:
    return FormulaError(f"{name} needs more than {most} values at once here; split it", line)


def too_long(name: str, line: str) -> FormulaError:
    cause = f"{name} outgrows the engine's {isa.KERNEL_WORDS} instructions"
    return FormulaError(f"{cause}; Python's loops are unrolled, so use repeat or for_bits", line)


def _encode(node: Node, slots: dict[Node, spill.Place]) -> int:
    assert node.op
    values = (node, *node.named) if "d" in node.op.operands else node.named
    operands = {
        name: isa.OPERAND.pack(base=slots[value][0], offset=slots[value][1])
        for name, value in zip(node.op.operands, values, strict=True)
    }
    return isa.INSTRUCTION.pack(op=node.op.code, **operands)


def _orders(
    traced: Traced, graph: Graph, timing: Timing, schedules: Schedules | None, hot: bool
) -> Iterator[tuple[list[Node], bool]]:
    """The best first, and whether it is the solver's."""
    if schedules and (found := schedules.find(graph, timing)):
        yield found[0], True
    listed = (
        searched(graph, timing, lambda o: allocate(o, traced.reserved)) if hot else candidates(graph, timing)
    )
    for order in chain(listed, frugal(graph, timing)):
        yield order, False


def _choose(
    traced: Traced, graph: Graph, timing: Timing, schedules: Schedules | None, hot: bool
) -> tuple[list[Node], dict[Node, spill.Place], bool]:
    """The best order that keeps to the scratch slots; or else the quickest, at a price for what it spills."""
    spilling = []
    for order, is_stored in _orders(traced, graph, timing, schedules, hot):
        if slots := allocate(order, traced.reserved):
            return order, slots, is_stored
        if not isinstance(placed := _place(order, traced.reserved, spill.MOST_VALUES), Node):
            spilling.append((order, placed, is_stored))
    if not spilling:
        assert isinstance(placed, Node)
        raise too_many_values(traced.name, spill.MOST_VALUES, placed.line)

    def price(order: list[Node], slots: dict[Node, spill.Place]) -> int:
        calls = sum(1 for _ in spill.cut(order, slots))
        return clock.length(order, timing) + timing.mul_latency * (calls + spill.count(slots) // 2)

    return min(spilling, key=lambda choice: price(*choice[:2]))


def compile_calls(traced: Traced, timing: Timing, schedules: Schedules | None, hot: bool) -> list[Compiled]:
    """One call, unless it spills and has no argument to spare."""
    if len(needed(traced)) > isa.KERNEL_WORDS:
        raise too_long(traced.name, needed(traced)[isa.KERNEL_WORDS].line)
    graph = build_graph(traced)
    order, slots, solved = _choose(traced, graph, timing, schedules, hot)
    return [
        Compiled(
            traced.name,
            graph if nodes == order else graph.among(nodes),
            tuple(nodes),
            tuple(_encode(node, places) for node in nodes),
            solved,
            schedules,
            arguments,
            spill.count(slots),
        )
        for nodes, arguments, places in spill.cut(order, slots)
    ]
