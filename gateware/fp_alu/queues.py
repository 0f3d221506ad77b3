"""Command queues: a FIFO from the CPU, its waits, and the fetch pipeline that turns calls into operations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import READ_FIRST, Array, C, Cat, If, Memory, Module, Mux, Record, Signal

from . import crossing, isa
from .datapath import is_one_of
from .isa import Base, Op, Unit
from .sequencer import request_layout
from .shape import Shape
from .turns import FIRST_TURN
from .words import any_of, chosen


class Inbox(Module):
    """A queue's commands, from the system's clock to `domain`: 32 bits each, and `extra_bits` above them.

    The system's side may `push` while it is not `closed`. The engine's must `take` all while it is halted.
    `room` regains a place a few cycles after its command has been taken, and by then the engine shows busy.
    """

    def __init__(self, extra_bits: int, domain: str) -> None:
        self.push, self.closed, self.overflow = Signal(), Signal(), Signal()
        self.take = Signal()
        self.room = Signal(max=isa.QUEUE_DEPTH + 1, reset=isa.QUEUE_DEPTH)
        self.submodules.fifo = fifo = crossing.Fifo(32 + extra_bits, isa.QUEUE_DEPTH, "sys", domain)
        self.submodules.taken = taken = crossing.Tally(fifo.re & fifo.readable, domain, "sys")
        self.tail, self.head, self.readable = fifo.din, fifo.dout, fifo.readable
        self.occupied = ~self.room[-1]
        freed, regained = Signal.like(taken.arrived), Signal.like(self.room)
        self.comb += [
            fifo.we.eq(self.push & ~self.closed),
            fifo.re.eq(self.take),
            self.overflow.eq(fifo.we & ~fifo.writable),
            regained.eq(self.room + freed),
        ]
        self.sync += [
            freed.eq(taken.arrived),
            self.room.eq(Mux(self.closed, isa.QUEUE_DEPTH, Mux(self.push, regained - 1, regained))),
        ]


class Commands(Module):
    """Hands on each command, with its `extra` bits, once every WAIT before it has been met.

    A WAIT is met when the queue it names has `finished` as many commands as its ticket says. Counts wrap.
    """

    def __init__(self, inbox: Inbox, finished: Sequence[Any]) -> None:
        self.command, self.extra = Signal(32, reset_less=True), Signal(len(inbox.head) - 32, reset_less=True)
        self.valid, self.take = Signal(), Signal()

        held, met, ahead = Signal(), Signal(), Signal(isa.TICKET_BITS)
        wait, count, counted = isa.WAIT.split(self.command), Signal.like(ahead, reset_less=True), Signal()
        self.waiting = held | inbox.readable
        self.comb += [
            self.valid.eq(held & ~wait["wait"]),
            ahead.eq(count - wait["ticket"]),
            inbox.take.eq(~held),
        ]
        self.sync += [
            count.eq(Array(finished)[wait["queue"]]),
            counted.eq(held & wait["wait"] & ~met),
            met.eq(counted & ~ahead[-1] & ~met),
            If(~held, Cat(self.command, self.extra).eq(inbox.head)),
            held.eq(chosen(held, ~met & ~(self.valid & self.take), inbox.readable)),
        ]


class KernelStore(Module):
    """One queue's copy of the kernels. `word` follows `address` by a cycle."""

    def __init__(self, write: Record) -> None:
        memory = Memory(32, isa.KERNEL_WORDS, name="kernels")
        writer = memory.get_port(write_capable=True, mode=READ_FIRST)
        reader = memory.get_port(mode=READ_FIRST)
        self.specials += memory, writer, reader
        self.comb += [writer.we.eq(write.valid), writer.adr.eq(write.address), writer.dat_w.eq(write.word)]
        self.address, self.word = reader.adr, reader.dat_r


