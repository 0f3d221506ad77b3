"""What a scheme's `Prime` must have for firmware/theta/."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...api import Kernel, Prime
from .. import strategies
from . import gluing as g
from . import steps as t

Formula = Callable[..., Any]
Overlays = list[tuple[str | None, Sequence[Formula]]]

DESCENTS = g.lift, g.double_jacobian
GLUING = (
    g.glue_x,
    g.glue_involutions,
    g.glue_coordinates,
    g.glue_theta,
    g.glue_isogeny,
    g.glue_neighbours,
    g.glue_image,
)
STEPS = t.theta_image, t.theta_double, t.step_isogeny, t.step_dual, t.step_surface, t.split
CARRYING = t.carry, g.lone_theta, g.lone_image, t.carry_out, t.factored, t.on_model  # in the overlay of STEPS
HOT = g.double_jacobian, t.theta_image, t.theta_double, t.step_isogeny, t.step_surface, t.carry


def add_kernels(F: Prime, overlays: Overlays, hot: Sequence[Formula]) -> dict[str, Kernel]:
    """By name, in the order of their tags. Those under None are always in the store."""
    kernels = {f.__name__: (F.hot_kernel if f in hot else F.kernel)(f) for _, own in overlays for f in own}
    for overlay, formulas in overlays:
        if overlay:
            F.overlay(overlay, *(kernels[formula.__name__] for formula in formulas))
    return kernels


def add_chains(F: Prime, steps: Mapping[str, int], carries: bool) -> None:
    """A table of its strategy for each chain, under that name."""
    found = [strategies.of_chain(count) for count in steps.values()]
    for name, strategy in zip(steps, found, strict=True):
        F.table(name, strategies.packed(strategy))
    F.define(
        chain_depth=max(map(strategies.depth, found)),
        first_descents=max(len(strategy[0]) for strategy in found),
        chain_carries=carries,
    )
