"""Runs Vivado on a project, and reads its reports."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import LiteSikeError
from ...soc.builds import Hardware
from ...soc.firmware import Firmware
from ...toolchain import cache
from . import project

_MISSED = "missed.txt"  # the system clocks that this design has missed
_SYSTEM_TOO_FAST = "missed timing: the system's setup slack"  # the one miss that a lower system clock mends
_LICENCE = (
    "Vivado found no licence. From 2026.1 on, even the free edition needs a licence file: get one from AMD's "
    "licensing site, and load it in the licence manager, `vlm`, or name it in XILINXD_LICENSE_FILE"
)


@dataclass(frozen=True)
class Results:
    """Vivado's figures after place-and-route."""

    lut: int
    ff: int
    dsp: int
    bram36: float
    setup_slack_ns: float
    hold_slack_ns: float
    pulse_width_slack_ns: float
    engine_mhz: float | None  # of the bitstream, if there is one


def find() -> str | None:
    """Vivado on the PATH, or under the folder that its own settings script or LiteX's variable names."""
    roots = filter(None, map(os.environ.get, ("XILINX_VIVADO", "LITEX_ENV_VIVADO")))
    folders = [os.environ.get("PATH", os.defpath), *(os.path.join(root, "bin") for root in roots)]
    found = shutil.which("vivado", path=os.pathsep.join(folders))
    if found and os.name != "nt" and _for_windows(Path(found).parent):
        raise LiteSikeError(
            f"{found} belongs to a Vivado for Windows, which WSL has on its PATH but cannot run. The "
            "project is written: run its build.bat from a Windows prompt, and then this command again; or "
            "install Vivado for Linux inside WSL"
        )
    return found


def is_usable() -> bool:
    try:
        return find() is not None
    except LiteSikeError:
        return False


def _for_windows(programs: Path) -> bool:
    return (programs / "vivado.bat").exists() and not (programs / "unwrapped" / "lnx64.o").exists()


def _slower(target: Hardware) -> Hardware | None:
    lower = [mhz for mhz in target.board.clocks_mhz if mhz < target.clock_mhz]
    return replace(target, clock_mhz=max(lower)) if lower else None


def settled(target: Hardware, firmware: Firmware, folder: Path) -> Hardware:
    """`target` at the lower clock that `build` went on to in `folder`, unless the design has changed."""
    missed, found = (folder / _MISSED).read_text().split() if (folder / _MISSED).is_file() else [], target
    while str(found.clock_mhz) in missed and (slower := _slower(found)):
        found = slower
    return found if found != target and project.is_current(found, firmware, folder) else target


def build(vivado: str, target: Hardware, firmware: Firmware, folder: Path) -> Hardware:
    """Makes the bitstream in `folder`, at the highest system clock up to `target`'s that meets timing."""
    while cause := _run(vivado, folder):
        if not (cause.startswith(_SYSTEM_TOO_FAST) and (slower := _slower(target))):
            raise LiteSikeError(f"{cause}; see {folder / 'build.log'}")
        print(f"At {target.clock_mhz} MHz it {cause}. Going on at {slower.clock_mhz} MHz.", flush=True)
        project.write(slower, firmware, folder)
        with (folder / _MISSED).open("a") as missed:
            print(target.clock_mhz, file=missed)
        target = slower
    return target


def prepare(target: Hardware, firmware: Firmware, folder: Path, force: bool = False) -> Hardware:
    """Writes the project, at the clock that it has settled on. A new design starts from its own again."""
    target = settled(target, firmware, folder)
    if not project.is_current(target, firmware, folder):
        project.write(target, firmware, folder, force)
        (folder / _MISSED).unlink(missing_ok=True)
    return target


def _run(vivado: str, folder: Path) -> str | None:
    """Why there is no bitstream, if there is none."""
    (failure := folder / project.FAILURE).unlink(missing_ok=True)
    with cache.progress(f"Running Vivado (its log is {folder / 'build.log'})"):
        result = subprocess.run(
            [os.path.abspath(vivado), *project.vivado_arguments("build")],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
    if not result.returncode and (folder / project.BITSTREAM).is_file():
        return None
    if failure.is_file():
        return failure.read_text().strip()
    lines = result.stdout.splitlines()
    errors = [line for line in lines if line.startswith("ERROR")] or lines[-1:] or ["it printed nothing"]
    if re.search("(?i)licen[cs]e", errors[0]):
        return f"{_LICENCE} ({errors[0]})"
    return f"Vivado ended with status {result.returncode} and no bitstream: {errors[0]}"


def engine_mhz(folder: Path) -> float | None:
    """The engine's clock in the folder's bitstream, which may be lower than the one asked for."""
    if not (folder / project.ENGINE_HZ).is_file():
        return None
    try:
        return round(int((folder / project.ENGINE_HZ).read_text()) / 1e6, 2)
    except ValueError:
        raise LiteSikeError(f"{folder / project.ENGINE_HZ} is not the file that build.tcl wrote") from None


def results(folder: Path) -> Results | None:
    """The figures in the project's reports, if Vivado has written them."""
    if not all((folder / name).is_file() for name in (project.UTILIZATION, project.TIMING)):
        return None

    def read(name: str, pattern: str) -> tuple[float, ...]:
        if match := re.search(pattern, (folder / name).read_text(errors="replace"), flags=re.M):
            return tuple(map(float, match.groups()))
        raise LiteSikeError(f"{folder / name} is cut short, or is not a report of Vivado's")

    rows = "Slice LUTs", "Slice Registers", "DSPs", "Block RAM Tile"
    lut, ff, dsp, bram36 = (read(project.UTILIZATION, rf"^\| {row}\*? *\| *([\d.]+) \|")[0] for row in rows)
    # Under the headings and their rule, each worst slack comes before its total and two counts.
    slacks = read(project.TIMING, r"WNS\(ns\).*\n[ -]+\n" + 3 * r" *(-?[\d.]+) +\S+ +\d+ +\d+")
    return Results(int(lut), int(ff), int(dsp), bram36, slacks[0], slacks[1], slacks[2], engine_mhz(folder))
