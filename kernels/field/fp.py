"""Elements of Fp, and the integers and bits that go with them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

from ..mistakes import FormulaError
from . import powers
from .fields import RUNNING, Field, Residues, Value

SUMMED = 4  # a factor up to this costs sums, and no product
GROUPS = (tuple, list)
T = TypeVar("T")
V = TypeVar("V", bound=Value)


@dataclass(frozen=True)
class Range:
    """Annotates a stored element that may reach ±`bound` · M, and so needs fewer reductions."""

    bound: int

    def __post_init__(self) -> None:
        if self.bound < 2:
            raise FormulaError("a Range must be 2 or more, since a product may pass the modulus")


def field_of(*items: Any) -> Field:
    """The field in which these meet: a constant joins a trace."""
    fields = [item.field for item in items if isinstance(item, Value)]
    field = next((f for f in fields if type(f) is not Residues), fields[0] if fields else RUNNING.get())
    if field is None:
        raise FormulaError("outside a kernel, make an element with its Prime, as in F(1) or F(1, 2)")
    return field


def lift(field: Field, item: Any, kind: type[V], line: str | None = None) -> V:
    """`item` as a `kind` of `field`. It may be an int, or a constant of the same prime."""
    if isinstance(item, kind):
        if item.field is field:
            return item
        if item.field.residues is not field.residues:
            raise FormulaError("mixed fields: these values belong to different primes", line)
        if item.field is not field.residues:
            raise FormulaError("mixed fields: a value was kept from the trace of another kernel", line)
        item = item.value
    if not isinstance(item, int) or (kind is Integer and item < 0) or (kind is Bit and item not in (0, 1)):
        cause = f"expected {kind.__name__}, not {item if isinstance(item, int) else type(item).__name__}"
        raise FormulaError(f"mixed fields: {cause}" if hasattr(item, "norm") else cause, line)
    if kind is Integer:
        return kind(field, field.integer(item))
    if kind is Bit:
        return kind(field, field.is_zero(field.constant(0 if item else 1)))
    return kind(field, field.constant(item))


class Fp(Value):
    """An element. The other operand of an operator may be an int or an Fp2."""

    __slots__ = ()
    __hash__ = Value.__hash__

    def _plain(self, p: int) -> int:
        return int(self.value % p)

    def _mixed(self, operator: Any, other: Any) -> Any:
        if hasattr(other, "norm"):
            return NotImplemented
        field = field_of(self, other)
        return operator(lift(field, self, Fp), lift(field, other, Fp))

    def _summed(self, n: int) -> Fp:
        if n < 2:
            return -self._summed(-n) if n < 0 else self if n else self.zero()
        half = self._summed(n // 2)
        return half + half + self if n % 2 else half + half

    def _bit_of(self, n: int) -> Bit:
        return lift(self.field, n, Integer).bit()

    def __add__(self, other: Fp | int) -> Fp:
        if type(other) is Fp and (field := self.field) is other.field:
            return Fp(field, field.add(self.value, other.value))
        return self._mixed(Fp.__add__, other)

    def __sub__(self, other: Fp | int) -> Fp:
        if type(other) is Fp and (field := self.field) is other.field:
            return Fp(field, field.subtract(self.value, other.value))
        return self._mixed(Fp.__sub__, other)

    def __mul__(self, other: Fp | int) -> Fp:
        if type(other) is Fp and (field := self.field) is other.field:
            return Fp(field, field.multiply(self.value, other.value))
        if isinstance(other, int) and abs(other) <= SUMMED:
            return self._summed(other)
        return self._mixed(Fp.__mul__, other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: int) -> Fp:
        return lift(self.field, other, Fp) - self

    def __neg__(self) -> Fp:
        return self.zero() - self

    def __truediv__(self, other: Fp | int) -> Fp:
        if not isinstance(other, int):
            divisor = other if hasattr(other, "norm") else lift(field_of(self, other), other, Fp)
            return self * divisor.inverse()
        p = self.field.residues.p
        if other % p == 0:
            raise FormulaError(f"division by {other}, which is zero in this field")
        return self * pow(other, -1, p)

    def __rtruediv__(self, other: int) -> Fp:
        return self.inverse() * other

    def __pow__(self, exponent: int) -> Fp:
        if not powers.is_short(fixed(exponent)):
            exponent = (exponent - 1) % (self.field.residues.p - 1) + 1
        return powers.power(self, exponent)

    def __eq__(self, other: Any) -> Bit:  # type: ignore[override]
        return NotImplemented if other is None else (self - other).is_zero()

    def __ne__(self, other: Any) -> Bit:  # type: ignore[override]
        return NotImplemented if other is None else ~(self == other)

    def square(self) -> Fp:
        return Fp(self.field, self.field.multiply(self.value, self.value))

    def half(self) -> Fp:
        return self / 2

    def inverse(self) -> Fp:
        """The inverse of 0 is 0."""
        field = self.field
        return field.once(self.value, lambda: self ** (field.residues.p - 2))

    def is_square(self) -> Bit:
        """0 is a square."""
        return self ** (self.field.residues.p // 2) != -1

    def sqrt(self) -> Fp:
        """One of the roots of a square. For any other element the result means nothing."""
        return powers.root(self)

    def zero(self) -> Fp:
        return Fp(self.field, self.field.constant(0))

    def one(self) -> Fp:
        return Fp(self.field, self.field.constant(1))

    def is_zero(self) -> Bit:
        return Bit(self.field, self.field.is_zero(self.value))

    def encode(self) -> Integer:
        """The integer in [0, p)."""
        return Integer(self.field, self.field.encode(self.value))


def fixed(number: Any, role: str = "an exponent") -> int:
    if not isinstance(number, int):
        raise FormulaError(f"{role} must be an int, not {type(number).__name__}; for_bits reads an Integer")
    return number


class Integer(Value):
    """A scalar, an exponent, or an element as it is written in a key: not negative, perhaps above p."""

    __slots__ = ()
    __hash__ = Value.__hash__

    def __eq__(self, other: object) -> bool:
        raise FormulaError("a formula cannot compare Integers; decode them, or read their bits")

    def decode(self) -> Fp:
        return Fp(self.field, self.field.decode(self.value))

    def is_canonical(self) -> Bit:
        return Bit(self.field, self.field.is_canonical(self.value))

    def bit(self, position: int | None = None) -> Bit:
        """By default, the one that the index names: a repeated call or a loop reads them lowest first."""
        if position is None:
            return Bit(self.field, self.field.bit(self.value))
        if fixed(position, "a bit's position") < 0:
            raise FormulaError(f"there is no bit {position}")
        field = self.field
        return powers.loop(field, 1, lambda _: self.bit(), lift(field, 0, Bit), start=position)


class Bit(Value):
    """A truth value, perhaps secret. It steers data, never control."""

    __slots__ = ()
    __hash__ = Value.__hash__

    def _either(self, other: Any, table: tuple[int, int, int, int]) -> Bit:
        """`table` has the result for self, other = 00, 01, 10 and 11."""
        other, falsity = lift(field_of(self, other), other, Bit), [1 - entry for entry in table]
        clear, set_ = (a if a == b else other.select(b, a) for a, b in (falsity[:2], falsity[2:]))
        return self.select(set_, clear).is_zero()

    def __and__(self, other: Bit | bool) -> Bit:
        return self._either(other, (0, 0, 0, 1))

    def __or__(self, other: Bit | bool) -> Bit:
        return self._either(other, (0, 1, 1, 1))

    def __xor__(self, other: Bit | bool) -> Bit:
        return self._either(other, (0, 1, 1, 0))

    def __eq__(self, other: Any) -> Bit:  # type: ignore[override]
        return self._either(other, (1, 0, 0, 1))

    def __ne__(self, other: Any) -> Bit:  # type: ignore[override]
        return self ^ other

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Bit:
        return self.select(1, 0).is_zero()

    def select(self, if_set: Any, if_clear: Any) -> Any:
        """For elements, bits, or tuples of them."""
        if isinstance(if_set, GROUPS) or isinstance(if_clear, GROUPS):
            if_set, if_clear = _matched(if_set, if_clear)
            return powers.like(if_set, map(self.select, if_set, if_clear))
        if isinstance(if_set, Bit) or isinstance(if_clear, Bit):
            return self & if_set | ~self & if_clear
        field, *operands = self._with(if_clear, if_set)
        return Fp(field, field.swap(*operands)[0])

    def swap(self, a: T, b: T) -> tuple[T, T]:
        """(b, a) if set."""
        x: Any = a
        y: Any = b
        if isinstance(x, GROUPS) or isinstance(y, GROUPS):
            x, y = _matched(x, y)
            x, y = (powers.like(x, side) for side in zip(*map(self.swap, x, y), strict=True))
        elif isinstance(x, Bit) or isinstance(y, Bit):
            x, y = self.select(y, x), self.select(x, y)
        else:
            field, *operands = self._with(x, y)
            x, y = (Fp(field, value) for value in field.swap(*operands))
        return x, y

    def _with(self, a: Any, b: Any) -> tuple[Field, Any, Any, Any]:
        if type(a) is type(b) is Fp and a.field is b.field is self.field:
            return self.field, self.value, a.value, b.value
        field = field_of(self, a, b)
        return field, lift(field, self, Bit).value, lift(field, a, Fp).value, lift(field, b, Fp).value


def _matched(a: Any, b: Any) -> tuple[Any, Any]:
    """Two tuples of one type. An int or an Fp stands for an Fp2, and a plain tuple for a named one."""
    if type(a) is type(b) and len(a) == len(b):
        return a, b
    model = a if hasattr(a, "_fields") or not isinstance(b, GROUPS) else b
    both = [(x, 0) if hasattr(model, "norm") and isinstance(x, int | Fp) else x for x in (a, b)]
    if any(type(x) not in (type(model), *GROUPS) or len(x) != len(model) for x in both):
        raise FormulaError(f"a Bit chooses between values of one shape, not {a!r} and {b!r}")
    return powers.like(model, both[0]), powers.like(model, both[1])
