"""The queues lose and repeat nothing, and keep their promises to the sequencer."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import pytest
from migen import Array, C, Cat, If, Mux, Record, ResetInserter, Signal
from migen.genlib.cdc import MultiReg
from support.contract import promises
from support.prover import Proof, opened, plant, slow

from litesike.gateware.fp_alu import Shape, crossing, isa, words
from litesike.gateware.fp_alu.isa import Op
from litesike.gateware.fp_alu.queues import CallQueue, Commands, Inbox
from litesike.gateware.fp_alu.transfers import KERNEL_WRITE, TransferQueue
from litesike.gateware.fp_alu.words import delayed

EXTRA = isa.SLOT_LIST.width + isa.LOOP.width
SHAPE = Shape(bits=100, z=90, limb=24, rows=1, pairs=True, tables=True)  # of which a queue sees only `pairs`


class Crossing(Proof):
    """A whole inbox between two clocks. It follows every command whose number is `watched`, modulo 64."""

    def __init__(self, extra=0):
        super().__init__(two_clocks=True)
        inbox, inside = opened(lambda: Inbox(extra, "engine"))
        fragment = inbox.get_fragment()
        crossings = sorted((x for x in fragment.specials if isinstance(x, MultiReg)), key=lambda x: x.duid)
        fragment.specials -= set(crossings)
        self._fragment += fragment
        self.submodules += (synchronisers := [MultiReg.lower(x) for x in crossings])  # as LiteX would
        self.loosen(inbox.push, inbox.tail, inbox.take)

        bits = len(inbox.room)
        pushed, taken, watched, sent = Signal(bits), Signal(bits), self.fixed(bits), Signal.like(inbox.tail)
        self.sync.sys += If(inbox.push, pushed.eq(pushed + 1), If(pushed == watched, sent.eq(inbox.tail)))
        self.sync.engine += If(inbox.take & inbox.readable, taken.eq(taken + 1))
        pushes = delayed(SimpleNamespace(sync=self.sync.engine), pushed, 2, "pushes")
        takes = delayed(self, taken, 4, "takes")

        def gap(later, earlier):
            return self.named(later - earlier, bits)

        self.assumed += [~inbox.push | (inbox.room != 0), gap(taken, takes[1]) < 2 * isa.MOST_RATIO]
        shown = Signal()  # after a cycle's rest
        self.sync.engine += shown.eq((pushes[-1] != taken) & ~(inbox.take & inbox.readable))
        in_order = [gap(count, takes[-1]) for count in (*reversed(takes), *reversed(pushes))]
        self.claims = {
            "none is dropped": ~inbox.overflow,
            "each shows until it is taken": inbox.readable == shown,
            "each comes out as it went in": ~inbox.readable | (taken != watched) | (inbox.head == sent),
            "the room comes back": inbox.room + in_order[-1] == isa.QUEUE_DEPTH,
        }
        self.goals = {"one is taken": inbox.readable & (taken == watched) & (taken == 1) & (sent != 0)}

        probe = inside.storage[0].get_port(async_read=True)
        self.specials += probe
        self.comb += probe.adr.eq(watched)
        self.lemmas = [
            *(earlier <= later for earlier, later in pairwise([*in_order, isa.QUEUE_DEPTH])),
            *(gap(later, earlier) < 2 * isa.MOST_RATIO for later, earlier in pairwise(takes[1:])),
            ~shown | (pushes[-1] != taken),
            inside.before[0] == takes[3][:-1],
            inside.freed[0] == gap(takes[3], takes[4]),
            (gap(watched, taken) >= gap(pushed, taken)) | (probe.dat_r == sent),
        ]
        counters = (*inside.produce, *inside.consume, *inside.counter)
        for counter, synchroniser, counts in zip(
            counters, synchronisers, (pushes, takes, takes), strict=True
        ):
            counts = [count[: len(counter.q)] for count in counts[:3]]
            self.lemmas.append(counter.q_binary == counts[0])
            for gray, count in zip((counter.q, *synchroniser.regs), counts, strict=True):
                self.lemmas.append(gray == count ^ count[1:])


class Queue(Proof):
    """A queue on its own. Commands come at any time, and its head may be granted or kept waiting."""

    def __init__(self):
        super().__init__()
        self.inbox = SimpleNamespace(head=Signal(32 + EXTRA), readable=self.free(), take=Signal())
        self.finished = [Signal(isa.TICKET_BITS) for _ in range(isa.TRANSFER_QUEUE + 1)]

    def attach(self, queue, number, halted):
        """It is moved as the sequencer's `Head` moves it."""
        self.submodules.queue = ResetInserter()(queue)
        self.loosen(*self.finished[:number], *self.finished[number + 1 :])
        request, self.held = queue.request, Signal()
        grant = self.named(self.held & ~request.moves & self.free())
        self.comb += queue.reset.eq(halted)
        self.sync += [
            request.granted.eq(grant),
            request.moves.eq(grant | request.active & ~self.held & ~request.moves),
            If(request.moves, self.held.eq(request.valid)),
            If(halted, Cat(request.granted, request.moves, self.held).eq(0)),
        ]
        self.moved = self.named(request.moves & request.valid)


