"""The engine's gateware against its integer model."""

import itertools
import random

import pytest
from support.cases import slow
from support.engine_rig import FASTER, MANY_LANES, SMALL, Rig

from litesike.gateware.fp_alu import isa
from litesike.gateware.fp_alu.isa import Base, Fault, Op, Transfer
from litesike.gateware.fp_alu.model import Machine
from litesike.kernels.routine import MODULUS_SLOT, SET_MODULUS
from litesike.schemes.sike.params import ROUND3
from litesike.soc.boards import BOARDS
from litesike.soc.builds import select

QUICK = [SMALL, MANY_LANES]  # on two clocks and on one, since either choice is a build of its own
EVERY = {select(board, fit).shape for board in BOARDS for fit in (None, *(s.name for s in ROUND3))}
SHAPES = QUICK + [pytest.param(s, marks=pytest.mark.slow) for s in sorted(EVERY - set(QUICK), key=str)]
X, Y, Z = (Base.ARGUMENT + i for i in range(3))


def instruction(op, d=(0, 0), a=(0, 0), b=(0, 0)):
    slots = {name: isa.OPERAND.pack(base=s[0], offset=s[1]) for name, s in zip("dab", (d, a, b), strict=True)}
    return isa.INSTRUCTION.pack(op=op.code, **slots)


def moduli(shape):
    """Every SIKE prime that fits; the modulus with the most ones; and one that takes the fewest steps."""
    extremes = [2**shape.bits - 2**shape.z - 1, 3 * 2**shape.z - 1]
    return [s.p for s in ROUND3 if shape.takes(s.p)] + extremes


def prepared(rig, modulus):
    shape = rig.shape
    model = Machine(shape, shape.steps(modulus))
    rig.wipe()
    rig.write(steps=shape.steps(modulus))
    load(rig, model, MODULUS_SLOT, [modulus + 1 >> shape.z])
    rig.load_kernels(SET_MODULUS)
    rig.call(0, len(SET_MODULUS), more=shape.multiples - 1)
    rig.wait()
    for index in range(shape.multiples):
        model.call(SET_MODULUS, [], index=index)
    return model


def load(rig, model, slot, values):
    rig.load(slot, values)
    model.slots[slot : slot + len(values)] = values


