"""The supersingular isogeny graphs of a small prime, from the modular polynomials and not from any walk."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement

from ....kernels.field import Fp2
from ..bases import Pair, element, parts
from ..params import ParameterSet

LARGEST_PRIME = 3000  # there are about p / 12 vertices
STRATEGY_FILE, GRAPH_FILE = "strategy.svg", "graph.svg"

# Φ(j, k) is zero where an isogeny of that degree joins j and k. Row m has its coefficients of j^m · k^n.
_MODULAR = {
    2: (
        (-157464000000000, 8748000000, -162000, 1),
        (8748000000, 40773375, 1488),
        (-162000, 1488, -1),
        (1,),
    ),
    3: (
        (0, 1855425871872000000000, 452984832000000, 36864000, 1),
        (1855425871872000000000, -770845966336000000, 8900222976000, -1069956),
        (452984832000000, 8900222976000, 2587918086, 2232),
        (36864000, -1069956, 2232, -1),
        (1,),
    ),
}
_START, _ITS_NEIGHBOUR = 287496, 1728  # the j of A = 6, and of A = 0


def _at(coefficients: Sequence[Fp2 | int], x: Fp2) -> Fp2:
    value = x.zero()
    for coefficient in reversed(coefficients):
        value = value * x + coefficient
    return value


def _polynomial(degree: int, j: Fp2) -> list[Fp2]:
    """Φ(j, k), in k. It is symmetric, so rows serve as columns."""
    return [_at(row, j) for row in _MODULAR[degree]]


def vertices(p: int) -> list[Pair]:
    """Every supersingular j-invariant, for p ≡ 3 mod 4, by a search along 2-isogenies."""
    found: dict[Pair, None] = {}
    waiting = [(element(p, _START), element(p, _ITS_NEIGHBOUR))]
    while waiting:
        j, before = waiting.pop()
        if parts(j) not in found:
            found[parts(j)] = None
            _, linear, square, _ = _polynomial(2, j)
            middle = -(square + before).half()  # of the two roots that are left, without `before`
            gap = (middle.square() - linear - before * (square + before)).sqrt()
            waiting += [(before, j), (middle + gap, j), (middle - gap, j)]
    return list(found)


def edges(p: int, degree: int) -> list[tuple[Pair, Pair]]:
    """Each pair that one or more isogenies of degree 2 or 3 join, once."""
    polynomials = {j: _polynomial(degree, element(p, *j)) for j in vertices(p)}
    pairs = combinations_with_replacement(polynomials, 2)
    return [(j, k) for j, k in pairs if not _at(polynomials[j], element(p, *k))]


def picture_files(params: ParameterSet) -> list[str]:
    return [STRATEGY_FILE, GRAPH_FILE] if params.p <= LARGEST_PRIME else [STRATEGY_FILE]
