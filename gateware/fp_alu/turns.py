"""A product's turns at the lanes: what each multiplies, and what becomes of its result.

With i² = −1, the product (a + a′i)(b + b′i) takes three turns. They are Karatsuba's, in the form that only
adds afterwards: the first result is kept, and the other two are each added to it.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, IntEnum
from typing import Any

from migen import Mux

from .isa import Op
from .words import any_of


class Still(IntEnum):
    """The factor that stands still in a lane, from the pair a and a′. Bit 0 takes a, and bit 1 subtracts."""

    SECOND = 0
    SUM = 1
    DIFFERENCE = 3


class Moving(IntEnum):
    """The factor that moves through it, from the pair b and b′."""

    FIRST = 0
    SECOND = 1
    DIFFERENCE = 2
    TWICE_FIRST = 3


class Fate(IntEnum):
    KEPT = 1
    FIRST = 2  # it is written to d, and another will follow
    LAST = 3


class Turn(Enum):
    """Its code, its factors and its fate. An instruction's turns have consecutive codes, and 0 is none.

    A square has the same pair on both sides. A plain product has its a in the place of a′.
    """

    PLAIN = 1, Still.SECOND, Moving.FIRST, Fate.LAST
    SHARED = 2, Still.SECOND, Moving.DIFFERENCE, Fate.KEPT
    REAL = 3, Still.DIFFERENCE, Moving.FIRST, Fate.FIRST
    IMAGINARY = 4, Still.SUM, Moving.SECOND, Fate.LAST
    SQUARE_REAL = 5, Still.SUM, Moving.DIFFERENCE, Fate.FIRST
    SQUARE_IMAGINARY = 6, Still.SECOND, Moving.TWICE_FIRST, Fate.LAST

    def __init__(self, code: int, still: Still, moving: Moving, fate: Fate) -> None:
        self.code, self.still, self.moving, self.fate = code, still, moving, fate


TURN_BITS, FATE_BITS = 3, 2
FIRST_TURN = {Op.MUL: Turn.PLAIN, Op.MUL2: Turn.SHARED, Op.SQR2: Turn.SQUARE_REAL}


def lane_orders(lanes: int) -> list[tuple[str, int]]:
    """A record's layout. A `turn` goes with a lane's bit of `start`, and a `fate` with its `last`."""
    return [("start", lanes), ("turn", TURN_BITS), ("last", lanes), ("fate", FATE_BITS)]


def of_turn(code: Any, value: Callable[[Turn], int]) -> Any:
    """The `value` of the turn that has `code`, or else zero."""
    return any_of([Mux(code == turn.code, int(value(turn)), 0) for turn in Turn])
