"""Build a board's bitstream, and load it.

It takes Vivado if that is on the PATH, and otherwise open tools, which ./run installs. With
--toolchain vivado and no Vivado it writes the project alone, which builds on any machine that has it.
A bitstream that is up to date is never built again. After --load or --flash, the board runs its self-test.

examples:
  litesike build --board arty-a7-100 --load
  litesike build --board arty-a7-35 --fit SIKEp434 --flash
  litesike build --board arty-a7-35 --clock 80 --toolchain vivado
  litesike build --board ulx3s-85 --fit SIKEp434 --load
"""

from __future__ import annotations

import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..boards.family import OPEN, TOOLCHAINS, family_of
from ..drivers.console import Console
from ..drivers.device import Device
from ..drivers.errors import LinkError
from ..drivers.serial_link import SerialLink
from ..errors import LiteSikeError, UsageError
from ..schemes import options
from ..schemes.options import Arguments, flag, option
from ..soc.board import Board
from ..soc.boards import BOARDS
from ..soc.builds import CLOCKS_MHZ, Hardware
from ..soc.firmware import Firmware

# Time enough to start from flash: a 100T reads the open flow's 31 Mbit at its slowest rate, about 3 Mbit/s.
_ANSWER_SECONDS = 30
_GLANCE_SECONDS = 1.5

# The options that name a bitstream and its project.
BITSTREAM = (
    *options.HARDWARE,
    *options.CHOICES,
    option(
        "--clock",
        "a lower system clock, for a build that misses timing: %(choices)s",
        type=int,
        default=CLOCKS_MHZ[0],
        choices=sorted({mhz for board in BOARDS.values() for mhz in board.clocks_mhz}, reverse=True),
        metavar="MHZ",
    ),
    *options.ENGINE_CLOCK,
    flag("--no-rings", "leave out the entropy source; keys then need a seed"),
    option("--project", "the project's folder (default: build/NAME)", type=Path, metavar="FOLDER"),
    option("--toolchain", "what places and routes it", choices=TOOLCHAINS),
)
NAME = "build"
OPTIONS = (
    *BITSTREAM,
    flag("--load", "load the bitstream, until the next power-off"),
    flag("--flash", "store the bitstream in the board's flash"),
    option("--port", "the board's serial port, for its self-test (default: auto)"),
    options.FORCE,
)


def chosen(args: Arguments) -> tuple[Hardware, Firmware, Path]:
    """The hardware, the firmware that it boots, and their folder."""
    asked = options.target(args, port=None)
    target = replace(asked.device.hardware, clock_mhz=args.clock, rings=not args.no_rings)
    firmware, folder = asked.wanted()(target), args.project or Path("build", target.name)
    board, family = target.board, family_of(target.board)
    if args.toolchain and args.toolchain not in family.flows:
        raise UsageError(f"the {board.name}'s {board.chip.name} is built with --toolchain {OPEN} alone")
    return target if args.toolchain == OPEN else family.settled(target, firmware, folder), firmware, folder


def run(args: Arguments) -> int:
    from ..boards import loader

    if args.port and not (args.load or args.flash):
        raise UsageError("--port is for the self-test after --load or --flash, so give one of those")
    target, firmware, folder = chosen(args)
    board, family = target.board, family_of(target.board)
    flow = family.flows[args.toolchain or family.usual(target, folder)]
    if not (built := flow(target, firmware, folder, args.force)):
        if args.load or args.flash:
            raise LiteSikeError("nothing was loaded: the bitstream needs Vivado")
        return 0
    print(f"Bitstream: {built.bitstream}", flush=True)
    if (args.load or args.flash) and not args.force:
        _spare_key(board, args.port)
    if args.flash:
        loader.program(board, built.bitstream, flash=True)
        proviso = board.wiring.boots_from_flash and f", while {board.wiring.boots_from_flash}"
        print(f"Stored in the flash. The board starts from it at every power-up{proviso}.", flush=True)
    if args.load:
        loader.program(board, built.bitstream, flash=False)
        sign = f" {board.wiring.alive_led} should blink." * bool(board.wiring.leds)
        print(f"Loaded.{sign}", flush=True)
    if args.load or args.flash:
        _test(built.target, args.port, from_flash=not args.load)
    return 0


def _spare_key(board: Board, port: str | None) -> None:
    """A board whose console does not answer at once is taken to have none."""
    with suppress(LinkError):
        named = Device(board=board.option, port=port or "auto").device()
        with Console(SerialLink(named), _GLANCE_SECONDS) as console:
            console.require_no_key("a new bitstream")


def _test(target: Hardware, port: str | None, from_flash: bool) -> None:
    """A board whose port cannot be found is no failure, unless the port was named."""
    board = target.board
    device = Device.holding(target, port or "auto")
    try:
        link = SerialLink(device.device())
    except LinkError as error:
        if port:
            raise LiteSikeError(f"the self-test was not run: {error}") from error
        print(f"Self-test: not run, since {error}. Give --port to name the board's serial port.")
        return
    try:
        with Console(link, _ANSWER_SECONDS) as console:
            device.behind(console)
            passed = ", ".join(console.request("selftest")) if console.sets else "the console; it has no set"
    except LiteSikeError as error:
        proviso = from_flash and isinstance(error, LinkError) and board.wiring.boots_from_flash
        advice = f". The board starts from its flash only while {proviso}" if proviso else ""
        raise LiteSikeError(f"the self-test failed: {error}{advice}") from error
    named = board.file and f" --board {shlex.quote(board.file)}"
    print(f"Self-test: passed ({passed}). Next: litesike demo{named} --port {port or 'auto'}")
