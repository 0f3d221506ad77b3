"""The software back ends' figures."""

from __future__ import annotations

from typing import Any

from ...schemes.sike.params import ROUND3, SETS, ParameterSet
from ...schemes.sike.published import SOFTWARE
from ...schemes.sike.scheme import SCHEME
from ...schemes.target import Target
from ...software.backends import BACKENDS, Backend
from ...software.emulators import rv32im
from ...software.emulators.timing import MODELS
from ...software.program import Software, name_of
from .. import measure, software
from . import Figures, markdown

PRIMES = dict(sorted({f"p{params.p.bit_length()}": params for params in reversed(SETS.values())}.items()))


def summary(result: measure.Result) -> dict[str, Any]:
    """What is kept of an object of `bench --json`: totals in millions, and sizes in KB."""
    kept = {"technique": result["technique"], result["unit"]: round(result["total"] / 1e6, 1)}
    for model, estimate in list(result["estimates"].items())[:1]:
        kept |= {"estimate": round(estimate["total"] / 1e6, 1), "model": model}
    sizes = {"ram": result["stack"] + result["static"], "code": result["code"], "tables": result["tables"]}
    return kept | {name: round(size / 1000, 1) for name, size in sizes.items()}


def _kems() -> Figures:
    return {
        name: {s: summary(software.operations(SCHEME, Software(backend), SETS[s])) for s in SETS}
        for name, backend in BACKENDS.items()
    }


def _techniques() -> Figures:
    def costs(backend: Backend, technique: str, params: ParameterSet) -> list[int]:
        found = software.routines(backend, params.p, technique)
        return [
            [*found[name]["cycles"].values(), found[name]["instructions"]][0]
            for name in ("fp_mul", "fp2_mul")
        ]

    return {
        name: {t: {prime: costs(backend, t, s) for prime, s in PRIMES.items()} for t in backend.techniques}
        for name, backend in BACKENDS.items()
    }


def _simulated() -> Figures:
    """The other sets would take over an hour."""
    (result,) = measure.results(Target(backend=rv32im.NAME), ROUND3[0], part="kem")
    return {result["set"]: round(result["total"] / 1e6, 1)}


SECTIONS = {"software": _kems, "techniques": _techniques, "rv32im": _simulated}


def _kem_row(backend: str, name: str, found: dict[str, Any]) -> list[str]:
    def cell(key: str) -> str:
        return f"{found[key]:,.1f}" if key in found else ""

    estimate = f"{cell('estimate')} ({found['model']})" if "model" in found else ""
    published = (f"{w.cycles[name]:,} ({w.device})" for w in SOFTWARE.get(backend, ()) if name in w.cycles)
    counts = [cell("cycles"), cell("instructions"), estimate, "; ".join(published)]
    sizes = map(cell, ("ram", "code", "tables"))
    return [f"`{name_of(BACKENDS[backend])}`", name, found["technique"], *counts, *sizes]


def _techniques_table(backend: Backend, found: Figures) -> str:
    """Defaults are bold. A processor's techniques in C are shown with its first back end alone."""

    def cell(technique: str, prime: str) -> str:
        text = " / ".join(f"{cost:,}" for cost in found[technique][prime])
        return f"**{text}**" if technique == backend.best(PRIMES[prime].p) else text

    first = next(each for each in BACKENDS.values() if each.processor == backend.processor)
    shown = found if backend is first else backend.own
    rows = [[technique, *(cell(technique, prime) for prime in PRIMES)] for technique in shown]
    for cycles in (work.routines["fp_mul"] for work in SOFTWARE.get(backend.name, ()) if work.routines):
        cells = (f"{cycles[s.name]:,}" if s.name in cycles else "" for s in PRIMES.values())
        rows.append(["published `fp_mul`", *cells])
    return markdown(["Technique"], list(PRIMES), rows)


def tables(figures: Figures) -> dict[str, str]:
    numbers = ["M host cycles", "M instructions", "M cycles, estimated", "M cycles, published"]
    kems = (
        _kem_row(backend, *item) for backend, sets in figures["software"].items() for item in sets.items()
    )
    backends = {backend.processor: backend for backend in reversed(BACKENDS.values())}
    models = ([f"`{name_of(backends[cpu])}`", m.name, m.method] for cpu in MODELS for m in MODELS[cpu])
    return {
        "software": markdown(
            ["Back end", "Set", "Technique"], [*numbers, "RAM, KB", "Code, KB", "Tables, KB"], kems
        ),
        "models": markdown(["Back end", "Model", "Method"], [], models),
        **{
            f"techniques-{name}": _techniques_table(BACKENDS[name], t)
            for name, t in figures["techniques"].items()
        },
    }