class CallQueue(Module):
    """Walks each call's kernel, in three stages: fetch, resolve the slots, and `request`.

    All three move together, when the sequencer says so. That is never in two cycles running, so each stage
    has a spare cycle in which to prepare its next move.

    A call counts as finished when its last instruction issues; the sequencer guards what is in flight.
    """

    def __init__(
        self, number: int, inbox: Inbox, store: KernelStore, finished: Sequence[Any], shape: Shape
    ) -> None:
        self.request = request = Record(request_layout(shape))
        self.bad_opcode, self.bad_slot, self.busy, self.trigger = Signal(), Signal(), Signal(), Signal()
        self.submodules.commands = commands = Commands(inbox, finished)
        call = isa.CALL.split(commands.command) | isa.SLOT_LIST.split(commands.extra)
        call |= isa.LOOP.split(commands.extra[isa.SLOT_LIST.width :])
        if shape.has_high:
            for name, high in isa.HIGH.split(commands.extra[-isa.HIGH.width :]).items():
                call[name] = Cat(call[name], high)[: shape.index_bits if name == "index" else shape.slot_bits]

        def prepared(value: Any, name: str, reset: int = 0) -> Signal:
            register = Signal(len(value), name=name, reset=reset, reset_less=not reset)
            self.sync += register.eq(value)
            return register

        def staged(value: Any, name: str, reset_less: bool = True) -> Signal:
            register = Signal(len(value), name=name, reset_less=reset_less)
            self.sync += If(request.moves, register.eq(value))
            return register

        # Fetch.
        now = {name: Signal(len(field), name=name, reset_less=True) for name, field in call.items()}
        arguments = [now[f"argument{i}"] for i in range(isa.ARGUMENTS)]
        running, address, overrun = (
            Signal(),
            Signal(isa.ADDRESS_BITS, reset_less=True),
            Signal(reset_less=True),
        )
        at_last = prepared(address == now["last"], "at_last")
        ending = prepared(~running | (address == now["last"]) & (now["more"] == 0), "ending", reset=1)
        stepped = [Signal(shape.slot_bits + 1, name="stepped") for _ in arguments]
        self.comb += [
            commands.take.eq(request.moves & ending),
            store.address.eq(address),
            *(s.eq(arguments[i] + Mux(now["strided"][i], now["stride"], 0)) for i, s in enumerate(stepped)),
        ]
        self.sync += If(
            request.moves,
            If(
                ending,
                running.eq(commands.valid),
                address.eq(call["first"]),
                overrun.eq(0),
                *(now[name].eq(field) for name, field in call.items()),
            )
            .Elif(
                at_last,
                address.eq(now["first"]),
                now["more"].eq(now["more"] - 1),
                now["index"].eq(now["index"] + 1),
                overrun.eq(Cat(overrun, *(s[-1] for s in stepped)) != 0),
                *(argument.eq(s) for argument, s in zip(arguments, stepped, strict=True)),
            )
            .Else(address.eq(address + 1)),
        )

        # Resolve.
        def twice_staged(value: Any, name: str) -> Signal:
            return staged(staged(value, name), name)

        fetched, instruction = (
            staged(running, "fetched", False),
            isa.INSTRUCTION.split(staged(store.word, "word")),
        )
        scratch = shape.first_scratch + number * isa.SCRATCH_SLOTS
        bases = Array(
            [C(0, shape.slot_bits), C(scratch, shape.slot_bits), *(staged(x, "argument") for x in arguments)]
        )
        ops = [op for op in Op if shape.runs(op)]

        def is_op(among: Any) -> Any:
            return is_one_of(instruction["op"], *filter(among, ops))

        paired, strays = prepared(is_op(lambda op: op.paired), "paired"), []
        square = is_op(lambda op: op is Op.SQR2)  # which has its a for b too
        for name in "dab":
            field = Mux(square, instruction["a"], instruction["b"]) if name == "b" else instruction[name]
            self.comb += (named := Signal(isa.OPERAND.width, name="operand")).eq(field)
            operand = isa.OPERAND.split(named)
            base, offset = prepared(bases[operand["base"]], "base"), prepared(operand["offset"], "offset")
            self.comb += [
                (first := Signal(shape.slot_bits, name="first")).eq(base + offset),
                (last := Signal(1 + shape.slot_bits + 1, name="last")).eq(
                    Cat(paired, base) + Cat(paired, offset)
                ),
            ]
            span, reach = getattr(request, name), staged(last[1:], "last")
            self.comb += [span.first.eq(staged(first, "first")), span.last.eq(reach)]
            no_base = operand["base"] >= Base.ARGUMENT + isa.ARGUMENTS
            past_scratch = Mux(paired, offset >= isa.SCRATCH_SLOTS - 1, offset >= isa.SCRATCH_SLOTS)
            strays.append(
                staged(no_base | (operand["base"] == Base.SCRATCH) & past_scratch, "astray") | reach[-1]
            )

        # Request.
        turn = any_of(
            [Mux(is_op(lambda x, op=op: x is op), first.code, 0) for op, first in FIRST_TURN.items()]
        )
        decoded = {
            "op": instruction["op"],
            "uses": Cat(is_op(lambda op, name=name: name in op.operands) for name in "dab"),
            "turn": turn,
            "product": is_op(lambda op: op.unit is Unit.LANE),
            "paired": paired,
            "sets_flag": is_op(lambda op: op.sets_flag),
            "reads_flag": is_op(lambda op: op.reads_flag),
        }
        self.comb += [
            *(getattr(request, name).eq(staged(value, name)) for name, value in decoded.items()),
            *(getattr(request, name).eq(twice_staged(now[name], name)) for name in ("index", "tag")),
            request.valid.eq(staged(fetched, "valid", False)),
            request.active.eq(any_of([commands.valid, running, fetched, request.valid])),
            self.bad_opcode.eq(request.valid & ~staged(is_op(lambda _: True), "legal")),
        ]
        overran = twice_staged(overrun, "overrun")
        self.sync += self.bad_slot.eq(request.valid & (overran | ((request.uses & Cat(*strays)) != 0)))

        self.asking = staged(request.valid, "asking", False)
        ends_call, marked = (
            staged(twice_staged(x, name), name) for x, name in ((ending, "ends"), (now["trigger"], "marked"))
        )
        self.comb += [
            self.busy.eq(any_of([commands.waiting, request.active, self.asking])),
            self.trigger.eq(self.asking & marked),
        ]
        self.sync += If(request.granted & ends_call, finished[number].eq(finished[number] + 1))
