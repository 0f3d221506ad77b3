"""The kernels that only the compressed sets have: square roots, the dual's steps, and a check.

The roots are for p ≡ 7 mod 8. Each `Power` that they take has been raised to (p − 3) / 4.
"""

from __future__ import annotations

from typing import NamedTuple

from ....kernels.field import Fp, Fp2, Integer, Integer2
from ....kernels.field.signature import kernel
from ... import curves
from ...curves import Isogeny, Point


class Power(NamedTuple):
    """A power under way, lowest bit first: only the squarings wait for one another."""

    result: Fp
    square: Fp


class Triple(NamedTuple):
    """P, Q and P − Q."""

    p: Point
    q: Point
    difference: Point


class Encoded(NamedTuple):
    x: Integer2
    z: Integer2


@kernel
def evaluate_dual(points: Triple, generator: Point) -> Triple:
    """Their images under the 3-isogeny with that kernel."""
    isogeny = Isogeny(generator.x + generator.z, generator.x - generator.z, generator.z)
    return Triple(*(curves.evaluate3(p, isogeny) for p in points))


@kernel
def encode_point(p: Point) -> Encoded:
    return Encoded(p.x.encode(), p.z.encode())


@kernel
def decode(x: Integer2) -> Fp2:
    return x.decode()


@kernel
def copy(x: Fp2) -> Fp2:
    return x


@kernel
def copy_point(p: Point) -> Point:
    return p


@kernel
def norm_power(x: Fp2) -> Power:
    """Starts a power of the norm of x."""
    return Power(x.re.one(), x.norm())


@kernel
def power_step(power: Power, exponent: Integer) -> Power:
    return Power(
        power.result * exponent.bit().select(power.square, power.square.one()), power.square.square()
    )


@kernel
def squareness(x: Fp2, of_norm: Power) -> Fp:
    """Zero exactly when x is no square."""
    return of_norm.result.square() * x.norm() + x.re.one()


@kernel
def root_midway(x: Fp2, of_norm: Power) -> tuple[Power, Fp]:
    """With h = re + √norm: the start of a power of 2h, and h."""
    length = of_norm.result * x.norm()
    h = (x.re + length).is_zero().select(x.re - length, x.re + length)
    return Power(h.one(), h * 2), h


@kernel
def root(x: Fp2, power: Power, h: Fp) -> Fp2:
    """If the root's norm is a square, so is its real part. Otherwise its imaginary part is none."""
    t = power.result
    ht, other = h * t, x.im * t
    return (ht * 2 * t - t.one()).is_zero().select(Fp2(ht, other), Fp2(other, -ht))


@kernel
def even_root(w: Fp2) -> Fp2:
    """±w, such that the first part of 4w that is not zero is even. The call's index must be 0."""
    return (w.re.is_zero().select(w.im, w.re) * 4).encode().bit().select(-w, w)


@kernel
def check_same(tally: Fp, p: Point, q: Point) -> Fp:
    """Q is finite, and P has its x."""
    zero, one = tally.zero(), tally.one()
    differing = (p.x * q.z - q.x * p.z).norm().is_zero().select(zero, one)
    return tally + differing + q.z.norm().is_zero().select(one, zero)
