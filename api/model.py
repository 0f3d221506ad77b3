"""The instruction set's model in an engine's place. It needs no toolchain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.model import Machine
from ..kernels.ir.trace import field_constants


class MachineLoader:
    """What `drivers.loading.Loader` does to an engine, done to a `Machine`. It has no clock."""

    def load(self, shape: Shape, modulus: int, words: Sequence[int]) -> None:
        self.machine, self._words = Machine(shape, shape.steps(modulus)), words
        self.machine.modulus = modulus
        self.write(0, field_constants(modulus, shape))

    def write(self, slot: int, values: Sequence[int]) -> None:
        self.machine.slots[slot : slot + len(values)] = values

    def run(self, calls: Sequence[Any]) -> None:
        try:
            for call in calls:
                call.words(self.machine.shape.has_high)  # which refuses what a command could not hold
                for index in range(call.index, call.index + call.repeats):
                    self.machine.call(self._words[call.first : call.last + 1], call.arguments, index=index)
        except ValueError as error:
            raise LiteSikeError(f"the compiled kernel breaks a rule of the engine: {error}") from error

    def read(self, slot: int, count: int) -> list[int]:
        return self.machine.slots[slot : slot + count]
