"""A build's area and highest clocks: the object of `report --json`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..boards.timing import ENGINE, SYSTEM, TimedPath
from ..soc.builds import Hardware
from ..soc.fabrics import ECP5
from ..soc.firmware import Firmware
from ..soc.shipped import PLACED, ROUTED

ESTIMATED = "estimated"


def rounded_down(mhz: float) -> float:
    return math.floor(10 * mhz) / 10


def figures(target: Hardware, firmware: Firmware, folder: Path, stage: str = ESTIMATED) -> dict[str, Any]:
    """A 7-series design is taken as far as `stage`. An ECP5's is always routed."""
    if target.board.fabric == ECP5:
        from . import routed

        return routed.figures(target) | {"placed": True}

    from ..boards.estimate import estimate
    from ..boards.xilinx import mmcm, project, vivado

    laid = _routed(target) if stage == ROUTED else _placed(target) if stage == PLACED else {}
    build, target = target.name, laid.pop("target", target)
    found, from_vivado = estimate(target), vivado.results(folder)
    limits = _limits(found.paths)
    return {
        "board": target.board.name,
        "build": build,
        **asdict(found.total),
        "clock_mhz": target.clock_mhz,
        "engine_mhz": round(mmcm.settings(target).engine_hz / 10**6, 2),
        **limits,
        "placed": stage != ESTIMATED,
        "routed": stage == ROUTED,  # by us: Vivado's own figures stand beside these
        "estimate": _two_limits(found.paths),
        "method": found.method,
        "netlist": str(found.netlist),
        "blocks": {name: asdict(area) for name, area in found.blocks.items()},
        "unsynchronised": found.unsynchronised,
        "vivado": from_vivado
        and {**asdict(from_vivado), "current": project.is_current(target, firmware, folder)},
        **laid,
    }


def _limits(paths: Sequence[TimedPath]) -> dict[str, Any]:
    system, engine = ([path for path in paths if path.clock == clock] for clock in (SYSTEM, ENGINE))
    return {
        "fmax_mhz": rounded_down(system[0].mhz),
        "engine_fmax_mhz": rounded_down(engine[0].mhz),
        "cpu_fmax_mhz": next((rounded_down(path.mhz) for path in system if path.block == "cpu"), None),
        "paths": [asdict(path) for path in system],
        "engine_paths": [asdict(path) for path in engine],
    }


def _two_limits(paths: Sequence[TimedPath]) -> dict[str, float]:
    return {key: _limits(paths)[key] for key in ("fmax_mhz", "engine_fmax_mhz")}


def _placed(target: Hardware) -> dict[str, Any]:
    from ..boards.xilinx import flow

    method = f"placed, not routed: {_tools()}, then our placer, and its model of the wires"
    return _limits(flow.layout(target).placed_paths()) | {"method": method}


def _routed(wanted: Hardware) -> dict[str, Any]:
    from ..boards.xilinx import flow

    target, routed = flow.close_timing(wanted)
    return _limits(routed.signoff.paths) | {
        "target": target,
        "placement": _two_limits(flow.layout(target).placed_paths()),
        "hold_slack_ns": routed.signoff.hold_ns,
        "netlist": str(routed.netlist),
        "method": f"placed and routed, not run on a board: {_tools()}, then our placer and router; timed "
        "with Project X-Ray's delays for speed grade -1, and allowances for the clocks' skew and jitter",
    }


def _tools() -> str:
    from ..boards.estimate import synthesiser

    return f"{synthesiser()}, nextpnr's packer"
