"""The compressed sets' figures, beside those of the plain sets on the same builds."""

from __future__ import annotations

from collections.abc import Iterator

from ...schemes.sike.fields import length
from ...schemes.sike.operations import COMPRESSED_PHASES, COUNTS
from ...schemes.sike.params import COMPRESSED, SETS
from ...schemes.target import Target
from ...soc.boards import DEFAULT_BOARD
from .. import measure
from . import Figures, markdown, row_label
from .hardware import summary

_FIELDS = ("pk", "sk", "ct")


def _targets() -> Iterator[tuple[str, Target]]:
    """Each set's name, with where it is measured."""
    yield from ((name, Target(DEFAULT_BOARD, protect=False)) for name in COMPRESSED)
    yield from ((name, Target("arty-a7-35", name, protect=False)) for name in COMPRESSED)


def _measure() -> Figures:
    found: Figures = {}
    for name, target in _targets():
        (result,) = measure.results(target, COMPRESSED[name], True)
        found.setdefault(target.device.hardware.build, {})[name] = summary(result)
    return found


SECTIONS = {"compressed": _measure}


def recorded(figures: Figures) -> list[tuple[str, Target]]:
    """Each set that has figures, with its target."""
    return [
        pair for pair in _targets() if pair[0] in figures["compressed"].get(pair[1].device.hardware.build, {})
    ]


def ratio(figures: Figures, build: str, name: str) -> float:
    """Of encaps + decaps to the plain set's total."""
    ours, plain = figures["compressed"][build][name], figures["cycles"][build][COMPRESSED[name].plain_name]
    return float((ours["encaps"] + ours["decaps"]) / plain["total"])


def tables(figures: Figures) -> dict[str, str]:
    times, shares, parts = [], [], [*COMPRESSED_PHASES, "dma", "cpu", "lane_limit"]
    for name, target in recorded(figures):
        build = target.device.hardware.build
        found, label = (
            figures["compressed"][build][name],
            row_label(str(target.board), target.device.hardware.fit),
        )
        counts = (f"{found[count]:,}" for count in COUNTS)
        times.append([label, name, *counts, f"{found['total_ms']:.1f}", f"{ratio(figures, build, name):.2f}"])
        shares.append([label, name, *(f"{found[part] / found['total']:.0%}" for part in parts)])
    sizes = (
        [name, *(f"{length(ours, field)} ({length(SETS[ours.plain_name], field)})" for field in _FIELDS)]
        for name, ours in COMPRESSED.items()
    )
    return {
        "compressed-sizes": markdown(["Set (and the plain one)"], _FIELDS, sizes),
        "compressed": markdown(["Build", "Set"], [*COUNTS, "ms", "× plain"], times),
        "compressed-profile": markdown(["Build", "Set"], [part.replace("_", " ") for part in parts], shares),
    }
