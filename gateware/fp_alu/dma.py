"""The bus master, on the system's clock. It reads and writes main memory as the engine orders."""

from __future__ import annotations

from enum import IntEnum

from litex.soc.interconnect import wishbone
from migen import If, Module, Mux, Signal

from .crossing import Channel
from .isa import Word


class Order(IntEnum):
    """What the 32 bits below it are. Each word that is read or written moves the address on."""

    ADDRESS = 0
    READ = 1  # a RUN
    WRITE = 2


ORDER_BITS = 32 + max(Order).bit_length()
RUN = Word(words=12, blocks=6)  # one less than there are of each


class Dma(Module):
    """Obeys `orders`, and sends what it reads to `words`. It reads ahead as far as that has room."""

    def __init__(self, bus: wishbone.Interface, orders: Channel, words: Channel) -> None:
        self.busy, self.bad_address = Signal(), Signal()
        operand, order = orders.head[:32], orders.head[32:]
        run = RUN.split(operand)
        word, block = Signal(len(run["words"])), Signal(len(run["blocks"]))
        reading, writing, last_word, answered = Signal(), Signal(), Signal(), Signal()
        self.reading, self.run = reading, run
        self.comb += [
            reading.eq(orders.valid & (order == Order.READ)),
            writing.eq(orders.valid & (order == Order.WRITE)),
            last_word.eq(word == run["words"]),
            bus.cyc.eq(writing | (reading & words.writable)),
            bus.stb.eq(bus.cyc),
            bus.we.eq(order == Order.WRITE),
            bus.sel.eq(0b1111),
            bus.dat_w.eq(operand),
            bus.cti.eq(Mux(bus.we | last_word, wishbone.CTI_BURST_END, wishbone.CTI_BURST_INCREMENTING)),
            answered.eq(bus.cyc & bus.ack),
            words.write.eq(answered & ~bus.we),
            words.tail.eq(bus.dat_r),
            orders.read.eq(
                (order == Order.ADDRESS) | (answered & (bus.we | (last_word & (block == run["blocks"]))))
            ),
            self.bad_address.eq(bus.cyc & bus.err),
            self.busy.eq(orders.occupied & ~orders.drain),
        ]
        self.sync += If(
            orders.valid & (order == Order.ADDRESS), bus.adr.eq(operand[2:]), word.eq(0), block.eq(0)
        ).Elif(
            answered,
            bus.adr.eq(bus.adr + 1),
            If(last_word, word.eq(0), block.eq(block + 1)).Else(word.eq(word + 1)),
        )
