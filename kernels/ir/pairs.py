"""Instructions on pairs of slots, for an engine that has them.

The trace records a product in Fp2 as its two halves, each with all the operands. `paired` then makes one
instruction of those, and of every two sums that run side by side. The halves of an operand must lie in
neighbouring slots, so it binds them as mates, and copies those that are bound elsewhere.
"""

from __future__ import annotations

from dataclasses import replace

from ...gateware.fp_alu.isa import ON_PAIRS, Base, Op
from ..spill import are_neighbours
from .graph import needed
from .modulus import PrimeTrace
from .trace import Node, Span, Traced, difference_span, product_span, sum_span

Pair = tuple[Node, Node]


class PairTrace(PrimeTrace):
    """A constant half is left to the formula in Fp, in which a zero or a one costs nothing."""

    def multiply2(self, a: Pair, b: Pair) -> Pair | None:
        if any(map(_is_constant, a + b)):
            return None
        if a == b:
            return self.square2(a)
        if found := self.nodes.get((Op.MUL2, b + a, 0)):
            return found, self.nodes[Op.MUL2, b + a, 1]
        (a0, a1), (b0, b1) = ((x.span for x in pair) for pair in (a, b))
        shared = product_span(a1, difference_span(b0, b1))
        rest = product_span(difference_span(a0, a1), b0), product_span(sum_span(a0, a1), b1)
        return self._halves(Op.MUL2, a + b, *(sum_span(shared, span) for span in rest))

    def square2(self, a: Pair) -> Pair | None:
        if any(map(_is_constant, a)):
            return None
        a0, a1 = (x.span for x in a)
        real = product_span(sum_span(a0, a1), difference_span(a0, a1))
        return self._halves(Op.SQR2, a, real, product_span(a1, sum_span(a0, a0)))

    def _modulus_for(self, half: int) -> Node:
        """A copy for each half, so that the two can be a pair."""
        modulus = super()._modulus_for(half)
        return [self._emit(op, (modulus, self.zero()), modulus.span) for op in (Op.ADD, Op.SUB)][half]

    def _halves(self, op: Op, operands: tuple[Node, ...], *spans: Span) -> Pair:
        first, second = (self._record((op, operands, n), Node(op, operands, x)) for n, x in enumerate(spans))
        first.mate, second.second_of = second, first
        return first, second


def _is_constant(node: Node) -> bool:
    return node.home is not None and node.home[0] == Base.CONSTANT


class _Pairing:
    """`nodes` are in a valid order, and stay so."""

    def __init__(self, traced: Traced) -> None:
        self.nodes, self._zero = needed(traced), traced.zero
        self._first = {node.mate: node for node in self.nodes if node.mate}  # of each mate
        self._copies: dict[Pair, Pair] = {}

    def bind(self, first: Node, second: Node) -> bool:
        """Whether the two are neighbours, or can be made so."""
        if first.home and second.home:
            return are_neighbours(first.home, second.home) and not _is_constant(first)
        if first is not second and self._is_free(first) and self._is_free(second):
            first.mate, self._first[second] = second, first
        return first.mate is second

    def _is_free(self, node: Node) -> bool:
        return bool(node.op and not node.mate and node not in self._first)

    def bind_factors(self) -> None:
        for node in [node for node in self.nodes if node.second]:
            pairs = zip(node.operands[::2], node.operands[1::2], strict=True)
            node.operands = tuple(x for pair in pairs for x in self._neighbours(pair, node))
            assert node.second
            node.second.op, node.second.operands = None, ()

    def _neighbours(self, pair: Pair, reader: Node) -> Pair:
        if not self.bind(*pair) and pair not in self._copies:
            first, second = (Node(Op.ADD, (x, self._zero), x.span, line=reader.line) for x in pair)
            self.bind(first, second)
            self._copies[pair], at = (first, second), self.nodes.index(reader)
            self.nodes[at:at] = first, second
        return self._copies.get(pair, pair)

    def bind_terms(self) -> None:
        """Two mates that are like sums want their terms to be mates too."""
        for node in reversed(self.nodes):
            if node.mate and _are_alike(node, node.mate):
                self._bind_operands(node, node.mate)

    def _bind_operands(self, first: Node, second: Node) -> bool:
        return all(self.bind(x, y) for x, y in zip(first.operands, second.operands, strict=True))

    def join_sums(self) -> None:
        """A second half moves up to its first, if its own terms are made by then."""
        sums: dict[tuple[object, ...], Node] = {}
        for node in self.nodes:
            sums.setdefault((node.op, node.test, *(x.home or x for x in node.operands)), node)
        order, made = dict.fromkeys(self.nodes), set[Node]()
        for node in self.nodes:
            if node not in order:
                continue
            beside = (x.mate or (x.home and (x.home[0], x.home[1] + 1)) for x in node.operands)
            second = node.mate or sums.get((node.op, node.test, *beside))
            if (
                second
                and _are_alike(node, second)
                and second not in made
                and all(x in made or x.home for x in second.operands)
                and self._bind_operands(node, second)
                and self.bind(node, second)
            ):
                assert node.op
                node.op, node.operands = (
                    ON_PAIRS[node.op],
                    sum(zip(node.operands, second.operands, strict=True), ()),
                )
                second.op, second.operands, second.test, second.second_of = None, (), None, node
                del order[second]
            made.update(node.values)
        self.nodes = list(order)


def _are_alike(first: Node, second: Node) -> bool:
    return first.op in ON_PAIRS and (first.op, first.test) == (second.op, second.test)


def paired(traced: Traced) -> Traced:
    pairing = _Pairing(traced)
    pairing.bind_factors()
    for first, second in zip(traced.outputs, traced.outputs[1:], strict=False):
        if (
            are_neighbours(first.home, second.home)
            and _are_alike(first.node, second.node)
            and first.home[1] % 2 == 0
        ):
            pairing.bind(first.node, second.node)
    pairing.bind_terms()
    pairing.join_sums()
    return replace(traced, nodes=pairing.nodes)
