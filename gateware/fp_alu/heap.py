"""Sums of many weighted terms, cut into columns so that no carry travels far."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from migen import C, Cat, If, Module, Mux, Signal

from .words import fanned

_RESTART_REACH = 64  # its register feeds a carry chain, and so must lie close


@dataclass(frozen=True)
class Term:
    """The unsigned number `value` · 2^`low`. A list of terms stands for their sum."""

    value: Any
    low: int

    @property
    def high(self) -> int:
        return self.low + len(self.value)


def window(terms: Iterable[Term], low: int, high: int) -> list[Term]:
    """The bits of `terms` from weight `low` up to `high`, moved down by `low`."""
    return [
        Term(t.value[max(low - t.low, 0) : min(high, t.high) - t.low], max(t.low - low, 0))
        for t in terms
        if t.low < high and t.high > low
    ]


def moved(terms: Iterable[Term], by: int) -> list[Term]:
    return [Term(t.value, t.low + by) for t in terms]


def rows_of(terms: Iterable[Term]) -> list[list[Term]]:
    """Packs terms into the fewest rows in which none overlap."""
    rows: list[list[Term]] = []
    for term in sorted(terms, key=lambda t: (t.low, -t.high)):
        row = next((r for r in rows if r[-1].high <= term.low), None)
        if row is None:
            rows.append([term])
        else:
            row.append(term)
    return rows


def joined(row: Sequence[Term]) -> Any:
    """The value of terms that do not overlap."""
    parts, at = [], 0
    for term in row:
        parts += [C(0, term.low - at), term.value] if term.low > at else [term.value]
        at = term.high
    return Cat(*parts) if parts else C(0)


def most(terms: Iterable[Term]) -> int:
    return sum((1 << term.high) - (1 << term.low) for term in terms)


def add_levels(module: Module, terms: Iterable[Term], levels: int, name: str) -> list[Term]:
    """What is left of `terms` after that many levels of two-input adders, each with its own carry chain."""
    level = [(joined(row), most(row)) for row in rows_of(terms)]
    for _ in range(levels):
        level.sort(key=lambda row: row[1].bit_count())
        sums = []
        for (x, x_max), (y, y_max) in zip(level[0::2], level[1::2], strict=False):
            total = Signal((x_max + y_max).bit_length(), name=name)
            module.comb += total.eq(x + y)
            sums.append((total, x_max + y_max))
        level = sums + level[2 * len(sums) :]
    return [Term(value, 0) for value, _ in level]


def add_terms(module: Module, terms: Sequence[Term], name: str) -> Signal:
    value = joined(add_levels(module, terms, len(terms), name))
    module.comb += (result := Signal(len(value), name=name)).eq(value)
    return result


def registered(
    module: Module, values: Sequence[Any], name: str, when: Any = None, clear: Any = None
) -> list[Signal]:
    """`values` a cycle later: taken a cycle after `when`, and zeroed a cycle after `clear`."""
    registers = [Signal(len(value), name=name, reset_less=True) for value in values]
    takes, clears = ([None] * len(values) if x is None else fanned(module, x, values) for x in (when, clear))
    for register, value, take, zero in zip(registers, values, takes, clears, strict=True):
        update = register.eq(value) if take is None else If(take, register.eq(value))
        module.sync += update if zero is None else If(zero, register.eq(0)).Else(update)
    return registers


class Accumulator(Module):
    """Σ `columns`[k] · 2^(k · `shift`) = `terms` + what the columns above the lowest held a cycle before.

    A column passes no carry to the next. It keeps its overflow as guard bits, and takes them along as it
    moves down. `tree` has the levels of adders in each stage, of which the last is the columns' own.
    A cycle after `restart`, that stage adds its terms to `initial` instead.
    """

    def __init__(
        self, terms: list[Term], tree: Sequence[int], shift: int, restart: Any, initial: int = 0
    ) -> None:
        inputs = []
        for low in range(0, max(term.high for term in terms), shift):
            column = window(terms, low, low + shift)
            for levels in tree[:-1]:
                sums = [term.value for term in add_levels(self, column, levels, "sum")]
                column = [Term(partial, 0) for partial in registered(self, sums, "partial")]
            inputs.append((column, (initial >> low) % (1 << shift)))

        limits = reversed([*accumulate(most(column) + start for column, start in reversed(inputs))])
        self.columns = [Signal(limit.bit_length(), name="column", reset_less=True) for limit in limits]
        above = self.columns[1:] + [C(0)] * bool(inputs[-1][1])
        for (column, start), higher, first in zip(
            inputs, above, fanned(self, restart, above, _RESTART_REACH), strict=False
        ):
            kept = Signal(max(len(higher), start.bit_length()), name="kept")
            self.comb += kept.eq(Mux(first, start, higher))
            column.append(Term(kept, 0))
        for register, (column, _) in zip(self.columns, inputs, strict=True):
            assert len(rows_of(column)) <= 2 ** tree[-1]
            self.sync += register.eq(add_terms(self, column, "sum"))
