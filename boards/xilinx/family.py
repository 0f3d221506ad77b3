"""The 7 series as a `Family`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from ...soc.board import Board
from ...soc.builds import Hardware
from ...soc.firmware import Firmware
from ..delivery import BITSTREAM, is_delivered, set_aside
from ..design import TOP
from ..family import OPEN, VIVADO, Built, Family
from . import chip, mmcm, project, vivado
from .constraints import xdc
from .top import top


def _usual(target: Hardware, folder: Path) -> str:
    """Vivado if it is here, if its bitstream has been copied here, or if only it knows the part."""
    copied = project.is_project(folder) and (folder / BITSTREAM).is_file() and not is_delivered(folder)
    return VIVADO if vivado.is_usable() or copied or not chip.is_supported(target.board.part) else OPEN


def _open_flow(target: Hardware, firmware: Firmware, folder: Path, force: bool) -> Built:
    from . import flow  # which only this command needs

    return flow.build(target, firmware, folder, force)


def _vivado_flow(target: Hardware, firmware: Firmware, folder: Path, force: bool) -> Built | None:
    set_aside(folder, force)
    target = vivado.prepare(target, firmware, folder, force)
    print(f"Project: {folder}", flush=True)
    bitstream = folder / BITSTREAM
    if not bitstream.is_file():
        if not (program := vivado.find()):
            print(
                "Vivado is not on the PATH, so there is no bitstream yet. Next, either\n"
                "  - source Vivado's settings64.sh, and run this command again; or\n"
                "  - copy the folder to a machine with Vivado, and run build.sh and then load.sh there\n"
                "    (on Windows, build.bat and load.bat, from a prompt that has run settings64.bat)."
            )
            return None
        target = vivado.build(program, target, firmware, folder)
    met = vivado.engine_mhz(folder)
    engine = f"{met:g} MHz, where {target.engine_hz / 1e6:.5g} was asked for" if met else "what `info` says"
    print(f"Timing is met with the system at {target.clock_mhz} MHz and the engine at {engine}.")
    return Built(bitstream, target)


def _adopted(board: Board) -> Board:
    vcos = mmcm.feedbacks(board.wiring.oscillator_mhz)
    clocks = tuple(mhz for mhz in board.clocks_mhz if any(vco % mhz == 0 for vco in vcos))
    return replace(board, part=re.sub("-(?=[a-zA-Z])", "", board.part), clocks_mhz=clocks)


FAMILY = Family(
    dsp=True,
    dsp_model=Path(__file__).with_name("dsp48e1.v"),
    soc=top,
    constraints=lambda ports, target: {f"{TOP}.xdc": xdc(ports, target)},
    flows={OPEN: _open_flow, VIVADO: _vivado_flow},
    usual=_usual,
    settled=vivado.settled,
    adopted=_adopted,
)
