"""The adder, a pair's factors and a narrow lane, against integers, from any state of their registers."""

import pytest
from migen import C, Cat, Module, Mux, Record, Signal
from support.lane import LaneUnderTest, inputs, latency, moving, still
from support.prover import Proof, plant, slow

from litesike.gateware.fp_alu import Shape, adder, datapath, factors, heap, isa, lane, slots, tables, words
from litesike.gateware.fp_alu import shape as shapes
from litesike.gateware.fp_alu.datapath import LOAD, STORE, WRITTEN
from litesike.gateware.fp_alu.isa import Op
from litesike.gateware.fp_alu.turns import TURN_BITS, Fate, Turn, lane_orders


class Adder(Proof):
    """The datapath without its lanes. Its every input is free, as is all that slots and lanes give it."""

    def __init__(self, monkeypatch, bits, pairs):
        super().__init__(any_state=True)
        shape, rows = Shape(bits, 90, limb=24, rows=1, tables=True, pairs=pairs), []

        def multiplier(_, ports, __):
            stub = Module()
            stub.take, stub.modulus, stub.index, stub.wipe = (Signal() for _ in range(4))
            stub.orders, stub.factors = Record(lane_orders(1)), factors.Factors(shape, ports[0])
            stub.submodules += stub.factors
            rows.extend(self.free(shape.width) for _ in range(2))
            stub.rows = [[heap.Term(row, 0)] for row in rows]
            return stub

        monkeypatch.setattr(slots.Slots, "_bank", lambda _, word, *__: self.loosen(word))
        monkeypatch.setattr(datapath, "Multiplier", multiplier)
        self.submodules.path = path = datapath.Datapath(shape)
        operation, self.steps = path.operation, WRITTEN + 3
        self.loosen(*operation.flatten(), path.queue, path.wipe, *path.incoming)
        self.assumed += [
            (operation.op == 0) | ~self.past(operation.op != 0),
            (operation.op != 0) | (path.queue == 0),
        ]

        def wide(value):
            return self.named(value, shape.width)

        # Each claim is about the result that is written now. `ago` is how long since its operation.
        d, first, second = (
            wide(Cat(*path.adder.words)),
            *(wide(Cat(*x)) for x in (path.slots.outputs * 2)[:2]),
        )
        a, b = self.past(first, WRITTEN - 3), self.past(second, WRITTEN - 3 + (not pairs))
        product = self.past(wide(rows[0] + rows[1]), WRITTEN - 3)
        alone = self.past((rows[0] == 0) & (rows[1] == 0), WRITTEN - 3)

        def issued(op, ago=WRITTEN):
            return self.past(operation.op == getattr(op, "code", op), ago)

        def sums(ago):
            flags = self.past(path.flags, WRITTEN - 3)
            maybe = wide(Mux(self.named(flags >> self.past(path.queue, ago), 1), b, 0))
            return {
                Op.ADD: wide(a + b),
                Op.SUB: wide(a - b),
                Op.CADD: wide(a + maybe),
                Op.CSUB: wide(a - maybe),
            }

        self.claims = {op.name: ~(issued(op) & alone) | (d == value) for op, value in sums(WRITTEN).items()}
        for half, ago in {"first": WRITTEN - 1, "second": WRITTEN}.items() if pairs else ():
            for op, value in sums(ago).items():
                self.claims[f"{op.name}2, {half}"] = ~(issued(isa.ON_PAIRS[op], ago) & alone) | (d == value)
        self.claims["LOAD"] = ~(issued(LOAD) & alone) | (
            d == self.past(wide(Cat(*path.incoming)), WRITTEN - 3)
        )
        unused = ~self.past(
            datapath.is_one_of(operation.op, LOAD, STORE, *(x for x in Op if not x.turns)), WRITTEN
        )
        unused &= ~self.past(datapath.is_one_of(operation.op, *isa.ON_PAIRS.values()), WRITTEN - 1)
        self.claims["a product passes"] = ~unused | (d == product)

        index = self.past(operation.index, WRITTEN)
        outcomes = {Op.EQ: a == b, Op.LT: wide(a - b)[-1], Op.BIT: self.named(a >> index, 1)}
        flag = self.named(path.flags >> self.past(path.queue, WRITTEN + 1), 1)
        for test, outcome in outcomes.items():
            due = issued(test) & alone & ~path.wipe & (index < shape.width)
            self.claims[test.name] = ~self.past(due) | (flag == self.past(outcome))
        self.goals = {"a carry crosses every word": issued(Op.CADD) & alone & (d == 0) & (b == 1) & (a != 0)}


