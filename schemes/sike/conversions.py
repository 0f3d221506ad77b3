"""Kernels around a walk: from and to encodings, the inverse, and checks.

A check adds to a tally, which stays zero while every check holds.
"""

from __future__ import annotations

from ...kernels.field import Bit, Fp, Fp2, Integer, Integer2
from ...kernels.field.signature import kernel
from ..curves import Basis, Curve, Point


@kernel
def decode_point(x: Integer2) -> Point:
    decoded = x.decode()
    return Point(decoded, decoded.one())


@kernel
def decode_curve(a24: Integer, c24: Integer) -> Curve:
    a, c = a24.decode(), c24.decode()
    return Curve(Fp2(a, a.zero()), Fp2(c, c.zero()))


@kernel
def inverse(x: Fp2) -> Fp2:
    return x.inverse()


@kernel
def product(x: Fp2, y: Fp2) -> Fp2:
    return x * y


@kernel
def encode_product(x: Fp2, y: Fp2) -> Integer2:
    re, im = x * y
    return Integer2(re.encode(), im.encode())


@kernel
def encode(x: Fp) -> Integer:
    return x.encode()


def _require(tally: Fp, holds: Bit) -> Fp:
    return tally + holds.select(tally.zero(), tally.one())


def _forbid(tally: Fp, holds: Bit) -> Fp:
    return tally + holds.select(tally.one(), tally.zero())


@kernel
def check_encodes(tally: Fp, p: Point, x: Integer2) -> Fp:
    """`x` is the one encoding that the finite point P has."""
    tally = _require(tally, (p.x - x.decode() * p.z).norm().is_zero())
    return _require(_require(tally, x.re.is_canonical()), x.im.is_canonical())


@kernel
def check_distinct(tally: Fp, p: Point, q: Point) -> Fp:
    """P and Q are finite, and their x differ."""
    return _forbid(tally, (p.z.norm() * q.z.norm() * (p.x * q.z - q.x * p.z).norm()).is_zero())


@kernel
def check_infinite(tally: Fp, p: Point) -> Fp:
    return _require(tally, p.z.norm().is_zero())


@kernel
def square_classes(curve: Curve) -> tuple[Fp2, Fp2]:
    """A/C + 2 and A/C − 2, each times a square."""
    return curve.a24 * curve.c24, (curve.a24 - curve.c24) * curve.c24


@kernel
def check_square(tally: Fp, x: Fp2) -> Fp:
    return _forbid(tally, (x.norm() ** (x.re.field.residues.p // 2) + 1).is_zero())


@kernel
def check_order_two(tally: Fp, points: Basis, curve: Curve) -> Fp:
    """Q is (0, 0), and P is another point of order 2. No isogeny's formula takes (0, 0) in its kernel."""
    p, q = points.pair.p, points.q
    minus = (p.x - p.z).square()
    quadratic = curve.c24 * minus + curve.a24 * ((p.x + p.z).square() - minus)  # X² + AXZ + Z², scaled
    tally = _require(_require(tally, quadratic.norm().is_zero()), q.x.norm().is_zero())
    return _forbid(tally, (p.z * q.z * curve.c24).norm().is_zero())
