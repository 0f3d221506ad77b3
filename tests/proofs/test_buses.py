"""The core's ports keep their buses' rules, whatever the other side does within its own."""

import pytest
from litex.soc.interconnect import axi, wishbone
from migen import Array, Cat, If, Mux, Signal
from support.prover import Proof, plant, slow

from litesike.gateware.buses import AxiLiteSlave, Committed, word_bus
from litesike.gateware.core import Decoder, Register
from litesike.gateware.fp_alu import bursts


def implies(condition, consequence):
    return ~condition | consequence


class OnABus(Proof):
    def steady(self, waiting, *signals):
        return implies(self.past(self.named(waiting, 1)), Cat(*signals) == self.past(Cat(*signals)))

    def holds(self, channel, *fields):
        """AXI's rule for a source."""
        payload = (getattr(channel, field) for field in fields)
        return self.steady(channel.valid & ~channel.ready, channel.valid, *payload)

    def keeps_asking(self, bus):
        """Wishbone's rule for a master that gives nothing up."""
        return self.steady(
            bus.cyc & ~bus.ack & ~bus.err, bus.cyc, bus.stb, bus.we, bus.adr, bus.sel, bus.dat_w
        )

    def narrow(self, *signals):
        """Two free bits each, since no bit's path differs from its neighbour's."""
        self.comb += [signal.eq(self.free(2) << 2) for signal in signals]

    def count(self, up, down):
        self.sync += (total := Signal(4)).eq(total + up - down)
        return total


def fires(channel):
    return channel.valid & channel.ready


class Wishbone(OnABus):
    """Any master, which may give up at any time; and a slave that answers a read with its address."""

    def __init__(self):
        super().__init__()
        master, slave = word_bus(), word_bus()
        self.submodules += Committed(master, slave)
        self.loosen(master.cyc, master.stb, master.we, master.sel, slave.ack, slave.err)
        self.narrow(master.adr, master.dat_w)
        self.comb += slave.dat_r.eq(slave.adr)
        asking, answered = master.cyc & master.stb, master.ack | master.err
        request = Cat(master.we, master.adr, master.sel, master.dat_w)
        self.assumed += [implies(asking, self.steady(asking & ~answered, request))]
        theirs = (slave.adr == master.adr) & (slave.we == master.we)
        theirs &= Mux(master.we, (slave.dat_w == master.dat_w) & (slave.sel == master.sel), 1)
        self.claims = {
            "no answer outlives its cycle": implies(answered, asking),
            "an access has one kind of answer": ~(master.ack & master.err),
            "an answer is to the access that is asked for": implies(answered, theirs & slave.cyc),
            "data comes only with a read's answer": master.dat_r
            == Mux(master.ack & ~master.we, master.adr, 0),
            "nothing is given up on the other side": self.keeps_asking(slave) & (slave.cyc == slave.stb),
        }
        self.goals = {
            "an answer follows one that was dropped": master.ack
            & self.past(slave.ack & slave.cyc & ~asking, 2)
        }


class Decoding(OnABus):
    def __init__(self):
        super().__init__()
        master, slaves = word_bus(), {0: word_bus(), 1: word_bus()}
        kinds = {0: "read", 4: "read, write", 0x100: "write"}
        self.submodules += Decoder(
            master, slaves, [Register("", at, 32, kind, "") for at, kind in kinds.items()]
        )
        self.loosen(master.cyc, master.we, master.sel)
        self.comb += [master.stb.eq(1), master.adr.eq(self.free(10))]
        self.comb += [slave.ack.eq(slave.cyc & self.free()) for slave in slaves.values()]
        self.assumed += [self.keeps_asking(master)]
        whole = (master.sel == 0b1111) & ((master.adr == 1) | (master.adr == 0x40))
        sound = Mux(master.we, whole, (master.adr <= 1) | (master.adr == 0x40))
        empty = master.we & (master.sel == 0)
        self.claims = {
            "only a sound access reaches a register": implies(slaves[0].cyc | slaves[1].cyc, sound),
            "any other is an error": implies(master.ack, sound | empty)
            & implies(master.err, ~sound & ~empty),
        }
        self.goals = {"one is refused": master.err, "one is written": master.ack & slaves[1].cyc & master.we}


