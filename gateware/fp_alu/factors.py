"""From the slots to the lanes: the two factors of each turn, as the lanes' limbs and steps cut them.

Cycles count from the operation. Its b leaves the slots in cycle 2, and its a in cycle 3.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from migen import Array, Cat, Module, Mux, Replicate, Signal

from .heap import registered
from .shape import Shape
from .turns import Moving, of_turn
from .words import bits, delayed, fanned


def _limb_edges(shape: Shape) -> list[tuple[int, int]]:
    return list(pairwise([*range(0, shape.product_tiles * shape.limb, shape.limb), shape.width]))


def _steps(shape: Shape, words: Sequence[Signal]) -> list[Any]:
    return [bits(words, step * shape.shift, (step + 1) * shape.shift) for step in range(shape.max_steps)]


class Factors(Module):
    """`read` is the one port's word, a cycle later. `steps` has b in cycle 3, and `limbs` a in cycle 5."""

    LANE_STARTS = 1

    def __init__(self, shape: Shape, port: Sequence[Signal]) -> None:
        self.read = registered(self, port, "read")
        self.steps, self.limbs = _steps(shape, self.read), []
        for low, high in _limb_edges(shape):
            self.limbs.append(Signal((high - low, high == shape.width), name="limb", reset_less=True))
            self.sync += self.limbs[-1].eq(bits(self.read, low, high))


class PairFactors(Module):
    """Keeps the pairs that two ports read in an operation with `take`, and adds them as each `turn` says.

    `steps` and `limbs` come four and six cycles after that turn. The sums pass no carries. A step keeps its
    own as a further bit, which the lane adds to the next. A limb is given a carry, and lends one to the next,
    which leaves it with a sign.
    """

    LANE_STARTS = 2

    def __init__(self, shape: Shape, ports: Sequence[Sequence[Signal]], take: Any, turn: Signal) -> None:
        takes = delayed(self, take, 2, "take")
        b, a = (
            [registered(self, port, name, takes[n]) for port in ports] for n, name in ((1, "b"), (2, "a"))
        )
        still, moving = Signal(2), Signal(2)
        self.sync += [
            still.eq(of_turn(turn, lambda t: t.still)),
            moving.eq(of_turn(turn, lambda t: t.moving)),
        ]

        self.steps, firsts = [], _steps(shape, b[0])
        picks = fanned(self, delayed(self, moving, 1, "moving")[-1], firsts)
        for first, second, pick in zip(firsts, _steps(shape, b[1]), picks, strict=True):
            x, y = Signal(shape.shift, name="x"), Signal(shape.shift, name="y")
            added = {
                Moving.FIRST: 0,
                Moving.SECOND: second,
                Moving.DIFFERENCE: ~second,
                Moving.TWICE_FIRST: first,
            }
            self.comb += [
                x.eq(Mux(pick == Moving.SECOND, 0, first)),
                y.eq(Array(map(added.get, Moving))[pick]),
            ]
            self.steps.append(Signal(shape.shift + 1, name="step", reset_less=True))
            self._add(self.steps[-1], x, y, [] if self.steps[1:] else [pick == Moving.DIFFERENCE])

        self.limbs, edges = [], _limb_edges(shape)
        picks = fanned(self, delayed(self, still, 3, "still")[-1], [range(*edge) for edge in edges])
        for (low, high), (both, subtracts) in zip(edges, picks, strict=True):
            x, y = Signal(high - low, name="x"), Signal(high - low, name="y")
            self.comb += [
                x.eq(Mux(both, bits(a[0], low, high), 0)),
                y.eq(bits(a[1], low, high) ^ Replicate(subtracts, high - low)),
            ]
            self.limbs.append(Signal((high - low + 1, True), name="limb", reset_less=True))
            tops = (x[-1], y[-1]) if high == shape.width else (both, 0)
            self._add(self.limbs[-1], Cat(x, tops[0]), Cat(y, tops[1]), [both if low else subtracts])

    def _add(self, register: Signal, x: Any, y: Any, carry: list[Any]) -> None:
        total = Signal(len(carry) + len(register), name="total")
        self.comb += total.eq(Cat(*carry, x) + Cat(*carry, y))
        self.sync += register.eq(total[len(carry) :])
