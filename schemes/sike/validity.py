"""Whether a public key is one that keygen could have made. Only public values are looked at."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

from ...errors import LiteSikeError
from ...kernels.field import Fp2
from .. import curves, pairings
from ..curves import Basis, Point
from . import model, walks
from .params import SETS, CompressedSet, ParameterSet


def _pairing(params: ParameterSet, basis: Basis) -> Fp2:
    """The square of the Weil pairing of a basis of the 2^e2-torsion, by two cubical ladders."""
    curve = curves.curve_through(basis)

    def monodromy(multiple: Point, other: Point) -> Fp2:
        moved, difference = basis.pair.difference, Point(other.z, other.x.inverse())
        for _ in range(params.e2):
            moved = pairings.cubical_sum(moved, multiple, difference)
            multiple = curves.double(multiple, curve)
        return moved.z / multiple.x

    return monodromy(basis.pair.p, basis.q) / monodromy(basis.q, basis.pair.p)


@cache
def _pairing_of_keys(params: ParameterSet) -> Fp2:
    """An isogeny raises the pairing to its degree, so all the keys of a set have the same one."""
    return _pairing(params, walks.basis(params, params.basis2)) ** int(3**params.e3)


@lru_cache(maxsize=16)
def set_of(params: ParameterSet, pk: bytes) -> ParameterSet | None:
    """The set that `pk` is a valid key of: `params`, or the other round's set with its prime, or none."""
    if model.public_key_flaw(params, pk):
        return None
    if isinstance(params, CompressedSet):
        return params
    pairing = _pairing(params, model.decode_key(params, pk))
    rounds = (one for one in (params, *SETS.values()) if one.p == params.p)
    return next((one for one in rounds if _pairing_of_keys(one) == pairing), None)


def _other_forms(params: ParameterSet, pk: bytes) -> Iterator[tuple[str, bytes]]:
    parts = [pk[at : at + params.fp_bytes] for at in range(0, len(pk), params.fp_bytes)]
    inverse = pow(2, -64 * -(-params.p.bit_length() // 64), params.p)
    yield "reversed, as one big-endian number", pk[::-1]
    yield "with big-endian coordinates", b"".join(part[::-1] for part in parts)
    yield "in 16-bit words, as od and hexdump print", bytes(pk[at ^ 1] for at in range(len(pk)))
    plain = (int.from_bytes(part, "little") * inverse % params.p for part in parts)
    yield "in Montgomery form", b"".join(value.to_bytes(params.fp_bytes, "little") for value in plain)


def flaw(params: ParameterSet, pk: bytes) -> str | None:
    """Words that follow the key's name, if it is not valid."""
    if (found := set_of(params, pk)) == params:
        return None
    if found:
        return f"is of round {found.round}, so its set is {found.name}, not {params.name}"
    cause = model.public_key_flaw(params, pk) or "the Weil pairing of its points is not that of a key"
    if not isinstance(params, CompressedSet):
        forms = (f"it is one {name}" for name, other in _other_forms(params, pk) if set_of(params, other))
        cause = next(forms, cause)
    return f"is no valid {params.name} public key: {cause}"


def public_part(params: ParameterSet, field: str, key: bytes) -> bytes:
    return params.public_key_in(key) if field == "sk" else key


def check(params: ParameterSet, field: str, key: bytes, source: str = "") -> None:
    """Refuses a pk, or the pk within an sk, with the cause. A back end checks the secret part."""
    pk = public_part(params, field, key)
    if cause := flaw(params, pk):
        damaged = field == "sk" and not set_of(params, pk)
        raise LiteSikeError(f"{source}{'sk is damaged: the pk within it' if damaged else field} {cause}")
