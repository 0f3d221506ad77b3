"""The engine's clock: what each build gets, and what a user may ask for."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from math import ceil
from typing import NamedTuple

from ..errors import LiteSikeError
from ..gateware.fp_alu.shape import TILE_18_17, Shape
from .chips import Chip, chip_of

LEAST_MHZ, MOST_MHZ = 10, 160  # against any system clock, these stay within the crossing's 16 to 1
# In system clocks. The CPU's pipeline has long stood still by the end of the shortest.
SHORTEST_BEAT, LONGEST_BEAT = 48, 1024

ROUTED, PLACED, ASSUMED = "routed", "placed", "assumed"


class Clock(NamedTuple):
    mhz: float
    found: str  # docs/timing.md has the rule for each way


_series7 = partial(Shape, quotient_cycles=4)
_tabled = partial(_series7, tables=True)
_ecp5 = partial(_series7, limb=18, tile=TILE_18_17)

# By chip and engine. Each rate is the VCO's over its divider.
CLOCKS: dict[tuple[str, Shape], Clock] = {
    ("xc7a35t", _tabled(434, 216, limb=24, rows=3)): Clock(1200 / 8.5, ROUTED),
    ("xc7a35t", _tabled(503, 250, limb=17, rows=2, ports=1, queues=4)): Clock(1200 / 8.375, ROUTED),
    ("xc7a35t", _tabled(610, 305, limb=17, rows=2, ports=1)): Clock(1200 / 8.375, ROUTED),
    ("xc7a35t", _tabled(751, 372, limb=24, rows=2, ports=1)): Clock(1200 / 8.125, ROUTED),
    ("xc7a35t", _series7(751, 216, limb=17, rows=1, ports=1, queues=4)): Clock(1200 / 7.875, ROUTED),
    ("xc7a100t", _tabled(434, 216, limb=24, rows=3, lanes=4, queues=4)): Clock(1200 / 11, ROUTED),
    ("xc7a100t", _tabled(503, 250, limb=17, rows=2, lanes=3, queues=4)): Clock(1200 / 9.875, ROUTED),
    ("xc7a100t", _tabled(610, 305, limb=17, rows=2, lanes=3, queues=4)): Clock(1200 / 10.375, ROUTED),
    ("xc7a100t", _tabled(751, 372, limb=24, rows=3, lanes=2, queues=4)): Clock(1200 / 10.375, ROUTED),
    ("xc7a100t", _tabled(751, 216, limb=24, rows=3, lanes=2, queues=4)): Clock(1200 / 11.125, ROUTED),
    ("xc7a100t", _series7(326, 309, limb=17, rows=2, lanes=5, queues=4)): Clock(1200 / 11, PLACED),
    ("xc7a100t", _series7(505, 488, limb=17, rows=2, lanes=3, queues=4)): Clock(1200 / 11.125, PLACED),
    ("xc7a100t", _tabled(669, 652, limb=24, rows=2, lanes=4, queues=4)): Clock(1200 / 11.75, PLACED),
    ("LFE5U-85F", _ecp5(434, 216, rows=3)): Clock(750 / 9, ROUTED),
    ("LFE5U-85F", _ecp5(503, 250, rows=2, queues=4)): Clock(750 / 10, ROUTED),
    ("LFE5U-85F", _ecp5(610, 305, rows=2, ports=1)): Clock(750 / 9, ROUTED),
    ("LFE5U-85F", _ecp5(751, 372, rows=1, ports=1)): Clock(750 / 9, ROUTED),
    ("LFE5U-85F", _ecp5(751, 216, rows=1, ports=1, queues=4)): Clock(750 / 10, ROUTED),
}


def engine_clock(chip: Chip, shape: Shape) -> Clock:
    """Any other engine is assumed as slow as its chip's slowest routed one, or else its family's."""
    if listed := CLOCKS.get((chip.name, shape)):
        return listed
    routed = [(name, clock.mhz) for (name, _), clock in CLOCKS.items() if clock.found == ROUTED]
    of_chip = [mhz for name, mhz in routed if name == chip.name]
    of_family = [mhz for name, mhz in routed if chip_of(name).fabric == chip.fabric]
    return Clock(min(chip.fabric.engine_mhz[shape.deep], *(of_chip or of_family)), ASSUMED)


def engine_hertz(mhz: float) -> int:
    if not LEAST_MHZ <= mhz <= MOST_MHZ:
        raise LiteSikeError(f"the engine's clock is {LEAST_MHZ} to {MOST_MHZ} MHz, not {mhz:g}")
    return round(mhz * 10**6)


def beat_of(ratio: Fraction) -> int:
    """The engine's cycles in a beat (see gateware/beat.py), given its clock's rate over the system's."""
    if ratio.denominator > LONGEST_BEAT:
        raise ValueError(f"clocks in the ratio {ratio} take more than {LONGEST_BEAT} cycles to meet again")
    return ratio.numerator * ceil(SHORTEST_BEAT / ratio.denominator)
