"""Describes a board of litex-boards, for `--board FILE.py`."""

from __future__ import annotations

import pkgutil
import re
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from litex_boards import platforms

from ..errors import LiteSikeError
from ..soc.board import FT231X, FT232R, FT2232, Board, Wiring
from ..soc.boards import BOARDS, DEFAULT_BOARD
from ..soc.chips import chip_of
from .family import family_of
from .wiring import platform_of, released, request, serial_pins

_LONGEST_NAME = 16  # the boot block holds it
_SERIAL_CHIPS = (FT2232, FT231X, FT232R)


def litex_board(
    name: str,
    platform: str,
    *,
    oscillator: tuple[str, float] | None = None,
    reset: str | None = None,
    serial: str | None = None,
    leds: tuple[str, ...] | None = None,
    trigger: str | None = None,
    high: tuple[str, ...] = (),
    loader: str | None = None,
    serial_chip: str = FT2232,
    configuration_volts: float = 3.3,
    **arguments: Any,
) -> Board:
    """The board of `litex_boards.platforms.PLATFORM.Platform(**arguments)`. See docs/own-board.md."""
    if not re.fullmatch(f"[a-z0-9][a-z0-9-]{{0,{_LONGEST_NAME - 1}}}", name):
        raise LiteSikeError(f"a board's name is up to {_LONGEST_NAME} of a-z, 0-9 and -, not {name!r}")
    if name in BOARDS:
        raise LiteSikeError(f"{name} is one of LiteSIKE's own boards; choose another name")
    if platform not in (known := [module.name for module in pkgutil.iter_modules(platforms.__path__)]):
        near = get_close_matches(str(platform), known, cutoff=0.5)
        raise LiteSikeError(f"litex-boards has no platform {platform!r}" + f"; try {near}" * bool(near))
    if serial_chip not in _SERIAL_CHIPS:
        raise LiteSikeError(f"serial_chip is one of {', '.join(_SERIAL_CHIPS)}, not {serial_chip!r}")
    if configuration_volts not in (1.5, 1.8, 2.5, 3.3):
        raise LiteSikeError(f"configuration_volts is 1.5, 1.8, 2.5 or 3.3, not {configuration_volts!r}")
    if isinstance(leds, str) or isinstance(high, str):
        raise LiteSikeError('leds and high are lists, such as ["user_led:0"]')

    wiring = Wiring(
        platform, tuple(arguments.items()), reset=reset, serial=serial or Wiring.serial, trigger=trigger
    )
    pins = platform_of(wiring)
    fabric = chip_of(pins.device).fabric
    clock, mhz = oscillator or (Wiring.oscillator, Wiring.oscillator_mhz)
    lacks = ""  # a default that fails matters only to a bitstream
    if not oscillator and getattr(pins, "default_clk_period", None):
        clock, mhz = pins.default_clk_name, round(1000 / pins.default_clk_period, 6)
    elif not oscillator:
        lacks = f"{platform} has no default clock: give oscillator=(NAME, MHZ)"
    if leds is None:
        found = [
            entry for entry in pins.constraint_manager.available if entry[0] in ("user_led", "user_led_n")
        ]
        leds = tuple("~" * led.endswith("_n") + f"{led}:{number}" for led, number, *_ in found[:3])
    wiring = replace(
        wiring,
        oscillator=clock,
        oscillator_mhz=mhz,
        leds=tuple(leds),
        high=tuple(high),
        loader=loader,
        serial_chip=serial_chip,
        configuration_volts=configuration_volts,
    )
    wiring = replace(wiring, lacks=_checked(pins, wiring, lacks, named_serial=bool(serial)))

    # Its shares and its clocks are those of our board with the same chip, or else of the same family.
    ours = sorted(BOARDS.values(), key=lambda b: (b.chip != chip_of(pins.device), b.name != DEFAULT_BOARD))
    board = replace(next(b for b in ours if b.fabric == fabric), name=name, part=pins.device, wiring=wiring)
    if (adopted := family_of(board).adopted(board)).clocks_mhz:
        return adopted
    lacks = f"no system clock can be made exactly from {mhz:g} MHz: give another oscillator="
    if oscillator:
        raise LiteSikeError(lacks)
    return replace(adopted, clocks_mhz=board.clocks_mhz, wiring=replace(wiring, lacks=lacks))


def _checked(platform: Any, wiring: Wiring, lacks: str, named_serial: bool) -> str:
    """Takes each pin, so that a mistake is told at the user's line. Gives what the board `lacks`."""
    if not lacks:
        request(platform, wiring.oscillator)
    released(platform, wiring)
    try:
        serial_pins(platform, wiring)
    except LiteSikeError as error:
        if named_serial:
            raise
        lacks = lacks or f"a bitstream needs serial=, and {error}"
    for resource in (*wiring.leds, *wiring.high, *["trigger"] * bool(wiring.trigger)):
        request(platform, resource.removeprefix("~"))
    try:
        used = [pin for _, pins, *_ in platform.constraint_manager.get_sig_constraints() for pin in pins]
    except (AssertionError, LookupError, ValueError):
        raise LiteSikeError(f"the board has no pin {wiring.trigger!r}") from None
    if twice := sorted({pin for pin in used if used.count(pin) > 1}):
        raise LiteSikeError(f"the package's pin {twice[0]} is given two jobs")
    return lacks
