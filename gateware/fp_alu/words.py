"""Elements as lists of words, and the small parts that every stage is made of.

Wide values never live in one signal: that keeps carry chains short, and the simulator quick.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import Any

from migen import Cat, Module, Replicate, Signal

from .shape import WORD

IN_LUTS = frozenset({("ram_style", "distributed")})  # the `attr` of a Memory that must not be block RAM
COPY = ("keep", "true")  # marks a register that synthesis must not merge with its twins
REACH = 128  # the bits that one register of a control signal may steer


def element(width: int, name: str) -> list[Signal]:
    return [Signal(min(WORD, width - low), name=name, reset_less=True) for low in range(0, width, WORD)]


def bits(words: Sequence[Any], low: int, high: int) -> Any:
    """Bits `low` up to `high` of a signed element, which may reach past its sign."""
    *starts, width = accumulate(map(len, words), initial=0)
    parts = [
        word[max(low - at, 0) : high - at]
        for at, word in zip(starts, words, strict=True)
        if at < high and at + len(word) > low
    ]
    return Cat(*parts, *[words[-1][-1]] * (high - max(low, width)))


def any_of(values: Sequence[Any]) -> Any:
    return reduce(or_, values)


def all_ones(value: Any) -> Any:
    return value == (1 << len(value)) - 1


def incremented(value: Any) -> Any:
    """`value` + 1 as plain logic, which for a few bits is quicker than a carry chain."""
    return Cat(~value[0], *(value[i] ^ all_ones(value[:i]) for i in range(1, len(value))))


def rotated(value: Any) -> Any:
    return Cat(value[-1], value)[: len(value)]


def chosen(select: Any, if_set: Any, if_clear: Any) -> Any:
    """A multiplexer in which synthesis finds no enable, since a flip-flop takes its data later than that."""
    mask = Replicate(select, len(if_set))
    return mask & if_set | ~mask & if_clear


def delayed(module: Module, value: Any, cycles: int, name: str) -> list[Any]:
    """`value` now, a cycle later, and so on up to `cycles` later."""
    taps = [value]
    for _ in range(cycles):
        taps.append(Signal(len(value), name=name))
        module.sync += taps[-1].eq(taps[-2])
    return taps


def fanned(module: Module, value: Any, words: Sequence[Any], reach: int = REACH) -> list[Signal]:
    """`value` a cycle later, for each of `words`. Only neighbours share a register, to keep wires short."""
    width = sum(map(len, words))
    copies = [
        Signal(len(value), name="copy", reset_less=True, attr={COPY}) for _ in range(-(-width // reach))
    ]
    module.sync += [copy.eq(value) for copy in copies]
    return [copies[at * len(copies) // width] for at in accumulate(map(len, words), initial=0) if at < width]
