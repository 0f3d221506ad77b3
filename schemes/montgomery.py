"""x-only arithmetic on y² = x³ + Ax² + x for a known A: ladders, and the curve's six coefficients."""

from __future__ import annotations

from typing import NamedTuple

from ..api import Bit, Fp2, Integer, Integer2, for_bits
from .curves import Curve, Point


class Montgomery(NamedTuple):
    a: Fp2
    a24: Fp2  # (A + 2) / 4


class Basis(NamedTuple):
    p: Point
    q: Point
    difference: Point


def curve_of(a: Fp2) -> tuple[Montgomery, Bit]:
    """The curve, and whether it is smooth."""
    return Montgomery(a, (a + 2) / 4), a.square() != 4


def infinity(like: Fp2) -> Point:
    return Point(like.one(), like.zero())


def cubic(p: Point, curve: Montgomery) -> Fp2:
    """y² · Z³."""
    return p.x * (p.x * (p.x + curve.a * p.z) + p.z.square())


def has_order_two(p: Point, curve: Montgomery) -> Bit:
    return cubic(p, curve).is_zero() & ~p.z.is_zero()


def fold(p: Point) -> Point:
    """(X + Z : X − Z), with which a doubling and a sum both begin. Folding again gives the point back."""
    return Point(p.x + p.z, p.x - p.z)


def blind(p: Point, mask: Fp2) -> tuple[Point, Fp2]:
    """The same point in other coordinates, and the next mask."""
    return Point(p.x * mask, p.z * mask), mask.square() + 1


def doubled_fold(folded: Point, a24: Fp2) -> Point:
    plus, minus = folded.x.square(), folded.z.square()
    cross = plus - minus
    return Point(plus * minus, cross * (minus + a24 * cross))


def double_point(p: Point, curve: Montgomery) -> Point:
    return doubled_fold(fold(p), curve.a24)


def unscaled_sum(p: Point, q: Point) -> Point:
    """P + Q from both folded, once its X is multiplied by the Z of P − Q, and its Z by that X."""
    left, right = p.x * q.z, p.z * q.x
    return Point((left + right).square(), (left - right).square())


def add(p: Point, q: Point, difference: Point) -> Point:
    x, z = unscaled_sum(fold(p), fold(q))
    return Point(x * difference.z, z * difference.x)


def midpoint(p: Point, q: Point, curve: Montgomery) -> Point:
    """The x of P − Q lies above this fraction by 2 · y · y′ · (Z · Z′)² over its denominator."""
    xx, zz, xz, zx = p.x * q.x, p.z * q.z, p.x * q.z, p.z * q.x
    return Point((xx + zz) * (xz + zx) + curve.a.twice() * (xx * zz), (xz - zx).square())


def ladder(basis: Basis, curve: Montgomery, k: Integer, bits: int) -> Point:
    """P + [k]Q."""

    def step(state: Basis, bit: Bit) -> Basis:
        kept, moved = bit.swap(state.p, state.difference)
        p, difference = bit.swap(kept, add(moved, state.q, kept))
        return Basis(p, double_point(state.q, curve), difference)

    return for_bits(k, bits, step, basis, lowest_first=True).p


def walk_start(p: Point, curve: Montgomery) -> tuple[Curve, Bit]:
    """The curve as isogenies take it, and whether P has order 4 and does not lie above (0, 0)."""
    twice = double_point(p, curve)
    return Curve(curve.a24, curve.a.one()), has_order_two(twice, curve) & ~twice.x.is_zero()


class Models(NamedTuple):
    encoded: tuple[Integer2, Integer2, Integer2, Integer2, Integer2, Integer2]
    exist: Bit


def models(p: Point) -> Models:
    """±2(u⁴ + v⁴) / (u⁴ − v⁴) for (u, v) = (X, Z), (X + Z, X − Z) and (X + iZ, X − iZ)."""
    xx, zz, xz = p.x.square(), p.z.square(), p.x * p.z
    plus, minus, middle = xx + zz, xx - zz, xz.square().twice()
    fourths, cross = plus.square() - middle, 3 * middle
    denominator = xz.twice() * (plus * minus)
    third = (fourths - cross) * plus
    numerators = 4 * (fourths * xz), (fourths + cross) * minus, Fp2(third.im, -third.re)
    over = denominator.inverse()
    a, b, c = (numerator * over for numerator in numerators)
    encoded = a.encode(), b.encode(), c.encode(), (-a).encode(), (-b).encode(), (-c).encode()
    return Models(encoded, ~over.is_zero())


