"""The SoC on a board's pins, whichever its family."""

from __future__ import annotations

import ast
import inspect
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from litex.build.generic_platform import ConstraintError, IOStandard, Misc, Pins, Subsignal
from litex.soc.cores.uart import RS232PHY
from migen import C

from ..errors import LiteSikeError
from ..gateware.fp_alu.tiles import VendorDsp
from ..soc.board import Wiring
from ..soc.builds import Hardware
from ..soc.core import LiteSikeSoC

BAUD = 115_200


def platform_of(wiring: Wiring) -> Any:
    module = import_module(f"litex_boards.platforms.{wiring.platform}")
    try:
        platform = module.Platform(**dict(wiring.arguments))
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise LiteSikeError(
            _wrong_argument(module.Platform, wiring) or f"{wiring.platform}: {error!r}"
        ) from None
    if wiring.trigger:
        platform.add_extension([("trigger", 0, Pins(wiring.trigger), IOStandard("LVCMOS33"))])
    for number, ball in enumerate(wiring.pulled_up):
        platform.add_extension(
            [("pulled_up", number, Pins(ball), IOStandard("LVCMOS33"), Misc("PULLMODE=UP"))]
        )
        platform.request("pulled_up", number)  # an input that nothing reads
    return platform


def _wrong_argument(platform: Any, wiring: Wiring) -> str | None:
    """A platform has its variants only in its source: as the keys that it looks one up in, or in a test."""
    names, choices = [*inspect.signature(platform).parameters], defaultdict[str, list[object]](list)
    for node in ast.walk(ast.parse(inspect.getsource(platform))):
        match node:
            case (
                ast.Subscript(value=ast.Dict(keys=items), slice=ast.Name(id=name))
                | ast.Compare(
                    left=ast.Name(id=name), comparators=[ast.List(elts=items) | ast.Tuple(elts=items)]
                )
            ):
                choices[name] += [item.value for item in items if isinstance(item, ast.Constant)]
    for name, value in wiring.arguments:
        if name not in names:
            return f"{wiring.platform} takes no {name}=; it takes {', '.join(names)}"
        if choices[name] and value not in choices[name]:
            known = ", ".join(map(repr, dict.fromkeys(choices[name])))
            return f"{wiring.platform} has no {name} {value!r}; it has {known}"
    return None


def request(platform: Any, resource: str) -> Any:
    """litex-boards has put `_n` after the names of some active-low pins, so either spelling finds one."""
    name, _, number = resource.partition(":")
    for spelling in (name, f"{name}_n", name.removesuffix("_n")):
        with suppress(ConstraintError, ValueError):
            return platform.request(spelling, int(number) if number else None)
    free = dict.fromkeys(name for name, *_ in platform.constraint_manager.available)
    raise LiteSikeError(f"the board has no {resource!r} that is free; it has {', '.join(free)}")


def released(platform: Any, wiring: Wiring) -> Any:
    """High unless the reset button is down."""
    if not wiring.reset:
        return C(1)
    pin = request(platform, wiring.reset.removeprefix("~"))
    return pin if wiring.reset.startswith("~") else ~pin


def is_reset(wiring: Wiring, resource: str, number: int) -> bool:
    name, _, wanted = (wiring.reset or "").removeprefix("~").partition(":")
    return name.removesuffix("_n") == resource.removesuffix("_n") and wanted in ("", str(number))


def serial_pins(platform: Any, wiring: Wiring) -> Any:
    """The port's tx and rx alone, which leaves any handshake's pins unused."""
    name, _, number = wiring.serial.partition(":")
    free = platform.constraint_manager.available
    for index, (resource, its, *parts) in enumerate(free):
        if resource == name and number in ("", str(its)):
            kept = [part for part in parts if not isinstance(part, Subsignal) or part.name in ("tx", "rx")]
            if sum(isinstance(part, Subsignal) for part in kept) != 2:
                raise LiteSikeError(f"{wiring.serial!r} is not a serial port: it lacks a tx or an rx")
            free[index] = (resource, its, *kept)
    return request(platform, wiring.serial)


def wired(
    target: Hardware, clocks: Callable[[Any, Hardware], Any], rings: Callable[[], Any], dsp: VendorDsp
) -> LiteSikeSoC:
    """The whole design, with its platform as `platform`, from a family's parts."""
    wiring, clock_hz = target.board.wiring, target.clock_mhz * 1_000_000
    if wiring.lacks:
        raise LiteSikeError(f"{target.board.option}: {wiring.lacks}")
    platform = platform_of(wiring)
    soc = LiteSikeSoC(
        platform,
        target,
        crg=clocks(platform, target),
        phy=RS232PHY(serial_pins(platform, wiring), clock_hz, BAUD),
        noise=rings() if target.rings else None,
        vendor_dsp=dsp,
    )
    for led, light in zip(wiring.leds, (soc.alive, soc.busy, soc.error), strict=False):
        soc.comb += request(platform, led.removeprefix("~")).eq(~light if led.startswith("~") else light)
    if wiring.trigger:
        soc.comb += platform.request("trigger").eq(soc.trigger)
    soc.comb += [request(platform, pin).eq(1) for pin in wiring.high]
    return soc
