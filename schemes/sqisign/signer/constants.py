"""What the specification fixes for a signer, beyond a set's own figures."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..params import ParameterSet
from .matrices import Matrix

SEED_BYTES = 48
BAD_KEY = "sk does not match its public key"
HEDGE = b"LiteSIKE hedges SQIsign"  # begins the hash that a signature's seed comes from

# By the set's power of two: D less p · 2^(2λ); the box; and R as a power of two, and what is added to that.
_FIGURES = {324: (155, 15, 146, 85), 500: (1295, 19, 220, 217), 664: (81, 22, 286, 43)}


class Constants(NamedTuple):
    class_prime: int  # D, the norm of a random ideal
    box: int  # the largest coordinate in the search for an ideal of prime norm
    cofactor: int  # R, of the auxiliary ideal's norm equation
    actions: tuple[Matrix, ...]  # of 1, i, ω = (i + j) / 2 and iω + 1, on the fixed basis of A = 0


@cache
def constants(params: ParameterSet) -> Constants:
    """endomorphisms.json has the first three entries of the specification's matrices, which have no trace."""
    offset, box, power, added = _FIGURES[params.twos]
    listed = json.loads(Path(__file__).with_name("endomorphisms.json").read_bytes())[params.short_name]
    i, omega = (Matrix(a, b, c, -a) for a, b, c in ([int(x, 16) for x in listed[n]] for n in ("i", "omega")))
    a, b, c, d = i @ omega
    actions = Matrix(1, 0, 0, 1), i, omega, Matrix(a + 1, b, c, d + 1)
    reduced = tuple(matrix % 2**params.twos for matrix in actions)
    return Constants((params.p << 2 * params.challenge_bits) + offset, box, 2**power + added, reduced)
