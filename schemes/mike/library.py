"""One set's kernels, as the model runs them and as firmware/mike/ includes them."""

from __future__ import annotations

from functools import cache

from ...api import Bit, Integer, Prime
from .. import curves, masks, montgomery, strategies
from ..montgomery import Montgomery
from ..theta import gluing as jacobian
from ..theta import kernels as theta
from . import bases, gluing, steps
from .params import MOST_SEEDS, ParameterSet

_STACK, _FIRST_STACK = 9, 6  # pairs of points that the slots hold, after the gluing and before it


@cache
def chain_strategy(params: ParameterSet) -> strategies.Strategy:
    """The first three steps count as one. The costs are the engine's instructions."""
    return strategies.bounded(
        params.steps - 2, strategies.Costs(256, 184, 220, 110, 2200), _STACK, _FIRST_STACK
    )


class Library:
    """`kernels` is by name, in the order of the profile's tags."""

    def __init__(self, params: ParameterSet) -> None:
        F = self.prime = Prime(params.p)

        def is_seed(curve: Montgomery, h: Integer) -> Bit:
            return bases.is_seed(curve, h, params)

        s, g, b = steps, gluing, bases
        chain = s.double_rows, s.double_columns, s.image_rows, s.image_columns
        ladder_step = masks.masked(curves.ladder_step)
        ladder = ladder_step, masks.masked(b.ladder_pair), masks.mask_basis, masks.mask_curve
        walk = b.walk_start, curves.double, curves.isogeny4, curves.evaluate4
        descent = g.descent_of, g.descended, g.diagonal_of, g.diagonal_image, g.diagonal_sum
        glue = g.product_theta, g.product_dual, g.glue_isogeny, g.glue_image, g.glue_together
        overlays: theta.Overlays = [
            ("chain", [*chain, s.step_isogeny, s.step_dual, s.step_variety, s.invariants]),
            (None, [jacobian.double_jacobian, b.sum_of]),
            ("ladder", [*ladder, b.ladder_start, b.ladder_point, b.first_ladder]),
            ("gluing", [*descent, *glue, b.negative]),
            ("keys", [is_seed, montgomery.models, b.curve_of, b.seeds, b.is_basis, *walk]),
        ]
        hot = *chain, s.step_isogeny, s.step_variety, jacobian.double_jacobian, ladder_step
        self.kernels = theta.add_kernels(F, overlays, hot)

        self.starting_basis = bases.starting_basis(F, params)
        parts = (x for pair in self.starting_basis for x in pair)
        walked, chained = strategies.of_walk(params.steps), chain_strategy(params)
        F.table("starting_basis", strategies.as_bytes(parts, params.element_bytes))
        F.table("walk_strategy", strategies.packed(walked))
        F.table("chain_strategy", strategies.packed(chained))
        F.define(
            cofactor=params.cofactor,
            twos=params.twos,
            steps=params.steps,
            most_seeds=MOST_SEEDS,
            walk_depth=strategies.depth(walked),
            chain_depth=strategies.depth(chained),
            first_descents=len(chained[0]),
        )


library = cache(Library)
