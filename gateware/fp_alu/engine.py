"""The engine as a LiteX core: its registers, and what joins them to the engine's own clock."""

from __future__ import annotations

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSR, CSRField, CSRStatus, CSRStorage
from migen import Cat, ClockDomainsRenamer, If, Mux, Record, ResetInserter, Signal

from ..vendor import Needs
from . import isa
from .bursts import BurstMaster
from .control import Control, Front
from .crossing import Channel, synchronised
from .datapath import Datapath
from .dma import ORDER_BITS, Dma
from .feeder import Feeder
from .isa import Fault
from .profile import Profile
from .queues import Inbox, KernelStore
from .sequencer import Sequencer
from .shape import Shape
from .tiles import VendorDsp
from .transfers import KERNEL_WRITE
from .words import any_of


class Engine(LiteXModule):
    """Modular arithmetic on wide integers, driven by kernels. It knows no curve and no scheme.

    `bus` is the DMA's master port. `vendor_dsp` builds the multipliers from DSP48E1 primitives, where
    otherwise they are left to inference. With `bursts`, the DMA has the AXI4 master `bursts.port` instead.

    The registers, `bus`, `busy` and `error` are in `sys`. The rest, with `trigger` and `probes`, is in
    `domain`, which needs no reset of its own.
    """

    def __init__(
        self, shape: Shape, vendor_dsp: VendorDsp = False, domain: str = "sys", bursts: bool = False
    ) -> None:
        self.bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.busy, self.error = Signal(), Signal()
        if vendor_dsp and not callable(vendor_dsp):
            self.specials += Needs("DSP48E1")

        self._wipe = CSR(name="wipe")
        self._steps = CSRStorage(
            8, reset=shape.max_steps, name="steps", description="Cycles a product: R = 2^(steps · shift)."
        )
        self._status = CSRStatus(
            name="status",
            fields=[
                CSRField("busy", description="A command or a wipe is under way."),
                CSRField("transferring", description="The DMA has a command."),
                CSRField("faults", size=len(Fault), description="Sticky, until a wipe."),
                CSRField("flags", size=isa.MAX_QUEUES, description="Each queue's latest test."),
            ],
        )
        self._room = CSRStatus(
            32, name="room", description="Commands that each call queue can take, a byte each."
        )
        self._transfer_room = CSRStatus(8, name="transfer_room")
        self._slots = CSRStorage(isa.SLOT_LIST.width, name="slots", description="The next call's arguments.")
        self._loop = CSR(isa.LOOP.width, name="loop")
        self._address = CSRStorage(32, name="address", description="The next transfer's place in memory.")
        self._transfer = CSR(32, name="transfer")
        self._pushes = tuple(CSR(32, name=f"queue{number}") for number in range(shape.queues))
        for number, push in enumerate(self._pushes):
            setattr(self, f"_queue{number}", push)

        extra_bits = isa.SLOT_LIST.width + isa.LOOP.width + isa.HIGH.width * shape.has_high
        self._inboxes = [Inbox(extra_bits, domain) for _ in range(shape.queues)]
        self._inboxes.append(Inbox(32, domain))
        self._channels = orders, words = Channel(ORDER_BITS, domain, "sys"), Channel(32, "sys", domain)
        self.submodules += [*self._inboxes, orders, words]
        masters = [wishbone.Interface.like(self.bus) for _ in range(2)]
        if not bursts:
            self.submodules += wishbone.Arbiter(masters, self.bus)
        self.dma = Dma(masters[0], orders, words)

        own, kernels = ClockDomainsRenamer(domain), Record(KERNEL_WRITE)
        steps = synchronised(self, self._steps.storage, domain)
        self.datapath = datapath = own(Datapath(shape, vendor_dsp))
        stores = [own(KernelStore(kernels)) for _ in range(shape.queues)]
        self.submodules += stores
        self.front = front = own(Front(self._inboxes, self._channels, datapath, stores, kernels, shape))
        requests = [(0, front.transfers.request), *enumerate(queue.request for queue in front.queues)]
        self.sequencer = own(ResetInserter()(Sequencer(shape, requests, steps)))
        self.control = own(Control(shape, front, self.sequencer, datapath, steps))
        self.trigger = self.control.trigger

        # What a simulation watches to show that no secret steers the engine.
        slots = datapath.slots
        self.probes = {"instruction": Signal(32), "address": Signal(32)}
        self.comb += [
            self.probes["instruction"].eq(
                Cat(datapath.operation.op, datapath.operation.index, datapath.queue)
            ),
            self.probes["address"].eq(Cat(*slots.addresses, slots.write, slots.target)),
        ]
        self.profile = Profile(
            sequencer=self.sequencer,
            busy=self.control.busy,
            asking=any_of([queue.asking for queue in front.queues]),
            transferring=front.transfers.moving,
            domain=domain,
        )
        # Registers lie in the order in which they are made.
        self.list = Feeder(masters[1], self._inboxes[:-1], shape.has_high)
        self._high = CSR(isa.HIGH.width, name="high") if shape.has_high else None
        self._movers: list[Dma | BurstMaster] = [self.dma]
        if bursts:
            dma, feeder = self.dma, self.list
            self.bursts = BurstMaster(
                masters[0], dma.reading, dma.run, masters[1], feeder.busy, feeder.closed
            )
            self._movers.append(self.bursts)
        self._connect_commands()
        self._show_status(self._halt(domain))

    def causes(self) -> dict[str, Any]:
        """What a host may want to be woken by."""
        status = self._status.fields
        return {
            "idle": ~status.busy,
            "ticket": ~status.transferring,
            "listed": ~self.list.busy,
            "fault": self.error,
        }

    def _connect_commands(self) -> None:
        *calls, transfers = self._inboxes
        loop, pushes, feeder = Signal(isa.LOOP.width), self._pushes, self.list
        tail = Signal.like(feeder.tail)
        for number, (inbox, push) in enumerate(zip(calls, pushes, strict=True)):
            self.comb += [
                inbox.push.eq(push.re | feeder.pushes[number]),
                inbox.tail.eq(tail),
                self._room.status[8 * number : 8 * number + 8].eq(Mux(feeder.busy, 0, inbox.room)),
            ]
        once = {self._loop: loop} | ({self._high: Signal(isa.HIGH.width, name="high")} if self._high else {})
        # Every register of a bank is shown the same word.
        written = Cat(pushes[0].r, self._slots.storage, *once.values())
        self.comb += tail.eq(Mux(feeder.busy, feeder.tail, written))
        self.comb += feeder.meddled.eq(any_of([push.re for push in pushes]))
        spent = any_of([*(push.re & ~push.r[0] for push in pushes), self._wipe.re])
        self.sync += [If(csr.re, word.eq(csr.r)).Elif(spent, word.eq(0)) for csr, word in once.items()]
        self.comb += [
            transfers.push.eq(self._transfer.re),
            transfers.tail.eq(Cat(self._transfer.r, self._address.storage)),
            self._transfer_room.status.eq(transfers.room),
        ]

    def _halt(self, domain: str) -> Signal:
        """A fault on either side halts both, until a wipe. Returns whether one is under way.

        A wipe, which also follows every reset, is asked for until the engine is seen to have begun it. This
        side stays closed until it has ended, so asking again meanwhile would change nothing.
        """
        control, (orders, words) = self.control, self._channels
        asking, begun = Signal(reset=1), synchronised(self, control.wiping, "sys")
        wiping, closed, faults = Signal(), Signal(), Signal(len(Fault))
        fed: list[Feeder | Inbox] = [self.list, *self._inboxes]
        raised = any_of(
            [
                synchronised(self, control.faults, "sys"),
                any_of([part.bad_address for part in (*self._movers, self.list)]) << Fault.BUS,
                any_of([part.overflow for part in fed]) << Fault.OVERFLOW,
            ]
        )
        self.sync += [
            asking.eq((asking | self._wipe.re) & ~begun),
            faults.eq(Mux(self._wipe.re | wiping, 0, faults | raised)),
            self.error.eq(faults != 0),
        ]
        self.comb += [
            wiping.eq(asking | begun),
            closed.eq(wiping | (faults != 0)),
            self._status.fields.faults.eq(faults),
            control.wipe.eq(synchronised(self, asking, domain)),
            control.stop.eq(synchronised(self, self.error, domain)),
            *(side.eq(closed) for side in (orders.drain, words.erase)),
            *(part.closed.eq(closed) for part in fed),
            *(side.eq(control.clearing) for side in (orders.erase, words.drain)),
        ]
        return wiping

    def _show_status(self, wiping: Signal) -> None:
        """A command is always seen somewhere: in its inbox, then in the engine, and last in the DMA."""
        status, working = self._status.fields, Signal()
        queued = any_of([self.list.busy, *(inbox.occupied for inbox in self._inboxes)])
        busy, transferring, flags = (
            synchronised(self, register, "sys")
            for register in (self.control.busy, self.control.transferring, self.datapath.flags)
        )
        moving = any_of([part.busy for part in self._movers])
        self.sync += self.busy.eq(working)
        self.comb += [
            working.eq(any_of([wiping, busy, moving, queued])),
            status.busy.eq(working | self.busy),
            status.transferring.eq(self._inboxes[-1].occupied | transferring | moving),
            status.flags.eq(flags),
        ]
