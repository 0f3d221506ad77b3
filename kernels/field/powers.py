"""Fixed powers and square roots, as loops whose length no operand changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

from ..primes import trailing_zeros
from .fields import Field, Residues, Value

if TYPE_CHECKING:
    from .fp import Fp
    from .fp2 import Fp2

UNROLLED = 6  # multiplications; a longer power is a loop
Element = TypeVar("Element", "Fp", "Fp2")
T = TypeVar("T")


def flatten(value: Any) -> Iterator[Value]:
    if isinstance(value, Value):
        yield value
    else:
        for member in value:
            yield from flatten(member)


def like(template: Any, members: Any) -> Any:
    """A tuple or a list of the same type."""
    return type(template)(*members) if hasattr(template, "_fields") else type(template)(members)


def loop(field: Field, times: int | None, step: Callable[[T], T], state: T, start: int = 0) -> T:
    """`Field.loop`, on values in tuples."""

    def rebuilt(template: Any, values: Iterator[Value]) -> Any:
        if isinstance(template, Value):
            return next(values)
        return like(template, [rebuilt(member, values) for member in template])

    def flat_step(values: list[Value]) -> list[Value]:
        return list(flatten(step(rebuilt(state, iter(values)))))

    return rebuilt(state, iter(field.loop(times, flat_step, list(flatten(state)), start)))


def is_short(exponent: int) -> bool:
    return exponent >= 0 and exponent.bit_length() + exponent.bit_count() - 2 <= UNROLLED


def power(x: Element, exponent: int) -> Element:
    """For an exponent from 0 to p, or a short one."""
    if exponent < 2:
        return x if exponent else x.one()
    if is_short(exponent):
        square = power(x, exponent // 2).square()
        return square * x if exponent % 2 else square

    part: Any = next(flatten(x))
    field = part.field
    zeros = trailing_zeros(exponent)
    if zeros > UNROLLED:
        return loop(field, zeros, type(x).square, power(x, exponent >> zeros))

    def step(state: tuple[Element, Element]) -> tuple[Element, Element]:
        """Lowest bit first, so that the two products need not wait for one another."""
        result, square = state
        return result * part._bit_of(exponent).select(square, square.one()), square.square()

    return loop(field, exponent.bit_length(), step, (x.one(), x))[0]


def is_residue(n: int, p: int) -> bool:
    return pow(n, p // 2, p) != p - 1


def _inverse_root(x: Fp, residues: Residues) -> Fp:
    """1 / √x for a square other than 0, by Tonelli and Shanks's method with every round run."""
    field, p = x.field, residues.p
    twos = trailing_zeros(p - 1)
    root = x ** (p >> (twos + 1))
    if twos == 1:
        return root

    def step(state: tuple[Fp, Fp, Fp]) -> tuple[Fp, Fp, Fp]:
        """`error` is root² · x. Its order, and that of `unity`, are halved."""
        root, error, unity = state
        fix = (loop(field, None, type(x).square, error) == 1).select(unity.one(), unity)
        return root * fix, error * fix.square(), unity.square()

    unity = pow(next(n for n in count(2) if not is_residue(n, p)), p >> twos, p)
    return loop(field, twos - 1, step, (root, root.square() * x, x.zero() + unity))[0]


def root(x: Fp) -> Fp:
    residues = x.field.residues
    return x ** ((residues.p + 1) // 4) if residues.p % 4 == 3 else x * _inverse_root(x, residues)


def root2(x: Fp2, nonresidue: int) -> tuple[Fp, Fp]:
    """With d = (re + √norm) / 2, one part is √d or √(d / i²), and the other is im over twice that."""
    residues = x.re.field.residues
    d = (x.re + root(x.norm())).half()
    d = d.is_zero().select(x.re, d)
    if residues.p % 4 == 3:
        # One power both tells whether d is a square, and gives ±1 / √(±d).
        over = _inverse_root(d, residues)
        real = over.square() * d != -1
        scale = pow(-nonresidue, (residues.p + 1) // 4, residues.p)
        first, over = real.select((over * d, over), (over * d / scale, over * -scale))
    else:
        real = d.is_square()
        d = real.select(d, d / nonresidue)
        over = _inverse_root(d, residues)
        first = over * d
    return real.swap((x.im * over).half(), first)
