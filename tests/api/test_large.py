"""Kernels that outgrow the scratch slots, and programs that outgrow the store."""

import itertools
import math
import random
from runpy import run_path

import pytest
from support.soc import PROGRAMS

from litesike.api import Bit, Fp, Fp2, Integer, LiteSikeError, Prime, for_bits
from litesike.drivers import Target

P = 2**127 - 1
FOLDER = PROGRAMS / "own" / "large"


def hoard(x, count):
    """x · x² ⋯ x^count, with every power held at once."""
    powers = list(itertools.accumulate([x] * count, type(x).__mul__))
    return list(itertools.accumulate(reversed(powers), type(x).__mul__))[-1]


def triangle(n):
    return n * (n + 1) // 2


@pytest.mark.parametrize(
    ("count", "calls"), [(40, 1), (110, 1), pytest.param(280, 3, marks=pytest.mark.slow)]
)
def test_spare_arguments_reach_spilled_values_at_no_cost(run, count, calls):
    def powers(x: Fp) -> Fp:
        return hoard(x, count)

    assert run(F := Prime(P), powers, 3, times=2) == pow(3, triangle(count) ** 2, P)
    cost = F.kernel(powers).cost()
    assert (cost.instructions, cost.calls) == (2 * count - 2, calls)
    assert F.usage().spilled == count - 1 - 32


@pytest.mark.parametrize("simulated", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_kernel_with_no_spare_argument_is_split_even_between_a_test_and_its_use(run, simulated):
    def chosen(x: Fp, y: Fp, flag: Bit) -> Fp:
        powers = list(itertools.accumulate([x] * 45, Fp.__mul__))
        total = powers[-1]
        for power in reversed(powers):
            total = flag.select(total * power, total + y) + x
        return total

    F = Prime(P)
    for flag in (False, True):
        total = pow(3, 45, P)
        for n in range(45, 0, -1):
            total = (total * 3**n if flag else total + 5) + 3
        assert run(F, chosen, 3, 5, flag, simulated=simulated) == total % P
    assert F.kernel(chosen).cost().calls > 1


def test_a_loop_may_hold_more_than_the_scratch_slots(run):
    def rotated(x: Fp, y: Fp, k: Integer) -> Fp:
        def step(state, bit):
            return [bit.select(a * y, a + x) for a in (*state[1:], state[0])]

        return sum(for_bits(k, 4, step, list(itertools.accumulate([x] * 40, Fp.__mul__)))[::3])

    state = [3**n for n in range(1, 41)]
    for bit in (1, 0, 1, 1):
        state = [a * 7 if bit else a + 3 for a in (*state[1:], state[0])]
    assert run(Prime(P), rotated, 3, 7, 0b1011) == sum(state[::3]) % P


def test_a_batch_inverse_of_sixteen(run):
    Batch = tuple[(Fp2,) * 16]

    def inverses(batch: Batch) -> tuple[Batch, Bit]:
        products = list(itertools.accumulate(batch, Fp2.__mul__))
        over, found = products[-1].inverse(), []
        for x, before in zip(batch[:0:-1], products[-2::-1], strict=True):
            found.append(over * before)
            over *= x
        return (over, *found[::-1]), over.is_zero()

    F, rng = Prime(P), random.Random(0)
    batch = [(rng.randrange(P), rng.randrange(P)) for _ in range(16)]
    found, _ = run(F, inverses, batch)
    assert all(F(*x) * F(*y) == 1 for x, y in zip(batch, found, strict=True))
    assert F.usage().spilled


def test_operands_and_spills_must_fit_the_slots_together(run):
    def crowded(wide: tuple[(Fp2,) * 32], more: tuple[(Fp2,) * 32]) -> Fp:
        return hoard(wide[0].re, 250)

    with pytest.raises(LiteSikeError, match="cannot hold both crowded's operands and what it spills"):
        run(Prime(P), crowded, [1] * 32, [1] * 32)


def test_a_hot_kernel_has_the_same_value_and_a_shorter_period(run):
    Four = tuple[Fp2, Fp2, Fp2, Fp2]

    def mixed(x, y, z, t):
        a, b, c, d = x + y, x - y, z + t, z - t
        return a + c, b + d, a - c, b - d

    def images(both: tuple[Four, Four], by: Four) -> tuple[Four, Four]:
        return tuple(tuple(x.square() for x in mixed(*map(Fp2.__mul__, mixed(*one), by))) for one in both)

    plain, F = Prime(P).kernel(images), Prime(P)
    assert F.hot_kernel(images).cost().period < plain.cost().period
    first, second, by = ([(n, n + 1) for n in range(at, at + 4)] for at in (1, 5, 9))
    assert run(F, images, (first, second), by) == plain((first, second), by)


def test_a_full_store_is_seen_and_overlays_mend_it():
    names = run_path(str(FOLDER / "large.py"))
    usage = names["F"].usage()
    assert (usage.overlays, usage.kernels["square_1001"]) == ({"even": 1000, "odd": 1001}, 1001)
    assert usage.store == usage.resident + 1001

    F = Prime(P)
    for name in ("spill", "square_1000", "square_1001"):
        F.kernel(names[name])
    with pytest.raises(LiteSikeError, match="need 20[5-9][0-9] of 2048 instructions.*`overlay`"):
        F.header()


def test_bad_overlays_and_macros_are_refused():
    def same(x: Fp) -> Fp:
        return x

    F = Prime(7)
    F.overlay("one", kernel := F.kernel(same))
    for mistake, cause in (
        (lambda: F.overlay("two", kernel), "in the overlay one already"),
        (lambda: F.overlay("a b"), "cannot name an overlay"),
        (lambda: F.overlay("two", same), "not a kernel of this Prime"),
        (lambda: Prime(11).overlay("two", kernel), "not a kernel of this Prime"),
        (lambda: F.define(count=-1), "an int from 0"),
        (lambda: F.define(field_words=1), "cannot name a macro"),
    ):
        with pytest.raises(LiteSikeError, match=cause):
            mistake()


def test_firmware_swaps_overlays_spills_on_two_queues_and_moves_bytes():
    def hoarded(x, y):
        return math.prod(x * y**n for n in range(1, 41))

    with Target(firmware=FOLDER).start() as program:
        reply = program.request("go")
    wanted = {
        "x": hoarded(4, 5) % P,
        "split": (hoarded(10, 7) + 175) % P,
        "power": pow(3, 2**4001, P),
        "last": 9,
        "less": P - 1,
        "long": 0,
    }
    assert {name: int.from_bytes(reply.data(name, 16), "little") for name in wanted} == wanted
    assert [reply.number(f"{name}_taken") for name in ("p", "less", "long")] == [0, 1, 0]
    assert reply["fault"] == "a slot was given more bytes than it holds"