class Transfers(Queue):
    def __init__(self):
        super().__init__()
        self.loosen(self.inbox.head)
        orders = SimpleNamespace(write=Signal(), tail=Signal(34), writable=self.free())
        fetched = SimpleNamespace(read=Signal(), head=self.free(32), valid=self.free())
        datapath = SimpleNamespace(incoming=[Signal(32)], outgoing=self.free(32), outgoing_valid=self.free())
        queue = TransferQueue(
            self.inbox, orders, fetched, datapath, Record(KERNEL_WRITE), self.finished, SHAPE
        )
        self.attach(queue, isa.TRANSFER_QUEUE, self.free())
        self.claims = promises(self, queue.request)
        self.goals = {
            "a load": self.moved & queue.request.uses[0],
            "a store": self.moved & queue.request.uses[1],
        }


class Calls(Queue):
    """Any commands, any legal instructions, and a halt at any time."""

    def __init__(self, pairs):
        super().__init__()
        self.loosen(self.inbox.head)
        store = SimpleNamespace(address=Signal(), word=self.free(32))
        self.attach(
            queue := CallQueue(0, self.inbox, store, self.finished, replace(SHAPE, pairs=pairs)),
            0,
            self.free(),
        )
        self.assumed.append(~queue.bad_opcode)
        self.claims = promises(self, queue.request)
        self.goals = {"a product": self.moved & queue.request.product & (queue.request.paired == pairs)}


class Order(Queue):
    """Follows any one call among others and WAITs. Its addresses and its count of repeats have `bits` bits.

    The queue only carries a tag, so the tag can say whether a call is that one, or comes before or after it.
    Each word of the kernels holds its own address.
    """

    BEFORE, FOLLOWED, AFTER, NO_CALL = range(4)

    def __init__(self, bits):
        super().__init__()
        inbox, store = self.inbox, SimpleNamespace(address=Signal(bits), word=Signal(32))
        self.sync += store.word.eq(store.address | isa.INSTRUCTION.pack(op=Op.ADD.code))
        self.attach(queue := CallQueue(0, inbox, store, self.finished, SHAPE), 0, C(0))
        request = queue.request

        call, slots, loop = Signal(32), Signal(isa.SLOT_LIST.width), Signal(isa.LOOP.width)
        new = isa.CALL.split(call) | isa.SLOT_LIST.split(slots) | isa.LOOP.split(loop)
        other, given, begun, ended = self.free(32), Signal(), Signal(), Signal()
        tag = Mux(given, self.AFTER, Mux(self.free(), self.FOLLOWED, self.BEFORE))
        self.comb += [
            *(new[name].eq(self.free(bits)) for name in ("first", "last", "more")),
            new["tag"].eq(Mux(inbox.readable & ~other[0], tag, self.NO_CALL)),
            inbox.head.eq(Cat(Mux(other[0], other, call), slots, loop)),
        ]
        self.assumed.append(new["first"] <= new["last"])

        before, followed, after = (self.named(self.moved & (request.tag == n)) for n in range(3))
        first, last, more, address, index = (Signal(bits) for _ in range(5))
        done, idle = (address == last) & (index == more), Signal(10)
        at_head, ends = Signal(), Signal()  # the head of the line is that call's, and is its last instruction
        self.sync += [
            If(
                inbox.take & (new["tag"] == self.FOLLOWED),
                given.eq(1),
                Cat(first, address, last, more).eq(
                    Cat(new[x][:bits] for x in ("first", "first", "last", "more"))
                ),
            ),
            If(
                followed,
                Cat(begun, ended).eq(Cat(1, done)),
                If(address == last, address.eq(first), index.eq(index + 1)).Else(address.eq(address + 1)),
            ),
            If(request.moves, at_head.eq(followed), ends.eq(done)),
            idle.eq(Mux(given & ~ended & ~self.held, Cat(1, idle), 0)),
        ]
        counted = self.named(self.finished[0][0] ^ self.past(self.finished[0][0]))

        latest, blocked = Signal(32), Signal()
        wait = isa.WAIT.split(latest)
        count = self.past(
            self.named(Array(self.finished)[wait["queue"]])
        )  # of its own queue from the next cycle
        short = self.named(count - wait["ticket"], isa.TICKET_BITS)[-1] | self.past(inbox.take)
        self.sync += If(inbox.take, latest.eq(inbox.head))
        self.sync += blocked.eq(inbox.take & inbox.readable & other[0] | blocked & short)

        self.claims = {
            "each call has its turn": ~self.moved
            | before & ~begun
            | followed & given & ~ended
            | after & ended,
            "each instruction issues once": ~followed
            | (request.d.first == address) & (request.index == index),
            "none is forgotten": ~(given & ~ended | self.held) | queue.busy & ~idle[-1],
            "each call is counted": Mux(
                self.past(request.granted), ~self.past(at_head) | (counted == self.past(ends)), ~counted
            ),
            "nothing passes a WAIT": ~(blocked & inbox.take),
        }
        self.goals = {
            "a loop ends": followed & done & (index != 0) & (first != last),
            "a WAIT is met": self.past(blocked & short, 4) & inbox.take,
        }


