"""The parameter set of a user's own prime, 2^e2 · 3^e3 − 1."""

from __future__ import annotations

import re

from ...errors import LiteSikeError
from ...kernels.primes import is_name, parse_prime, trailing_zeros
from ..generator import FIRST_SEED, Generator
from . import model
from .bases import bases
from .params import ROUND3, OwnSet, ParameterSet

# A walk takes two steps or more, and the firmware counts them in a byte.
E2, E3 = range(4, 512), range(3, 256)


def own_set(name: str) -> ParameterSet | None:
    """`name` is a prime, or such a set's name, SIKE-e2-e3. The prime of a round-3 set gives that set."""
    if exponents := re.fullmatch(r"(?i)\s*sike-([0-9]{1,4})-([0-9]{1,4})\s*", name):
        name = f"2^{int(exponents[1])}*3^{int(exponents[2])}-1"
    elif is_name(name):
        return None
    p = parse_prime(name)
    e2 = trailing_zeros(p + 1)
    e3 = next((e for e in range(p.bit_length()) if 3**e << e2 == p + 1), None)
    if e3 is None:
        raise LiteSikeError("a prime for SIKE is 2^a*3^b-1, such as 2^91*3^57-1, and this one is not")
    if e2 not in E2 or e3 not in E3:
        raise LiteSikeError(
            f"2^{e2}*3^{e3}-1 will not do: the power of 2 must be from {E2[0]} to {E2[-1]}, "
            f"and that of 3 from {E3[0]} to {E3[-1]}"
        )
    like = next((params for params in ROUND3 if params.p >= p), ROUND3[-1])
    if like.p == p:
        return like
    sizes = like.message_bytes, like.shared_secret_bytes
    return OwnSet(f"SIKE-{e2}-{e3}", e2, e3, *sizes, *bases(e2, e3))


def first_draws(params: ParameterSet) -> list[bytes]:
    """s, the scalar and m, of the first known answer."""
    generator = Generator(Generator(FIRST_SEED).draw(len(FIRST_SEED)))
    return [*map(generator.draw, (params.message_bytes, params.scalar_bytes, params.message_bytes))]


def first_answer(params: ParameterSet) -> bytes:
    """pk, sk, ct and ss of the first known answer, by the integer model, since nobody has published one."""
    s, scalar, message = first_draws(params)
    pk, sk = model.keygen(params, s, scalar)
    return b"".join((pk, sk, *model.encaps(params, pk, message)))
