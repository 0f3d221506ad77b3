"""The engine on a clock of its own, at every kind of ratio and phase."""

import random

import pytest
from support.cases import slow
from support.engine_rig import SMALL, Rig

from litesike.gateware.fp_alu import isa
from litesike.gateware.fp_alu.isa import MOST_RATIO, Base, Fault, Op, Transfer
from litesike.kernels.schedule.clock import FETCH, LINGER

RATIOS = [(1, 1), (21, 20), (20, 21), (2, 1), (2, 5), (37, 10), (MOST_RATIO, 1), (1, MOST_RATIO)]
CLOCKS = [slow(None), *((*ratio, phase) for ratio in RATIOS for phase in (0, 130))]
FIRST, SECOND = (isa.OPERAND.pack(base=Base.ARGUMENT, offset=n) for n in range(2))
ACCUMULATE = isa.INSTRUCTION.pack(op=Op.ADD.code, d=FIRST, a=FIRST, b=SECOND)


@pytest.fixture(params=CLOCKS, ids=str)
def rig(request):
    with Rig(SMALL, request.param) as rig:
        rig.load_kernels([ACCUMULATE])
        yield rig


def assert_blank_and_sound(rig):
    assert not rig.faults() and rig.read("room") == 0x2020 and rig.read("transfer_room") == isa.QUEUE_DEPTH
    assert rig.store(16, 4) == [0] * 4
    rig.load(16, [3, 4])
    rig.after(0, isa.TRANSFER_QUEUE, ticket=2)  # the counts have started again
    rig.call(0, 1, [16])
    assert rig.store(16, 2) == [7, 4]


def keep_both_sides_busy(rig):
    rig.load(16, [-1] * 4)
    for queue in (0, 1) * 4:
        rig.call(0, 1, [16 + 2 * queue], queue, more=999)
    for kind in (Transfer.LOAD, Transfer.STORE) * 4:
        rig.transfer(kind, 100, SMALL.words, count=4)


def test_long_transfers_lose_no_word(rig):
    rng = random.Random(1)
    values = [rng.getrandbits(SMALL.width - 1) for _ in range(64)]
    rig.load(100, values)
    rig.place([0] * 64 * SMALL.words)
    assert rig.store(100, 64) == values


def test_a_queue_kept_full_by_its_room_loses_no_call(rig):
    rig.load(16, [0, 1])
    left = 200
    while left:
        for _ in range(min(left, rig.read("room") & 0xFF)):
            rig.call(0, 1, [16], more=9)
            left -= 1
    assert rig.store(16, 1) == [2000] and not rig.faults()


def test_it_is_busy_from_a_push_until_the_work_is_done_and_counted(rig):
    rig.load(16, [0, 1])
    counted = set()
    for pause in range(20):
        rig.sleep(pause)
        before = rig.read("profile_busy")
        rig.call(0, 1, [16])
        rig.wait()
        counted.add(rig.read("profile_busy") - before)
        assert rig.store(16, 1) == [pause + 1]
    assert counted == {FETCH + isa.Timing.add_latency + LINGER}  # as on the system's clock


def test_a_store_has_reached_memory_when_transferring_falls(rig):
    for value in range(1, 9):
        rig.load(16, [value << 32 * (SMALL.words - 1)])
        rig.place([0] * SMALL.words)
        rig.transfer(Transfer.STORE, 16, SMALL.words)
        while rig.status("transferring"):
            pass
        assert rig.memory(SMALL.words) >> 32 * (SMALL.words - 1) == value


@pytest.mark.parametrize("way", ["wipe", "two wipes", "reset", "long reset"])
def test_a_wipe_or_a_reset_at_any_moment_leaves_nothing_behind(rig, way):
    for moment in (0, 1, 7, 30, 111):
        keep_both_sides_busy(rig)
        rig.sleep(moment)
        if way.endswith("reset"):
            rig.reset(1 if way == "reset" else 63)
        else:
            rig.write(wipe=1)
        if way == "two wipes":
            rig.sleep(moment)
            rig.write(wipe=1)
        assert_blank_and_sound(rig)


FAULTS = {
    Fault.OPCODE: lambda rig: rig.call(1, 1, queue=1),  # found on the engine's side
    Fault.BUS: lambda rig: rig.transfer(Transfer.LOAD, 0, 1, address=1 << 30),  # and on the system's
}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_fault_on_either_side_halts_both(rig, fault):
    for _ in range(20):
        rig.call(0, 1, [16], more=999)
    rig.after(isa.TRANSFER_QUEUE, 1, ticket=0)
    FAULTS[fault](rig)
    before = rig.read("profile_busy")
    assert rig.faults() == {fault}
    assert rig.read("profile_busy") - before < 1000
    assert rig.read("room") == 0x2020 and not rig.status("transferring")
    rig.wipe()
    assert_blank_and_sound(rig)
