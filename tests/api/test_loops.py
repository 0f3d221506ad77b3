"""Loops, repeated calls, and random formulas that mix every construct."""

import math
import random

import pytest
from support.formulas import Pair, random_formula

from litesike.api import Bit, Fp, Fp2, Integer, LiteSikeError, Prime, for_bits, repeat

P = 2**89 - 1


def test_bits_come_in_the_order_asked_for(run):
    def numbers(k: Integer) -> tuple[Fp, Fp, Fp]:
        def step(total, bit):
            return 2 * total + bit.select(1, 0)

        by_index = repeat(12, lambda total: step(total, k.bit()), 0)
        return for_bits(k, 12, step, 0), for_bits(k, 12, step, 0, lowest_first=True), by_index

    assert run(Prime(P), numbers, 0b101_110100000101) == (0b110100000101, 0b101000001011, 0b101000001011)


@pytest.mark.parametrize("times", [0, 1, 2, 1024, 2500])
def test_a_loop_of_any_length(run, times):
    def fibonacci(start: Pair) -> Pair:
        return repeat(times, lambda pair: Pair(pair.high, pair.low + pair.high), start)

    low, high = 0, 1
    for _ in range(times):
        low, high = high, (low + high) % P
    assert run(Prime(P), fibonacci, (0, 1)) == Pair(low, high)


def test_loops_nest(run):
    def continued(x: Fp, k: Integer, negate: Bit) -> Fp:
        return for_bits(k, 3, lambda s, bit: 1 / s + bit.select(negate.select(-x, x), 1), x)

    expected = 5
    for term in (-5, -5, 1):
        expected = (pow(expected, -1, P) + term) % P
    assert run(Prime(P), continued, 5, 0b110, True) == expected


def ladder(pair: Pair, k: Integer) -> Pair:
    return Pair(pair.low * k.bit().select(pair.high, 1), pair.high.square())


def ladder_with_a_loop(pair: Pair, k: Integer) -> Pair:
    bit = k.bit()
    return Pair(pair.low * bit.select(pair.high, 1), repeat(1, Fp.square, pair.high))


def ladder_ungrouped(low: Fp, high: Fp, k: Integer) -> tuple[Fp, Fp]:
    return ladder(Pair(low, high), k)


def test_a_repeated_call_feeds_its_outputs_back(run):
    F = Prime(P)
    assert run(F, ladder, (1, 3), 3**50, times=80) == (pow(3, 3**50, P), pow(3, 2**80, P))
    assert run(F, ladder_with_a_loop, (1, 3), 11, times=4) == (3**11, 3**16)
    assert run(F, ladder_ungrouped, 1, 3, 11, times=4) == (3**11, 3**16)


def test_what_cannot_be_repeated_is_refused():
    def shuffled(k: Integer, low: Fp, high: Fp) -> tuple[Fp, Fp]:
        return low, high

    F = Prime(P)
    for times in (0, -1, 2.0, 1000):
        with pytest.raises(LiteSikeError, match="can run from 1 to"):
            F.model().call(F.kernel(ladder), (1, 3), 1, times=times)
    with pytest.raises(LiteSikeError, match="the types of its first inputs"):
        F.model().call(F.kernel(shuffled), 1, 2, 3, times=2)


def test_an_inverse_is_shared_and_an_unused_loop_is_dropped():
    def one(x: Fp2, z: Fp2) -> Fp2:
        x.sqrt()
        return x / z

    def two(x: Fp2, z: Fp2) -> tuple[Fp2, Fp2]:
        return x / z, (x + 1) / z

    costs = [Prime(P).kernel(formula).cost() for formula in (one, two)]
    assert costs[0].calls == costs[1].calls == 3
    assert costs[1].products - costs[0].products < 6


def test_many_values_are_ordered_to_fit(run):
    def spread(x: Fp, y: Fp) -> Fp:
        """Every term is on the longest path, so the fastest orders start them all at once."""
        terms = [(x + m) * (y + n) for m in range(8) for n in range(10)]
        while len(terms) > 1:
            terms = [*terms[2:], terms[0] * terms[1]]
        return terms[0]

    expected = math.prod((50 + m) * (70 + n) for m in range(8) for n in range(10))
    assert run(Prime(P), spread, 50, 70) == expected % P


def test_kernels_take_turns_in_a_store_too_small_for_both(engine):
    F = Prime(P)

    def chain(squarings):
        def unrolled(x: Fp) -> Fp:
            for _ in range(squarings):
                x = x.square() + squarings
            return x

        return F.kernel(unrolled)

    running, (one, two, long) = engine(F), map(chain, (3, 400, 700))
    for kernel, loads in ((one, 1), (two, 2), (one, 2), (long, 3), (one, 4), (long, 4)):
        assert running.call(kernel, 2).value == kernel(2)
        assert running._loader.loads == loads


@pytest.mark.parametrize(
    "seeds, simulated",
    [
        (range(25), False),
        pytest.param(range(25, 500), False, marks=pytest.mark.slow),
        pytest.param(range(12), True, marks=pytest.mark.slow),
    ],
)
def test_random_formulas_run_as_they_do_on_integers(run, seeds, simulated):
    for seed in seeds:
        rng = random.Random(seed)
        p, board = rng.choice([5, 2**255 - 19, 2**372 * 3**239 - 1]), rng.choice([None, "arty-a7-35"])
        operands = (rng.randrange(p), p - 1), rng.randrange(2), rng.getrandbits(8)
        run(Prime(p), random_formula(seed), *operands, board=board, simulated=simulated, times=1 + seed % 2)
