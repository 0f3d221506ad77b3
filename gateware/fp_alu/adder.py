"""The adder, through which every result passes on its way to a slot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import Cat, Module, Signal

from .heap import registered
from .words import all_ones


class Adder(Module):
    """`words` = x + y + `carry`, three cycles later. No carry runs through more than one word in a cycle.

    The first stage adds each pair of words, the second finds the carries between them, and the third adds
    those. After the first, `full` says which words of x and y differ in every bit, and so pass a carry on.
    """

    def __init__(self, x: Sequence[Signal], y: Sequence[Signal], carry: Any) -> None:
        totals: list[Any] = []
        for a, b in zip(x, y, strict=True):
            below = [] if totals else [carry]  # one more bit at the bottom brings it in, with no second adder
            total = Signal(len(below) + len(a) + 1, name="total")
            self.comb += total.eq(Cat(*below, a) + Cat(*below, b))
            totals.append(total[len(below) :])
        opened = registered(self, totals, "open")
        self.full = Signal(len(x), reset_less=True)
        self.sync += self.full.eq(Cat(all_ones(a ^ b) for a, b in zip(x, y, strict=True)))

        # Adding "makes or passes a carry" to "makes one" runs a carry through one bit for each word.
        makes, either = Signal(len(x)), Signal(len(x))
        self.comb += [makes.eq(Cat(word[-1] for word in opened)), either.eq(makes | self.full)]
        ahead, passes = (Signal(len(x), name=name, reset_less=True) for name in ("ahead", "passes"))
        self.sync += [ahead.eq(makes + either), passes.eq(self.full)]
        waiting = registered(self, [word[:-1] for word in opened], "waiting")

        self.words = [Signal(len(word), name="result", reset_less=True) for word in waiting]
        self.sync += self.words[0].eq(waiting[0])
        self.sync += [self.words[i].eq(waiting[i] + (ahead[i] ^ passes[i])) for i in range(1, len(x))]
