"""The ULX3S's area and clocks, which are all routed."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ...schemes.target import Target
from ...soc.builds import Hardware
from ...soc.shipped import ROUTED, SHIPPED
from .. import area
from . import Figures, markdown

BOARD = "ulx3s-85"
FITS = [row.fit for row in SHIPPED if row.board == BOARD]
LABEL = "**routed**"
_ALL = "all four"  # the name of the build without --fit
_KEPT = ("lut", "ff", "dsp", "bram36", "clock_mhz", "fmax_mhz", "engine_mhz", "engine_fmax_mhz")


def label_of(hardware: Hardware) -> str:
    """How its engine's clock was found."""
    return LABEL if hardware.own_clock.found == ROUTED else hardware.own_clock.found


def report_of(target: Target, stage: str = ROUTED) -> Figures:
    hardware = target.device.hardware
    return area.figures(hardware, target.wanted()(hardware), Path("build", hardware.name), stage)


def _report(fit: str | None) -> Figures:
    report, hardware = report_of(target := Target(BOARD, fit)), target.device.hardware
    simulated = hardware.clock_mhz, round(hardware.engine_hz / 1e6, 2)
    assert simulated == (report["clock_mhz"], report["engine_mhz"]), "soc/shipped.py has other clocks"
    return {"report": {key: report[key] for key in _KEPT}, "estimate": report["estimate"]}


SECTIONS = {"routed": lambda: {fit or _ALL: _report(fit) for fit in FITS}}


def _clock_rows(builds: Figures) -> Iterator[list[str]]:
    for name, clock, limit in (
        ("Engine", "engine_mhz", "engine_fmax_mhz"),
        ("System", "clock_mhz", "fmax_mhz"),
    ):
        for sets, build in builds.items():
            routed, estimated = build["report"][limit], build["estimate"][limit]
            error = f"{estimated / routed - 1:+.0%}"
            yield [name, sets, f"{build['report'][clock]:g}", str(routed), str(estimated), error]


def tables(figures: Figures) -> dict[str, str]:
    builds = figures["routed"]
    reports = {sets: build["report"] for sets, build in builds.items()}
    used = (
        [sets, *(f"{report[key]:,}" for key in ("lut", "ff", "dsp")), f"{2 * report['bram36']:g}"]
        for sets, report in reports.items()
    )
    limits = ["Runs at", "Router's limit", "Our estimate", "Its error"]
    return {
        "routed-clocks": markdown(["Clock", "Build"], limits, _clock_rows(builds)),
        "routed-area": markdown(["Build"], ["LUTs", "Flip-flops", "Multipliers", "Block RAMs"], used),
    }
