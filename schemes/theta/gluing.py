"""The chain's first step, from a product of two curves to a surface.

A point of the product needs the signs of both its y, which x alone loses. So each generator is doubled in
Jacobian coordinates, on the twist where its own y is rational: that takes no square root, and lets the
strategy carry its multiples through the gluing.
"""

from __future__ import annotations

from typing import Annotated, NamedTuple

from ...api import Bit, Fp2, Range
from ..curves import Point
from ..montgomery import Montgomery, cubic, double_point, has_order_two
from .steps import Held, Scaling, Theta, hadamard, image, squared


class Jacobian(NamedTuple):
    """(X / Z², Y / Z³) on y² = x³ + ax + b."""

    x: Annotated[Fp2, Range(8)]
    y: Fp2
    z: Fp2
    slope: Fp2  # aZ⁴


class Jacobians(NamedTuple):
    """The same multiple of both generators, on one curve."""

    first: Jacobian
    second: Jacobian


class Twist(NamedTuple):
    """That x is `scale` · (the Montgomery x + `shift`)."""

    scale: Fp2
    shift: Fp2


def lift(p: Point, curve: Montgomery) -> tuple[Jacobian, Twist]:
    shift, yy = curve.a / 3, cubic(p, curve)
    scale = yy * p.z
    slope = (1 - curve.a * shift) * scale.square()
    return Jacobian((p.x + shift * p.z) * yy, yy.square(), yy.one(), slope), Twist(scale, shift)


def doubled(p: Jacobian) -> Jacobian:
    """Cohen, Miyaji and Ono's modified coordinates: three products and five squares."""
    twice_y = p.y.twice()
    xx, yy = p.x.square(), p.y.square().twice()
    yyyy = yy.square()
    s, m, u = (p.x + yy).square() - (xx + yyyy), 3 * xx + p.slope, yyyy.twice()
    x = m.square() - s.twice()
    return Jacobian(x, m * (s - x) - u, twice_y * p.z, u.twice() * p.slope)


def double_jacobian(both: Jacobians) -> Jacobians:
    return Jacobians(*map(doubled, both))


def _on_montgomery(x: Fp2, z: Fp2, twist: Twist) -> Point:
    denominator = twist.scale * z.square()
    return Point(x - twist.shift * denominator, denominator)


def glue_x(p: Jacobian, twist: Twist) -> Point:
    return _on_montgomery(p.x, p.z, twist)


class Neighbours(NamedTuple):
    plus: Point
    minus: Point


def glue_neighbours(p: Jacobian, k: Jacobian, twist: Twist) -> Neighbours:
    """P + K and P − K, for P ≠ ±K."""
    pp, kk = p.z.square(), k.z.square()
    px, kx, py, ky = p.x * kk, k.x * pp, p.y * (kk * k.z), k.y * (pp * p.z)
    gap = kx - px
    rest, z = (px + kx) * gap.square(), p.z * k.z * gap
    return Neighbours(*(_on_montgomery(rise.square() - rest, z, twist) for rise in (ky - py, ky + py)))


class Involution(NamedTuple):
    """The matrix with rows (a, b) and (c, −a), over `denominator`."""

    a: Fp2
    b: Fp2
    c: Fp2
    denominator: Fp2

    def after(self, x: Fp2, z: Fp2) -> tuple[Fp2, Fp2]:
        """The row (x, z) times the numerator."""
        return x * self.a + z * self.c, x * self.b - z * self.a


class Involutions(NamedTuple):
    first: Involution
    second: Involution
    independent: Bit


def glue_involutions(k1: Point, k2: Point, curve: Montgomery) -> Involutions:
    """For two points of order 8: how adding [4]K acts on (X, Z), scaled to fix [2]K."""

    def involution(k: Point) -> tuple[Involution, Point]:
        x, z = four = double_point(k, curve)
        u, w = two = double_point(four, curve)
        ux, wx = u * x, w * x
        return u.is_zero().select(Involution(ux, x, x, z), Involution(ux, -wx, wx, ux - w * z)), two

    (first, p), (second, q) = involution(k1), involution(k2)
    independent = has_order_two(p, curve) & has_order_two(q, curve) & (p.x * q.z != p.z * q.x)
    return Involutions(first, second, independent)


