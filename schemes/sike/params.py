"""The SIKE parameter sets. Only what cannot be derived is stated."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import LiteSikeError
from ...soc.fits import spelled

_SUFFIX = "_compressed"
Basis = tuple[tuple[int, int], ...]


def _bytes_for(bits: int) -> int:
    return (bits + 7) // 8


@dataclass(frozen=True)
class ParameterSet:
    """p = 2^e2 · 3^e3 − 1, with the public torsion bases as (xP, xQ, xR), each (real, imaginary)."""

    name: str
    e2: int
    e3: int
    message_bytes: int
    shared_secret_bytes: int
    basis2: Basis
    basis3: Basis

    @property
    def round(self) -> int:
        return 1 if self.name.endswith("-r1") else 3

    @property
    def p(self) -> int:
        return int(2**self.e2 * 3**self.e3 - 1)

    @property
    def modulus(self) -> int:
        """What the arithmetic reduces by."""
        return self.p

    @property
    def start_curve(self) -> int:
        """The A of y² = x³ + Ax² + x."""
        return 0 if self.round == 1 else 6

    @property
    def fp_bytes(self) -> int:
        return _bytes_for(self.p.bit_length())

    @property
    def scalar3_bits(self) -> int:
        return int(3**self.e3).bit_length() - 1

    @property
    def scalar3_bytes(self) -> int:
        return _bytes_for(self.scalar3_bits)

    @property
    def scalar2_bytes(self) -> int:
        return _bytes_for(self.e2)

    @property
    def scalar_bytes(self) -> int:
        """Of the secret scalar in sk, and of the draw that it comes from."""
        return self.scalar3_bytes

    @property
    def public_key_bytes(self) -> int:
        return 6 * self.fp_bytes

    @property
    def ciphertext_bytes(self) -> int:
        return self.public_key_bytes + self.message_bytes

    @property
    def secret_key_bytes(self) -> int:
        return self.message_bytes + self.scalar_bytes + self.public_key_bytes

    def exponent(self, prime: int) -> int:
        return self.e2 if prime == 2 else self.e3

    def scalar_bits(self, prime: int) -> int:
        return self.e2 if prime == 2 else self.scalar3_bits

    def basis(self, prime: int) -> Basis:
        return self.basis2 if prime == 2 else self.basis3

    def public_key_in(self, secret_key: bytes) -> bytes:
        return secret_key[self.message_bytes + self.scalar_bytes :][: self.public_key_bytes]


@dataclass(frozen=True)
class CompressedSet(ParameterSet):
    """The roles are the reverse of a plain set's: the key's owner walks 2^e2, and the sender 3^e3."""

    ordinates2: Basis  # yP and yQ
    u3: tuple[int, int]  # the non-square of the search for a basis of the 3^e3-torsion
    ephemeral_bits: int
    strategy3: tuple[int, ...]  # part of the format, since it decides a ciphertext's sign

    @property
    def plain_name(self) -> str:
        return self.name.removesuffix(_SUFFIX)

    @property
    def scalar3_bits(self) -> int:
        return int(3**self.e3).bit_length()

    @property
    def scalar_bytes(self) -> int:
        return self.scalar2_bytes

    @property
    def public_key_bytes(self) -> int:
        return 3 * self.scalar3_bytes + 2 * self.fp_bytes + 3

    @property
    def ciphertext_bytes(self) -> int:
        return 4 * self.scalar2_bytes + 2 * self.fp_bytes + 2 + self.message_bytes

    @property
    def secret_key_bytes(self) -> int:
        return super().secret_key_bytes + 2 * self.fp_bytes


@dataclass(frozen=True)
class OwnSet(ParameterSet):
    """Of a user's prime, which an engine may take only as a multiple."""

    scale: int = 1

    @property
    def modulus(self) -> int:
        return self.scale * self.p


def _read(file: str) -> Iterator[tuple[str, dict[str, Any]]]:
    def value(item: Any) -> Any:
        return tuple(map(value, item)) if type(item) is list else int(item, 16) if type(item) is str else item

    for name, fields in json.loads((Path(__file__).parent / file).read_text())["sets"].items():
        yield name, {field: value(item) for field, item in fields.items()}


SETS = {name: ParameterSet(name, **fields) for name, fields in _read("sets.json")}
COMPRESSED = {
    name: CompressedSet(**vars(replace(SETS[name.removesuffix(_SUFFIX)], name=name)) | fields)
    for name, fields in _read("compressed/sets.json")
}
ALL_SETS: dict[str, ParameterSet] = {**SETS, **COMPRESSED}
ROUND3 = tuple(s for s in SETS.values() if s.round == 3)


def parameter_set(name: str) -> ParameterSet:
    """The set called `name`, in any case, with or without the leading SIKE; or that of a prime."""
    from .own_sets import own_set

    if not (found := ALL_SETS.get(spelled(name) or "") or own_set(name)):
        raise LiteSikeError(f"unknown parameter set {name!r}; the sets are {', '.join(ALL_SETS)}")
    return found
