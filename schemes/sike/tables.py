"""The parameter sets as C: what firmware/sike/constants.h and sike.h declare, for any back end."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...gateware.fp_alu.shape import WORD
from ...kernels.c.text import GENERATED, defines, header, struct
from . import fields
from .compressed import tables as compressed
from .compressed.trail import MOST_STEPS
from .literals import integers, side, words_of
from .model import ladder_table
from .params import CompressedSet, ParameterSet
from .strategy import stack_depth
from .variants import START_CURVE


@dataclass(frozen=True)
class Tuning:
    """What a back end decides for one set."""

    field: int  # its place in field_all
    radix: int  # Montgomery's R
    strategies: Mapping[int, tuple[int, ...]]  # for the primes 2 and 3
    table_bits: int
    memory: compressed.Memory | None = None  # of a compressed set
    again: tuple[int, ...] = ()  # the re-encryption's strategy, if it has its own
    skipped: int = 0  # of that strategy's first doublings, which a second ladder saves


def _entry_bytes(params: ParameterSet) -> int:
    return 2 * words_of(params) * WORD // 8


def _table_limit(params: ParameterSet) -> int:
    """The last two multiples of Q have orders 4 and 2, and x may be 1, which has no ratio."""
    return params.e2 - 2


def table_bits(sets: Sequence[ParameterSet], budget: int) -> tuple[dict[ParameterSet, int], int]:
    """Shares out `budget` bytes for ladder tables, and gives what is left. The first sets come first."""
    shares = {}
    for params in sets:
        shares[params] = min(_table_limit(params), budget // _entry_bytes(params))
        budget -= shares[params] * _entry_bytes(params)
    return shares, budget


def _sizes(params: ParameterSet) -> dict[str, int]:
    lengths = {field: fields.length(params, field) for field in fields.RESULTS}
    return lengths | {"message": params.message_bytes, "scalar": params.scalar_bytes}


def described(params: ParameterSet, constants: str) -> str:
    """A sike_set, with the pointer `constants`."""
    sizes = {f"{name}_bytes": size for name, size in _sizes(params).items()}
    return struct(name=f'"{params.name}"', **sizes, constants=constants)


def _constants(params: ParameterSet, tuning: Tuning) -> str:
    p = params.p
    ratios, last_multiple = ladder_table(params, tuning.table_bits)

    stored = [part * tuning.radix % p for x in ratios for part in x]
    return "&(const struct sike_constants)" + struct(
        field=f"&field_all[{tuning.field}]",
        two=side(params, 2, tuning.strategies[2]),
        three=side(params, 3, tuning.strategies[3]),
        again=side(params, 2, tuning.again or tuning.strategies[2], tuning.skipped),
        table=struct(
            ratios=integers(params, *stored) if stored else "NULL",
            last_multiple=integers(params, *last_multiple),
            bits=tuning.table_bits,
        ),
        start_curve=integers(params, params.start_curve + 2, 4),
        p_bits=p.bit_length(),
        fp_bytes=params.fp_bytes,
        quick_start=int(params.start_curve == START_CURVE),
        customised=int(params.round == 1),
    )


def sizes_header(sets: Sequence[ParameterSet], *lines: str) -> str:
    limits = {
        "set_count": len(sets),
        **{f"max_{name}_bytes": max(_sizes(s)[name] for s in sets) for name in _sizes(sets[0])},
        "max_fp_bytes": max(s.fp_bytes for s in sets),
        "max_words": max(map(words_of, sets)),
    }
    return header("sike_sizes.h", [*lines, *defines({f"sike_{name}": n for name, n in limits.items()})])


def _shared(text: str) -> str:
    """Names each array, so that two sets with one prime hold what they have in common once."""
    arrays: dict[tuple[str, ...], str] = {}
    named = re.sub(
        r"\((const \w+)\[\]\)(\{.*?\})",
        lambda found: arrays.setdefault(found.groups(), f"array{len(arrays)}"),
        text,
    )
    return "".join(f"static {kind} {name}[] = {values};\n" for (kind, values), name in arrays.items()) + named


def sources(sets: Mapping[ParameterSet, Tuning], init: str, *lines: str) -> dict[str, str]:
    """File names and their text. `init` is the body of sike_init, and `lines` open the header."""
    depth = max(stack_depth(each) for t in sets.values() for each in (*t.strategies.values(), t.again))
    limits, files = {"sike_max_stack_depth": depth}, {}
    if any(tuning.skipped for tuning in sets.values()):
        limits["sike_second_ladder"] = 1
    for params, tuning in sets.items():
        if isinstance(params, CompressedSet) and tuning.memory:
            limits["sike_max_stack_depth"] = max(depth, stack_depth(params.strategy3))
            limits |= {"sike_compressed": 1, "sike_trail_points": tuning.memory.trail_points}
            limits["sike_stage_steps"] = MOST_STEPS
            files["sike_compression.c"] = compressed.source(params, tuning.radix, tuning.memory)
    entries = (described(params, _constants(params, tuning)) for params, tuning in sets.items())
    tables = [
        GENERATED + '#include "constants.h"\n#include "kernels.h"',
        _shared(f"const sike_set sike_sets[SIKE_SET_COUNT] = {{{', '.join(entries)}}};"),
        f"void sike_init(void) {{{init}}}\n",
    ]
    return {
        "sike_sizes.h": sizes_header(list(sets), *lines, *defines(limits)),
        "sike_tables.c": "\n".join(tables),
        **files,
    }
