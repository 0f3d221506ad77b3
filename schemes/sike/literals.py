"""A set's numbers as C's initialisers."""

from __future__ import annotations

from collections.abc import Iterable

from ...gateware.fp_alu.isa import SLOT_HEADROOM
from ...gateware.fp_alu.shape import WORD
from ...kernels.c.text import braced, in_words, struct
from .params import ParameterSet
from .walks import doubled_basis


def words_of(params: ParameterSet) -> int:
    """In an integer."""
    return -(-(params.modulus.bit_length() + SLOT_HEADROOM) // WORD)


def array(kind: str, values: Iterable[int]) -> str:
    return f"(const {kind}[]){braced(values)}"


def integers(params: ParameterSet, *values: int) -> str:
    return array("uint32_t", in_words(values, words_of(params)))


def side(params: ParameterSet, prime: int, strategy: Iterable[int], skipped: int = 0) -> str:
    """A sike_side, whose ladder gives the kernel point after `skipped` doublings."""
    basis = doubled_basis(params, skipped) if skipped else params.basis(prime)
    return struct(
        basis=integers(params, *(part for x in basis for part in x)),
        strategy=array("uint8_t", strategy),
        exponent=params.exponent(prime),
        scalar_bits=params.scalar_bits(prime) - skipped,
        prime=prime,
    )
