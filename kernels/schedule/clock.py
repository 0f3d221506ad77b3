"""When a kernel's instructions issue, on an engine with nothing else to do."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from ...gateware.fp_alu.isa import Timing
from ..ir.trace import Node
from .rules import write_delay

FETCH = 10  # cycles from a call's arrival in an empty queue to its first instruction
LINGER = 2  # the engine stays busy this long after its last result can be used


class Clock:
    """When would this instruction issue, after those so far?"""

    def __init__(self, timing: Timing) -> None:
        self.timing = timing
        self.issued: dict[Node, int] = {}  # in the latest call,
        self.turns: dict[Node, list[int]] = {}  # as are these
        self.now = 0  # the first cycle in which the issue port is free
        self._ready: dict[Node | None, int] = {}
        self._next_turn = 0
        self._lanes, self._places = [0] * timing.lanes, [0] * timing.tracked  # when each is free, in turn
        self._writes: set[int] = set()  # the cycles in which no sum can issue

    def earliest(self, node: Node) -> int:
        cycle = self.now
        for value in (*node.operands, node.test, node):  # its own slot may still await the last call's result
            if (ready := self._ready.get(value, 0)) > cycle:
                cycle = ready
        if node.turns:
            return max(cycle, self._next_turn, self._lanes[0], self._places[0])
        while cycle in self._writes or (node.second and cycle - 1 in self._writes):
            cycle += 1
        return cycle

    def issue(self, node: Node) -> None:
        timing = self.timing
        cycle = self.issued[node] = self.earliest(node)
        self.now, ready = cycle + timing.interval, cycle + timing.add_latency
        if node.turns:
            turns = self.turns[node] = list[int]()
            for _ in range(node.turns):
                turns.append(cycle := max(cycle + bool(turns), self._lanes[0]))
                self._lanes = [*self._lanes[1:], cycle + timing.steps]
            self._next_turn = cycle + timing.interval
            self._writes.update(turn + write_delay(timing) for turn in turns[-len(node.values) :])
            ready = cycle + timing.mul_latency
            self._places = [*self._places[1:], ready]
        self._ready.update(dict.fromkeys(node.values, ready))

    def run(self, order: Iterable[Node]) -> Clock:
        for node in order:
            self.issue(node)
        return self

    @property
    def end(self) -> int:
        """When the last result can be used."""
        return max(self._ready.values())

    def next_call(self, carried: Mapping[Node, Node]) -> Hashable:
        """Starts the kernel again, on the same slots. Returns all that the new call's timing depends on."""
        writers = {x: x for node in self.issued for x in node.values if x.home} | dict(carried)
        self._ready = {value: self._ready[writer] for value, writer in writers.items()}
        now = self.now
        self._writes = {cycle for cycle in self._writes if cycle >= now - 1}
        self.issued, self.turns = {}, {}
        pending = (self._ready.values(), [self._next_turn], self._lanes, self._places)
        writes = tuple(sorted(cycle - now for cycle in self._writes))
        return writes, *(tuple(max(cycle - now, 0) for cycle in cycles) for cycles in pending)


def length(order: Sequence[Node], timing: Timing) -> int:
    """Cycles of one call, from its first issue until its last result can be used."""
    return Clock(timing).run(order).end


def busy_cycles(order: Sequence[Node], timing: Timing, carried: Mapping[Node, Node]) -> Iterator[int]:
    """From a call's arrival until the engine is idle, as it counts them: for one run, for two, and so on."""
    clock = Clock(timing)
    while True:
        yield FETCH + clock.run(order).end + LINGER
        clock.next_call(carried)


def settle(order: Sequence[Node], timing: Timing, carried: Mapping[Node, Node]) -> tuple[Clock, float]:
    """Calls the kernel back to back until its rhythm repeats. Gives the clock, and a call's mean cycles."""
    clock, seen = Clock(timing), dict[Hashable, tuple[int, int]]()
    while (state := clock.run(order).next_call(carried)) not in seen:
        seen[state] = len(seen), clock.now
    calls, cycle = seen[state]
    return clock, (clock.now - cycle) / (len(seen) - calls)


def period(order: Sequence[Node], timing: Timing, carried: Mapping[Node, Node]) -> float:
    return settle(order, timing, carried)[1]


def steady_call(order: Sequence[Node], timing: Timing, carried: Mapping[Node, Node]) -> dict[Node, list[int]]:
    """In a call that follows many others: the cycle of each sum, or of each turn, from the first."""
    clock = settle(order, timing, carried)[0].run(order)
    first = clock.issued[order[0]]
    return {
        node: [at - first for at in clock.turns.get(node, [cycle])] for node, cycle in clock.issued.items()
    }
