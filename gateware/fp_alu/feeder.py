"""Fetches a list of calls from main memory into the queues, so that the CPU need not keep up with them."""

from __future__ import annotations

from collections.abc import Sequence

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSR
from migen import Array, Cat, If, Signal

from . import isa
from .queues import Inbox
from .words import any_of


class Feeder(LiteXModule):
    """Gives `tail` to the queue that has a bit in `pushes`. isa.py has the format of a list.

    While it is `busy`, the CPU must neither have `meddled` with a queue nor start another list.
    """

    def __init__(self, bus: wishbone.Interface, inboxes: Sequence[Inbox], has_high: bool = False) -> None:
        self.busy, self.closed, self.meddled = Signal(), Signal(), Signal()
        self.overflow, self.bad_address = Signal(), Signal()
        self.pushes, self.tail = Signal(len(inboxes)), Signal(len(inboxes[0].tail))

        self._start = start = CSR(32, name="start")
        # The calls that each queue was given before the list, whose tickets count on from there.
        counts = [Signal(isa.TICKET_BITS, name="count") for _ in inboxes]
        for number, count in enumerate(counts):
            setattr(self, f"_count{number}", written := CSR(len(count), name=f"count{number}"))
            self.sync += If(written.re, count.eq(written.r))

        word, command, loop = Signal(32), Signal(32), Signal(isa.LOOP.width)
        queue, turn = Signal(max=isa.MAX_QUEUES), isa.LIST_TURN.split(word)
        # The word is `fetched` and then read. A call needs its `slots` next, and a command is then `due`.
        fetched, slots, due, pushed = Signal(), Signal(), Signal(), Signal()
        wait = isa.WAIT.split(command)
        high = []
        if has_high:
            high.append(Signal(isa.HIGH.width, name="high"))
            is_high = fetched & ~due & turn["wait"] & turn["turn"] & turn["high"]
            self.sync += If(is_high, high[0].eq(turn["ticket"])).Elif(
                pushed & ~wait["wait"] | start.re, high[0].eq(0)
            )
        self.comb += [
            bus.cyc.eq(self.busy & ~fetched & ~due),
            bus.stb.eq(bus.cyc),
            bus.sel.eq(0b1111),
            *(self.pushes[q].eq(due & (queue == q) & (inbox.room != 0)) for q, inbox in enumerate(inboxes)),
            pushed.eq(self.pushes != 0),
            self.tail.eq(Cat(command, word, loop, *high)),
            self.overflow.eq(
                any_of([self.busy & (self.meddled | start.re), due & (queue >= len(inboxes))]),
            ),
            self.bad_address.eq(bus.cyc & bus.err | start.re & (start.r[:2] != 0)),
        ]
        self.sync += [
            fetched.eq(bus.cyc & bus.ack),
            If(bus.cyc & bus.ack, word.eq(bus.dat_r), bus.adr.eq(bus.adr + 1), due.eq(slots), slots.eq(0)),
            If(
                fetched & ~due,
                command.eq(word),
                If(~turn["wait"], slots.eq(1))
                .Elif(~turn["turn"], loop.eq(isa.LIST_LOOP.split(word)["loop"]))
                .Elif(turn["end"], self.busy.eq(0))
                .Else(
                    queue.eq(turn["queue"]),
                    due.eq(turn["other"] != turn["queue"]),
                    wait["queue"].eq(turn["other"]),
                    wait["ticket"].eq(Array(counts)[turn["other"]] + turn["ticket"]),
                ),
            ),
            If(pushed, due.eq(0), If(~wait["wait"], loop.eq(0))),
            If(start.re, self.busy.eq(1), bus.adr.eq(start.r[2:]), queue.eq(0), loop.eq(0)),
            If(self.closed, *(flag.eq(0) for flag in (self.busy, fetched, slots, due))),
        ]
