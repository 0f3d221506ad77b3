"""The KEM's values by their known-answer names, and their lengths in each set."""

from __future__ import annotations

from ...drivers.console import SEED_BYTES
from ...errors import LiteSikeError
from .params import ALL_SETS, COMPRESSED, ParameterSet

RESULTS = ("pk", "sk", "ct", "ss")


def length(params: ParameterSet, field: str) -> int:
    return {
        "seed": SEED_BYTES,
        "pk": params.public_key_bytes,
        "sk": params.secret_key_bytes,
        "ct": params.ciphertext_bytes,
        "ss": params.shared_secret_bytes,
    }[field]


def misfits(field: str, chosen: ParameterSet | None = None) -> dict[int, str]:
    """Lengths that no set gives `field`, though other programs write them, and the cause to name for each."""
    found = {}
    for params in COMPRESSED.values():
        # Those of PQCrypto-SIDH 3.2, which had no twin bits in pk, no x(K) in sk, and three scalars in ct.
        pk, ct = params.public_key_bytes - 1, params.ciphertext_bytes - params.scalar_bytes
        if size := {"pk": pk, "sk": params.message_bytes + params.scalar_bytes + pk, "ct": ct}.get(field):
            found[size] = f"that suits {params.name} in its format of 2019, which round 3 replaced"
    if field == "sk":
        for one in [*ALL_SETS.values(), *filter(None, [chosen])]:
            for size in (one.scalar_bytes, one.message_bytes + one.scalar_bytes):
                found[size] = "it lacks its public key: an sk is s, the secret scalar and then pk"
    return found


def _suggestion(wanted: str, size: int, chosen: ParameterSet | None = None) -> str:
    if cause := misfits(wanted, chosen).get(size):
        return f"; {cause}"
    for params in ALL_SETS.values():
        for field in ("pk", "sk", "ct"):
            if length(params, field) == size:
                return f"; that suits the {field} of {params.name}"
    return ""


def checked(params: ParameterSet, field: str, value: bytes, source: str = "") -> bytes:
    """`value` as bytes, if it has the length of that field. `source` starts the message if not."""
    if isinstance(value, str | int):
        raise TypeError(f"{field} must be bytes, not {type(value).__name__}; for hex, use bytes.fromhex")
    value, expected = bytes(value), length(params, field)
    if len(value) != expected:
        advice = "" if field == "seed" else f" for {params.name}{_suggestion(field, len(value), params)}"
        raise LiteSikeError(f"{source}{field} has {len(value)} bytes, expected {expected}{advice}")
    return value


def set_for(field: str, value: bytes, source: str = "") -> ParameterSet:
    """The first set whose `field` has this length. validity.set_of tells the two rounds apart."""
    for params in ALL_SETS.values():
        if length(params, field) == len(value):
            return params
    raise LiteSikeError(f"{source}no set has a {field} of {len(value)} bytes{_suggestion(field, len(value))}")
