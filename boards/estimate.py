"""The area and the highest clocks of a design, estimated from Yosys's netlist."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..toolchain import cache
from .crossings import unsynchronised
from .netlist import Area, Netlist
from .rings import lut_names
from .timing import Delays, Graph, TimedPath, Timing


@dataclass(frozen=True)
class Estimate:
    total: Area
    blocks: dict[str, Area]
    paths: list[TimedPath]  # slowest first
    netlist: Path
    unsynchronised: list[str]
    block_of: dict[str, str]  # by cell


def estimate(path: Path, registers: Mapping[str, str], delays: Delays) -> Estimate:
    """`registers` is a design's, and `delays` its family's."""
    with cache.progress("Estimating timing"):
        netlist = Netlist(path)
        netlist.assign_blocks(registers)
        timing = Timing(Graph(netlist, delays, lut_names()))
        paths = timing.worst_paths()
    block_of = {cell.name: cell.block for cell in netlist.cells}
    blocks = sorted(set(block_of.values()))
    areas = {block: Area.of(cell for cell in netlist.cells if cell.block == block) for block in blocks}
    return Estimate(Area.of(netlist.cells), areas, paths, path, unsynchronised(timing), block_of)
