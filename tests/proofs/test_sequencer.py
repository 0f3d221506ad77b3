"""Whatever the queues ask for, the sequencer keeps every hazard from the datapath."""

from types import SimpleNamespace

import pytest
from migen import C, Cat, If, Module, Mux, Record, ResetInserter, Signal
from support.contract import decoded, promises
from support.prover import Proof, opened, plant, slow

from litesike.gateware.fp_alu import isa, scoreboard
from litesike.gateware.fp_alu.datapath import WRITTEN, is_one_of
from litesike.gateware.fp_alu.isa import Timing
from litesike.gateware.fp_alu.scoreboard import Pending, span_layout
from litesike.gateware.fp_alu.sequencer import Head, LanePool, Sequencer, Stock, request_layout
from litesike.gateware.fp_alu.turns import FATE_BITS, FIRST_TURN, TURN_BITS, Fate, Turn, of_turn
from litesike.gateware.fp_alu.words import any_of, delayed


class Overlap(Proof):
    def __init__(self, _=None):
        super().__init__()
        x, y = Record(span_layout(9)), Record(span_layout(9))
        self.loosen(x.first, y.first)
        self.comb += [span.last.eq(span.first + self.free()) for span in (x, y)]
        shared = any_of([a == b for a in x.flatten() for b in y.flatten()])
        self.claims = {"it finds a shared slot": self.named(scoreboard.overlap(x, y, True), 1) == shared}
        self.goals = {"they are unaligned": shared & x.first[0] & (x.first != y.first) & (y.first != y.last)}


class Lanes(Proof):
    """Products begin whenever they may, and take any number of steps."""

    def __init__(self, _, count):
        super().__init__()
        steps, halted, first = self.fixed(8), self.free(), self.free(TURN_BITS)
        pool = LanePool(Timing(count, 0, 3, 1), steps)
        self.submodules.pool = ResetInserter()(pool)
        orders, begin = pool.orders, self.free()
        self.comb += [pool.reset.eq(halted), pool.begin.eq(begin), pool.first.eq(Mux(begin, first, 0))]
        self.assumed += [
            steps >= isa.MIN_STEPS,
            is_one_of(first, *(turn.code for turn in FIRST_TURN.values())),
            ~begin | self.past(pool.open & ~begin & ~halted),
        ]

        # Each lane's cycles to go and the fate of its turn; and the turn that is owed to the latest product.
        left, fates, owed = (
            [Signal(8) for _ in range(count)],
            [Signal(2) for _ in range(count)],
            Signal(TURN_BITS),
        )
        starts = self.named(orders.start != 0)
        for i in range(count):
            self.sync += If(left[i] != 0, left[i].eq(left[i] - 1))
            self.sync += If(
                orders.start[i], left[i].eq(steps - 1), fates[i].eq(of_turn(orders.turn, lambda t: t.fate))
            )
        following = of_turn(orders.turn, lambda t: (t.code + 1) * (t.fate is not Fate.LAST))
        self.sync += [If(starts, owed.eq(following)), If(halted, Cat(owed, *left).eq(0))]
        working, ending = self.named(Cat(n != 0 for n in left)), self.named(Cat(n == 1 for n in left))
        begun = self.past(self.past(Mux(halted, 0, pool.first)) & ~Cat(*[halted] * TURN_BITS))

        self.claims = {
            "each turn has a lane to itself": _at_most_one(self, orders.start)
            & ((orders.start & working) == 0),
            "each takes its steps": (orders.last == ending) & _at_most_one(self, ending),
            "each keeps its fate": orders.fate == any_of([Mux(ending[i], fates[i], 0) for i in range(count)]),
            "a product's turns come in order": Mux(
                begun != 0, starts & (owed == 0) & (orders.turn == begun), orders.turn == Mux(starts, owed, 0)
            )
            & (starts == (orders.turn != 0)),
        }
        self.goals = {
            "the last lane is taken again at once": orders.start[-1] & self.past(orders.last[-1]),
            "a product has its third turn": orders.turn == Turn.IMAGINARY.code,
        }
        self.steps = steps


def _at_most_one(proof, bits):
    return (bits & proof.named(bits - 1, len(bits))) == 0


TRAITS = [("valid", 1), ("uses", 3), *((x, 1) for x in ("product", "paired", "sets_flag", "reads_flag"))]


