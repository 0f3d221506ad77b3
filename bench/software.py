"""Measures a software back end: its whole KEM through the console, and its techniques routine by routine."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .. import cache
from ..drivers.console import Console, Reply
from ..drivers.link import ProcessLink
from ..drivers.target import PROGRAM, SIMULATOR_SECONDS
from ..schemes.sike.operations import STEPS, counts
from ..schemes.sike.params import ParameterSet
from ..software import unit
from ..software.backends import Backend
from ..software.emulators import console as programs
from ..software.emulators import timing, trace
from ..software.emulators.machine import Machine
from ..software.emulators.probe import KECCAK, Probe

ROUTINES = ("wide_mul", "wide_reduce", "fp_mul", "fp_sqr", "fp2_mul", "fp2_sqr", "fp_add", "fp_sub", KECCAK)

_NATIVE_RUNS = 5  # of which the fastest is the least disturbed


def kem(
    backend: Backend,
    params: ParameterSet,
    technique: str | None = None,
    profiled: bool = False,
    timeout: float | None = None,
) -> dict[str, Any]:
    """One object of `bench --json`. Every run checks its results against the set's first known answer."""
    machine = Machine.of(backend.processor)
    models = timing.models_of(machine)
    periods: list[trace.Period] = []
    if models or profiled:
        emulator = Machine(backend.processor, emulated=True)
        program = programs.program(emulator, backend, [params], technique)
        with trace.record(emulator, program, timing.TRACE, by_function=True) as recording:
            info, replies = _profile(params, recording.command, 1, timeout)
            periods = recording.periods()
    if not (periods and machine.emulated):
        command = programs.command(backend, [params], technique)
        info, replies = _profile(params, command, 1 if machine.emulated else _NATIVE_RUNS, timeout)

    stack = {step: replies[0].number(f"{step}_stack") for step in STEPS[:3]}
    sizes = programs.sizes(backend, params, technique)
    result: dict[str, Any] = {
        "set": params.name,
        **{name: info[name] for name in ("backend", "technique", "unit", "counter")},
        **counts(min(reply.number(step) for reply in replies) for step in STEPS),
        "stack": max(stack.values()),
        "stacks": stack,
        **(dataclasses.asdict(sizes) if sizes else {}),
    }
    cycles = {model.name: model.by_function(periods) for model in models}
    result["estimates"] = {
        model.name: {**counts(step.total() for step in cycles[model.name]), "method": model.method}
        for model in models
    }
    if profiled:

        def in_total(steps: Sequence[Counter[str]]) -> Counter[str]:
            spent: Counter[str] = Counter()
            for name, count in (steps[3] + steps[4]).items():
                spent[name.removeprefix(f"{unit.prefix_of(params)}_")] += count
            return spent

        estimated = {model: in_total(steps) for model, steps in cycles.items()}
        result["profile"] = {
            name: {
                "instructions": count,
                "cycles": {model: spent[name] for model, spent in estimated.items()},
            }
            for name, count in in_total([period.by_function() for period in periods]).most_common()
        }
    return result


def _profile(
    params: ParameterSet, command: Sequence[str], runs: int, timeout: float | None
) -> tuple[Reply, list[Reply]]:
    with (
        cache.progress(f"Measuring {params.name}"),
        Console(ProcessLink(command, PROGRAM), timeout or SIMULATOR_SECONDS) as console,
    ):
        return console.info, [console.request("profile") for _ in range(runs)]


def routines(backend: Backend, p: int, technique: str) -> dict[str, dict[str, Any]]:
    """The cost of each of ROUTINES that the technique has."""
    probe = Probe(backend.processor, p, backend.arithmetic(p, technique))
    costs = probe.costs([name for name in ROUTINES if name in probe.routines])
    return {name: dataclasses.asdict(cost) for name, cost in costs.items()}
