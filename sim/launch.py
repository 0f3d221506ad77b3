"""Builds a simulator and its firmware, and gives the command that runs them."""

from __future__ import annotations

import json
import shlex
import struct
from fractions import Fraction
from pathlib import Path

from .. import __version__
from ..errors import LiteSikeError
from ..kernels.c.text import CALL_NOTE
from ..soc.builds import Hardware
from ..soc.clocks import LONGEST_BEAT, beat_of
from ..soc.firmware import Firmware
from ..soc.image import build_image
from ..soc.libraries import libraries
from ..soc.memory_map import banks
from ..soc.symbols import locator
from ..toolchain import cache
from ..toolchain.package import source_files
from .verilate import verilate

HERE = Path(__file__).parent
TOP = "litesike"


def command(
    hardware: Hardware,
    firmware: Firmware,
    *,
    waveform: Path | None = None,
    window: bool = False,
    with_engine: bool = True,
) -> list[str]:
    """The command line of a simulator whose stdin and stdout are the SoC's UART. Builds what is missing.

    `waveform` is a VCD file to write; `window` limits it to the cycles when the trigger pin is high.
    The program's `--help` lists the options that can be added.
    """
    if window and waveform is None:
        raise LiteSikeError("a trigger window needs a waveform file to go in")
    verilog, software = _elaborated(hardware, with_engine)
    image = build_image(hardware, software, firmware)
    memory = _memory_files(hardware, image)
    harness = {path.name: path.read_text(encoding="utf-8") for path in sorted(HERE.glob("harness/*"))}
    executable = verilate(f"the {hardware.build} SoC", TOP, verilog | harness, trace=waveform is not None)

    line = [str(executable), str(memory), "--locate", shlex.join(locator(image))]
    line += _clock_options(hardware) if with_engine else []
    line += ["--hang", str(firmware.patience)] if firmware.patience else []
    if waveform is not None:
        line += ["--waveform", str(waveform.absolute()), *(["--window"] if window else [])]
    return line


def image_of(hardware: Hardware, firmware: Firmware) -> Path:
    """The `firmware.bin` that `command` boots."""
    return build_image(hardware, _elaborated(hardware, True)[1], firmware)


def _clock_options(hardware: Hardware) -> list[str]:
    ratio = Fraction(hardware.engine_hz, hardware.clock_mhz * 10**6).limit_denominator(LONGEST_BEAT)
    engine = beat_of(ratio)
    return ["--mhz", str(hardware.clock_mhz), "--beat", f"{engine}:{engine / ratio}"]


def _elaborated(hardware: Hardware, with_engine: bool) -> tuple[dict[str, str], dict[str, str]]:
    def make(folder: Path) -> None:
        from .design import elaborate

        design = elaborate(hardware, with_engine, TOP)
        (folder / "design.json").write_text(json.dumps(design), encoding="utf-8")

    inputs: list[cache.Input] = [
        repr((__version__, hardware, with_engine)),
        libraries(),
        HERE / "design.py",
        HERE / "engine_map.py",
        HERE / "signals.py",
        *source_files("soc", "gateware"),
    ]
    folder = cache.build("design", inputs, make, f"Generating the {hardware.build} SoC")
    verilog, software = json.loads((folder / "design.json").read_text(encoding="utf-8"))
    return verilog, software


def _memory_files(hardware: Hardware, firmware: Path) -> Path:
    """The folder of files that the Verilog's `$readmemh` names, and the kernels' names for races.h."""
    headers = (path.read_text(encoding="utf-8") for path in sorted(firmware.parent.rglob("*.h")))
    kernels = "\n".join(sorted({line for text in headers for line in CALL_NOTE.findall(text)}))

    def make(folder: Path) -> None:
        (folder / "kernels.txt").write_text(kernels, encoding="utf-8")
        image = firmware.read_bytes()
        for bank in banks(hardware.ram_bytes):
            lines = (f"{word:08x}\n" for (word,) in struct.iter_unpack("<I", bank.part_of(image)))
            (folder / f"{TOP}_{bank.name}.init").write_text("".join(lines), encoding="utf-8")

    return cache.build("memory", [repr(banks(hardware.ram_bytes)), firmware, kernels], make)
