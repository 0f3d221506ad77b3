"""What the choice of an engine needs to know of a family of FPGAs. `boards.family` has the rest."""

from __future__ import annotations

from dataclasses import dataclass

from ..gateware.fp_alu.shape import TILE_18_17, TILE_24_17


@dataclass(frozen=True)
class Fabric:
    """Block RAM is counted in 36 kbits, of which a half is 512 words of 36 bits in every family."""

    name: str  # of its folder in boards/
    tile: int  # as in `Shape`
    flip_flops_a_lut: int
    lut_ram_words: int  # that can be read without a clock, and without a multiplexer
    # The area model, in LUTs: for any SoC, then for each queue, bit of a slot, tile, and bit of a lane.
    luts: tuple[float, float, float, float, float]
    engine_mhz: tuple[float, float]  # shallow and deep, the most that clocks.py assumes for an engine


SERIES7 = Fabric("xilinx", TILE_24_17, 2, 64, luts=(5500, 830, 4, 41, 1.6), engine_mhz=(100, 1200 / 8.25))
ECP5 = Fabric("ecp5", TILE_18_17, 1, 16, luts=(8300, 1250, 7, 94, 1.5), engine_mhz=(60, 600 / 8))
