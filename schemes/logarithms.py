"""Writes one basis of the 2^k-torsion in terms of another, in constant time, from the points' x alone.

Weil's pairing comes from Robert's cubical arithmetic (2024). It needs the x of each difference of two points,
and those must agree on the points' signs: one square root fixes the first, and the two bases give the others.
"""

from __future__ import annotations

from typing import NamedTuple

from ..api import Bit, Fp, Fp2
from .curves import Point
from .montgomery import Basis, Montgomery, cubic, doubled_fold, fold, midpoint, unscaled_sum
from .pairings import Correction, Exponents, Units, unit_square


class Ordinates(NamedTuple):
    """For two points, the fraction 2 · y · y′ · (Z · Z′)². Then the curve."""

    product: Point
    curve: Montgomery


def _value(p: Point, curve: Montgomery) -> Fp2:
    return cubic(p, curve) * p.z


def ordinates_of(p: Point, q: Point, curve: Montgomery) -> Ordinates:
    """With either sign."""
    root = (_value(p, curve) * _value(q, curve)).sqrt()
    return Ordinates(Point(root.twice(), root.one()), curve)


def ordinates_moved(ordinates: Ordinates, basis: Basis) -> Ordinates:
    """With the basis's Q in place of its P."""
    (x, z), curve = ordinates
    middle, (dx, dz) = midpoint(basis.p, basis.q, curve), basis.difference
    return Ordinates(
        Point(x * (dx * middle.z - middle.x * dz), z * (dz * _value(basis.p, curve).twice())), curve
    )


def difference_of(p: Point, q: Point, ordinates: Ordinates) -> Point:
    (x, z), middle = ordinates.product, midpoint(p, q, ordinates.curve)
    return Point(middle.x * z + x, middle.z * z)


class Cubical(NamedTuple):
    """[n]P, and [n]P − Q."""

    multiple: Point
    moved: Point


class Cubicals(NamedTuple):
    """For P and Q, and for Q and P."""

    first: Cubical
    second: Cubical


class Reciprocals(NamedTuple):
    """(1 / X, 1 / Z) of Q, and of P."""

    first: Point
    second: Point


class Weil(NamedTuple):
    state: Cubicals
    reciprocals: Reciprocals


def weil_start(p: Point, q: Point, difference: Point) -> Weil:
    of_p, of_q = p.x * p.z, q.x * q.z
    over = (of_p * of_q).inverse()
    over_q, over_p = over * of_p, over * of_q
    reciprocals = Reciprocals(Point(q.z * over_q, q.x * over_q), Point(p.z * over_p, p.x * over_p))
    return Weil(Cubicals(Cubical(p, difference), Cubical(q, difference)), reciprocals)


def weil_step(state: Cubicals, reciprocals: Reciprocals, curve: Montgomery) -> Cubicals:
    def doubled(multiple: Point, moved: Point, over: Point) -> Cubical:
        x, z = unscaled_sum(folded := fold(multiple), fold(moved))
        return Cubical(doubled_fold(folded, curve.a24), Point(x * over.x, z * over.z))

    return Cubicals(*(doubled(*each, over) for each, over in zip(state, reciprocals, strict=True)))


def weil_end(state: Cubicals, reciprocals: Reciprocals) -> Fp2:
    """At multiples of order 2. Adding such a point is linear, and leaves (1 : 0) and Q up to factors."""

    def monodromy(multiple: Point, moved: Point, over: Point) -> Point:
        r, s = multiple
        x, z = r.is_zero().select(Point(moved.z, s), Point(r * moved.x - s * moved.z, (r + s) * (r - s)))
        return Point(x * over.x, z)

    first, second = (monodromy(*each, over) for each, over in zip(state, reciprocals, strict=True))
    return first.x * second.z / (first.z * second.x)


# Four logarithms to one base, a bit at a time from the lowest. A stack holds the units at several powers of
# two, each beside the same power of the base's inverse. The top gives the bit, which the others then lose.


class Bits(NamedTuple):
    b0: Bit
    b1: Bit
    b2: Bit
    b3: Bit


class Logs(NamedTuple):
    """What has been found, and what the next bit is worth."""

    found: tuple[Fp, Fp, Fp, Fp]
    weight: Fp


def log_start(unit: Fp2) -> Logs:
    zero = unit.re.zero()
    return Logs((zero, zero, zero, zero), zero.one())


def log_descend(entry: Correction) -> Correction:
    return Correction(Units(*map(unit_square, entry.units)), unit_square(entry.base))


def log_bits(logs: Logs, top: Correction) -> tuple[Logs, Bits]:
    """The top's units are ±1."""
    bits = Bits(*(unit.re != 1 for unit in top.units))
    a, b, c, d = (x + bit.select(logs.weight, 0) for x, bit in zip(logs.found, bits, strict=True))
    return Logs((a, b, c, d), logs.weight * 2), bits


def log_correct(entry: Correction, bits: Bits) -> Correction:
    base = entry.base
    units = (unit * bit.select(base, base.one()) for unit, bit in zip(entry.units, bits, strict=True))
    return Correction(Units(*units), unit_square(base))


def log_end(logs: Logs) -> Exponents:
    return Exponents(*(x.encode() for x in logs.found))


PAIRING = ordinates_of, ordinates_moved, difference_of, weil_start, weil_step, weil_end
LOGARITHM = log_start, log_descend, log_bits, log_correct, log_end
HOT = weil_step, log_descend, log_correct
