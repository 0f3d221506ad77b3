"""How an endomorphism acts on a basis of the 2-power torsion."""

from __future__ import annotations

from typing import NamedTuple


class Matrix(NamedTuple):
    """By rows. It acts by columns: P goes to [a]P + [c]Q."""

    a: int
    b: int
    c: int
    d: int

    def __matmul__(self, other: Matrix) -> Matrix:
        (a, b, c, d), (e, f, g, h) = self, other
        return Matrix(a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h)

    def __mod__(self, modulus: int) -> Matrix:
        return Matrix(*(entry % modulus for entry in self))

    def over(self, odd: int, modulus: int) -> Matrix:
        return Matrix(*(entry * pow(odd, -1, modulus) for entry in self)) % modulus

    def inverse(self, modulus: int) -> Matrix:
        a, b, c, d = self
        return Matrix(d, -b, -c, a).over(a * d - b * c, modulus)

    def canonical(self, modulus: int, size: int) -> bytes:
        """The lesser of it and its negative."""
        return b"".join(
            entry.to_bytes(size, "little") for entry in min(self % modulus, self.over(-1, modulus))
        )
