"""The feeder queues a list from memory as the CPU would have, and stops at any fault."""

import random

import pytest
from support.cases import slow
from support.engine_rig import FASTER, MANY_LANES, SMALL, Rig

from litesike.gateware.fp_alu import isa
from litesike.gateware.fp_alu.isa import Base, Fault, Op, Transfer
from litesike.gateware.fp_alu.model import Machine

X, Y = (isa.OPERAND.pack(base=Base.ARGUMENT + n) for n in (0, 3))  # one from each of a call's two words
ADD, SUBTRACT_FROM = (isa.INSTRUCTION.pack(op=op.code, d=X, a=Y, b=X) for op in (Op.ADD, Op.SUB))
KERNELS = [ADD, SUBTRACT_FROM, 0]
END = isa.LIST_TURN.pack(wait=1, turn=1, end=1)
AT, RAM_WORDS = 1000, 1 << 16  # clear of what the rig loads and stores


def call(x, y, first=0, last=0, **loop):
    words = [isa.CALL.pack(first=first, last=last, argument3=y), isa.SLOT_LIST.pack(argument0=x)]
    return [isa.LIST_LOOP.pack(wait=1, loop=isa.LOOP.pack(**loop)), *words] if loop else words


def turn(queue, other=None, ticket=0):
    other = queue if other is None else other
    return [isa.LIST_TURN.pack(wait=1, turn=1, queue=queue, other=other, ticket=ticket)]


def replay(rig, words, at=AT):
    rig.place(words, at)
    rig.write(list_start=4 * at)


def prepare(rig):
    """Slot 16 counts the calls that add slot 17 to it, and 18 is spare."""
    rig.load_kernels(KERNELS)
    rig.load(16, [0, 1, 0])


@pytest.fixture(params=[slow(None), FASTER, (1, 7, 100)], ids=["one clock", "faster", "slower"])
def rig(request):
    with Rig(SMALL, request.param) as rig:
        prepare(rig)
        yield rig


@pytest.mark.parametrize(
    "shape, clocks", [(SMALL, FASTER), (MANY_LANES, None)], ids=["two queues", "four queues"]
)
def test_random_lists_and_direct_calls_agree_with_the_model(shape, clocks):
    """Each call waits for the one before, whose result it uses. Tickets count on from list to list."""
    rng, model, counts, queue = random.Random(1), Machine(shape, 4), [0] * shape.queues, 0
    with Rig(shape, clocks) as rig:
        model.slots[16:32] = [rng.getrandbits(100) for _ in range(16)]
        rig.load_kernels(KERNELS)
        rig.load(16, model.slots[16:32])
        for listed in (True, True, False) * 4:
            before, words = list(counts), turn(queue)
            for _ in range(150 if listed else 10):
                other, queue = queue, rng.randrange(shape.queues)
                x, y, first = rng.randrange(16, 26), rng.randrange(16, 32), rng.randrange(2)
                loop = rng.choice([{}, {"more": rng.randrange(4), "stride": rng.randrange(3), "strided": 1}])
                if listed:
                    words += turn(queue, other, counts[other] - before[other]) + call(x, y, first, 1, **loop)
                else:
                    while rig.read("room") >> 8 * queue & 0xFF < 3:  # the latest push may not show yet
                        pass
                    rig.after(queue, other, counts[other])
                    rig.call(first, 2 - first, [x, 0, 0, y], queue, **loop)
                counts[queue] += 1
                for n in range(loop.get("more", 0) + 1):
                    model.call(KERNELS[first:2], [x + n * loop.get("stride", 0), 0, 0, y])
            if listed:
                while rig.read("room") == 0:
                    pass
                rig.write(**{f"list_count{q}": count for q, count in enumerate(before)})
                replay(rig, [*words, END])
                rig.sleep(1)
        assert rig.store(16, 16) == model.slots[16:32]
        assert not rig.faults()


