"""(2, 2)-isogenies of abelian surfaces in theta coordinates of level 2.

The mathematics is that of Dartois, Maino, Pope and Robert (ePrint 2023/1747). H is the Hadamard transform,
and squares and products go coordinate by coordinate. A point X is held as X², with which an isogeny, a
doubling and a codomain all begin. A kernel then ends in products, which the next call's first sums overlap.
"""

from __future__ import annotations

from typing import Annotated, NamedTuple

from ...api import Bit, Fp, Fp2, Integer, Range
from ..curves import Point


class Theta(NamedTuple):
    x: Fp2
    y: Fp2
    z: Fp2
    t: Fp2


class Scaling(NamedTuple):
    """Factors up to a common one, which is chosen to make the first real."""

    x: Fp
    y: Fp2
    z: Fp2
    t: Fp2

    def times(self, point: Theta) -> Theta:
        return Theta(point.x * self.x, point.y * self.y, point.z * self.z, point.t * self.t)


Held = Annotated[Theta, Range(3)]


class Generators(NamedTuple):
    """The same multiple of T1 and T2. At order 8 they lie above the next step's kernel."""

    first: Held
    second: Held


class Surface(NamedTuple):
    """With the null point O: 1 / H(O²) and 1 / O."""

    inner: Scaling
    outer: Scaling


def hadamard(point: Theta) -> Theta:
    x, y, z, t = point
    a, b, c, d = x + y, x - y, z + t, z - t
    return Theta(a + c, b + d, a - c, b - d)


def squared(point: Theta) -> Theta:
    return Theta(*map(Fp2.square, point))


def inverse(point: Theta) -> Scaling:
    x, y, z, t = point
    zt = z * t
    yzt = y * zt
    shared = x * yzt.conjugate()
    with_y = shared * y
    return Scaling(yzt.norm(), shared * zt, with_y * t, with_y * z)


def image(point: Theta, isogeny: Scaling) -> Theta:
    return squared(hadamard(isogeny.times(hadamard(point))))


def theta_image(both: Generators, isogeny: Scaling) -> Generators:
    return Generators(*(image(point, isogeny) for point in both))


def carry(point: Held, isogeny: Scaling) -> Held:
    return image(point, isogeny)


def theta_double(both: Generators, surface: Surface) -> Generators:
    halfway = (hadamard(surface.inner.times(squared(hadamard(point)))) for point in both)
    return Generators(*(squared(surface.outer.times(point)) for point in halfway))


def step_isogeny(above: Generators, sound: Bit) -> tuple[Scaling, Bit]:
    """1 / d, for the codomain's dual null point d = (1, u1 / u0, v2 / v0, u1·v3 / (u0·v1)).

    It stays `sound` if d has no zero or pole, and the two points agree on it.
    """
    u, v = map(hadamard, above)
    both = u.y * v.t
    first, second = both.norm(), v.z.norm()
    odd = u.x * both.conjugate() * second
    z, t = v.x * v.z.conjugate() * first, odd * v.y
    # A test takes more instructions than a norm, which halves their number.
    agree, degenerate = (u.z * z - u.t * t).norm().is_zero(), (z.norm() * t.norm()).is_zero()
    return Scaling(first * second, odd * v.t, z, t), sound & agree & ~degenerate


def step_dual(above: Generators) -> Theta:
    """That d, which only a doubling and the last step need."""
    u, v = map(hadamard, above)
    even, odd = u.x * v.y, u.y * v.x
    return Theta(even * v.x, odd * v.y, even * v.z, odd * v.t)


def step_surface(dual: Theta) -> Surface:
    null = hadamard(dual)
    return Surface(inverse(hadamard(squared(null))), inverse(null))


def factored(dual: Theta) -> Theta:
    """Coordinates on the product that a chain ends in: (x : y) on one curve, and (x : z) on the other."""
    return Theta(dual.x + dual.z, dual.y + dual.t, dual.y - dual.t, dual.x - dual.z)


def carry_out(point: Held, isogeny: Scaling) -> Theta:
    """Through the last step, and `factored`."""
    return factored(isogeny.times(hadamard(point)))


def split(dual: Theta) -> tuple[Point, Bit]:
    """The null point (x : z), and whether the surface is a product in the one way allowed."""
    x, y, z, t = factored(dual)
    diagonal = x * t
    return Point(x, z), (diagonal == y * z) & ~diagonal.is_zero() & (
        x.square().square() != y.square().square()
    )


def on_model(point: Theta, null: Theta, choice: Integer) -> Point:
    """A `factored` point's x on one of a factor's `montgomery.models`.

    `choice` has a bit for the second kind of model, one for the third, one for their negatives, and one for
    the factor (x : z).
    """
    (s, t), (a, b) = ((each.x, choice.bit(3).select(each.z, each.y)) for each in (point, null))
    across, along = b * s - a * t, a * s + b * t
    x = choice.bit(0).select(b * t - a * s, choice.bit(1).select(Fp2(-along.im, along.re), b * s + a * t))
    return Point(choice.bit(2).select(-x, x), across)


def choice_of(model: int, is_xz: bool) -> int:
    return model % 3 | model // 3 << 2 | is_xz << 3
