"""A noise source of free-running ring oscillators. Each family builds them from its own LUTs."""

from __future__ import annotations

from functools import reduce
from operator import xor

from litex.gen import LiteXModule
from migen import Cat, If, Signal

LENGTHS = (3, 5, 7, 9) * 2  # inverting stages in each ring
SAMPLE_CYCLES = 64


def stage_names() -> list[list[str]]:
    """The nets of each ring, in order. The LUT that drives net N is called N_lut."""
    return [[f"ring{ring}_{stage}" for stage in range(length)] for ring, length in enumerate(LENGTHS)]


def lut_names() -> set[str]:
    return {f"{net}_lut" for ring in stage_names() for net in ring}


class Rings(LiteXModule):
    """Samples every ring on every clock, and gives the parity of `SAMPLE_CYCLES` such samples as one `bit`.

    The rings stand still unless `enable`, so that they add no noise to a power trace.
    """

    def __init__(self) -> None:
        self.enable, self.valid, self.bit = Signal(), Signal(), Signal()

        parity, cycle = Signal(), Signal(max=SAMPLE_CYCLES)
        samples = [self._synchronised(self._ring(names), names[0]) for names in stage_names()]
        self.sync += [
            cycle.eq(cycle + 1),
            parity.eq(reduce(xor, samples, parity)),
            self.valid.eq(cycle == SAMPLE_CYCLES - 1),
            If(cycle == SAMPLE_CYCLES - 1, self.bit.eq(parity), parity.eq(0)),
            If(~self.enable, Cat(cycle, parity, self.valid, self.bit).eq(0)),
        ]

    def _ring(self, names: list[str]) -> Signal:
        """The first of those nets, which `enable` gates."""
        raise NotImplementedError

    def _synchronised(self, net: Signal, name: str) -> Signal:
        """`net` after two flip-flops, called `name`_sample and `name`_settle."""
        raise NotImplementedError
