"""Verification on Python's integers, with the formulas and in the order of firmware/sqisign/."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from .. import montgomery, strategies
from ..curves import Point
from ..montgomery import Basis, Montgomery
from ..theta import steps
from ..theta.model import CheckError, chain, require, walk
from .library import library
from .params import FIRST_SEARCHED, SEARCHED, ParameterSet, set_of


def failed_check(message: bytes | Iterable[bytes], signature: bytes, public_key: bytes) -> str | None:
    """None for a valid signature, or else one of `params.CHECKS`. The lengths tell the set.

    The message may come in pieces.
    """
    pieces = [bytes(message)] if isinstance(message, bytes | bytearray | memoryview) else message
    params = set_of("signature", signature)
    set_of("pk", public_key, params)
    try:
        Verifier(params).verify(pieces, bytes(signature), bytes(public_key))
    except CheckError as invalid:
        return str(invalid)
    return None


def integers(data: bytes, size: int) -> list[int]:
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


class Verifier:
    """Formulas without loops or Integers are called on constants, which is quicker than through a kernel."""

    def __init__(self, params: ParameterSet) -> None:
        self.params, self.F, self.kernels = params, library(params).prime, library(params).kernels
        self.matrix_end = 2 * params.element_bytes + 4 * params.entry_bytes  # in a signature

    def verify(self, message: Iterable[bytes], signature: bytes, public_key: bytes) -> None:
        commitment = self.commitment(signature, public_key)
        require(
            self.challenge(public_key, commitment, message) == signature[self.matrix_end : -2], "challenge"
        )

    def challenge(self, public_key: bytes, commitment: bytes, message: Iterable[bytes]) -> bytes:
        sponge = hashlib.shake_256(b"SQI" + public_key + commitment)
        for piece in message:
            sponge.update(piece)
        return sponge.digest(self.params.challenge_bits // 8)

    def commitment(self, signature: bytes, public_key: bytes) -> bytes:
        params, size, bits = self.params, self.params.element_bytes, self.params.response_bits + 2
        matrix = integers(signature[2 * size : self.matrix_end], params.entry_bytes)
        challenge, (hint_aux, hint_chl) = signature[self.matrix_end : -2], signature[-2:]

        public, aux = (self.curve(*integers(data[: 2 * size], size)) for data in (public_key, signature))
        half = 1 << bits - 1
        require(max(matrix) < 2 * half and next((m for m in matrix if m % half), 0) < half, "matrix")
        basis = self.basis(public, params.challenge_bits + 2, public_key[-1])
        on_aux = self.basis(aux, bits, hint_aux)[:2]
        generator = self.run("challenge_point", basis, public, int.from_bytes(challenge, "little"))
        challenged = self.curve(*self.greatest_model(self.walk(generator, public), "kernel")[1])
        on_challenged = self.apply(matrix, self.basis(challenged, bits, hint_chl), challenged, bits)

        dual, _ = chain(strategies.of_chain(bits - 2), (challenged, aux), (on_challenged, on_aux))
        return self.encoded(self.greatest_model(steps.split(dual)[0], "splitting")[1])

    def encoded(self, parts: Iterable[Any]) -> bytes:
        return b"".join(int(part).to_bytes(self.params.element_bytes, "little") for part in parts)

    def run(self, kernel: str, *operands: Any) -> Point:
        return self.point(self.kernels[kernel](*operands))

    def point(self, plain: Iterable[tuple[int, int]]) -> Point:
        return Point(*(self.F(*x) for x in plain))

    def curve(self, re: int, im: int) -> Montgomery:
        require(max(re, im) < self.params.p, "range")
        curve, smooth = montgomery.curve_of(self.F(re, im))
        require(smooth, "singular")
        return curve

    def search(self, curve: Montgomery, flag: int, first: int, count: int) -> int:
        """The first h that names a basis, or 0."""
        for h in range(first, first + count):
            *_, on_curve, twist = self.kernels["seeds"](curve, (h, flag))
            if not (flag and self.F(twist).is_square()) and self.F(on_curve).is_square():
                return h
        return 0

    def seeds(self, curve: Montgomery, hint: int) -> Iterable[Any]:
        h, flag = divmod(hint, 2)
        require(h := h or self.search(curve, flag, FIRST_SEARCHED, SEARCHED[flag]), "basis")
        return self.kernels["seeds"](curve, (h, flag))[:2]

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

        def check(kernel: Point) -> None:
            require(montgomery.walk_start(kernel, start)[1], "kernel")

        return walk(self.params.challenge_bits, generator, montgomery.walk_start(generator, start)[0], check)

    def greatest_model(self, point: Point, check: str) -> tuple[int, tuple[int, int]]:
        """Its place among the six, and its A."""
        models = self.kernels["models"](point)
        require(models.exist, check)
        return max(enumerate(models.encoded), key=lambda model: model[1][::-1])

    def apply(self, matrix: Sequence[int], basis: Basis, curve: Montgomery, bits: int) -> list[Point]:
        columns = matrix[0::2], matrix[1::2]
        scalars = [montgomery.digits(m, n, bits) for m, n in columns]
        plane, state = self.kernels["matrix_start"](basis, curve, scalars)
        for index in range(bits + 1):  # on the engine, the index of a repeated call names each step's bits
            state = self.kernels["matrix_step"](state, plane, [[k >> index for k in ks] for ks in scalars])
        return [self.run("fold", ends[m % 2 + n % 2]) for ends, (m, n) in zip(state, columns, strict=True)]
