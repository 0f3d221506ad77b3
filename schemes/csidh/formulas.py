"""CSIDH-512's prime and kernels. The C in firmware/csidh gets them as "csidh512.h".

Points are x-only, on y² = x³ + Ax² + x or its twist. u = X + Z and v = X − Z give the Edwards y = v / u.
"""

from __future__ import annotations

from math import isqrt
from typing import NamedTuple

from ...api import Bit, Fp, Integer, Prime
from .params import CSIDH512, DEGREES

F = Prime(CSIDH512.p)


class Point(NamedTuple):
    x: Fp
    z: Fp


class Curve(NamedTuple):
    """(A + 2 : A − 2)."""

    a: Fp
    d: Fp


class Pair(NamedTuple):
    forward: Point  # its y lies in Fp
    backward: Point  # on the twist


class Walk(NamedTuple):
    curve: Curve
    points: Pair


class Squares(NamedTuple):
    uu: Fp
    vv: Fp
    uv: Fp


def _squares(p: Point) -> Squares:
    u, v = p.x + p.z, p.x - p.z
    return Squares(u.square(), v.square(), u * v)


def _doubled(p: Squares, curve: Curve) -> Point:
    cross, scaled = p.uu - p.vv, (curve.a - curve.d) * p.vv
    return Point(scaled * p.uu, cross * (scaled + curve.a * cross))


def _sum(p: Point, q: Point, difference: Point) -> Point:
    left, right = (p.x + p.z) * (q.x - q.z), (p.x - p.z) * (q.x + q.z)
    return Point(difference.z * (left + right).square(), difference.x * (left - right).square())


@F.kernel
def double(p: Point, curve: Curve) -> Point:
    return _doubled(_squares(p), curve)


@F.kernel
def copy(p: Point) -> Point:
    return p


# Curves and random points


@F.kernel
def decode_curve(coefficient: Integer) -> tuple[Curve, Bit, Bit]:
    """The curve, whether A is below p, and whether the curve is singular."""
    a = coefficient.decode()
    return Curve(a + 2, a - 2), coefficient.is_canonical(), a.square() == 4


@F.kernel
def coefficient(curve: Curve) -> Fp:
    return (curve.a + curve.d) * 2 / (curve.a - curve.d)


@F.kernel
def sample(curve: Curve, r: Fp) -> tuple[Pair, Fp]:
    """Elligator: a point on the curve and one on its twist, in either order. Also the next r."""
    a, c, less = (curve.a + curve.d) * 2, curve.a - curve.d, r.square() - 1
    x, z = a.is_zero().select(r, a), c * less
    return Pair(Point(x, z), Point(-x - a * less, z)), less + 2


@F.kernel
def on_curve(p: Point, curve: Curve) -> Bit:
    s, c = _squares(p), curve.a - curve.d
    return (c * p.x * p.z * (curve.a * s.uu - curve.d * s.vv)).is_square()


@F.kernel
def arrange(p: Point, q: Point, in_order: Bit) -> Pair:
    return Pair(*in_order.swap(q, p))


@F.kernel
def classify(p: Point) -> tuple[Bit, Bit]:
    """Whether P is infinite, and whether its X is zero."""
    return p.z.is_zero(), p.x.is_zero()


# Montgomery's ladder for an odd k, highest bit first. `changes` marks each bit that is unlike the last.


class Ladder(NamedTuple):
    result: Point
    doubled: Point
    base: Point


@F.kernel
def ladder_start(p: Point, curve: Curve) -> Ladder:
    return Ladder(p, double(p, curve), p)


@F.kernel
def ladder_start_either(walk: Walk, negative: Integer) -> Ladder:
    return ladder_start(negative.bit().select(walk.points.backward, walk.points.forward), walk.curve)


@F.kernel
def ladder_step(s: Ladder, curve: Curve, changes: Integer) -> Ladder:
    chosen = changes.bit().select(s.result, s.doubled)
    return Ladder(_sum(s.result, s.doubled, s.base), double(chosen, curve), s.base)


class Powers(NamedTuple):
    """The same ladder, for the powers of a curve's a and d."""

    result: Curve
    squared: Curve


@F.kernel
def powers_start(curve: Curve) -> Powers:
    return Powers(curve, Curve(curve.a.square(), curve.d.square()))


@F.kernel
def powers_step(s: Powers, changes: Integer) -> Powers:
    squared = powers_start(changes.bit().select(s.result, s.squared)).squared
    return Powers(Curve(s.result.a * s.squared.a, s.result.d * s.squared.d), squared)


# An isogeny with kernel ⟨K⟩. It needs products over half of the multiples of K: see isogeny.c.


class Multiples(NamedTuple):
    """An arithmetic progression."""

    previous: Point
    current: Point
    step: Point


