"""The engine's clock: what a user may ask for, and how it keeps step with the system's."""

from __future__ import annotations

from fractions import Fraction
from math import ceil

from ..errors import LiteSikeError

LEAST_MHZ, MOST_MHZ = 10, 200
# In system clocks. The CPU's pipeline has long stood still by the end of the shortest.
SHORTEST_BEAT, LONGEST_BEAT = 48, 1024


def engine_hertz(mhz: float) -> int:
    if not LEAST_MHZ <= mhz <= MOST_MHZ:
        raise LiteSikeError(f"the engine's clock is {LEAST_MHZ} to {MOST_MHZ} MHz, not {mhz:g}")
    return round(mhz * 10**6)


def beat_of(ratio: Fraction) -> int:
    """The engine's cycles in a beat (see gateware/beat.py), given its clock's rate over the system's."""
    if ratio.denominator > LONGEST_BEAT:
        raise ValueError(f"clocks in the ratio {ratio} take more than {LONGEST_BEAT} cycles to meet again")
    return ratio.numerator * ceil(SHORTEST_BEAT / ratio.denominator)
