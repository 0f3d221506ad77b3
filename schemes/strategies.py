"""In which order a walk multiplies its generator and pushes the multiples through its steps.

A strategy is, for each step, the descents that come before it. A descent keeps the point on top of a stack,
and puts a multiple above it; the step then uses up the top one, and maps the others.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from math import inf
from typing import NamedTuple

from ..kernels.c.text import in_words

Strategy = list[list[int]]
_LONGEST_DESCENT = 255  # it is a byte in C


class Costs(NamedTuple):
    """In products of Fp."""

    multiply: int
    image: int
    prepare: int  # a curve or a surface, before its first multiplication
    first_multiply: int  # before the first step
    first_image: int


def optimal(steps: int, costs: Costs) -> Strategy:
    """The cheapest, by dynamic programming over the steps that remain."""
    later, first = [(0, 0), (0, 0)], [(0, 0), (0, 0)]  # by steps: the cost, and the first descent
    for n in range(2, steps + 1):
        for best, multiply, image in ((later, *costs[:2]), (first, *costs[3:])):
            options = (
                (m * multiply + best[n - m][0] + image + (n - m - 1) * costs.image, m)
                for m in range(1, min(n, _LONGEST_DESCENT + 1))
            )
            best.append(min((cost + later[m][0] + (m > 1) * costs.prepare, m) for cost, m in options))

    def unfolded(n: int, best: list[tuple[int, int]]) -> Strategy:
        if n == 1:
            return [[]]
        m = best[n][1]
        head, *rest = unfolded(n - m, best)
        return [[m, *head], *rest, *unfolded(m, later)]

    return unfolded(steps, first)


def bounded(steps: int, costs: Costs, room: int, first_room: int) -> Strategy:
    """The cheapest whose stack holds `room` points at most, and `first_room` before the first step."""

    @cache
    def best(n: int, room: int, first_room: int) -> tuple[float, int]:
        """The cost, and the first descent. `first_room` is zero after the first step."""
        if n == 1 or 1 in (room, first_room):
            return 0 if n == 1 else inf, 0
        multiply, image = costs[3:] if first_room else costs[:2]

        def cost(m: int) -> float:
            below, rest = best(n - m, room - 1, max(first_room - 1, 0))[0], best(m, room, 0)[0]
            return m * multiply + below + image + (n - m - 1) * costs.image + rest + (m > 1) * costs.prepare

        return min((cost(m), m) for m in range(1, min(n, _LONGEST_DESCENT + 1)))

    def unfolded(n: int, room: int, first_room: int) -> Strategy:
        if not (m := best(n, room, first_room)[1]):
            return [[]]
        head, *rest = unfolded(n - m, room - 1, max(first_room - 1, 0))
        return [[m, *head], *rest, *unfolded(m, room, 0)]

    return unfolded(steps, room, first_room)


def depth(strategy: Strategy) -> int:
    """The most points on the stack."""
    return max(accumulate((len(descents) - 1 for descents in strategy), initial=2))


def packed(strategy: Strategy) -> Iterator[int]:
    """For C: a byte for each descent and a zero for each step, four to a word."""
    counts = [count for descents in strategy for count in (*descents, 0)]
    return as_bytes(counts, 1)


def as_bytes(values: Iterable[int], size: int) -> Iterator[int]:
    """The words of a table that C reads as `size` bytes for each value."""
    data = b"".join(value.to_bytes(size, "little") for value in values)
    return in_words([int.from_bytes(data, "little")], -(-len(data) // 4))


@cache
def of_walk(twos: int) -> Strategy:
    """For a degree of 2^twos, in steps of degree 4. One more, not taken, leaves a point of order 4."""
    return optimal(twos // 2 + 1, Costs(32, 22, 0, 32, 22))


@cache
def of_chain(steps: int) -> Strategy:
    """For one generator. Its first descents are on two curves, and the gluing makes their images dear.

    Those are priced above their cost, the more so in a long chain, since the slots hold only five of them.
    The later images' price rises too, until the stack fits.
    """
    priced = (optimal(steps, Costs(36, image, 44, 40, 2 * steps)) for image in range(19, 99, 3))
    return next(strategy for strategy in priced if depth(strategy) <= 12)
