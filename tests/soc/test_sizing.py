"""The search for a board's engine."""

from dataclasses import replace

import pytest

from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu import Shape
from litesike.soc import builds
from litesike.soc.boards import BOARDS
from litesike.soc.fits import USUAL
from litesike.soc.sizing import CPU_DSPS, Budget, candidates, estimated_cycles_a_product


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
