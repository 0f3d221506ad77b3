"""What can be traced: a part of SIKE's decapsulation, or a user's firmware."""

from __future__ import annotations

import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import UsageError
from ...kernels.c.library import in_words
from ...kernels.compiler import Compiled
from ...schemes import curves
from ...schemes.curves import Basis, Pair, Point
from ...schemes.sike import emit, model, walks
from ...schemes.sike.literals import words_of
from ...schemes.sike.params import ParameterSet
from ...sim import simulator
from ...soc.builds import Build
from ...soc.own_firmware import OwnFirmware, own_firmware

TIMER = "timer"
# The side that each is traced on, and the kernels whose calls make its default window.
PHASES = {
    "ladder": (3, {"ladder_step": 4}),
    "walk": (3, {"triple": 3, "isogeny3": 3, "evaluate3": 3}),
    "inversion": (3, {"power_step": 16}),
    "validation": (3, {"triple": 4}),
    **{name: (3, {name: 4}) for name in ("ladder_step", "triple", "isogeny3", "evaluate3")},
    **{name: (2, {name: 4}) for name in ("table_step", "double", "isogeny4", "evaluate4")},
    TIMER: (3, {"ladder_step": 16}),
}
_AT_THE_START = {"ladder", "ladder_step", "table_step", "validation", TIMER}
_SHORT_EXPONENTS, _SHORT_STRATEGY = {2: 6, 3: 3}, bytes([1, 1])  # three small isogenies
_MASK_SEED_BYTES, _OWN_CYCLES = 16, 4096


@dataclass(frozen=True)
class Subject:
    """A simulator's `command`, whose firmware reads `setup` once, and then an `input` for each trace."""

    build: Build
    title: str
    command: list[str]
    secret_bits: int
    cycles: int  # in the default window
    tail: int  # from an instruction's issue until its result is written, at most
    timer: bool
    setup: bytes = b""
    mask_bytes: int = 0
    kernels: Sequence[Compiled] = field(default=(), repr=False)  # in the order of their tags

    def secret(self, rng: random.Random) -> bytes:
        return rng.getrandbits(self.secret_bits).to_bytes(-(-self.secret_bits // 8), "little")

    def input(self, secret: bytes, rng: random.Random, c0: bytes = b"") -> bytes:
        return c0 + secret + rng.randbytes(self.mask_bytes)


def own(build: Build, firmware: Path | str, phase: str | None, secret_bytes: int) -> Subject:
    if phase not in (None, TIMER):
        raise UsageError(f"your firmware marks its own window, so --phase can only be {TIMER}")
    program = own_firmware(firmware, build)
    build = replace(build, protect=build.protect and bool(program and program.uses_scheme))
    command = simulator(build, program=program or ())
    tail = build.shape.timing(2**build.shape.bits - 1).mul_latency
    return Subject(build, str(firmware), command, 8 * secret_bytes, _OWN_CYCLES, tail, phase == TIMER)


def _encoded(params: ParameterSet, basis: Basis) -> bytes:
    return walks.encode(params, (basis.pair.p, basis.q, basis.pair.difference))


def _public_basis(params: ParameterSet) -> bytes:
    """As a public key: that of the isogeny which goes nowhere."""
    return b"".join(part.to_bytes(params.fp_bytes, "little") for x in params.basis2 for part in x)


def ciphertexts(params: ParameterSet) -> Iterator[bytes]:
    """Without end, each a c0 that passes validation: the bases (P, Q), (P + Q, P), … of one curve."""
    c0 = model.encaps(params, _public_basis(params), bytes(params.message_bytes))[0][
        : params.public_key_bytes
    ]
    curve = curves.curve_through(model.decode_key(params, c0))
    while True:
        yield c0
        (p, difference), q = model.decode_key(params, c0)
        total = curves.climb(difference, p, q, curve).pair.difference
        c0 = _encoded(params, Basis(Pair(total, q), p))


def _shortened(params: ParameterSet, prime: int, key: bytes) -> bytes:
    """The multiple of that basis whose points have the short walk's order."""
    basis = model.decode_key(params, key)
    curve, multiply = curves.curve_through(basis), curves.double if prime == 2 else curves.triple
    points: list[Point] = [*basis.pair, basis.q]
    for _ in range((params.e2 if prime == 2 else params.e3) - _SHORT_EXPONENTS[prime]):
        points = [multiply(p, curve) for p in points]
    return _encoded(params, Basis(Pair(*points[:2]), points[2]))


def _short_side(build: Build, params: ParameterSet, prime: int, key: bytes, bits: int) -> bytes:
    """The end of a `plan` of firmware/sike/traced/main.c. The 3-side has only the peer's basis."""
    head = struct.pack("<3I8s", _SHORT_EXPONENTS[prime], bits, bits - 2, _SHORT_STRATEGY)
    if prime == 3:
        return head
    parts = [
        int.from_bytes(key[at : at + params.fp_bytes], "little") for at in range(0, len(key), params.fp_bytes)
    ]
    basis = tuple(zip(parts[::2], parts[1::2], strict=True))
    ratios, last = model.ladder_table(replace(params, basis2=basis), bits - 2)
    parts += [*last, *(part * build.shape.radix(params.p) % params.p for x in ratios for part in x)]
    return head + b"".join(word.to_bytes(4, "little") for word in in_words(parts, words_of(params)))


def decapsulation(
    build: Build, params: ParameterSet, phase: str = "ladder", whole: bool = False, c0_varies: bool = False
) -> Subject:
    """Unless `whole`, a phase that follows the ladder is reached by a short scalar, and a walk to match.

    The ciphertext is the first of `ciphertexts`; or with `c0_varies`, part of each input.
    """
    if phase not in PHASES:
        raise UsageError(f"there is no phase {phase!r}; choose from {', '.join(PHASES)}")
    (prime, calls), title = PHASES[phase], f"{phase} of {params.name}"
    peer = _public_basis(params) if prime == 2 else b"" if c0_varies else next(ciphertexts(params))
    bits = params.e2 if prime == 2 else params.scalar3_bits
    plan = struct.pack("<3I16s", build.sets.index(params), prime, c0_varies, phase.encode())
    if not whole and phase not in _AT_THE_START:
        peer, bits = _shortened(params, prime, peer), (prime ** _SHORT_EXPONENTS[prime]).bit_length() - 1
        plan += _short_side(build, params, prime, peer, bits)
        title += f", after a scalar of {bits} bits"

    program = OwnFirmware((emit.FOLDER / "traced" / "main.c",), {}, uses_scheme=True)
    kernels = emit.sike_library(build.sets, build.shape, build.formulas, build.protect).kernels
    timing = build.shape.timing(params.p)
    return Subject(
        build,
        title,
        simulator(build, program=program),
        bits,
        round(sum(calls[kernel.name] * kernel.period(timing) for kernel in kernels if kernel.name in calls)),
        timing.mul_latency,
        phase == TIMER,
        struct.pack("<I", len(plan)) + plan + peer,
        _MASK_SEED_BYTES * build.protect,
        kernels,
    )
