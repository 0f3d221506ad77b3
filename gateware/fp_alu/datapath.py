"""The slots, the adder and the lanes. It does as it is told; hazards are the sequencer's.

Every wire that crosses the engine has a cycle to itself. Counting from an operation:

    cycle   1        2     3     4     5          6      7
    sum     address  read  read  add   lookahead  carry  write

The slots are read twice: b and then a through one port, or else one half of a pair after the other through
two. A pair's first half is a cycle ahead of the table. A product joins this pipeline at the adder.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import Array, Cat, If, Module, Mux, Record, Replicate, Signal

from .adder import Adder
from .heap import Term, joined, registered, window
from .isa import INSTRUCTION, MAX_QUEUES, ON_PAIRS, Op
from .multiplier import Multiplier
from .shape import WORD, Shape
from .slots import Slots
from .tiles import VendorDsp
from .turns import FIRST_TURN
from .words import all_ones, delayed, element, fanned, incremented

# The DMA's two operations, which no kernel may hold: d = `incoming`, and `outgoing` = a word of a.
LOAD, STORE = 14, 15
_OP_BITS = INSTRUCTION.width - INSTRUCTION.fields["op"].start
WRITTEN = 7  # the cycle in the table above
_GROUP_BITS = 2  # one LUT chooses among four words


def operation_layout(shape: Shape) -> list[tuple[str, int]]:
    return [("op", _OP_BITS), *((name, shape.slot_bits) for name in "dab"), ("index", shape.index_bits)]


def is_one_of(code: Any, *ops: Op | int) -> Any:
    return Cat(0, *(code == (op.code if isinstance(op, Op) else op) for op in ops)) != 0


class Datapath(Module):
    """Runs `operation` for `queue`. Both are zero in a cycle without one, as every next cycle must be.

    `orders` start a product's first turn in the same cycle. `slots.write` must come a cycle before each
    result. While `wipe` is high there is no operation, so zero is written, and slot 0 flushes the lanes.
    """

    def __init__(self, shape: Shape, vendor_dsp: VendorDsp = False) -> None:
        self.operation, self.queue = Record(operation_layout(shape)), Signal(max=MAX_QUEUES)
        self.wipe = Signal()
        self.incoming = element(shape.width, "incoming")
        self.outgoing, self.outgoing_valid = Signal(WORD, reset_less=True), Signal()
        self.flags = Signal(MAX_QUEUES)
        self._shape = shape
        self._op = delayed(self, self.operation.op, WRITTEN - 1, "op")
        self._index = delayed(self, self.operation.index, WRITTEN - 1, "index")
        self._queue = delayed(self, self.queue, WRITTEN, "queue")

        x, y = element(shape.width, "x"), element(shape.width, "y")
        self.submodules.adder = adder = Adder(x, self._addend(y), self._when(4, Op.SUB, Op.CSUB, Op.LT))
        self.submodules.slots = slots = Slots(adder.words, 1 + shape.pairs, shape.slot_bits)
        self.submodules.multiplier = multiplier = Multiplier(shape, slots.outputs, vendor_dsp)
        self.orders = multiplier.orders
        self.comb += [
            multiplier.take.eq(is_one_of(self._op[0], *FIRST_TURN, Op.MODULUS)),
            multiplier.modulus.eq(is_one_of(self._op[0], Op.MODULUS)),
            multiplier.index.eq(self._index[0]),
            multiplier.wipe.eq(self.wipe),
        ]
        if shape.pairs:
            self._address_pairs(multiplier.take)
        else:
            self.comb += slots.addresses[0].eq(self.operation.b | delayed(self, self.operation.a, 1, "a")[-1])
        b = slots.outputs[1] if shape.pairs else multiplier.factors.read
        self._feed_adder(x, y, slots.outputs[0], b, multiplier.rows)
        self._test(x)

    def _when(self, cycle: int, *ops: Op | int) -> Signal:
        """High in that cycle of those operations, and a cycle sooner for the first half of each on a pair."""
        paired = [ON_PAIRS[op] for op in ops if isinstance(op, Op) and op in ON_PAIRS] * self._shape.pairs
        decoded = Signal(name="decoded")
        self.sync += decoded.eq(
            is_one_of(self._op[cycle - 1], *ops, *paired) | is_one_of(self._op[cycle - 2], *paired)
        )
        return decoded

    def _address_pairs(self, product: Signal) -> None:
        """A sum reads a and b, and then a′ and b′. A product reads b and b′, and then a and a′."""
        now, later = self.operation, [Signal(self._shape.slot_bits, name="later") for _ in range(2)]
        paired = is_one_of(now.op, *(op for op in Op if op.paired))
        a, b = (Mux(paired, incremented(slot), slot) for slot in (now.a, now.b))
        self.sync += [later[0].eq(Mux(product, now.a, a)), later[1].eq(Mux(product, a, b))]
        first = Mux(product, now.b, now.a), Mux(product, b, now.b)
        self.comb += [port.eq(x | y) for port, x, y in zip(self.slots.addresses, first, later, strict=True)]

    def _addend(self, y: list[Signal]) -> list[Signal]:
        """`y`, or zero if its sum needs a flag that is clear; and inverted for a difference.

        The count of toggles must not show the flag. So y is loaded either way, and half of its words are told
        of a clear flag, the others of a set one.
        """
        flag, queue = Signal(), Signal.like(self.queue)
        self.sync += queue.eq(self._queue[1] | self._queue[2])
        self.comb += flag.eq(Array(self.flags)[queue])
        maybe = self._when(3, Op.CADD, Op.CSUB)
        inverts = fanned(self, self._when(3, Op.SUB, Op.CSUB, Op.EQ, Op.LT), y)
        dropped = fanned(self, maybe & ~flag, y[::2], WORD)
        asked, kept = (fanned(self, value, y[1::2], WORD) for value in (maybe, maybe & flag))
        addend = element(self._shape.width, "addend")
        for i, word in enumerate(addend):
            is_zero = asked[i // 2] & ~kept[i // 2] if i % 2 else dropped[i // 2]
            self.comb += word.eq(Mux(is_zero, 0, y[i]) ^ Replicate(inverts[i], len(word)))
        return addend

    def _feed_adder(
        self,
        x: list[Signal],
        y: list[Signal],
        a: Sequence[Signal],
        b: Sequence[Signal],
        product: list[list[Term]],
    ) -> None:
        """Each of its sources is zero unless it is due."""
        sums = Op.ADD, Op.SUB, Op.CADD, Op.CSUB, Op.EQ, Op.LT
        uses_a = fanned(self, self._when(2, *sums, Op.BIT, STORE), x)
        uses_b = fanned(self, self._when(2, *sums), y)
        loads = fanned(self, self._when(2, LOAD), y)
        for i, low in enumerate(range(0, self._shape.width, WORD)):
            lows, guards = (joined(window(row, low, low + len(x[i]))) for row in product)
            self.sync += [
                x[i].eq(Mux(uses_a[i], a[i], 0) | lows),
                y[i].eq(Mux(uses_b[i], b[i], 0) | Mux(loads[i], self.incoming[i], 0) | guards),
            ]

    def _test(self, x: list[Signal]) -> None:
        """A word of a is chosen in two stages, for the DMA or BIT. A flag is set when a sum is written."""
        bit_bits, size = WORD.bit_length() - 1, 1 << _GROUP_BITS
        groups = [x[at : at + size] for at in range(0, len(x), size)]
        picks = fanned(self, self._index[3][bit_bits:][:_GROUP_BITS], [group[0] for group in groups], WORD)
        picked = [Array(group)[pick] for group, pick in zip(groups, picks, strict=True)]
        self.sync += self.outgoing.eq(
            Array(registered(self, picked, "picked"))[self._index[5][bit_bits + _GROUP_BITS :]]
        )
        self.comb += self.outgoing_valid.eq(self._when(6, STORE))
        outcomes = {
            Op.EQ: delayed(self, all_ones(self.adder.full), 2, "equal")[-1],  # a + ~b
            Op.LT: self.adder.words[-1][-1],
            Op.BIT: delayed(self, (self.outgoing >> self._index[6][:bit_bits])[0], 1, "bit")[-1],
        }
        for test, outcome in outcomes.items():
            self.sync += If(self._when(WRITTEN, test), Array(self.flags)[self._queue[WRITTEN]].eq(outcome))
        self.sync += If(self.wipe, self.flags.eq(0))
