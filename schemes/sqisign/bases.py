"""From a curve and a hint to a basis of its 2-power torsion. Signer and verifier must agree on every sign."""

from __future__ import annotations

from typing import NamedTuple

from ...api import Bit, Fp, Fp2, Integer, Prime
from ..curves import Point
from ..montgomery import Basis, Montgomery, add, cubic, curve_of, double_point
from .params import ParameterSet

# On A = 0, by the set's power of two: the m of two points at x = 1 + mi, and which of their sum and
# difference replaces the second, if either does.
_ON_ZERO = {324: (2, 3, "difference"), 500: (4, 5, "sum"), 664: (20, 9, None)}


class Hint(NamedTuple):
    h: Integer
    flag: Bit


class Seeds(NamedTuple):
    """Two points, of which a basis is made. A search wants `on_curve` a square, and `twist` none."""

    r: Point
    s: Point
    on_curve: Fp
    twist: Fp


def seeds(curve: Montgomery, hint: Hint) -> Seeds:
    """At x = hA, or x = −A / (1 + hi) if the flag is set, and at −A − x."""
    a, h = curve.a, hint.h.decode()
    r = hint.flag.select(Point(-a, Fp2(h.one(), h)), Point(a * h, a.one()))
    return Seeds(r, Point(-(a * r.z + r.x), r.z), (cubic(r, curve) * r.z).norm(), h.square() + 1)


def is_square(x: Fp) -> Bit:
    return x.is_square()


def root(x: Fp2, p: int) -> Fp2:
    """The one of a square's two roots that the specification takes."""
    base = x.re + x.im.is_zero().select(x.re, x.norm() ** ((p + 1) // 4))
    over = (base + base) ** ((p - 3) // 4)
    g, s = base * over, x.im * over
    return (2 * g.square() == base).select(Fp2(g, s), Fp2(s, -g))


def either_difference(r: Point, s: Point, curve: Montgomery, p: int) -> Point:
    """R − S or R + S: a root of the quadratic ax² − 2bx + g that both satisfy, scaled to make a real."""
    xx, zz, xz, zx = r.x * s.x, r.z * s.z, r.x * s.z, r.z * s.x
    a, b = (xz - zx).square(), (xx + zz) * (xz + zx) + curve.a.twice() * (xx * zz)
    b, g, norm = b * a.conjugate(), (xx - zz).square() * a.conjugate(), a.norm()
    return Point(b - root(b.square() - g * norm, p), Fp2(norm, norm.zero()))


def points_on_zero(F: Prime, params: ParameterSet) -> list[tuple[int, int]]:
    """The x of the fixed basis of the whole 2-power torsion of A = 0."""
    curve, (*parts, replacement) = curve_of(F(0, 0))[0], _ON_ZERO[params.twos]

    def cleared(m: int) -> Point:
        point = Point(F(1, m), F(1, 0))
        last, multiple = point, double_point(point, curve)
        for _ in range(params.cofactor - 2):
            last, multiple = multiple, add(multiple, point, last)
        return multiple

    p, q = map(cleared, parts)
    if replacement:
        difference = either_difference(p, q, curve, params.p)
        q = difference if replacement == "difference" else add(p, q, difference)
    return [(int(x.re), int(x.im)) for x in (p.x / p.z, q.x / q.z)]


def basis_on_zero(F: Prime, params: ParameterSet) -> Basis:
    """Those points, with the difference that a signer's matrices are for."""
    p, q = (Point(F(*x), F(1, 0)) for x in points_on_zero(F, params))
    difference = either_difference(p, q, curve_of(F(0, 0))[0], params.p)
    return Basis(p, q, difference if params.twos == 500 else add(p, q, difference))
