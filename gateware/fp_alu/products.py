"""From the lanes to the adder: whichever lane has a result, as two rows to be added."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from migen import Array, Module, Mux, Signal

from .heap import Term, add_terms, registered, rows_of, window
from .lane import Lane
from .shape import Shape
from .turns import Fate
from .words import any_of, delayed, fanned


class Products(Module):
    """`rows` sum to a turn's result, in one cycle, and are otherwise zero. `fate` comes with a lane's `last`.

    A result that is KEPT does not show. It is added to those that follow, up to the LAST or a `wipe`.
    """

    def __init__(self, shape: Shape, lanes: Sequence[Lane], fate: Any, wipe: Any) -> None:
        each = [[lane.carry, *lane.product, *lane.reduction] for lane in lanes]
        carry, *both = self._joined(lanes, each) if len(lanes) > 1 else each[0]
        product, reduction = both[: len(lanes[0].product)], both[len(lanes[0].product) :]
        fates = delayed(self, fate, shape.lane_cycles + (len(lanes) > 1) - 1 + shape.pairs, "fate")

        columns = [carry, *self._sums(shape, product, reduction)]
        if shape.pairs:
            columns = registered(self, columns, "whole")
            self.sync += (ends := Signal(name="ends")).eq((fates[-2] == Fate.LAST) | wipe)
            kept = registered(self, columns, "kept", fates[-1] == Fate.KEPT, ends)
            columns = [
                add_terms(self, [Term(columns[0], 0), Term(kept[0], 0)], "sum"),
                *self._sums(shape, columns[1:], kept[1:]),
            ]
        carried, *columns = registered(self, columns, "final", clear=fates[-1] < Fate.FIRST)

        shift = shape.shift
        lows = [Term(column[:shift], n * shift) for n, column in enumerate(columns)]
        guards = [Term(x[shift:], n * shift) for n, x in enumerate(columns, 1) if len(x) > shift]
        self.rows = [lows, *rows_of(window([Term(carried, 0), *guards], 0, shape.width))]

    def _joined(self, lanes: Sequence[Lane], each: Sequence[Sequence[Signal]]) -> list[Signal]:
        """A cycle later, the columns of the lane that is ending."""
        number = Signal(max=len(lanes))
        self.sync += number.eq(any_of([Mux(lane.ending, n, 0) for n, lane in enumerate(lanes)]))
        alike = zip(fanned(self, number, each[0]), *each, strict=True)
        return registered(self, [Array(columns)[which] for which, *columns in alike], "joined")

    def _sums(self, shape: Shape, first: Sequence[Signal], second: Sequence[Signal]) -> list[Any]:
        """Column by column, without the bits above a slot's."""
        return [
            add_terms(self, [Term(x, 0) for x in both if x is not None], "sum")[
                : shape.width - n * shape.shift
            ]
            for n, both in enumerate(zip_longest(first, second))
        ]
