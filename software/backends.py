"""The software back ends: a processor, and the techniques that it can run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import UsageError
from ..kernels.primes import trailing_zeros
from . import aarch64, cortex_m4, neon, portable, processors, rv32
from .arithmetic import Arithmetic, Technique
from .processors import Processor


def _is_balanced(p: int) -> bool:
    """Whether p + 1 is a large power of two times about as large a number, as most techniques need."""
    return 400 < p.bit_length() <= 1000 and 0.45 < trailing_zeros(p + 1) / p.bit_length() < 0.55


@dataclass(frozen=True)
class Backend:
    """`fastest` is its default technique for the primes that every technique takes."""

    name: str
    processor: Processor
    own: Mapping[str, Technique]
    fastest: str

    @property
    def techniques(self) -> dict[str, Technique]:
        """Its own, and then those in C."""
        return {**self.own, **portable.techniques(self.processor.word)}

    def check(self, technique: str | None) -> None:
        if technique is not None and technique not in self.techniques:
            known = ", ".join(self.techniques)
            raise UsageError(f"{self.name} has no technique {technique!r}; it has {known}")

    def techniques_for(self, p: int) -> list[str]:
        return [
            name for name in self.techniques if _is_balanced(p) or name.startswith(portable.FOR_ANY_PRIME)
        ]

    def best(self, p: int) -> str:
        return self.fastest if _is_balanced(p) else f"c-redundant-{self.processor.word}"

    def arithmetic(self, p: int, technique: str | None = None) -> Arithmetic:
        self.check(technique)
        if technique and technique not in self.techniques_for(p):
            raise UsageError(f"{technique} takes only primes like SIKE's; {self.best(p)} takes any")
        return self.techniques[technique or self.best(p)](p)


BACKENDS = {
    backend.name: backend
    for backend in (
        Backend("portable", processors.HOST, {}, f"c-redundant-{processors.HOST.word}"),
        Backend("cortex-m4", processors.CORTEX_M4, cortex_m4.TECHNIQUES, "karatsuba"),
        Backend("armv7-neon", processors.ARMV7, neon.TECHNIQUES, "neon-karatsuba-2"),
        # On a Cortex-A72 a product holds the multiplier for 7 cycles, so the fewest products win. The
        # reductions tie, and rows take fewer instructions.
        Backend("aarch64", processors.AARCH64, aarch64.TECHNIQUES, "karatsuba2-scanning"),
        Backend("aarch64-mixed", processors.AARCH64, aarch64.MIXED_TECHNIQUES, "mixed-karatsuba"),
        Backend("rv32im", processors.RV32IM, rv32.TECHNIQUES, "reduced-radix"),
    )
}
