"""Area and timing: the estimator on small designs, then whole builds against their budgets."""

import json
from functools import partial
from pathlib import Path

import pytest
from support.cases import ESTIMATED
from support.json_keys import lacking
from support.netlists import flip_flop, lut, netlist_of

from litesike.boards import rings
from litesike.boards.crossings import unsynchronised
from litesike.boards.design import CPU, design
from litesike.boards.estimate import estimate
from litesike.boards.netlist import Area, Netlist
from litesike.boards.timing import CROSSING, ENGINE, SYSTEM, Graph, Timing
from litesike.boards.xilinx import delays, flow, mmcm
from litesike.boards.xilinx.synthesis import neutral, synthesise, synthesised
from litesike.errors import LiteSikeError
from litesike.soc.builds import select
from litesike.soc.shipped import ROUTED
from litesike.soc.sizing import CPU_DSPS

LUT_SHARE = {"arty-a7-35": 0.9, "arty-a7-100": 0.8, "nexys-video": 0.8}
QUICKEST = "arty-a7-35"  # to synthesise


def worst_paths(netlist, delays):
    return Timing(Graph(netlist, delays)).worst_paths()


@pytest.mark.slow
def test_a_ripple_adder_across_an_element_fails():
    verilog = """module adder(input clk, input [749:0] x, y, output reg [749:0] sum);
        reg [749:0] a, b; always @(posedge clk) begin a <= x; b <= y; sum <= a + b; end endmodule"""
    netlist = Netlist(synthesise("adder", {"adder.v": verilog}).netlist)
    assert Area.of(netlist.cells) == Area(lut=750, ff=2250, dsp=0, bram36=0)
    assert 35 < worst_paths(netlist, delays)[0].mhz < 45


@pytest.mark.parametrize(("fanout", "route"), [(1, 0.8), (16, 1.2), (1024, 1.8)])
def test_routing_grows_with_fanout(tmp_path, fanout, route):
    loads = [("FDRE", {"C": [0], "D": [1]}, {"Q": [2 + n]}) for n in range(fanout)]
    netlist = netlist_of(tmp_path, ("FDRE", {"C": [0]}, {"Q": [1]}), *loads)
    assert worst_paths(netlist, delays)[0].ns == pytest.approx(0.456 + route + 0.1 + 0.2, abs=0.005)


def test_a_combinational_loop_is_refused(tmp_path):
    with pytest.raises(LiteSikeError, match="combinational loop"):
        worst_paths(
            netlist_of(tmp_path, ("LUT1", {"I0": [1]}, {"O": [2]}), ("LUT1", {"I0": [2]}, {"O": [1]})), delays
        )


def test_each_clock_is_timed_apart(tmp_path):
    system = flip_flop(0, 1), lut(2, 1), lut(3, 2), flip_flop(0, 4, D=3)
    engine = flip_flop(9, 5, D=4), flip_flop(9, 6, D=5), ("RAMB36E1", {"CLKARDCLK": [9]}, {})
    paths = worst_paths(netlist_of(tmp_path, *system, *engine), delays)
    found = {path.clock: (path.ns, path.cells) for path in paths}
    assert found == {
        SYSTEM: (2.61, "FDRE 2xLUT1 FDRE.D"),
        ENGINE: (2.95, "RAMB36E1's least period"),
        CROSSING: (1.56, "FDRE FDRE.D"),
    }


SECOND = flip_flop(9, 4, D=3)
CROSSINGS = {
    "two flip-flops": (True, flip_flop(9, 3, D=1), SECOND),
    "one flip-flop": (False, flip_flop(9, 3, D=1), lut(5, 3), flip_flop(9, 4, D=5)),
    "logic before them": (False, lut(2, 1), flip_flop(9, 3, D=2), SECOND),
    "a tap between them": (False, flip_flop(9, 3, D=1), SECOND, flip_flop(9, 5, D=3)),
    "into an enable": (False, flip_flop(9, 3, CE=1), SECOND),
    "and straight back": (False, flip_flop(9, 3, D=1), flip_flop(0, 4, D=3)),
    "into a memory": (False, ("RAM32M", {"WCLK": [9], "DIA": [1]}, {"DOA": [3]}), SECOND),
}


