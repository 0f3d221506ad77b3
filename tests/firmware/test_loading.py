"""A user's modulus, kernels and operands, loaded through the console of the simulated SoC."""

import dataclasses
import random
import struct

import pytest
from support import nist

from litesike.drivers import CommandError, Console, LiteSikeError, ProcessLink, Target
from litesike.drivers.loading import Call, Loader
from litesike.gateware.fp_alu import isa
from litesike.gateware.fp_alu.isa import Base, Op
from litesike.kernels.c.engine import engine_id
from litesike.kernels.ir.trace import field_constants
from litesike.kernels.primes import scaled
from litesike.kernels.routine import SET_MODULUS
from litesike.schemes.sike.params import ROUND3

P = 2**255 - 19
OUT, A, B, SPARE = 6, 7, 8, 9


def instruction(op):
    operands = {name: isa.OPERAND.pack(base=Base.ARGUMENT + i) for i, name in enumerate("dab")}
    return isa.INSTRUCTION.pack(op=op.code, **operands)


FLAGGED = isa.INSTRUCTION.pack(op=Op.BIT.code, a=isa.OPERAND.pack(base=Base.ARGUMENT + 3))
ASTRAY = isa.INSTRUCTION.pack(op=Op.ADD.code, d=isa.OPERAND.pack(base=Base.ARGUMENT, offset=63))
WORDS = (*SET_MODULUS, instruction(Op.MUL), FLAGGED, instruction(Op.CADD), instruction(Op.SUB), 0, ASTRAY)
MULTIPLY, ADD_IF_BIT, ADD_IF_FLAG, SUBTRACT = (2, 2), (3, 4), (4, 4), (5, 5)
ILLEGAL, OUT_OF_RANGE = (6, 6), (7, 7)


@pytest.fixture(scope="module")
def console():
    with Target(board="arty-a7-35").connect() as console:
        yield console


def loaded(console, words=WORDS):
    loader = Loader(console)
    loader.load(loader.shape, scaled(P, loader.shape.z), words)
    return loader


def line(name, *words):
    return f"{name} = {struct.pack(f'<{len(words)}I', *words).hex()}"


def multiplies(loader, kernel=MULTIPLY):
    a, b = 3**150, -(5**100)
    loader.write(A, [a, b])
    loader.run([Call(*kernel, [OUT, A, B])])
    (product,) = loader.read(OUT, 1)
    return (product * loader.shape.radix(scaled(P, loader.shape.z)) - a * b) % P == 0


def test_slots_hold_signed_values_of_their_full_width(console):
    loader, rng = loaded(console), random.Random(1)
    limit = 1 << loader.shape.width - 1
    values = [-limit, limit - 1, -1, *(rng.randrange(-limit, limit) for _ in range(3))]
    loader.write(isa.SLOT_COUNTS[0] - len(values), values)
    assert loader.read(isa.SLOT_COUNTS[0] - len(values), len(values)) == values
    with pytest.raises(LiteSikeError, match="does not fit a slot"):
        loader.write(A, [limit])


def test_a_modulus_leaves_the_scratch_slots_zero(console):
    assert loaded(console).read(Loader(console).shape.first_scratch - 1, 3) == [0, 0, 0]


def test_calls_repeat_count_up_and_stride(console):
    loader = loaded(console)
    loader.write(OUT, [0, 0, 1, 0b1011_0110])
    loader.run([Call(*ADD_IF_BIT, [OUT, OUT, B, SPARE], repeats=5, index=2)])
    assert loader.read(OUT, 1) == [3]
    loader.write(20, [10, 20, 30])
    loader.run([Call(*SUBTRACT, [20, 20, B], repeats=3, stride=1, strided=0b11)])
    assert loader.read(20, 3) == [9, 19, 29]


def test_a_sequence_is_timed_as_one(console):
    loader = loaded(console)
    latency = loader.shape.timing(scaled(P, loader.shape.z)).mul_latency
    one, nine = (Call(*MULTIPLY, [A, A, A], repeats=n) for n in (1, 9))
    assert loader.run([nine]).busy - loader.run([one]).busy == 8 * latency
    together = loader.run([nine] * 3)
    assert together.busy - loader.run([nine]).busy == 18 * latency
    assert together.cycles / loader.console.clock_hz > together.busy / loader.console.engine_hz


def test_what_a_line_cannot_hold_is_split(console, monkeypatch):
    monkeypatch.setitem(console.info, "line_limit", "250")  # a slot, or ten calls
    loader = loaded(console, [*WORDS, *[0] * 30, instruction(Op.MUL)])
    assert multiplies(loader, (38, 38))
    loader.write(OUT, [0, 0, 1])
    calls = [Call(*SUBTRACT, [OUT, OUT, B])] * 10
    assert loader.run(calls * 2).busy == 2 * loader.run(calls).busy
    assert loader.read(OUT, 1) == [-30]


