"""How much of the engine's store and slots a prime's kernels use."""

from __future__ import annotations

from dataclasses import dataclass

from ...gateware.fp_alu import isa
from ..routine import Image


@dataclass(frozen=True)
class Usage:
    """The store is counted in instructions, and the rest in slots."""

    kernels: dict[str, int]  # each alone: together they share equal parts
    resident: int
    overlays: dict[str, int]
    store: int  # the resident kernels and the largest overlay
    constants: int
    spilled: int
    workspace: int  # what is left for the program

    @staticmethod
    def of(image: Image) -> Usage:
        return Usage(
            {routine.name: routine.instructions for routine in image.spans},
            len(image.words),
            {name: len(words) for name, words in image.overlays.items()},
            image.size,
            image.constants,
            image.spilled,
            image.shape.first_scratch - image.constants - 1 - image.spilled,  # and one for field_write
        )

    def __str__(self) -> str:
        overlays = "".join(f", {size} in {name}" for name, size in self.overlays.items())
        return (
            f"{self.store} of {isa.KERNEL_WORDS} instructions ({self.resident} resident{overlays}); "
            f"slots: {self.constants} constants, {self.spilled} spilled, {self.workspace} of workspace"
        )
