"""Issues one operation in two cycles: the first request whose slots and unit are ready. It never sees data.

A request is granted in one cycle, and its queue moves on in the next. Each of those has one short decision.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import Cat, If, Module, Mux, Record, Replicate, Signal

from .datapath import operation_layout
from .isa import MAX_QUEUES, TAG_BITS, Timing
from .scoreboard import Pending, needs, span_layout, write_layout
from .shape import Shape
from .turns import FATE_BITS, TURN_BITS, Fate, Turn, lane_orders, of_turn
from .words import any_of, chosen, delayed, rotated

_HANDSHAKE = [(name, 1) for name in ("valid", "active", "moves", "granted")]
_SUM_PLACES = 3
_NOTICE = 2  # cycles from a result's leaving the scoreboard until an instruction that needs it is granted


def _instruction_layout(shape: Shape) -> list[Any]:
    """`uses` has a bit for each of d, a and b, and `turn` is a product's first."""
    return [
        *((name, span_layout(width) if name in "dab" else width) for name, width in operation_layout(shape)),
        *(("uses", 3), ("turn", TURN_BITS), ("tag", TAG_BITS)),
        *((name, 1) for name in ("product", "paired", "sets_flag", "reads_flag")),
    ]


def request_layout(shape: Shape) -> list[Any]:
    """A queue's next instruction, if `valid`.

    It must have stood for a cycle before the sequencer `moves` it to the head of the line. That happens only
    while the queue is `active`, or as the last head is `granted`.
    """
    return [*_instruction_layout(shape), *_HANDSHAKE]


class Stock(Module):
    """`count` things, and whether one is `left`, or `two`. That shows a cycle after a `take` or a `give`."""

    def __init__(self, count: int, take: Any, give: Any) -> None:
        free, given = Signal(count, reset=2**count - 1), Replicate(give, count)  # a one for each, from bit 0
        self.sync += free.eq(chosen(take, free >> 1 | free & given, free | Cat(1, free) & given))
        self.left, self.two = free[0], free[1] if count > 1 else 0


class LanePool(Module):
    """Hands out the lanes in turn, each for `steps` cycles. A product may `begin` a cycle after `open`.

    Its `first` turn comes with that, and the others follow as lanes come free. `taken` comes a cycle after
    each turn, and its `orders` a cycle later still. `fates`[n] is that of the turn n + `steps` − 2 ago.
    """

    def __init__(self, timing: Timing, steps: Signal) -> None:
        count, self.begin, self.first = timing.lanes, Signal(), Signal(TURN_BITS)
        self.orders, self.open = Record(lane_orders(count)), Signal()
        again, take, turn, following = Signal(), Signal(), Signal(TURN_BITS), Signal(TURN_BITS)
        continuing, ending = Signal(), Signal(count)
        self.submodules.free = free = Stock(count, take, ending != 0)
        self.comb += [
            take.eq(self.begin | again),
            turn.eq(Mux(again, following, self.first)),
            self.open.eq(free.left & ~continuing),
        ]
        self.sync += [
            again.eq(Mux(take, of_turn(turn, _is_followed) & free.two, continuing & free.left)),
            If(take, continuing.eq(of_turn(turn, _is_followed)), following.eq(of_turn(turn, _following))),
        ]

        self.taken, turns = delayed(self, take, 1, "taken")[-1], delayed(self, turn, 2, "turn")
        lane, fates = Signal(count, reset=1), []
        self.sync += [If(self.taken, lane.eq(rotated(lane))), self.orders.start.eq(Mux(self.taken, lane, 0))]
        for i in range(count):
            left, running, fate = Signal.like(steps, name="left", reset=0), Signal(), Signal(FATE_BITS)
            self.sync += [
                If(running, left.eq(left - 1)),
                ending[i].eq(running & (left == 5)),
                If(ending[i], running.eq(0)),
                If(
                    self.taken & lane[i],
                    running.eq(1),
                    left.eq(steps),
                    fate.eq(of_turn(turns[1], lambda t: t.fate)),
                ),
            ]
            fates.append(Mux(ending[i], fate, 0))
        self.fates = delayed(self, any_of(fates), timing.drain, "fate")
        self.comb += [
            self.orders.turn.eq(turns[2]),
            self.orders.last.eq(delayed(self, ending, 3, "last")[-1]),
            self.orders.fate.eq(self.fates[3]),
        ]


def _is_followed(turn: Turn) -> int:
    return turn.fate is not Fate.LAST


def _following(turn: Turn) -> int:
    return (turn.code + 1) * _is_followed(turn)


