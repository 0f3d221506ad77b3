"""A multiplier lane as Yosys maps it, simulated on Yosys's own models of the primitives."""

import shutil
import subprocess
from pathlib import Path

import pytest
from migen import ClockDomain
from migen.fhdl.verilog import convert
from support.lane import LaneUnderTest, inputs, products

from litesike.boards.xilinx.synthesis import synthesise
from litesike.gateware.fp_alu import Shape
from litesike.sim.verilate import FLAGS
from litesike.soc.builds import select
from litesike.toolchain import cache, tools

NARROW = [
    Shape(bits=200, z=180, limb=24, rows=2),
    Shape(bits=112, z=100, limb=17, rows=1, pairs=True, tables=True),
]
REAL = [select(board).shape for board in ("arty-a7-35", "arty-a7-100")] + [select(fit="SIKEp434").shape]
SHAPES = [*NARROW, *REAL]


def lane_verilog(shape):
    top = LaneUnderTest(shape, vendor_dsp=True)
    top.clock_domains.cd_sys = ClockDomain("sys", reset_less=True)
    return convert(top, {top.cd_sys.clk, top.stimulus, top.response}, name="lane").main_source


def gate_level(shape):
    netlist = synthesise("lane", {"lane.v": lane_verilog(shape)}).netlist
    # The memories stay modules. Split into bits, the 35T's tables take Verilator more than 23 GB.
    script = (
        "read_json netlist.json; delete =A:blackbox; read_verilog -defer +/xilinx/cells_sim.v; "
        "hierarchy -top lane; proc; setattr -set keep_hierarchy 1 t:*RAM*; flatten; opt -purge; "
        "splitnets lane; write_verilog -noattr gates.v"
    )

    harness = Path(__file__).with_name("clocked.cpp")

    def make(folder):
        for source in (netlist, harness):
            shutil.copy(source, folder)
        tools.run(tools.YOSYS, "-q", "-p", script, cwd=folder)
        tools.verilate(folder, "lane", [*FLAGS, "gates.v", harness.name], optimise=False)

    return cache.build("gates", [netlist, harness, script], make) / "lane"


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_netlist_multiplies(shape):
    cycles, expected = products(shape)
    size_in, size_out = (4 * -(-bits // 32) for bits in (sum(inputs(shape).values()), shape.width))
    stimulus = b"".join(cycle.to_bytes(size_in, "little") for cycle in cycles)
    response = subprocess.run([gate_level(shape)], input=stimulus, capture_output=True, check=True).stdout
    for cycle, product in expected.items():
        assert int.from_bytes(response[cycle * size_out :][:size_out], "little") == product, cycle
