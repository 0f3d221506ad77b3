"""What LiteSIKE knows of a board, and reading that from a user's file."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..errors import LiteSikeError
from ..kernels.source import read_python, run_python
from .chips import Chip, chip_of
from .fabrics import LANES_CHIP, Fabric
from .sizing import Budget

FT2232, FT231X, FT232R = "FT2232", "FT231X", "FT232R"


@dataclass(frozen=True)
class Wiring:
    """Where the SoC's pins are. Each is a resource of the platform, as `NAME` or `NAME:NUMBER`."""

    platform: str  # a module in litex_boards.platforms
    arguments: tuple[tuple[str, Any], ...] = ()  # for its Platform
    oscillator: str = "clk100"
    oscillator_mhz: float = 100
    reset: str | None = "~cpu_reset"  # a button; with ~ if it is low while pressed
    serial: str = "serial"
    leds: tuple[str, ...] = ("user_led:0", "user_led:1", "user_led:2")  # alive, busy and error
    trigger: str | None = "pmoda:0"  # a 3.3 V pin of a connector, or of the package
    high: tuple[str, ...] = ()  # outputs that the board needs held high
    pulled_up: tuple[str, ...] = ()  # balls of an ECP5 that must not have an unused pin's pull-down
    configuration_volts: float = 3.3  # of a 7-series chip's bank 0
    loader: str | None = None  # openFPGALoader's name for the board
    serial_chip: str = FT2232
    lacks: str = ""  # why it can have no bitstream. A core and a simulation need no pins.
    # For what `build` says at its end.
    alive_led: str = "The first LED"
    boots_from_flash: str = "it is set to boot from there"


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    wiring: Wiring
    lut_share: float = 0.78  # what a build may fill, and still leave room to route
    bram_share: float = 0.9
    dsp_share: float = 1.0
    # The system's clocks that its PLL makes exactly from the oscillator. The first is the default.
    clocks_mhz: tuple[int, ...] = (100, 90, 80, 75, 70, 60, 50, 25, 10)
    file: str = field(default="", repr=False)  # that a user described it in

    @property
    def option(self) -> str:
        """What `--board` calls it."""
        return self.file or self.name

    @property
    def chip(self) -> Chip:
        return chip_of(self.part)

    @property
    def fabric(self) -> Fabric:
        return self.chip.fabric

    @property
    def luts(self) -> int:
        return self.chip.luts

    @property
    def dsps(self) -> int:
        return self.chip.dsps

    @property
    def bram36(self) -> int:
        return self.chip.bram36

    @property
    def budget(self) -> Budget:
        dsps = int(self.dsps * self.dsp_share)
        lanes = max(self.fabric.most_lanes, self.fabric.most_lanes * self.luts // LANES_CHIP)
        return Budget(self.luts * self.lut_share, dsps, self.bram36 * self.bram_share, self.fabric, lanes)


def read_board(path: str) -> Board:
    """Runs the file, and gives the one board that it describes."""
    return _described(path, read_python(path, "board"))


@cache
def _described(path: str, _: bytes) -> Board:
    if not isinstance(board := vars(run_python(path, "board")).get("BOARD"), Board):
        raise LiteSikeError(f"{path} describes no board: it must say BOARD = litex_board(...)")
    return replace(board, file=path)