@pytest.mark.parametrize("extra", [0, slow(EXTRA)])
def test_an_inbox_hands_on_each_command_once_between_any_two_clocks(extra):
    proof = Crossing(extra)
    proof.prove_by_induction(1)
    proof.reach_goals(6)


@pytest.mark.parametrize("bits", [1, slow(2)])
def test_a_queue_issues_each_instruction_of_each_call_once_and_in_order(bits):
    proof = Order(bits)
    proof.prove_by_pdr()
    proof.reach_goals(16)


ORDER, CALLS = partial(Order, 1), partial(Calls, True)


@pytest.mark.parametrize(
    "queue", [Transfers, CALLS, slow(partial(Calls, False))], ids=["transfers", "pairs", "plain"]
)
def test_a_queue_keeps_its_promises_to_the_sequencer(queue):
    proof = queue()
    proof.prove_by_pdr()
    proof.reach_goals(16)


BUGS = {
    "room for one more": (Crossing, "the room comes back", Inbox.__init__, "regained - 1", "regained"),
    "a count that skips": (
        Crossing,
        "each shows until it is taken",
        words.incremented,
        "value[:i]",
        "value[:1]",
    ),
    "a read with no rest": (
        Crossing,
        "each shows until it is taken",
        crossing.Fifo.__init__,
        " & ~consume.ce",
        "",
    ),
    "a loop that stays at its end": (
        ORDER,
        "each instruction issues once",
        CallQueue.__init__,
        'address.eq(now["first"]),',
        "",
    ),
    "a call taken twice": (
        ORDER,
        "each call has its turn",
        Commands.__init__,
        "~(self.valid & self.take)",
        "1",
    ),
    "a stage not busy": (ORDER, "none is forgotten", CallQueue.__init__, "running, fetched,", "running,"),
    "a count of instructions": (ORDER, "each call is counted", CallQueue.__init__, " & ends_call", ""),
    "a WAIT that never waits": (ORDER, "nothing passes a WAIT", Commands.__init__, " & ~ahead[-1]", ""),
    "a pair of one slot": (
        CALLS,
        "its a is a slot or a pair",
        CallQueue.__init__,
        "Cat(paired, base)",
        "Cat(0, base)",
    ),
    "a load that names no slot": (
        Transfers,
        "it names its operands and unit",
        TransferQueue.__init__,
        "Cat(kind == Transfer.LOAD,",
        "Cat(0,",
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_breaks_its_claim(monkeypatch, bug):
    proof, claim, *edit = BUGS[bug]
    plant(monkeypatch, *edit)
    assert proof().breaks(claim, within=8 if proof is Crossing else 20)
