"""On the engine's clock: the queues together, their faults, and the wipe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import C, Cat, If, Module, Mux, Record, Replicate, ResetInserter, Signal

from . import isa
from .crossing import Channel
from .datapath import Datapath
from .isa import Fault
from .queues import CallQueue, Inbox, KernelStore
from .sequencer import Sequencer
from .shape import Shape
from .transfers import TransferQueue
from .words import any_of

DRAIN_CYCLES = 32  # a power of two, and longer than any pipeline that a wipe must empty


@ResetInserter()
class Front(Module):
    """All that runs commands. `inboxes` has the transfers' last."""

    def __init__(
        self,
        inboxes: Sequence[Inbox],
        channels: tuple[Channel, Channel],
        datapath: Datapath,
        stores: Sequence[KernelStore],
        kernels: Record,
        shape: Shape,
    ) -> None:
        self.finished = finished = [
            Signal(isa.TICKET_BITS, name="finished") if q < len(stores) or q == isa.TRANSFER_QUEUE else C(0)
            for q in range(isa.TRANSFER_QUEUE + 1)
        ]
        self.queues = [CallQueue(q, inboxes[q], store, finished, shape) for q, store in enumerate(stores)]
        for number, queue in enumerate(self.queues):
            setattr(self.submodules, f"queue{number}", queue)
        self.submodules.transfers = TransferQueue(inboxes[-1], *channels, datapath, kernels, finished, shape)
        self.clients: list[Any] = [self.transfers, *self.queues]  # the most urgent first


class Control(Module):
    """Gives the datapath to the sequencer, or to the wipe, and is `halted` by a fault until the next wipe.

    `wipe` holds a wipe at its start, `stop` is a fault on the system's side, and `steps` is that register.
    `clearing` follows `halted`, for the FIFOs.
    `wiping`, `busy`, `transferring`, `faults` and `trigger` are registers, so they can cross.
    """

    def __init__(
        self, shape: Shape, front: Front, sequencer: Sequencer, datapath: Datapath, steps: Signal
    ) -> None:
        self.wipe, self.stop, self.halted = Signal(), Signal(), Signal(reset=1)
        self.wiping, self.clearing, self.faults = Signal(reset=1), Signal(reset=1), Signal(len(Fault))
        self.busy, self.transferring, self.trigger = Signal(), Signal(), Signal()
        clients = front.clients
        causes = {
            Fault.OPCODE: any_of([client.bad_opcode for client in clients]),
            Fault.SLOT: any_of([client.bad_slot for client in clients]),
            Fault.BUS: front.transfers.unaligned,
            Fault.STEPS: sequencer.multiplied & ((steps < isa.MIN_STEPS) | (steps > shape.max_steps)),
        }
        raised = Cat(*(causes.get(fault, C(0)) for fault in Fault))
        self.sync += [
            self.halted.eq(self.wipe | self.wiping | self.stop | (self.faults != 0)),
            self.clearing.eq(self.halted),
            self.faults.eq(Mux(self.wiping, 0, self.faults | raised)),
            self.busy.eq(any_of([self.wiping, sequencer.busy, *(client.busy for client in clients)])),
            self.transferring.eq(front.transfers.busy),
            self.trigger.eq(any_of([queue.trigger for queue in front.queues])),
        ]
        self.comb += [
            front.reset.eq(self.halted),
            sequencer.reset.eq(self.halted),
        ]
        self._connect_datapath(sequencer, datapath)

    def _connect_datapath(self, sequencer: Sequencer, datapath: Datapath) -> None:
        """The wipe writes zero to each slot, and meanwhile passes slot 0 through every register behind it.

        It starts a little before slot 0, since the last results may still be on their way.
        """
        slot_bits = len(datapath.slots.target)
        early = (1 << slot_bits) - DRAIN_CYCLES // 2
        wiping, slot = self.wiping, Signal(slot_bits + 2, reset=early)
        draining = slot[-1]  # every slot has been written
        drained = draining & slot[DRAIN_CYCLES.bit_length() - 1]
        self.sync += [
            If(wiping, slot.eq(slot + 1)),
            If(drained, wiping.eq(0), slot.eq(early)),
            If(self.wipe, wiping.eq(1), slot.eq(early)),
        ]
        orders = sequencer.orders
        start, last = (Replicate(x, len(orders.start)) for x in (wiping & ~draining, wiping))
        self.comb += [
            datapath.wipe.eq(wiping),
            datapath.queue.eq(sequencer.queue),
            datapath.operation.raw_bits().eq(sequencer.operation.raw_bits()),
            datapath.orders.raw_bits().eq(
                Cat(orders.start | start, orders.turn, orders.last | last, orders.fate)
            ),
            datapath.slots.write.eq(sequencer.write.valid | wiping),
            datapath.slots.target.eq(Mux(wiping, slot, sequencer.write.slot)),
        ]
