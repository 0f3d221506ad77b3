"""The four walks of an SIDH key exchange, as the SoC takes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ....drivers.console import Console
from ....drivers.device import Device
from ....errors import LiteSikeError
from ....toolchain import cache
from ..bases import Pair
from ..params import Basis, ParameterSet
from .library import watching

PARTIES = {2: "Alice", 3: "Bob"}  # by the degree of their isogenies

# From Costello, "Supersingular isogeny key exchange for beginners" (ePrint 2019/1321). It starts from
# A = 329i + 423, which the KEM cannot, so it is no set of the scheme's.
TOY = ParameterSet(
    "toy", 4, 3, 0, 0, ((248, 100), (394, 426), (139, 204)), ((275, 358), (185, 20), (426, 333))
)
TOY_SECRETS = {2: 11, 3: 2}


class Walk(NamedTuple):
    degree: int
    coefficients: list[Pair]  # the A of each curve y² = x³ + Ax² + x, from the start to the end
    invariants: list[Pair]  # and its j
    public_key: Basis  # the images of the other party's basis; empty on the way to the secret


def written(x: Pair, digits: int | None = None) -> str:
    """As 87i + 190. A part with more than `digits` digits is cut short."""
    re, im = (text[:digits] + "..." * (text[:digits] != text) for text in map(str, x))
    return re if im == "0" else f"{im}i" if re == "0" else f"{im}i + {re}"


def check_secret(params: ParameterSet, degree: int, secret: int) -> None:
    whose = f"{PARTIES[degree]}'s secret"
    if not 0 <= secret < degree ** params.exponent(degree):
        raise LiteSikeError(f"{whose} must be at least 0, and below {degree}^{params.exponent(degree)}")
    if params == TOY and degree == 2 and secret % 2 == 0:
        raise LiteSikeError(
            f"{whose} must be odd in this example: an even one puts (0, 0) in the kernel, where the "
            f"formula for a 2-isogeny fails. `--set {TOY.p}` has a basis that takes every secret"
        )


def _walk(
    console: Console, params: ParameterSet, degree: int, secret: int, basis: Basis, passengers: Basis = ()
) -> Walk:
    size, count = params.fp_bytes, params.exponent(degree) + 1
    integers = [secret, *(part for x in basis + passengers for part in x)]
    digits = "".join(n.to_bytes(size, "little").hex() for n in integers)
    with cache.progress(f"{PARTIES[degree]} walks" * (count > 20)):
        reply = console.request(f"walk{degree} = {digits}")

    def elements(name: str, count: int) -> list[Pair]:
        found = (reply.data(f"{name}{number}", 2 * size) for number in range(count))
        return [(int.from_bytes(x[:size], "little"), int.from_bytes(x[size:], "little")) for x in found]

    return Walk(degree, elements("a", count), elements("j", count), tuple(elements("image", len(passengers))))


def exchange(device: Device, params: ParameterSet, secrets: Mapping[int, int]) -> Iterator[Walk]:
    """Alice's and Bob's walks to their public keys, and then to the secret. `secrets` is by degree."""
    with device.connect(partial(watching, params.e2, params.e3)) as console:
        yield (alice := _walk(console, params, 2, secrets[2], params.basis2, params.basis3))
        yield (bob := _walk(console, params, 3, secrets[3], params.basis3, params.basis2))
        yield (alice_again := _walk(console, params, 2, secrets[2], bob.public_key))
        yield (bob_again := _walk(console, params, 3, secrets[3], alice.public_key))
    if alice_again.invariants[-1] != bob_again.invariants[-1]:
        raise LiteSikeError("the two walks end at different j-invariants")
