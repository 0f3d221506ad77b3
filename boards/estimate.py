"""The area and the highest clocks of a target, estimated from Yosys's netlist."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .. import cache, tools
from .bitstream import Bitstream
from .crossings import unsynchronised
from .design import CPU, TOP, design
from .netlist import Area, Netlist
from .rings import lut_names
from .timing import Graph, TimedPath, Timing
from .xilinx import delays
from .xilinx.yosys import synthesise


@dataclass(frozen=True)
class Estimate:
    total: Area
    blocks: dict[str, Area]
    paths: list[TimedPath]  # slowest first; none is inside the CPU
    cpu_path: TimedPath
    netlist: Path
    method: str
    unsynchronised: list[str]

    def paths_of(self, clock: str) -> list[TimedPath]:
        return [path for path in self.paths if path.clock == clock]


def estimate(target: Bitstream) -> Estimate:
    made = design(target)
    files = {name: text for name, text in made.files.items() if not name.endswith(".xdc")}
    cpu_files = {f"{CPU}.v": files.pop(f"{CPU}.v")}
    cpu = Netlist(synthesise(CPU, cpu_files))
    path = synthesise(TOP, files, black_boxes=cpu_files)
    with cache.progress("Estimating timing"):
        rest = Netlist(path)
        rest.assign_blocks(made.registers)
        timing = Timing(Graph(rest, delays, lut_names()))
        paths = timing.worst_paths()
        for cell in cpu.cells:
            cell.block = "cpu"
        cpu_path = Timing(Graph(cpu, delays)).worst_paths()[0]
    cells = rest.cells + cpu.cells
    blocks = sorted({cell.block for cell in cells})
    yosys = tools.version(tools.YOSYS).partition(" (")[0]
    method = (
        f"estimated, not placed or routed: {yosys} synth_xilinx, Artix-7 -1 cell delays, "
        f"{delays.ROUTE_BASE} + {delays.ROUTE_PER_DOUBLING} * log2(fan-out) ns a net, "
        f"{delays.CLOCK_UNCERTAINTY} ns of clock uncertainty; "
        "each clock is timed apart, and so is the CPU, whose ports count as registers"
    )
    areas = {block: Area.of(cell for cell in cells if cell.block == block) for block in blocks}
    return Estimate(Area.of(cells), areas, paths, cpu_path, path, method, unsynchronised(timing))
