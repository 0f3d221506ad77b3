"""A row of DSP-sized multipliers: one wide operand that stands still, times one digit a cycle."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from migen import C, Cat, ClockSignal, If, Instance, Module, Replicate, Signal

from .heap import Term

# Adds one tile to a module, from its limb, digit, bias, load and product, in that order.
Primitive = Callable[[Module, Signal, Signal, int, Any, Signal], None]
VendorDsp = bool | Primitive  # True is the DSP48E1, and False leaves the multipliers to inference

_REGISTERS = {
    **{f"{name}REG": "1" for name in ("A", "ACASC", "B", "BCASC", "P")},
    **{f"{name}REG": "0" for name in ("AD", "C", "D", "M")},
    **{f"{name}REG": "0" for name in ("ALUMODE", "CARRYIN", "CARRYINSEL", "INMODE", "OPMODE")},
}
_TIED_LOW = {
    "ACIN": 30,
    "BCIN": 18,
    "PCIN": 48,
    "D": 25,
    "ALUMODE": 4,
    "INMODE": 5,
    "CARRYINSEL": 3,
    **dict.fromkeys(("CARRYIN", "CARRYCASCIN", "MULTSIGNIN"), 1),
    **{f"CE{name}": 1 for name in ("A1", "B1", "AD", "ALUMODE", "C", "CARRYIN", "CTRL", "D", "INMODE", "M")},
    **{f"RST{name}": 1 for name in ("A", "ALLCARRYIN", "ALUMODE", "B", "C", "CTRL", "D", "INMODE", "M", "P")},
}


def _span(value: Any) -> tuple[int, int]:
    size = 1 << len(value)
    return (-size // 2, size // 2 - 1) if value.signed else (0, size - 1)


def extended(value: Any, width: int) -> Any:
    return (
        Cat(value, Replicate(value[-1] if value.signed else 0, width - len(value)))
        if width > len(value)
        else value
    )


class TileRow(Module):
    """`terms` = Σ (limb · digit + bias), two cycles after `digit`.

    Each limb comes with its weight, a constant bias that must keep its product from going negative, and the
    signal on which it is taken.
    """

    def __init__(
        self, limbs: list[tuple[Signal, int, int, Any]], digit: Signal, vendor_dsp: VendorDsp
    ) -> None:
        self.terms: list[Term] = []
        if not vendor_dsp:
            held_digit = Signal.like(digit, name="digit", reset_less=True)
            self.sync += held_digit.eq(digit)
        for limb, weight, bias, load in limbs:
            most = max(x * y + bias for x in _span(limb) for y in _span(digit))
            product = Signal(most.bit_length(), name="tile", reset_less=True)
            self.terms.append(Term(product, weight))
            if callable(vendor_dsp):
                vendor_dsp(self, limb, digit, bias, load, product)
            elif vendor_dsp:
                self._dsp48e1(limb, digit, bias, load, product)
            else:
                held = Signal.like(limb, name="limb", reset_less=True)
                self.sync += If(load, held.eq(limb))
                self.sync += product.eq(held * held_digit + bias if bias else held * held_digit)

    def _dsp48e1(self, limb: Signal, digit: Signal, bias: int, load: Any, product: Signal) -> None:
        """The same three registers, inside the DSP (AMD UG479). Inference would spend the second on
        the multiplier's output, and leave the slow post-adder in front of our adder tree."""
        # A signed limb goes to the top of its port, or else its sign would drive every pin above it.
        wide_digit = len(digit) + (not digit.signed) > 18
        raised = limb.signed * ((18 if wide_digit else 25) - len(limb))
        held = Cat(C(0, raised), limb) if raised else limb
        a, enable_a, b, enable_b = (digit, 1, held, load) if wide_digit else (held, load, digit, 1)
        p = Signal(48, name="dsp")
        self.comb += product.eq(p[raised:])
        self.specials += Instance(
            "DSP48E1",
            *(Instance.Parameter(name, Instance.PreformattedParam(n)) for name, n in _REGISTERS.items()),
            *(Instance.Input(name, C(0, width)) for name, width in _TIED_LOW.items()),
            p_USE_MULT="MULTIPLY",
            i_CLK=ClockSignal(),
            i_OPMODE=C(0b011_01_01, 7),  # P = A · B + C
            i_A=Cat(extended(a, 25), C(0, 5)),
            i_B=extended(b, 18),
            i_C=C(bias << raised, 48),
            i_CEA2=enable_a,
            i_CEB2=enable_b,
            i_CEP=1,
            o_P=p,
        )
