"""The DMA and the feeder on one AXI4 master, which hides a distant memory's latency from both."""

from __future__ import annotations

from typing import Any

from litex.soc.interconnect import axi, wishbone
from migen import READ_FIRST, Cat, If, Memory, Module, Mux, Signal

from .words import IN_LUTS

BURST = 16  # words at most, which AXI3 allows too. No burst crosses a multiple of it.
_PAGE_BITS = 10  # of a word's address
_BUFFERABLE_AND_MODIFIABLE = 0b0011


class ReadAhead(Module):
    """While `active`, serves the reads of `bus` from a ring, which it keeps filled. They must be in sequence.

    A `run` says how many words there will be. Without one it reads on, but only within the page of a word
    that was asked for, and an error counts only if the master gets as far as its word.

    It `asks` for `length` words at `address`, until that is `granted`. Each then `arrives`, as a `beat` whose
    top bit says that it failed. The ring is erased whenever it is not in use.
    """

    DEPTH = 2 * BURST

    def __init__(self, bus: wishbone.Interface, active: Any, run: dict[str, Any] | None = None) -> None:
        self.asks, self.granted, self.arrives, self.beat = Signal(), Signal(), Signal(), Signal(33)
        self.address, self.length = address, length = Signal(len(bus.adr)), Signal(max=BURST + 1)
        ring = Memory(len(self.beat), self.DEPTH, name="ring")
        ring.attr = IN_LUTS
        writer, reader = ring.get_port(write_capable=True, mode=READ_FIRST), ring.get_port(async_read=True)
        self.specials += ring, writer, reader

        asked, came, taken, owed = (
            Signal(self.DEPTH.bit_length(), name=name) for name in ("asked", "came", "taken", "owed")
        )
        live, exhausted, answered, erased = Signal(), Signal(), Signal(), Signal.like(writer.adr)
        to_boundary, same_page = Signal.like(length), address[_PAGE_BITS:] == bus.adr[_PAGE_BITS:]
        reading = live & active & bus.cyc
        self.comb += [
            owed.eq(asked - taken),
            to_boundary.eq(BURST - address[: BURST.bit_length() - 1]),
            self.asks.eq(reading & same_page & ~exhausted & (owed <= self.DEPTH - BURST)),
            writer.we.eq(self.arrives | ~live),
            writer.adr.eq(Mux(live, came, erased)),
            writer.dat_w.eq(Mux(live, self.beat, 0)),
            reader.adr.eq(taken),
            answered.eq(reading & (taken != came)),
            bus.dat_r.eq(reader.dat_r),
        ]
        self.ack, self.err = answered & ~reader.dat_r[-1], answered & reader.dat_r[-1]
        self.sync += [
            live.eq(active & (live | (asked == came))),
            erased.eq(erased + 1),
            If(self.arrives, came.eq(came + 1)),
            If(self.ack, taken.eq(taken + 1)),
            If(self.granted, asked.eq(asked + length), address.eq(address + length)),
            If(~live, taken.eq(came), address.eq(bus.adr)),
        ]
        if run is None:
            self.comb += length.eq(to_boundary)
            return
        left, blocks, ends_block = Signal(len(run["words"]) + 1), Signal(len(run["blocks"])), Signal()
        self.comb += [ends_block.eq(left <= to_boundary), length.eq(Mux(ends_block, left, to_boundary))]
        self.sync += If(~live, left.eq(run["words"] + 1), blocks.eq(run["blocks"]), exhausted.eq(0)).Elif(
            self.granted,
            left.eq(Mux(ends_block, run["words"] + 1, left - to_boundary)),
            If(ends_block, blocks.eq(blocks - 1), exhausted.eq(blocks == 0)),
        )


class BurstMaster(Module):
    """`port` serves the DMA's `transfers` under ID 0, and the feeder's `lists` under ID 1.

    A write is acknowledged at once, so this is `busy` until memory has answered it, and raises `bad_address`
    itself. The errors of writes that were under way when the engine was `closed` are dropped.
    """

    def __init__(
        self,
        transfers: wishbone.Interface,
        reading: Any,
        run: dict[str, Any],
        lists: wishbone.Interface,
        feeding: Any,
        closed: Any,
    ) -> None:
        self.port = port = axi.AXIInterface(data_width=32, address_width=32, id_width=1)
        self.busy, self.bad_address = Signal(), Signal()
        first, second = readers = ReadAhead(transfers, reading, run), ReadAhead(lists, feeding)
        self.submodules += readers
        unanswered, forgiven, posted = Signal(4), Signal(), Signal()
        ar, aw, w, b, r = port.ar, port.aw, port.w, port.b, port.r
        for channel in (ar, aw):
            self.comb += [
                channel.size.eq(2),
                channel.burst.eq(axi.BURST_INCR),
                channel.cache.eq(_BUFFERABLE_AND_MODIFIABLE),
            ]
        for number, each in enumerate(readers):
            self.comb += [
                each.arrives.eq(r.valid & (r.id == number)),
                each.beat.eq(Cat(r.data, r.resp != axi.RESP_OKAY)),
            ]
        self.comb += [
            first.granted.eq(first.asks & ~ar.valid & ~self.busy),  # a read must not overtake a write
            second.granted.eq(second.asks & ~ar.valid & ~first.granted),
            posted.eq(transfers.cyc & transfers.we & ~aw.valid & ~w.valid & ~unanswered[-1] & ~forgiven),
            transfers.ack.eq(first.ack | posted),
            transfers.err.eq(first.err),
            lists.ack.eq(second.ack),
            lists.err.eq(second.err),
            *(high.eq(1) for high in (r.ready, b.ready, w.last)),
            w.strb.eq(0b1111),
            self.busy.eq(unanswered != 0),
            self.bad_address.eq(b.valid & (b.resp != axi.RESP_OKAY) & ~forgiven),
        ]
        self.sync += [
            *(If(channel.ready, channel.valid.eq(0)) for channel in (ar, aw, w)),
            If(w.ready, w.data.eq(0)),
            *(
                If(
                    each.granted,
                    ar.valid.eq(1),
                    ar.id.eq(number),
                    ar.addr.eq(each.address << 2),
                    ar.len.eq(each.length - 1),
                )
                for number, each in enumerate(readers)
            ),
            If(
                posted,
                aw.valid.eq(1),
                aw.addr.eq(transfers.adr << 2),
                w.valid.eq(1),
                w.data.eq(transfers.dat_w),
            ),
            unanswered.eq(unanswered + posted - b.valid),
            forgiven.eq(self.busy & (forgiven | closed)),
        ]
