"""SIKE on Python's integers, from the same formulas that the engine runs. It is not constant-time."""

from __future__ import annotations

from functools import lru_cache

from ...errors import LiteSikeError
from .. import curves
from ..curves import Basis, Pair, Point
from . import conversions, walks
from .compressed import model as compressed
from .hashes import cshake256, shake256
from .params import CompressedSet, ParameterSet

G, H, F = range(3)


def _hash(params: ParameterSet, domain: int, data: bytes, length: int) -> bytes:
    return cshake256(data, length, domain) if params.round == 1 else shake256(data, length)


def decode_key(params: ParameterSet, key: bytes) -> Basis:
    parts = walks.numbers(key[: 6 * params.fp_bytes], params.fp_bytes)
    return walks.basis(params, zip(parts[0::2], parts[1::2], strict=True))


def _public_key(params: ParameterSet, ell: int, scalar: int) -> bytes:
    curve, ((p, difference), q) = walks.start(params), walks.basis(params, params.basis(5 - ell))
    kernel = walks.ladder(params, ell, scalar, curve, walks.basis(params, params.basis(ell)))
    return walks.encode(params, walks.walk(params, ell, curve, kernel, [p, q, difference])[1])


def ladder_table(params: ParameterSet, bits: int) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """What `table_step` takes for the first `bits` bits on the sender's side, and the x of [2^bits]Q."""
    q = walks.basis(params, params.basis3 if isinstance(params, CompressedSet) else params.basis2).q
    ratios = []
    for _ in range(bits):
        ratios.append(walks.affine(params, Point(q.x + q.z, q.x - q.z)))
        q = curves.double(q, walks.start(params))
    return ratios, walks.affine(params, q)


def _invariant(params: ParameterSet, ell: int, scalar: int, peer: bytes) -> bytes:
    """The j of the curve shared with `peer`."""
    basis = decode_key(params, peer)
    curve = curves.curve_through(basis)
    return walks.invariant(params, ell, curve, walks.ladder(params, ell, scalar, curve, basis))


def _masked(params: ParameterSet, j: bytes, message: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(message, _hash(params, F, j, len(message)), strict=True))


def _ephemeral(params: ParameterSet, m: bytes, pk: bytes) -> int:
    drawn = int.from_bytes(_hash(params, G, m + pk, params.scalar2_bytes), "little")
    if isinstance(params, CompressedSet):
        return 3 * (drawn % (1 << params.ephemeral_bits))
    return drawn % (1 << params.e2)


def _secret(params: ParameterSet, scalar: bytes) -> int:
    drawn = int.from_bytes(scalar, "little")
    if isinstance(params, CompressedSet):
        return drawn % (1 << params.e2) & ~1
    return drawn % (1 << params.scalar3_bits)


def keygen(params: ParameterSet, s: bytes, scalar: bytes) -> tuple[bytes, bytes]:
    """(pk, sk), from the two random draws."""
    secret = _secret(params, scalar)
    if isinstance(params, CompressedSet):
        pk, kernel = compressed.public_key(params, secret)
    else:
        pk, kernel = _public_key(params, 3, secret), b""
    return pk, s + secret.to_bytes(params.scalar_bytes, "little") + pk + kernel


@lru_cache(maxsize=4)
def is_secret_key(params: ParameterSet, sk: bytes) -> bool:
    """Whether keygen makes exactly `sk` from the s and the scalar within it."""
    s, scalar = sk[: params.message_bytes], sk[params.message_bytes :][: params.scalar_bytes]
    return keygen(params, s, scalar)[1] == sk


@lru_cache(maxsize=16)
def public_key_flaw(params: ParameterSet, pk: bytes) -> str | None:
    """Why `pk` fails the firmware's validation, if it does."""
    if isinstance(params, CompressedSet):
        return compressed.flaw(params, pk)
    if max(walks.numbers(pk, params.fp_bytes)) >= params.p:
        return "a number in it is out of range"
    basis = decode_key(params, pk)
    curve = curves.curve_through(basis)
    p, q = (walks.multiple(point, curve, 2, params.e2 - 1) for point in (basis.pair.p, basis.q))

    def passes(first: Point, second: Point) -> bool:
        points = Basis(Pair(first, basis.pair.difference), second)
        return bool(conversions.check_order_two(p.x.re.zero(), points, curve).is_zero())

    if passes(p, q):
        return None
    if passes(q, p):
        return "its P and Q have changed places"
    return "its points are no basis of the torsion"


def encaps(params: ParameterSet, pk: bytes, m: bytes) -> tuple[bytes, bytes]:
    """(ct, ss), from the random message."""
    if cause := public_key_flaw(params, bytes(pk)):
        raise LiteSikeError(f"pk is no valid {params.name} public key: {cause}")
    r = _ephemeral(params, m, pk)
    if isinstance(params, CompressedSet):
        c0, j = compressed.ciphertext(params, r), compressed.senders_invariant(params, r, pk)
    else:
        c0, j = _public_key(params, 2, r), _invariant(params, 2, r, pk)
    ct = c0 + _masked(params, j, m)
    return ct, _hash(params, H, m + ct, params.shared_secret_bytes)


def validate(params: ParameterSet, ct: bytes) -> bool:
    """Whether c0 holds a basis of the 3^e3-torsion, or for a compressed set, whether it is in range."""
    if isinstance(params, CompressedSet):
        return compressed.validate(params, ct)
    basis = decode_key(params, ct)
    curve = curves.curve_through(basis)
    p, q = (walks.multiple(point, curve, 3, params.e3 - 1) for point in (basis.pair.p, basis.q))
    tally = conversions.check_distinct(p.x.re.zero(), p, q)
    for point in (p, q):
        tally = conversions.check_infinite(tally, curves.triple(point, curve))
    for x in conversions.square_classes(curve) if params.e2 % 2 else ():
        tally = conversions.check_square(tally, x)
    return bool(tally.is_zero().value)


def _recovered(params: ParameterSet, sk: bytes, c0: bytes, c1: bytes) -> bytes | None:
    """The message, if it leads to c0."""
    secret, pk = _secret(params, sk[params.message_bytes :][: params.scalar_bytes]), params.public_key_in(sk)
    if isinstance(params, CompressedSet):
        opened = compressed.opened(params, secret, c0)
        m = _masked(params, opened.invariant, c1)
        return m if compressed.check(params, _ephemeral(params, m, pk), sk, opened) else None
    m = _masked(params, _invariant(params, 3, secret, c0), c1)
    return m if _public_key(params, 2, _ephemeral(params, m, pk)) == c0 else None


def decaps(params: ParameterSet, sk: bytes, ct: bytes) -> bytes:
    """ss. Round 1 had no validation; it changes no answer, since re-encryption rejects the same inputs."""
    if not is_secret_key(params, bytes(sk)):
        raise LiteSikeError("sk does not match its public part: it is damaged, or of another round")
    size = params.message_bytes
    m = _recovered(params, sk, ct[:-size], ct[-size:]) if validate(params, ct) else None
    return _hash(params, H, (m or sk[:size]) + ct, params.shared_secret_bytes)
