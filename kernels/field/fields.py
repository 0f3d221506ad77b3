"""What a formula asks of the field that it runs in, and the field of plain integers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, TypeVar

from ..mistakes import FormulaError

T = TypeVar("T")


class Field(Protocol):
    """Arithmetic modulo one prime, on opaque values: elements, plain integers and bits."""

    residues: Residues

    def constant(self, n: int) -> Any: ...
    def integer(self, n: int) -> Any: ...
    def add(self, a: Any, b: Any) -> Any: ...
    def subtract(self, a: Any, b: Any) -> Any: ...
    def multiply(self, a: Any, b: Any) -> Any: ...
    def decode(self, integer: Any) -> Any: ...
    def encode(self, a: Any) -> Any: ...
    def is_zero(self, a: Any) -> Any: ...
    def is_canonical(self, integer: Any) -> Any: ...
    def bit(self, integer: Any) -> Any: ...
    def swap(self, bit: Any, a: Any, b: Any) -> tuple[Any, Any]: ...

    def append_bit(self, integer: Any, bit: Any) -> Any:
        """2 · integer + bit."""

    def loop(self, times: int | None, step: Step, state: list[Value], start: int = 0) -> list[Value]:
        """The index counts from `start`. None is as many times as the enclosing loop has rounds to come."""

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, or what it gave for the same `key` earlier: equal loops are not noticed otherwise."""


class Fp2Field(Field, Protocol):
    """One that multiplies in Fp(√−1) itself, on pairs of elements. With None it leaves that to the caller."""

    def multiply2(self, a: tuple[Any, Any], b: tuple[Any, Any]) -> tuple[Any, Any] | None: ...
    def square2(self, a: tuple[Any, Any]) -> tuple[Any, Any] | None: ...


RUNNING: ContextVar[Field | None] = ContextVar("running", default=None)  # the field of the kernel under way
INDEX = ContextVar("index", default=0)  # the bit that `Residues.bit` reads


@contextmanager
def setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@dataclass(slots=True, eq=False, repr=False)
class Value:
    field: Field
    value: Any

    def __bool__(self) -> bool:
        return bool(int(self))

    def __int__(self) -> int:
        """Only for a constant, outside every kernel."""
        if RUNNING.get() is not None or not isinstance(self.field, Residues):
            raise FormulaError(
                "a formula cannot branch on a value or read it; use a Bit's select, swap, &, | or ~"
            )
        return self._plain(self.field.p)

    def _plain(self, p: int) -> int:
        return int(self.value)

    def __repr__(self) -> str:
        known = self._plain(self.field.p) if isinstance(self.field, Residues) else "traced"
        return f"{type(self).__name__}({known})"

    def __lt__(self, other: object) -> NoReturn:
        raise FormulaError("a formula cannot branch on a value, and values have no order; use == or !=")

    __le__ = __gt__ = __ge__ = __lt__


Step = Callable[[list[Value]], list[Value]]


_TO_COME = ContextVar("to_come", default=0)
_RESIDUES: dict[tuple[int, int | None], Residues] = {}


class Residues:
    """The integers modulo `p`: the field that the model computes in. Equal ones are the same object.

    Fp2 has i² = `nonresidue`; with None there is no Fp2.
    """

    __slots__ = ("nonresidue", "p", "residues")
    p: int
    nonresidue: int | None
    residues: Residues

    def __new__(cls, p: int, nonresidue: int | None = -1) -> Residues:
        if (p, nonresidue) not in _RESIDUES:
            field = _RESIDUES[p, nonresidue] = super().__new__(cls)
            field.p, field.nonresidue, field.residues = p, nonresidue, field
        return _RESIDUES[p, nonresidue]

    def add(self, a: int, b: int) -> int:
        return a + b

    def subtract(self, a: int, b: int) -> int:
        return a - b

    def multiply(self, a: int, b: int) -> int:
        return a * b % self.p

    def decode(self, integer: int) -> int:
        return integer % self.p

    encode = constant = decode

    def integer(self, n: int) -> int:
        return n

    def is_zero(self, a: int) -> bool:
        return a % self.p == 0

    def is_canonical(self, integer: int) -> bool:
        return integer < self.p

    def bit(self, integer: int) -> bool:
        return integer >> INDEX.get() & 1 == 1

    def append_bit(self, integer: int, bit: bool) -> int:
        return 2 * integer + bit

    def swap(self, bit: bool, a: int, b: int) -> tuple[int, int]:
        return (b, a) if bit else (a, b)

    def loop(self, times: int | None, step: Step, state: list[Value], start: int = 0) -> list[Value]:
        rounds = _TO_COME.get() if times is None else times
        with setting(INDEX, start), setting(_TO_COME, 0):
            for done in range(rounds):
                INDEX.set(start + done)
                _TO_COME.set(rounds - 1 - done)
                state = step(state)
        return state

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        return compute()