@pytest.mark.parametrize("crossing", CROSSINGS)
def test_a_crossing_needs_a_synchroniser(tmp_path, crossing):
    guarded, *cells = CROSSINGS[crossing]
    found = unsynchronised(Timing(Graph(netlist_of(tmp_path, flip_flop(0, 1), *cells), delays)))
    assert any(path.startswith("cell0 -> ") for path in found) != guarded


def test_luts_used_as_memory_count(tmp_path):
    kinds = "LUT6", "INV", "RAM64M", "SRL16E", "MUXF7", "RAMB18E1", "RAMB36E1"
    netlist = netlist_of(tmp_path, *((kind, {}, {}) for kind in kinds))
    assert Area.of(netlist.cells) == Area(lut=7, ff=0, dsp=0, bram36=1.5)


@pytest.mark.slow
@pytest.mark.parametrize(("board", "fit"), ESTIMATED)
def test_the_build_fits(board, fit):
    build = select(board, fit)
    found = estimate(synthesised(build).netlist, design(neutral(build)).registers, delays)
    engine, system = (next(p for p in found.paths if p.clock == clock) for clock in (ENGINE, SYSTEM))
    assert found.total.dsp == build.shape.dsps + CPU_DSPS <= build.board.dsps
    assert found.total.lut < LUT_SHARE[board] * build.board.luts
    assert found.total.bram36 < 0.9 * build.board.bram36
    assert mmcm.settings(build).engine_hz == build.engine_hz
    if build.own_clock.found != ROUTED:  # or else the router has the last word, below
        assert build.engine_hz / 1e6 <= engine.mhz, engine
    assert system.block == "cpu"
    assert found.unsynchronised == []


@pytest.mark.slow
@pytest.mark.parametrize(("board", "fit"), ESTIMATED)
def test_a_listed_clock_is_met(board, fit):
    target = select(board, fit)
    mhz, found = target.own_clock
    if found != ROUTED:
        pytest.skip("its clock is assumed")
    assert flow.route(target).signoff.faults(target.clock_mhz, mhz) == []


@pytest.fixture(scope="module")
def netlist():
    return Netlist(synthesised(select(QUICKEST)).netlist)


@pytest.mark.slow
def test_every_engine_dsp_uses_its_registers(netlist):
    dsps = [cell for cell in netlist.cells if cell.kind == "DSP48E1" and CPU not in cell.name]
    assert dsps and all(dsp.uses(register) for dsp in dsps for register in ("AREG", "BREG", "PREG"))


@pytest.mark.slow
def test_the_rings_survive_synthesis(netlist):
    cells = {cell.name: cell for cell in netlist.cells}

    def source(cell, port):
        return next(netlist.drivers[pin.net] for pin in cell.inputs if pin.port == port)

    for names, length in zip(rings.stage_names(), rings.LENGTHS, strict=True):
        loop = [source(cells[f"{names[0]}_sample"], "D")]
        while (earlier := source(loop[-1], "I0")) is not loop[0]:
            loop.append(earlier)
        assert length % 2 == 1
        assert [cell.parameters["INIT"] for cell in loop] == ["0111", *["01"] * (length - 1)]


@pytest.mark.slow
def test_the_report_with_vivados_figures(litesike, vivado, netlist):
    litesike = partial(litesike, board=QUICKEST)
    assert litesike("build")[0] == 0
    report = json.loads(litesike("report", "--json")[1])
    assert not lacking("report", report)
    assert (report["board"], report["clock_mhz"]) == (QUICKEST, 100)
    assert Path(report["netlist"]).is_file() and "estimated" in report["method"]
    assert report["fmax_mhz"] == pytest.approx(1000 / report["paths"][0]["ns"], abs=0.1)
    assert report["engine_fmax_mhz"] == pytest.approx(1000 / report["engine_paths"][0]["ns"], abs=0.1)
    assert report["engine_mhz"] == round(select(QUICKEST).engine_hz / 1e6, 2) and not report["routed"]
    assert report["lut"] == sum(block["lut"] for block in report["blocks"].values())
    assert report["dsp"] == Area.of(netlist.cells).dsp and report["blocks"]["cpu"]["dsp"] == CPU_DSPS
    assert report["vivado"]["lut"] == 11111 and report["vivado"]["current"]

    Path("build", QUICKEST, "litesike.v").write_text("module older; endmodule")
    status, out, _ = litesike("report", "--port", "no-such-port")
    assert status == 1
    assert all(part in out for part in ("keccak", "11,111", "an earlier version", "error = ", "no-such-port"))
