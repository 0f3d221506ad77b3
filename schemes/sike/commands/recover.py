"""Recover SIKE's secret key from a public key, by the method of 2022.

With --pk it prints `scalar = HEX`, as the secret key holds it. Without, it plays the whole story: an
exchange, and an onlooker who ends with the same secret. This is why SIKE was withdrawn; docs/break.md is the
lesson.

examples:
  litesike break
  litesike break --pk alice.pk
  litesike break --set SIKEp751 --backend portable
"""

from __future__ import annotations

import sys
from dataclasses import replace

from ....errors import LiteSikeError, UsageError
from ....toolchain.cache import progress
from ... import options
from ...options import Arguments, option
from ...story import say, show
from ...target import Target
from ..kem import KeyEncapsulation
from ..params import ParameterSet
from ..recovery.host import Recovered, recover
from ..recovery.plans import plan_of
from . import DEFAULT_SET, chosen_set
from .inputs import read_inputs

NAME = "break"
OPTIONS = (
    option(
        "--pk", "the public key: raw, hex, or `pk = HEX`; - is stdin (default: a new one)", metavar="FILE"
    ),
    options.set_option(f"the key's own, or else {DEFAULT_SET.name}"),
    *options.SEED,
    *(each for each in options.device() if each.name != "--firmware"),
)


def _recover(target: Target, params: ParameterSet, public_key: bytes) -> Recovered:
    device, most, made = target.device, plan_of(params).guesses, [0]
    if device.timeout is None and device.port is None:
        device = replace(device, timeout=max(device.seconds, 3600))

    def tried(count: int) -> None:
        made.append(count)
        if most < 10 or count % 25 == 0:
            print(f"[{count}/{most}] guesses tried", file=sys.stderr, flush=True)

    with progress("Recovering the key", lambda: f"({made[-1]} of at most {most} guesses)"):
        return recover(device, params, public_key, tried)


def _story(target: Target, params: ParameterSet, seed: bytes | None) -> None:
    plan = plan_of(params)
    say(f"LiteSIKE: why {params.name} protects nothing, on {target.device.place}.\n")
    with KeyEncapsulation(params.name, seed=seed, **vars(target)) as kem:
        say("1. Alice publishes a curve, and where her secret isogeny takes two points.")
        show("public key", public_key := kem.generate_keypair())
        say("2. Bob sends her a ciphertext. Eve, an onlooker, reads just those two messages.")
        ciphertext, secret = kem.encap_secret(public_key)
        show("ciphertext", ciphertext)
        show("Bob's secret", secret)

    say(f"3. Eve guesses the key's lowest {plan.digits} digits in base 3. There are {plan.guesses} ways.")
    say(f"4. For each, Alice's points and her own start a chain of {plan.steps} isogenies between surfaces.")
    found = _recover(target, params, public_key)
    say(f"   Guess {len(found.guesses)} ends in a product of two curves, as only the right one does.")
    say("5. That chain contains Alice's isogeny. Eve sends points through it, and sees which it kills.")
    show("scalar", found.scalar)
    say(f"   {'in all':<14} {found.duration}")

    say("6. With that scalar, Eve decapsulates as Alice would.")
    with KeyEncapsulation(
        params.name, bytes(params.message_bytes) + found.scalar + public_key, **vars(target)
    ) as eve:
        show("Eve's secret", stolen := eve.decap_secret(ciphertext))
    if stolen != secret:
        raise LiteSikeError("the two secrets differ")
    say("\nEve has Bob's secret. The published points gave it away; `demo --set MIKE-p308` sends none.")


def run(args: Arguments) -> int:
    target = options.target(args)
    if args.pk is None:
        _story(target, chosen_set(args) or DEFAULT_SET, options.seed(args))
        return 0
    if args.seed or args.seed_file:
        raise UsageError("a seed is for the story's exchange, so it cannot go with --pk")
    params, given = read_inputs(args, ["pk"])
    found = _recover(target, params, given["pk"])
    print(f"{params.name}: {len(found.guesses)} guesses, {found.duration}", file=sys.stderr)
    print(f"scalar = {found.scalar.hex().upper()}")
    return 0
