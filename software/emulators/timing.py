"""Estimates of the cycles that a real core would take for what ran under QEMU."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ...toolchain import tools
from .. import processors
from ..processors import Processor
from . import cortex_m4, mca, vexriscv
from .machine import Machine
from .trace import Block, Instruction, Period

TRACE = 4000
"""How many of each function's instructions `by_function` needs in a period's trace."""

_SLIGHT = 0.001  # a function with less of the instructions is taken to run at the others' pace


@dataclass(frozen=True)
class Table:
    """An in-order core, on which a block's cycles do not depend on its neighbours."""

    name: str
    method: str
    cycles: Callable[[Block], int]

    def routines(self, periods: Sequence[Period]) -> list[int]:
        return [sum(map(self.cycles, period.blocks)) for period in periods]

    def by_function(self, periods: Sequence[Period]) -> list[Counter[str]]:
        return [period.by_function(self.cycles) for period in periods]


@dataclass(frozen=True)
class Pipeline:
    """An out-of-order core, as llvm-mca models it."""

    name: str
    method: str
    triple: str
    cpu: str
    corrected: Callable[[list[Instruction]], list[Instruction]] = list

    def _cycles(self, traces: Sequence[list[Instruction]]) -> list[float]:
        return mca.cycles(self.triple, self.cpu, list(map(self.corrected, traces)))

    def routines(self, periods: Sequence[Period]) -> list[int]:
        """Each period's trace is one whole call."""
        return list(map(round, self._cycles([period.trace for period in periods])))

    def by_function(self, periods: Sequence[Period]) -> list[Counter[str]]:
        """Each function's instructions, at the pace of its first calls."""
        executed = [period.by_function() for period in periods]
        overall = sum(executed, Counter[str]())
        samples = {}
        for name, count in overall.items():
            if count >= _SLIGHT * overall.total():
                first = next(period for period, ran in zip(periods, executed, strict=True) if name in ran)
                samples[name] = _whole_calls([i for i in first.trace if i.function == name])
        cycles = self._cycles(list(samples.values()))
        paces = {name: spent / len(samples[name]) for name, spent in zip(samples, cycles, strict=True)}
        usual = fmean(paces.values(), [overall[name] for name in paces])
        return [
            Counter({name: round(n * paces.get(name, usual)) for name, n in ran.items()}) for ran in executed
        ]


Model = Table | Pipeline


def _whole_calls(trace: list[Instruction]) -> list[Instruction]:
    entries = [i for i, instruction in enumerate(trace) if instruction.address == trace[0].address]
    return trace[: entries[-1]] if entries[-1] else trace


def _with_stalls(trace: list[Instruction]) -> list[Instruction]:
    """Follows a 64-bit multiplication with a 32-bit one for each cycle that it stalls the multiplier."""
    stalls = {"mul": 2, "madd": 2, "msub": 2, "mneg": 2, "umulh": 3, "smulh": 3}
    filler = Instruction(0, 4, "umull", "x18, w29, w29")  # which depends on nothing that is in use
    return [
        issued
        for real in trace
        for issued in (real, *[filler] * stalls.get(real.mnemonic, 0) * real.operands.startswith("x"))
    ]


_MCA_OMITS = (
    "It takes every load to hit the cache and wait for no store, and every branch to be predicted, "
    "and knows nothing of instruction fetch."
)

# A processor's first model is the one to go by.
MODELS: dict[Processor, tuple[Model, ...]] = {
    processors.RV32IM: (Table("VexRiscv", vexriscv.METHOD, vexriscv.cycles),),
    processors.CORTEX_M4: (Table("Cortex-M4", cortex_m4.METHOD, cortex_m4.cycles),),
    processors.AARCH64: (
        Pipeline(
            "Cortex-A72",
            "llvm-mca on the executed instructions; for cortex-a72, LLVM uses its Cortex-A57 model. "
            "That starts a 64-bit multiplication every cycle, where Arm's optimisation guide has the core "
            f"take 3 or 4, so the stalls are put in as extra 32-bit ones. {_MCA_OMITS}",
            "aarch64",
            "cortex-a72",
            _with_stalls,
        ),
        Pipeline("stock llvm-mca", "The same without those stalls, which errs low.", "aarch64", "cortex-a72"),
    ),
    processors.ARMV7: (
        Pipeline(
            "Cortex-A57",
            "llvm-mca on the executed instructions, with LLVM's 32-bit model of the Cortex-A57, which "
            f"succeeded the Cortex-A15; for cortex-a15, LLVM has only its Cortex-A9 model. {_MCA_OMITS}",
            "armv7a-none-eabihf",
            "cortex-a57",
        ),
    ),
}


def models_of(machine: Machine) -> tuple[Model, ...]:
    """None for a native machine, whose cycles are measured. A missing tool shows now, before a long run."""
    models = MODELS.get(machine.processor, ()) if machine.emulated else ()
    if any(isinstance(model, Pipeline) for model in models):
        tools.find(mca.LLVM_MCA)
    return models
