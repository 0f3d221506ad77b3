"""(2, 2, 2, 2)-isogenies over Fp, in sixteen theta coordinates, and the invariants of the last codomain.

There are two sums for each product, so the Hadamard transforms H decide the time. The two generators lie side
by side, coordinate by coordinate, and one of the engine's instructions on pairs makes a sum of both.

Their 32 values would fill a queue's scratch slots. So H is cut in two: `rows` act on the high bits of a
coordinate's number, and `columns` on the low ones. A kernel takes only one kind, which parts it into four
small independent pieces. Between kernels, a point X is held as X² after the columns' half of H.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from ...api import Fp, Integer
from .vectors import fours, hadamard, reciprocals, squared, times

COLUMNS, ROWS = (0, 1), (2, 3)


class Both(NamedTuple):
    """One coordinate of the two generators."""

    first: Fp
    second: Fp

    def __add__(self, other: Both) -> Both:  # type: ignore[override]
        return Both(self.first + other.first, self.second + other.second)

    def __sub__(self, other: Both) -> Both:
        return Both(self.first - other.first, self.second - other.second)

    def __mul__(self, other: Both | Fp) -> Both:  # type: ignore[override]
        first, second = other if isinstance(other, Both) else (other, other)
        return Both(self.first * first, self.second * second)

    def square(self) -> Both:
        return self * self


class Row(NamedTuple):
    c0: Both
    c1: Both
    c2: Both
    c3: Both


class Generators(NamedTuple):
    """The same multiple of T1 and T2. At order 8 they lie above the next step's kernel."""

    r0: Row
    r1: Row
    r2: Row
    r3: Row


def flat(both: Generators) -> list[Both]:
    return [coordinate for row in both for coordinate in row]


def held(coordinates: Sequence[Both]) -> Generators:
    return Generators(*(Row(*row) for row in fours(coordinates)))


class Symmetric(NamedTuple):
    """Sixteen coordinates, each of which equals the one whose number has its four bits reversed."""

    c0: Fp
    c1: Fp
    c2: Fp
    c3: Fp
    c5: Fp
    c6: Fp
    c7: Fp
    c9: Fp
    c11: Fp
    c15: Fp


_KEPT = [int(name[1:]) for name in Symmetric._fields]


def _least(m: int) -> int:
    return min(m, int(f"{m:04b}"[::-1], 2))


def whole(point: Sequence[Fp]) -> list[Fp]:
    return [point[_KEPT.index(_least(m))] for m in range(16)]


def symmetric(by_number: dict[int, Fp]) -> Symmetric:
    """Either of two equal coordinates may be given. Those that are not are zero."""
    given = {_least(m): x for m, x in by_number.items()}
    return Symmetric(*(given.get(m, given[0].zero()) for m in _KEPT))


def _transformed(point: Sequence[Fp]) -> list[Fp]:
    found = hadamard(whole(point))
    return [found[m] for m in _KEPT]


class Variety(NamedTuple):
    """With the null point O: 1 / H(O²) and 1 / O²."""

    inner: Symmetric
    outer: Symmetric


def double_rows(both: Generators, variety: Variety) -> Generators:
    """[2]X = H(H(X²)² / H(O²)) / O is this, and then `double_columns`."""
    return held(hadamard(times(squared(hadamard(flat(both), ROWS)), whole(variety.inner)), ROWS))


def double_columns(both: Generators, variety: Variety) -> Generators:
    return held(hadamard(times(squared(hadamard(flat(both), COLUMNS)), whole(variety.outer)), COLUMNS))


def image_rows(both: Generators, isogeny: Symmetric) -> Generators:
    """The image H(H(X²) / d) is this, and then `image_columns`."""
    return held(hadamard(times(hadamard(flat(both), ROWS), whole(isogeny)), ROWS))


def image_columns(both: Generators) -> Generators:
    """Between the two H, (a + b)² and (a − b)² would only be added and subtracted, which a product spares."""
    halfway, found = hadamard(flat(both), COLUMNS[1:]), []
    for a, b in zip(halfway[::2], halfway[1::2], strict=True):
        cross = (a + a) * b
        found += [(a + b).square() - cross, cross]
    return held(hadamard(found, COLUMNS[1:]))


# An edge (g, m, n) says that d_n / d_m is the same ratio in H(T²), for the generator g. These lead from d_0
# to d_1, and the last two branch from there.
_PATH = (0, 0, 4), (0, 2, 6), (1, 6, 14), (1, 7, 15), (0, 15, 11), (0, 13, 9), (1, 9, 1)
_BRANCHES = (0, 1, 5), (0, 8, 12)


def _along_edges(above: Generators, is_inverted: bool) -> Symmetric:
    """Running products from both ends of the path clear the denominators."""
    ends = hadamard(flat(above), ROWS)
    ratios = [(ends[n][g], ends[m][g])[:: -1 if is_inverted else 1] for g, m, n in _PATH + _BRANCHES]
    *path, (left, left_below), (right, right_below) = ratios
    last = left_below * right_below
    behind = list(accumulate((over for over, _ in path), mul))
    ahead = list(accumulate((below for _, below in reversed(path)), mul, initial=last))[::-1]
    values = (
        ahead[0],
        *times(behind, ahead[1:]),
        behind[-1] * (left * right_below),
        behind[-1] * (right * left_below),
    )
    return symmetric(dict(zip((0, *(n for *_, n in _PATH + _BRANCHES)), values, strict=True)))


def step_isogeny(above: Generators) -> Symmetric:
    """1 / d, for the codomain's dual null point d."""
    return _along_edges(above, True)


def step_dual(above: Generators) -> Symmetric:
    """That d, which only a doubling and the last step need."""
    return _along_edges(above, False)


def step_variety(dual: Symmetric) -> Variety:
    squares = squared(_transformed(dual))
    return Variety(Symmetric(*reciprocals(_transformed(squares))), Symmetric(*reciprocals(squares)))


class Invariants(NamedTuple):
    squares: Integer
    cubes: Integer
    fourths: Integer
    fifths: Integer


def invariants(dual: Symmetric) -> Invariants:
    """Sums of the powers of nine values, which another choice of coordinates would only permute."""
    null = hadamard(whole(dual))
    q = squared(hadamard([null[0], null[6], null[9], null[15]]))
    w, t, over = hadamard(q), 4 * (4 * (null[3] * null[5])), q[0].inverse()
    values = [x * over for n in (1, 2, 3) for x in (2 * q[n], w[n] + t, w[n] - t)]
    return Invariants(*(sum((x**n for x in values[1:]), values[0] ** n).encode() for n in (2, 3, 4, 5)))
