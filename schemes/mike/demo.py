"""`demo`, for a set of MIKE."""

from __future__ import annotations

from ...errors import LiteSikeError
from ..story import say, show
from ..target import Target
from .host import KeyExchange
from .params import ParameterSet


def demo(target: Target, params: ParameterSet) -> None:
    """The parties take turns, since a board serves one at a time."""

    def party(secret_key: bytes | None = None) -> KeyExchange:
        return KeyExchange(params.name, secret_key, **vars(target))

    say(f"LiteSIKE: a {params.name} key exchange, on {target.device.place}.")
    say("MIKE is months old, and no security is claimed for it. This is for research and teaching.\n")
    with party() as either:
        keys = {}
        for step, name in enumerate(("Alice", "Bob"), 1):
            say(f"{step}. {name} makes a key pair, and publishes a curve. It comes with no points.")
            keys[name] = either.generate_keypair(), either.export_secret_key()
            show("public key", keys[name][0])
            say(f"   {'keygen':<14} {either.duration}\n")
    secrets = set()
    for step, (name, other) in enumerate((("Alice", "Bob"), ("Bob", "Alice")), 3):
        say(f"{step}. {name} validates {other}'s curve, and walks from it in dimension 4.")
        with party(keys[name][1]) as one:
            secrets.add(secret := one.shared_secret(keys[other][0]))
            show(f"{name}'s secret", secret)
            say(f"   {'shared':<14} {one.duration}\n")
    if len(secrets) > 1:
        raise LiteSikeError("the two secrets differ")
    say("The secrets match. Neither party sent more than its public key.")
