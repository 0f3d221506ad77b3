"""The Arty's two clocks, and its memories, as Vivado is given them."""

import re
from dataclasses import replace
from fractions import Fraction

import pytest
from support.cases import ESTIMATED

from litesike.bench import figures
from litesike.boards.design import design
from litesike.boards.xilinx import mmcm
from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu.isa import MOST_RATIO
from litesike.soc.builds import CLOCKS_MHZ, engine_clock, select
from litesike.soc.clocks import LEAST_MHZ, LONGEST_BEAT, MOST_MHZ, SHORTEST_BEAT
from litesike.soc.memory_map import MOST_BANK_WORDS, banks
from litesike.soc.shipped import ASSUMED, SHIPPED


@pytest.mark.parametrize("clock_mhz", CLOCKS_MHZ)
def test_the_mmcm_comes_close_from_below_within_its_limits(target, clock_mhz):
    for mhz in range(LEAST_MHZ, min(MOST_MHZ, MOST_RATIO * clock_mhz) + 1):
        found = mmcm.settings(replace(target, clock_mhz=clock_mhz, engine_mhz=mhz))
        assert 600 <= found.vco_mhz <= 1200 and found.vco_mhz == clock_mhz * found.system_divide
        assert 2 <= found.engine_divide <= 128 and (8 * found.engine_divide).is_integer()
        assert 0.96 * mhz < found.engine_hz / 1e6 <= mhz + 0.01
        beat = found.beat * Fraction(found.engine_divide) / found.system_divide
        assert beat.denominator == 1 and SHORTEST_BEAT <= beat <= LONGEST_BEAT
        assert (
            found.least_engine_mhz <= mhz and found.beat * clock_mhz / found.least_engine_mhz <= LONGEST_BEAT
        )


@pytest.mark.parametrize("oscillator_mhz", [12, 24, 48, 60, 75, 100, 150])
def test_the_vco_is_in_range_by_the_period_that_vivado_is_given(oscillator_mhz):
    found = mmcm.feedbacks(oscillator_mhz)
    assert found
    for divide, multiply in found.values():
        period = Fraction(f"{1000 / oscillator_mhz:.3f}")
        assert 600 <= 1000 / period * Fraction(multiply) / divide <= 1200


def test_the_simulator_has_the_rate_that_the_mmcm_makes():
    for build in (select(*choice) for choice in ESTIMATED):
        assert mmcm.settings(build).engine_hz == build.engine_hz


def test_a_clock_belongs_to_a_chip_and_an_engine():
    assert select("basys3").engine_hz == select("arty-a7-35").engine_hz
    assert select("arty-a7-35", "SIKEp503-r1").engine_hz == select("arty-a7-35", "SIKEp503").engine_hz
    build = select("arty-a7-100")
    unlisted = engine_clock(build.board, replace(build.shape, z=217))
    assert unlisted == (
        select("arty-a7-100", "SIKEp503").own_clock.mhz,
        ASSUMED,
    )
    slowest = min(clock.mhz for board, _, clock in SHIPPED if board == build.board.name)
    assert engine_clock(build.board, replace(build.shape, lanes=4)) == (slowest, ASSUMED)
    assert (
        select(fit_bits=2048).own_clock.mhz
        <= figures.load()["sizing"]["`--fit-bits 2048`"]["engine_fmax_mhz"]
    )


def test_another_engine_clock_has_a_project_of_its_own(target):
    assert replace(target, engine_mhz=87.5).name == "arty-a7-35-engine-87.5mhz"
    with pytest.raises(LiteSikeError, match="engine's clock is 10 to 200 MHz, not 400"):
        replace(target, engine_mhz=400)


def test_a_slow_system_holds_its_engine_to_what_the_crossing_allows(target):
    slow = replace(target, clock_mhz=10)
    assert slow.engine_hz == 160_000_000 < target.engine_hz
    with pytest.raises(LiteSikeError, match="at 10 MHz, the engine's clock is at most 160 MHz, not 161"):
        replace(slow, engine_mhz=161)


def test_crossings_are_bounded_by_the_faster_period_and_never_cut(target):
    xdc = design(target).files["litesike.xdc"]
    bounds = re.findall(
        r"set_max_delay -datapath_only -from \[get_clocks (\w+)\] -to \[get_clocks (\w+)\] (.*)", xdc
    )
    period = f"{1e9 / target.engine_hz:.3f}"
    assert sorted(bounds) == [("engine", "system", period), ("system", "engine", period)]
    assert "set_clock_groups" not in xdc and not re.search("set_false_path.*get_clocks", xdc)


def test_each_memory_has_a_form_that_vivado_infers(target):
    """One that is read without a clock asks for LUTs. No port is write-first: Vivado refuses two such."""
    verilog = design(target).files["litesike.v"]
    memories = re.findall(r"(?:\(\* (.*) \*\)\s*)?reg \[\d+:0\] (\w+)\[0:\d+\];", verilog)
    unclocked = set(re.findall(r"assign \w+ = (\w+)\[\w+\];", verilog)) & {name for _, name in memories}
    assert {re.sub(r"_\d+$", "", name) for name in unclocked} == {
        "counts",
        "multiples",
    }  # so do write-first reads
    for attribute, name in memories:
        assert (attribute == 'ram_style = "distributed"') == (
            name in unclocked or name.startswith("crossing")
        )


def test_no_bank_of_main_memory_is_too_deep():
    assert [bank.words for bank in banks(224 * 1024)] == [MOST_BANK_WORDS] * 3 + [8192]
