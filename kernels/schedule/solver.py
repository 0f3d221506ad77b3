"""Seeks the order with the shortest period, and proves a bound on it, with OR-Tools' CP-SAT.

Effort is counted in moves and in the solver's deterministic time, so the result never depends on the
machine's speed. Only `litesike schedule --solve` imports this.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Mapping

from ortools.sat.python import cp_model

from ...gateware.fp_alu.isa import Timing
from ..compiler import allocate
from ..ir.graph import Graph
from ..ir.trace import Node
from .bounds import heads, least_period, tails
from .clock import period, steady_call
from .listing import candidates
from .rules import gap, last_turn, latency, write_delay

# One worker keeps the search deterministic. Were the solver to catch Ctrl-C, half a search would be stored.
COMMON = {
    "num_workers": 1,
    "catch_sigint_signal": False,
    "cp_model_probing_level": 0,
    "linearization_level": 0,
}
# A Boolean for each pair of instructions settles most kernels at once, but is too heavy for the longest.
PAIRWISE = {
    "max_deterministic_time": 4.0,
    "use_overload_checker_in_cumulative": True,
    "use_timetable_edge_finding_in_cumulative": True,
}
LIGHT = {
    "max_deterministic_time": 1.5,
    "cp_model_presolve": False,
    "use_disjunctive_constraint_in_cumulative": False,
    "max_size_to_create_precedence_literals_in_disjunctive": 0,
}


def _model(
    graph: Graph, timing: Timing, least: int, most: int, hint: dict[Node, list[int]]
) -> tuple[cp_model.CpModel, dict[Node, cp_model.IntVar]]:
    """All calls are timed alike, and each starts `repeat` cycles after the last.

    An instruction may idle here, though the engine would issue it at once: so this can flatter an order,
    but never rules one out. Nor is there a limit here to the products under way.
    """
    model, head, tail = cp_model.CpModel(), heads(graph, timing, graph.nodes), tails(graph, timing)

    def variable(low: int, high: int, guess: int) -> cp_model.IntVar:
        made = model.new_int_var(low, high, "")
        model.add_hint(made, guess)
        return made

    def busy(starts: Iterable[cp_model.LinearExprT], cycles: int) -> list[cp_model.IntervalVar]:
        return [model.new_fixed_size_interval_var(start, cycles, "") for start in starts]

    repeat = variable(least, most, most)
    cycle = {node: variable(head[node], most - tail[node], hint[node][0]) for node in graph.before}
    turns = {node: [cycle[node]] for node in graph.products}
    for node, its in turns.items():
        for guess in hint[node][1:]:
            its.append(variable(head[node], most + node.turns * timing.steps, guess))
            model.add(its[-1] > its[-2])

    def usable(node: Node) -> cp_model.LinearExprT:
        return turns[node][-1] + timing.mul_latency if node.turns else cycle[node] + timing.add_latency

    for node, earlier in graph.before.items():
        model.add(cycle[node] + tail[node] <= repeat)
        for other in earlier:
            model.add(cycle[node] >= cycle[other] + gap(other, node, timing))
            if other in node.makers:
                model.add(cycle[node] >= usable(other))
        for output in (graph.carried[given] for given in node.operands if given in graph.carried):
            model.add(cycle[node] + repeat >= usable(output.maker))

    # The last call's late products still hold a lane, and the adder.
    calls = [*turns.items()]
    for node, its in turns.items():
        if tail[node] < latency(node, timing):
            calls.append((node, [variable(-most, 3 * timing.steps, guess - most) for guess in hint[node]]))
            for late, turn in zip(calls[-1][1], its, strict=True):
                model.add(late == turn - repeat)

    model.add_no_overlap(busy(cycle.values(), timing.interval))
    held = [turn for _, its in calls for turn in its]
    model.add_cumulative(busy(held, timing.steps), [1] * len(held), timing.lanes)
    if any(node.turns > 1 for node in turns):
        spans = []
        for node, its in calls:
            size = model.new_int_var(last_turn(node, timing) + timing.interval, most + 3 * timing.steps, "")
            spans.append(model.new_interval_var(its[0], size, its[-1] + timing.interval, ""))
        model.add_no_overlap(spans)
    writes = [turn + write_delay(timing) for node, its in calls for turn in its[-len(node.values) :]]
    writes += [at - half for node, at in cycle.items() if not node.turns for half in range(len(node.values))]
    model.add_no_overlap(busy(writes, 1))
    model.minimize(repeat)
    return model, cycle


class _Search:
    """The best order so far, as the engine would really run it, and a bound."""

    def __init__(self, graph: Graph, timing: Timing) -> None:
        self.graph, self.timing, self.random = graph, timing, random.Random(0)
        self.order, self.period, self.bound = graph.nodes, math.inf, least_period(graph, timing)
        for order in reversed(candidates(graph, timing)):
            self.offer(order)

    def offer(self, order: list[Node]) -> None:
        """A tie wins, which lets a search cross level ground."""
        cycles = period(order, self.timing, self.graph.carried)
        if cycles <= self.period and allocate(order):
            self.order, self.period = order, cycles

    def shuffle(self, moves: int) -> None:
        """Moves one instruction at a time: a head start for the solver, and a mend for what it flatters."""
        after = self.graph.after()
        for _ in range(moves):
            if self.period <= self.bound:
                return
            order = list(self.order)
            node = order.pop(old := self._below(len(order)))
            first = max((order.index(other) + 1 for other in self.graph.before[node]), default=0)
            last = min(map(order.index, after[node]), default=len(order))
            order.insert(new := first + self._below(last - first + 1), node)
            if new != old:
                self.offer(order)

    def _below(self, limit: int) -> int:
        """Python promises the same numbers in every release for random() alone."""
        return int(self.random.random() * limit)

    def constrain(self, settings: Mapping[str, object]) -> None:
        if self.period <= self.bound:
            return
        hint = steady_call(self.order, self.timing, self.graph.carried)
        model, cycle = _model(self.graph, self.timing, self.bound, math.ceil(self.period), hint)
        offer = self.offer

        class Offer(cp_model.CpSolverSolutionCallback):
            def on_solution_callback(self) -> None:
                offer(sorted(cycle, key=lambda node: self.value(cycle[node])))

        solver = cp_model.CpSolver()
        for name, value in {**COMMON, **settings}.items():
            setattr(solver.parameters, name, value)
        if solver.solve(model, Offer()) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            self.bound = max(self.bound, min(round(solver.best_objective_bound), math.floor(self.period)))


def solve(graph: Graph, timing: Timing) -> tuple[list[Node], int]:
    """The best order found, and a period that no order can beat."""
    search, moves = _Search(graph, timing), len(graph.before) ** 2 // 2
    for settings in (PAIRWISE, LIGHT):
        search.shuffle(moves)
        search.constrain(settings)
    search.shuffle(moves)
    return search.order, search.bound
