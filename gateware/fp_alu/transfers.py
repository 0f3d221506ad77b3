"""The transfer queue: moves elements between the DMA and slots, and kernels into their store."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import FSM, Cat, If, Module, Mux, NextState, NextValue, Record, Signal

from . import isa
from .crossing import Channel
from .datapath import LOAD, STORE, Datapath
from .dma import Order
from .isa import Transfer
from .queues import Commands, Inbox
from .sequencer import request_layout
from .shape import Shape
from .words import fanned

KERNEL_WRITE = [("valid", 1), ("address", isa.ADDRESS_BITS), ("word", 32)]
_REACH = 256  # the bits of `incoming` that one register of a word serves


class TransferQueue(Module):
    """Runs TRANSFER commands in order. Each moves `more` + 1 blocks of `words` words, from one address on.

    A block is one slot, from `target` up; a short load is filled with zeros. Kernels go to the store,
    from address `target`. Slots are reached through the sequencer, so results in flight are waited for.
    """

    def __init__(
        self,
        inbox: Inbox,
        orders: Channel,
        fetched: Channel,
        datapath: Datapath,
        kernels: Record,
        finished: Sequence[Any],
        shape: Shape,
    ) -> None:
        self.request = request = Record(request_layout(shape))
        self.bad_opcode, self.bad_slot, self.unaligned, self.busy = Signal(), Signal(), Signal(), Signal()
        self.submodules.commands = commands = Commands(inbox, finished)
        command, done = isa.TRANSFER.split(commands.command), finished[isa.TRANSFER_QUEUE]
        kind, words, more = (Signal(len(command[name]), name=name) for name in ("kind", "words", "more"))
        target, word = Signal(isa.ADDRESS_BITS + 1), Signal.like(words)
        order, operand = Signal(max=len(Order)), Signal(32)
        begun, settle, last_word, was_last = Signal(), Signal(3), Signal(), Signal()
        self.comb += [last_word.eq(word == words), orders.tail.eq(Cat(operand, order))]

        # A word is used two cycles after it comes, so that no path runs from the FIFO into a whole element.
        received, received_at, arrived = Signal(32, reset_less=True), Signal.like(word), Signal()
        clear, incoming = Signal(reset=1), datapath.incoming
        self.sync += [
            received.eq(fetched.head),
            received_at.eq(word),
            arrived.eq(fetched.read & fetched.valid),
            kernels.valid.eq(arrived & (kind == Transfer.KERNELS)),
            kernels.address.eq(target + received_at),
            kernels.word.eq(received),
        ]
        copies = zip(
            incoming, fanned(self, received, incoming, _REACH), fanned(self, clear, incoming), strict=True
        )
        for i, (register, copy, cleared) in enumerate(copies):
            due = Signal(name="due")
            self.sync += due.eq(arrived & (received_at[: shape.index_bits - 5] == i))
            self.sync += If(cleared, register.eq(0)).Elif(due, register.eq(copy))
        self.comb += [
            request.op.eq(Mux(kind == Transfer.STORE, STORE, LOAD)),
            request.index.eq(word << 5),
            request.uses.eq(Cat(kind == Transfer.LOAD, kind == Transfer.STORE)),
            request.active.eq(request.valid),
            *(slot.eq(target) for slot in (*request.d.flatten(), *request.a.flatten())),
        ]

        out_of_range = Mux(
            kind == Transfer.KERNELS,
            (target + words >= isa.KERNEL_WORDS) | (more != 0),
            (target >= shape.slots) | (words >= len(datapath.incoming)),
        )
        unknown, unaligned, refused = kind > max(Transfer), ~begun & (operand[:2] != 0), Signal(3)
        self.sync += refused.eq(Mux(unknown, 0b001, Mux(unaligned, 0b010, out_of_range << 2)))

        def send(what: Order, *then: Any) -> list[Any]:
            return [orders.write.eq(1), order.eq(what), If(orders.writable, *then)]

        def ask(state: str) -> list[Any]:
            return [request.valid.eq(1), If(request.moves, NextState(state))]

        count = NextValue(word, word + 1)
        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            commands.take.eq(1),
            NextValue(kind, command["kind"]),
            NextValue(target, command["target"]),
            NextValue(words, command["words"] - 1),
            NextValue(more, command["more"]),
            NextValue(operand, commands.extra),
            NextValue(begun, 0),
            If(commands.valid, NextState("CHECK")),
        )
        fsm.act("CHECK", NextValue(word, 0), NextState("CHECKED"))
        fsm.act(
            "CHECKED",
            If(refused != 0, Cat(self.bad_opcode, self.unaligned, self.bad_slot).eq(refused))
            .Elif(~begun, NextState("ADDRESS"))
            .Elif(kind == Transfer.STORE, NextState("FETCH"))
            .Else(NextState("READ")),
        )
        # Each order has a state to itself, so that the FIFO's write enable depends on little.
        fsm.act("ADDRESS", *send(Order.ADDRESS, NextState("BEGIN")))
        fsm.act(
            "BEGIN",
            NextValue(begun, 1),
            NextValue(operand, Cat(words, more)),
            If(kind == Transfer.STORE, NextState("FETCH")).Else(NextState("ORDER")),
        )
        fsm.act("ORDER", *send(Order.READ, NextState("READ")))
        fsm.act("READ", fetched.read.eq(1), If(fetched.valid, count, If(last_word, NextState("GATHERED"))))
        fsm.act("GATHERED", If(kind == Transfer.LOAD, NextState("LOAD")).Else(NextState("NEXT")))
        fsm.act("LOAD", *ask("LOADING"))
        fsm.act("LOADING", If(request.granted, NextState("SETTLE")))
        fsm.act(
            "SETTLE", NextValue(settle, settle + 1), If(settle[-1], NextValue(settle, 0), NextState("NEXT"))
        )
        fsm.act("FETCH", *ask("FETCHING"))
        fsm.act(
            "FETCHING",
            NextValue(operand, datapath.outgoing),
            NextValue(was_last, last_word),
            If(datapath.outgoing_valid, count, NextState("WRITE")),
        )
        fsm.act("WRITE", *send(Order.WRITE, If(was_last, NextState("NEXT")).Else(NextState("FETCH"))))
        fsm.act(
            "NEXT",
            NextValue(target, target + 1),
            NextValue(more, more - 1),
            If(more == 0, NextValue(done, done + 1), NextState("IDLE")).Else(NextState("CHECK")),
        )
        for state, actions in fsm.actions.items():  # or Yosys makes a slow clock enable of staying put
            actions.insert(0, NextState(state))
        self.moving = ~fsm.ongoing("IDLE")
        self.sync += clear.eq(~self.moving)
        self.comb += self.busy.eq(commands.waiting | self.moving)