def test_a_loop_goes_with_one_call_even_across_a_turn(rig):
    loop, *looped = call(16, 17, more=9)
    replay(rig, [loop, *turn(1, 0), *looped, *call(16, 17), loop, END])
    rig.wait()
    replay(rig, [*call(18, 17), END])
    assert rig.store(16, 3) == [11, 1, 1]


def test_a_list_starts_on_the_first_queue_and_its_tickets_wrap(rig):
    replay(rig, [*turn(1), END])
    rig.wait()
    rig.write(list_count0=0xFFFF)
    replay(rig, [*call(16, 17, more=99), *turn(1, 0, ticket=2), *call(18, 16), END])
    assert rig.store(16, 3) == [100, 1, 100]


def stall(rig):
    """Starts a list that fills its queue behind a WAIT, which one call on the other queue would meet."""
    replay(rig, [*turn(0, 1, ticket=1), *call(16, 17) * 3 * isa.QUEUE_DEPTH, END])
    rig.sleep(1000)
    assert rig.status("busy") and rig.read("room") == 0 and not rig.status("faults")


def test_a_full_queue_holds_the_list_up_and_transfers_pass_it(rig):
    replay(rig, [*call(16, 17, more=999), *call(16, 17) * 200, END])
    rig.sleep(500)
    rig.place([7, 0, 0, 0, 0, 0])
    rig.transfer(Transfer.LOAD, 18, SMALL.words)
    while rig.status("transferring"):
        pass
    assert rig.read("room") == 0
    assert rig.store(16, 3) == [1200, 1, 7] and not rig.faults()
    assert rig.read("room") == 0x2020


def assert_sound(rig):
    """After a wipe: nothing is left of the old list, and both ways to call work."""
    assert not rig.faults() and rig.read("room") == 0x2020
    assert rig.store(16, 1) == [0]
    prepare(rig)
    rig.call(0, 1, [16, 0, 0, 17])
    replay(rig, [*call(16, 17), END])
    assert rig.store(16, 1) == [2] and not rig.faults()


LONG = call(16, 17) * 100
MISTAKES = {
    "a call meanwhile": (Fault.OVERFLOW, lambda rig: (stall(rig), rig.call(0, 1, queue=1))),
    "a list meanwhile": (Fault.OVERFLOW, lambda rig: (stall(rig), rig.write(list_start=4 * AT))),
    "a bad transfer meanwhile": (Fault.SLOT, lambda rig: (stall(rig), rig.transfer(Transfer.LOAD, 512, 1))),
    "no such queue": (Fault.OVERFLOW, lambda rig: replay(rig, [*turn(2), *LONG, END])),
    "a blank instruction": (Fault.OPCODE, lambda rig: replay(rig, [*call(16, 17, 2, 2), *LONG, END])),
    "no end": (Fault.BUS, lambda rig: replay(rig, LONG, at=RAM_WORDS - len(LONG))),
    "half a call": (Fault.BUS, lambda rig: replay(rig, LONG[:1], at=RAM_WORDS - 1)),
    "unaligned": (Fault.BUS, lambda rig: (rig.place([END], AT), rig.write(list_start=4 * AT + 2))),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_sets_its_fault_until_a_wipe(rig, mistake):
    fault, make = MISTAKES[mistake]
    make(rig)
    assert rig.faults() == {fault}
    replay(rig, [*LONG, END])
    assert rig.faults() == {fault}
    rig.wipe()
    assert_sound(rig)


@pytest.mark.parametrize("stop", [Rig.wipe, Rig.reset], ids=["wipe", "reset"])
def test_a_list_can_be_stopped_in_any_cycle(rig, stop):
    entry = [*turn(1, 0), *call(16, 17, more=1), *turn(0)]
    for cycles in range(20):  # as long as an entry takes
        replay(rig, [*entry * 20, END])
        rig.sleep(cycles)
        stop(rig)
        assert_sound(rig)
    stall(rig)
    stop(rig)
    assert_sound(rig)
