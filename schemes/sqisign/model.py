"""Verification on Python's integers, with the formulas and in the order of firmware/sqisign/."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import Any

from .. import curves
from ..curves import Point
from . import gluing, montgomery, strategy, theta
from .library import library
from .montgomery import Basis, Montgomery
from .params import FIRST_SEARCHED, SEARCHED, ParameterSet, set_of
from .theta import Generators, Theta


class _InvalidError(Exception):
    """Names the check that failed."""


def _require(holds: object, check: str) -> None:
    if not holds:
        raise _InvalidError(check)


def failed_check(message: bytes | Iterable[bytes], signature: bytes, public_key: bytes) -> str | None:
    """None for a valid signature, or else one of `params.CHECKS`. The lengths tell the set.

    The message may come in pieces.
    """
    pieces = [bytes(message)] if isinstance(message, bytes | bytearray | memoryview) else message
    params = set_of("signature", signature)
    set_of("pk", public_key, params)
    try:
        _Verifier(params).verify(pieces, bytes(signature), bytes(public_key))
    except _InvalidError as invalid:
        return str(invalid)
    return None


def _integers(data: bytes, size: int) -> list[int]:
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


class _Verifier:
    """Formulas without loops or Integers are called on constants, which is quicker than through a kernel."""

    def __init__(self, params: ParameterSet) -> None:
        self.params, self.F, self.kernels = params, library(params).prime, library(params).kernels

    def verify(self, message: Iterable[bytes], signature: bytes, public_key: bytes) -> None:
        params, size, bits = self.params, self.params.element_bytes, self.params.response_bits + 2
        matrix_end = 2 * size + 4 * params.entry_bytes
        matrix = _integers(signature[2 * size : matrix_end], params.entry_bytes)
        challenge, (hint_aux, hint_chl) = signature[matrix_end:-2], signature[-2:]

        public, aux = (self.curve(*_integers(data[: 2 * size], size)) for data in (public_key, signature))
        half = 1 << bits - 1
        _require(max(matrix) < 2 * half and next((m for m in matrix if m % half), 0) < half, "matrix")
        basis = self.basis(public, params.challenge_bits + 2, public_key[-1])
        on_aux = self.basis(aux, bits, hint_aux)[:2]
        generator = self.run("challenge_point", basis, public, int.from_bytes(challenge, "little"))
        challenged = self.curve(*self.greatest_model(self.walk(generator, public), "kernel"))
        on_challenged = self.apply(matrix, self.basis(challenged, bits, hint_chl), challenged)

        factor, is_product = theta.split(self.chain(*self.glue((challenged, aux), (on_challenged, on_aux))))
        _require(is_product, "splitting")
        commitment = b"".join(
            part.to_bytes(size, "little") for part in self.greatest_model(factor, "splitting")
        )
        sponge = hashlib.shake_256(b"SQI" + public_key + commitment)
        for piece in message:
            sponge.update(piece)
        _require(sponge.digest(len(challenge)) == challenge, "challenge")

    def run(self, kernel: str, *operands: Any) -> Point:
        return self.point(self.kernels[kernel](*operands))

    def point(self, plain: Iterable[tuple[int, int]]) -> Point:
        return Point(*(self.F(*x) for x in plain))

    def curve(self, re: int, im: int) -> Montgomery:
        _require(max(re, im) < self.params.p, "range")
        curve, smooth = montgomery.curve_of(self.F(re, im))
        _require(smooth, "singular")
        return curve

    def seeds(self, curve: Montgomery, hint: int) -> Iterable[Any]:
        (h, flag), seeds = divmod(hint, 2), self.kernels["seeds"]
        if h:
            return seeds(curve, (h, flag))[:2]
        for h in range(FIRST_SEARCHED, FIRST_SEARCHED + SEARCHED[flag]):
            r, s, on_curve, twist = seeds(curve, (h, flag))
            if not (flag and self.F(twist).is_square()) and self.F(on_curve).is_square():
                return r, s
        raise _InvalidError("basis")

    def basis(self, curve: Montgomery, bits: int, hint: int) -> Basis:
        if on_zero := bool(curve.a.is_zero()):
            r, s = map(self.point, self.kernels["seeds_on_zero"]())
        else:
            r, s = (self.run("clear_cofactor", seed, curve) for seed in self.seeds(curve, hint))
        for _ in range(self.params.twos - bits):
            r, s = montgomery.double_point(r, curve), montgomery.double_point(s, curve)
        third = self.run("either_difference", r, s, curve)
        return Basis(r, s, third) if on_zero else Basis(r, third, s)

    def walk(self, generator: Point, start: Montgomery) -> Point:
        """The generator's image, which has order 4."""
        stack, curve = [generator], montgomery.walk_start(generator, start)[0]
        for step, descents in enumerate(strategy.of_walk(self.params)[:-1]):
            for count in descents:
                stack.append(stack[-1])
                for _ in range(2 * count):
                    stack[-1] = curves.double(stack[-1], curve)
            _require(step or montgomery.walk_start(stack[-1], start)[1], "kernel")
            isogeny, curve = curves.isogeny4(stack.pop())
            stack = [curves.evaluate4(point, isogeny) for point in stack]
        return stack[0]

    def greatest_model(self, point: Point, check: str) -> tuple[int, int]:
        models = self.kernels["models"](point)
        _require(models.exist, check)
        return max(models.encoded, key=lambda a: a[::-1])

    def apply(self, matrix: list[int], basis: Basis, curve: Montgomery) -> list[Point]:
        columns, bits = (matrix[0::2], matrix[1::2]), self.params.response_bits + 2
        scalars = [montgomery.digits(m, n, bits) for m, n in columns]
        plane, state = self.kernels["matrix_start"](basis, curve, scalars)
        for index in range(bits + 1):  # on the engine, the index of a repeated call names each step's bits
            state = self.kernels["matrix_step"](state, plane, [[k >> index for k in ks] for ks in scalars])
        return [self.run("fold", ends[m % 2 + n % 2]) for ends, (m, n) in zip(state, columns, strict=True)]

    def glue(
        self, pair: Iterable[Montgomery], bases: Iterable[Iterable[Point]]
    ) -> tuple[Theta, list[Generators]]:
        """The dual null point and the stack after the first step. Lists go by curve, then by generator."""

        def descend(point: Point, curve: Montgomery) -> tuple[Point, list[gluing.Neighbours]]:
            multiple, twist = gluing.lift(point, curve)
            kept = []
            for count in strategy.of_chain(self.params)[0]:
                kept.append(multiple)
                for _ in range(count):
                    multiple = gluing.doubled(multiple)
            return gluing.glue_x(multiple, twist), [gluing.glue_neighbours(p, multiple, twist) for p in kept]

        kernels, neighbours, involutions = [], [], []
        for curve, basis in zip(pair, bases, strict=True):
            (k1, around1), (k2, around2) = (descend(point, curve) for point in basis)
            kernels.append((k1, k2))
            neighbours.append((around1, around2))
            involutions.append(gluing.glue_involutions(k1, k2, curve))
        _require(all(found.independent for found in involutions), "order")
        rows = gluing.glue_coordinates(*involutions)

        def thetas(on_first: Iterable[Point], on_second: Iterable[Point]) -> list[Theta]:
            return [gluing.glue_theta(p, q, rows) for p, q in zip(on_first, on_second, strict=True)]

        dual, (*isogenies, sound) = gluing.glue_isogeny(*thetas(*kernels))
        _require(sound, "gluing")
        images = (
            [gluing.glue_image(plus, minus, isogeny) for plus, minus in map(thetas, on_first, on_second)]
            for isogeny, on_first, on_second in zip(isogenies, *neighbours, strict=True)
        )
        return dual, list(map(Generators, *images))

    def chain(self, dual: Theta, stack: list[Generators]) -> Theta:
        """The last dual null point."""
        for descents in strategy.of_chain(self.params)[1:]:
            if descents:
                surface = theta.step_surface(dual)
            for count in descents:
                stack.append(stack[-1])
                for _ in range(count):
                    stack[-1] = theta.theta_double(stack[-1], surface)
            above = stack.pop()
            dual = theta.step_dual(above)
            if stack:
                isogeny, sound = theta.step_isogeny(above, dual.x == dual.x)
                _require(sound, "chain")
                stack = [theta.theta_image(both, isogeny) for both in stack]
        return dual
