"""What the recovery needs beyond the curves' formulas and the chain's.

A chain's step takes points of order 8, so the last two have none when the chain uses up the whole torsion.
They go by null points alone: with the null point O, the next dual null point d = (A, B, C, D) has d² = H(O²).
"""

from __future__ import annotations

from typing import NamedTuple

from ....api import Bit, Fp, Fp2, Integer2
from ... import curves, montgomery
from ...curves import Curve, Point
from ...montgomery import Basis, Montgomery
from ...theta.steps import Scaling, Theta, hadamard, inverse, squared
from ..bases import A


def curve_through(basis: Basis) -> Curve:
    return curves.curve_through(curves.Basis(curves.Pair(basis.p, basis.difference), basis.q))


def first_curve() -> Curve:
    return Curve(A + 2, 4)  # type: ignore[arg-type]


def affine_curve(curve: Curve) -> Montgomery:
    a24 = curve.a24 / curve.c24
    return Montgomery(4 * a24 - 2, a24)


def first_model(a: Integer2) -> Curve:
    return Curve(plus := a.decode() + 2, 4 * plus.one())


def copy(p: Point) -> Point:
    return p


def next_guess(basis: Basis) -> Basis:
    """P + Q takes the place of P."""
    return Basis(montgomery.add(*basis), basis.q, basis.p)


def step_squares(dual: Theta) -> Theta:
    return hadamard(squared(hadamard(dual)))


def step_before_last(squares: Theta) -> tuple[Theta, Bit]:
    """The d for which the step after it splits, and whether there is one. That is so if A + D = B + C.

    Squaring that gives BC − AD, and so both products. Then (A + D) · d needs no square root.
    """
    a, b, c, d = squares
    w, gap = (a + d) - (b + c), 4 * (b * c - a * d)
    outer, inner, by = gap - w.square(), gap + w.square(), 4 * w  # AD and BC, over `by`
    splits = (outer.square() == by.square() * (a * d)) & ~w.is_zero()
    return Theta(by * a + outer, by * b + inner, by * c + inner, by * d + outer), splits


def step_root(square: Fp2, first: Fp2) -> Fp2:
    """A coordinate of the last d, whose first is `first`. Either sign gives a product of the same curves."""
    return (square * first).sqrt()


def step_inverse(dual: Theta) -> Scaling:
    return inverse(dual)


def is_infinity(p: Point) -> Bit:
    return p.z.is_zero()


class Nearby(NamedTuple):
    plus: Point
    twice: Point
    thrice: Point
    four_times: Point


def nearby_of(basis: Basis) -> Nearby:
    """P + Q, and P less 2Q, 3Q and 4Q. One is wrong only where P is such a multiple that it goes unused."""
    p, q, once = basis
    twice = montgomery.add(once, q, p)
    thrice = montgomery.add(twice, q, once)
    return Nearby(montgomery.add(p, q, once), twice, thrice, montgomery.add(thrice, q, twice))


class Digits(NamedTuple):
    """In balanced ternary: the number so far, and what the next digit is worth."""

    found: Fp
    weight: Fp


def digit_values() -> tuple[Fp, Fp, Fp]:
    return 0, -1, 1  # type: ignore[return-value]


def append_digit(digits: Digits, digit: Fp) -> Digits:
    return Digits(digits.found + digit * digits.weight, 3 * digits.weight)