class LiteSlave(OnABus):
    def __init__(self):
        super().__init__()
        port, bus = axi.AXILiteInterface(data_width=32, address_width=32), word_bus()
        self.submodules += AxiLiteSlave(port, bus)
        aw, w, b, ar, r = port.aw, port.w, port.b, port.ar, port.r
        self.loosen(aw.valid, w.valid, w.strb, ar.valid, b.ready, r.ready, bus.ack)
        self.narrow(aw.addr, w.data, ar.addr)
        self.comb += [bus.dat_r.eq(bus.adr), bus.err.eq(bus.adr[0] & self.free())]
        self.assumed += [self.holds(aw, "addr"), self.holds(w, "data", "strb"), self.holds(ar, "addr")]
        self.assumed += [~(bus.ack & bus.adr[0])]  # odd words are refused
        reads, writes, read, written = (
            self.count(fires(ar), fires(r)),
            self.count(fires(aw), fires(b)),
            Signal(2),
            Signal(2),
        )
        self.sync += [If(fires(ar), read.eq(ar.addr[2:])), If(fires(aw), written.eq(aw.addr[2:]))]
        given = bus.cyc & bus.we & (bus.adr == aw.addr[2:]) & (bus.dat_w == w.data) & (bus.sel == w.strb)
        self.claims = {
            "an answer waits until it is taken": self.holds(r, "data", "resp") & self.holds(b, "resp"),
            "each request has one answer, after it": implies(r.valid, reads == 1)
            & implies(b.valid, writes == 1),
            "none is forgotten": reads + writes + ar.ready + aw.ready == bus.cyc + r.valid + b.valid,
            "a read gets its own word": implies(r.valid, (r.data == read) & (r.resp == read[0] << 1)),
            "a write gets its own verdict": implies(b.valid, b.resp == written[0] << 1),
            "a write is passed on whole": (fires(aw) == fires(w)) & implies(fires(aw), given),
            "nothing is given up on the other side": self.keeps_asking(bus),
        }
        self.goals = {
            "a write is refused": b.valid & (b.resp != 0),
            "a read is answered": fires(r) & (r.data == 2),
        }


class LiteMaster(OnABus):
    """LiteX's bridge, behind a DMA that gives up at any time."""

    def __init__(self):
        super().__init__()
        dma, bus, port = word_bus(), word_bus(), axi.AXILiteInterface(data_width=32, address_width=32)
        self.submodules += Committed(dma, bus), axi.Wishbone2AXILite(bus, port)
        aw, w, b, ar, r = port.aw, port.w, port.b, port.ar, port.r
        self.loosen(dma.cyc, dma.stb, dma.we, aw.ready, w.ready, ar.ready, b.valid, b.resp, r.valid, r.resp)
        self.narrow(dma.adr, dma.dat_w)
        addresses, data = self.count(fires(aw), fires(b)), self.count(fires(w), fires(b))
        reads = self.count(fires(ar), fires(r))
        self.assumed += [implies(r.valid, reads != 0), implies(b.valid, (addresses != 0) & (data != 0))]
        self.claims = {
            "a request waits until it is taken": self.holds(aw, "addr")
            & self.holds(w, "data", "strb")
            & self.holds(ar, "addr"),
            "one is under way at a time": (addresses + reads <= 1) & (data + reads <= 1),
        }
        self.goals = {"a write is refused": dma.err & dma.we}