@pytest.mark.slow
def test_the_whole_store_can_be_filled_and_no_more(console):
    loader = loaded(console, [*SET_MODULUS, *[0] * (isa.KERNEL_WORDS - 3), instruction(Op.MUL)])
    loader.write(OUT, [0, 0, 1, *range(40)])
    loader.run([Call(isa.KERNEL_WORDS - 1, isa.KERNEL_WORDS - 1, [OUT, OUT, B])] * 200)  # full lines
    assert loader.read(SPARE, 40) == list(range(40))
    with pytest.raises(CommandError, match="only 2048 instructions fit"):
        console.request(line("kernels", 0))
    assert multiplies(loader, [isa.KERNEL_WORDS - 1] * 2)


def test_kernels_for_another_engine_are_refused_and_the_load_stands(console):
    loader = loaded(console)
    other = dataclasses.replace(loader.shape, lanes=loader.shape.lanes + 1)
    with pytest.raises(CommandError, match=f"another engine: this one is {engine_id(loader.shape):#010x}"):
        loader.load(other, scaled(P, other.z), WORDS)
    assert multiplies(loader)


def test_bad_lines_are_refused_and_change_nothing(console):
    loader = loaded(console)
    value = [0] * loader.shape.words
    for bad, cause in [
        (line("write", 512, *value), "slots are 0 to 511"),
        (line("write", 511, *value, *value), "slots are 0 to 511"),
        (line("write", 7, *value[1:]), "write has 96 bytes, expected 100"),
        (line("read", 511, 2), "slots are 0 to 511"),
        (line("read", 1, 2**32 - 1), "slots are 0 to 511"),
        (line("read", 1, 0), "slots are 0 to 511"),
        (line("read", 1, 1, 1, 1), "read has 16 bytes, expected 8"),
        (line("run", isa.WAIT.pack(wait=1), 0, 0), "outside the 8 instructions"),
        (line("run", isa.CALL.pack(first=2, last=8), 0, 0), "outside the 8 instructions"),
        (line("run", isa.CALL.pack(first=3, last=2), 0, 0), "outside the 8 instructions"),
        (line("modulus", 4, *value * 6), "the steps are 5 to 31"),
        (line("modulus", 256 + 20, *value * 6), "the steps are 5 to 31"),
        ("run =", "run has 0 bytes, expected 12"),
        ("kernels = 0102030", "kernels has 3.5 bytes, expected 4"),
        ("kernels = 0102030g", "bad hex digit"),
    ]:
        with pytest.raises(CommandError, match=cause):
            console.request(bad)
    assert multiplies(loader)


@pytest.mark.parametrize("kernel, cause", [(ILLEGAL, "illegal instruction"), (OUT_OF_RANGE, "out of range")])
def test_a_fault_is_reported_and_the_next_load_works(console, kernel, cause):
    loader = loaded(console)
    with pytest.raises(CommandError, match=cause):
        loader.run([Call(*kernel, [500]), *[Call(*MULTIPLY, [OUT, A, B])] * 40])
    with pytest.raises(CommandError, match="no modulus yet"):
        loader.read(OUT, 1)
    assert multiplies(loaded(console))


def test_loaded_code_finds_no_key_and_sike_is_as_it_was(sim_argv):
    with Console(ProcessLink(sim_argv)) as console:
        console.assign("seed", nist.seed(0))
        before = console.request("keygen")
        loader = loaded(console)
        public = sum(field_constants(scaled(P, loader.shape.z), loader.shape))
        flag = Call(*ADD_IF_FLAG, [OUT, OUT, 3])
        below, above = (
            Call(*SUBTRACT, [OUT, OUT, first], repeats=end - first, stride=1, strided=0b100)
            for first, end in ((0, OUT), (OUT + 1, isa.SLOT_COUNTS[0]))
        )
        loader.run([flag, below, above])
        assert loader.read(OUT, 1) == [-public]

        loader.write(OUT, [-1] * 3)
        console.request(line("kernels", 0))  # a load that is left half done
        console.assign("seed", nist.seed(0))
        assert console.request("keygen") == before  # the cycles too
        assert before["pk"] == nist.record(ROUND3[0]).results["pk"].hex().upper()
        with pytest.raises(CommandError, match="nothing is loaded"):
            loader.read(OUT, 1)
        assert multiplies(loaded(console))


def test_wipe_drops_the_load_and_info_does_not(console):
    loader = loaded(console)
    console.request("info")
    assert multiplies(loader)
    console.request("wipe")
    with pytest.raises(CommandError, match="nothing is loaded"):
        loader.read(OUT, 1)
