"""The ladder and the walk on Python's integers, for the models of the plain and the compressed sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ...kernels.field import Fp, Fp2, Integer, Integer2, Residues
from .. import curves
from ..curves import Basis, Curve, Pair, Point
from . import conversions
from .params import ParameterSet
from .strategy import optimal_strategy


def integer(params: ParameterSet, value: int) -> Integer:
    return Integer(Residues(params.p), value)


def element(params: ParameterSet, parts: Iterable[int]) -> Fp2:
    return Integer2(*(integer(params, part) for part in parts)).decode()


def numbers(data: bytes, size: int) -> list[int]:
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def basis(params: ParameterSet, xs: Iterable[tuple[int, int]]) -> Basis:
    p, q, difference = (
        conversions.decode_point(Integer2(*(integer(params, part) for part in x))) for x in xs
    )
    return Basis(Pair(p, difference), q)


def start(params: ParameterSet) -> Curve:
    return conversions.decode_curve(integer(params, params.start_curve + 2), integer(params, 4))


def affine(params: ParameterSet, p: Point) -> tuple[int, int]:
    norm = p.z.norm()
    inverse = Fp(norm.field, pow(norm.value, -1, params.p) if norm.value % params.p else 0)
    re, im = conversions.encode_product(p.x, p.z.conjugate().scaled(inverse))
    return re.value, im.value


def quotient(params: ParameterSet, fraction: Point) -> Fp2:
    return element(params, affine(params, fraction))


def encode(params: ParameterSet, points: Iterable[Point]) -> bytes:
    return b"".join(part.to_bytes(params.fp_bytes, "little") for p in points for part in affine(params, p))


def multiple(p: Point, curve: Curve, ell: int, times: int) -> Point:
    """[ell^times]P."""
    for _ in range(times):
        p = curves.double(p, curve) if ell == 2 else curves.triple(p, curve)
    return p


def doubled_basis(params: ParameterSet, times: int) -> list[tuple[int, int]]:
    """The 2-side's public basis, times 2^times."""
    (p, difference), q = basis(params, params.basis2)
    return [affine(params, multiple(each, start(params), 2, times)) for each in (p, q, difference)]


def ladder(params: ParameterSet, ell: int, scalar: int, curve: Curve, state: Basis) -> Point:
    """P + [scalar]Q."""
    bits, changes = params.scalar_bits(ell), scalar ^ scalar << 1
    for i in range(bits):
        state = curves.ladder_step(state, curve, integer(params, changes >> i))
    return curves.ladder_result(state.pair, integer(params, changes >> bits))


def steps(
    params: ParameterSet,
    ell: int,
    curve: Curve,
    kernel: Point,
    passengers: Sequence[Point] = (),
    strategy: Sequence[int] = (),
) -> Iterator[tuple[Curve, list[Point]]]:
    """The curve and the images of `passengers`, after each isogeny of degree 3 or 4."""
    points = [*passengers, kernel]
    if ell == 2 and params.e2 % 2:
        isogeny, curve = curves.isogeny2(multiple(kernel, curve, 2, params.e2 - 1))
        points = [curves.evaluate2(p, isogeny) for p in points]

    orders = [params.e2 // 2 if ell == 2 else params.e3]
    counts = iter(strategy or optimal_strategy(orders[0], 3, 2))
    make, evaluate = (curves.isogeny4, curves.evaluate4) if ell == 2 else (curves.isogeny3, curves.evaluate3)
    while orders:
        while orders[-1] > 1:
            count = next(counts)
            points.append(multiple(points[-1], curve, ell, 2 * count if ell == 2 else count))
            orders[-1:] = [count, orders[-1] - count]
        orders.pop()
        isogeny, curve = make(points.pop())
        points = [evaluate(p, isogeny) for p in points]
        yield curve, points[: len(passengers)]


def walk(
    params: ParameterSet, ell: int, curve: Curve, kernel: Point, passengers: Sequence[Point] = ()
) -> tuple[Curve, list[Point]]:
    """The last of those."""
    return list(steps(params, ell, curve, kernel, passengers))[-1]


def invariant(params: ParameterSet, ell: int, curve: Curve, kernel: Point) -> bytes:
    """The j of the quotient by `kernel`."""
    return encode(params, [curves.j_invariant(walk(params, ell, curve, kernel)[0])])
