"""The quick way to order a kernel's instructions: list scheduling."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from itertools import cycle, islice, product
from typing import NamedTuple

from ...gateware.fp_alu.isa import Timing, Unit
from ..ir.graph import Graph
from ..ir.trace import Node
from .bounds import tails
from .clock import Clock, length, period


class _Rule(NamedTuple):
    patience: float
    lead: int = 0  # the cycles that a product may cost, to go ahead of a sum


RULES = tuple(_Rule(patience, lead) for patience, lead in product((512, 16, 4, 1, 0.5), (0, 2)))
SHAKES, RULES_SHAKEN = 24, 6


def _greedy(graph: Graph, timing: Timing, urgency: dict[Node, float], patience: float) -> list[Node]:
    """Takes the most urgent instruction that can issue next, charging `patience` a cycle for any wait."""
    clock, after = Clock(timing), graph.after()
    missing = {node: len(before) for node, before in graph.before.items()}
    ready = [node for node, count in missing.items() if count == 0]
    while ready:
        node = max(ready, key=lambda node: urgency[node] - patience * clock.earliest(node))
        clock.issue(node)
        ready.remove(node)
        for later in after[node]:
            missing[later] -= 1
            if missing[later] == 0:
                ready.append(later)
    return list(clock.issued)


def _urgencies(graph: Graph, timing: Timing) -> list[dict[Node, float]]:
    """The path to the next call, plus none, some or all of the lanes' time for the products that wait."""
    after, products = graph.after(), dict[Node, set[Node]]()
    for node in reversed(graph.nodes):
        products[node] = {node} if node.unit is Unit.LANE else set()
        products[node].update(*(products[later] for later in after[node]))
    tail, per_product = tails(graph, timing), timing.steps / timing.lanes
    return [
        {
            node: tail[node] + share * per_product * sum(x.turns for x in products[node])
            for node in graph.before
        }
        for share in (0, 0.3, 1)
    ]


def _rank(graph: Graph, timing: Timing, order: list[Node]) -> tuple[float, int]:
    return period(order, timing, graph.carried), length(order, timing)


def candidates(graph: Graph, timing: Timing) -> list[list[Node]]:
    """List schedules under a few rules of priority: the shortest period first, then the shortest length."""
    orders = [
        _greedy(graph, timing, urgency, patience)
        for urgency in _urgencies(graph, timing)
        for patience in (1000, 4, 1, 0.25)
    ]
    return sorted(orders, key=lambda order: _rank(graph, timing, order))


def searched(graph: Graph, timing: Timing, fits: Callable[[list[Node]], object]) -> list[list[Node]]:
    """`candidates`, and in its rank the best order of a longer search among those that `fits` allows.

    The search keeps close to the order written, which staggers like work: one part's sums then run beside the
    next part's products. The less it waits, the more values it holds. Later rounds shake the best so far,
    under the rules that did best at first.
    """
    rng, found = random.Random(0), dict[tuple[float, int], list[Node]]()

    def attempt(base: list[Node], rule: _Rule, shake: float) -> tuple[float, int]:
        urgency = {
            node: rule.lead * rule.patience * (node.unit is Unit.LANE) + shake * rng.random() - place
            for place, node in enumerate(base)
        }
        order = _greedy(graph, timing, urgency, rule.patience)
        rank = _rank(graph, timing, order)
        if fits(order):
            found[rank] = order
        return rank

    rules = sorted(RULES, key=lambda rule: attempt(graph.written, rule, 0))[:RULES_SHAKEN]
    for rule in islice(cycle(rules), SHAKES if found else 0):
        attempt(found[min(found)], rule, len(graph.written) / 16)
    orders = [*candidates(graph, timing), *(found[rank] for rank in sorted(found)[:1])]
    return sorted(orders, key=lambda order: _rank(graph, timing, order))


def _on_demand(graph: Graph) -> list[Node]:
    """Each instruction as late as it can be, just before the first that needs it."""
    order: dict[Node, None] = {}
    stack = [node for node in reversed(graph.written) if any(x.home for x in node.values)]
    while stack:
        if missing := [other for other in graph.before[stack[-1]] if other not in order]:
            stack.append(missing[0])
        else:
            order[stack.pop()] = None
    return list(order)


def frugal(graph: Graph, timing: Timing) -> Iterator[list[Node]]:
    """For when those keep too many values at once: orders ever closer to two that keep few."""
    bases = graph.written, _on_demand(graph)
    for patience in (4, 1, 0.25, 0):
        for base in bases:
            yield _greedy(graph, timing, {node: -place for place, node in enumerate(base)}, patience)
