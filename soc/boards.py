"""The boards that LiteSIKE knows."""

from __future__ import annotations

from dataclasses import replace

from ..errors import LiteSikeError
from .board import FT231X, FT232R, Board, Wiring, read_board

_ARTY = Wiring("digilent_arty", alive_led="LD4", boots_from_flash="jumper JP1 is fitted")
_DIGILENT = Wiring("", alive_led="LD0", boots_from_flash="its mode jumper is on QSPI")

BOARDS = {
    board.name: board
    for board in (
        Board(
            "arty-a7-35",
            "xc7a35ticsg324-1L",
            replace(_ARTY, arguments=(("variant", "a7-35"),), loader="arty_a7_35t"),
            lut_share=0.9,
        ),
        Board(
            "arty-a7-100",
            "xc7a100tcsg324-1",
            replace(_ARTY, arguments=(("variant", "a7-100"),), loader="arty_a7_100t"),
        ),
        Board(
            "basys3",
            "xc7a35tcpg236-1",
            replace(_DIGILENT, platform="digilent_basys3", reset="user_btnc", loader="basys3"),
            lut_share=0.9,
        ),
        Board(
            "nexys-a7-100",
            "xc7a100tcsg324-1",
            replace(_DIGILENT, platform="digilent_nexys4ddr", loader="nexys_a7_100"),
        ),
        Board(
            "nexys-video",
            "xc7a200tsbg484-1",
            replace(
                _DIGILENT,
                platform="digilent_nexys_video",
                trigger="AB22",  # JA1
                loader="nexysVideo",
                serial_chip=FT232R,
            ),
        ),
        # Past these shares the part is congested: nextpnr's clocks fall, and it may never finish.
        Board(
            "ulx3s-85",
            "LFE5U-85F-6BG381C",
            Wiring(
                "radiona_ulx3s",
                (("device", "LFE5U-85F"),),
                oscillator="clk25",
                oscillator_mhz=25,
                reset="user_btn:1",  # F1
                trigger="B11",  # GP0
                # The ESP32's first firmware loads a bitstream of its own if its GPIO0 stays low. That is
                # ball F1 from v3.1 on, and L2 up to v3.0.8, where F1 is its enable. L2 is only pulled up,
                # since the later boards have another of the ESP32's pins there.
                high=("wifi_gpio0",),  # ball F1
                pulled_up=("L2",),
                loader="ulx3s",
                serial_chip=FT231X,
                alive_led="LED D0",
                boots_from_flash="",
            ),
            lut_share=0.38,
            dsp_share=0.86,
            clocks_mhz=(50, 40, 30, 25),
        ),
    )
}
DEFAULT_BOARD = "arty-a7-100"


def board_named(board: str) -> Board:
    """What `--board` names: one of ours, or a user's file."""
    if board in BOARDS:
        return BOARDS[board]
    if str(board).lower().endswith(".py"):
        return read_board(str(board))
    raise LiteSikeError(f"unknown board {board!r}; the boards are {', '.join(BOARDS)}, or a FILE.py of yours")
