"""What the choice of an engine needs to know of a family of FPGAs. `boards.family` has the rest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..gateware.fp_alu.shape import TILE_18_17, TILE_24_17

LANES_CHIP = 84_000


class AreaModel(NamedTuple):
    """LUTs for any SoC, and then for each of these."""

    base: float
    queue: float
    slot_bit: float
    pair_bit: float  # the same again, for the instructions on pairs
    joined_bit: float  # and for each three lanes after the first
    tile: float
    table_bit: float  # that a lane looks up in each cycle
    lane_bit: float


@dataclass(frozen=True)
class Fabric:
    """Block RAM is counted in 36 kbits, of which a half is 512 words of 36 bits in every family."""

    name: str  # of its folder in boards/
    tile: int  # as in `Shape`
    flip_flops_a_lut: int
    luts: AreaModel
    most_lanes: int  # to `LANES_CHIP` LUTs, or on any smaller chip: each needs wires of its own across it
    engine_mhz: tuple[float, float]  # the most to expect with one level of adders in a cycle, and with two


SERIES7 = Fabric("xilinx", TILE_24_17, 2, AreaModel(4900, 620, 5, 5.2, 2.4, 43, 2.05, 1.2), 5, (200, 160))
ECP5 = Fabric("ecp5", TILE_18_17, 1, AreaModel(8000, 1000, 6, 0, 2.4, 65, 1.1, 1.2), 2, (125, 115))
