"""The text of `bench` for the back ends that run without the SoC."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain

from ..schemes.registry import named
from ..software.backends import Backend
from ..software.emulators import timing
from ..software.emulators.machine import Machine
from ..software.emulators.probe import KECCAK, MEASURED
from ..tables import table
from .measure import Result
from .report import counts_in, counts_table
from .software import ROUTINES

_PROFILE_SHARE = 0.001  # the least that gets a row


def report(backend: Backend, results: Sequence[Result]) -> Iterator[str]:
    if "unit" in results[0]:
        yield from _kem(results)
    for result in results:
        if "profile" in result:
            yield from _profile(result)
    primes = [named(result["set"])[1].p for result in results]
    for number, result in enumerate(results):
        if "techniques" in result and primes[number] not in primes[:number]:
            yield from _techniques(backend, result)
    for model in timing.models_of(Machine.of(backend.processor)):
        yield textwrap.fill(f"{model.name}: estimated cycles, not measured ones. {model.method}", 110)


def _kem(results: Sequence[Result]) -> Iterator[str]:
    first, counts = results[0], counts_in(results[0])
    yield f"{first['backend']}: {first['counter']}; {named(first['set'])[0].legend}"
    yield counts_table(results, counts)
    for model in first["estimates"]:
        yield f"Estimated cycles: {model}"
        yield counts_table([result | result["estimates"][model] for result in results], counts)

    if "stack" not in first:
        return

    ours = {f"LiteSIKE, estimated: {m}": [r["estimates"][m] for r in results] for m in first["estimates"]}
    if first["unit"] == "cycles":
        ours["LiteSIKE, by this machine's counter"] = list(results)
    rows = {label: [f"{part['total'] / 1e6:,.1f}" for part in parts] for label, parts in ours.items()}
    for column, result in enumerate(results):
        for work in result["published"]:
            if "total" in work:
                cells = rows.setdefault(f"{work['source']}, {work['device']}", ["-"] * len(results))
                cells[column] = f"{work['total'] / 1e6:,g}"
    if len(rows) > len(ours):
        yield "The total in millions of cycles, then the published figures"
        yield table([["", *(r["set"] for r in results)], *([label, *cells] for label, cells in rows.items())])

    sizes = [key for key in ("stack", "static", "code", "tables") if key in first]
    yield "Bytes: the peak stack, measured by painting, and the KEM's static memory, code and tables"
    memory = ([r["set"], r["technique"], *(f"{r[key]:,}" for key in sizes)] for r in results)
    yield table([["", "technique", *sizes], *memory])


def _figures(cost: Result) -> list[int]:
    return [figure for figure in (cost["instructions"], *cost["cycles"].values()) if figure is not None]


def _legend(cost: Result) -> list[str]:
    cycles = ("measured cycles" if m == MEASURED else f"est. cycles: {m}" for m in cost["cycles"])
    return [*["instructions"] * (cost["instructions"] is not None), *cycles]


def _profile(result: Result) -> Iterator[str]:
    functions = result["profile"]
    figures = {name: _figures(cost) for name, cost in functions.items()}
    totals = [sum(column) for column in zip(*figures.values(), strict=True)]
    shown = {name: row for name, row in figures.items() if row[0] >= _PROFILE_SHARE * totals[0]}
    shown["the rest"] = [total - sum(row[i] for row in shown.values()) for i, total in enumerate(totals)]
    heading = [cell for label in _legend(next(iter(functions.values()))) for cell in (label, "")]
    rows = [["", *heading]]
    for name, row in shown.items():
        cells = ((f"{n:,}", f"{n / total:.1%}") for n, total in zip(row, totals, strict=True))
        rows.append([name, *chain(*cells)])
    yield f"Profile of {result['set']}'s total under QEMU, by function, without its callees"
    yield table(rows)


def _techniques(backend: Backend, result: Result) -> Iterator[str]:
    params, techniques = named(result["set"])[1], result["techniques"]
    names = [name for name in ROUTINES if any(name in costs for costs in techniques.values())]
    labels = {t: t + " *" * (t == backend.best(params.p)) for t in techniques}
    published = [work["routines"] for work in result["published"] if work["routines"]]
    rows = [["", *names]]
    for kind, legend in enumerate(_legend(next(iter(techniques.values()))["fp_mul"])):
        rows.append([legend, *[""] * len(names)])
        for technique, costs in techniques.items():
            cells = (f"{_figures(costs[name])[kind]:,}" if name in costs else "-" for name in names)
            rows.append([f"  {labels[technique]}", *cells])
    for cycles in published:
        rows.append(["published cycles", *(f"{cycles[name]:,}" if name in cycles else "-" for name in names)])
    yield f"One call at p{params.p.bit_length()}; * is the default"
    yield table([["keccak" if cell == KECCAK else cell for cell in row] for row in rows])
