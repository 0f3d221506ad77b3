"""The order O0 = Z[i] + Z[i] · (i + j) / 2, where j² = −p, and its left ideals as modules over Z[i]."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


def nearest(a: int, b: int) -> int:
    """To a / b, for b > 0. A half goes towards zero, so that a reduction cannot go round in a circle."""
    return (2 * abs(a) + b - 1) // (2 * b) * (-1 if a < 0 else 1)


@dataclass(frozen=True)
class Gaussian:
    re: int
    im: int = 0

    def __bool__(self) -> bool:
        return bool(self.re or self.im)

    def __add__(self, other: Gaussian) -> Gaussian:
        return Gaussian(self.re + other.re, self.im + other.im)

    def __sub__(self, other: Gaussian) -> Gaussian:
        return Gaussian(self.re - other.re, self.im - other.im)

    def __mul__(self, other: Gaussian | int) -> Gaussian:
        z = Gaussian(other) if isinstance(other, int) else other
        return Gaussian(self.re * z.re - self.im * z.im, self.re * z.im + self.im * z.re)

    def __truediv__(self, other: Gaussian | int) -> Gaussian:
        """The nearest."""
        z = Gaussian(other) if isinstance(other, int) else other
        above = self * z.conjugate()
        return Gaussian(nearest(above.re, z.norm()), nearest(above.im, z.norm()))

    def conjugate(self) -> Gaussian:
        return Gaussian(self.re, -self.im)

    def norm(self) -> int:
        return self.re**2 + self.im**2


ZERO, ONE, I = Gaussian(0), Gaussian(1), Gaussian(0, 1)  # noqa: E741
_UNITS = ONE, I, I * I, I * I * I


@dataclass(frozen=True)
class Quaternion:
    """(z1 + z2 · j) / 2. A Gaussian integer multiplies it from the left."""

    p: int
    z1: Gaussian
    z2: Gaussian = ZERO

    def __add__(self, other: Quaternion) -> Quaternion:
        return Quaternion(self.p, self.z1 + other.z1, self.z2 + other.z2)

    def __sub__(self, other: Quaternion) -> Quaternion:
        return self + other.scaled(-1)

    def __mul__(self, other: Quaternion) -> Quaternion:
        a, b, c, d = self.z1, self.z2, other.z1, other.z2
        return Quaternion(self.p, a * c - b * d.conjugate() * self.p, a * d + b * c.conjugate()) / 2

    def __truediv__(self, divisor: int) -> Quaternion:
        return Quaternion(self.p, self.z1 / divisor, self.z2 / divisor)

    def scaled(self, z: Gaussian | int) -> Quaternion:
        return Quaternion(self.p, self.z1 * z, self.z2 * z)

    def conjugate(self) -> Quaternion:
        return Quaternion(self.p, self.z1.conjugate(), self.z2 * -1)

    def inner(self, other: Quaternion) -> Gaussian:
        return self.z1 * other.z1.conjugate() + self.z2 * other.z2.conjugate() * self.p

    def norm(self) -> int:
        return self.inner(self).re // 4


class Ideal(NamedTuple):
    """With two generators over Z[i]. In a *form*, v is the norm, and w is (X + Yi + j) / 2."""

    norm: int
    v: Quaternion
    w: Quaternion

    def reduced(self) -> Ideal:
        """With the two shortest generators, each turned by a unit as the specification has them."""
        v, w = self.v, self.w
        while (w := w - v.scaled(w.inner(v) / v.inner(v))).norm() < v.norm():
            v, w = w, v
        v = next(x for x in map(v.scaled, _UNITS) if min(x.z1.re, x.z1.im) >= 0)
        w = next(x for x in map(w.scaled, _UNITS) if min(x.inner(v).re, x.inner(v).im) >= 0)
        return Ideal(self.norm, v, w)

    def meet(self, g: Quaternion, norm: int) -> Ideal:
        """Of this form, with the ideal of an odd `norm` that `g` generates. It is a form if it has one."""
        w, omega = self.w.scaled(norm), Quaternion(g.p, I, ONE)
        for other in (g.scaled(self.norm), (omega * g).scaled(self.norm)):
            while other.z2:
                w, other = other, w - other.scaled(w.z2 / other.z2)
        both = 2 * norm * self.norm
        w = w.scaled(w.z2.conjugate()) if w.z2.norm() == 1 else w
        w = Quaternion(g.p, Gaussian(w.z1.re % both, w.z1.im % both), w.z2)
        return Ideal(norm * self.norm, Quaternion(g.p, Gaussian(both) / w.z2), w)


def form(p: int, norm: int, x: int, y: int) -> Ideal:
    return Ideal(norm, Quaternion(p, Gaussian(2 * norm)), Quaternion(p, Gaussian(x, y), ONE))


def generated(g: Quaternion, norm: int) -> Ideal:
    return form(g.p, 1, 0, 1).meet(g, norm)
