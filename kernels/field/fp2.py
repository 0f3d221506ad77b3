"""Elements of Fp2."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeGuard

from ..mistakes import FormulaError
from . import powers
from .fields import Field, Fp2Field
from .fp import Bit, Fp, Integer, field_of, fixed, lift


def nonresidue(field: Field, line: str | None = None) -> int:
    """i²."""
    residues = field.residues
    if residues.nonresidue is None:
        example = next(n for n in range(2, residues.p) if not powers.is_residue(n, residues.p))
        cause = (
            f"−1 is a square modulo this prime, so Fp2 needs a non-residue: Prime(p, nonresidue={example})"
        )
        raise FormulaError(cause, line)
    return residues.nonresidue


class Fp2(NamedTuple):
    """re + im · i, with i² = −1 unless the prime names another non-residue.

    Either part, or the other operand of an operator, may be an int. That operand may also be an Fp.
    """

    re: Fp
    im: Fp

    def __add__(self, other: Fp2 | Fp | int) -> Fp2:  # type: ignore[override]
        if type(other) is Fp2:
            return _new(Fp2, (self.re + other.re, self.im + other.im))
        return Fp2(self.re + _scalar(other), self.im)

    def __sub__(self, other: Fp2 | Fp | int) -> Fp2:
        if type(other) is Fp2:
            return _new(Fp2, (self.re - other.re, self.im - other.im))
        return Fp2(self.re - _scalar(other), self.im)

    def __mul__(self, other: Fp2 | Fp | int) -> Fp2:  # type: ignore[override]
        """Karatsuba's three products."""
        if type(other) is not Fp2:
            return self.scaled(_scalar(other))
        (a, b), (c, d) = self, other
        field = a.field if type(a) is Fp else field_of(a, b, c, d)
        if _has_fp2(field) and (both := field.multiply2(self._values(field), other._values(field))):
            return _of(field, both)
        real, imaginary, n = a * c, b * d, nonresidue(field)
        re = real - imaginary if n == -1 else real + imaginary * n
        return _new(Fp2, (re, (a + b) * (c + d) - (real + imaginary)))

    def __radd__(self, other: Fp | int) -> Fp2:
        return self + other

    def __rmul__(self, other: Fp | int) -> Fp2:  # type: ignore[override]
        return self * other

    def __rsub__(self, other: Fp | int) -> Fp2:
        return Fp2(_scalar(other) - self.re, -self.im)

    def __neg__(self) -> Fp2:
        return Fp2(-self.re, -self.im)

    def __truediv__(self, other: Fp2 | Fp | int) -> Fp2:
        return self * (other.inverse() if isinstance(other, Fp | Fp2) else self.one().re / other)

    def __rtruediv__(self, other: Fp | int) -> Fp2:
        return self.inverse() * other

    def __pow__(self, exponent: int) -> Fp2:
        x = self._lifted()
        if powers.is_short(fixed(exponent)):
            return powers.power(x, exponent)
        if exponent < 0:
            return x.inverse() ** -exponent
        p = x.re.field.residues.p
        high, low = divmod((exponent - 1) % (p * p - 1) + 1, p)
        # The p-th power is the conjugate.
        factors = [powers.power(base, e) for base, e in ((x, low), (x.conjugate(), high)) if e]
        return factors[0] * factors[1] if low and high else factors[0]

    def __eq__(self, other: Any) -> Bit:  # type: ignore[override]
        return NotImplemented if other is None else (self - other).is_zero()

    def __ne__(self, other: Any) -> Bit:  # type: ignore[override]
        return NotImplemented if other is None else ~(self == other)

    def __hash__(self) -> int:
        return hash((self.re, self.im))

    def __bool__(self) -> bool:
        return any(self._lifted())

    def square(self) -> Fp2:
        field = field_of(*self) if type(self.re) is not Fp else self.re.field
        if _has_fp2(field) and (both := field.square2(self._values(field))):
            return _of(field, both)
        (re, im), n = self, nonresidue(field)
        if n == -1:
            return _new(Fp2, ((re + im) * (re - im), (re + re) * im))
        cross = re * im
        return Fp2((re + im) * (re + im * n) - cross * (n + 1), cross + cross)

    def twice(self) -> Fp2:
        return self + self

    def half(self) -> Fp2:
        return self / 2

    def scaled(self, by: Fp | int) -> Fp2:
        return Fp2(self.re * by, self.im * by)

    def conjugate(self) -> Fp2:
        return Fp2(self.re, -self.im)

    def norm(self) -> Fp:
        """Zero only for zero, and a square in Fp exactly when this is one in Fp2."""
        re, im = self._lifted()
        n = nonresidue(re.field)
        return re.square() + im.square() if n == -1 else re.square() - im.square() * n

    def inverse(self) -> Fp2:
        """The inverse of 0 is 0."""
        x = self._lifted()
        field = x.re.field
        return field.once(x._values(field), lambda: x.conjugate().scaled(x.norm().inverse()))

    def is_square(self) -> Bit:
        return self.norm().is_square()

    def sqrt(self) -> Fp2:
        """One of the roots of a square. For any other element the result means nothing."""
        x = self._lifted()
        return Fp2(*powers.root2(x, nonresidue(x.re.field)))

    def is_zero(self) -> Bit:
        re, im = self._lifted()
        return re.is_zero() & im.is_zero()

    def encode(self) -> Integer2:
        return Integer2(*(part.encode() for part in self._lifted()))

    def zero(self) -> Fp2:
        return Fp2(*(part.zero() for part in self._lifted()))

    def one(self) -> Fp2:
        re, im = self._lifted()
        return Fp2(re.one(), im.zero())

    def _values(self, field: Field) -> tuple[Any, Any]:
        return lift(field, self.re, Fp).value, lift(field, self.im, Fp).value

    def _lifted(self) -> Fp2:
        field = field_of(*self)
        return _of(field, self._values(field))


_new = tuple.__new__  # quicker than Fp2's own constructor, for the model's sake


def _has_fp2(field: Field) -> TypeGuard[Fp2Field]:
    return hasattr(field, "multiply2") and nonresidue(field) == -1


def _of(field: Field, values: tuple[Any, Any]) -> Fp2:
    return Fp2(Fp(field, values[0]), Fp(field, values[1]))


def _scalar(item: Any) -> Any:
    if not isinstance(item, Fp | int):
        raise FormulaError(f"expected Fp2, Fp or int, not {type(item).__name__}")
    return item


class Integer2(NamedTuple):
    """An element of Fp2 as it is written in a key."""

    re: Integer
    im: Integer

    def decode(self) -> Fp2:
        return Fp2(self.re.decode(), self.im.decode())
