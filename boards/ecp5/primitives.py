"""The multiplier tile and the ring oscillators, from the ECP5's primitives."""

from __future__ import annotations

from typing import Any

from migen import C, Cat, ClockSignal, Instance, Module, Signal

from ...errors import LiteSikeError
from ...gateware.fp_alu.tiles import extended
from ...gateware.vendor import Needs
from ..rings import Rings

_KEEP = ("keep", "true")
_NAND, _NOT = C(0x7777, 16), C(0x5555, 16)  # of inputs A and B


def mult18x18d(module: Module, limb: Signal, digit: Signal, bias: int, load: Any, product: Signal) -> None:
    """A tile, with its operands' registers inside the multiplier, where Yosys would infer none.

    The product's is in the fabric. The multiplier has no adder for the bias, and the open tools cannot
    choose its output register's clock enable, which matters once `load` is among the enables.
    """
    if max(len(limb), len(digit)) > 18:
        raise LiteSikeError("this engine's shape is for a DSP48E1, and too wide for an ECP5's multipliers")
    module.specials += Needs("MULT18X18D")
    p = Signal(36, name="dsp")
    buses = {"A": extended(limb, 18), "B": extended(digit, 18), "C": C(0, 18)}
    module.specials += Instance(
        "MULT18X18D",
        *(Instance.Input(f"{name}{i}", bus[i]) for name, bus in buses.items() for i in range(18)),
        *(Instance.Output(f"P{i}", p[i]) for i in range(len(p))),
        p_REG_INPUTA_CLK="CLK0",
        p_REG_INPUTA_CE="CE1",
        p_REG_INPUTB_CLK="CLK0",
        p_REG_INPUTB_CE="CE0",
        i_CLK0=ClockSignal(),
        i_CE0=1,
        i_CE1=load,
        i_RST0=0,
        i_SIGNEDA=int(limb.signed),
        i_SIGNEDB=int(digit.signed),
        i_SOURCEA=0,
        i_SOURCEB=0,
    )
    low = (bias & -bias).bit_length() - 1
    module.sync += product.eq(Cat(p[:low], Cat(p[low:], p[-1], p[-1]) + (bias >> low)) if bias else p)


class RingOscillators(Rings):
    def _ring(self, names: list[str]) -> Signal:
        nets = [Signal(name_override=name, attr={_KEEP}) for name in names]
        for stage, (name, net) in enumerate(zip(names, nets, strict=True)):
            logic = {"p_INIT": _NOT, "i_B": 0} if stage else {"p_INIT": _NAND, "i_B": self.enable}
            self.specials += Instance(
                "LUT4", name=f"{name}_lut", attr={_KEEP}, i_A=nets[stage - 1], i_C=0, i_D=0, o_Z=net, **logic
            )
        return nets[0]

    def _synchronised(self, net: Signal, name: str) -> Signal:
        for stage in ("sample", "settle"):
            net, source = Signal(), net
            ports = {"i_CLK": ClockSignal(), "i_LSR": 0, "i_DI": source, "o_Q": net}
            self.specials += Instance("TRELLIS_FF", name=f"{name}_{stage}", attr={_KEEP}, **ports)
        return net
