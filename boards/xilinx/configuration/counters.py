"""The MMCM's registers, as fields of Project X-Ray's database.

The counters, the lock detector and the loop filter follow AMD's XAPP888. What that leaves out follows
Vivado's bitstreams, as F4PGA's 7-series mapping records them: two reserved fields, the power register, the
counters that are not used, and the edge bit of a fractional counter.
"""

from __future__ import annotations

from ..mmcm import EIGHTHS

Fields = dict[str, int]

# The charge pump's current and the filter's resistor at the default bandwidth, from each multiplier on.
_FILTER = {
    2: (4, 15), 3: (5, 11), 4: (7, 7), 5: (13, 7), 6: (14, 11), 7: (14, 13), 8: (15, 3), 9: (14, 5),
    10: (15, 5), 11: (15, 9), 12: (13, 1), 13: (15, 9), 17: (15, 5), 19: (12, 1), 22: (5, 12), 26: (3, 4),
    42: (2, 8), 47: (7, 1), 49: (4, 12), 53: (6, 1), 55: (5, 6), 58: (2, 4), 62: (4, 10), 63: (3, 12),
}  # fmt: skip
_LOCK_DELAYS = (
    6,
    6,
    8,
    11,
    14,
    17,
    19,
    22,
    25,
    28,
    31,
)  # from a multiplier of 1; the last holds from there on
_LOCK_SATURATION, _UNLOCK_COUNT = 1001, 1
_POWER_WHOLE, _POWER_FRACTIONAL = 0x0100, 0x9900
_TIME_MASK = 63  # 64 is written as 0

# A fractional counter times its falling edge in the spare fields of another.
_LENDERS = {"CLKOUT0": "CLKOUT5", "CLKFBOUT": "CLKOUT6"}


def fields(divide: int, multiply: float, outputs: tuple[float, float]) -> Fields:
    """`outputs` are the dividers of CLKOUT0 and CLKOUT1. Every phase is 0, and every duty cycle a half."""
    used = {"CLKFBOUT": multiply, "CLKOUT0": outputs[0], "CLKOUT1": outputs[1]}
    found = _whole(divide, "DIVCLK_DIVCLK", "DIVCLK_DIVCLK")
    for unused in ("CLKOUT2", "CLKOUT3", "CLKOUT4", *_LENDERS.values()):
        found |= _whole(
            1, f"{unused}_CLKOUT1", f"{unused}_CLKOUT2" + "_FRACTIONAL" * (unused in _LENDERS.values())
        )
    for name, divider in used.items():
        found |= _whole(int(divider), f"{name}_CLKOUT1", f"{name}_CLKOUT2")
        found |= _fraction(name, divider) if divider % 1 else {}
        found[f"{name}_CLKOUT1_OUTPUT_ENABLE"] = 1
    fractional = any(divider % 1 for divider in used.values())
    return found | {
        "LKTABLE": _lock(int(multiply)),
        "TABLE": _filter(int(multiply)),
        "POWER_REG_POWER_REG_POWER_REG": _POWER_FRACTIONAL if fractional else _POWER_WHOLE,
        "FILTREG1_RESERVED": 8,
        "LOCKREG3_RESERVED": 1,
    }


def _whole(divider: int, first: str, second: str) -> Fields:
    """A counter in its two registers. An odd one stays high for another half of the VCO's period."""
    if divider == 1:
        return {f"{first}_HIGH_TIME": 1, f"{first}_LOW_TIME": 1, f"{second}_NO_COUNT": 1}
    high = divider // 2
    times = {f"{first}_HIGH_TIME": high & _TIME_MASK, f"{first}_LOW_TIME": (divider - high) & _TIME_MASK}
    return times | {f"{second}_EDGE": divider % 2}


def _fraction(name: str, divider: float) -> Fields:
    """What changes when a counter also counts eighths of the VCO's period."""
    half, beyond = divmod(round(EIGHTHS * divider), 2 * EIGHTHS)  # whole periods in each half; eighths left
    lender = f"{_LENDERS[name]}_CLKOUT2_FRACTIONAL"
    return {
        f"{name}_CLKOUT1_HIGH_TIME": half - (beyond <= 8),
        f"{name}_CLKOUT1_LOW_TIME": half - (beyond <= 9),
        f"{name}_CLKOUT2_FRAC_EN": 1,
        f"{name}_CLKOUT2_FRAC": beyond % EIGHTHS,
        f"{name}_CLKOUT2_FRAC_WF_R": beyond <= 8,
        f"{lender}_FRAC_WF_F": 2 <= beyond <= 9 or divider == 2.125,
        f"{lender}_PHASE_MUX_F": beyond // 2,
    }


def _lock(multiply: int) -> int:
    delay = _LOCK_DELAYS[min(multiply, len(_LOCK_DELAYS)) - 1]
    count = min(max(25 * (400 // multiply), 250), 1000)
    return delay << 35 | delay << 30 | count << 20 | _LOCK_SATURATION << 10 | _UNLOCK_COUNT


def _filter(multiply: int) -> int:
    pump, resistor = _FILTER[max(first for first in _FILTER if first <= multiply)]
    return pump << 6 | resistor << 2
