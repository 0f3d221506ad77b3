"""The first three steps: from the other party's curve over Fp2 to a variety of dimension 4 over Fp.

A point of the domain is a pair of the curve's points. Each half goes down to a surface over Fp, and through
one (2, 2)-isogeny. The third step glues the two surfaces.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...api import Fp
from ..curves import Point
from ..montgomery import double_point
from ..theta.gluing import Jacobian, Jacobians, Twist, glue_neighbours, glue_x
from .bases import Twisted
from .steps import COLUMNS, Both, Generators, Symmetric, held, symmetric
from .vectors import Quad, fours, hadamard, reciprocals, squared, times


class Weights(NamedTuple):
    a: Fp
    b: Fp
    c: Fp
    real: Fp
    imaginary: Fp
    first: Fp  # of two coordinates each
    second: Fp


class Descent(NamedTuple):
    """The first step."""

    eight: Jacobian  # the multiple of P
    twist: Twist
    weights: Weights


def _on_sphere(p: Point) -> Quad:
    """(1 + N(x), 2 Re x, 1 − N(x), 2 Im x)."""
    above, below, (re, im) = p.x.norm(), p.z.norm(), (p.x * p.z.conjugate()).twice()
    return Quad(below + above, re, below - above, im)


def descent_of(eights: Jacobians, on: Twisted) -> Descent:
    """From the basis of order 8."""
    xs = [glue_x(point, on.twist) for point in eights]
    m0, m1, m2, m3 = _on_sphere(double_point(xs[0], on.curve))

    def probe(p: Point) -> list[Fp]:
        s0, s1, s2, s3 = _on_sphere(p)
        *others, last = squared((m0 * s0 - m1 * s1, m0 * s1 - m1 * s0, m2 * s2 + m3 * s3, m2 * s3 - m3 * s2))
        return hadamard((*others, -last))

    (g, h), (n0, n1, n2) = map(probe, xs), squared((m0, m1, m2))
    weights = Weights(n1 + n2, n0 - n1, n0 - n2, 2 * m0 * m1, 2 * m2 * m3, g[2] * h[0], g[0] * h[2])
    return Descent(eights.first, on.twist, weights)


def descended(point: Jacobian, descent: Descent) -> Quad:
    """Its theta coordinates on the surface, from u and v: the x of its sum and difference with P8."""
    (u, z), (v, _) = glue_neighbours(point, descent.eight, descent.twist)
    a, b, c, real, imaginary, first, second = descent.weights
    product, one, total, gap = u * v, z.square(), (u + v) * z, (u - v) * z
    n1, n2, w = (product + one).norm(), total.norm(), (product + one) * total.conjugate()
    r, t = real * w.re, imaginary * w.im
    found = a * n1 + c * n2 - r - t, b * (product - one).norm(), c * n1 + a * n2 - r + t, -b * gap.norm()
    return Quad(*hadamard(times(found, (first, first, second, second))))


class Halves(NamedTuple):
    """Something of each of the two surfaces."""

    first: Quad
    second: Quad


class Diagonal(NamedTuple):
    """The second step: the reciprocals of its dual null points, and those of H(O²) for its codomains."""

    isogenies: Halves
    sums: Halves


def _turned(point: Iterable[Fp]) -> list[Fp]:
    """The second surface's coordinates."""
    x, y, z, t = point
    return hadamard((x, y, z, -t))


def _dual_squares(point: Iterable[Fp]) -> list[Fp]:
    return hadamard(squared(point))


def diagonal_of(sixteens: Halves) -> Diagonal:
    """From the basis of order 16, `descended`."""

    def dual(above: Iterable[Iterable[Fp]]) -> list[Fp]:
        u, v = map(_dual_squares, above)
        even, odd = u[0] * v[1], u[1] * v[0]
        return [even * v[0], odd * v[1], even * v[2], odd * v[3]]

    first = dual([(x + y + z + t) - 2 * each for each in (t, z, y, x)] for x, y, z, t in sixteens)
    second = dual(map(_turned, reversed(sixteens)))
    nulls = _dual_squares(first), _dual_squares(hadamard(second))
    return Diagonal(*(Halves(*(Quad(*reciprocals(x)) for x in both)) for both in ((first, second), nulls)))


