"""The SoC on a 7-series board: its clocks and its primitives."""

from __future__ import annotations

from typing import Any

from migen import Instance, Signal

from ...soc.builds import Hardware
from ...soc.core import LiteSikeSoC
from ..reset import Domains
from ..wiring import released, request, wired
from . import mmcm
from .rings import RingOscillators


class ClockAndReset(Domains):
    def __init__(self, platform: Any, target: Hardware) -> None:
        wiring, settings = target.board.wiring, mmcm.settings(target)
        divide, multiply = mmcm.feedbacks(wiring.oscillator_mhz)[settings.vco_mhz]
        oscillator = pins = request(platform, wiring.oscillator)
        if hasattr(pins, "p"):
            oscillator = Signal()
            self.specials += Instance("IBUFDS", i_I=pins.p, i_IB=pins.n, o_O=oscillator)

        feedback, locking, engine, system = Signal(), Signal(), Signal(), Signal()
        super().__init__(locking, released(platform, wiring), settings.beat)
        self.specials += Instance(
            "MMCME2_BASE",
            *(
                Instance.Parameter(name, Instance.PreformattedParam(str(value)))
                for name, value in {
                    "CLKIN1_PERIOD": mmcm.period_ns(wiring.oscillator_mhz),
                    "CLKFBOUT_MULT_F": multiply,
                    "DIVCLK_DIVIDE": divide,
                    "CLKOUT0_DIVIDE_F": settings.engine_divide,
                    "CLKOUT1_DIVIDE": settings.system_divide,
                }.items()
            ),
            name=mmcm.NAME,
            i_CLKIN1=oscillator,
            i_CLKFBIN=feedback,
            i_RST=0,
            i_PWRDWN=0,
            o_CLKFBOUT=feedback,
            o_CLKOUT0=engine,
            o_CLKOUT1=system,
            o_LOCKED=locking,
        )
        for output, domain in ((engine, self.cd_engine), (system, self.cd_sys)):
            self.specials += Instance("BUFG", i_I=output, o_O=domain.clk)


def top(target: Hardware) -> LiteSikeSoC:
    return wired(target, ClockAndReset, RingOscillators, dsp=True)
