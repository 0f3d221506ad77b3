"""Where kernels run: what every engine shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

from ..errors import LiteSikeError
from ..kernels.ir.modulus import Modulus
from ..kernels.routine import MOST_CALLS, Routine
from .kernel import Kernel
from .operands import Slots

Ran = tuple[list[Slots], int]  # each output's slots, and the cycles


class Result(NamedTuple):
    value: Any
    cycles: int


class Engine(ABC):
    """Runs one prime's kernels. Every kind gives the same values and the same cycles."""

    def __init__(self, modulus: Modulus) -> None:
        self._modulus = modulus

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

    @abstractmethod
    def _run(self, routine: Routine, inputs: list[Slots], times: int) -> Ran: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
