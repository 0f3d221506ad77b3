"""Whatever the queues ask for, the sequencer keeps every hazard from the datapath."""

from dataclasses import replace

import pytest
from migen import C, Cat, If, Record, ResetInserter, Signal
from support.contract import Contract, multiplies, uses
from support.prover import Proof, opened, plant, slow

from litesike.gateware.fp_alu import Shape, isa
from litesike.gateware.fp_alu.queues import REQUEST
from litesike.gateware.fp_alu.sequencer import LanePool, Sequencer
from litesike.gateware.fp_alu.words import any_of
from litesike.schemes.sike.params import ROUND3
from litesike.soc.boards import BOARDS
from litesike.soc.builds import select

# Of a shape, the sequencer sees only the lanes, ports and queues, and whether it is deep or relayed.
PLAIN = Shape(bits=161, z=104, limb=24, rows=1, lanes=1, ports=1, queues=1)
DEEP = replace(PLAIN, lanes=2, ports=2, quotient_cycles=4)


class Hazards(Proof):
    """The sequencer, beside a record of what the datapath has yet to write: at all, and to one `slot`."""

    def __init__(self, shape):
        super().__init__()
        self.slot, self.steps, self.halted = self.fixed(isa.SLOT_BITS), self.fixed(8), self.free()
        self.assumed.append(self.steps >= isa.MIN_STEPS)
        requests = [Record(REQUEST) for _ in range(1 + shape.queues)]
        self.loosen(*(signal for request in requests for signal in request.flatten()))
        sequencer, self.inside = opened(lambda: Sequencer(shape, [(0, x) for x in requests], self.steps))
        self.submodules.sequencer = ResetInserter()(sequencer)
        self.comb += sequencer.reset.eq(self.halted)

        operation, write, timing = sequencer.operation, sequencer.write, replace(shape.timing(1), steps=0)
        d, a, b = self.naming(operation, self.named(uses(operation.op)))
        product = self.named(multiplies(operation.op))
        adding = self.named(uses(operation.op)[0] & ~product, 1)

        # Each lane's cycles to go, and whether its product is for the slot. Then each write's cycles to go.
        left, ours = [Signal(8) for _ in sequencer.start], Signal(shape.lanes)
        for i, count in enumerate(left):
            self.sync += If(count != 0, count.eq(count - 1))
            self.sync += If(sequencer.start[i], count.eq(self.steps - 1), ours[i].eq(d))
            self.sync += If(self.halted, count.eq(0))
        working, ending = self.named(Cat(n != 0 for n in left)), self.named(Cat(n == 1 for n in left))
        results = self.ahead((ending != 0, timing.mul_latency), (adding, timing.add_latency - 1))
        landing = self.ahead(((ending & ours) != 0, timing.mul_latency), (adding & d, timing.add_latency - 1))
        awaited = self.named(Cat(landing, working & ours))

        self.claims = {
            "no early read": ~(a | b) | (awaited == 0),
            "writes keep their order": ~d | (awaited == 0),
            "one write at a time": ~(adding & results[timing.add_latency - 1]) & self.at_most_one(ending),
            "each result is written when due": (write.valid == results[0])
            & ((write.valid & (write.slot == self.slot)) == landing[0]),
            "each product has a lane to itself": ((sequencer.start != 0) == product)
            & self.at_most_one(sequencer.start)
            & ((sequencer.start & working) == 0)
            & (sequencer.last == ending),
            "one grant at a time": self.at_most_one(sequencer.grants),
        }
        if shape.ports == 1:
            self.claims["the port rests"] = (operation.op == 0) | ~self.past(operation.op != 0)
        self.goals = {
            "a product is read at once": b
            & self.past(landing[0])
            & self.past(product & d, timing.mul_latency + 4),
            "the last lane is taken again at once": sequencer.start[-1] & self.past(sequencer.last[-1]),
        }

        self.lemmas.append(self.at_most_one(awaited))
        for n, entry in enumerate(self.inside.landing[0], 1):
            self.lemmas += [
                entry.valid == results[n],
                (entry.valid & (entry.slot == self.slot)) == landing[n],
            ]
        self._requests(requests, d | (awaited[1:] != 0))
        self._lanes(left, ours)

    def at_most_one(self, bits):
        return (bits & self.named(bits - 1, len(bits))) == 0

    def naming(self, slots, used):
        return [self.named(used[n] & (getattr(slots, x) == self.slot)) for n, x in enumerate("dab")]

    def ahead(self, *events):
        """Bit n says that one of `events`, each with its delay, falls due n cycles from now."""
        due = Signal(max(delay for _, delay in events))
        self.sync += due.eq(any_of([due >> 1, *(event << delay - 1 for event, delay in events)]))
        self.sync += If(self.halted, due.eq(0))
        return due

    def _requests(self, requests, unwritten):
        grants = self.sequencer.grants
        writes = [grants[i] & self.naming(request, request.uses)[0] for i, request in enumerate(requests)]
        for i, (request, waiting) in enumerate(zip(requests, self.inside.waiting, strict=True)):
            contract, raced = Contract(self, request, grants[i], self.halted), Signal()
            named = self.named(Cat(self.naming(contract.announced, contract.announced.uses)))
            # Another queue has written the slot since this request came to the front, as no WAIT would allow.
            self.sync += raced.eq(raced & ~request.moves | any_of(writes[:i] + writes[i + 1 :]))
            self.assumed += [*contract.promises.values(), ~(grants[i] & raced & (named != 0))]
            self.claims[f"queue {i} is granted only if it asks"] = ~grants[i] | contract.asking
            self.lemmas.append(raced | ~unwritten | ((named & waiting) == named))

    def _lanes(self, left, ours):
        """The lanes end in the order of their turns, and `free` counts those that can be promised."""
        pool, count = self.sequencer.lanes, len(left)
        (turn,), (almost,), (free,) = self.inside.turn, self.inside.almost, self.inside.free
        promised = self.named(sum((n >= 2 for n in left), pool.taken))
        self.lemmas += [
            (turn != 0) & self.at_most_one(turn),
            promised <= count,
            free == C(2**count - 1) >> promised,
        ]
        for i, (lane, theirs) in enumerate(zip(pool.held, self.inside.left, strict=True)):
            after = (i + 1) % count
            self.lemmas += [
                (lane.valid == (left[i] != 0)) & (almost[i] == (left[i] == 2)) & (left[i] < self.steps),
                ~lane.valid | (theirs == left[i] + 1) & (ours[i] == (lane.slot == self.slot)),
                ~lane.valid | turn[after] | (left[i] < left[after]),
            ]


