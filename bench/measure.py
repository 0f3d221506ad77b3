"""The objects of `bench --json`, on any back end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache as remember
from typing import Any

from .. import cache
from ..drivers import Console, Target
from ..drivers.loading import shape_of
from ..drivers.target import BACKENDS
from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK, Formulas
from ..schemes.sike import operations
from ..schemes.sike.params import ROUND3, SETS, ParameterSet, parameter_set
from ..soc.builds import named
from ..soc.scheme import NamedSet
from ..software.backends import Backend
from ..software.emulators import rv32im
from ..software.emulators.rv32im_probe import SocProbe
from . import compare, profile, software
from .published import OF_ALL_SCHEMES, SOFTWARE

Result = dict[str, Any]


def results(
    target: Target, chosen: NamedSet | None, profiled: bool = False, part: str | None = None
) -> list[Result]:
    """One for `chosen`, or else for each set that the target has. `part` is as for --part."""
    if arithmetic := BACKENDS[target.backend].arithmetic:
        return list(
            _in_software(target, arithmetic, parameter_set(chosen.name) if chosen else None, profiled, part)
        )
    if part is not None:
        raise UsageError("--part is for the software back ends")
    after = _on_engine(target, chosen, profiled)
    if target.formulas == STOCK:
        return after
    before = _on_engine(replace(target, formulas=target.formulas.baseline), chosen, profiled)
    return compare.joined(target.build, before, after)


def _on_engine(target: Target, chosen: NamedSet | None, profiled: bool) -> list[Result]:
    scheme = named(chosen.name)[0] if chosen else target.build.scheme
    if chosen and not scheme.resident:
        if target.protect:
            raise UsageError(f"--protect masks {target.build.scheme.name}, not {scheme.name}")
        target = replace(target, firmware=target.firmware or scheme.program(chosen))
    with target.connect(chosen if scheme.resident else None) as console:
        if not (names := [chosen.name] if chosen else console.sets):
            raise LiteSikeError(f"the firmware at {console.link.name} has no {scheme.name} set")
        return [measure(console, name, profiled, target.formulas) for name in names]


def _on_soc(console: Console, counts: dict[str, int]) -> Result:
    *_, headline = counts
    time = {f"{headline}_ms": counts[headline] * 1000 / console.clock_hz}
    return {"board": console.info["board"], "clock_hz": console.clock_hz, "unit": "cycles", **counts, **time}


def measure(console: Console, name: str, profiled: bool = False, formulas: Formulas = STOCK) -> Result:
    """The set called `name`, on a console that has it."""
    scheme, params = named(name)
    with cache.progress(f"Timing {name}"):
        counts, counters, setup = scheme.measure(console, params, profiled, formulas)
    *_, headline = counts
    ratio = console.engine_hz / console.clock_hz
    return {
        "set": name,
        "backend": console.info["backend"],
        "engine_hz": console.engine_hz,
        "protect": console.masked,
        **_on_soc(console, counts),
        **({"setup": setup} if setup else {}),
        "published": [
            {"source": design.source, "device": design.device, f"{headline}_ms": design.milliseconds[name]}
            for design in OF_ALL_SCHEMES
            if name in design.milliseconds
        ],
        **({"profile": profile.interpret(counters, params.p, shape_of(console), ratio)} if counters else {}),
    }


def _in_software(
    target: Target, backend: Backend, chosen: ParameterSet | None, profiled: bool, part: str | None
) -> Iterator[Result]:
    on_soc = BACKENDS[target.backend].on_soc
    if profiled and on_soc:
        raise LiteSikeError(f"the CPU has no counters to profile with; use --backend {rv32im.EMULATED}")
    if profiled and part == "field":
        raise UsageError("--profile is of the whole KEM, which --part field leaves out")
    usual = backend.techniques if on_soc or part == "field" else backend.own or backend.techniques

    def routines(p: int, technique: str) -> Result:
        if on_soc:
            return SocProbe(
                rv32im.without_engine(target.build), p, backend.arithmetic(p, technique)
            ).routine_cycles()
        return software.routines(backend, p, technique)

    @remember
    def techniques(p: int) -> Result:
        with cache.progress(f"Measuring the techniques at p{p.bit_length()}"):
            return {name: routines(p, name) for name in ([target.technique] if target.technique else usual)}

    for params in [chosen] if chosen else ROUND3 if on_soc else SETS.values():
        result: Result = {"set": params.name, "backend": target.backend}
        if part != "field" and on_soc:
            result |= _kem_on_soc(target, params)
        elif part != "field":
            result |= software.kem(backend, params, target.technique, profiled, target.timeout)
        if part != "kem":
            result["techniques"] = techniques(params.p)
        yield result if on_soc else result | {"published": list(_published(target.backend, params.name))}


def _kem_on_soc(target: Target, params: ParameterSet) -> Result:
    with target.connect(params) as console, cache.progress(f"Timing {params.name}, in five operations"):
        reply = console.request("profile")
    stack = max(reply.number(f"{step}_stack") for step in operations.STEPS)
    counts = operations.counts(map(reply.number, operations.STEPS))
    return {"technique": console.info["technique"], **_on_soc(console, counts), "stack": stack}


def _published(backend: str, name: str) -> Iterator[Result]:
    for work in SOFTWARE.get(backend, ()):
        total = {"total": work.cycles[name] * 10**6} if name in work.cycles else {}
        routines = {routine: cycles[name] for routine, cycles in work.routines.items() if name in cycles}
        if total or routines:
            yield {"source": work.source, "device": work.device, **total, "routines": routines}
