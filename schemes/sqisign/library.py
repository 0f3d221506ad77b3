"""One set's kernels, as the model runs them and as firmware/sqisign/ includes them."""

from __future__ import annotations

from functools import cache

from ...api import Bit, Fp, Fp2, Integer, Integer2, Prime
from .. import curves, logarithms, montgomery, strategies
from ..curves import Point
from ..montgomery import Basis, Montgomery
from ..theta import kernels as theta
from . import bases
from .params import FIRST_SEARCHED, SEARCHED, ParameterSet


def norm_of(curve: Montgomery) -> Fp:
    return curve.a.norm()


class Library:
    """`kernels` is by name, in the order of the profile's tags. A verifier's come first."""

    def __init__(self, params: ParameterSet, signs: bool) -> None:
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

        m = montgomery
        on_curves: list[theta.Formula] = [
            *(curve_of, bases.seeds, bases.is_square, seeds_on_zero, clear_cofactor, m.double_point),
            *(either_difference, challenge_point, m.walk_start),
            *(curves.double, curves.isogeny4, curves.evaluate4),
            *(m.matrix_start, m.matrix_step, m.fold, *theta.DESCENTS),
        ]
        verifier: theta.Overlays = [
            (None, [m.models]),
            ("curves", on_curves),
            ("gluing", theta.GLUING),
            ("chain", theta.STEPS),
        ]
        signer: theta.Overlays = [
            ("curves", [m.blind, m.corner, norm_of]),
            ("chain", theta.CARRYING),
            ("pairing", logarithms.PAIRING),
            ("logarithm", logarithms.LOGARITHM),
        ]
        hot = m.double_point, challenge_point, curves.double, curves.evaluate4, m.matrix_step
        self.kernels = theta.add_kernels(F, verifier + signer * signs, (*hot, *theta.HOT, *logarithms.HOT))

        chains = {"chain_strategy": params.response_bits} | (
            {"long_strategy": params.twos - 2} if signs else {}
        )
        theta.add_chains(F, chains, signs)
        F.table("walk_strategy", strategies.packed(walk := strategies.of_walk(params.challenge_bits)))
        F.table("searched", SEARCHED)
        F.define(
            cofactor=params.cofactor,
            twos=params.twos,
            challenge_bits=params.challenge_bits,
            order_bits=params.response_bits + 2,
            element_bytes=params.element_bytes,
            entry_bytes=params.entry_bytes,
            first_searched=FIRST_SEARCHED,
            walk_depth=strategies.depth(walk),
        )


@cache
def library(params: ParameterSet, signs: bool = True) -> Library:
    return Library(params, signs)
