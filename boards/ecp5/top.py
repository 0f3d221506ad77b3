"""The SoC on an ECP5 board: its clocks, its primitives and its pins' constraints."""

from __future__ import annotations

from collections.abc import Iterable
from math import ceil
from typing import Any

from litex.build.generic_platform import Drive, IOStandard, Misc
from litex.soc.cores.clock import ECP5PLL

from ...soc.board import Wiring
from ...soc.builds import Hardware
from ...soc.clocks import SHORTEST_BEAT
from ...soc.core import LiteSikeSoC
from ..reset import Domains
from ..wiring import released, request, wired
from .primitives import RingOscillators, mult18x18d

ENGINE_OUTPUT = "CLKOS"
# By the VCO's MHz, the preferred first. The router aims at this divider of the engine's clock, and `flow`
# raises it if it must. Only 600 gives a system of 40 MHz.
LEAST_DIVIDERS = {750: 6, 600: 5}
_LEAST_COMPARED_MHZ = 10


def vcos(oscillator_mhz: float, clock_mhz: int) -> list[int]:
    """The rates of the VCO that the oscillator leads to exactly, and that give the system's clock."""
    divides = range(1, int(oscillator_mhz / _LEAST_COMPARED_MHZ) + 1)
    return [
        vco
        for vco in LEAST_DIVIDERS
        if vco % clock_mhz == 0 and any((vco * divide / oscillator_mhz).is_integer() for divide in divides)
    ]


def divider(vco: int, engine_hz: int) -> int:
    """The least that keeps the engine within a kilohertz of `engine_hz`, or below it."""
    return max(LEAST_DIVIDERS[vco], ceil(vco * 1e6 / (engine_hz + 1000)))


def vco_mhz(target: Hardware) -> int:
    return vcos(target.board.wiring.oscillator_mhz, target.clock_mhz)[0]


class ClockAndReset(Domains):
    """The beat holds for any divider of the engine's clock."""

    def __init__(self, platform: Any, target: Hardware) -> None:
        wiring, clock_mhz = target.board.wiring, target.clock_mhz
        self.pll = pll = ECP5PLL()
        vco = vco_mhz(target)
        beat = vco // clock_mhz * ceil(SHORTEST_BEAT / LEAST_DIVIDERS[vco])
        super().__init__(pll.locked, released(platform, wiring), beat)
        # The loop then closes at the oscillator's rate, and never through the engine's divider.
        pll.vco_freq_range, pll.clkfb_div_range = (vco * 1e6,) * 2, (1, 2)
        pll.register_clkin(request(platform, wiring.oscillator), wiring.oscillator_mhz * 1e6)
        for domain, mhz in ((self.cd_sys, clock_mhz), (self.cd_engine, vco / LEAST_DIVIDERS[vco])):
            pll.create_clkout(domain, mhz * 1e6, margin=1e-9, with_reset=False)


def top(target: Hardware) -> LiteSikeSoC:
    return wired(target, ClockAndReset, RingOscillators, mult18x18d)


def lpf(ports: Iterable[Any], wiring: Wiring) -> str:
    """The pins, from LiteX's resolved signals. nextpnr derives the PLL's clocks from the oscillator's."""
    lines = [f'FREQUENCY PORT "{wiring.oscillator}" {wiring.oscillator_mhz:g} MHZ;']
    for name, (pin,), others, _ in ports:
        settings = [f"IO_TYPE={other.name}" for other in others if isinstance(other, IOStandard)]
        settings += [f"DRIVE={other.strength}" for other in others if isinstance(other, Drive)]
        settings += [other.misc for other in others if isinstance(other, Misc)]
        lines += [f'LOCATE COMP "{name}" SITE "{pin}";', f'IOBUF PORT "{name}" {" ".join(settings)};']
    return "\n".join(lines) + "\n"
