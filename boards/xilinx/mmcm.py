"""The settings of the one MMCM that makes both clocks from the board's oscillator (AMD UG472)."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from math import ceil

from ...soc import clocks
from ...soc.builds import Hardware

NAME = "mmcm"
EIGHTHS = 8  # the first output alone divides by fractions, so it is the engine's

_VCO_MHZ = range(600, 1200 + 1, 100)
_LEAST_COMPARED_MHZ, _MOST_MULTIPLY = 10, 64
_MOST_DIVIDE = 128
_NEAR_HZ = 10_000  # so that a rate may be given as it is printed, to two decimals


@dataclass(frozen=True)
class Settings:
    vco_mhz: int
    system_divide: int
    engine_divide: float

    @property
    def engine_hz(self) -> int:
        return round(self.vco_mhz * 10**6 / self.engine_divide)

    @property
    def beat(self) -> int:
        """Engine cycles that last a whole number of the system's, whatever `engine_divide` is changed to."""
        return EIGHTHS * self.system_divide * self._rounds

    @property
    def least_engine_mhz(self) -> float:
        """How far the engine may be slowed afterwards, before its beat is too long."""
        return max(clocks.LEAST_MHZ, self.vco_mhz * EIGHTHS * self._rounds / clocks.LONGEST_BEAT)

    @property
    def _rounds(self) -> int:
        """In a beat. The clocks meet after `EIGHTHS * engine_divide` of the system's cycles, which is too
        soon if a slow VCO gives a fast engine."""
        needed = ceil(clocks.SHORTEST_BEAT / (EIGHTHS * self.vco_mhz / clocks.MOST_MHZ))
        return needed if needed * EIGHTHS * self.engine_divide <= clocks.LONGEST_BEAT else 1


def period_ns(oscillator_mhz: float) -> float:
    """To the picosecond, as Vivado takes it."""
    return round(1000 / oscillator_mhz, 3)


def feedbacks(oscillator_mhz: float) -> dict[int, tuple[int, float]]:
    """The input's divider and the feedback's multiplier, for each rate that the VCO can have exactly.

    Vivado works that rate out from the rounded period, and refuses one that is a hair outside the range.
    """
    found: dict[int, tuple[int, float]] = {}
    for vco, divide in product(_VCO_MHZ, range(1, int(oscillator_mhz / _LEAST_COMPARED_MHZ) + 1)):
        multiply = vco * divide / oscillator_mhz
        in_range = _VCO_MHZ[0] <= 1000 * multiply / (divide * period_ns(oscillator_mhz)) <= _VCO_MHZ[-1]
        if (EIGHTHS * multiply).is_integer() and 2 <= multiply <= _MOST_MULTIPLY and in_range:
            found.setdefault(vco, (divide, multiply))
    return found


def settings(target: Hardware) -> Settings:
    """The system's clock is exact. The engine's is the highest that is not above the one asked for."""
    options = [
        Settings(
            vco,
            vco // target.clock_mhz,
            ceil(EIGHTHS * vco * 10**6 / (target.engine_hz + _NEAR_HZ)) / EIGHTHS,
        )
        for vco in feedbacks(target.board.wiring.oscillator_mhz)
        if vco % target.clock_mhz == 0
    ]
    possible = (option for option in options if option.engine_divide <= _MOST_DIVIDE)
    return max(possible, key=lambda option: (option.engine_hz, option.vco_mhz))
