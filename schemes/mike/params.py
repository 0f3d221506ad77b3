"""The six parameter sets of MIKE, and the lengths of their keys."""

from __future__ import annotations

from typing import NamedTuple

from ...errors import LiteSikeError
from ..lengths import by_length, by_name

VERSION = "ePrint 2026/2377, October 2026"
SECRET_BYTES = 32
MOST_SEEDS = 256  # that the search for a basis tries. One in four will do.


class ParameterSet(NamedTuple):
    cofactor: int
    twos: int
    steps: int  # the bits of a secret key, and the steps of its walk
    first_x: int  # of the starting curve's basis
    known_secret: str  # how the shared secret of the authors' vector begins

    @property
    def p(self) -> int:
        return int(self.cofactor * 2**self.twos - 1)

    @property
    def short_name(self) -> str:
        return f"p{self.twos}"

    @property
    def name(self) -> str:
        return f"MIKE-{self.short_name}"

    @property
    def element_bytes(self) -> int:
        return -(-self.p.bit_length() // 8)

    @property
    def lengths(self) -> dict[str, int]:
        return {"pk": 2 * self.element_bytes, "sk": -(-self.steps // 8)}

    def clamped(self, drawn: bytes) -> bytes:
        """The secret key that random bytes give."""
        return int(int.from_bytes(drawn, "little") % 2**self.steps & ~7 | 3).to_bytes(len(drawn), "little")


# The authors' Fast sets, and then their Rigorous ones.
SETS = (
    ParameterSet(633, 308, 228, 13, "f4b449a6930cfd65"),
    ParameterSet(593, 474, 340, 6, "0cbf9e39c26ce216"),
    ParameterSet(317, 628, 452, 11, "e0d01b78840297be"),
    ParameterSet(117, 374, 372, 10, "8946a2a7fc1fb34c"),
    ParameterSet(77, 566, 564, 5, "fc4238cd9ae0bcf2"),
    ParameterSet(41, 758, 756, 5, "29c9253cde836a86"),
)
MEANINGS = {"pk": "public key", "sk": "secret key"}

# Why a public key is refused, in the order of the checks. The firmware has the same words.
RANGE, REAL = "a part of pk is not below p", "pk's curve is defined over Fp"
ORDINARY, NOT_GREATEST = (
    "pk's curve is not supersingular",
    "pk is not the greatest of its curve's coefficients",
)


def parameter_set(name: str) -> ParameterSet:
    return by_name(name, SETS, "MIKE")


def set_of(field: str, value: bytes, params: ParameterSet | None = None, where: str = "") -> ParameterSet:
    """The set whose `field` of MEANINGS this is. It must be `params`, if that is given."""
    allowed = [params] if params else SETS
    found = by_length(field, value, allowed, SETS, MEANINGS, where)
    if field == "sk" and found.clamped(value) != value:
        raise LiteSikeError(
            f"{where}this is no secret key of {found.name}, which is 3 modulo 8 and below 2^{found.steps}; "
            "is it reversed, or another file?"
        )
    return found
