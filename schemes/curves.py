"""x-only arithmetic on Montgomery curves Cy² = Cx³ + Ax² + Cx over Fp2, and their small isogenies.

The formulas are those of the SIKE specification (Jao and others, round 3, appendix A), kept projective.
"""

from __future__ import annotations

from typing import Annotated, NamedTuple

from ..kernels.field import Fp2, Integer, Range
from ..kernels.field.signature import STORED, kernel

_BLAMELESS = True  # a mistake that surfaces here is told at the caller's line

Sum = Annotated[Fp2, Range(2 * STORED.bound)]


class Point(NamedTuple):
    x: Fp2
    z: Fp2


class Curve(NamedTuple):
    """(A + 2C : 4C)."""

    a24: Fp2
    c24: Fp2


class Pair(NamedTuple):
    """P and P − Q."""

    p: Point
    difference: Point


class Basis(NamedTuple):
    pair: Pair
    q: Point


class Isogeny(NamedTuple):
    """From the point (X : Z) that generates the kernel: X + Z, X − Z and, for degree 4, 4Z²."""

    plus: Sum
    minus: Sum
    scale: Sum


@kernel
def double(p: Point, curve: Curve) -> Point:
    """[2]P."""
    plus, minus = (p.x + p.z).square(), (p.x - p.z).square()
    cross, scaled = plus - minus, curve.c24 * minus
    return Point(scaled * plus, cross * (scaled + curve.a24 * cross))


@kernel
def triple(p: Point, curve: Curve) -> Point:
    """[3]P."""
    plus, minus = (p.x + p.z).square(), (p.x - p.z).square()
    cross = p.x.twice().square() - (plus + minus)
    above, below = curve.a24 * plus, (curve.a24 - curve.c24) * minus
    even, odd = below * minus - above * plus, cross * (above - below)
    return Point(p.x * (even + odd).square(), p.z * (even - odd).square())


def _sum(left: Fp2, right: Fp2, difference: Point) -> Point:
    """P + Q, from (Xp + Zp)(Xq − Zq), (Xp − Zp)(Xq + Zq) and P − Q."""
    return Point(difference.z * (left + right).square(), difference.x * (left - right).square())


def differential_sum(p: Point, q: Point, difference: Point) -> Point:
    return _sum((p.x + p.z) * (q.x - q.z), (p.x - p.z) * (q.x + q.z), difference)


def climb(kept: Point, p: Point, q: Point, curve: Curve) -> Basis:
    """A ladder's step, after its swap."""
    return Basis(Pair(kept, differential_sum(p, q, kept)), double(q, curve))


def climb_by_table(kept: Point, p: Point, ratio: Fp2) -> Pair:
    return Pair(kept, _sum(p.x + p.z, (p.x - p.z) * ratio, kept))


@kernel
def ladder_step(state: Basis, curve: Curve, changes: Integer) -> Basis:
    """One bit of the three-point ladder for P + [k]Q, lowest first (Faz-Hernández and others, 2017).

    `changes` is k xor 2k, so that each step undoes the last one's swap and makes its own in one go.
    """
    return climb(*changes.bit().swap(*state.pair), state.q, curve)


@kernel
def table_step(state: Pair, ratio: Fp2, changes: Integer) -> Pair:
    """The same where Q is public, from (x + 1) / (x − 1) of this step's multiple of Q."""
    return climb_by_table(*changes.bit().swap(*state), ratio)


@kernel
def ladder_result(state: Pair, changes: Integer) -> Point:
    """P + [k]Q, from the last state and the bit of `changes` above k."""
    return changes.bit().swap(*state)[0]


@kernel
def isogeny2(p: Point) -> tuple[Isogeny, Curve]:
    """The isogeny with kernel ⟨P⟩, of order 2 and not (0, 0), and the curve it leads to."""
    return Isogeny(p.x + p.z, p.x - p.z, p.z), Curve(p.z.square() - p.x.square(), p.z.square())


@kernel
def isogeny3(p: Point) -> tuple[Isogeny, Curve]:
    """The same for order 3: A′ + 2C′ = (X − Z)(3X + Z)³ and A′ − 2C′ = (X + Z)(3X − Z)³."""
    plus, minus, x4 = (p.x + p.z).square(), (p.x - p.z).square(), p.x.twice().square()
    u, v = x4 - plus, x4 - minus
    above, below = u * ((plus + v).twice() + minus), v * ((minus + u).twice() + plus)
    return Isogeny(p.x + p.z, p.x - p.z, p.z), Curve(above, above - below)


@kernel
def isogeny4(p: Point) -> tuple[Isogeny, Curve]:
    """The same for order 4, where [2]P is not (0, 0)."""
    zz = p.z.square()
    return Isogeny(p.x + p.z, p.x - p.z, zz.twice().twice()), Curve(p.x.square().square(), zz.square())


def _against_kernel(p: Point, isogeny: Isogeny) -> tuple[Fp2, Fp2]:
    """2(X·Xk − Z·Zk) and 2(X·Zk − Z·Xk)."""
    left, right = (p.x - p.z) * isogeny.plus, (p.x + p.z) * isogeny.minus
    return left + right, left - right


@kernel
def evaluate2(p: Point, isogeny: Isogeny) -> Point:
    u, v = _against_kernel(p, isogeny)
    return Point(p.x * u, p.z * v)


@kernel
def evaluate3(p: Point, isogeny: Isogeny) -> Point:
    u, v = _against_kernel(p, isogeny)
    return Point(p.x * u.square(), p.z * v.square())


@kernel
def evaluate4(p: Point, isogeny: Isogeny) -> Point:
    u, v = (term.square() for term in _against_kernel(p, isogeny))
    shared = (p.x + p.z) * (p.x - p.z) * isogeny.scale
    return Point(u * (u + shared), v * (v - shared))


@kernel
def curve_through(basis: Basis) -> Curve:
    """The curve that holds a basis whose points all have Z = 1."""
    p, q, r = basis.pair.p.x, basis.q.x, basis.pair.difference.x
    c = (p * q * r).twice().twice()
    a = (p * q + r * (p + q) - p.one()).square() - c * (p + q + r)
    return Curve(a + c.twice(), c.twice().twice())


@kernel
def j_invariant(curve: Curve) -> Point:
    """j, as the fraction x / z: with n = 16 · a24 · (a24 − c24), it is 256 (n + c24²)³ / (c24⁴ · n)."""
    m, cc = curve.a24 * (curve.a24 - curve.c24), curve.c24.square()
    base = m.twice().twice().twice().twice() + cc
    return Point(base.twice().twice().square() * base, cc.square() * m)
