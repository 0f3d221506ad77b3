"""SQIsign's figures."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...schemes.published import Design
from ...schemes.sqisign.kat import kept
from ...schemes.sqisign.operations import PHASES, mean_over
from ...schemes.sqisign.params import CHECKS, SETS, ParameterSet
from ...schemes.sqisign.scheme import SCHEME
from ...schemes.target import Target
from ...soc.boards import DEFAULT_BOARD
from .. import measure, signing
from . import Figures, hardware, markdown

FITTED, SMALL_BOARD = f"{DEFAULT_BOARD}, --fit", "arty-a7-35"
_KEPT = "verify", "verify_ms"
_CPU_PARTS = {
    "long products": ("row", "column", "square", "add_row", "reduce_by_class"),
    "long division": ("big_divide", "big_divide_small", "__udivmoddi4"),
}
# Seconds for a signature by the SQIsign team's code.
_PUBLISHED_SIGNING = {"x64 assembly, 2.8 GHz": (0.037, 0.12, 0.27), "code, Cortex-M33 at 150 MHz": (7.15,)}
summary = partial(hardware.summary, kept=_KEPT, of_profile=("products", "lane_limit"))


def _first(params: ParameterSet, board: str, fit: str | None = None) -> dict[str, Any]:
    """Of the first kept signature. Only the A7-100T's builds are profiled."""
    with (target := Target(board, fit)).connect(params) as console:
        timed = mean_over(kept(params)[:1], console, board == DEFAULT_BOARD)
        result = measure.of_engine(target, console, params, timed)
    return summary(result) if timed.counters else {name: result[name] for name in _KEPT}


def _measure() -> Figures:
    return {
        FITTED: {params.name: _first(params, DEFAULT_BOARD, params.name) for params in SETS},
        DEFAULT_BOARD: {params.name: _first(params, DEFAULT_BOARD) for params in SETS},
        SMALL_BOARD: {params.name: _first(params, SMALL_BOARD) for params in SETS},
    }


def _signing(params: ParameterSet) -> dict[str, Any]:
    """Its milliseconds, and the shares of its time."""
    result = signing.measure(Target(), params, signing.SEEDS, profiled=True)
    profile = result["signing_profile"]
    parts = {
        "engine": sum(kernel["cycles"] for kernel in profile["kernels"].values()),
        **{name: sum(profile["functions"].get(f, 0) for f in its) for name, its in _CPU_PARTS.items()},
    }
    total = parts["engine"] + sum(wait["cycles"] for wait in profile["waits"].values())
    parts["the rest"] = total - sum(parts.values())
    times = {name: result[name] for name in result if name.endswith("_ms")}
    return times | {"shares": {name: round(cycles / total, 3) for name, cycles in parts.items()}}


SECTIONS = {"sqisign": _measure, "signing": lambda: {params.name: _signing(params) for params in SETS}}


def tables(figures: Figures) -> dict[str, str]:
    measured, names = figures["sqisign"], [params.name for params in SETS]
    verified = {label: {n: c["verify_ms"] for n, c in sets.items()} for label, sets in measured.items()}
    ours = [Design(hardware.OURS, *row) for row in verified.items()]

    def times(designs: list[Design]) -> str:
        rows = ([d.source, d.device, *hardware.time_cells(d, names)] for d in designs)
        return markdown(["Design", "Device"], [params.short_name for params in SETS], rows)

    parts = (*PHASES, "dma", "cpu", "lane_limit")
    profile = (
        [name, build, f"{c['verify']:,}", f"{c['products']:,}", *(f"{c[p] / c['verify']:.0%}" for p in parts)]
        for build, label in (("default", DEFAULT_BOARD), ("--fit", FITTED))
        for name, c in measured[label].items()
    )
    columns = ["cycles", "products", *(part.replace("_", " ") for part in parts)]
    signed = figures["signing"]

    def seconds(name: str, operation: str) -> str:
        least, most, _ = (ms / 1000 for ms in signed[name][f"{operation}_spread_ms"].values())
        return f"{signed[name][f'{operation}_ms'] / 1000:.2f} ({least:.2f} to {most:.2f})"

    ours_signing = ([f"LiteSIKE: {op}", *(seconds(name, op) for name in names)] for op in signing.OPERATIONS)
    published = (
        [f"The SQIsign team's {code}: sign", *map(str, found), *[""] * (len(SETS) - len(found))]
        for code, found in _PUBLISHED_SIGNING.items()
    )
    shares = ([name, *(f"{x:.0%}" for x in found["shares"].values())] for name, found in signed.items())
    return {
        "signing": markdown(["Design"], [params.short_name for params in SETS], [*ours_signing, *published]),
        "signing-profile": markdown(["Set"], [*signed[names[0]]["shares"]], shares),
        "sqisign": times([*ours, *SCHEME.published]),
        "sqisign-profile": markdown(["Set", "Build"], columns, profile),
        "sqisign-checks": markdown(["Check", "Fails if"], [], ([f"`{n}`", why] for n, why in CHECKS.items())),
    }
