"""The search for a board's engine."""

import re
from dataclasses import replace

import pytest

from litesike.api import Fp, Fp2, Integer, Prime
from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu import Shape
from litesike.soc import builds
from litesike.soc.boards import BOARDS
from litesike.soc.fits import USUAL
from litesike.soc.sizing import CPU_DSPS, Budget, candidates, estimated_cycles_a_product, estimated_luts

_X = -0xD201000000010000
BLS12_381 = (_X - 1) ** 2 * (_X**4 - _X**2 + 1) // 3 + _X


def test_more_dsps_buy_a_faster_engine_that_still_fits():
    costs = []
    for dsps in (60, 120, 240):
        best = candidates(Budget(luts=50_000, dsps=dsps, bram36=100), USUAL)[0]
        assert best.shape.dsps + CPU_DSPS <= dsps
        assert all(best.shape.takes(params.p) for params in USUAL)
        costs.append(estimated_cycles_a_product(best, USUAL))
    assert costs[0] > costs[1] > costs[2]


def test_a_board_that_is_too_small_is_named(monkeypatch):
    tiny = replace(BOARDS["basys3"], name="tiny", dsp_share=0.05)
    monkeypatch.setitem(BOARDS, "tiny", tiny)
    with pytest.raises(LiteSikeError, match="no engine for SIKEp434 fits the tiny"):
        builds.select("tiny", "p434")


def test_a_shape_whose_quotient_loop_cannot_close_is_refused():
    with pytest.raises(ValueError, match="z covers 5 cycles"):
        Shape(bits=434, z=190, limb=17, rows=2)


def test_limits_bound_the_engine_and_rename_the_build():
    usual = builds.select(fit="p434")
    assert builds.select(fit="p434", max_dsps=240, shape={"lanes": usual.shape.lanes}) == usual
    few, small = builds.select(fit="p434", max_dsps=70), builds.select(fit="p434", max_luts=15_000)
    assert 35 < few.shape.dsps + CPU_DSPS <= 70 and 12_000 < estimated_luts(small.shape) < 15_000
    chosen = builds.select(fit="p434", shape=" Lanes=2, rows=3,pairs=no").shape
    assert (chosen.lanes, chosen.rows, chosen.pairs) == (2, 3, False)
    assert len({usual.build, few.build, small.build}) == 3
    assert builds.select("nexys-video").shape.dsps > 2 * builds.select().shape.dsps


def test_a_fit_takes_all_of_its_primes_and_any_modulus_of_its_length():
    primes = [2**521 - 1, 2**255 - 19, USUAL[3].p]
    assert all(map(builds.select(fit=primes).takes, primes))
    assert builds.select(fit="2^521-1, 2^255-19,p751") == builds.select(fit=primes)
    for board in BOARDS.values():
        most = builds.most_bits(board)
        assert builds.select(board.name, fit_bits=most).takes(2**most - 2 ** (most // 2) + 1)
        with pytest.raises(LiteSikeError, match=f"{most} bits"):
            builds.select(board.name, fit_bits=most + 1)


@pytest.mark.parametrize("board", ["arty-a7-100", "arty-a7-35", "ulx3s-85"])
@pytest.mark.parametrize("p", [BLS12_381, 2**521 - 1, 2**127 - 1], ids=int.bit_length)
def test_a_fitted_engine_is_never_slower_than_the_default(board, p):
    def chain(x: Fp, y: Fp) -> Fp:
        return (x * y + x).square() * y

    def spread(x: Fp2, y: Fp2) -> tuple[Fp2, Fp2]:
        return x * y + x.square(), (x + y) * (x - y)

    def encoded(x: Fp) -> Integer:
        return x.encode()

    for kernel in map(Prime(p).kernel, (chain, spread, encoded)):
        fitted, usual = kernel.cost(board, p), kernel.cost(board)
        assert fitted.microseconds <= usual.microseconds == usual.latency / usual.engine_mhz
        assert fitted.period / fitted.engine_mhz <= usual.period / usual.engine_mhz


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--max-dsps 0", 2, "positive whole number"),
        ("--fit-bits 1", 2, "the length of a modulus"),
        ("--shape wheels=4", 2, "no 'wheels'; give NAME=VALUE for any of lanes, rows"),
        ("--shape lanes", 2, "lanes is one of 1, 2"),
        ("--shape lanes=yes", 2, "lanes is one of 1, 2"),
        ("--shape lanes=1,lanes=2", 2, "lanes twice"),
        ("--fit 7,", 2, "not an integer"),
        ("--max-dsps 12", 1, "the fewest are 36 DSPs"),
        ("--shape lanes=8,rows=3", 1, "of that shape .* keeps within 240 DSPs"),
        ("--board ulx3s-85 --shape pairs=yes", 1, "can have that shape"),
        ("--board arty-a7-35 --fit-bits 2048", 1, "takes 984 bits.* --board arty-a7-100 --fit-bits 2048"),
        ("--fit-bits 99999", 1, "2613 bits on the arty-a7-100"),
        ("--backend portable --max-luts 9", 2, "--max-luts is for the SoC"),
    ],
)
def test_a_limit_that_cannot_be_met_says_why(cli, options, status, cause):
    outcome = cli(f"sim {options}")
    assert outcome.status == status and re.search(cause, outcome.err), outcome.err
