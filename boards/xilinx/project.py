"""Writes a Vivado project that works from any folder, on Linux or Windows."""

from __future__ import annotations

from pathlib import Path

from ...errors import LiteSikeError
from ...outputs import Folder, encoded
from ...soc.builds import Hardware
from ...soc.firmware import Firmware
from ...soc.image import build_image
from ...soc.sizing import CPU_DSPS
from ..delivery import BITSTREAM as BITSTREAM
from ..design import TOP, design, images
from . import mmcm

UTILIZATION, TIMING, POWER, FAILURE = "utilization.rpt", "timing.rpt", "power.rpt", "failure.txt"
ENGINE_HZ = "engine_hz.txt"  # the clock that the bitstream gives the engine
_SETTINGS = "settings.tcl"


def files(target: Hardware, firmware: Firmware) -> dict[str, str]:
    """The text of each file in the project, with the firmware in main memory's images."""
    made = design(target)
    project = made.files | images(build_image(target, made.software, firmware).read_bytes(), target)

    settings = {
        "top": TOP,
        "part": target.board.part,
        "device": target.board.chip.name,
        "sources": " ".join(sorted(name for name in project if name.endswith(".v"))),
        "images": " ".join(sorted(name for name in project if name.endswith(".init"))),
        "clock_mhz": target.clock_mhz,
        "vco_mhz": float(mmcm.settings(target).vco_mhz),
        "least_engine_mhz": f"{mmcm.settings(target).least_engine_mhz:g}",
        "least_dsps": target.shape.dsps,
        "most_dsps": target.shape.dsps + CPU_DSPS,
    }
    project[_SETTINGS] = "".join(f"set {name} {{{value}}}\n" for name, value in settings.items())
    for step in ("build", "load"):
        project[f"{step}.tcl"] = (Path(__file__).with_name("tcl") / f"{step}.tcl").read_text()
        command = " ".join(["vivado", *vivado_arguments(step)])
        project[f"{step}.sh"] = f'#!/bin/sh\ncd "$(dirname "$0")" && exec {command}\n'
        project[f"{step}.bat"] = f'@echo off\r\ncd /d "%~dp0"\r\ncall {command}\r\nexit /b %errorlevel%\r\n'
    return project


def vivado_arguments(step: str) -> list[str]:
    return ["-mode", "batch", "-nojournal", "-log", f"{step}.log", "-source", f"{step}.tcl"]


def write(target: Hardware, firmware: Firmware, folder: Path, force: bool = False) -> None:
    """Brings `folder` up to date. Vivado's results stay if nothing changed, and otherwise become NAME.old."""
    wanted, project = encoded(files(target, firmware)), Folder(folder, "project", force)
    # Vivado writes there too, and asks nobody. An open flow's bitstream is no obstacle.
    if not force and not is_project(folder) and Folder(folder, "bitstream").others():
        raise LiteSikeError(
            f"{folder} holds other files than a LiteSIKE project: choose an empty folder, or give --force"
        )
    project.check(wanted)
    if not _holds(folder, wanted):
        for result in (folder / name for name in (BITSTREAM, UTILIZATION, TIMING, POWER, FAILURE, ENGINE_HZ)):
            if result.exists():
                result.replace(f"{result}.old")
    project.write(wanted)


def is_project(folder: Path) -> bool:
    return (folder / _SETTINGS).exists()


def is_current(target: Hardware, firmware: Firmware, folder: Path) -> bool:
    """Whether `folder` holds the project that `write` would put there."""
    return _holds(folder, encoded(files(target, firmware)))


def _holds(folder: Path, wanted: dict[str, bytes]) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == data for name, data in wanted.items()
    )
