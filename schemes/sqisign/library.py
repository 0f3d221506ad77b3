"""One set's kernels, as the model runs them and as firmware/sqisign/ includes them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...api import Bit, Fp2, Integer, Integer2, Kernel, Prime
from .. import curves
from ..curves import Point
from . import bases, gluing, montgomery, strategy, theta
from .montgomery import Basis, Montgomery
from .params import FIRST_SEARCHED, SEARCHED, ParameterSet


class Library:
    """`kernels` is by name, in the order of the profile's tags."""

    def __init__(self, params: ParameterSet) -> None:
        F = self.prime = Prime(params.p)
        on_zero = bases.points_on_zero(F, params)

        def curve_of(a: Integer2) -> tuple[Montgomery, Bit]:
            return montgomery.curve_of(a.decode())

        def seeds_on_zero() -> tuple[Point, Point]:
            p, q = (Point(F(*x), F(1, 0)) for x in on_zero)
            return p, q

        def clear_cofactor(p: Point, curve: Montgomery) -> Point:
            start, c = Basis(montgomery.infinity(p.x), p, p), params.cofactor
            return montgomery.ladder(start, curve, c, c.bit_length())  # type: ignore[arg-type]

        def either_difference(r: Point, s: Point, curve: Montgomery) -> Point:
            return bases.either_difference(r, s, curve, params.p)

        def challenge_point(basis: Basis, curve: Montgomery, challenge: Integer) -> Point:
            """(0 : 0), which has no order, if the ladder cannot use the difference."""
            usable: Fp2 = basis.difference.x * basis.difference.z
            x, z = montgomery.ladder(basis, curve, challenge, params.challenge_bits)
            return Point(x * usable, z * usable)

        m, g, t = montgomery, gluing, theta
        overlays: dict[str | None, Sequence[Any]] = {
            None: [m.models],
            "curves": [
                *(curve_of, bases.seeds, bases.is_square, seeds_on_zero, clear_cofactor, m.double_point),
                *(either_difference, challenge_point, m.walk_start),
                *(curves.double, curves.isogeny4, curves.evaluate4),
                *(m.matrix_start, m.matrix_step, m.fold, g.lift, g.double_jacobian),
            ],
            "gluing": [
                *(g.glue_x, g.glue_involutions, g.glue_coordinates, g.glue_theta),
                *(g.glue_isogeny, g.glue_neighbours, g.glue_image),
            ],
            "chain": [t.theta_image, t.theta_double, t.step_isogeny, t.step_dual, t.step_surface, t.split],
        }
        hot = (
            *(m.double_point, challenge_point, curves.double, curves.evaluate4, m.matrix_step),
            *(g.double_jacobian, t.theta_image, t.theta_double, t.step_isogeny, t.step_surface),
        )
        self.kernels: dict[str, Kernel] = {
            f.__name__: (F.hot_kernel if f in hot else F.kernel)(f) for own in overlays.values() for f in own
        }
        for overlay, formulas in overlays.items():
            if overlay:
                F.overlay(overlay, *(self.kernels[formula.__name__] for formula in formulas))

        walk, chain = strategy.of_walk(params), strategy.of_chain(params)
        for name, steps in (("walk_strategy", walk), ("chain_strategy", chain)):
            # Four to a word, for the A7-35T's RAM.
            packed = bytes(count for descents in steps for count in (*descents, 0))
            F.table(name, (int.from_bytes(packed[at : at + 4], "little") for at in range(0, len(packed), 4)))
        F.table("searched", SEARCHED)
        F.define(
            cofactor=params.cofactor,
            twos=params.twos,
            challenge_bits=params.challenge_bits,
            order_bits=params.response_bits + 2,
            element_bytes=params.element_bytes,
            entry_bytes=params.entry_bytes,
            first_searched=FIRST_SEARCHED,
            walk_depth=strategy.depth(walk),
            chain_depth=strategy.depth(chain),
            first_descents=len(chain[0]),
        )


@cache
def library(params: ParameterSet) -> Library:
    return Library(params)
