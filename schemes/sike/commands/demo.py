"""Boot the SoC and agree a key on it, or on a software back end.

examples:
  litesike demo
  litesike demo --set SIKEp751
  litesike demo --set MIKE-p308
  litesike demo --port auto
  litesike demo --backend cortex-m4
"""

from __future__ import annotations

from ....drivers.device import ENGINE
from ....errors import LiteSikeError
from ... import options
from ...options import Arguments
from ...registry import named
from ...story import say, show
from ..kem import KeyEncapsulation
from ..published import ARTIX7
from . import DEFAULT_SET, chosen_set

NAME = "demo"
OPTIONS = (options.set_option(DEFAULT_SET.name), *options.TARGET)


def run(args: Arguments) -> int:
    if (chosen := options.chosen_set(args)) and (its_own := named(chosen.name)[0].demo):
        its_own(options.target(args), chosen)
        return 0
    params = chosen_set(args) or DEFAULT_SET
    target = options.target(args)  # which refuses bad formulas before anything is said
    engine = target.backend == ENGINE
    means = (
        "on a RISC-V SoC with an isogeny engine" if engine else f"in software, on the {args.backend} back end"
    )
    say(f"LiteSIKE: a {params.name} key exchange {means}.")
    say("SIKE was broken in 2022 and protects nothing. This is for research and teaching.\n")

    with KeyEncapsulation(params.name, **vars(target)) as kem:
        hertz, unit = int(kem.info.get("clock_hz", 0)), kem.info.get("unit", "cycles")
        if hertz:
            where = "in Verilator" if args.port is None else f"on port {args.port}"
            say(f"The {kem.info['board']} SoC is running {where}. It plays both parties.")
            if engine_hz := int(kem.info.get("engine_hz", 0)):
                clocks = f"The CPU runs at {hertz / 1e6:g} MHz, and the engine at {engine_hz / 1e6:.4g}"
                say(f"{clocks}. Counts are of the CPU's clock.")
            say()
        else:
            say(f"One program plays both parties, with the technique {kem.info['technique']}.")
            say(f"The counts are {kem.info['counter']}.\n")

        def timed(label: str, cycles: int | None) -> int:
            assert cycles is not None
            time = f", {cycles * 1000 / hertz:.2f} ms at {hertz / 1e6:g} MHz" if hertz else ""
            say(f"   {label:<14} {cycles:,} {unit}{time}\n")
            return cycles

        say("1. Alice makes a key pair, and sends Bob the public key.")
        public_key = kem.generate_keypair()
        show("public key", public_key)
        timed("keygen", kem.cycles)

        say("2. Bob encapsulates a fresh secret to it, and sends Alice the ciphertext.")
        ciphertext, bobs = kem.encap_secret(public_key)
        show("ciphertext", ciphertext)
        show("Bob's secret", bobs)
        total = timed("encaps", kem.cycles)

        say("3. Alice validates the ciphertext, and decapsulates it with her secret key.")
        alices = kem.decap_secret(ciphertext)
        show("Alice's secret", alices)
        total += timed("decaps", kem.cycles)

    if alices != bobs:
        raise LiteSikeError("the two secrets differ")
    say("The secrets match.\n")
    if not hertz:
        say(f"Encaps + decaps: {total:,} {unit}, validation included")
        say(f"\nNext: `bench --backend {args.backend}` sets it beside the published figures.")
        return 0
    how = "simulated cycles" if args.port is None else "cycles"
    masks = " and masks" * ("protect" in kem.info)
    say(f"Encaps + decaps: {total * 1000 / hertz:5.2f} ms  ({total:,} {how}, with validation{masks})")
    if engine and (published := ARTIX7.milliseconds.get(params.name)):
        say(f"Published:       {published:4.1f}  ms  ({ARTIX7.device}, with neither; {ARTIX7.source})")
    say("\nNext: `sim` opens the SoC's console, `bench` times every set, and `--help` lists the rest.")
    return 0
