"""From a trace to the instructions that are needed, and every rule about their order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from ...gateware.fp_alu.isa import Op, Unit
from ..spill import are_neighbours
from .trace import Node, Output, Traced


@dataclass(eq=False)
class Graph:
    """`before` lists, for each instruction, those that must issue earlier. Its keys are in a valid order.

    `carried` gives, for a kernel repeated in place, the result that leaves each input to the next call.
    `written` is the order that the formula itself has.
    """

    before: dict[Node, list[Node]]
    carried: dict[Node, Node] = field(default_factory=dict)
    written: list[Node] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return list(self.before)

    @property
    def products(self) -> list[Node]:
        return [node for node in self.before if node.unit is Unit.LANE]

    def allows(self, order: list[Node]) -> bool:
        place = {node: number for number, node in enumerate(order)}
        return all(place[other] < place[node] for node, earlier in self.before.items() for other in earlier)

    def readers(self, value: Node) -> list[Node]:
        return [node for node in self.before if value in node.operands]

    def after(self) -> dict[Node, list[Node]]:
        later: dict[Node, list[Node]] = {node: [] for node in self.before}
        for node, earlier in self.before.items():
            for other in earlier:
                later[other].append(node)
        return later

    def among(self, order: list[Node]) -> Graph:
        """Of a stretch of a valid order, which runs as a call of its own."""
        inside = set(order)
        return Graph({node: [other for other in self.before[node] if other in inside] for node in order})

    def admit(self, node: Node) -> Node:
        self.before[node] = [maker for maker in dict.fromkeys(node.makers) if maker.op]
        return node

    def try_order(self, earlier: list[Node], node: Node) -> bool:
        """Puts `node` after all of `earlier`, if the other rules allow it."""
        wanted = list(dict.fromkeys(self.before[node] + [other for other in earlier if other is not node]))
        try:
            TopologicalSorter({**self.before, node: wanted}).prepare()
        except CycleError:
            return False
        self.before[node] = wanted
        return True


def needed(traced: Traced) -> list[Node]:
    live = {output.node.maker for output in traced.outputs}
    for node in reversed(traced.nodes):
        if node in live:
            live.update(node.makers, [node.test] if node.test else [])
    return [node for node in traced.nodes if node in live]


def _groups(outputs: list[Output]) -> Iterator[list[Output]]:
    """Each by itself, or with its mate if that goes to the next slot."""
    left = outputs[::-1]
    while left:
        first = left.pop()
        together = left and first.node.mate is left[-1].node and are_neighbours(first.home, left[-1].home)
        yield [first, left.pop()] if together else [first]


def build_graph(traced: Traced) -> Graph:
    graph = Graph({})

    # There is one flag, so a test runs just ahead of its users, and again if another came between.
    tested, flag, users = None, None, list[Node]()
    for node in needed(traced):
        if node.op and node.op.sets_flag:
            continue
        if node.test and node.test is not tested:
            tested, flag = node.test, graph.admit(replace(node.test))
            graph.before[flag] += users
            users = []
        graph.admit(node)
        if node.test and flag:
            node.test = flag
            graph.before[node].append(flag)
            users.append(node)

    # An output may share its slots with an input, so it is written after that input's last use.
    def follows_readers(node: Node, output: Output) -> bool:
        readers = [reader for twin in output.twins for reader in graph.readers(twin)]
        return not node.home and graph.try_order(readers, node.maker)

    mated = {x for node in graph.before if node.mate for x in (node, node.mate)}
    for group in _groups(traced.outputs):
        nodes = [output.node for output in group]
        is_direct = (len(nodes) == 2 or nodes[0] not in mated) and all(map(follows_readers, nodes, group))
        for node, output in zip(nodes, group, strict=True):
            while not is_direct and (node is output.node or not follows_readers(node, output)):
                node = graph.admit(Node(Op.ADD, (node, traced.zero), node.span, line=node.line))
            node.home = output.home
            if output.carried:
                graph.carried[output.carried] = node

    order = TopologicalSorter(graph.before).static_order()
    return Graph({node: graph.before[node] for node in order}, graph.carried, graph.nodes)
