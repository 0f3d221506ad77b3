"""From Verilog to a checked bitstream with open tools. The cache keeps each stage, so a build resumes."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from math import ceil, inf
from pathlib import Path

from ...errors import LiteSikeError
from ...soc.builds import Hardware
from ...soc.firmware import Firmware
from ...soc.image import build_image
from ...toolchain import cache
from ...toolchain.package import source_files
from .. import placeholder
from ..delivery import BITSTREAM, Delivery, announce
from ..design import TOP, design
from ..family import Built
from ..layout.series7 import Layout, Routed
from ..layout.series7.nextpnr import Source
from ..timing import ENGINE, SYSTEM
from . import mmcm, readback
from .chip import chip
from .configuration import fasm, frames, modes
from .configuration.cells import read_cells
from .configuration.contents import contents
from .synthesis import neutral, synthesised

FASM, CONTENTS = f"{TOP}.fasm", "contents.json"


def layout(target: Hardware) -> Layout:
    """It depends on neither the firmware nor the engine's clock, which go in afterwards."""
    part, made = chip(target.board.part), design(neutral(target))
    modes.check_pins(made.files[f"{TOP}.xdc"])
    source = synthesised(target)
    modes.check_cells(read_cells(source.netlist))
    return Layout(Source(part, source.netlist, source.xdc), target.clock_mhz, target.build, made.registers)


def route(target: Hardware) -> Routed:
    return layout(target).routed()


def close_timing(target: Hardware) -> tuple[Hardware, Routed]:
    """`target` with the highest clocks, up to its own, that pass the sign-off."""
    routed = route(target)
    while (highest := routed.signoff.highest_mhz(SYSTEM)) < target.clock_mhz:
        if not (slower := [mhz for mhz in target.board.clocks_mhz if mhz <= highest]):
            raise LiteSikeError(f"the system reaches only {highest:.1f} MHz, so no bitstream was written")
        print(f"The system reaches {highest:.1f} MHz. Going on at {max(slower)} MHz.", file=sys.stderr)
        target = replace(target, clock_mhz=max(slower))
        routed = route(target)
    engine_mhz = _clocks(target, routed.signoff.highest_mhz(ENGINE)).engine_hz / 10**6
    if faults := routed.signoff.faults(target.clock_mhz, engine_mhz):
        raise LiteSikeError(f"no bitstream was written, since {'; and '.join(faults)}")
    return replace(target, engine_mhz=engine_mhz), routed


def _clocks(target: Hardware, highest_mhz: float = inf) -> mmcm.Settings:
    """The synthesised MMCM, with the fastest engine that neither `target` nor `highest_mhz` forbids."""
    given = mmcm.settings(neutral(target))
    mhz = min((mmcm.settings(target).engine_hz + 1) / 10**6, highest_mhz)  # which was rounded to a hertz
    clocks = replace(given, engine_divide=ceil(mmcm.EIGHTHS * given.vco_mhz / mhz) / mmcm.EIGHTHS)
    if clocks.engine_hz < round(given.least_engine_mhz * 10**6):
        raise LiteSikeError(
            f"beside a system at {target.clock_mhz} MHz, the open tools cannot give the engine "
            f"{mhz:.4g} MHz: the least is {given.least_engine_mhz:.4g}"
        )
    return clocks


def assemble(target: Hardware, firmware: Firmware, routed: Routed) -> Path:
    """A folder with the BITSTREAM, which has passed its check, and its FASM and CONTENTS."""
    part, source, image = chip(target.board.part), synthesised(target), _image(target, firmware)
    divider = _clocks(target).engine_divide

    def make(folder: Path) -> None:
        with cache.progress("Writing the bitstream"):
            cells, database = read_cells(source.netlist), frames.Database(part)
            held = contents(cells, target.ram_bytes, image, divider)
            text = fasm.corrected(routed.fasm.read_text(), database, cells, read_cells(routed.netlist), held)
            (folder / CONTENTS).write_text(json.dumps(held))
            (folder / FASM).write_text(text)
            (folder / BITSTREAM).write_bytes(frames.bitstream(text, database))
        with cache.progress("Checking the bitstream against the design"):
            readback.verify(
                folder / BITSTREAM, source.netlist, source.xdc.read_text(), part.xray, part.part, held
            )

    code = [
        *source_files("boards/xilinx/configuration", "boards/xilinx/readback"),
        Path(placeholder.__file__),
    ]
    inputs: list[cache.Input] = [source.netlist.parent.name, routed.fasm, image, repr(divider), part.versions]
    return cache.build("bitstream", [*inputs, *code], make)


def _image(target: Hardware, firmware: Firmware) -> bytes:
    return build_image(target, design(neutral(target)).software, firmware).read_bytes()


def build(wanted: Hardware, firmware: Firmware, folder: Path, force: bool = False) -> Built:
    delivery = Delivery(folder, force)
    # These come first, so that a missing tool or a mistake does not wait for the router.
    chip(wanted.board.part)
    asked = _clocks(wanted).engine_hz / 10**6
    _image(wanted, firmware)
    target, routed = close_timing(wanted)
    bitstream = delivery.write((assemble(target, firmware, routed) / BITSTREAM).read_bytes())
    announce("System", wanted.clock_mhz, target.clock_mhz, routed.signoff.highest_mhz(SYSTEM))
    announce("Engine", asked, target.engine_hz / 10**6, routed.signoff.highest_mhz(ENGINE))
    return Built(bitstream, target)
