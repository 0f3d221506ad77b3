"""Quicker kernels for the work of four formulas. The firmware calls those that its library has."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ...kernels.field import Integer
from ...kernels.library import Formula
from .. import curves
from ..curves import Basis, Isogeny, Pair, Point

START_CURVE = 6  # the A for which `ON_START` holds


class Trio(NamedTuple):
    first: Point
    second: Point
    third: Point


def double_on_start(p: Point) -> Point:
    """`double`, where (A + 2C : 4C) = (2 : 1) saves two products."""
    plus, minus = (p.x + p.z).square(), (p.x - p.z).square()
    return Point(minus * plus, (plus - minus) * (plus.twice() - minus))


def ladder_step_on_start(state: Basis, changes: Integer) -> Basis:
    """`ladder_step`, with that doubling."""
    kept, p = changes.bit().swap(*state.pair)
    moved = curves.differential_sum(p, state.q, kept)
    return Basis(Pair(kept, moved), double_on_start(state.q))


ON_START: dict[Formula, Formula] = {curves.double: double_on_start, curves.ladder_step: ladder_step_on_start}


@cache
def in_trios(evaluate: Formula) -> Formula:
    """The same for three points, whose instructions fill one another's gaps."""

    def formula(points: Trio, isogeny: Isogeny) -> Trio:
        return Trio(*(evaluate(p, isogeny) for p in points))

    formula.__name__ = f"{evaluate.__name__}_trio"
    return formula
