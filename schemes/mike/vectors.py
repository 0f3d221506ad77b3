"""Theta coordinates over Fp, as lists. Products go coordinate by coordinate, and points are projective."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from ...api import Fp

T = TypeVar("T", bound=Any)


class Quad(NamedTuple):
    x: Fp
    y: Fp
    z: Fp
    t: Fp


def hadamard(values: Iterable[T], bits: Iterable[int] | None = None) -> list[T]:
    """H; or the part of it that acts on those `bits` of a coordinate's number."""
    found = list(values)
    for gap in (1 << bit for bit in (range(len(found).bit_length() - 1) if bits is None else bits)):
        for low in (m for m in range(len(found)) if not m & gap):
            found[low], found[low + gap] = found[low] + found[low + gap], found[low] - found[low + gap]
    return found


def squared(values: Iterable[T]) -> list[T]:
    return [x.square() for x in values]


def times(values: Iterable[T], factors: Iterable[Any]) -> list[T]:
    return [x * factor for x, factor in zip(values, factors, strict=True)]


def _product(values: Sequence[Fp]) -> Fp:
    half = len(values) // 2
    return _product(values[:half]) * _product(values[half:]) if half else values[0]


def reciprocals(values: Sequence[Fp], factor: Fp | int = 1) -> list[Fp]:
    """Up to a common factor, with no inversion: for each, the product of the others."""
    if not (half := len(values) // 2):
        return [values[0].one() * factor]
    left, right = values[:half], values[half:]
    return reciprocals(left, _product(right) * factor) + reciprocals(right, _product(left) * factor)


def fours(values: Sequence[T]) -> list[Sequence[T]]:
    return [values[at : at + 4] for at in range(0, len(values), 4)]
