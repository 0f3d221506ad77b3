"""Builds a simulator and its firmware, and gives the command that runs them."""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Literal

from .. import __version__, cache
from ..errors import LiteSikeError
from ..kernels.c import library
from ..soc.builds import Build
from ..soc.clocks import LONGEST_BEAT, beat_of
from ..soc.firmware import build_firmware, source_files
from ..soc.libraries import libraries
from ..soc.memory_map import banks
from ..soc.own_firmware import OwnFirmware
from .verilate import verilate

HERE = Path(__file__).parent
TOP = "litesike"


def simulator(
    build: Build,
    *,
    waveform: Path | None = None,
    window: bool = False,
    noise: Literal["host", "stuck", "biased"] = "host",
    program: Sequence[Path] | OwnFirmware = (),
    with_engine: bool = True,
) -> list[str]:
    """The command line of a simulator whose stdin and stdout are the SoC's UART. Builds what is missing.

    - `waveform` is a VCD file to write; `window` limits it to the cycles when the trigger pin is high.
    - `noise` can break the entropy source.
    - `program` is C to run in place of main.c.

    The program's `--help` lists the options that can be added.
    """
    if window and waveform is None:
        raise LiteSikeError("a trigger window needs a waveform file to go in")
    hardware, software = _elaborated(build, with_engine)
    memory = _memory_files(build, build_firmware(build, software, program))
    harness = {path.name: path.read_text(encoding="utf-8") for path in sorted(HERE.glob("harness/*"))}
    executable = verilate(f"the {build.name} SoC", TOP, hardware | harness, trace=waveform is not None)

    command = [str(executable), str(memory), "--noise", noise]
    command += _clock_options(build) if with_engine else []
    if isinstance(program, OwnFirmware):
        command += ["--hang", str(2**63)]  # it may compute for as long as it likes
    if waveform is not None:
        command += ["--waveform", str(waveform.absolute()), *(["--window"] if window else [])]
    return command


def _clock_options(build: Build) -> list[str]:
    mhz = build.board.clocks_mhz[0]
    ratio = Fraction(build.engine_hz, mhz * 10**6).limit_denominator(LONGEST_BEAT)
    engine = beat_of(ratio)
    return ["--mhz", str(mhz), "--beat", f"{engine}:{engine / ratio}"]


def _elaborated(build: Build, with_engine: bool) -> tuple[dict[str, str], dict[str, str]]:
    def make(folder: Path) -> None:
        from .design import elaborate

        design = elaborate(build, with_engine, TOP)
        (folder / "design.json").write_text(json.dumps(design), encoding="utf-8")

    inputs: list[cache.Input] = [
        repr((__version__, build, with_engine)),
        libraries(),
        HERE / "design.py",
        HERE / "engine_map.py",
        HERE / "signals.py",
        *source_files("soc", "gateware"),
    ]
    folder = cache.build("design", inputs, make, f"Generating the {build.name} SoC")
    hardware, software = json.loads((folder / "design.json").read_text(encoding="utf-8"))
    return hardware, software


def _memory_files(build: Build, firmware: Path) -> Path:
    """The folder of files that the Verilog's `$readmemh` names, and the kernels' names for races.h."""
    headers = (path.read_text(encoding="utf-8") for path in sorted(firmware.parent.rglob("*.h")))
    kernels = "\n".join(sorted({line for text in headers for line in library.CALL_NOTE.findall(text)}))

    def make(folder: Path) -> None:
        (folder / "kernels.txt").write_text(kernels, encoding="utf-8")
        image = firmware.read_bytes()
        for bank in banks(build.ram_bytes):
            lines = (f"{word:08x}\n" for (word,) in struct.iter_unpack("<I", bank.part_of(image)))
            (folder / f"{TOP}_{bank.name}.init").write_text("".join(lines), encoding="utf-8")

    return cache.build("memory", [repr(banks(build.ram_bytes)), firmware, kernels], make)
