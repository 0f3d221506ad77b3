"""The lanes, with all that lies between them and the slots on one side, and the adder on the other."""

from __future__ import annotations

from collections.abc import Sequence

from migen import Cat, Module, Record, Signal

from .factors import Factors, PairFactors
from .lane import Lane
from .products import Products
from .shape import Shape
from .tiles import VendorDsp
from .turns import lane_orders
from .words import delayed


class Multiplier(Module):
    """`rows` sum to each product, in the cycle in which it has the adder, and are otherwise zero.

    `take` says that the `ports` will have b in two cycles and a in three. With `modulus`, that a is
    `index` · M′. Otherwise `orders` start a first turn with it, and any others later.
    """

    def __init__(
        self, shape: Shape, ports: Sequence[Sequence[Signal]], vendor_dsp: VendorDsp = False
    ) -> None:
        self.take, self.modulus, self.index = Signal(), Signal(), Signal(shape.table_inputs)
        self.orders, self.wipe = Record(lane_orders(shape.lanes)), Signal()
        orders, wiping = self.orders, delayed(self, self.wipe, 1, "wiping")[-1]
        factors = (
            PairFactors(shape, ports, self.take | wiping, orders.turn)
            if shape.pairs
            else Factors(shape, ports[0])
        )
        self.submodules.factors = factors

        cycle = factors.LANE_STARTS
        start, last, fate, modulus, index = (
            delayed(self, x, cycle, "order")[-1]
            for x in (orders.start, orders.last, orders.fate, self.modulus, self.index)
        )
        lanes = [Lane(shape, factors.limbs, factors.steps, vendor_dsp) for _ in range(shape.lanes)]
        for i, lane in enumerate(lanes):
            setattr(self.submodules, f"lane{i}", lane)
            self.comb += Cat(lane.start, lane.last, lane.modulus, lane.index).eq(
                Cat(start[i], last[i], modulus, index)
            )
        self.submodules.products = products = Products(shape, lanes, fate, wiping)
        self.rows = products.rows
