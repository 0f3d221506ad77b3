"""The group law on Python's integers, for constants that are worked out before a firmware is built."""

from __future__ import annotations

from typing import NamedTuple

from ..kernels.field import Fp2


class Affine(NamedTuple):
    x: Fp2
    y: Fp2


class Cubic(NamedTuple):
    """The curve y² = x³ + ax² + bx."""

    a: int
    b: int

    def at(self, x: Fp2) -> Fp2:
        return x * (x * (x + self.a) + self.b)

    def add(self, s: Affine, t: Affine) -> Affine:
        """Of two points that are not each other's negatives."""
        tangent = s.x * (3 * s.x + 2 * self.a) + self.b, s.y.twice()
        rise, run = tangent if s.x == t.x else (t.y - s.y, t.x - s.x)
        slope = rise * run.conjugate() * pow(int(run.norm()), -1, run.re.field.residues.p)
        x = slope.square() - self.a - s.x - t.x
        return Affine(x, slope * (s.x - x) - s.y)

    def multiple(self, point: Affine, n: int) -> Affine:
        """For n from 1, and below the point's order."""
        found = point
        for bit in f"{n:b}"[1:]:
            found = self.add(found, found)
            found = self.add(found, point) if bit == "1" else found
        return found