class Head(Module):
    """The `instruction` at the head of one queue's line, if `valid`.

    With `clear`, the next cycle's head is `coming`, and awaits no result. What it awaits is looked up in
    `lists` while it is still the request. A bit for each place there then stays until that result leaves.
    """

    def __init__(self, request: Record, grant: Any, lists: Sequence[Pending], pairs: bool) -> None:
        self.instruction = held = Record(request.layout[: -len(_HANDSHAKE)], reset_less=True)
        self.valid, self.clear, moves = Signal(), Signal(), request.moves
        self.coming = {
            name: Mux(moves, getattr(request, name), getattr(held, name)) for name in ("product", "paired")
        }
        adding, leaving = Cat(x.adding for x in lists), Cat(x.leaving for x in lists)
        found, awaited, follows = Signal(len(adding)), Signal(len(adding)), Signal()
        behind = follows & request.granted
        self.sync += [
            request.granted.eq(grant),
            moves.eq(grant | request.active & ~self.valid & ~moves),
            If(moves, self.valid.eq(request.valid), held.raw_bits().eq(request.raw_bits())),
            found.eq(Cat(x.needed_by(request, pairs) for x in lists) & ~leaving),
            follows.eq(needs(request, held.d, held.uses[0], held.sets_flag, pairs)),
            awaited.eq(chosen(moves, found | Mux(behind, adding, 0), awaited) & ~leaving),
        ]
        self.comb += self.clear.eq(
            Mux(moves, request.valid & (found == 0) & ~behind, self.valid & (awaited == 0))
        )


class Sequencer(Module):
    """Picks the datapath's next `operation` from `requests`: (queue number, request), most urgent first.

    `issued`, `multiplying` and the `tag` come a cycle before it, and `multiplied` a cycle before each turn.
    """

    def __init__(self, shape: Shape, requests: Sequence[tuple[int, Record]], steps: Signal) -> None:
        self.operation, self.queue = Record(operation_layout(shape)), Signal(max=MAX_QUEUES)
        self.write = Record(write_layout(shape.slot_bits))
        self.busy, self.issued, self.multiplying = Signal(), Signal(), Signal()
        timing, new = shape.timing(1), Record(_instruction_layout(shape))
        self.submodules.lanes = lanes = LanePool(timing, steps)
        self.submodules.sums = sums = Pending(_SUM_PLACES, new.d, new.uses[0], new.sets_flag)
        self.submodules.products = products = Pending(timing.tracked, new.d, 1, 0)
        self.submodules.places = places = Stock(timing.tracked, lanes.begin, products.ends)
        self.orders, self.multiplied, self.tag = lanes.orders, lanes.taken, new.tag

        # A product's result has the adder when it comes, so a sum must keep out of its way.
        leaves = timing.add_latency - _NOTICE
        second_taken, first_taken = (lanes.fates[-1 - ahead] >= Fate.FIRST for ahead in (leaves + 1, leaves))
        ready, grants = Signal(len(requests)), Signal(len(requests))
        self.heads = [
            Head(request, grants[i], (sums, products), shape.pairs) for i, (_, request) in enumerate(requests)
        ]
        self.submodules += self.heads
        for i, head in enumerate(self.heads):
            adder_free = ~second_taken & ~(head.coming["paired"] & first_taken)
            unit_free = Mux(head.coming["product"], lanes.open & places.left, adder_free)
            self.sync += ready[i].eq(head.clear & unit_free & (ready == 0))
            self.comb += grants[i].eq(ready[i] & (ready[:i] == 0) if i else ready[i])

        heads, granted = (
            [head.instruction for head in self.heads],
            [request.granted for _, request in requests],
        )
        self.comb += [
            lanes.begin.eq(any_of([grants[i] & head.product for i, head in enumerate(heads)])),
            lanes.first.eq(any_of([Mux(grants[i], head.turn, 0) for i, head in enumerate(heads)])),
            *(
                field.eq(any_of([Mux(its, value, 0) for its, value in zip(granted, values, strict=True)]))
                for field, *values in zip(new.flatten(), *(head.flatten() for head in heads), strict=True)
            ),
        ]
        self.sync += [
            self.issued.eq(ready != 0),
            self.multiplying.eq(lanes.begin),
            sums.add.eq((ready != 0) & ~lanes.begin),
            *(
                getattr(self.operation, x).eq(getattr(new, x).first if x in "dab" else getattr(new, x))
                for x, _ in self.operation.layout
            ),
            self.queue.eq(
                any_of([Mux(its, queue, 0) for its, (queue, _) in zip(granted, requests, strict=True)])
            ),
        ]

        summing, halving = (delayed(self, x, leaves - 1, "sum") for x in (sums.add, sums.add & new.paired))
        self.comb += [
            sums.ends.eq(summing[-1]),
            sums.due.eq(summing[-1] | halving[-2]),
            products.add.eq(self.multiplying),
            products.ends.eq(lanes.fates[-1] == Fate.LAST),
            products.due.eq(lanes.fates[-1] >= Fate.FIRST),
        ]
        written = Signal(len(self.write))
        self.sync += written.eq(
            Mux(
                sums.write.valid,
                sums.write.raw_bits(),
                Mux(products.write.valid, products.write.raw_bits(), 0),
            )
        )
        self.sync += self.write.raw_bits().eq(written)
        leaving = delayed(self, sums.ends | products.ends, 4, "leaving")
        self.comb += self.busy.eq(any_of([self.issued, *summing, products.writing != 0, *leaving[1:]]))
