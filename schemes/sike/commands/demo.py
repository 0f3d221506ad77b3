"""Boot the SoC and agree a key on it, or on a software back end.

examples:
  litesike demo
  litesike demo --set SIKEp751
  litesike demo --port auto
  litesike demo --backend cortex-m4
"""

from __future__ import annotations

from ....drivers.device import ENGINE
from ....errors import LiteSikeError
from ... import options
from ...options import Arguments
from ..kem import KeyEncapsulation
from ..published import ARTIX7
from . import DEFAULT_SET, chosen_set

NAME = "demo"
OPTIONS = (options.set_option(DEFAULT_SET.name), *options.TARGET)


def _say(text: str = "") -> None:
    print(text, flush=True)


def _show(label: str, value: bytes) -> None:
    digits = value.hex().upper()
    _say(f"   {label:<14} {digits if len(value) <= 32 else f'{digits[:32]}... ({len(value)} bytes)'}")


def run(args: Arguments) -> int:
    params = chosen_set(args) or DEFAULT_SET
    target = options.target(args)  # which refuses bad formulas before anything is said
    engine = target.backend == ENGINE
    means = (
        "on a RISC-V SoC with an isogeny engine" if engine else f"in software, on the {args.backend} back end"
    )
    _say(f"LiteSIKE: a {params.name} key exchange {means}.")
    _say("SIKE was broken in 2022 and protects nothing. This is for research and teaching.\n")

    with KeyEncapsulation(params.name, **vars(target)) as kem:
        hertz, unit = int(kem.info.get("clock_hz", 0)), kem.info.get("unit", "cycles")
        if hertz:
            where = "in Verilator" if args.port is None else f"on port {args.port}"
            _say(f"The {kem.info['board']} SoC is running {where}. It plays both parties.")
            if engine_hz := int(kem.info.get("engine_hz", 0)):
                clocks = f"The CPU runs at {hertz / 1e6:g} MHz, and the engine at {engine_hz / 1e6:.4g}"
                _say(f"{clocks}. Counts are of the CPU's clock.")
            _say()
        else:
            _say(f"One program plays both parties, with the technique {kem.info['technique']}.")
            _say(f"The counts are {kem.info['counter']}.\n")

        def timed(label: str, cycles: int | None) -> int:
            assert cycles is not None
            time = f", {cycles * 1000 / hertz:.2f} ms at {hertz / 1e6:g} MHz" if hertz else ""
            _say(f"   {label:<14} {cycles:,} {unit}{time}\n")
            return cycles

        _say("1. Alice makes a key pair, and sends Bob the public key.")
        public_key = kem.generate_keypair()
        _show("public key", public_key)
        timed("keygen", kem.cycles)

        _say("2. Bob encapsulates a fresh secret to it, and sends Alice the ciphertext.")
        ciphertext, bobs = kem.encap_secret(public_key)
        _show("ciphertext", ciphertext)
        _show("Bob's secret", bobs)
        total = timed("encaps", kem.cycles)

        _say("3. Alice validates the ciphertext, and decapsulates it with her secret key.")
        alices = kem.decap_secret(ciphertext)
        _show("Alice's secret", alices)
        total += timed("decaps", kem.cycles)

    if alices != bobs:
        raise LiteSikeError("the two secrets differ")
    _say("The secrets match.\n")
    if not hertz:
        _say(f"Encaps + decaps: {total:,} {unit}, validation included")
        _say(f"\nNext: `bench --backend {args.backend}` sets it beside the published figures.")
        return 0
    how = "simulated cycles" if args.port is None else "cycles"
    masks = " and masks" * ("protect" in kem.info)
    _say(f"Encaps + decaps: {total * 1000 / hertz:5.2f} ms  ({total:,} {how}, with validation{masks})")
    if engine and (published := ARTIX7.milliseconds.get(params.name)):
        _say(f"Published:       {published:4.1f}  ms  ({ARTIX7.device}, with neither; {ARTIX7.source})")
    _say("\nNext: `sim` opens the SoC's console, `bench` times every set, and `--help` lists the rest.")
    return 0
