"""The time of the default firmware, which has masks, beside the other sections' time without them."""

from __future__ import annotations

from ...schemes.published import Design
from ...schemes.sike.operations import COUNTS
from ...schemes.sike.params import ALL_SETS, ROUND3
from ...schemes.target import Target
from ...soc.boards import DEFAULT_BOARD
from ...soc.builds import select
from .. import measure
from . import Figures, label_of, markdown, row_label

# Each set that is measured, with its --fit. Masks cost most on the fastest engine.
MEASURED = [
    *((params.name, None) for params in ROUND3),
    ("SIKEp434_compressed", None),
    ("SIKEp434", "SIKEp434"),
]
_SHOWN = "keygen", "encaps", "decaps", "total"


def _measure() -> Figures:
    found: Figures = {}
    for name, fit in MEASURED:
        (result,) = measure.results(Target(fit=fit), ALL_SETS[name])
        found.setdefault(select(fit=fit).name, {})[name] = {key: result[key] for key in (*COUNTS, "total_ms")}
    return found


SECTIONS = {"masks": _measure}


def added(figures: Figures, name: str, fit: str | None) -> dict[str, float]:
    """By count, the share of time that masks add."""
    build = select(fit=fit).name
    plain = (figures["cycles"][build] | figures["compressed"].get(build, {}))[name]
    return {count: figures["masks"][build][name][count] / plain[count] - 1 for count in _SHOWN}


def design(figures: Figures, source: str) -> Design:
    times = {params.name: figures["masks"][DEFAULT_BOARD][params.name]["total_ms"] for params in ROUND3}
    label = f"{row_label(DEFAULT_BOARD, None)}, with masks (the default)"
    return Design(source, label, times, mhz=(select().engine_hz / 1e6,), found=label_of(select()))


def tables(figures: Figures) -> dict[str, str]:
    rows = (
        [row_label(DEFAULT_BOARD, fit), name, *(f"{n:.1%}" for n in added(figures, name, fit).values())]
        for name, fit in MEASURED
    )
    return {"masks": markdown(["Build", "Set"], _SHOWN, rows)}