class PairSums(Proof):
    """Any pairs are taken, and any turn comes with them."""

    def __init__(self, _, bits):
        super().__init__(any_state=True)
        shape, turn = Shape(bits, 90, limb=24, rows=1, tables=True, pairs=True), self.free(TURN_BITS)
        ports, take = [words.element(shape.width, "port") for _ in range(2)], self.free()
        self.loosen(*ports[0], *ports[1])
        self.assumed.append(~take | ~self.past(take))
        self.submodules.factors = made = factors.PairFactors(shape, ports, take, turn)
        self.steps, wide = 7, shape.max_steps * shape.shift

        def number(parts, size):
            return self.named(sum(self.named(part, wide) << n * size for n, part in enumerate(parts)), wide)

        def pair(ago):
            signed = (self.named(self.past(Cat(*port), ago), (shape.width, True)) for port in ports)
            return [self.named(half, wide) for half in signed]

        for each in Turn:
            for side, ago, got, wanted in (
                ("a", 6, number(made.limbs, shape.limb), still(each.still, *pair(3))),
                ("b", 4, number(made.steps, shape.shift), moving(each.moving, *pair(2))),
            ):
                due = self.past(take & (turn == each.code), ago)
                self.claims[f"{side} of {each.name}"] = ~due | (got == self.named(wanted, wide))
        self.goals = {"a limb is negative": self.past(take, 6) & made.limbs[0][-1]}


class Product(Proof):
    """Any modulus is set, and one product runs. Another may end just before it, and one start just after."""

    def __init__(self, monkeypatch, **sizes):
        super().__init__(any_state=True)
        shape = narrow(monkeypatch, **sizes)
        self.submodules.under_test = under_test = LaneUnderTest(shape, False)
        steps = shape.max_steps
        multiple, q = self.fixed(shape.bits - shape.z), self.fixed(steps * shape.shift)
        a, b = (self.named(self.fixed(n), (n, True)) for n in (shape.width, min(shape.width, len(q))))
        raised = self.named(
            b + sum(1 << top - 1 for top in range(shape.digit, len(q) + 1, shape.digit)), len(q) + 2
        )
        self.assumed += [multiple != 0, raised[len(q) :] == 0]

        # The lane's inputs in each cycle. Those not given are free.
        indices = range(1 << shape.shift) if shape.tables else [1]
        begin = len(indices) + 3
        self.steps = begin + steps - 1 + latency(shape)
        script = [{"modulus": 0, "start": 0, "last": 0} for _ in range(self.steps + 1)]
        for cycle, index in enumerate(indices):
            script[cycle] |= {"modulus": 1, "index": index}
            script[cycle + 3]["port0"] = index * multiple
        script[begin - 1]["last"], script[begin]["start"] = 1, 1
        script[begin + 2]["port0"], script[begin + 3]["port0"] = b, a
        script[begin + steps - 1] |= {"last": 1, "fate": Fate.LAST}
        del script[begin + steps]["start"]

        def cycle(given):
            return Cat(
                self.named(given[x], n) if x in given else self.free(n) for x, n in inputs(shape).items()
            )

        stimulus, first = cycle({}), self.named(~self.past(C(1)))
        for step, given in enumerate(script):
            stimulus = Mux(self.past(first, step), cycle(given), stimulus)
        self.comb += under_test.stimulus.eq(stimulus)

        wide = len(q) + shape.width
        total = self.named(self.named(a * b, wide) + (q * multiple << shape.z) - q, wide)
        due = self.past(first, self.steps) & (total[: len(q)] == 0)
        self.claims = {"MUL": ~due | (under_test.response == total[len(q) :])}
        self.goals = {"a negative product": due & ~a[-1] & b[-1] & (q != 0)}


