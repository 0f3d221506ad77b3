"""Key generation and signing on Python's integers, with the firmware's bytes. It is not constant-time."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ....errors import LiteSikeError
from ... import logarithms, montgomery, strategies
from ...curves import Point
from ...montgomery import Basis, Montgomery
from ...theta import steps
from ...theta.model import chain
from .. import bases
from ..model import Verifier, integers
from ..params import FIRST_SEARCHED, ParameterSet
from . import searches
from .constants import BAD_KEY, HEDGE, SEED_BYTES, constants
from .matrices import Matrix
from .quaternions import Gaussian, Ideal, Quaternion, form
from .searches import Stream

Message = Callable[[], Iterable[bytes]]  # which gives its pieces anew at each call


class Based(NamedTuple):
    """A curve, and a basis of its 2-power torsion."""

    curve: Montgomery
    basis: Basis


class Signer(Verifier):
    def __init__(self, params: ParameterSet) -> None:
        super().__init__(params)
        self.order = 2**params.twos
        self.start = Based(self.curve(0, 0), bases.basis_on_zero(self.F, params))

    def keygen(self, seed: bytes) -> bytes:
        """The secret key, which begins with the public one."""
        stream = Stream(seed, "key")
        return self.key_of(
            searches.of_prime_norm(self.params, searches.random_ideal(self.params, stream), stream)[0]
        )

    def key_of(self, ideal: Ideal) -> bytes:
        bits, (end, matrix) = self.params.challenge_bits, self.curve_of(ideal)
        found, hint = self.express(self.lowered(end, bits + 2), bits + 2)
        secrets = self.encoded([ideal.norm, ideal.w.z1.re // 2, ideal.w.z1.im // 2])
        change = (found @ matrix).inverse(2**bits).canonical(2**bits, bits // 8)
        return self.encoded(end.curve.a) + bytes([hint]) + secrets + change

    def parts(self, secret_key: bytes) -> tuple[bytes, Ideal, Matrix]:
        first = self.params.lengths["pk"]
        last = first + 3 * self.params.element_bytes
        norm, x, y = integers(secret_key[first:last], self.params.element_bytes)
        matrix = Matrix(*integers(secret_key[last:], self.params.challenge_bits // 8))
        return secret_key[:first], form(self.params.p, norm, 2 * x, 2 * y + 1), matrix

    def check_key(self, secret_key: bytes) -> None:
        norm, _, w = ideal = self.parts(secret_key)[1]
        if (
            norm % 2 == 0
            or max(w.z1.re, w.z1.im) >= 2 * norm
            or w.norm() % norm
            or self.key_of(ideal) != secret_key
        ):
            raise LiteSikeError(BAD_KEY)

    def sign(self, secret_key: bytes, message: Message, random: bytes) -> bytes:
        sponge = hashlib.shake_256(HEDGE + random + secret_key)
        for piece in message():
            sponge.update(piece)
        return self.sign_known_answer(secret_key, message, sponge.digest(SEED_BYTES))

    def sign_known_answer(self, secret_key: bytes, message: Message, seed: bytes) -> bytes:
        """A seed that signs two messages gives the key away."""
        params, bits, (public_key, secret, change) = (
            self.params,
            self.params.response_bits + 2,
            self.parts(secret_key),
        )
        stream = Stream(seed, "com")
        committed, _ = searches.of_prime_norm(params, searches.random_ideal(params, stream), stream)
        on_commitment, commitment_matrix = self.curve_of(committed)
        commitment = self.encoded(on_commitment.curve.a)
        challenge = self.challenge(public_key, commitment, message())

        ideal, twist = self.challenged(secret, change @ Matrix(1, 0, int.from_bytes(challenge, "little"), 0))
        challenged, beta = searches.of_prime_norm(params, ideal, Stream(seed, "chl"))
        alpha, q = searches.response(params, challenged, committed, stream := Stream(seed, "res"))
        norm = 2**params.response_bits - q
        generator = searches.auxiliary(params, norm, stream) * beta.conjugate().scaled(twist)
        on_other, matrix = self.curve_of(challenged.meet(generator, norm))
        matrices = commitment_matrix, (matrix @ self.action(alpha)).over(q * challenged.norm, self.order)

        on_aux, on_challenge = self.follow((on_commitment, on_other), matrices, bits)
        (of_aux, aux_hint), (of_challenge, hint) = (self.express(end, bits) for end in (on_aux, on_challenge))
        matrix_bytes = (of_challenge @ of_aux.inverse(2**bits)).canonical(2**bits, params.entry_bytes)
        signature = self.encoded(on_aux.curve.a) + matrix_bytes + challenge + bytes([aux_hint, hint])
        if self.commitment(signature, public_key) != commitment:
            raise LiteSikeError("the signature failed its own verification")
        return signature

    def action(self, alpha: Quaternion) -> Matrix:
        (a, b), (c, d) = ((z.re, z.im) for z in (alpha.z1, alpha.z2))
        coordinates, entries = (
            ((a - d) // 2, (b - c) // 2, c, d),
            zip(*constants(self.params).actions, strict=True),
        )
        return Matrix(*(sum(map(int.__mul__, coordinates, entry)) for entry in entries)) % self.order

    def challenged(self, secret: Ideal, kernel: Matrix) -> tuple[Ideal, Gaussian]:
        """What of `secret` kills the first column of `kernel`; and a factor for the auxiliary ideal."""
        degree, swapped = 2**self.params.challenge_bits, kernel.a % 2 == 0
        first, second = (secret.w, secret.v) if swapped else (secret.v, secret.w)
        x, y, wanted = (self.action(u) @ kernel for u in (first, first.scaled(Gaussian(0, 1)), second))
        z = Matrix(x.a, y.a, x.c, y.c).inverse(degree) @ wanted % degree
        ideal = Ideal(secret.norm * degree, first.scaled(degree), second - first.scaled(Gaussian(z.a, z.c)))
        return ideal, Gaussian(1, -swapped)

    def curve_of(self, ideal: Ideal) -> tuple[Based, Matrix]:
        """Its isogeny takes the fixed basis to that basis times that matrix."""
        theta, beta, d = searches.endomorphisms(self.params, ideal)
        kernel, matrix = (self.action(alpha).over(d, self.order) for alpha in (theta, beta))
        return self.follow((self.start, self.start), (kernel, None), self.params.twos)[0], matrix

    def lowered(self, based: Based, bits: int) -> Based:
        curve, basis = based
        for _ in range(self.params.twos - bits):
            basis = Basis(*(montgomery.double_point(point, curve) for point in basis))
        return Based(curve, basis)

    def follow(self, pair: Sequence[Based], matrices: Sequence[Matrix | None], bits: int) -> list[Based]:
        """Both ends of the chain that the bases times the matrices generate, with the first basis."""
        pair = [self.lowered(each, bits) for each in pair]
        generators = [
            self.apply(matrix % 2**bits, basis, curve, bits) if matrix else list(basis[:2])
            for (curve, basis), matrix in zip(pair, matrices, strict=True)
        ]
        dual, points = chain(
            strategies.of_chain(bits - 2), (each.curve for each in pair), generators, pair[0].basis
        )
        null, ends = steps.factored(dual), []
        for is_xz in (False, True):
            place, a = self.greatest_model(Point(null.x, null.z if is_xz else null.y), "splitting")
            images = (self.run("on_model", point, null, steps.choice_of(place, is_xz)) for point in points)
            ends.append(Based(self.curve(*a), Basis(*images)))
        return ends

    def express(self, based: Based, bits: int) -> tuple[Matrix, int]:
        """The matrix that takes the basis of a hint to this one, of order 2^bits; and that hint."""
        (curve, ours), flag = based, int(bool(based.curve.a.is_square()))
        hint = 2 * self.search(curve, flag, 1, FIRST_SEARCHED - 1) + flag
        theirs = self.basis(curve, bits, hint)
        first = logarithms.ordinates_of(ours.p, theirs.p, curve)
        second = logarithms.ordinates_moved(first, ours)
        with_q = [logarithms.ordinates_moved(each, theirs) for each in (first, second)]
        pairs = [
            *zip(ours, [theirs.q] * 2, with_q, strict=False),
            *zip([theirs.p] * 2, ours, (first, second), strict=False),
        ]

        def weil(p: Point, q: Point, difference: Point) -> Any:
            state, reciprocals = logarithms.weil_start(p, q, difference)
            for _ in range(bits - 1):
                state = logarithms.weil_step(state, reciprocals, curve)
            return logarithms.weil_end(state, reciprocals)

        def logarithm(unit: Any, base: Any, length: int) -> int:
            if length == 1:
                return int(bool(unit != 1))
            low, high = length // 2, length - length // 2
            found = logarithm(unit ** (1 << high), base ** (1 << high), low)
            return found + (logarithm(unit * base.conjugate() ** found, base ** (1 << low), high) << low)

        base, units = weil(*theirs), (weil(p, q, logarithms.difference_of(p, q, its)) for p, q, its in pairs)
        return Matrix(*(logarithm(unit, base, bits) for unit in units)), hint
