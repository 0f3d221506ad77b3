"""The ECP5 as a `Family`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ...soc.board import Board
from ..design import TOP
from ..family import OPEN, Family
from . import flow
from .primitives import mult18x18d
from .top import lpf, top, vcos


def _adopted(board: Board) -> Board:
    """A part smaller than the ULX3S's has shorter wires, and needs its whole area for an engine."""
    clocks = tuple(mhz for mhz in board.clocks_mhz if vcos(board.wiring.oscillator_mhz, mhz))
    board = replace(board, clocks_mhz=clocks)
    if board.chip.name == "LFE5U-85F":
        return board
    return replace(board, lut_share=0.7, bram_share=0.9, dsp_share=1.0)


FAMILY = Family(
    dsp=mult18x18d,
    dsp_model=Path(__file__).with_name("mult18x18d.v"),
    soc=top,
    constraints=lambda ports, target: {f"{TOP}.lpf": lpf(ports, target.board.wiring)},
    flows={OPEN: flow.build},
    adopted=_adopted,
)
