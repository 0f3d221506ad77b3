"""From Verilog to a bitstream whose clocks the router has confirmed."""

from __future__ import annotations

from dataclasses import replace
from math import ceil
from pathlib import Path

from ...errors import LiteSikeError
from ...soc.builds import Hardware
from ...soc.firmware import Firmware
from ...soc.image import build_image
from .. import timing
from ..delivery import Delivery, announce
from ..design import TOP, design, images
from ..family import Built
from ..placeholder import placeholder
from . import configuration, nextpnr
from .nextpnr import Routed
from .top import ENGINE_OUTPUT, LEAST_DIVIDERS, divider, vco_mhz
from .yosys import synthesise

SYSTEM, ENGINE = nextpnr.CLOCKS[timing.SYSTEM], nextpnr.CLOCKS[timing.ENGINE]


def route(target: Hardware) -> Routed:
    """The result depends on neither the firmware nor the engine's clock, which go in afterwards."""
    nextpnr.version()
    files = design(target).files | images(placeholder(target.ram_bytes), target)
    pins = files.pop(f"{TOP}.lpf")
    vco = vco_mhz(target)
    aims = {timing.ENGINE: vco / LEAST_DIVIDERS[vco], timing.SYSTEM: target.clock_mhz}
    return nextpnr.route(target.name, target.board.part, synthesise(TOP, files), pins, aims)


def close_timing(target: Hardware) -> tuple[Hardware, Routed]:
    """`target` with the highest clocks, up to its own, that the router confirms."""
    routed = route(target)
    while (highest := routed.highest_mhz(SYSTEM)) < target.clock_mhz:
        if not (slower := [mhz for mhz in target.board.clocks_mhz if mhz <= highest]):
            raise LiteSikeError(
                f"the system reaches only {highest:.1f} MHz; see {routed.folder / nextpnr.LOG}"
            )
        target = replace(target, clock_mhz=max(slower))
        routed = route(target)
    if count := routed.hold_violations():
        raise LiteSikeError(f"{count} path(s) miss their hold time; see {routed.folder / nextpnr.LOG}")
    vco = vco_mhz(target)
    least = ceil(vco / routed.highest_mhz(ENGINE))
    return replace(target, engine_mhz=vco / max(_divider(target), least)), routed


def _divider(target: Hardware) -> int:
    return divider(vco_mhz(target), target.engine_hz)


def build(wanted: Hardware, firmware: Firmware, folder: Path, force: bool = False) -> Built:
    delivery = Delivery(folder, force)
    # The firmware comes first, so that a mistake in it does not wait for the router.
    build_image(wanted, design(wanted).software, firmware)
    target, routed = close_timing(wanted)
    image = build_image(target, design(target).software, firmware).read_bytes()
    text = (routed.folder / nextpnr.CONFIGURATION).read_text()
    text = configuration.with_image(text, placeholder(target.ram_bytes), image)
    text = configuration.with_divider(text, ENGINE_OUTPUT, _divider(target))
    bitstream = delivery.write(nextpnr.pack(text))
    announce("System", wanted.clock_mhz, target.clock_mhz, routed.highest_mhz(SYSTEM))
    asked, got = (vco_mhz(each) / _divider(each) for each in (wanted, target))
    announce("Engine", asked, got, routed.highest_mhz(ENGINE))
    return Built(bitstream, target)
