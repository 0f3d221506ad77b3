"""Measures a software back end: its whole KEM through the console, and its techniques routine by routine."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..drivers.console import Console, Reply
from ..drivers.device import PROGRAM, SIMULATOR_SECONDS
from ..drivers.link import ProcessLink
from ..schemes.scheme import Scheme
from ..soc.fits import NamedSet
from ..software import program, unit
from ..software.backends import Backend
from ..software.emulators import timing, trace
from ..software.emulators.machine import Machine
from ..software.emulators.probe import KECCAK, Probe
from ..software.program import Software
from ..toolchain import cache

ROUTINES = ("wide_mul", "wide_reduce", "fp_mul", "fp_sqr", "fp2_mul", "fp2_sqr", "fp_add", "fp_sub", KECCAK)

_NATIVE_RUNS = 5  # of which the fastest is the least disturbed


def operations(
    scheme: Scheme, host: Software, params: NamedSet, profiled: bool = False, timeout: float | None = None
) -> dict[str, Any]:
    """One object of `bench --json`. Every run checks its results against the set's first known answer."""
    assert scheme.steps
    (names, counts, totalled), processor = scheme.steps, host.backend.processor
    firmware, machine = scheme.firmware(params, host), Machine.of(processor)
    models = timing.models_of(machine)
    periods: list[trace.Period] = []
    if models or profiled:
        emulator = Machine(processor, emulated=True)
        linked = program.linked(host, firmware, emulator)
        with trace.record(emulator, linked, timing.TRACE, by_function=True) as recording:
            info, replies = _profile(params, recording.command, 1, timeout)
            periods = recording.periods()
    if not (periods and machine.emulated):
        command = program.command(host, firmware)
        info, replies = _profile(params, command, 1 if machine.emulated else _NATIVE_RUNS, timeout)

    stack = {step: replies[0].number(f"{step}_stack") for step in names if step not in totalled}
    (its,) = firmware.sources(firmware.table_bytes).units
    sizes = unit.sizes(processor, its)
    result: dict[str, Any] = {
        "set": params.name,
        **{name: info[name] for name in ("backend", "technique", "counter", "unit")},
        **counts(min(reply.number(step) for reply in replies) for step in names),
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
            for name, count in sum((steps[names.index(step)] for step in totalled), Counter[str]()).items():
                spent[name.removeprefix(f"{its.prefix}_")] += count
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
    params: NamedSet, command: Sequence[str], runs: int, timeout: float | None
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
