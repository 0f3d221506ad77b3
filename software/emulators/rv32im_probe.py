"""Calls single routines of field.h on our SoC, in Verilator."""

from __future__ import annotations

from collections.abc import Sequence

from ...sim import launch
from ...soc.builds import Hardware
from ...soc.firmware import bare
from ...toolchain.package import FIRMWARE
from .. import unit
from ..arithmetic import Arithmetic
from ..processors import RV32IM
from .machine import program_files
from .probe import Probe, ProbeCall

_TIMED = ("fp_mul", "fp_sqr", "fp2_mul", "fp2_sqr", "fp_add", "fp_sub")


class SocProbe(Probe):
    def __init__(self, hardware: Hardware, p: int, arithmetic: Arithmetic) -> None:
        super().__init__(RV32IM, p, arithmetic)
        platform = {"platform.h": (FIRMWARE / "platform.h").read_text(encoding="utf-8")}
        self._hardware = hardware
        self._objects += unit.compiled(RV32IM, program_files("soc.c", "system.h") | platform)

    def _command(self) -> list[str]:
        return launch.command(self._hardware, bare(self._objects), with_engine=False)

    def cycles(self, calls: Sequence[ProbeCall]) -> list[int]:
        """Of each call once the caches are warm, with the loop around it and any lines that it evicts."""
        command = self._command()
        fewer, more = (self._ask(command, calls, repeats) for repeats in (2, 3))
        return [after - before for (before, _), (after, _) in zip(fewer, more, strict=True)]

    def routine_cycles(self) -> dict[str, int]:
        return dict(zip(_TIMED, self.cycles(list(map(ProbeCall.blank, _TIMED))), strict=True))
