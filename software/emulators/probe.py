"""Calls single routines of field.h on a processor, to check them and to measure them."""

from __future__ import annotations

import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ...errors import LiteSikeError
from .. import unit
from ..arithmetic import Arithmetic
from ..processors import Processor
from . import timing, trace
from .machine import Machine, program_files

# The size of the result and then of each operand, in elements. Keccak's one argument is both.
_SHAPES = {
    "fp_add": (1, 1, 1),
    "fp_sub": (1, 1, 1, 1),
    "fp_mul": (1, 1, 1),
    "fp_sqr": (1, 1),
    "fp2_mul": (2, 2, 2, 1),
    "fp2_sqr": (2, 2, 1),
    "wide_mul": (2, 1, 1),
    "wide_sub": (2, 2, 2),
    "wide_reduce": (1, 2),
}
KECCAK = unit.KECCAK
MEASURED = "measured"

_PREFIX = "probed"
_OPERANDS, _KECCAK_BITS = 3, 1600
_FAULTS = {1: "changed a callee-saved register or the stack pointer", 2: "wrote outside its result"}
_NATIVE_REPEATS, _NATIVE_RUNS, _LONGEST_CALL = 200, 15, 1_000_000


class ProbeCall:
    """Each operand is a list of words; an fp2 is its real part's and then its imaginary part's.

    The result goes to fresh memory, or over the operand that `into` numbers from 0. Operands that are the
    very same list share their memory.
    """

    def __init__(self, routine: str, *operands: Sequence[int], into: int | None = None) -> None:
        self.routine, self.operands, self.into = routine, operands, 0 if routine == KECCAK else into

    @staticmethod
    def blank(routine: str) -> ProbeCall:
        """For timing, which no operand changes."""
        return ProbeCall(routine, *([] for _ in _SHAPES.get(routine, (0, 0))[1:]))


@dataclass(frozen=True)
class Cost:
    """Of one call: under QEMU, with cycles estimated by each timing model; natively, with cycles measured."""

    instructions: int | None
    cycles: dict[str, int]


class Probe:
    def __init__(self, where: Processor | Machine, p: int, arithmetic: Arithmetic) -> None:
        self.machine = where if isinstance(where, Machine) else Machine.of(where)
        self.layout = layout = arithmetic.layout
        self.routines = [name for name in _SHAPES if name in arithmetic.routines or name.startswith("fp")]
        self.routines += [KECCAK] * (KECCAK in arithmetic.routines)
        self._word = {32: "I", 64: "Q"}[layout.word]
        self._operand_limbs = max(2 * layout.limbs, _KECCAK_BITS // layout.word)
        pointers = ", ".join(f"(void (*)(void)){name}" for name in self.routines)
        header = f"#define ROUTINES {pointers}\n#define OPERAND_LIMBS {self._operand_limbs}\n"
        files = unit.field_sources(p, arithmetic, _PREFIX) | program_files("probe.c", "system.h")
        objects = unit.compiled(self.machine.processor, files | {"routines.h": header})
        self._objects = objects + unit.compiled(self.machine.processor, program_files("checked.S"))

    @cached_property
    def _program(self) -> Path:
        return self.machine.link(self._objects)

    def _command(self) -> list[str]:
        return self.machine.command(self._program)

    def run(self, calls: Sequence[ProbeCall]) -> list[list[int]]:
        """Each call's result. Raises if one changes a register or memory that it must keep."""
        answers = self._ask(self._command(), calls, repeats=0)
        for call, (faults, _) in zip(calls, answers, strict=True):
            if faults:
                causes = " and ".join(cause for bit, cause in _FAULTS.items() if faults & bit)
                raise LiteSikeError(f"{call.routine} {causes}")
        return [result for _, result in answers]

    def periods(self, calls: Sequence[ProbeCall], data: bool = False) -> list[trace.Period]:
        """What each call executes under QEMU, from its entry to its return."""
        with trace.record(self.machine, self._program, _LONGEST_CALL, data=data) as recording:
            self._ask(recording.command, calls, repeats=1)
            return list(map(_inside_call, recording.periods()))

    def costs(self, routines: Sequence[str]) -> dict[str, Cost]:
        calls = list(map(ProbeCall.blank, routines))
        if not self.machine.emulated:
            answers = self._ask(self._command(), calls * _NATIVE_RUNS, _NATIVE_REPEATS)
            fastest = [min(time for time, _ in answers[i :: len(calls)]) for i in range(len(calls))]
            return {
                name: Cost(None, {MEASURED: round(t / _NATIVE_REPEATS)})
                for name, t in zip(routines, fastest, strict=True)
            }
        periods = self.periods(calls)
        estimates = {m.name: m.routines(periods) for m in timing.models_of(self.machine)}
        return {
            name: Cost(len(periods[i].trace), {model: cycles[i] for model, cycles in estimates.items()})
            for i, name in enumerate(routines)
        }

    def _result_limbs(self, call: ProbeCall) -> int:
        if call.routine == KECCAK:
            return _KECCAK_BITS // self.layout.word
        return _SHAPES[call.routine][0] * self.layout.limbs

    def _request(self, call: ProbeCall, repeats: int) -> bytes:
        identities = list(map(id, call.operands))
        slots = [1 + identities.index(identity) for identity in identities] + [0] * _OPERANDS
        result = 0 if call.into is None else slots[call.into]
        spoiled = slots[0] if call.routine == "wide_reduce" else 0
        number = self.routines.index(call.routine)
        head = struct.pack(
            "<6BHQ", number, result, *slots[:_OPERANDS], spoiled, self._result_limbs(call), repeats
        )
        size = self._operand_limbs * self.layout.word // 8
        body = b"".join(
            struct.pack(f"<{len(words)}{self._word}", *words).ljust(size, b"\x5a") for words in call.operands
        )
        return head + body.ljust(_OPERANDS * size, b"\x5a")

    def _ask(
        self, command: list[str], calls: Sequence[ProbeCall], repeats: int
    ) -> list[tuple[int, list[int]]]:
        requests = b"".join(self._request(call, repeats) for call in calls)
        done = subprocess.run(command, input=requests, capture_output=True)
        answers, offset = [], 0
        for call in calls:
            form = struct.Struct(f"<Q{self._result_limbs(call)}{self._word}")
            if offset + form.size > len(done.stdout):
                cause = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}"
                raise LiteSikeError(f"the probe ended in {call.routine}: {cause}")
            outcome, *result = form.unpack_from(done.stdout, offset)
            answers.append((outcome, result))
            offset += form.size
        return answers


def _inside_call(period: trace.Period) -> trace.Period:
    """Leaves out the probe's own code, which runs before the routine's entry and after its return."""
    ours = [i for i, instruction in enumerate(period.trace) if instruction.function == "call_timed"]
    entry = next(i for i, instruction in enumerate(period.trace) if instruction.function.startswith(_PREFIX))
    inside = period.trace[entry : next(i for i in ours if i > entry)]
    functions = {instruction.function for instruction in inside}
    return replace(period, trace=inside, blocks=[b for b in period.blocks if b.function in functions])
