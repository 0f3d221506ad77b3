"""The phases of decapsulation that a power trace can be taken of."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...drivers.subject import TIMER, Subject
from ...errors import UsageError
from ...kernels.c.text import in_words
from ...kernels.store import Store
from ...sim import launch
from ...soc.builds import Hardware
from .. import curves
from ..scheme import Choices
from . import firmware, model, sources, walks
from .literals import words_of
from .params import SETS, ParameterSet

# The side that each is traced on, and the kernels whose calls make its default window.
PHASES = {
    "ladder": (3, {"ladder_step": 4}),
    "walk": (3, {"triple": 3, "isogeny3": 3, "evaluate3": 3}),
    "inversion": (3, {"inverse": 16}),
    "validation": (3, {"triple": 4}),
    **{name: (3, {name: 4}) for name in ("ladder_step", "triple", "isogeny3", "evaluate3")},
    **{name: (2, {name: 4}) for name in ("table_step", "double", "isogeny4", "evaluate4")},
    TIMER: (3, {"ladder_step": 16}),
}
_AT_THE_START = {"ladder", "ladder_step", "table_step", "validation", TIMER}
_SHORT_EXPONENTS, _SHORT_STRATEGY = {2: 6, 3: 3}, bytes([1, 1])  # three small isogenies
_MASK_SEED_BYTES = 16


def _public_basis(params: ParameterSet) -> bytes:
    """As a public key: that of the isogeny which goes nowhere."""
    return b"".join(part.to_bytes(params.fp_bytes, "little") for x in params.basis2 for part in x)


def ciphertexts(params: ParameterSet) -> Iterator[bytes]:
    """Without end, each a c0 that passes validation: the bases (P, Q), (P + Q, P), … of one curve."""
    ct, _ = model.encaps(params, _public_basis(params), bytes(params.message_bytes))
    c0 = ct[: params.public_key_bytes]
    curve = curves.curve_through(model.decode_key(params, c0))
    while True:
        yield c0
        (p, difference), q = model.decode_key(params, c0)
        total = curves.climb(difference, p, q, curve).pair.difference
        c0 = walks.encode(params, (total, p, q))


def _shortened(params: ParameterSet, prime: int, key: bytes) -> bytes:
    """The multiple of that basis whose points have the short walk's order."""
    basis = model.decode_key(params, key)
    curve, times = curves.curve_through(basis), params.exponent(prime) - _SHORT_EXPONENTS[prime]
    p, difference, q = (walks.multiple(point, curve, prime, times) for point in (*basis.pair, basis.q))
    return walks.encode(params, (p, q, difference))


def _short_side(hardware: Hardware, params: ParameterSet, prime: int, key: bytes, bits: int) -> bytes:
    """The end of a `plan` of firmware/sike/traced/main.c. The 3-side has only the peer's basis."""
    head = struct.pack("<3I8s", _SHORT_EXPONENTS[prime], bits, bits - 2, _SHORT_STRATEGY)
    if prime == 3:
        return head
    parts = walks.numbers(key, params.fp_bytes)
    basis = tuple(zip(parts[::2], parts[1::2], strict=True))
    ratios, last = model.ladder_table(replace(params, basis2=basis), bits - 2)
    parts += [*last, *(part * hardware.shape.radix(params.p) % params.p for x in ratios for part in x)]
    return head + b"".join(word.to_bytes(4, "little") for word in in_words(parts, words_of(params)))


def decapsulation(
    params: ParameterSet | None, hardware: Hardware, choices: Choices, phase: str, whole: bool, varied: bool
) -> Subject:
    """Unless `whole`, a phase that follows the ladder is reached by a short scalar, and a walk to match.

    The ciphertext is the first of `ciphertexts`; or with `varied`, part of each input.
    """
    program = firmware.with_main([sources.TRACED], params, hardware, choices)
    if params and params.name not in SETS:
        raise UsageError(f"there are no phases of {params.name} to trace; --firmware traces any program")
    params = params or SETS[program.sets[0]]
    if phase not in PHASES:
        raise UsageError(f"there is no phase {phase!r}; choose from {', '.join(PHASES)}")
    (prime, calls), title = PHASES[phase], f"{phase} of {params.name}"
    peer = _public_basis(params) if prime == 2 else b"" if varied else next(ciphertexts(params))
    bits = params.scalar_bits(prime)
    plan = struct.pack("<3I16s", program.sets.index(params.name), prime, varied, phase.encode())
    if not whole and phase not in _AT_THE_START:
        peer, bits = _shortened(params, prime, peer), (prime ** _SHORT_EXPONENTS[prime]).bit_length() - 1
        plan += _short_side(hardware, params, prime, peer, bits)
        title += f", after a scalar of {bits} bits"

    assert program.library
    kernels = Store(program.library, hardware.shape).routines[params.p]
    timing = hardware.shape.timing(params.p)
    masked = firmware.is_masked(hardware, choices)
    return Subject(
        hardware,
        title,
        launch.command(hardware, program),
        bits,
        round(sum(calls[k.name] * k.busiest.period(timing) for k in kernels if k.name in calls)),
        timing.mul_latency,
        phase == TIMER,
        masked,
        struct.pack("<I", len(plan)) + plan + peer,
        _MASK_SEED_BYTES * masked,
        kernels,
        publics=partial(ciphertexts, params),
    )
