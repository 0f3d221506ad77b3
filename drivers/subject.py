"""What a power trace is taken of."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..gateware.fp_alu.model import Machine
from ..kernels.routine import Routine
from ..soc.builds import Hardware

TIMER = "timer"  # as a phase: whatever the firmware times


@dataclass(frozen=True)
class Subject:
    """A simulator's `command`, whose firmware reads `setup` once, and then an `input` for each trace."""

    hardware: Hardware
    title: str
    command: list[str]
    secret_bits: int
    cycles: int  # in the default window
    tail: int  # from an instruction's issue until its result is written, at most
    timer: bool
    masked: bool = False
    setup: bytes = b""
    mask_bytes: int = 0
    kernels: Sequence[Routine] = field(default=(), repr=False)  # in the order of their tags
    others: Sequence[Sequence[Routine]] = field(default=(), repr=False)  # more libraries, with the same tags
    publics: Callable[[], Iterator[bytes]] = lambda: iter(())  # values for `input`, if it takes any

    def secret(self, rng: random.Random) -> bytes:
        return rng.getrandbits(self.secret_bits).to_bytes(-(-self.secret_bits // 8), "little")

    def input(self, secret: bytes, rng: random.Random, public: bytes = b"") -> bytes:
        return public + secret + rng.randbytes(self.mask_bytes)

    def words(self, kernel: str) -> tuple[int, ...]:
        """The instructions of a kernel that has no loop and no constant of its own."""
        (part,) = next(routine.parts for routine in self.kernels if routine.name == kernel)
        return part.words

    def machine(self) -> Machine:
        """A model of the engine, with the field open."""
        modulus = self.kernels[0].modulus
        engine = Machine(self.hardware.shape, modulus.timing.steps)
        engine.modulus, engine.slots[: len(modulus.constants)] = modulus.value, modulus.constants
        return engine
