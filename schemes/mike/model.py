"""MIKE on Python's integers, with the firmware's formulas. It has no masks, and is not constant-time."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import reduce
from typing import Any

from ...api import Integer
from ...errors import LiteSikeError
from ...kernels.field.signature import conform
from .. import curves, montgomery
from ..curves import Pair, Point
from ..theta.gluing import Jacobians, double_jacobian
from ..theta.model import walk
from . import bases, gluing, steps
from .bases import Ladder, Twisted, negative, sum_of
from .gluing import Halves, Sixteen
from .library import chain_strategy, library
from .params import MOST_SEEDS, NOT_GREATEST, ORDINARY, RANGE, REAL, ParameterSet
from .steps import Generators, Symmetric


def _doubled(points: Jacobians, times: int) -> Jacobians:
    return reduce(lambda both, _: double_jacobian(both), range(times), points)


def _climb(ladder: Ladder, scalar: int, bits: int) -> Pair:
    state, curve = ladder
    for bit in (scalar >> n & 1 for n in range(bits)):
        kept, moved = state.pair[:: -1 if bit else 1]
        pair, q = curves.climb(kept, moved, state.q, curve)
        state = curves.Basis(Pair(*pair[:: -1 if bit else 1]), q)
    return state.pair


class Model:
    def __init__(self, params: ParameterSet) -> None:
        self.params, self.F, self.kernels = params, library(params).prime, library(params).kernels

    def public_key(self, secret_key: bytes) -> bytes:
        ladder = self.run(Ladder, "first_ladder", library(self.params).starting_basis)
        generator = _climb(ladder, int.from_bytes(secret_key, "little"), self.params.steps).p
        return self.encoded(self.greatest(walk(self.params.steps, generator, ladder.curve)))

    def shared(self, secret_key: bytes, public_key: bytes) -> bytes:
        on, basis, sixteens = self.validate(public_key)
        bits, eights = self.params.steps - 2, double_jacobian(sixteens)
        scalar = int.from_bytes(secret_key, "little") >> 3 | 1 << bits - 1
        generators = []
        for point, four in zip(basis[::-1], double_jacobian(eights)[::-1], strict=True):
            multiple = bases.ladder_point(_climb(bases.ladder_start(point, on), scalar, bits), four, on)
            generators.append(Jacobians(sum_of(multiple, point), multiple))

        first, *later = chain_strategy(self.params)
        levels = [generators]
        for count in first:
            levels.append([_doubled(pair, count) for pair in levels[-1]])
        dual, stack = _glue(levels, gluing.descent_of(eights, on), sixteens)
        for descents in later:
            if descents:
                variety = steps.step_variety(dual)
            for count in descents:
                stack.append(stack[-1])
                for _ in range(count):
                    stack[-1] = steps.double_columns(steps.double_rows(stack[-1], variety), variety)
            above = stack.pop()
            dual, isogeny = steps.step_dual(above), steps.step_isogeny(above)
            stack = [steps.image_columns(steps.image_rows(both, isogeny)) for both in stack]
        return hashlib.sha3_256(self.encoded(self.kernels["invariants"](dual))).digest()

    def validate(self, public_key: bytes) -> tuple[Twisted, Jacobians, Jacobians]:
        """The curve, a basis of order 2^(steps + 2), and its multiple of order 16."""
        params, size = self.params, self.params.element_bytes
        a = int.from_bytes(public_key[:size], "little"), int.from_bytes(public_key[size:], "little")
        if max(a) >= params.p or not a[1]:
            raise LiteSikeError(RANGE if max(a) >= params.p else REAL)
        curve = montgomery.curve_of(self.F(*a))[0]
        if not (h := next((h for h in range(1, MOST_SEEDS + 1) if self.kernels["is_seed"](curve, h)), 0)):
            raise LiteSikeError(ORDINARY)
        seeds, twist = bases.seeds(curve, Integer(curve.a.re.field, h))
        on, basis = Twisted(curve, twist), seeds
        for bit in f"{params.cofactor:b}"[1:]:
            basis = double_jacobian(basis)
            basis = Jacobians(*map(sum_of, basis, seeds)) if bit == "1" else basis
        basis = _doubled(basis, params.twos - params.steps - 2)
        sixteens = _doubled(basis, params.steps - 2)
        four, is_basis = bases.is_basis(_doubled(sixteens, 2), on)
        if not is_basis or self.greatest(four) != a:
            raise LiteSikeError(NOT_GREATEST if is_basis else ORDINARY)
        return on, basis, sixteens

    def greatest(self, four: Point) -> tuple[int, int]:
        """Of the twelve coefficients of a curve and its conjugate, from a point of order 4."""
        found = self.kernels["models"](four).encoded
        return max(
            ((re, sign * im % self.params.p) for re, im in found for sign in (1, -1)), key=lambda a: a[::-1]
        )

    def run(self, kind: Any, kernel: str, *operands: Any) -> Any:
        return conform(kind, self.kernels[kernel](*operands), self.F(0).field)

    def encoded(self, parts: Iterable[int]) -> bytes:
        return b"".join(part.to_bytes(self.params.element_bytes, "little") for part in parts)


def _glue(
    levels: list[list[Jacobians]], descent: gluing.Descent, sixteens: Jacobians
) -> tuple[Symmetric, list[Generators]]:
    """The dual null point and the stack, after three steps. The last level has order 32."""

    def descended(pair: Iterable[Any]) -> Halves:
        return Halves(*(gluing.descended(point, descent) for point in pair))

    diagonal, (*stack, (k0, k1)) = gluing.diagonal_of(descended(sixteens)), levels

    def image(pair: Iterable[Any]) -> Halves:
        return gluing.diagonal_image(descended(pair), diagonal)

    kernel = gluing.Above(image(k0), image(k1), image(map(sum_of, k0, k1)))
    thetas = map(gluing.product_theta, (*kernel, gluing.diagonal_sum(kernel, diagonal)))
    a, b, c, d = (gluing.product_dual(theta, theta) for theta in thetas)
    dual, glue = gluing.glue_isogeny((a, b, c, d))

    def glued(pair: Jacobians) -> Sixteen:
        around = (gluing.product_theta(image(map(sum_of, pair, k))) for k in (k0, map(negative, k0)))
        return gluing.glue_image(gluing.product_dual(*around), glue)

    return dual, [gluing.glue_together(*map(glued, level)) for level in stack]