def diagonal_image(pair: Halves, diagonal: Diagonal) -> Halves:
    """Of two points that have `descended`."""
    first, second = map(times, map(_dual_squares, (pair.first, _turned(pair.second))), diagonal.isogenies)
    return Halves(Quad(*first), Quad(*hadamard(second)))


class Above(NamedTuple):
    """Points above the gluing's kernel: K0, K1 and K0 + K1."""

    k0: Halves
    k1: Halves
    k2: Halves


def diagonal_sum(above: Above, diagonal: Diagonal) -> Halves:
    """K0 + 2·K1."""

    def added(k0: Quad, k1: Quad, k2: Quad, over: Quad) -> Quad:
        return Quad(
            *times(hadamard(times(times(_dual_squares(k1), _dual_squares(k2)), over)), reciprocals(k0))
        )

    return Halves(*map(added, *above, diagonal.sums))


class Sixteen(NamedTuple):
    r0: Quad
    r1: Quad
    r2: Quad
    r3: Quad


def _sixteen(values: Sequence[Fp]) -> Sixteen:
    return Sixteen(*(Quad(*row) for row in fours(values)))


def _flat(point: Sixteen) -> list[Fp]:
    return [x for row in point for x in row]


_PRODUCTS = 0, 5, 10, 15, 4, 1, 14, 11, 2, 7, 8, 13, 6, 3, 12, 9


def product_theta(pair: Halves) -> Sixteen:
    """On the product of the surfaces, in the coordinates that the gluing needs."""
    return _sixteen(hadamard((pair.first[m % 4] * pair.second[m // 4] for m in _PRODUCTS), COLUMNS))


def product_dual(plus: Sixteen, minus: Sixteen) -> Sixteen:
    """H(X²); or for T, from T + K0 and T − K0, what stands in for it where the gluing would lose a part."""
    return _sixteen(hadamard(times(_flat(plus), _flat(minus))))


class Glue(NamedTuple):
    """Eight factors, each for the two coordinates whose numbers differ by 4."""

    low: Quad
    high: Quad


def glue_isogeny(above: tuple[Sixteen, Sixteen, Sixteen, Sixteen]) -> tuple[Symmetric, Glue]:
    """The codomain's dual null point, which has six zeros, and the isogeny; from four `product_dual`."""
    k0, k1, k2, k3 = map(_flat, above)
    d = {}
    belows = reciprocals([k0[0] * k0[2], k1[0] * k1[1], k2[0] * k2[3]])
    for k, (near, mirror, far), below in zip(
        (k0, k1, k2), ((4, 2, 6), (8, 1, 9), (12, 3, 15)), belows, strict=True
    ):
        d[0], ratio = k[0] * k[mirror] * below, k[near] * below
        d[near] = d[mirror] = ratio * k[mirror]
        d[far] = ratio * k[far]
    aboves = [d[m] for m in (0, 1, 2, 3, 8, 9)] + [d[0] * d[2] * k3[8], d[15]]
    below_all = [k0[m] for m in (0, 1, 2, 3, 8, 9)] + [k0[0] * k3[2] * d[8], k0[15]]
    return symmetric(d), Glue(*(Quad(*four) for four in fours(times(aboves, reciprocals(below_all)))))


def glue_image(dual: Sixteen, glue: Glue) -> Sixteen:
    """Of one point, from its `product_dual`, and held as the steps hold it."""
    factors = *glue.low, *glue.low, *glue.high, *glue.high
    return _sixteen(hadamard(squared(hadamard(times(_flat(dual), factors))), COLUMNS))


def glue_together(first: Sixteen, second: Sixteen) -> Generators:
    return held(list(map(Both, _flat(first), _flat(second))))