class Source(NamedTuple):
    """The curve and the points to map, with their squares. Each `uv` is times 2(a − d)."""

    walk: Walk
    forward: Squares
    backward: Squares


class Products(NamedTuple):
    """Over the multiples so far: of u and of v, and what each point's X and Z gain."""

    curve: Curve
    points: Pair


class Evens(NamedTuple):
    multiples: Multiples
    products: Products


class Row(NamedTuple):
    """What a giant step gives to each of its cells."""

    both: Fp
    for_u: Fp
    for_v: Fp
    forward: Squares
    backward: Squares


def _advanced(s: Multiples) -> Multiples:
    return Multiples(s.current, _sum(s.current, s.step, s.previous), s.step)


def _gained(s: Products, u: Fp, v: Fp, terms: list[tuple[Fp, Fp]]) -> Products:
    points = (
        Point(p.x * (even + odd), p.z * (even - odd)) for p, (even, odd) in zip(s.points, terms, strict=True)
    )
    return Products(Curve(s.curve.a * u, s.curve.d * v), Pair(*points))


@F.kernel
def prepare(curve: Curve, forward: Point, backward: Point) -> Source:
    scale = (curve.a - curve.d) * 2
    squares = (Squares(uu, vv, uv * scale) for uu, vv, uv in map(_squares, (forward, backward)))
    return Source(Walk(curve, Pair(forward, backward)), *squares)


@F.kernel
def even_start(k: Point, curve: Curve) -> Evens:
    twice, one = double(k, curve), F(1)
    products = Products(Curve(one, one), Pair(Point(one, one), Point(one, one)))
    return Evens(Multiples(twice, double(twice, curve), twice), products)


@F.kernel
def even_step(s: Evens, source: Source) -> Evens:
    u, v = s.multiples.previous.x + s.multiples.previous.z, s.multiples.previous.x - s.multiples.previous.z
    terms = [((p.x - p.z) * u, (p.x + p.z) * v) for p in source.walk.points]
    return Evens(_advanced(s.multiples), _gained(s.products, u, v, terms))


@F.kernel
def baby_start(k: Point, curve: Curve) -> Multiples:
    """K, [3]K, [5]K and so on."""
    return Multiples(k, k, double(k, curve))


@F.kernel
def baby_step(s: Multiples) -> tuple[Multiples, Squares]:
    return _advanced(s), _squares(s.current)


@F.kernel
def giant_start(half: Squares, curve: Curve) -> Multiples:
    return baby_start(_doubled(half, curve), curve)


@F.kernel
def giant_step(s: Multiples, source: Source) -> tuple[Multiples, Row]:
    (uu, vv, uv), (a, d) = _squares(s.current), source.walk.curve
    both = a * uu - d * vv
    targets = (Squares(t.uu, t.vv, t.uv * uv) for t in (source.forward, source.backward))
    return _advanced(s), Row(both, d * (vv - uu) - both, a * (vv - uu) - both, *targets)


@F.kernel
def cell(s: Products, row: Row, baby: Squares) -> Products:
    """Takes in giant + baby and giant − baby, from the quadratic that has their v / u as its roots."""
    shared = row.both * (baby.uu + baby.vv)
    u, v = shared + row.for_u * baby.vv, shared + row.for_v * baby.uu
    return _gained(s, u, v, [(u * t.vv + v * t.uu, t.uv * baby.uv) for t in (row.forward, row.backward)])


@F.kernel
def image(source: Source, s: Products, powers: Curve) -> Walk:
    """The curve is by Meyer and Reith (2018), and the points by Costello and Hisil (2017)."""
    curve = (power * gain.square().square().square() for power, gain in zip(powers, s.curve, strict=True))
    gains = zip(source.walk.points, s.points, strict=True)
    return Walk(Curve(*curve), Pair(*(Point(p.x * g.x.square(), p.z * g.z.square()) for p, g in gains)))


@F.kernel
def decide(k: Point, wanted: Integer) -> tuple[Bit, Bit]:
    """Whether K generates a kernel, and whether its isogeny is to be kept."""
    found = ~k.z.is_zero()
    return found, found & wanted.bit()


@F.kernel
def keep(new: Walk, old: Walk, kept: Bit) -> Walk:
    return kept.select(new, old)


def _babies(degree: int) -> int:
    """The odd count of baby steps for which the isogeny takes the fewest products, or none."""

    def products(babies: int) -> int:
        rows, rest = divmod(degree // 2, 2 * babies) if babies else (0, degree // 2)
        return 18 * bool(babies) + 9 * babies + rows * (15 + 15 * babies) + 16 * rest

    return min((0, *range(1, isqrt(degree), 2)), key=products)


F.table("degrees", DEGREES)
F.table("baby_steps", [_babies(degree) for degree in DEGREES])
