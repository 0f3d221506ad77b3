"""Where kernels run: the instruction set's model, or the gateware behind a console."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ..errors import LiteSikeError
from ..gateware.fp_alu import isa
from ..kernels import spill
from ..kernels.field.signature import OFFSETS, Signature, layout
from ..kernels.ir.modulus import Modulus
from ..kernels.routine import MOST_CALLS, Image, Routine
from .kernel import Kernel
from .model import MachineLoader
from .operands import Slots

if TYPE_CHECKING:
    from ..drivers.loading import Loader


class Result(NamedTuple):
    value: Any
    cycles: int


class Engine:
    """Runs one prime's kernels. Every `loader` gives the same values and the same cycles."""

    def __init__(self, modulus: Modulus, loader: Loader | MachineLoader) -> None:
        self._modulus, self._loader, self._loaded = modulus, loader, Image(modulus, [])

    def call(self, kernel: Kernel, /, *operands: Any, times: int = 1, **named: Any) -> Result:
        """With `times`, runs it again and again, each output overwriting the first input of its type left.

        An Integer's `bit()` is then its bit 0, its bit 1, and so on.
        """
        if not isinstance(kernel, Kernel):
            raise LiteSikeError(f"{kernel!r} is not a kernel; make one with your Prime's `kernel`")
        if kernel._field is not self._modulus.residues:
            raise LiteSikeError(f"mixed fields: {kernel.__name__} is a kernel of another prime")
        routine, bits = kernel._routine(self._modulus.shape), self._modulus.integer_bits
        most = bits if routine.reads_index else MOST_CALLS
        if not isinstance(times, int) or not 1 <= times <= most:
            raise LiteSikeError(f"{kernel.__name__} can run from 1 to {most} times, not {times!r}")
        signature = routine.signature
        if (
            times > 1
            and signature.grouped
            and signature.feedback != dict(enumerate(range(len(signature.outputs))))
        ):
            raise LiteSikeError(
                f"to be repeated, {kernel.__name__} must return the types of its first inputs"
            )
        outputs, cycles = self._run(routine, kernel._inputs(operands, named, bits), times)
        return Result(kernel._result(outputs), cycles)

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

    def _run(self, routine: Routine, inputs: list[Slots], times: int) -> tuple[list[Slots], int]:
        """Each output's slots, and the cycles: by the engine's counter, or for the model by its rules."""
        from ..drivers.loading import Call

        modulus, loader, signature = self._modulus, self._loader, routine.signature
        if (
            OFFSETS + sum(len(layout(kind)) for kind in signature.arguments) + routine.spilled
            > modulus.shape.first_scratch
        ):
            raise LiteSikeError(f"the slots cannot hold both {routine.name}'s operands and what it spills")
        image = self._loaded if routine in self._loaded.spans else self._load(routine)
        self._loaded = Image(modulus, [])  # a failure may leave the engine wiped
        bases = _bases(signature, in_place=times > 1)

        given = map(partial(_converted, modulus.to_slot), signature.inputs.values(), inputs)
        loader.write(OFFSETS, [value for values in given for value in values])
        slots = [*bases, *[0] * (isa.ARGUMENTS - len(bases)), *spill.pages(modulus.shape)]
        arguments = [[slots[number] for number in part.arguments] for part in routine.parts]
        # One call a line: queued together, they would be timed by the CPU that feeds them.
        counted = [
            loader.run([Call(*image.spans[routine][part], arguments[part], repeats, start or 0)])
            for part, repeats, start in routine.repeated(times)
        ]
        cycles = routine.cycles(times) if None in counted else sum(each.busy for each in counted if each)
        ranges = [
            range(first := bases[argument] + offset, first + len(layout(kind)))
            for kind, (argument, offset) in zip(signature.outputs, signature.places, strict=False)
        ]
        low, high = min(slots.start for slots in ranges), max(slots.stop for slots in ranges)
        held = dict(enumerate(loader.read(low, high - low), low))
        self._loaded = image
        outputs = ([held[slot] for slot in slots] for slots in ranges)
        return list(map(partial(_converted, modulus.from_slot), signature.outputs, outputs)), cycles

    def close(self) -> None:
        if not isinstance(loader := self._loader, MachineLoader):
            if loader.console.leaves_keys:  # so it sends no `wipe`, and our operands would stay
                with suppress(LiteSikeError):
                    loader.clear()
            loader.console.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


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