def sizes(shape):
    kind = "relayed" if shape.relayed else "deep" if shape.deep else "shallow"
    return f"{kind}, {shape.lanes} lanes, {shape.ports} ports, {shape.queues} queues"


BUILT = {
    sizes(s): s
    for board in BOARDS
    for fit in (None, *(x.name for x in ROUND3))
    for s in [select(board, fit).shape]
}


@pytest.mark.parametrize("shape", [PLAIN, DEEP, *map(slow, BUILT.values())], ids=sizes)
def test_no_hazard_reaches_the_datapath(shape):
    proof = Hazards(shape)
    proof.prove_by_induction(2)
    proof.reach_goals(shape.lanes + 20)


BUGS = {
    "the latest result is not looked up": (
        "no early read",
        Sequencer.__init__,
        "[latest, *lanes.held, *landing[1:]]",
        "[*lanes.held, *landing[1:]]",
    ),
    "d is not looked up": (
        "writes keep their order",
        Sequencer._waiting,
        "upcoming.uses[n] &",
        "upcoming.uses[n] & (n > 0) &",
    ),
    "the write port is booked a cycle off": (
        "one write at a time",
        Sequencer.__init__,
        "landing[level + 2]",
        "landing[level + 1]",
    ),
    "a lane is free too soon": (
        "each product has a lane to itself",
        LanePool.__init__,
        "free >> 1 |",
        "free |",
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_breaks_its_claim(monkeypatch, bug):
    claim, *edit = BUGS[bug]
    plant(monkeypatch, *edit)
    assert Hazards(replace(PLAIN, ports=2)).breaks(claim, within=12)
