"""Puts a bitstream on a board with openFPGALoader."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

from ..errors import LiteSikeError
from ..soc.board import Board
from ..soc.boards import BOARDS
from ..soc.fabrics import SERIES7
from ..toolchain import cache, install, tools

LOAD_SECONDS = 60
FLASH_SECONDS = 600

_NO_BOARD = (
    "no board found: plug its micro-USB port (PROG on a Nexys Video, US1 on a ULX3S) in with a data cable, "
    "and check its power switch and light"
)
_DRIVER = (
    "openFPGALoader needs the USB driver WinUSB: install it with Zadig, for an Arty's interface 0 "
    "alone; a ULX3S has one interface, so give it FTDI's driver back before you use its serial port"
)
_STALLED = "the flash stalled: unplug the board, plug it in and try again; --load needs no flash"
# What its cables' drivers print when a transfer fails, after which it may go on and print "Done".
_FAILED_TRANSFER = re.compile(
    r"problem -?\d+ written|usb bulk (write|read) failed|fails? to (write|read)|write error", re.IGNORECASE
)
_ADVICE = {
    "usb_open() failed": (
        "no permission to use the board's USB device: install openFPGALoader's udev rules "
        "(99-openfpgaloader.rules), join the group plugdev, log in again and replug the board"
    ),
    "unable to claim": (
        "another program holds the board's JTAG port: close Vivado's hardware manager, or a ULX3S's terminal"
    ),
    "device not found": _NO_BOARD,
    "no device found": _NO_BOARD,
    "block protection is set": "the flash is write-protected: openFPGALoader --unprotect-flash lifts that",
    "wait: error": _STALLED,
    "verification failed": (
        "the flash does not hold what was written: try another USB cable or port; --load needs no flash"
    ),
}


def program(board: Board, bitstream: Path, flash: bool) -> None:
    """Loads `bitstream` until power-off, or with `flash` stores it for every power-up."""
    if not board.wiring.loader:
        raise LiteSikeError(f"{board.option} gives no loader=, a name from `openFPGALoader --list-boards`")
    chain = _run(board, ["--detect"], LOAD_SECONDS, _NO_BOARD)
    codes = [int(code, 16) & 0x0FFF_FFFF for code in re.findall(r"idcode +(0x[0-9a-f]+)", chain)]
    if not codes:
        raise LiteSikeError(_NO_BOARD)
    if board.chip.jtag_code not in codes:
        ours = [other.name for other in BOARDS.values() if other.chip.jtag_code in codes]
        raise LiteSikeError(
            f"the attached FPGA (JTAG code {codes[-1]:#x}) is not the {board.name}'s {board.chip.name}"
            + f": use --board {' or '.join(ours)}, whichever it is on" * bool(ours)
        )
    path = str(bitstream.absolute())
    with cache.progress("Writing the flash" if flash else "Loading the bitstream"):
        if flash:
            _run(board, ["--write-flash", "--verify", *_bridge(board), path], FLASH_SECONDS, _STALLED)
        else:
            _run(board, [path], LOAD_SECONDS, "the load stalled: unplug the board, plug it in and try again")


def _bridge(board: Board) -> list[str]:
    """A 7-series flash is reached through a bridge bitstream, which an unpacked copy cannot find."""
    if board.fabric != SERIES7 or Path(tools.find(tools.OPENFPGALOADER)).parent != install.launchers():
        return []
    package = board.part.lower().removeprefix(board.chip.name).removeprefix("i").partition("-")[0]
    name = f"spiOverJtag_{board.chip.name}{package}.bit.gz"
    return ["--bridge", str(install.unpacked() / "usr/share/openFPGALoader" / name)]


def _run(board: Board, arguments: list[str], seconds: float, on_timeout: str) -> str:
    command = [tools.find(tools.OPENFPGALOADER), "--board", str(board.wiring.loader), *arguments]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise LiteSikeError(on_timeout) from None
    output = result.stdout + result.stderr
    if sys.platform == "win32" and "unable to open ftdi device" in output.lower():
        raise LiteSikeError(f"cannot reach the board; if it is plugged in, then {_DRIVER}")
    # Some versions report a failed flash and still exit with status 0.
    for symptom, advice in _ADVICE.items():
        if symptom in output.lower():
            raise LiteSikeError(advice)
    if failed := _FAILED_TRANSFER.search(output):
        raise LiteSikeError(
            f'a USB transfer to the board failed (openFPGALoader says "{failed[0]}"), so the load failed: '
            "try another USB cable or port, without a hub"
        )
    if result.returncode:
        raise LiteSikeError(f"openFPGALoader failed with status {result.returncode}: {output.strip()[-400:]}")
    return output