def narrow(monkeypatch, digit, rows, cycles, more, like="TILE_24_17", **fields):
    """A shape with tiles and words of a few bits, and no headroom. M′ has `more` bits."""
    limb, z = 3, cycles * rows * digit
    monkeypatch.setattr(shapes, like, limb + digit - 1 + (like == "TILE_24_17"))
    monkeypatch.setitem(shapes.LIMBS, tile := getattr(shapes, like), (limb,))
    for name, value, modules in (
        ("SLOT_HEADROOM", 0, [shapes]),
        ("RADIX_HEADROOM", 0, [shapes]),
        ("LUT_BANK", 2, [tables]),
        ("WORD", 4, [words]),
    ):
        for module in modules:
            monkeypatch.setattr(module, name, value)
    return Shape(z + more, z, limb, rows, tile=tile, digit=digit, quotient_cycles=cycles, **fields)


@pytest.mark.parametrize("bits, pairs", [(100, False), (100, True), slow(434, False), slow(751, True)])
def test_the_adder_is_integer_arithmetic(monkeypatch, bits, pairs):
    proof = Adder(monkeypatch, bits, pairs)
    proof.prove_at(proof.steps)
    proof.reach_goals(proof.steps)


@pytest.mark.parametrize("bits", [91, slow(161)])
def test_each_turn_gets_its_factors(bits):
    proof = PairSums(None, bits)
    proof.prove_at(proof.steps)
    proof.reach_goals(proof.steps)


TILES = {"digit": 1, "rows": 1, "cycles": 4, "more": 2}
TABLES = TILES | {"cycles": 3, "tables": True}
LANES = [
    TILES,
    TABLES,
    slow(TILES | {"cycles": 5}),
    slow(TILES | {"like": "TILE_18_17", "tables": True}),
    slow(TABLES | {"more": 3}),
    slow(TABLES | {"digit": 2, "more": 1}),
    slow(TABLES | {"rows": 2, "more": 1}),
]


@pytest.mark.parametrize("sizes", LANES, ids=lambda sizes: "-".join(f"{x}={n}" for x, n in sizes.items()))
def test_a_narrow_lane_is_integer_arithmetic(monkeypatch, sizes):
    proof = Product(monkeypatch, **sizes)
    proof.prove_at(proof.steps)
    proof.reach_goals(proof.steps)


ADDER, PAIRS, LANE = (Adder, {"bits": 100, "pairs": False}), (PairSums, {"bits": 91}), (Product, TABLES)
FEED = datapath.Datapath._feed_adder
BUGS = {
    "a carry stops at a full word": (*ADDER, "ADD", adder.Adder.__init__, "makes | self.full", "makes"),
    "the DMA's data is in every sum": (
        *ADDER,
        "ADD",
        FEED,
        "Mux(loads[i], self.incoming[i], 0)",
        "self.incoming[i]",
    ),
    "a comparison has no borrow": (*ADDER, "LT", datapath.Datapath.__init__, "Op.CSUB, Op.LT)", "Op.CSUB)"),
    "a limb keeps what it lends": (*PAIRS, "a of REAL", factors.PairFactors.__init__, "(both, 0)", "(0, 0)"),
    "a digit loses its carry": (*LANE, "MUL", lane.Lane._digits, "Mux(start[2], 0,", "Mux(1, 0,"),
    "the product before leaks in": (
        *LANE,
        "MUL",
        lane.Lane.__init__,
        "feeding | start[reduced - 1]",
        "feeding | start[reduced - 2]",
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_breaks_its_claim(monkeypatch, bug):
    kind, sizes, claim, *edit = BUGS[bug]
    plant(monkeypatch, *edit)
    proof = kind(monkeypatch, **sizes)
    assert proof.breaks(claim, within=proof.steps, since=proof.steps)