class Bursts(OnABus):
    """The master for a DMA and a feeder that start anywhere and give up at any time."""

    def __init__(self):
        super().__init__()
        buses = transfers, lists = [
            wishbone.Interface(data_width=32, adr_width=4, addressing="word") for _ in range(2)
        ]
        active, run = [self.free(), self.free()], {"words": self.fixed(2), "blocks": self.fixed(1)}
        master = bursts.BurstMaster(transfers, active[0], run, lists, active[1], self.free())
        self.submodules += master
        aw, w, b, ar, r = (getattr(master.port, name) for name in ("aw", "w", "b", "ar", "r"))
        self.loosen(transfers.cyc, lists.cyc, aw.ready, w.ready, ar.ready, b.valid, b.resp, r.valid, r.id)
        self.narrow(transfers.dat_w)
        self.comb += transfers.we.eq(~active[0])
        for bus, on in zip(buses, active, strict=True):
            self.sync += If(~on, bus.adr.eq(self.free(4))).Elif(bus.ack, bus.adr.eq(bus.adr + 1))
        beats = [
            self.count(Mux(fires(ar) & (ar.id == n), ar.len + 1, 0), r.valid & (r.id == n)) for n in range(2)
        ]
        addresses, data = self.count(fires(aw), b.valid), self.count(fires(w), b.valid)
        self.assumed += [
            implies(r.valid, Array(beats)[r.id] != 0),
            implies(b.valid, (addresses != 0) & (data != 0)),
        ]
        within = self.named(ar.addr[2 : 1 + bursts.BURST.bit_length()] + ar.len, 9)
        self.claims = {
            "a request waits until it is taken": self.holds(aw, "addr")
            & self.holds(w, "data")
            & self.holds(ar, "addr", "len", "id"),
            "no burst crosses a boundary": implies(ar.valid, within < bursts.BURST),
            "there is room for every beat": (beats[0] <= bursts.ReadAhead.DEPTH)
            & (beats[1] <= bursts.ReadAhead.DEPTH),
            "it is busy until each write is answered": master.busy == (aw.valid | (addresses != 0)),
        }
        # The memory's word is its address. Each ID's bursts follow one another, unless none is under way.
        for number, bus in enumerate(buses):
            due, asked = Signal(4), fires(ar) & (ar.id == number)
            self.sync += If(asked & (beats[number] == 0), due.eq(ar.addr[2:])).Elif(
                r.valid & (r.id == number), due.eq(due + 1)
            )
            self.comb += If(r.id == number, r.data.eq(due))
            follows = ar.addr[2:6] == self.named(due + beats[number], 4)
            self.claims[f"ID {number}'s bursts are in sequence"] = implies(
                asked & (beats[number] != 0), follows
            )
            self.claims[f"ID {number} reads its own word"] = implies(bus.ack & ~bus.we, bus.dat_r == bus.adr)
        self.goals = {"both read": lists.ack & transfers.ack & active[0], "a write fails": master.bad_address}


@pytest.fixture(autouse=True)
def short_bursts(monkeypatch):
    monkeypatch.setattr(bursts, "BURST", 2)
    monkeypatch.setattr(bursts, "_PAGE_BITS", 3)
    monkeypatch.setattr(bursts.ReadAhead, "DEPTH", 4)


@pytest.mark.parametrize("kind", [Wishbone, Decoding, LiteSlave, LiteMaster, slow(Bursts)])
def test_the_rules_hold_for_ever(kind):
    (proof := kind()).prove_by_pdr()
    proof.reach_goals(12)


@pytest.mark.parametrize(
    ("kind", "function", "right", "wrong", "claim"),
    [
        (Wishbone, Committed.__init__, "wanted & asking", "wanted", "no answer outlives its cycle"),
        (
            Wishbone,
            Committed.__init__,
            "done & wanted",
            "done",
            "an answer is to the access that is asked for",
        ),
        (Decoding, Decoder.__init__, " & (bus.sel == 0b1111)", "", "only a sound access reaches a register"),
        (LiteSlave, AxiLiteSlave.__init__, " & ~port.r.valid", "", "an answer waits until it is taken"),
        (Bursts, bursts.ReadAhead.__init__, "(live | (asked == came))", "1", "ID 1 reads its own word"),
    ],
)
def test_a_planted_bug_is_found(monkeypatch, kind, function, right, wrong, claim):
    plant(monkeypatch, function, right, wrong)
    is_broken = kind().breaks(claim, 10)
    assert is_broken
