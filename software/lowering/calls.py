"""Runs a formula on symbols, to get its calls of a software field (software/c/field.h).

No value is negative, and each has a bound in units of p. Sums are left unreduced, and a difference adds the
multiple of p that it needs. Where a bound would pass the field's limits, the trace multiplies by one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ...gateware.fp_alu.isa import SLOT_HEADROOM
from ...kernels.field import Bit, Fp, Residues, Value
from ...kernels.field.fields import Step, T
from ...kernels.field.signature import STORED
from ...kernels.ir.loops import KEPT_FROM_A_LOOP
from ...kernels.mistakes import FormulaError

HEADROOM = 1000  # R is at least this many times p
LIMIT = HEADROOM // 4  # of any value, and of the two bounds of a product multiplied together
COPY, LOOP, END = "=", "for", "}"  # in place of a routine


@dataclass(eq=False)
class Cell:
    """A value of a C type. `place` is where it lies, once that is known."""

    bound: int = 0
    type: str = "fp"
    place: str | None = None


Cells = tuple[Cell, ...]


@dataclass(frozen=True)
class FieldCall:
    """Each argument is one cell, or the two parts of an fp2. `extra` is C for any that follow."""

    routine: str
    results: tuple[Cells, ...]
    operands: tuple[Cells, ...]
    extra: tuple[str, ...] = ()

    @property
    def written(self) -> list[Cell]:
        return [cell for argument in self.results for cell in argument]

    @property
    def read(self) -> list[Cell]:
        return [cell for argument in self.operands for cell in argument]


def copy(cell: Cell) -> FieldCall:
    return FieldCall(COPY, ((replace(cell, place=None),),), ((cell,),))


def integer_bits(p: int) -> int:
    """The most that an Integer may have."""
    return p.bit_length() + SLOT_HEADROOM


class Lowering:
    """A `Field` that records. Equal expressions share one call."""

    def __init__(self, residues: Residues) -> None:
        self.residues = residues
        self.calls: list[FieldCall] = []
        self.biases: set[int] = set()
        self.constants = {0: Cell(0, place="field_zero"), 1: Cell(1, place="field_one")}
        self.integers: dict[int, Cell] = {}
        self._known: dict[Hashable, Any] = {}  # what has been computed, and is still in reach
        self._ended: set[Cell] = set()  # what loops have made, and is in reach no more
        self._depth = 0  # of loops

    def _call(
        self, routine: str, results: tuple[Cells, ...], *operands: Cells, extra: str = ""
    ) -> list[Cell]:
        self._require_readable(*(cell for cells in operands for cell in cells))
        if (key := (routine, extra, *operands)) not in self._known:
            self.calls.append(FieldCall(routine, results, operands, (extra,) if extra else ()))
            self._known[key] = self.calls[-1].written
        return self._known[key]

    def _require_readable(self, *cells: Cell) -> None:
        if self._ended.intersection(cells):
            raise FormulaError(KEPT_FROM_A_LOOP)

    def _copied(self, cell: Cell) -> Cell:
        self.calls.append(copy(cell))
        return self.calls[-1].written[0]

    def _one_result(self, routine: str, result: Cell, *operands: Cell, extra: str = "") -> Cell:
        return self._call(routine, ((result,),), *((cell,) for cell in operands), extra=extra)[0]

    def _bias(self, *cells: Cell) -> str:
        self.biases.add(multiple := _bound(cells))
        return f"&bias{multiple}"

    def _within(self, a: Cells, b: Cells, product: bool) -> tuple[Cells, Cells]:
        while (_bound(a) * _bound(b) if product else _bound(a) + _bound(b)) > LIMIT:
            larger = max(a, b, key=_bound)
            reduced = tuple(map(self.reduce, larger))
            a, b = (reduced if cells == larger else cells for cells in (a, b))
        return a, b

    def reduce(self, a: Cell) -> Cell:
        return self._one_result("fp_mul", Cell(2), a, self.constants[1])

    def constant(self, n: int) -> Cell:
        n %= self.residues.p
        return self.constants.setdefault(n, Cell(1, place=f"element_{n:x}"))

    def integer(self, n: int) -> Cell:
        self._require_bits(n.bit_length())
        return self.integers.setdefault(n, Cell(type="integer", place=f"integer_{n:x}"))

    def _require_bits(self, count: int) -> None:
        if count > integer_bits(self.residues.p):
            raise FormulaError(f"an Integer has only {integer_bits(self.residues.p)} bits in software")

    def add(self, a: Cell, b: Cell) -> Cell:
        (a,), (b,) = self._within((a,), (b,), product=False)
        return self._one_result("fp_add", Cell(a.bound + b.bound), a, b)

    def subtract(self, a: Cell, b: Cell) -> Cell:
        (a,), (b,) = self._within((a,), (b,), product=False)
        return self._one_result("fp_sub", Cell(a.bound + b.bound), a, b, extra=self._bias(b))

    def multiply(self, a: Cell, b: Cell) -> Cell:
        (a,), (b,) = self._within((a,), (b,), product=True)
        return self._one_result("fp_sqr", Cell(2), a) if a is b else self._one_result("fp_mul", Cell(2), a, b)

    def multiply2(self, a: Cells, b: Cells) -> tuple[Cell, Cell]:
        a, b = self._within(a, b, product=True)
        re, im = self._call("fp2_mul", ((Cell(3), Cell(3)),), a, b, extra=self._bias(*a))
        return re, im

    def square2(self, a: Cells) -> tuple[Cell, Cell]:
        a, _ = self._within(a, a, product=True)
        re, im = self._call("fp2_sqr", ((Cell(2), Cell(2)),), a, extra=self._bias(*a))
        return re, im

    def decode(self, integer: Cell) -> Cell:
        return self._one_result("fp_decode", Cell(2), integer)

    def encode(self, a: Cell) -> Cell:
        return self._one_result("fp_encode", Cell(type="integer"), a)

    def is_zero(self, a: Cell) -> Cell:
        return self._one_result("fp_is_zero", Cell(type="limb"), a)

    def is_canonical(self, integer: Cell) -> Cell:
        return self._one_result("integer_is_canonical", Cell(type="limb"), integer)

    def bit(self, integer: Cell) -> Cell:
        return self._one_result("integer_bit", Cell(type="limb"), integer, extra=f"index{self._depth}")

    def append_bit(self, integer: Cell, bit: Cell) -> Cell:
        return self._one_result("integer_append", Cell(type="integer"), integer, bit)

    def swap(self, bit: Cell, a: Cell, b: Cell) -> tuple[Cell, Cell]:
        either = _bound((a, b))
        first, second = self._call("fp_swap", ((Cell(either),), (Cell(either),)), (a,), (b,), (bit,))
        return first, second

    def fetch(self, kind: type[Value], cell: Cell) -> Value:
        """What a slot holds."""
        if kind is Bit:
            cell = self._one_result("integer_bit", Cell(type="limb"), cell, extra="0")
        return kind(self, cell)

    def store(self, value: Value, bound: int) -> Cell:
        """The reverse."""
        self._require_readable(value.value)
        if isinstance(value, Bit):
            return self._one_result("integer_from_mask", Cell(type="integer"), value.value)
        return self.reduce(value.value) if value.value.bound > bound else value.value

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def loop(self, times: int | None, step: Step, state: list[Value], start: int = 0) -> list[Value]:
        """Each value of the state has a cell of its own, which every round writes again."""
        if (times or 0) >= 2**32:
            raise FormulaError(f"a loop cannot run {times} times")
        cells = [Cell(STORED.bound * isinstance(value, Fp), value.value.type) for value in state]

        def assign(values: list[Value]) -> None:
            sources = [v.value if isinstance(v, Bit) else self.store(v, STORED.bound) for v in values]
            self._require_readable(*sources)
            # One that would be overwritten before it is read goes by way of a copy.
            sources = [self._copied(cell) if cell in cells[:n] else cell for n, cell in enumerate(sources)]
            pairs = zip(cells, sources, strict=True)
            self.calls += [FieldCall(COPY, ((to,),), ((cell,),)) for to, cell in pairs if to is not cell]

        def as_state(held: Iterable[Cell]) -> list[Value]:
            return [type(value)(self, cell) for value, cell in zip(state, held, strict=True)]

        assign(state)
        outside, rounds = dict(self._known), f"left{self._depth}" if times is None else times
        self._depth += 1
        index, left, first = f"index{self._depth}", f"left{self._depth}", len(self.calls)
        head = f"unsigned {index} = {start}, {left} = {rounds}; {left}-- > 0; (void){index}++"
        self.calls.append(FieldCall(LOOP, (), (), (head,)))
        assign(step(as_state(cells)))
        if any(index in call.extra for call in self.calls[first:]):
            self._require_bits(start + (times or 0))
        self.calls.append(FieldCall(END, (), ()))
        self._ended.update(cells, *(call.written for call in self.calls[first:]))
        self._known, self._depth = outside, self._depth - 1
        return as_state(map(self._copied, cells))


def _bound(cells: Cells) -> int:
    return max(cell.bound for cell in cells)
