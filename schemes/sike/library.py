"""SIKE's kernels, for some of its sets."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...kernels.field import Residues
from ...kernels.field.signature import kernels_in
from ...kernels.formulas import STOCK, Formulas
from ...kernels.library import Library
from ...kernels.schedule.stored import Schedules
from .. import curves
from . import conversions, protected
from .compressed import tables as compressed
from .params import CompressedSet, ParameterSet

SCHEDULES = Schedules(Path(__file__).with_name("schedules.json"))
# Nearly every cycle of the KEM is theirs.
_SOLVED = (
    *("double", "triple", "ladder_step", "table_step", "inverse", "power_step"),
    *("isogeny3", "isogeny4", "evaluate3", "evaluate4"),
)


def library(sets: Sequence[ParameterSet], formulas: Formulas = STOCK, masked: bool = False) -> Library:
    """A compressed set has its firmware to itself."""
    found = Library(tuple(dict.fromkeys(Residues(params.p) for params in sets)), with_helpers=False)
    originals = compressed.KERNELS if isinstance(sets[0], CompressedSet) else kernels_in(curves, conversions)
    for original in (*originals, *kernels_in(protected) * masked):
        formula, name = formulas.in_place_of(original), original.__name__
        if masked and name in protected.LADDER:
            formula = protected.masked(formula)
        elif name in _SOLVED and name not in formulas.names:
            found.schedules[formula] = SCHEDULES
        found.formulas.append(formula)
    return found
