"""What a technique makes for a prime: the routines of field.h, and the form of their elements."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..kernels.primes import trailing_zeros
from .lowering.calls import HEADROOM


@dataclass(frozen=True)
class Layout:
    """An element is `limbs` machine words of `word` bits, each worth `limb_bits`."""

    word: int
    limb_bits: int
    limbs: int

    @staticmethod
    def of(p: int, word: int, limb_bits: int | None = None) -> Layout:
        """The fewest limbs that leave field.h's room above `p`."""
        limb_bits = limb_bits or word
        return Layout(word, limb_bits, -(-(HEADROOM * p).bit_length() // limb_bits))

    @property
    def radix(self) -> int:
        return 1 << self.limbs * self.limb_bits

    def split(self, value: int) -> list[int]:
        return [(value >> (self.limb_bits * i)) % 2**self.limb_bits for i in range(self.limbs)]

    def join(self, limbs: list[int]) -> int:
        return sum(limb << self.limb_bits * i for i, limb in enumerate(limbs))

    def zero_limbs(self, p: int) -> int:
        """How many of the low limbs of p + 1 are zero, which a reduction can skip."""
        return trailing_zeros(p + 1) // self.limb_bits


@dataclass(frozen=True)
class Arithmetic:
    """`files` are C or assembly, by name, and define `routines`.

    A C file includes "field.h". An assembly file ends in .S, includes "names.h", and spells each routine
    SYMBOL(name), which adds the set's prefix and, on macOS, the underscore.
    """

    layout: Layout
    files: Mapping[str, str]
    routines: frozenset[str]
    temporaries: int = 14  # the most stack that a routine takes, in elements: so much is wiped


Technique = Callable[[int], Arithmetic]
"""Takes any prime p = 2^e · f − 1 of up to 1,000 bits, where 2^e is roughly its square root.

Those of `portable.FOR_ANY_PRIME` take every odd prime."""
