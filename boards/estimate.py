"""The area and the highest clocks of a target, estimated from Yosys's netlist."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..soc.builds import Hardware
from ..toolchain import cache, tools
from .crossings import unsynchronised
from .design import design
from .netlist import Area, Netlist
from .rings import lut_names
from .timing import Graph, TimedPath, Timing
from .xilinx import delays
from .xilinx.synthesis import neutral, synthesised


@dataclass(frozen=True)
class Estimate:
    total: Area
    blocks: dict[str, Area]
    paths: list[TimedPath]  # slowest first
    netlist: Path
    method: str
    unsynchronised: list[str]

    def paths_of(self, clock: str) -> list[TimedPath]:
        return [path for path in self.paths if path.clock == clock]


def estimate(target: Hardware) -> Estimate:
    path = synthesised(target).netlist
    with cache.progress("Estimating timing"):
        netlist = Netlist(path)
        netlist.assign_blocks(design(neutral(target)).registers)
        timing = Timing(Graph(netlist, delays, lut_names()))
        paths = timing.worst_paths()
    blocks = sorted({cell.block for cell in netlist.cells})
    areas = {block: Area.of(cell for cell in netlist.cells if cell.block == block) for block in blocks}
    method = (
        f"estimated, not placed or routed: {synthesiser()}, Artix-7 -1 cell delays, "
        f"{delays.ROUTE_BASE} + {delays.ROUTE_PER_DOUBLING} * log2(fan-out) ns a net, "
        f"{delays.CLOCK_UNCERTAINTY} ns of clock uncertainty"
    )
    return Estimate(Area.of(netlist.cells), areas, paths, path, method, unsynchronised(timing))


def synthesiser() -> str:
    return f"{tools.version(tools.YOSYS).partition(' (')[0]} synth_xilinx"
