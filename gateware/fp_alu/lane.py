"""A lane: a Montgomery multiplier that takes whole rows of digits each cycle.

With M = M′ · 2^z − 1, the low digit q of the running sum is its own quotient digit: adding q · M cancels
it, and adds q · M′ at z bits higher. That leaves a few cycles to multiply q by M′, so the two halves of
the work run as separate pipelines, and meet only in the narrow adder for q:

    a · b     load  digits  tiles  tiles  tree…  columns ┐                               ┌ held
    q                                                    └ add ┐                     ┌→ add
    q · M′                                                     └ look up  tree…  columns

Each stage takes a cycle for each step. The second row's loop takes the shape's `quotient_cycles`, and the
longer that may be, the fewer levels of adders each stage of a tree needs.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from migen import C, Cat, If, Module, Mux, Signal

from .heap import Accumulator, Term, add_terms, most, moved, registered
from .shape import Shape
from .tables import Table
from .tiles import TileRow, VendorDsp
from .words import COPY, bits, delayed, fanned

_LIMBS_TAKEN = 4  # cycles after `start`
_TILES_REACH = 8  # the DSPs that one register of their enable serves


class Lane(Module):
    """Makes (a · b + q · M) / R with R = 2^(n · shift), for signed a, and b within ±R/4.

    `steps` has b two cycles after `start`, and `limbs` has a two cycles later still. `last` comes n − 1
    cycles after `start`, and the next `start` may follow at once. With `modulus` in place of `start`, a is
    `index` · M′.

    The shape's `lane_cycles` after `last`, and so two cycles after `ending`, the result is `carry` plus the
    columns `product` and `reduction`, each of which has the weight 2^shift times that of the one before.
    """

    def __init__(
        self,
        shape: Shape,
        limbs: Sequence[Signal],
        steps: Sequence[Any],
        vendor_dsp: VendorDsp = False,
    ) -> None:
        self.start, self.last = Signal(), Signal()
        self.modulus, self.index = Signal(), Signal(shape.table_inputs)
        self._shape, self._vendor_dsp = shape, vendor_dsp
        shift, lag, reduced = shape.shift, shape.quotient_cycles, shape.lane_cycles
        multiplied = reduced - lag  # cycles from `start` until the first step is in the columns of a · b
        start, last = (
            delayed(self, x, reduced - 1, name) for x, name in ((self.start, "start"), (self.last, "last"))
        )
        self.ending = last[-2]

        rows, bias = self._product_rows(limbs, self._digits(steps, start), start[_LIMBS_TAKEN - 1])
        self.submodules.multiply = product = Accumulator(
            rows, shape.product_tree, shift, start[multiplied - 2], bias
        )
        quotient = Signal(shift, reset_less=True)
        rows = moved(self._reduction_rows(limbs, quotient), shape.z - lag * shift)
        self.submodules.reduce = reduction = Accumulator(
            rows, shape.reduction_tree, shift, start[reduced - 2]
        )

        # The first `lag` digits have no multiple of M′ yet. The reduction is then still the last product's.
        feeding = Signal()
        self.sync += feeding.eq(~last[multiplied] & (feeding | start[reduced - 1]))
        self.comb += (fed := Signal.like(reduction.columns[0], name="fed")).eq(
            Mux(feeding, reduction.columns[0], 0)
        )
        self.carry = self._quotient(
            quotient, product.columns[0], fed, start[multiplied - 1 :], last[multiplied:]
        )

        # The reduction's last few digits lie above R, in the result.
        count = -(-shape.width // shift)
        self.reduction = reduction.columns
        for _ in range(lag - 1):
            self.reduction = [*registered(self, self.reduction[:1], "retired"), *self.reduction]
        self.reduction = self.reduction[:count]
        self.product = registered(self, product.columns[1 : count + 1], "held", last[multiplied - 1])

    def _quotient(
        self, quotient: Signal, x: Signal, y: Signal, start: Sequence[Any], last: Sequence[Any]
    ) -> Signal:
        """The digits of Σ (x + y) · 2^(step · shift). Returns what is left above them, after the last step.

        A row of full adders lets one carry chain add three numbers. The third is the guard bits of the step
        before, which have a short chain of their own. `start` begins a cycle before the first step.
        """
        shift = self._shape.shift
        guards = Signal(max(len(x), len(y)) + 2 - shift, reset_less=True)
        odd, most_set = Signal(shift), Signal(shift)
        over, total = Signal(reset_less=True), Signal(len(guards) + 1)
        above = [
            add_terms(self, [Term(value[shift:], 0) for value in values if len(value) > shift], "guard")
            for values in ([x], [y, guards])
        ]
        self.comb += [
            odd.eq(x ^ y ^ guards),
            most_set.eq(x & y | guards & (x | y)),
            total.eq(Cat(most_set[-1], above[0]) + Cat(most_set[-1], above[1])),
        ]
        held, carry = (Signal.like(guards, name=name) for name in ("held", "carry"))
        self.sync += [
            Cat(quotient, over).eq(odd + Cat(over & ~start[1], most_set)[:shift]),
            guards.eq(Mux(start[0], 0, total[1:])),
            If(last[0], held.eq(total[1:])),
            If(last[1], carry.eq(held + over)),
        ]
        return carry

    def _digits(self, steps: Sequence[Any], start: Sequence[Any]) -> list[Signal]:
        """b in signed digits, which fill a tile. Half the radix is added to each, then taken off again."""
        shape = self._shape
        waiting = [Signal(len(step), name="waiting", reset_less=True) for step in steps]
        loads = fanned(self, start[1], steps)
        for word, step, above, load in zip(waiting, steps, [*waiting[1:], 0], loads, strict=True):
            self.sync += word.eq(Mux(load, step, above))

        carry, raised = Signal(1 + shape.pairs, reset_less=True), Signal(shape.shift, reset_less=True)
        halves = [Term(C(1), top - 1) for top in range(shape.digit, shape.shift + 1, shape.digit)]
        total = add_terms(self, [Term(waiting[0], 0), Term(carry, 0), *halves], "digits")
        self.sync += [raised.eq(total ^ most(halves)), carry.eq(Mux(start[2], 0, total[shape.shift :]))]
        digits = [Signal((shape.digit, True), name="digit") for _ in range(shape.rows)]
        self.comb += Cat(*digits).eq(raised)
        return digits

    def _product_rows(
        self, limbs: Sequence[Signal], digits: list[Signal], load: Any
    ) -> tuple[list[Term], int]:
        """a · digits + bias · (2^shift − 1) as unsigned terms, and that bias, which is above a slot's bits.

        Each tile adds just enough to keep its product from going negative. Those constants telescope across
        the tiles, and then from step to step, until only the bias is left and falls off the result's top.
        """
        shape, half, terms = self._shape, 1 << self._shape.digit - 1, []
        lows = range(0, len(limbs) * shape.limb, shape.limb)
        biases = [(half << shape.limb) - half] * (len(limbs) - 1) + [(2 * half - 1 << len(limbs[-1])) - half]
        biases[0] += half
        loads = fanned(self, load, limbs, _TILES_REACH * shape.limb // shape.rows)
        for row, digit in enumerate(digits):
            tiles = TileRow(list(zip(limbs, lows, biases, loads, strict=True)), digit, self._vendor_dsp)
            self.submodules += tiles
            terms += moved(tiles.terms, row * shape.digit)
        return terms, 1 << lows[-1] + len(limbs[-1])

    def _reduction_rows(self, factor: Sequence[Signal], quotient: Signal) -> list[Term]:
        """M′ · quotient, by tables that keep every multiple of M′, or by tiles that keep the first."""
        shape, size, terms = self._shape, self._shape.bits - self._shape.z, []
        limb, digit = shape.reduction_tile
        takes, index = (delayed(self, x, _LIMBS_TAKEN, "modulus") for x in (self.modulus, self.index))
        plain = [x[: shape.limb] for x in factor[:-1]] + [factor[-1]]
        multiple = registered(
            self, plain[: -(-(size + shape.table_inputs) // shape.limb)], "multiple", takes[-2]
        )
        for word in multiple:
            word.attr.add(COPY)
        edges, load, limbs = [*range(0, size, limb), size], Signal(), []
        if not shape.tables:
            self.sync += load.eq(takes[-1] & (index[-1] == 1))
            for low, high in pairwise(edges):
                limbs.append((Signal(high - low, name="limb"), low, 0, load))
                self.comb += limbs[-1][0].eq(bits(multiple, low, high))
        taken = shape.table_inputs if shape.tables else digit
        for place in range(0, shape.shift, taken):
            self.comb += (part := Signal(min(taken, shape.shift - place), name="part")).eq(quotient[place:])
            row: Table | TileRow
            if shape.tables:
                row = Table(shape, part, multiple, takes[-1], index[-1])
            else:
                row = TileRow(limbs, part, self._vendor_dsp)
            self.submodules += row
            terms += moved(row.terms, place)
        return terms
