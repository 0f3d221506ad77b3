"""Compiled kernels in an engine's store and slots, and the gateware behind a console."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from ..drivers.loading import Call, Cycles, Loader
from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape, isa
from ..kernels import spill
from ..kernels.field.signature import OFFSETS, Signature, layout
from ..kernels.ir.modulus import Modulus
from ..kernels.routine import Image, Routine
from .engines import Engine, Ran
from .operands import Slots


class Loads(Protocol):
    """As `Loader` has them."""

    def load(self, shape: Shape, modulus: int, words: Sequence[int]) -> None: ...
    def write(self, slot: int, values: Sequence[int]) -> None: ...
    def run(self, calls: Sequence[Call]) -> Cycles: ...
    def read(self, slot: int, count: int) -> list[int]: ...


class Compiled(Engine):
    """Lays out kernels and operands, and has `loader` run the compiled words."""

    def __init__(self, modulus: Modulus, loader: Loads) -> None:
        super().__init__(modulus)
        self._loader, self._loaded = loader, Image(modulus, [])

    def _load(self, routine: Routine) -> Image:
        """Routines that have run stay in the store, while there is room."""
        modulus, fixed = self._modulus, len(self._modulus.constants)
        image = Image(modulus, [routine])
        with suppress(LiteSikeError):  # their constants may be too many
            if (together := Image(modulus, [*self._loaded.spans, routine])).size <= isa.KERNEL_WORDS:
                image = together
        self._loaded = Image(modulus, [])
        self._loader.load(modulus.shape, modulus.value, image.words)
        self._loader.write(fixed, image.pool[fixed:])
        return image

    def _run(self, routine: Routine, inputs: list[Slots], times: int) -> Ran:
        modulus, loader, signature = self._modulus, self._loader, routine.signature
        if (
            OFFSETS + sum(len(layout(kind)) for kind in signature.arguments) + routine.spilled
            > isa.FIRST_SCRATCH
        ):
            raise LiteSikeError(f"the slots cannot hold both {routine.name}'s operands and what it spills")
        image = self._loaded if routine in self._loaded.spans else self._load(routine)
        self._loaded = Image(modulus, [])  # a failure may leave the engine wiped
        bases = _bases(signature, in_place=times > 1)

        given = map(partial(_converted, modulus.to_slot), signature.inputs.values(), inputs)
        loader.write(OFFSETS, [value for values in given for value in values])
        slots = [*bases, *[0] * (isa.ARGUMENTS - len(bases)), *spill.PAGES]
        arguments = [[slots[number] for number in part.arguments] for part in routine.parts]
        # One call a line: queued together, they would be timed by the CPU that feeds them.
        cycles = sum(
            loader.run([Call(*image.spans[routine][part], arguments[part], repeats, start or 0)]).busy
            for part, repeats, start in routine.repeated(times)
        )
        ranges = [
            range(first := bases[argument] + offset, first + len(layout(kind)))
            for kind, (argument, offset) in zip(signature.outputs, signature.places, strict=False)
        ]
        low, high = min(slots.start for slots in ranges), max(slots.stop for slots in ranges)
        held = dict(enumerate(loader.read(low, high - low), low))
        self._loaded = image
        outputs = ([held[slot] for slot in slots] for slots in ranges)
        return list(map(partial(_converted, modulus.from_slot), signature.outputs, outputs)), cycles


class Gateware(Compiled):
    """The simulator or a board, with the cycles by the engine's own counter."""

    def __init__(self, modulus: Modulus, loader: Loader) -> None:
        super().__init__(modulus, loader)
        self._remote = loader

    def close(self) -> None:
        console = self._remote.console
        if console.leaves_keys:  # so it sends no `wipe`, and our operands would stay
            with suppress(LiteSikeError):
                self._remote.clear()
        console.close()


def _converted(convert: Callable[[int], int], kind: Any, slots: Slots) -> Slots:
    return [convert(x) if stored else x for stored, x in zip(layout(kind), slots, strict=True)]


def _bases(signature: Signature, in_place: bool) -> list[int]:
    """The first slot of each of a call's arguments. The inputs follow the constants, and then the outputs."""
    count, bases, slot = len(signature.outputs), dict[int, int](), OFFSETS
    placed = list(zip(signature.arguments, signature.places, strict=True))
    for kind, (argument, _) in placed[count:] + placed[:count]:
        bases.setdefault(argument, slot)
        slot += len(layout(kind))
    for output, overwritten in signature.feedback.items() if in_place else ():
        bases[signature.places[output][0]] = bases[signature.places[count + overwritten][0]]
    return [bases[argument] for argument in sorted(bases)]
