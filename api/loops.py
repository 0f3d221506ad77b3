"""Loops that the engine runs. Python's own are unrolled, and soon outgrow its store."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ..kernels.field import Bit, Field, Fp, Fp2, Integer, Value, powers
from ..kernels.field.fields import RUNNING
from ..kernels.field.fp import fixed, lift
from ..kernels.field.signature import conform
from ..kernels.mistakes import FormulaError

State = TypeVar("State")


def repeat(times: int, step: Callable[[State], State], state: State) -> State:
    """`state = step(state)`, `times` times. In round n, from 0, an Integer's `bit()` is its bit n.

    `state` is elements, Integers and Bits in tuples. `step` may use any other value of the kernel, but it is
    traced only once, so it must do the same in every round.
    """
    if fixed(times, "a loop's count") < 0:
        raise FormulaError(f"a loop cannot run {times} times")
    field = _field()

    def checked(current: State) -> State:
        return _like(current, step(current), field)

    return powers.loop(field, times, checked, _like(state, state, field))


def for_bits(
    scalar: Integer, count: int, step: Callable[[State, Bit], State], state: State, lowest_first: bool = False
) -> State:
    """`state = step(state, bit)`, for each of the lowest `count` bits of `scalar`, from the highest down."""
    field = _field()
    bits = given = lift(field, scalar, Integer)

    def reverse(integer: Integer) -> Integer:
        return Integer(field, field.append_bit(integer.value, given.bit().value))

    if not lowest_first:  # the engine's index only counts up
        bits = repeat(count, reverse, lift(field, 0, Integer))
    return repeat(count, lambda current: step(current, bits.bit()), state)


def _field() -> Field:
    if (field := RUNNING.get()) is None:
        raise FormulaError("a loop of the engine belongs inside a kernel")
    return field


def _like(template: Any, item: Any, field: Field) -> Any:
    """`item`, with the types of `template`. There an int is an Fp, unless a NamedTuple says otherwise."""
    if hasattr(template, "_fields"):
        return conform(type(template), item, field)
    if not isinstance(template, tuple | list):
        kind = type(template) if isinstance(template, Value) else Bit if isinstance(template, bool) else Fp
        return lift(field, item, kind)
    if not isinstance(item, tuple | list) or isinstance(item, Fp2) or len(item) != len(template):
        raise FormulaError(f"a loop's step must return {len(template)} values, like those that it is given")
    return type(template)(_like(model, member, field) for model, member in zip(template, item, strict=True))