def directed(shape, p):
    """Values that strain carries, all small enough to be either factor."""
    bits = min(shape.width - 1, shape.steps(p) * shape.shift - 3)
    top, ones = 2**bits - 1, 2 ** min(bits, -(-p.bit_length() // 8) * 8) - 1
    combs = [
        sum((2**size - 1) << at for at in range(phase * size, bits, 2 * size)) & top
        for size in (shape.limb, shape.digit, 32)
        for phase in (0, 1)
    ]
    edges = [2**32, 2**64 - 1, 2**shape.shift, 2**shape.z, top ^ 1, top ^ 1 << bits // 2, top >> 1]
    values = [0, 1, p - 1, p, 2 * p - 1, 4 * p, 64 * p, top, ones, *combs, *edges]
    return [*values, -1, -p, -4 * p, -64 * p, -top - 1, -(2**32), *(~comb for comb in combs)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_operation_on_every_pair_of_directed_values(shape):
    kernel = [instruction(op, (X, i), (Y, 0), (Z, 0)) for i, op in enumerate((Op.ADD, Op.SUB, Op.MUL))]
    for i, (test, choice) in enumerate(((Op.EQ, Op.CADD), (Op.LT, Op.CSUB)), 3):
        kernel += [
            instruction(test, a=(Y, 0), b=(Z, 0)),
            instruction(choice, (X, i), (Y, 0), (Base.CONSTANT, MODULUS_SLOT)),
        ]
    on_pairs = [op for op in Op if op.paired and shape.runs(op)]
    kernel += [instruction(op, (X, 5 + 2 * i), (Y, 0), (Z, 0)) for i, op in enumerate(on_pairs)]
    size = 5 + 2 * len(on_pairs)
    with Rig(shape, None if shape == MANY_LANES else FASTER) as rig:
        for p in moduli(shape):
            model, values = prepared(rig, p), directed(shape, p)
            load(rig, model, 16, values)
            rig.load_kernels(kernel)
            pairs = list(itertools.product(range(16, 16 + len(values)), repeat=2))
            for batch in (pairs[i : i + 60 // size] for i in range(0, len(pairs), 60 // size)):
                for n, (a, b) in enumerate(batch):
                    rig.call(0, len(kernel), [100 + size * n, a, b])
                    model.call(kernel, [100 + size * n, a, b])
                assert rig.store(100, 60) == model.slots[100:160], (p, batch)
        assert not rig.faults()


def random_kernel(rng, shape):
    """Dense with hazards: few slots, read and written in any order. Only (Y, …) is ever a product's b."""

    def slot():
        return rng.choice([(X, rng.randrange(6)), (Base.SCRATCH, rng.randrange(3))])

    def factor():
        return Y, rng.randrange(6)

    ops = [op for op in Op if op is not Op.MODULUS and shape.runs(op)] + [Op.MUL] * 3
    return [
        instruction(op, slot(), factor() if op is Op.SQR2 else slot(), factor() if op.turns else slot())
        for op in rng.choices(ops, k=rng.randrange(1, 60))
    ]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_random_programs_on_every_queue_at_once(shape):
    rng = random.Random(1)
    with Rig(shape, None if shape == MANY_LANES else FASTER) as rig:
        for p in moduli(shape) * 8:
            model, special = prepared(rig, p), directed(shape, p)
            load(
                rig,
                model,
                16,
                [rng.choice([rng.randrange(-8 * p, 8 * p), rng.choice(special)]) for _ in range(64)],
            )
            kernels = [random_kernel(rng, shape) for _ in range(4)]
            rig.load_kernels([word for kernel in kernels for word in kernel])
            for _ in range(6 * shape.queues):
                queue, k = rng.randrange(shape.queues), rng.randrange(4)
                times, index = rng.randrange(1, 4), rng.randrange(shape.width - 3)
                mine, factors = 32 + 12 * queue, 16 + rng.randrange(7)
                loop = {"more": times - 1, "index": index, "stride": 2, "strided": 1}
                rig.call(sum(map(len, kernels[:k])), len(kernels[k]), [mine, factors], queue, **loop)
                for n in range(times):
                    model.call(kernels[k], [mine + 2 * n, factors], queue, index + n)
            assert rig.store(16, 64) == model.slots[16:80]
            assert rig.status("flags") == sum(flag << q for q, flag in enumerate(model.flags))
            assert not rig.faults()


@pytest.fixture(params=[slow(None), FASTER, (1, 7, 100)], ids=["one clock", "faster", "slower"])
def rig(request):
    with Rig(SMALL, request.param) as rig:
        yield rig


def test_equality_sees_every_single_bit(rig):
    value = random.Random(2).getrandbits(SMALL.width)
    rig.load_kernels([instruction(Op.EQ, a=(X, 0), b=(X, 1))])
    for flip in [0, *(1 << bit for bit in range(SMALL.width))]:
        rig.load(16, [value, value ^ flip])
        rig.call(0, 1, [16])
        rig.wait()
        assert rig.status("flags") == (flip == 0)


def test_a_wait_orders_one_queue_behind_another(rig):
    rig.load_kernels([instruction(Op.ADD, (X, 0), (X, 0), (Y, 0))])
    rig.load(16, [0, 1, 0])
    rig.after(0, 1, ticket=1)
    rig.call(0, 1, [18, 16], queue=0)
    rig.call(0, 1, [16, 17], queue=1, more=99)
    assert rig.store(16, 3) == [100, 1, 100]


def test_independent_calls_overlap():
    def cycles(queues):
        before = rig.read("profile_busy")
        for n, queue in enumerate(queues):
            rig.call(0, 1, [16 + n], queue, tag=queue + 1, more=199)
        rig.wait()
        return rig.read("profile_busy") - before

    with Rig(MANY_LANES) as rig:
        rig.load_kernels([instruction(Op.MUL, (X, 0), (X, 0), (X, 0))])
        alone = cycles([0])
        assert 0 < alone - 200 * MANY_LANES.timing(2**MANY_LANES.bits - 1).mul_latency < 20
        assert cycles([0, 1, 2]) < alone + 20
        for tag, products in ((1, 400), (2, 200), (3, 200), (4, 0)):
            rig.write(profile_tag=tag)
            assert rig.read("profile_tag") == tag
            rig.sleep(1)
            assert rig.read("profile_products") == products
            assert (rig.read("profile_cycles") > 0) == (products > 0)
        assert rig.read("profile_stalls") > alone


def test_a_short_load_is_filled_with_zeros(rig):
    rig.load(16, [-1])
    rig.load(16, [2**64 - 1], words=2)
    assert rig.store(16, 1) == [2**64 - 1]


def run(*words, arguments=(), **loop):
    return lambda rig: (rig.load_kernels(words), rig.call(0, len(words), arguments, **loop))


def flood(rig):
    rig.after(0, 1, ticket=1)
    for _ in range(isa.QUEUE_DEPTH + 1):
        rig.call(0, 1)


COPY = instruction(Op.ADD, (X, 0), (X, 1))
MISTAKES = {
    "blank instruction": (Fault.OPCODE, run(0)),
    "the DMA's opcode": (Fault.OPCODE, run(isa.INSTRUCTION.pack(op=14))),
    "opcode past the table": (Fault.OPCODE, run(isa.INSTRUCTION.pack(op=17))),
    "unknown transfer": (Fault.OPCODE, lambda rig: rig.transfer(3, 0, 1)),
    "no such base": (Fault.SLOT, run(instruction(Op.ADD, b=(6, 0)))),
    "another queue's scratch": (Fault.SLOT, run(instruction(Op.ADD, d=(Base.SCRATCH, isa.SCRATCH_SLOTS)))),
    "offset past the end": (Fault.SLOT, run(COPY, arguments=[511])),
    "stride past the end": (Fault.SLOT, run(COPY, arguments=[500], more=1, stride=20, strided=1)),
    "load past the end": (Fault.SLOT, lambda rig: rig.transfer(Transfer.LOAD, 511, 1, count=2)),
    "load wider than a slot": (Fault.SLOT, lambda rig: rig.transfer(Transfer.LOAD, 0, SMALL.words + 1)),
    "kernels past the end": (Fault.SLOT, lambda rig: rig.transfer(Transfer.KERNELS, 2047, 2)),
    "read outside memory": (Fault.BUS, lambda rig: rig.transfer(Transfer.LOAD, 0, 1, address=1 << 30)),
    "write outside memory": (Fault.BUS, lambda rig: rig.transfer(Transfer.STORE, 0, 1, address=1 << 30)),
    "unaligned address": (Fault.BUS, lambda rig: rig.transfer(Transfer.LOAD, 0, 1, address=2)),
    "full queue": (Fault.OVERFLOW, flood),
    "too few steps": (Fault.STEPS, lambda rig: (rig.write(steps=0), run(instruction(Op.MUL))(rig))),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_sets_its_fault_until_a_wipe(rig, mistake):
    fault, make = MISTAKES[mistake]
    make(rig)
    assert rig.faults() == {fault}
    rig.call(0, 1)
    assert rig.faults() == {fault}
    rig.wipe()
    rig.load(16, [0, 5])
    run(COPY, arguments=[16])(rig)
    assert rig.store(16, 1) == [5]
    assert not rig.faults()


def test_a_wipe_in_mid_product_zeroes_every_slot(rig):
    prepared(rig, moduli(SMALL)[0])
    for slot in range(0, isa.SLOT_COUNTS[0], 64):
        rig.load(slot, [-3] * 64)
    run(instruction(Op.LT, a=(X, 0), b=(X, 1)), instruction(Op.MUL, (X, 0), (X, 0), (X, 1)), more=999)(rig)
    for _ in range(50):
        assert rig.status("busy")
    rig.wipe()
    assert not any(any(rig.store(slot, 64)) for slot in range(0, isa.SLOT_COUNTS[0], 64))
    assert rig.status("flags") == 0
