"""Calls single routines of field.h on our SoC, in Verilator."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...sim import launch
from ...soc.builds import Hardware
from ...soc.firmware import bare
from ...toolchain import cache, tools
from ...toolchain.package import FIRMWARE
from .. import unit
from ..arithmetic import Arithmetic
from ..processors import RV32IM
from .machine import Machine, program_files
from .probe import Probe, ProbeCall

_TIMED = ("fp_mul", "fp_sqr", "fp2_mul", "fp2_sqr", "fp_add", "fp_sub")


@dataclass(frozen=True)
class _Soc(Machine):
    hardware: Hardware

    def link(self, objects: Sequence[Path]) -> Path:
        """One object, which the simulator links with the runtime."""
        platform = {"platform.h": (FIRMWARE / "platform.h").read_text(encoding="utf-8")}
        inputs = [*objects, *unit.compiled(RV32IM, program_files("soc.c", "system.h") | platform)]
        flags = [flag for flag in RV32IM.flags if not flag.startswith("--specs")]

        def make(folder: Path) -> None:
            tools.run(RV32IM.compiler, *flags, "-nostdlib", "-r", *inputs, "-o", folder / "probe.o")

        return cache.build("program", inputs, make) / "probe.o"

    def command(self, program: Path, **plugin_options: object) -> list[str]:
        return launch.command(self.hardware, bare([program]), with_engine=False)


class SocProbe(Probe):
    def __init__(self, hardware: Hardware, p: int, arithmetic: Arithmetic) -> None:
        super().__init__(_Soc(RV32IM, False, hardware), p, arithmetic)

    def cycles(self, calls: Sequence[ProbeCall]) -> list[int]:
        """Of each call once the caches are warm, with the loop around it and any lines that it evicts."""
        command = self.machine.command(self._program)
        fewer, more = (self._ask(command, calls, repeats) for repeats in (2, 3))
        return [after - before for (before, _), (after, _) in zip(fewer, more, strict=True)]

    def routine_cycles(self) -> dict[str, int]:
        return dict(zip(_TIMED, self.cycles(list(map(ProbeCall.blank, _TIMED))), strict=True))
