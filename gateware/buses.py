"""Between the core's own Wishbone buses, on which no access is ever given up, and those of someone else."""

from __future__ import annotations

from typing import Any

from litex.soc.interconnect import axi, wishbone
from migen import If, Module, Mux, Signal


def word_bus() -> wishbone.Interface:
    return wishbone.Interface(data_width=32, address_width=32, addressing="word")


class Committed(Module):
    """Sees each access of `master` through to its end on `slave`, even if the master gives it up.

    The answer to such an access is dropped, or it would pass for that of the next.
    """

    def __init__(self, master: wishbone.Interface, slave: wishbone.Interface) -> None:
        asking, wanted, done, answered = Signal(), Signal(), Signal(), Signal()
        self.comb += [
            asking.eq(master.cyc & master.stb),
            slave.stb.eq(slave.cyc),
            done.eq(slave.cyc & (slave.ack | slave.err)),
            answered.eq(done & wanted & asking),
            master.ack.eq(answered & ~slave.err),
            master.err.eq(answered & slave.err),
            master.dat_r.eq(Mux(master.ack & ~slave.we, slave.dat_r, 0)),
        ]
        self.sync += [
            If(~asking, wanted.eq(0)),
            If(done, slave.cyc.eq(0), slave.dat_w.eq(0)),
            If(
                ~slave.cyc & asking,
                slave.cyc.eq(1),
                wanted.eq(1),
                slave.adr.eq(master.adr),
                slave.we.eq(master.we),
                slave.sel.eq(Mux(master.we, master.sel, 0b1111)),
                slave.dat_w.eq(Mux(master.we, master.dat_w, 0)),
            ),
        ]


class AxiLiteSlave(Module):
    """Takes one access of `port` at a time to `bus`, with reads and writes in turn.

    Unlike LiteX's bridge, it answers `err` with SLVERR, and no output follows an input within a cycle.
    """

    def __init__(self, port: Any, bus: wishbone.Interface) -> None:
        idle, writable, writes, done = Signal(), Signal(), Signal(), Signal()
        self.comb += [
            idle.eq(~bus.cyc & ~port.b.valid & ~port.r.valid),
            writable.eq(port.aw.valid & port.w.valid),
            writes.eq(writable & (~port.ar.valid | ~bus.we)),
            bus.stb.eq(bus.cyc),
            done.eq(bus.cyc & (bus.ack | bus.err)),
            port.w.ready.eq(port.aw.ready),
        ]
        response = Mux(bus.err, axi.RESP_SLVERR, axi.RESP_OKAY)
        self.sync += [
            port.aw.ready.eq(idle & writes),
            port.ar.ready.eq(idle & ~writes & port.ar.valid),
            If(
                idle & (writable | port.ar.valid),
                bus.cyc.eq(1),
                bus.we.eq(writes),
                bus.adr.eq(Mux(writes, port.aw.addr, port.ar.addr) >> 2),
                bus.sel.eq(Mux(writes, port.w.strb, 0b1111)),
                bus.dat_w.eq(Mux(writes, port.w.data, 0)),
            ),
            If(port.b.ready, port.b.valid.eq(0)),
            If(port.r.ready, port.r.valid.eq(0), port.r.data.eq(0)),
            If(
                done,
                bus.cyc.eq(0),
                bus.dat_w.eq(0),
                If(bus.we, port.b.valid.eq(1), port.b.resp.eq(response)).Else(
                    port.r.valid.eq(1), port.r.resp.eq(response), port.r.data.eq(bus.dat_r)
                ),
            ),
        ]