class Hazards(Proof):
    """The sequencer, beside a record of what the datapath has yet to write to one `slot`.

    Slots here have numbers of two bits. The lanes are any that keep each product's results in order.
    An instruction carries its TRAITS through the sequencer in its index, which spares the solver the opcodes.
    """

    def __init__(self, monkeypatch, tracked, queues, pairs):
        super().__init__()
        timing, slot, halted = Timing(1, isa.MIN_STEPS, 7, tracked), self.fixed(2), self.free()
        shape = SimpleNamespace(pairs=pairs, timing=lambda _: timing, slot_bits=9, index_bits=10)
        requests = [Record(request_layout(shape)) for _ in range(queues)]
        for request in requests:
            spans = [x for name in "dab" for x in getattr(request, name).flatten()]
            self.comb += [x.eq(self.free(2)) for x in spans]
            self.loosen(request.op, request.uses, request.turn, request.valid, request.active)
            self.loosen(request.product, request.paired, request.sets_flag, request.reads_flag)
            self.assumed += [*promises(self, request).values(), pairs | ~request.paired]
            self.comb += request.index.eq(Cat(1, *(getattr(request, name) for name, _ in TRAITS[1:])))

        def any_lanes(*_):
            pool = Module()
            pool.begin, pool.first, pool.taken, pool.open = Signal(), Signal(TURN_BITS), Signal(), self.free()
            pool.orders, pool.fates = None, delayed(pool, self.free(FATE_BITS), timing.drain, "fate")
            return pool

        monkeypatch.setattr("litesike.gateware.fp_alu.sequencer.LanePool", any_lanes)
        sequencer, inner = opened(lambda: Sequencer(shape, list(enumerate(requests)), C(timing.steps, 8)))
        self.submodules.sequencer = ResetInserter()(sequencer)
        self.comb += sequencer.reset.eq(halted)

        def later(event, cycles):
            line = Signal(cycles)
            self.sync += line.eq(Mux(halted, 0, Cat(event, line)))
            return line

        operation, write, code = sequencer.operation, sequencer.write, sequencer.operation.op
        issued = Record(TRAITS)
        self.comb += issued.raw_bits().eq(operation.index)
        d, a, b = (
            issued.uses[n] & ((first == slot) | issued.paired & (first + 1 == slot))
            for n, first in enumerate((operation.d, operation.a, operation.b))
        )
        owed, written = Signal(), self.named(write.valid & (write.slot == slot))
        self.sync += owed.eq(~halted & (d | owed & ~written))

        # When the adder has each result. A sum's is written a cycle after `write`.
        adds = self.named(issued.valid & ~issued.product)
        sums = later(adds, WRITTEN - 1)[-1], later(adds & issued.paired, WRITTEN - 2)[-1]
        writes = later(adds & issued.uses[0], WRITTEN - 1)[-1] | sums[1]
        fate = sequencer.lanes.fates[-1]
        product = later(fate >= Fate.FIRST, 3)[-1]
        coming = [
            later(adds & d & (operation.d + issued.paired == slot), WRITTEN - 1),
            later(adds & d & issued.paired & (operation.d == slot), WRITTEN - 2),
        ]

        # The products under way, and how many of them end before the one that has the slot as either half.
        begins, ends = issued.product, self.named(fate == Fate.LAST)
        count, ahead = Signal(max=tracked + 1), Signal(max=tracked + 1)
        listed, first_due, is_first = Signal(), Signal(), Signal()
        its_turn = self.named(listed & (ahead == 0))
        self.sync += [
            count.eq(count + begins - ends),
            If(ends, ahead.eq(ahead - 1), If(its_turn, listed.eq(0), ahead.eq(0))),
            If(its_turn & (fate == Fate.FIRST), first_due.eq(0)),
            If(
                begins & d,
                Cat(listed, first_due, is_first).eq(
                    Cat(1, issued.paired, issued.paired & (operation.d == slot))
                ),
                ahead.eq(count - ends),
            ),
            If(halted, Cat(count, listed).eq(0)),
        ]
        self.assumed += [(fate < Fate.FIRST) | (count != 0) & (~its_turn | (ends != first_due))]
        coming.append(later(its_turn & (fate >= Fate.FIRST) & (ends != is_first), 3))
        ours = any_of([line[-1] for line in coming])

        self.claims = {
            "no early read": ~(a | b) | ~owed,
            "writes keep their order": ~d | ~owed,
            "one result at a time": ~(product & (sums[0] | sums[1])),
            "each result is written when due": write.valid == (writes | product),
            "each is written once, to its own slot": (written == ours) & (~written | owed),
            "none is left when it is idle": sequencer.busy | ~owed | d,
            "the port rests": ~issued.valid | ~self.past(issued.valid),
        }

        def names(span):
            return (span.first == slot) | (span.last == slot)

        def turned(bits, by):
            return self.named(Cat(bits, bits, bits) << by, 3 * len(bits))[2 * len(bits) :]

        def filled(oldest, number):
            return any_of([Mux(number > n, turned(oldest, n), 0) for n in range(len(oldest))])

        products, under_way = sequencer.products, self.named(count + begins)
        summing = self.named(sum(inner.summing[0][1:]))
        for pending, number, newest, oldest in zip(
            (sequencer.sums, products), (summing, under_way), inner.newest, inner.oldest, strict=True
        ):
            self.lemmas += [
                (oldest != 0) & _at_most_one(self, oldest) & (newest == turned(oldest, number)),
                ((pending.writing | pending.testing) & ~filled(oldest, number)) == 0,
                self.named(number + pending.add) <= len(oldest),
            ]
        its_place = Mux(listed, turned(oldest, ahead), 0)
        self.lemmas += [
            (products.writing == filled(oldest, under_way)) & (products.testing == 0),
            inner.free[-1] == C(2**tracked - 1) >> self.named(under_way + products.add),
            (self.named(Cat(map(names, products.slots))) & filled(oldest, count)) == its_place,
            ~listed | (ahead < count),
            owed == sum(bit for line in coming for bit in line) + (listed & (first_due | ~is_first)),
            *(
                ~its_place[n]
                | ((x.last == slot) != is_first)
                & (~first_due | ((x.first == slot) == is_first))
                & ((x.last == x.first) | pairs & (x.last == x.first + 1))
                for n, x in enumerate(products.slots)
            ),
        ]
        for i, request in enumerate(requests):
            tests, its = Signal(Timing.add_latency - 1), sequencer.queue == i
            self.sync += tests.eq(Mux(halted, 0, Cat(its & issued.sets_flag, tests)))
            held, head = Signal(), Signal(len(code) + 6)
            named = Cat(request.op, *(getattr(request, x).first[:2] for x in "dab"))
            self.sync += [If(request.moves, held.eq(request.valid), head.eq(named)), If(halted, held.eq(0))]
            passed = Cat(code, operation.d[:2], operation.a[:2], operation.b[:2])
            self.claims |= {
                f"queue {i} reads no early flag": ~(its & issued.reads_flag) | (tests == 0),
                f"queue {i} issues each head once": (request.granted == (request.moves & held))
                & (~self.past(request.granted & ~halted) | its & (passed == self.past(head))),
                f"queue {i} never moves twice running": ~request.moves | ~self.past(request.moves),
            }

            # Another queue has written the slot since this one looked it up, as no WAIT would allow.
            raced, theirs = Signal(), self.named(d & ~its)
            self.sync += raced.eq(raced & ~request.moves | theirs)
            self.assumed.append(~(its & self.past(raced) & (d | a | b)))

            waiting, awaited = sequencer.heads[i].instruction, inner.awaited[i][-tracked:]
            spans = [getattr(waiting, name) for name in "dab"]
            needs_slot = any_of([waiting.uses[n] & names(span) for n, span in enumerate(spans)])
            traits = Cat(1, *(getattr(waiting, name) for name, _ in TRAITS[1:]))
            self.lemmas += [
                held == sequencer.heads[i].valid,
                ~held | (head == Cat(waiting.op, *(span.first[:2] for span in spans))),
                ~held | (waiting.index == traits) & (traits[1:] == decoded(waiting.op)),
                *(~held | (Cat(span.first[2:], span.last[2:]) == 0) for span in spans),
                *(
                    ~(held & waiting.uses[n]) | (x.last == x.first + waiting.paired)
                    for n, x in enumerate(spans)
                ),
                ~(held & needs_slot) | raced | ((its_place & ~awaited) == 0),
                pairs | ~(held & waiting.paired),
            ]

        self.goals = {"a product is read at once": b & self.past(written & product)}
        if pairs:
            self.goals["a pair's second half is read at once"] = a & self.past(
                written & sums[0] & self.past(sums[1])
            )


