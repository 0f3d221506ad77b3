"""The isogenies of compressed SIKE on Python's integers. The KEM around them is the plain sets'."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, islice
from typing import NamedTuple

from ....kernels.field import Fp, Fp2
from ... import torsion
from ...curves import Basis, Pair, Point, double
from ...pairings import Affine
from .. import conversions, walks
from ..params import CompressedSet
from ..walks import quotient
from . import formulas, groups
from .formulas import Triple

LISTED = 17  # a ciphertext's index counts the suitable ρ this far, and from there every integer
LAST_UNSHIFTED = 20  # later candidates of a key's basis take n − 1 for n
LAST_INDEX = 255
U2 = (0, 2)


def _raised(params: CompressedSet, power: formulas.Power) -> formulas.Power:
    """What the steps of a root's power come to."""
    base = power.square
    return formulas.Power(Fp(base.field, pow(base.value, params.p // 4, params.p)), base)


def _is_square(params: CompressedSet, x: Fp2) -> bool:
    power = _raised(params, formulas.norm_power(x))
    return not formulas.squareness(x, power).is_zero()


def _root(params: CompressedSet, x: Fp2) -> Fp2:
    power, h = formulas.root_midway(x, _raised(params, formulas.norm_power(x)))
    return formulas.root(x, _raised(params, power), h)


def _lifted(params: CompressedSet, a: Fp2, p: Point, q: Point, difference: Point) -> list[Affine]:
    """P and Q with their y. The sign of both depends on P's Z."""
    value = torsion.curve_value(p, a)
    fractions = (p, q, difference, *torsion.ordinate_factors(p, value))
    xp, xq, xd, to_y, to_inverse = (quotient(params, fraction) for fraction in fractions)
    w, both = _root(params, value), torsion.ordinates_from(torsion.midpoint(xp, xq, a), xd)
    return [Affine(xp, w * to_y), Affine(xq, w * to_inverse * both)]


def _adjugate(params: CompressedSet, ell: int, pairings: Iterable[Fp2]) -> tuple[list[int], int]:
    """From the pairings of P and Q with two points: P and Q in those, times a determinant; and that."""
    base, digits = groups.generator(params, ell), params.exponent(ell)
    p0, p1, q0, q1 = (groups.logarithm(u, base, ell, digits) for u in pairings)
    return [p1, -p0, q1, -q0], p0 * q1 - q0 * p1


def _scalars(values: Iterable[int], divisor: int, modulus: int, size: int) -> bytes:
    inverse = pow(divisor, -1, modulus)
    return b"".join((value * inverse % modulus).to_bytes(size, "little") for value in values)


def _candidate(params: CompressedSet, a: Fp2, number: int, twin: int = 0) -> Point:
    n = walks.integer(params, number - (number > LAST_UNSHIFTED))
    p = torsion.elligator(a, walks.element(params, params.u3), n)
    return torsion.elligator_twin(p, a) if twin else p


def _reduced(params: CompressedSet, a: Fp2, p: Point, ell: int) -> Point:
    """[(p + 1) / ell]P."""
    curve = torsion.curve_of(a)
    p = walks.multiple(p, curve, 2, params.e2 - (ell == 2))
    return walks.multiple(p, curve, 3, params.e3 - (ell == 3))


def _are_basis(params: CompressedSet, a: Fp2, points: Iterable[Point], ell: int) -> bool:
    """Of the torsion whose order is a power of `ell`, up to the cofactor."""
    u, v = (_reduced(params, a, p, ell) for p in points)
    tally = conversions.check_distinct(a.re.zero(), u, v)
    for p in (u, v):
        tally = conversions.check_infinite(tally, walks.multiple(p, torsion.curve_of(a), ell, 1))
    return bool(tally.is_zero())


def _search3(params: CompressedSet, a: Fp2) -> Iterator[tuple[int, int]]:
    """The number and the bit of U, and then of V."""
    first = None
    for number in count(1):
        twin = int(not _is_square(params, torsion.curve_value(_candidate(params, a, number), a)))
        p = _reduced(params, a, _candidate(params, a, number, twin), 3)
        if p.z != 0 and (first is None or p.x * first.z != first.x * p.z):
            first = p
            yield number, twin


def _basis3(params: CompressedSet, a: Fp2, names: Iterable[tuple[int, int]]) -> Triple:
    xu, xv = (quotient(params, _candidate(params, a, *name)) for name in names)
    u, v = torsion.point_at(xu), torsion.point_at(xv)
    both = formulas.even_root(_root(params, torsion.curve_value(u, a) * torsion.curve_value(v, a)))
    return Triple(u, v, torsion.difference_from(torsion.midpoint(xu, xv, a), both))


def public_key(params: CompressedSet, k: int) -> tuple[bytes, bytes]:
    """pk, and x(K)."""
    start, ((p, difference), q) = walks.start(params), walks.basis(params, params.basis3)
    kernel = walks.ladder(params, 2, k, start, walks.basis(params, params.basis2))
    curve, images = walks.walk(params, 2, start, kernel, [p, q, difference])
    a = quotient(params, torsion.coefficient(curve))
    (nu, bit_u), (nv, bit_v) = names = list(islice(_search3(params, a), 2))
    found = _lifted(params, a, *_basis3(params, a, names))
    pairings = (u for p in _lifted(params, a, *images) for u in groups.odd_pairings(params, a, p, found))
    (a0, b0, a1, b1), _ = _adjugate(params, 3, pairings)
    swap = a0 % 3 == 0
    scalars = _scalars((a0 if swap else b0, a1, b1), b0 if swap else a0, 3**params.e3, params.scalar3_bytes)
    tail = bytes([nu + 128 * swap, nv, bit_u + 2 * bit_v])
    return scalars + walks.encode(params, [torsion.point_at(a)]) + tail, walks.encode(params, [kernel])


class PublicKey(NamedTuple):
    scalars: list[int]
    coefficient: list[int]
    names: list[tuple[int, int]]
    swap: bool

    @staticmethod
    def of(params: CompressedSet, pk: bytes) -> PublicKey:
        size, (nu, nv, bits) = params.scalar3_bytes, pk[-3:]
        parts = walks.numbers(pk[: 3 * size], size), walks.numbers(pk[3 * size : -3], params.fp_bytes)
        return PublicKey(*parts, [(nu % 128, bits & 1), (nv, bits >> 1 & 1)], nu >= 128)

    def basis(self, params: CompressedSet) -> Triple:
        """U, V and U − V."""
        return _basis3(params, walks.element(params, self.coefficient), self.names)


def flaw(params: CompressedSet, pk: bytes) -> str | None:
    """Why `pk` is not one that keygen could have made."""
    key = PublicKey.of(params, pk)
    if max(key.scalars) >= 3**params.e3 or max(key.coefficient) >= params.p or pk[-1] > 3:
        return "a number in it is out of range"
    a, (t1, t2, t3) = walks.element(params, key.coefficient), key.scalars
    points = (_candidate(params, a, *name) for name in key.names)
    determinant = t1 * t3 - t2 if key.swap else t3 - t1 * t2
    sound = determinant % 3 and _are_basis(params, a, points, 3)
    return None if sound else "its points are no basis of the torsion"


def senders_invariant(params: CompressedSet, r: int, pk: bytes) -> bytes:
    key, modulus = PublicKey.of(params, pk), 3**params.e3
    (t1, t2, t3), (u, v, difference) = key.scalars, key.basis(params)
    if key.swap:
        t2, t3, u, v = t3, t2, v, u
    curve = torsion.curve_of(walks.element(params, key.coefficient))
    scalar = (t1 + r * t3) * pow(1 + r * t2, -1, modulus) % modulus
    kernel = walks.ladder(params, 3, scalar, curve, Basis(Pair(u, difference), v))
    return walks.invariant(params, 3, curve, walks.multiple(kernel, curve, 2, params.e2))


@cache
def suits(params: CompressedSet, rho: int) -> int:
    """The flag of the curves on which ρ may give a basis of the 2^e2-torsion."""
    return int(not _is_square(params, walks.element(params, U2) * rho**2 + 1))


def rho_at(params: CompressedSet, flag: int, index: int) -> int:
    listed = list(islice((rho for rho in count(1) if suits(params, rho) == flag), LISTED))
    return listed[index] if index < LISTED else listed[-1] + index - (LISTED - 1)


def _basis2(params: CompressedSet, a: Fp2, rho: int) -> Triple:
    n = walks.integer(params, rho)
    s = torsion.elligator(a, walks.element(params, U2), n)
    return Triple(s, torsion.elligator_twin(s, a), torsion.entangled_difference(s, a, n))


def _name2(params: CompressedSet, a: Fp2) -> tuple[int, int]:
    """The flag and the index of the basis that a sender takes on this curve."""
    flag = int(_is_square(params, a))
    for index in range(LAST_INDEX):
        rho = rho_at(params, flag, index)
        value = torsion.curve_value(_basis2(params, a, rho).p, a)
        if suits(params, rho) == flag and _is_square(params, value):
            return flag, index
    return flag, LAST_INDEX


def dual_seed(params: CompressedSet) -> tuple[int, int]:
    """The x of [3^(e3 − 1)]Q3, whose images are the kernels of the dual's steps."""
    q = walks.basis(params, params.basis3).q
    return walks.affine(params, walks.multiple(q, walks.start(params), 3, params.e3 - 1))


def _senders_kernel(params: CompressedSet, r: int) -> Point:
    return walks.ladder(params, 3, r, walks.start(params), walks.basis(params, params.basis3))


def ciphertext(params: CompressedSet, r: int) -> bytes:
    """c0."""
    seed, start = torsion.point_at(walks.element(params, dual_seed(params))), walks.start(params)
    trail = list(walks.steps(params, 3, start, _senders_kernel(params, r), [seed], params.strategy3))
    a = quotient(params, torsion.coefficient(trail[-1][0]))
    flag, index = _name2(params, a)
    basis = _basis2(params, a, rho_at(params, flag, index))
    for _, (generator,) in reversed(trail):
        basis = formulas.evaluate_dual(basis, generator)
    points = _lifted(params, walks.element(params, (params.start_curve, 0)), *basis)
    pairings = (u for base in groups.miller_bases(params) for u in groups.even_pairings(params, base, points))
    scalars = _scalars(*_adjugate(params, 2, pairings), 2**params.e2, params.scalar2_bytes)
    return scalars + walks.encode(params, [torsion.point_at(a)]) + bytes([flag, index])


def _fields(params: CompressedSet, ct: bytes) -> tuple[Sequence[int], Sequence[int], int, int]:
    """The scalars, A, the flag and the index."""
    first, second = 4 * params.scalar2_bytes, 4 * params.scalar2_bytes + 2 * params.fp_bytes
    scalars = walks.numbers(ct[:first], params.scalar2_bytes)
    return scalars, walks.numbers(ct[first:second], params.fp_bytes), ct[second], ct[second + 1]


def validate(params: CompressedSet, ct: bytes) -> bool:
    """All that needs no key. firmware/sike/compressed/validity.c gives the reasons."""
    scalars, parts, flag, index = _fields(params, ct)
    if max(scalars) >= 2**params.e2 or max(parts) >= params.p:
        return False
    a, (a1, b1) = walks.element(params, parts), scalars[2:]
    if [scalar % 2 for scalar in scalars] not in ([1, 0, 1, 1], [0, 1, 1, 1]):
        return False
    if (flag, index) != _name2(params, a):
        return False
    rho = rho_at(params, flag, index)
    s, t, _ = _basis2(params, a, rho)
    witness = torsion.entangled_witness(s, walks.integer(params, rho))
    return _is_square(params, witness) == (a1 % 4 != b1 % 4) and _are_basis(params, a, (s, t), 2)


class Claim(NamedTuple):
    """What a ciphertext says of a point X of the start curve: that ψ([factor]X) = ±image."""

    factor: int
    image: Point


def _claim(params: CompressedSet, a: Fp2, basis: Triple, of_s: int, of_t: int) -> Claim:
    """From ψ(X) = [3^e3]([of_s]S + [of_t]T), where one of the two scalars is odd."""
    (s, t, difference), curve, modulus = basis, torsion.curve_of(a), 2**params.e2
    if of_s % 2 == 0:
        of_s, of_t, s, t = of_t, of_s, t, s
    factor = pow(of_s, -1, modulus)
    image = walks.ladder(params, 2, factor * of_t % modulus, curve, Basis(Pair(s, difference), t))
    return Claim(factor, walks.multiple(image, curve, 3, params.e3))


class Opened(NamedTuple):
    """A valid c0 under a secret key."""

    a: Fp2
    claims: tuple[Claim, Claim]  # of K, and of P2 − Q2
    invariant: bytes


def opened(params: CompressedSet, k: int, c0: bytes) -> Opened:
    (a0, b0, a1, b1), parts, flag, index = _fields(params, c0)
    a = walks.element(params, parts)
    basis = _basis2(params, a, rho_at(params, flag, index))
    of_k = _claim(params, a, basis, a0 + k * a1, b0 + k * b1)
    of_difference = _claim(params, a, basis, a0 - a1, b0 - b1)
    return Opened(a, (of_k, of_difference), walks.invariant(params, 2, torsion.curve_of(a), of_k.image))


def _odd_multiple(params: CompressedSet, x: Sequence[int], factor: int) -> Point:
    """On the start curve: [factor]X, as −X + [factor + 1]X."""
    start, p = walks.start(params), torsion.point_at(walks.element(params, x))
    return walks.ladder(params, 2, (factor + 1) % 2**params.e2, start, Basis(Pair(p, double(p, start)), p))


def check(params: CompressedSet, r: int, sk: bytes, given: Opened) -> bool:
    """In place of compressing again: the sender's walk must end at A, and bear out both claims."""
    xs = walks.numbers(sk[-2 * params.fp_bytes :], params.fp_bytes), params.basis2[2]
    scaled = [_odd_multiple(params, x, claim.factor) for x, claim in zip(xs, given.claims, strict=True)]
    curve, images = walks.walk(params, 3, walks.start(params), _senders_kernel(params, r), scaled)
    tally = formulas.check_same(given.a.re.zero(), torsion.point_at(given.a), torsion.coefficient(curve))
    for image, claim in zip(images, given.claims, strict=True):
        tally = formulas.check_same(tally, image, claim.image)
    return bool(tally.is_zero())
