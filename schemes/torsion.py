"""Points and bases on y² = f(x) = x³ + Ax² + x over Fp2, found from a few small integers.

Nothing here divides or takes a root. A `Point` also serves as the fraction x / z, so that the caller can make
many divisions with one inversion.
"""

from __future__ import annotations

from ..kernels.field import Fp2, Integer
from ..kernels.field.signature import kernel
from .curves import Curve, Point


@kernel
def point_at(x: Fp2) -> Point:
    return Point(x, x.one())


@kernel
def curve_of(a: Fp2) -> Curve:
    two = a.one().twice()
    return Curve(a + two, two.twice())


@kernel
def coefficient(curve: Curve) -> Point:
    """A, as a fraction."""
    return Point((curve.a24.twice() - curve.c24).twice(), curve.c24)


@kernel
def curve_value(p: Point, a: Fp2) -> Fp2:
    """Z⁴ · f(X / Z): the square of Z² · y."""
    xz = p.x * p.z
    return xz * ((p.x + p.z).square() - xz.twice() + a * xz)


@kernel
def elligator(a: Fp2, u: Fp2, n: Integer) -> Point:
    """x = −A / (1 + u · n²), with Z in Fp (Bernstein, Hamburg, Krasnova and Lange, 2013)."""
    below = u.scaled(n.decode().square()) + a.re.one()
    return Point(a * Fp2(-below.re, below.im), Fp2(below.norm(), a.re.zero()))


@kernel
def elligator_twin(p: Point, a: Fp2) -> Point:
    """−A − x. Where u is no square, it is on the curve exactly when x is not; otherwise, when x is."""
    return Point(-(a * p.z + p.x), p.z)


@kernel
def entangled_difference(s: Point, a: Fp2, n: Integer) -> Point:
    """S − T, where S is `elligator` with u = 2i and T its twin (Pereira, Doliskani and Jao, 2020)."""
    rho = n.decode()
    return Point(
        curve_value(s, a) * Fp2(rho + rho.one(), rho).square(), (s.z * (s.x.twice() + a * s.z)).square()
    )


@kernel
def entangled_witness(s: Point, n: Integer) -> Fp2:
    """For the same S and T: a square if [(p + 1) / 4](S − T) has x = 1, and none if it has x = −1.

    With w = (1 + i) · n, the dual of the 2-isogeny with kernel (0, 0) takes a point G with x = A + 2w · xS to
    S − T. That isogeny takes the points with x = 1 to (A + 2, 0). So the answer is G's Tate pairing with
    (A + 2, 0), which is the quadratic character of w · xS − 1.
    """
    rho = n.decode()
    return s.x * Fp2(rho, rho) - s.z


@kernel
def midpoint(xp: Fp2, xq: Fp2, a: Fp2) -> Point:
    """The mean of x(P + Q) and x(P − Q). Over its Z, they lie 2 · yP · yQ to either side."""
    both = xp * xq
    return Point((both + both.re.one()) * (xp + xq) + a * both.twice(), (xp - xq).square())


@kernel
def difference_from(middle: Point, ordinates: Fp2) -> Point:
    """P − Q, from their `midpoint` and yP · yQ."""
    return Point(middle.x + ordinates.twice(), middle.z)


@kernel
def ordinates_from(middle: Point, difference: Fp2) -> Fp2:
    """2 · yP · yQ, from their `midpoint` and x(P − Q)."""
    return difference * middle.z - middle.x


@kernel
def ordinate_factors(p: Point, value: Fp2) -> tuple[Point, Point]:
    """The fractions that take a root of P's `curve_value` to y, and to 1 / 2y."""
    zz = p.z.square()
    return Point(zz.one(), zz), Point(zz, value.twice())
