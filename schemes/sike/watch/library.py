"""One prime's kernels and strategies, and the program of firmware/sike/watch/ that runs them."""

from __future__ import annotations

from typing import NamedTuple

from ....api import Fp2, Prime
from ....kernels.field import Residues
from ....soc.firmware import Firmware, Host, program
from ....software.lowering.kernels import cost
from ... import curves
from ...curves import Curve, Point
from ..sources import WATCH
from ..strategy import optimal_strategy, stack_depth


class Invariants(NamedTuple):
    a: Fp2
    j: Fp2


def invariants(curve: Curve) -> Invariants:
    """A and j, by one inversion."""
    j = curves.j_invariant(curve)
    inverse = (j.z * curve.c24).inverse()
    return Invariants((curve.a24.twice() - curve.c24).twice() * j.z * inverse, j.x * curve.c24 * inverse)


def affine(p: Point) -> Fp2:
    return p.x / p.z


def strategy(degree: int, steps: int) -> tuple[int, ...]:
    """The best for that many isogenies of degree 2 or 3, with one multiplier."""
    costly = (curves.double, curves.evaluate2) if degree == 2 else (curves.triple, curves.evaluate3)
    return optimal_strategy(steps, *(cost(f, Residues(3)) for f in costly))


def library(e2: int, e3: int) -> Prime:
    prime = Prime(2**e2 * 3**e3 - 1)
    for formula in (
        *(curves.curve_through, curves.ladder_step, curves.ladder_result, curves.double, curves.triple),
        *(curves.isogeny2, curves.isogeny3, curves.evaluate2, curves.evaluate3, invariants, affine),
    ):
        prime.kernel(formula)
    twos, threes = strategy(2, e2), strategy(3, e3)
    prime.table("strategy2", twos)
    prime.table("strategy3", threes)
    depth = max(stack_depth(twos), stack_depth(threes))
    prime.define(steps2=e2, steps3=e3, bits3=int(3**e3).bit_length(), stack_depth=depth)
    return prime


def watching(e2: int, e3: int, host: Host) -> Firmware:
    return program("walk", [WATCH], {"kernels": library(e2, e3).library}, host, key=(e2, e3))
