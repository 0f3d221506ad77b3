"""A compressed set's kernels, and what firmware/sike/compressed/compression.h declares, for any back end."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ....gateware.fp_alu.shape import WORD
from ....kernels.c.text import GENERATED, in_words, struct
from ....kernels.field.signature import flatten, kernels_in
from ....kernels.library import Formula
from ... import curves, pairings, torsion
from .. import conversions, variants, walks
from ..literals import array, integers, words_of
from ..params import CompressedSet
from . import formulas, groups, model, trail

# The profile has tags for the first thirty, so those that take the time come first.
KERNELS: list[Formula] = [
    *(formula for formula in kernels_in(curves) if formula is not curves.curve_through),
    *(formulas.power_step, formulas.norm_power, conversions.inverse, conversions.product),
    *(variants.ladder_step_on_start, formulas.evaluate_dual, formulas.encode_point),
    *(pairings.miller_step, pairings.units_square, pairings.units_cube, pairings.units_times_power),
    *(pairings.unit_square, pairings.fingerprints, pairings.cubical_sum),
]
KERNELS += [formula for formula in kernels_in(formulas, torsion, pairings) if formula not in KERNELS]
KERNELS += [conversions.decode_point, conversions.decode_curve, conversions.encode]
KERNELS += [conversions.check_distinct, conversions.check_infinite]

_MOST_WINDOWS = 64
_MOST_TABLE_BYTES = 32 << 10  # a larger one saves little, and is slow to load into a board
_ENTRY_BYTES = WORD // 8


def _table_size(ell: int, window: int) -> int:
    """At most three quarters full."""
    return 1 << int(4 * ell**window // 3).bit_length()


def _sizes(digits: int, window: int) -> set[int]:
    """Of the parts that the firmware halves, by whole windows."""
    low = -(-digits // window) // 2 * window
    return {digits} | _sizes(low, window) | _sizes(digits - low, window) if low else set()


@dataclass(frozen=True)
class Memory:
    """How a set spends the RAM that only buys speed."""

    stages: tuple[trail.Stage, ...]
    trail_points: int
    windows: dict[int, int]  # the digits of a logarithm that one look-up gives, for the primes 2 and 3
    spare: int  # bytes, for the ladder's table


def _windows(params: CompressedSet, budget: int) -> dict[int, int]:
    """The widest whose tables take a small share of `budget`."""
    windows = {}
    for ell, share in ((2, 5), (3, 32)):  # only key generation has logarithms to the base 3
        windows[ell] = -(-params.exponent(ell) // _MOST_WINDOWS)
        while _ENTRY_BYTES * _table_size(ell, windows[ell] + 1) <= min(budget // share, _MOST_TABLE_BYTES):
            windows[ell] += 1
    return windows


def share_out(params: CompressedSet, budget: int, most_trail_bytes: int | None = None) -> Memory | None:
    """The trail has the first claim, after windows that cost little. None if `budget` is too small."""
    point_bytes = 4 * words_of(params) * WORD // 8
    for windows in (_windows(params, budget), _windows(params, 0)):
        left = budget - sum(_ENTRY_BYTES * _table_size(*choice) for choice in windows.items())
        stages = trail.plan(params.strategy3, min(left, most_trail_bytes or left) // point_bytes)
        if stages is not None:
            points = trail.points_held(stages, params.e3)
            return Memory(tuple(stages), points, windows, left - points * point_bytes)
    return None


def look_up_table(params: CompressedSet, ell: int, window: int) -> list[int]:
    """A unit's entry is at its fingerprint's low bits, or the next free place. It holds the other bits."""
    size, generator = _table_size(ell, window), groups.generator(params, ell)
    base = groups.unit_power(generator, ell, params.exponent(ell) - window)
    table, unit = dict[int, int](), base.one()
    for exponent in range(ell**window):
        place = word = pairings.fingerprint(unit, generator.re).value % 2**WORD
        while place % size in table:
            assert table[place % size] // size != word // size, "two units have one fingerprint"
            place += 1
        table[place % size], unit = word // size * size + exponent, unit * base
    return [table.get(place, 0) for place in range(size)]


def source(params: CompressedSet, radix: int, memory: Memory) -> str:
    """`radix` is Montgomery's R."""

    def elements(values: Iterable[Any]) -> str:
        return integers(params, *(part.value * radix % params.p for part in flatten(values)))

    def group(ell: int, other: int) -> str:
        table = look_up_table(params, ell, window := memory.windows[ell])
        return struct(
            inverse_base=elements(groups.generator(params, ell).conjugate()),
            table=array("uint32_t", table),
            mask=len(table) - 1,
            sizes=array("uint16_t", [*sorted(_sizes(params.exponent(ell), window), reverse=True), 0]),
            cofactor_digits=params.exponent(other),
            radix=ell**window,
            prime=ell,
            window=window,
        )

    order, words = 3**params.e3, words_of(params) // 2
    last = max(model.rho_at(params, flag, 255) for flag in (0, 1))
    suits = sum(model.suits(params, rho) << rho for rho in range(1, last + 1))
    stages = ", ".join(struct(**stage._asdict()) for stage in memory.stages)
    constants = struct(
        strategy=array("uint8_t", params.strategy3),
        two=group(2, 3),
        three=group(3, 2),
        stages=f"(const trail_stage[]){{{stages}}}" if stages else "NULL",
        prime=integers(params, params.p),
        dual_seed=integers(params, *model.dual_seed(params)),
        u2=elements(walks.element(params, model.U2)),
        u3=elements(walks.element(params, params.u3)),
        start_a=elements(walks.element(params, (params.start_curve, 0))),
        miller_bases=elements(groups.miller_bases(params)),
        suits=array("uint32_t", in_words([suits], last // WORD + 1)),
        order3=array("uint32_t", in_words([order], words)),
        radix3=array("uint32_t", in_words([pow(2, 2 * WORD * words, order)], words)),
        negated_inverse3=hex(pow(-order, -1, 2**WORD)),
        ephemeral_bits=params.ephemeral_bits,
        stage_count=len(memory.stages),
    )
    return f'{GENERATED}#include "sidh.h"\nconst compression_constants sike_compression = {constants};\n'
