"""The pairings and their logarithms on Python's integers, and the firmware's constants for them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from ....kernels.field import Fp2
from ... import curves, pairings, torsion
from ...curves import Point
from ...pairings import Affine, Jacobian, Line, Miller, Model, Targets
from .. import walks
from ..params import CompressedSet
from ..walks import quotient

# x → x + 2 takes the start curve to y² = x³ − 11x + 14.
_SHIFT, _LINEAR = 2, -11


class MillerBase(NamedTuple):
    """P, for pairings of order 2^e2: a model of the start curve with [2]P over Fp, and the first step."""

    model: Model
    tangent: Line
    multiple: Jacobian  # [−2]P


def unit_power(u: Fp2, ell: int, times: int) -> Fp2:
    """u to the power ell^times."""
    for _ in range(times):
        u = pairings.unit_square(u) if ell == 2 else pairings.unit_cube(u)
    return u


def _reduced(params: CompressedSet, f: Fp2, ell: int) -> Fp2:
    """The final power, which leaves an order that is a power of `ell`."""
    unit = quotient(params, pairings.unit_fraction(f))
    return unit_power(unit, 3, params.e3) if ell == 2 else unit_power(unit, 2, params.e2)


def _basis2(params: CompressedSet) -> list[Affine]:
    pairs = zip(params.basis2, params.ordinates2, strict=False)
    return [Affine(walks.element(params, x), walks.element(params, y)) for x, y in pairs]


def _miller_base(params: CompressedSet, p: Affine) -> MillerBase:
    one = p.x.re.one()
    for u in ((1, 0), (0, 1)):
        model = Model(walks.element(params, u), one * _SHIFT)
        x, y = pairings.onto_model(p, model)
        slope = quotient(params, Point(x.square() * 3 + _LINEAR, y.twice()))
        tangent, x2 = Line(slope, y - slope * x), slope.square() - x.twice()
        y2 = slope * x2 + tangent.intercept
        if x2.im == 0 and y2.im == 0:
            return MillerBase(model, tangent, Jacobian(x2.re, y2.re, one, one * _LINEAR))
    raise ValueError(f"{params.name} has a generator whose double has no x in Fp")


@cache
def miller_bases(params: CompressedSet) -> list[MillerBase]:
    """Of P2 and Q2."""
    return [_miller_base(params, p) for p in _basis2(params)]


def even_pairings(params: CompressedSet, base: MillerBase, points: Sequence[Affine]) -> list[Fp2]:
    """Of order 2^e2 on the start curve: `base` with each of two points."""
    at = Targets(*(pairings.onto_model(r, base.model) for r in points))
    state = Miller(base.multiple, *(pairings.miller_start(r, base.tangent) for r in at))
    for _ in range(params.e2 - 1):
        state = pairings.miller_step(state, at)
    return [_reduced(params, f, 2) for f in (state.first, state.second)]


def odd_pairings(params: CompressedSet, a: Fp2, p: Affine, points: Sequence[Affine]) -> list[Fp2]:
    """Of order 3^e3 on any curve: `p` with each of `points`."""

    def cubical(x: Fp2) -> Point:
        return Point(x.one(), quotient(params, Point(x.one(), x)))

    curve, multiples = torsion.curve_of(a), [Point(a.one(), a.zero()), cubical(p.x)]
    sums = [cubical(r.x) for r in points]
    differences = [
        (torsion.point_at(r.x), torsion.difference_from(torsion.midpoint(p.x, r.x, a), p.y * r.y))
        for r in points
    ]
    for bit in map(int, f"{3**params.e3:b}"):
        sums = [
            pairings.cubical_sum(s, multiples[bit], d[bit]) for s, d in zip(sums, differences, strict=True)
        ]
        multiples[1 - bit] = pairings.cubical_sum(multiples[0], multiples[1], torsion.point_at(p.x))
        multiples[bit] = curves.double(multiples[bit], curve)
    return [_reduced(params, pairings.monodromy(s, multiples[0]), 3) for s in sums]


@cache
def generator(params: CompressedSet, ell: int) -> Fp2:
    """The base of the logarithms: the pairing of P2 with Q2, or any unit of order 3^e3."""
    if ell == 2:
        return even_pairings(params, miller_bases(params)[0], [_basis2(params)[1]] * 2)[0]
    units = (_reduced(params, walks.element(params, (n, 1)), 3) for n in count(2))
    return next(u for u in units if unit_power(u, 3, params.e3 - 1) != 1)


def _times_power(u: Fp2, base: Fp2, exponent: int) -> Fp2:
    for bit in range(exponent.bit_length()):
        u, base = u * base if exponent >> bit & 1 else u, pairings.unit_square(base)
    return u


def logarithm(u: Fp2, base: Fp2, ell: int, digits: int) -> int:
    """For a base of order ell^digits: the low digits, and then the high (Pohlig and Hellman, 1978)."""
    if digits == 1:
        return 0 if u == 1 else 1 if u == base else 2
    low, high = digits // 2, digits - digits // 2
    rest = logarithm(unit_power(u, ell, high), unit_power(base, ell, high), ell, low)
    u = _times_power(u, base.conjugate(), rest)
    return int(rest + ell**low * logarithm(u, unit_power(base, ell, low), ell, high))