class Coordinates(NamedTuple):
    """The rows that take (X1·X2, X1·Z2, Z1·X2, Z1·Z2) to theta coordinates."""

    x: Theta
    y: Theta
    z: Theta
    t: Theta


def glue_coordinates(f: Involutions, g: Involutions) -> Coordinates:
    """ρ times 1, 1⊗G2, F1⊗1 and F1⊗G2, where ρ is the first row of (1 + F1⊗G1)(1 + F2⊗G2)."""

    def left(row: Theta, m: Involution) -> Theta:
        (x, z), (y, t) = m.after(row.x, row.z), m.after(row.y, row.t)
        return Theta(x, y, z, t)

    def right(row: Theta, m: Involution) -> Theta:
        return Theta(*m.after(row.x, row.y), *m.after(row.z, row.t))

    def scaled(row: Theta, by: Fp2) -> Theta:
        return Theta(*(entry * by for entry in row))

    (f1, f2, _), (g1, g2, _) = f, g
    row = Theta(f1.denominator * g1.denominator + f1.a * g1.a, f1.a * g1.b, f1.b * g1.a, f1.b * g1.b)
    rho = Theta(*map(Fp2.__add__, scaled(row, f2.denominator * g2.denominator), right(left(row, f2), g2)))
    still, moved = scaled(rho, f1.denominator), left(rho, f1)
    by = g2.denominator
    return Coordinates(scaled(still, by), right(still, g2), scaled(moved, by), right(moved, g2))


def glue_theta(p: Point, q: Point, rows: Coordinates) -> Theta:
    """The coordinates of (P, Q) on the product."""
    a, b, c, d = p.x * q.x, p.x * q.z, p.z * q.x, p.z * q.z
    return Theta(*((row.x * a + row.y * b) + (row.z * c + row.t * d) for row in rows))


def glue_image(plus: Theta, minus: Theta, isogeny: Scaling) -> Held:
    """Of T, from T + K and T − K. Their product stands in for T², of which the gluing would lose a part."""
    return image(Theta(*map(Fp2.__mul__, plus, minus)), isogeny)


class Gluing(NamedTuple):
    """The isogeny, as the multiples of T1 need it and as those of T2 do."""

    first: Scaling
    second: Scaling
    sound: Bit


def glue_isogeny(k1: Theta, k2: Theta) -> tuple[Theta, Gluing]:
    """The codomain's dual null point, and the isogeny, from the two points of order 8."""
    u, v = hadamard(squared(k1)), hadamard(squared(k2))
    x, y, z, a, b = u.x * v.x, u.y * v.x, u.x * v.z, u.z * v.x, u.x * v.y
    sound = u.t.is_zero() & v.t.is_zero() & ~(y * z * a).is_zero()
    (aa, az), (bb, by) = ((Fp2(s.norm(), s.re.zero()), s.conjugate() * t) for s, t in ((a, z), (b, y)))
    return Theta(x, y, z, x.zero()), Gluing(Scaling(aa.re, aa, az, az), Scaling(bb.re, by, bb, by), sound)


def lone_theta(p: Point, rows: Coordinates) -> Theta:
    """The coordinates of (P, 0)."""
    return Theta(*(row.x * p.x + row.z * p.z for row in rows))


def lone_image(point: Theta, dual: Theta) -> Held:
    """Of such a point, whose last dual coordinate is 0 on both sides of the gluing."""
    (x, y, z, _), d = hadamard(squared(point)), dual
    return squared(hadamard(Theta(x * (d.y * d.z), y * (d.x * d.z), z * (d.x * d.y), x.zero())))
