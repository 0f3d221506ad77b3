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
from .. import measure
from . import Figures, hardware, markdown

FITTED, SMALL_BOARD = f"{DEFAULT_BOARD}, --fit", "arty-a7-35"
_KEPT = "verify", "verify_ms"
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


SECTIONS = {"sqisign": _measure}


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
    return {
        "sqisign": times([*ours, *SCHEME.published]),
        "sqisign-profile": markdown(["Set", "Build"], columns, profile),
        "sqisign-checks": markdown(["Check", "Fails if"], [], ([f"`{n}`", why] for n, why in CHECKS.items())),
    }
