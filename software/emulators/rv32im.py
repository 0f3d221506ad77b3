"""The rv32im back end: software arithmetic in Verilator, on our SoC without its engine."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from ...sim import launch
from ...soc.builds import Hardware
from ...soc.firmware import Firmware, bare
from ...soc.image import CONSOLE_STACK
from ...soc.memory_map import BLOCK_BYTES
from ...soc.sizing import OTHER_BRAM36, RAM_STEP
from .. import program
from ..backends import BACKENDS

NAME = "rv32im"
SOFTWARE = BACKENDS[NAME]
EMULATED = program.name_of(SOFTWARE)
SECONDS = 24 * 3600.0  # for an answer. The simulator itself ends a run that hangs.
CYCLES_A_SECOND = 1.3e6  # of the simulator, roughly
CONSOLE_BYTES = 24 * 1024


def without_engine(hardware: Hardware) -> Hardware:
    """The board's SoC, with the block RAM that the engine would take given to main memory."""
    spare = int(hardware.board.budget.bram36 - OTHER_BRAM36) * BLOCK_BYTES
    return replace(hardware, ram_bytes=spare // RAM_STEP * RAM_STEP)


def command(host: program.Software, firmware: Firmware, waveform: Path | None = None) -> list[str]:
    """A scheme's library hashes in software. Only the console and a program's own C use the Keccak core."""
    assert host.soc
    stack = firmware.sources(firmware.table_bytes).stack_bytes
    facts = {"board": host.soc.board.name, "clock_hz": host.soc.clock_mhz * 10**6, "backend": NAME}
    files = {
        "platform.c": '#include "build.h"\nconst char *const platform_info = BUILD_INFO;\n',
        "stack.S": f".globl STACK_BYTES\n.set STACK_BYTES, {stack + CONSOLE_STACK}\n",
    }
    compiled = replace(bare(program.objects(host, firmware, files, **facts)), patience=firmware.patience)
    line = launch.command(host.soc, compiled, waveform=waveform, with_engine=False)
    advice = f"--backend {EMULATED} runs the same code far sooner, and counts instructions."
    print(*filter(None, (firmware.remark, advice)), sep="\n", file=sys.stderr)
    return line
