"""The sign-off on netlists timed by hand; then the placer and the router, on a small design."""

import json
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, islice

import pytest
from support import small_board
from support.netlists import flip_flop, lut, netlist_of
from support.small_board import SMALL

from litesike.boards.layout import placer
from litesike.boards.layout.signoff import LaidWires, Signoff, sign_off
from litesike.boards.timing import ENGINE, SYSTEM, Graph
from litesike.boards.xilinx import delays, flow
from litesike.errors import LiteSikeError
from litesike.toolchain import cache

SYSTEM_NET, ENGINE_NET = 0, 9


def signed_off(folder, *cells, late=1.0, early=0.3, far=()):
    """Every wire has those delays. The cells numbered in `far` lie in another clock region."""
    netlist = netlist_of(folder, *cells)
    regions = {cell: int(number in far) for number, cell in enumerate(netlist.cells)}
    wires = LaidWires(delays, defaultdict(lambda: late), defaultdict(lambda: early), regions)
    return sign_off(Graph(netlist, delays), wires)


@pytest.mark.parametrize(("far", "skew"), [((), 0.07), ((1,), 0.07), ((2,), 0.2), ((0, 2), 0.07)])
def test_setup_has_jitter_and_the_skew_between_the_two_registers(tmp_path, far, skew):
    found = signed_off(tmp_path, flip_flop(SYSTEM_NET, 1), lut(2, 1), flip_flop(SYSTEM_NET, 3, D=2), far=far)
    ns = 0.456 + 1 + 0.124 + 1 - 0.14 + 0.1 + skew
    assert 1000 / found.highest_mhz(SYSTEM) == pytest.approx(ns, abs=0.005)
    assert found.faults(1000 / (ns + 0.01), 160) == []
    assert found.faults(1000 / (ns - 0.01), 160)[0].startswith("the system reaches")
    assert Signoff.from_json(found.to_json()) == found


@pytest.mark.parametrize(("early", "far", "slack"), [(0.1, (), 0.03), (0.05, (), -0.02), (0.1, (1,), -0.17)])
def test_a_quick_path_misses_its_hold_time(tmp_path, early, far, slack):
    cells = flip_flop(SYSTEM_NET, 1), flip_flop(SYSTEM_NET, 2, D=1)
    found = signed_off(tmp_path, *cells, early=early, far=far)
    assert found.hold_ns == pytest.approx(slack)
    assert found.faults(100, 100) == [f"D of cell1 misses its hold time by {-slack:.3f} ns"] * (slack < 0)


def test_a_crossing_bounds_both_clocks_and_needs_a_synchroniser(tmp_path):
    cells = flip_flop(SYSTEM_NET, 1), flip_flop(ENGINE_NET, 2, D=1)
    found = signed_off(tmp_path, *cells, late=9.514, early=0)
    assert found.highest_mhz(SYSTEM) == found.highest_mhz(ENGINE) == pytest.approx(100)
    assert found.faults(90, 90) == ["no synchroniser guards cell0 -> cell1"]


@pytest.fixture(scope="module")
def layout():
    with small_board.in_the_flow():
        return flow.layout(SMALL)


def test_the_route_meets_its_clocks_and_is_near_the_placers_model(layout):
    signoff = layout.routed().signoff
    assert signoff.faults(100, 155) == []
    placed = next(path for path in layout.placed_paths() if path.clock == ENGINE)
    assert placed.mhz == pytest.approx(signoff.highest_mhz(ENGINE), rel=0.15)


def test_wires_have_x_rays_capacitance_and_resistance(layout):
    """A long vertical wire passes 19 switch boxes, with 13 fF in each."""
    database = layout.database
    firsts = [0, *accumulate(len(database.wires(tile.type)) for tile in database.tiles)]
    metals = [metal for _, own in islice(database.nodes(firsts), 4000) for metal in own]
    assert max(attofarads for _, attofarads, _ in metals) >= 19 * 13_000
    assert max(ohms for *_, ohms in metals) < 5000


@pytest.mark.slow
def test_the_same_design_gets_the_same_layout(layout, monkeypatch, tmp_path):
    spots, routes, build = layout.spots, layout.routes, cache.build

    def afresh(kind, inputs, make, label=""):
        if not kind.endswith("-result"):
            return build(kind, inputs, make, label)
        make(tmp_path)
        return tmp_path

    monkeypatch.setattr(cache, "build", afresh)
    with small_board.in_the_flow():
        again = flow.layout(SMALL)
    assert (again.spots, again.routes) == (spots, routes)


@pytest.mark.slow
@pytest.mark.parametrize(("sites", "complaint"), [("blocks", "block RAMs"), ("slices", "does not fit")])
def test_a_design_that_is_too_large_is_refused(layout, sites, complaint):
    floor = layout.slices.floor()
    small = replace(floor, **{sites: getattr(floor, sites)[:: {"blocks": 20, "slices": 31}[sites]]})
    with pytest.raises(LiteSikeError, match=f"^Placing it failed: .*{complaint}"):
        placer.place(layout.slices.problem, small, layout.goals, placer.Effort(), "Placing it")


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["two clocks in a slice", "a gap in a route"])
def test_nextpnr_refuses_a_wrong_layout(layout, tmp_path, fault):
    wrong = layout.wiring.layout(layout.routes)
    if fault == "a gap in a route":
        next(pips for _, pips in map(wrong["routes"].get, wrong["timed"]) if len(pips) == 9).pop()
    else:
        clocks, bels = layout.goals.graph.clocks, wrong["bels"]
        flops = [cell for cell in clocks if bels[cell.name].endswith(".AFF")]
        beside = {bel[:-3] for bel in bels.values() if bel.endswith(".BFF")}
        one = next(cell for cell in flops if bels[cell.name][:-3] in beside)
        other = next(cell for cell in flops if clocks[cell] != clocks[one])
        bels[one.name], bels[other.name] = bels[other.name], bels[one.name]
    (tmp_path / "layout.json").write_text(json.dumps(wrong))
    with pytest.raises(LiteSikeError, match="nextpnr refuses the (routes|placement)"):
        layout.source.write(tmp_path / "layout.json", "")


def test_the_report_of_a_routed_design(layout, litesike, monkeypatch):
    monkeypatch.setattr("litesike.drivers.device.select", lambda board, fit: SMALL)
    monkeypatch.setattr("litesike.boards.design.design", small_board.design)
    with small_board.in_the_flow():
        report = json.loads(litesike("report", "--toolchain", "open", "--json")[1])
        placed, estimated = litesike("report", "--placed")[1], litesike("report")[1]
    routed = layout.routed()
    assert report["routed"] and report["netlist"] == str(routed.netlist)
    assert report["engine_fmax_mhz"] == pytest.approx(routed.signoff.highest_mhz(ENGINE), abs=0.1)
    assert report["engine_mhz"] <= report["engine_fmax_mhz"] != report["estimate"]["engine_fmax_mhz"]
    assert "Placed highest" in placed and "placed, not routed" in placed
    assert "Estimated highest: {fmax_mhz} MHz".format(**report["estimate"]) in estimated
