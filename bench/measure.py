"""The objects of `bench --json`, on any back end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache as remember
from typing import Any

from ..drivers.console import Console
from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK
from ..kernels.store import Store
from ..schemes.registry import first_scheme, named
from ..schemes.scheme import Scheme, Timed, no_set
from ..schemes.target import Target
from ..soc.fits import FITS, USUAL, NamedSet
from ..software.emulators import rv32im
from ..software.emulators.rv32im_probe import SocProbe
from ..software.program import Software
from ..toolchain import cache
from . import profile, software

Result = dict[str, Any]


def results(
    target: Target, chosen: NamedSet | None, profiled: bool = False, part: str | None = None
) -> list[Result]:
    """One for `chosen`, or else for each set that the target has. `part` is as for --part."""
    if isinstance(host := target.device.host, Software):
        return list(_in_software(target, host, chosen, profiled, part))
    if part is not None:
        raise UsageError("--part is for the software back ends")
    if profiled and not (scheme := target.subject(chosen)[0]).has_profile:
        raise UsageError(f"{scheme.name} has no --profile")
    after = _on_engine(target, chosen, profiled)
    if target.formulas == STOCK:
        return after
    before = _on_engine(replace(target, formulas=target.formulas.baseline), chosen, profiled)
    return [new | {"before": old} for old, new in zip(before, after, strict=True)]


def _on_engine(target: Target, chosen: NamedSet | None, profiled: bool) -> list[Result]:
    if not (chosen or target.port or target.wanted()(target.device.hardware).sets):
        raise no_set(first_scheme().name, target.device.hardware.build)
    with target.connect(chosen or first_scheme()) as console:
        if not (names := [chosen.name] if chosen else console.sets):
            raise no_set(first_scheme().name, f"at {console.link.name}")
        found = []
        for scheme, params in map(named, names):
            with cache.progress(f"Timing {params.name}"):
                found.append(of_engine(target, console, params, scheme.measure(console, params, profiled)))
        return found


def _on_soc(console: Console, scheme: Scheme, counts: dict[str, int]) -> Result:
    *_, headline = counts
    time = {f"{name}_ms": counts[name] * 1000 / console.clock_hz for name in (*scheme.in_ms, headline)}
    return {"board": console.info["board"], "clock_hz": console.clock_hz, "unit": "cycles", **counts, **time}


def of_engine(target: Target, console: Console, params: NamedSet, timed: Timed) -> Result:
    scheme, (*_, headline) = named(params.name)[0], timed.counts
    result = {
        "set": params.name,
        "backend": console.info["backend"],
        "engine_hz": console.engine_hz,
        "protect": console.masked,
        **_on_soc(console, scheme, timed.counts),
        **({"setup": timed.setup} if timed.setup else {}),
        "published": [
            {"source": work.source, "device": work.device, f"{headline}_ms": work.milliseconds[params.name]}
            for work in scheme.published
            if params.name in work.milliseconds
        ],
    }
    if timed.counters:
        hardware = target.device.behind(console)
        library = scheme.firmware(params, hardware, target.choices).library
        assert library
        kernels = Store(library, hardware.shape).routines[params.p]
        result["profile"] = profile.interpret(timed.counters, kernels, console.engine_hz / console.clock_hz)
    if target.formulas != STOCK:
        result |= scheme.costs(params, target.device.behind(console), target.formulas)
    return result


def _in_software(
    target: Target, host: Software, chosen: NamedSet | None, profiled: bool, part: str | None
) -> Iterator[Result]:
    backend, scheme = host.backend, target.subject(chosen)[0]
    if target.firmware is not None:
        raise UsageError("in software, bench measures our own firmware, so leave --firmware out")
    if profiled and host.soc:
        raise LiteSikeError(f"the CPU has no counters to profile with; use --backend {rv32im.EMULATED}")
    if profiled and part == "field":
        raise UsageError("--profile is of the whole KEM, which --part field leaves out")
    if profiled and not scheme.steps:
        raise UsageError(f"{scheme.name} has a --profile only on the engine")

    def routines(p: int, technique: str) -> Result:
        if host.soc:
            return SocProbe(host.soc, p, backend.arithmetic(p, technique)).routine_cycles()
        return software.routines(backend, p, technique)

    @remember
    def techniques(p: int) -> Result:
        names = backend.techniques_for(p)
        if not host.soc and part != "field":
            names = [name for name in names if name in backend.own] or names
        with cache.progress(f"Measuring the techniques at p{p.bit_length()}"):
            return {name: routines(p, name) for name in ([target.technique] if target.technique else names)}

    usual = [named(fit.name)[1] for fit in (USUAL if host.soc else FITS[scheme.name])]
    for params in [chosen] if chosen else usual:
        result: Result = {"set": params.name, "backend": target.backend}
        if part != "field" and scheme.steps and not host.soc:
            result |= software.operations(scheme, host, params, profiled, target.timeout)
        elif part != "field":
            result |= _through_console(target, scheme, params)
        if part != "kem":
            result["techniques"] = techniques(params.p)
        if not host.soc:
            result["published"] = list(_published(scheme, target.backend, params.name))
        yield result


def _through_console(target: Target, scheme: Scheme, params: NamedSet) -> Result:
    with target.connect(params) as console, cache.progress(f"Timing {params.name}"):
        if steps := scheme.steps:
            reply = console.request("profile")
            counts = steps.counts(map(reply.number, steps.names))
            stack = {"stack": max(reply.number(f"{step}_stack") for step in steps.names)}
        else:
            counts, stack = scheme.measure(console, params, False).counts, {}
    info = console.info
    if "clock_hz" in info:
        return {"technique": info["technique"], **_on_soc(console, scheme, counts), **stack}
    return {**{name: info[name] for name in ("technique", "counter", "unit")}, **counts, "estimates": {}}


def _published(scheme: Scheme, backend: str, name: str) -> Iterator[Result]:
    for work in scheme.published_software.get(backend, ()):
        total = {"total": work.cycles[name] * 10**6} if name in work.cycles else {}
        routines = {routine: cycles[name] for routine, cycles in work.routines.items() if name in cycles}
        if total or routines:
            yield {"source": work.source, "device": work.device, **total, "routines": routines}
