"""The ring oscillators, built from 7-series LUTs."""

from __future__ import annotations

from migen import ClockSignal, Constant, Instance, Signal

from ..rings import Rings

_KEEP = ("dont_touch", "true")
_NAND, _NOT = Constant(0b0111, 4), Constant(0b01, 2)


class RingOscillators(Rings):
    def _ring(self, names: list[str]) -> Signal:
        nets = [Signal(name_override=name, attr={_KEEP}) for name in names]
        for stage, (name, net) in enumerate(zip(names, nets, strict=True)):
            kind, logic = (
                ("LUT1", {"p_INIT": _NOT}) if stage else ("LUT2", {"p_INIT": _NAND, "i_I1": self.enable})
            )
            self.specials += Instance(
                kind, name=f"{name}_lut", attr={_KEEP}, i_I0=nets[stage - 1], o_O=net, **logic
            )
        return nets[0]

    def _synchronised(self, net: Signal, name: str) -> Signal:
        for stage in ("sample", "settle"):
            net, source = Signal(), net
            ports = {"i_C": ClockSignal(), "i_CE": 1, "i_R": 0, "i_D": source, "o_Q": net}
            self.specials += Instance("FDRE", name=f"{name}_{stage}", attr={("async_reg", "true")}, **ports)
        return net