def test_two_comparisons_find_any_overlap_of_pairs():
    proof = Overlap()
    proof.prove_at(0)
    proof.reach_goals(0)


@pytest.mark.parametrize("count", [1, 2, slow(3)])
def test_the_lanes_take_each_turn_for_its_steps(count):
    proof = Lanes(None, count)
    proof.assumed.append(proof.steps < 8)
    proof.prove_by_pdr()
    proof.reach_goals(24)


@pytest.mark.parametrize("sizes", [(2, 1, True), slow((2, 2, False)), slow((3, 2, True))], ids=str)
def test_no_hazard_reaches_the_datapath(monkeypatch, sizes):
    proof = Hazards(monkeypatch, *sizes)
    proof.prove_by_induction(10)
    proof.reach_goals(24)


HAZARDS = (Hazards, 2, 1, True)
BUGS = {
    "the head is not looked up": (HAZARDS, "no early read", Head.__init__, "& ~behind", ""),
    "d is not looked up": (
        HAZARDS,
        "writes keep their order",
        scoreboard.needs,
        "request.uses[n] &",
        "request.uses[n] & (n > 0) &",
    ),
    "a flag is not awaited": (
        HAZARDS,
        "queue 0 reads no early flag",
        scoreboard.needs,
        "| tests & request.reads_flag",
        "",
    ),
    "the adder is booked a cycle off": (
        HAZARDS,
        "one result at a time",
        Sequencer.__init__,
        "(leaves + 1, leaves)",
        "(leaves + 1, leaves + 1)",
    ),
    "a pair's halves are swapped": (
        HAZARDS,
        "each is written once, to its own slot",
        Pending.__init__,
        "x.last, x.first",
        "x.first, x.last",
    ),
    "a lane is free too soon": (
        (Lanes, 1),
        "each turn has a lane to itself",
        Stock.__init__,
        "free >> 1 |",
        "free |",
    ),
    "a pair's last slot is missed": (
        (Overlap,),
        "it finds a shared slot",
        scoreboard.overlap,
        "x.last[1:] ==",
        "x.first[1:] ==",
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_breaks_its_claim(monkeypatch, bug):
    (kind, *sizes), claim, *edit = BUGS[bug]
    plant(monkeypatch, *edit)
    broken = kind(monkeypatch, *sizes).breaks(claim, within=20)
    assert broken
