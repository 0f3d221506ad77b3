"""The three parameter sets of SQIsign 3.0, and the lengths of their keys and signatures."""

from __future__ import annotations

from typing import NamedTuple

from ..lengths import CUT_SHORT, by_length, by_name

# A hint below this names a basis. Zero asks for a search from here, of so many tries for each flag.
FIRST_SEARCHED, SEARCHED = 128, (256, 1024)


class ParameterSet(NamedTuple):
    cofactor: int
    twos: int
    challenge_bits: int
    response_bits: int  # the steps of the chain
    element_bytes: int

    @property
    def p(self) -> int:
        return self.cofactor * 2**self.twos - 1

    @property
    def short_name(self) -> str:
        return f"p{self.twos}_{self.cofactor}"

    @property
    def name(self) -> str:
        return f"SQIsign-{self.short_name}"

    @property
    def entry_bytes(self) -> int:
        """Of the matrix, whose entries have two bits more than the response."""
        return (self.response_bits + 2 + 7) // 8

    @property
    def lengths(self) -> dict[str, int]:
        curve = 2 * self.element_bytes
        return {
            "pk": curve + 1,
            "signature": curve + 4 * self.entry_bytes + self.challenge_bits // 8 + 2,
            "sk": curve + 1 + 3 * self.element_bytes + self.challenge_bits // 2,
        }


SETS = (
    ParameterSet(3, 324, 128, 196, 41),
    ParameterSet(27, 500, 192, 302, 64),
    ParameterSet(17, 664, 256, 400, 84),
)
MEANINGS = {"pk": "public key", "signature": "signature", "sk": "secret key"}

# In the order that a signature meets them: what it means to fail each, by its name on the console.
CHECKS = {
    "range": "a curve's coefficient is not below p",
    "singular": "a curve is singular",
    "matrix": "the matrix is out of range, or is the negative of the canonical one",
    "basis": "the search that a hint asks for finds no basis",
    "kernel": "the challenge names no isogeny of the right degree from the public key",
    "order": "the response's points do not generate the whole torsion",
    "gluing": "the response's points do not glue the two curves",
    "chain": "a step of the chain has no isotropic kernel",
    "splitting": "the chain does not end in a product of curves",
    "challenge": "the challenge is not the hash of the key, the commitment and the message",
}

# What else a wrong length may be. Version 2.0's public key of level V is as long as p500_27's.
_OTHER_LENGTHS = {
    "a public key of SQIsign 2.0, which version 3.0 cannot read": (65, 97, 129),
    "a signature of SQIsign 2.0, which version 3.0 cannot read": (148, 224, 292),
    "a public key of SQIsign 1.0, which version 3.0 cannot read": (64, 96, 128),
    "a signature of SQIsign 1.0, which version 3.0 cannot read": (177, 263, 335),
    "a secret key of SQIsign 2.0, which version 3.0 cannot read": (353, 529, 701),
}


def parameter_set(name: str) -> ParameterSet:
    return by_name(name, SETS, "SQIsign")


def set_of(field: str, value: bytes, params: ParameterSet | None = None, where: str = "") -> ParameterSet:
    """The set whose `field` of MEANINGS has this length. It must be `params`, if that is given."""
    allowed = [params] if params else SETS

    def hint(length: int) -> str:
        is_signed = field == "signature" and length > allowed[0].lengths[field]
        return (
            "is it cut short, or does the message follow it, as in NIST's `sm`?" if is_signed else CUT_SHORT
        )

    return by_length(field, value, allowed, SETS, MEANINGS, where, _OTHER_LENGTHS, hint)
