"""The walks' strategies on an engine, from what its kernels cost there."""

from __future__ import annotations

from typing import NamedTuple

from ...gateware.fp_alu import Shape
from ...kernels.field import Residues
from ...kernels.ir.modulus import Modulus
from ...kernels.library import Library
from ...kernels.routine import compile_routine
from . import variants
from .params import CompressedSet, ParameterSet
from .strategy import optimal_strategy, stack_depth

MAX_STACK_DEPTH = 20  # what the KEM's workspace has slots for; only a very dear multiplication wants more
_COMPRESSED_STACK_DEPTH = 13
_CROWDED = 1.25  # the time that overlapping calls take at best, in occupancies
_UNFILLED = 0.5  # of the rest of a multiplication's period, the share that no evaluation fills
_LEAST_GAIN = 1.15  # by which a second ladder must promise to shorten the first descent


class _Cost(NamedTuple):
    period: float
    occupancy: float


class Tuner:
    def __init__(self, params: ParameterSet, kernels: Library, shape: Shape) -> None:
        self._params, self._modulus = params, Modulus(Residues(params.p), shape)
        self._formulas = {formula.__name__: formula for formula in kernels.formulas}

    def _cost(self, name: str) -> _Cost:
        part = compile_routine(self._formulas[name], self._modulus, False, None).busiest
        return _Cost(part.period(self._modulus.timing), part.occupancy(self._modulus.timing))

    def _on_start(self, name: str) -> _Cost:
        quicker = f"{name}_on_start"
        holds = self._params.start_curve == variants.START_CURVE and quicker in self._formulas
        return self._cost(quicker if holds else name)

    def strategy(self, prime: int, walks: int = 1, first: int = 0) -> tuple[int, ...]:
        """For one of so many `walks` that share the engine. It multiplies at least `first` times at first.

        An evaluation costs its occupancy. A multiplication costs more, since each waits for the last.
        """
        params, compressed = self._params, isinstance(self._params, CompressedSet)
        period, multiply = self._cost("double" if prime == 2 else "triple")
        evaluate = self._cost("evaluate4" if prime == 2 else "evaluate3").occupancy
        if not compressed:  # which has other work for the gaps
            multiply += _UNFILLED * max(0, period / walks - _CROWDED * multiply)
        leaves, multiply = (params.e2 // 2, 2 * multiply) if prime == 2 else (params.e3, multiply)
        while True:
            times = max(first, optimal_strategy(leaves, multiply, evaluate)[0])
            below, above = (optimal_strategy(n, multiply, evaluate) for n in (leaves - times, times))
            best = times, *below, *above
            if stack_depth(best) <= (_COMPRESSED_STACK_DEPTH if compressed else MAX_STACK_DEPTH):
                return best
            evaluate *= 1.1

    @property
    def strategies(self) -> dict[int, tuple[int, ...]]:
        """For the primes 2 and 3. Encapsulation's two walks take turns."""
        return {2: self.strategy(2, walks=2), 3: self.strategy(3)}

    def again(self, table_bits: int) -> tuple[tuple[int, ...], int]:
        """The re-encryption's strategy, and how many of its first doublings a second ladder saves, if any.

        That ladder and the rest of the first descent run beside the whole ladder, and had best end with it.
        """
        bits, untabled = self._params.e2, self._params.e2 - table_bits
        tabled, step, double = self._cost("table_step"), *map(self._on_start, ("ladder_step", "double"))
        strategy = self.strategy(2, first=int(bits // 2 * double.period / (tabled.period + double.period)))
        skipped = 2 * strategy[0]

        def cost(ladder: int, doublings: int) -> _Cost:
            parts = zip(tabled, step, double, strict=True)
            return _Cost(*((ladder - untabled) * t + untabled * s + doublings * d for t, s, d in parts))

        whole, short = cost(bits, 0), cost(bits - skipped, bits - skipped)
        together = max(whole.period, short.period, _CROWDED * (whole.occupancy + short.occupancy))
        if skipped <= table_bits and _LEAST_GAIN * together < cost(bits, bits).period:
            return strategy, skipped
        return self.strategy(2), 0
