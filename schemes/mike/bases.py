"""Bases of the 2-power torsion, with their y, and their secret multiples.

The points lie on the twist where the first one's y is rational, and the second's y is a known multiple of
that. So no square root is taken. Any basis whose Q lies above (0, 0) gives the same shared secret.
"""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from ...api import Bit, Fp, Fp2, Integer, Integer2, Prime, repeat
from .. import curves, montgomery
from ..affine import Affine, Cubic
from ..curves import Basis, Curve, Pair, Point
from ..montgomery import Montgomery, cubic, double_point, has_order_two
from ..theta.gluing import Jacobian, Jacobians, Twist, glue_x, lift
from .params import ParameterSet


class Twisted(NamedTuple):
    curve: Montgomery
    twist: Twist


def curve_of(a: Integer2) -> Montgomery:
    return montgomery.curve_of(a.decode())[0]


def _seed(curve: Montgomery, h: Integer) -> tuple[Point, Fp2]:
    """At x = −A / (1 + t²), with t = h + i. Both x and y² grow by t² to the point at −A − x."""
    t = Fp2(re := h.decode(), re.one())
    return Point(-curve.a, t.square() + 1), t


def is_seed(curve: Montgomery, h: Integer, params: ParameterSet) -> Bit:
    """Its y² must be a square, and its x none. Then the two points generate all the 2-power torsion."""
    r, _ = _seed(curve, h)
    x, yy = (r.x * r.z).norm(), (cubic(r, curve) * r.z).norm()

    def square(both: tuple[Fp, Fp]) -> tuple[Fp, Fp]:
        return both[0].square(), both[1].square()

    raised = repeat(params.twos - 1, square, (x**params.cofactor, yy**params.cofactor))  # to (p + 1) / 2
    return (raised[0] != x) & (raised[1] == yy) & ~yy.is_zero()


def sum_of(p: Jacobian, q: Jacobian) -> Jacobian:
    """For P ≠ ±Q. Otherwise its Z is zero, and stays so in all that is made of it."""
    pp, qq = p.z.square(), q.z.square()
    px, qx, py, qy = p.x * qq, q.x * pp, p.y * (qq * q.z), q.y * (pp * p.z)
    run, rise = qx - px, qy - py
    square, growth = run.square(), q.z * run
    x = rise.square() - (px + qx) * square
    y = rise * (px * square - x) - py * (run * square)
    return Jacobian(x, y, p.z * growth, p.slope * growth.square().square())


def negative(p: Jacobian) -> Jacobian:
    return p._replace(y=-p.y)


def seeds(curve: Montgomery, h: Integer) -> tuple[Jacobians, Twist]:
    """The first point, and its difference with the second."""
    point, t = _seed(curve, h)
    r, twist = lift(point, curve)
    x = (point.x * t.square() + twist.shift * point.z) * cubic(point, curve)
    return Jacobians(r, sum_of(r, Jacobian(x, -(r.y * t), r.z, r.slope))), twist


def is_basis(fours: Jacobians, on: Twisted) -> tuple[Point, Bit]:
    """The x of P; and whether both have order 4, with Q alone above (0, 0)."""
    xs = [glue_x(point, on.twist) for point in fours]
    p, q = (double_point(x, on.curve) for x in xs)
    return xs[0], has_order_two(p, on.curve) & has_order_two(q, on.curve) & q.x.is_zero() & ~p.x.is_zero()


class Ladder(NamedTuple):
    basis: Basis
    curve: Curve


def ladder_start(point: Jacobian, on: Twisted) -> Ladder:
    """For P + [k][4]P. The ladder's sums divide by odd multiples of P, so none is exceptional."""
    once = glue_x(point, on.twist)
    twice = double_point(once, on.curve)
    basis = Basis(Pair(once, montgomery.add(twice, once, once)), double_point(twice, on.curve))
    return Ladder(basis, Curve(on.curve.a24, once.x.one()))


def ladder_pair(state: Pair, changes: Integer) -> Pair:
    """The result R, and R less the last multiple of Q, from the bit of `changes` above the scalar."""
    return Pair(*changes.bit().swap(*state))


def ladder_point(pair: Pair, last: Jacobian, on: Twisted) -> Jacobian:
    """R with its y, which follows from that of the `last` multiple (Okeya and Sakurai, 2001)."""
    (r, difference), (curve, (scale, shift)), k = pair, on, glue_x(last, on.twist)
    middle = montgomery.midpoint(r, k, curve)
    factor = scale * last.z
    above = (difference.x * middle.z - middle.x * difference.z) * (factor * factor.square())
    rest = (difference.z * last.y).twice() * (r.z * k.z.square())
    z = rest * r.z
    zz = z.square()
    slope = (1 - curve.a * shift) * (scale * zz).square()
    return Jacobian(scale * (r.x + shift * r.z) * (rest * z), above * zz, z, slope)


def first_ladder(xs: tuple[Integer2, Integer2, Integer2]) -> Ladder:
    """For a public key, from `starting_basis`."""
    p, difference, q = (Point(x := each.decode(), x.one()) for each in xs)
    basis = Basis(Pair(p, difference), q)
    return Ladder(basis, curves.curve_through(basis))


def walk_start(ladder: Ladder) -> tuple[Point, Curve]:
    return ladder.basis.pair.p, ladder.curve


def starting_basis(F: Prime, params: ParameterSet) -> list[tuple[int, int]]:
    """The x of P, P − Q and Q, of order 2^(steps + 2). They are found on y² = x³ − x, where Q = (−x, iy)."""
    curve, x = Cubic(0, -1), F(params.first_x, 0)
    p = curve.multiple(Affine(x, curve.at(x).sqrt()), params.cofactor)
    x = sum((a * b for a, b in combinations([(p.x - n).sqrt() for n in (-1, 0, 1)], 2)), p.x)
    half = Affine(x, curve.at(x).sqrt())
    half = half if curve.add(half, half).y == p.y else Affine(x, -half.y)
    p = curve.multiple(half, 2 ** (params.twos - params.steps - 2))
    xs = p.x, curve.add(p, Affine(-p.x, p.y * F(0, -1))).x, -p.x
    return [(int(x.re), int(x.im)) for x in ((each + 1) / F(2).sqrt() for each in xs)]
