"""SIKE's kernels, for some of its sets."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape, isa
from ...kernels.field import Residues
from ...kernels.field.signature import kernels_in
from ...kernels.formulas import STOCK, Formulas
from ...kernels.ir.modulus import Modulus
from ...kernels.library import Formula, Library
from ...kernels.routine import compile_routine
from ...kernels.schedule.stored import Schedules
from ...kernels.store import Store
from .. import curves, masks
from . import conversions, variants
from .compressed import tables as compressed
from .params import CompressedSet, ParameterSet

SCHEDULES = Schedules(Path(__file__).with_name("schedules.json"))
# Nearly every cycle of the KEM is theirs.
_SOLVED = (
    *("double", "triple", "ladder_step", "table_step", "inverse", "power_step"),
    *("isogeny3", "isogeny4", "evaluate3", "evaluate4"),
    *("double_on_start", "evaluate3_trio", "evaluate4_trio"),
)
_WORTH_TRIOS = 1.1  # an evaluation's period, in occupancies, from which they are worth their RAM


def _leaves_gaps(evaluate: Formula, sets: Sequence[ParameterSet], shape: Shape) -> bool:
    modulus = Modulus(Residues(min(params.p for params in sets)), shape)
    part = compile_routine(evaluate, modulus, False, None).busiest
    return part.period(modulus.timing) > _WORTH_TRIOS * part.occupancy(modulus.timing)


def _variants(
    sets: Sequence[ParameterSet], formulas: Formulas, shape: Shape | None
) -> dict[Formula, Formula]:
    """By their originals. A replaced formula also does the work on the starting curve."""
    found: dict[Formula, Formula] = {}
    if any(params.start_curve == variants.START_CURVE for params in sets):
        found |= {f: quick for f, quick in variants.ON_START.items() if f.__name__ not in formulas.names}
    if shape and _leaves_gaps(curves.evaluate4, sets, shape):
        found |= {f: variants.in_trios(formulas.in_place_of(f)) for f in (curves.evaluate3, curves.evaluate4)}
    return found


def _fits(found: Library, shape: Shape) -> bool:
    try:
        image = Store(found, shape).images[0]
    except LiteSikeError:
        return False
    return image.size <= isa.KERNEL_WORDS and not image.spilled


def library(
    sets: Sequence[ParameterSet], formulas: Formulas = STOCK, masked: bool = False, shape: Shape | None = None
) -> Library:
    """`shape` is the engine's, if there is one. A compressed set has its firmware to itself.

    The plain sets have variants too, unless a user's formulas need the room.
    """
    plain = not isinstance(sets[0], CompressedSet)
    originals = kernels_in(curves, conversions) if plain else compressed.KERNELS

    def gathered(more: dict[Formula, Formula]) -> Library:
        found = Library(tuple(dict.fromkeys(Residues(params.p) for params in sets)), with_helpers=False)
        for original in (*originals, *kernels_in(masks) * masked):
            for formula in filter(None, (formulas.in_place_of(original), more.get(original))):
                is_solved = formula.__name__ in _SOLVED and original.__name__ not in formulas.names
                if masked and formula.__name__ in masks.LADDER:
                    formula = masks.masked(formula)
                    is_solved &= bool(shape and shape.pairs)  # without pairs, it is too long for the solver
                if is_solved:
                    found.schedules[formula] = SCHEDULES
                if formula.__name__.endswith("_trio"):  # the plainer orders lack scratch slots
                    found.hot.add(formula)
                found.formulas.append(formula)
        return found

    whole = gathered(_variants(sets, formulas, shape) if plain else {})
    return gathered({}) if shape and formulas.names and not _fits(whole, shape) else whole
