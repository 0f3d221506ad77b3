"""What a family of FPGAs gives the rest of LiteSIKE. Each has a folder here, with its record in family.py."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..soc.board import Board
from ..soc.builds import Hardware
from ..soc.firmware import Firmware

if TYPE_CHECKING:
    from ..gateware.fp_alu.tiles import VendorDsp
    from ..soc.core import LiteSikeSoC

TOOLCHAINS = OPEN, VIVADO = "open", "vivado"


@dataclass(frozen=True)
class Built:
    """How a flow ended. `target` has the clocks that it met, which may be lower than those asked for."""

    bitstream: Path
    target: Hardware


# Brings a project's folder up to date. Gives None, with advice printed, if the vendor's tool is missing.
# The last argument is `--force`.
Flow = Callable[[Hardware, Firmware, Path, bool], Built | None]


@dataclass(frozen=True)
class Family:
    dsp: VendorDsp  # the multiplier's primitive,
    dsp_model: Path  # and Verilog that stands in for it in a simulation
    soc: Callable[[Hardware], LiteSikeSoC]  # with its pins, PLL, entropy rings and multiplier primitive
    # The files that constrain it, by name, from LiteX's resolved ports.
    constraints: Callable[[Sequence[Any], Hardware], dict[str, str]]
    flows: Mapping[str, Flow]  # by toolchain
    # A user's board, with the clocks that its oscillator allows, and its part as the tools name it.
    adopted: Callable[[Board], Board]
    # The toolchain for a target and its folder, where none is named.
    usual: Callable[[Hardware, Path], str] = lambda target, _: OPEN
    # The target at the clocks that Vivado's flow has already gone on to in that folder.
    settled: Callable[[Hardware, Firmware, Path], Hardware] = lambda target, *_: target


def family_of(board: Board) -> Family:
    return import_module(f"{__package__}.{board.fabric.name}.family").FAMILY