# [m]P + [n]Q, by Bernstein's two-dimensional ladder ("Differential addition chains", 2006). The bits read so
# far name a unit square of pairs of scalars. The ladder holds three of its corners, and each step halves it.


class Corners(NamedTuple):
    """Folded, by how many of the two scalars are odd."""

    even: Point
    mixed: Point
    odd: Point


class Either(NamedTuple):
    if_set: Fp2
    if_clear: Fp2


class Plane(NamedTuple):
    """The curve, and the x of all that two corners can differ by."""

    a24: Fp2
    side: Either  # P or Q
    diagonal: Either  # P − Q or P + Q


class Digits(NamedTuple):
    """A bit of each for every step."""

    from_odd: Integer  # the new mixed corner lies on the side that ends in the odd one
    along_p: Integer  # and the ends of that side differ by P
    from_mixed: Integer  # the new even corner is twice the mixed one
    across: Integer  # the even and the odd corner differ by P − Q


def digits(m: int, n: int, bits: int) -> tuple[int, int, int, int]:
    """Digits for `bits` + 1 steps. They are found from the last step back."""
    found, along_p = [0, 0, 0, 0], m & 1
    for level in range(bits + 1):
        m_turns, n_turns = ((k >> level ^ k >> level + 1) & 1 for k in (m, n))
        from_odd = n_turns if along_p else m_turns
        step = from_odd, along_p, m_turns ^ n_turns, (m ^ n) >> level + 1 & 1
        found = [2 * word + bit for word, bit in zip(found, step, strict=True)]
        along_p ^= from_odd
    return found[0], found[1], found[2], found[3]


class Columns(NamedTuple):
    """The matrix's two ladders run side by side."""

    first: Corners
    second: Corners


class Ladders(NamedTuple):
    plane: Plane
    columns: Columns


def matrix_start(basis: Basis, curve: Montgomery, scalars: tuple[Digits, Digits]) -> Ladders:
    """If a point has X = 0 or Z = 0, every difference is 0, and then no corner has an order above 2."""
    p, q, r = basis
    s = add(p, q, r)
    pq, rs = p.z * q.z, r.z * s.z
    over = ((p.x * q.x) * (r.x * s.x)).is_zero().select(0, pq * rs).inverse()
    over_pq, over_rs, one = over * rs, over * pq, over.one()
    xs = p.x * q.z * over_pq, q.x * p.z * over_pq, s.x * r.z * over_rs, r.x * s.z * over_rs
    first, second = (
        Corners(Point(one, one), *(fold(Point(x, one)) for x in (steps.along_p.bit().select(*xs[:2]), xs[2])))
        for steps in scalars
    )
    return Ladders(Plane(curve.a24, Either(*xs[:2]), Either(xs[3], xs[2])), Columns(first, second))


def _halved(corners: Corners, plane: Plane, steps: Digits) -> Corners:
    def added(p: Point, q: Point, choice: Integer, difference: Either) -> Point:
        x, z = unscaled_sum(p, q)
        return fold(Point(x, choice.bit().select(*difference) * z))

    even, mixed, odd = corners
    new_odd = added(even, odd, steps.across, plane.diagonal)
    end = steps.from_odd.bit().select(odd, even)
    new_mixed = added(end, mixed, steps.along_p, plane.side)
    return Corners(
        fold(doubled_fold(steps.from_mixed.bit().select(mixed, end), plane.a24)), new_mixed, new_odd
    )


def corner(corners: Corners, parities: Integer) -> Point:
    """A column's result. `parities` is how many of its scalars are odd."""
    return fold(parities.bit(1).select(corners.odd, parities.bit(0).select(corners.mixed, corners.even)))


def matrix_step(state: Columns, plane: Plane, scalars: tuple[Digits, Digits]) -> Columns:
    """After the last, one of each column's corners is its result."""
    return Columns(*(_halved(corners, plane, steps) for corners, steps in zip(state, scalars, strict=True)))
