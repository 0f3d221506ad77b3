"""A period that no order of a kernel's instructions can beat, by counting alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...gateware.fp_alu.isa import Timing
from ..ir.graph import Graph
from ..ir.trace import Node
from .rules import gap, latency, occupancy


def heads(graph: Graph, timing: Timing, starts: Iterable[Node]) -> dict[Node, int]:
    """The longest path from any of `starts` to each instruction that must follow one."""
    head = dict.fromkeys(starts, 0)
    for node, earlier in graph.before.items():
        if paths := [head[other] + gap(other, node, timing) for other in earlier if other in head]:
            head[node] = max(paths)
    return head


def tails(graph: Graph, timing: Timing) -> dict[Node, int]:
    """The longest path from each instruction to the first one of the next call."""
    tail = dict.fromkeys(graph.before, timing.interval)
    for node, earlier in reversed(graph.before.items()):
        for other in earlier:
            tail[other] = max(tail[other], gap(other, node, timing) + tail[node])
    return tail


def least_period(graph: Graph, timing: Timing) -> int:
    head, tail = heads(graph, timing, graph.nodes), tails(graph, timing)

    def crowds(users: list[tuple[int, int]], size: int, cycles: int) -> Iterator[int]:
        """Any group that shares `size` units needs its least head, then its turns, then its least tail."""
        for start in {early for early, _ in users}:
            group = sorted((rest for early, rest in users if early >= start), reverse=True)
            yield max(start + ahead // size * cycles + rest for ahead, rest in enumerate(group))

    # A product's later turns may come after the next call has begun.
    issues = [(head[node], tail[node]) for node in graph.before]
    turns = [(head[node], tail[node]) for node in graph.products]

    def loops() -> Iterator[int]:
        """What one call hands to the next must come all the way round."""
        for given, value in graph.carried.items():
            output = value.maker
            yield heads(graph, timing, [output, *graph.readers(given)])[output] + latency(output, timing)

    crowded = *crowds(issues, 1, timing.interval), *crowds(turns, timing.lanes, timing.steps)
    return max(int(occupancy(graph.nodes, timing)), *crowded, *loops())
