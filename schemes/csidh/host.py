"""The host's side: asks CSIDH's firmware for actions and validations."""

from __future__ import annotations

import random
import secrets
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ...drivers.console import Console, Reply
from ...drivers.errors import CommandError
from ...errors import LiteSikeError
from .forms import CURVE_BYTES, hint
from .formulas import F
from .params import DEGREES

USUAL_BOUND, MAX_BOUND = 5, 127


class Outcome(NamedTuple):
    curve: int
    cycles: int


def _each_bound(bounds: Sequence[int] | None) -> list[int]:
    given = [USUAL_BOUND] if bounds is None else list(bounds)
    each = given * len(DEGREES) if len(given) == 1 else given
    if len(each) != len(DEGREES) or not all(0 <= bound <= MAX_BOUND for bound in each):
        raise LiteSikeError(f"give one bound or {len(DEGREES)}, each from 0 to {MAX_BOUND}")
    return each


def random_exponents(bounds: Sequence[int] | None = None) -> list[int]:
    """A new secret key, from the operating system's randomness."""
    return [secrets.randbelow(2 * bound + 1) - bound for bound in _each_bound(bounds)]


def encode_key(exponents: Sequence[int], bounds: Sequence[int] | None = None) -> bytes:
    """`bounds` is public, since it sets the time: one for all primes, or one for each. The default is 5."""
    if len(exponents) != len(DEGREES):
        raise LiteSikeError(f"CSIDH-512 takes {len(DEGREES)} exponents, not {len(exponents)}")
    each = _each_bound(bounds)
    for degree, exponent, bound in zip(DEGREES, exponents, each, strict=True):
        if abs(exponent) > bound:
            raise LiteSikeError(
                f"the exponent of the prime {degree} is beyond the bound of {bound}; "
                "give the --bound that the key was made with"
            )
    return bytes(each) + bytes(exponent % 256 for exponent in exponents)


def encode_curve(a: int) -> bytes:
    if not 0 <= a < F.p:
        raise LiteSikeError(f"the curve is not supersingular: A is not in the range 0 to p - 1{hint(a)}")
    return a.to_bytes(CURVE_BYTES, "little")


def _request(console: Console, operation: str, key: bytes, curve: bytes) -> Reply:
    try:
        return console.request(f"{operation} = {(key + curve).hex()}")
    except CommandError as error:
        if "not supersingular" not in str(error):
            raise
        raise CommandError(f"{error}{hint(int.from_bytes(curve, 'little'))}") from None


def act(console: Console, key: bytes, peer: bytes = b"") -> Outcome:
    """The key's action on A = 0, or on `peer`, which is validated first."""
    reply = _request(console, "shared" if peer else "public", key, peer)
    curve = int.from_bytes(reply.data("curve", CURVE_BYTES), "little")
    return Outcome(curve, reply.number("cycles"))


def validate(console: Console, curve: bytes) -> int:
    """The cycles that it took. A curve that is not supersingular raises CommandError, with the reason."""
    return _request(console, "validate", b"", curve).number("cycles")


def measure(console: Console, keys: int) -> dict[str, float]:
    """Cycles of an action with exponents in ±5, and of validating its result, over seeded keys and points."""
    rng, actions, validations = random.Random(0), [], []
    for _ in range(keys):
        console.assign("seed", rng.randbytes(48))
        outcome = act(console, encode_key([rng.randint(-USUAL_BOUND, USUAL_BOUND) for _ in DEGREES]))
        actions.append(outcome.cycles)
        validations.append(validate(console, encode_curve(outcome.curve)))
    return {
        "action": fmean(actions),
        "least": min(actions),
        "most": max(actions),
        "validation": fmean(validations),
    }
