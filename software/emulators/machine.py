"""Builds a program for a processor, and gives the command that runs it."""

from __future__ import annotations

import functools
import platform
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import LiteSikeError
from ...toolchain import cache, tools
from ...toolchain.tools import Tool
from .. import processors, unit
from ..processors import Processor

PROGRAMS = Path(__file__).with_name("programs")


# QEMU's name for the instruction set, and its options.
_QEMU = {
    processors.HOST: ({"armv7l": "arm", "armv8l": "arm"}.get(platform.machine(), platform.machine()),),
    processors.RV32IM: ("riscv32", "-cpu", "rv32,a=off,c=off,f=off,d=off,zba=off,zbb=off,zbc=off,zbs=off"),
    # QEMU 7.2's user mode aborts on every M-profile core. This one is the nearest: Thumb-2 with the DSP
    # instructions, 32 single registers, and no NEON. The assembler refuses whatever else the M4 lacks.
    processors.CORTEX_M4: ("arm", "-cpu", "cortex-r5f"),
    processors.ARMV7: ("arm", "-cpu", "cortex-a15"),
    processors.AARCH64: ("aarch64", "-cpu", "cortex-a72"),
}
_BARE_METAL = (processors.RV32IM, processors.CORTEX_M4)


def program_files(*names: str) -> dict[str, str]:
    return {name: (PROGRAMS / name).read_text(encoding="utf-8") for name in names}


@dataclass(frozen=True)
class Machine:
    """A processor: this very one, or QEMU's."""

    processor: Processor
    emulated: bool

    @staticmethod
    def of(processor: Processor) -> Machine:
        """Native, if this machine can run the processor's code."""
        native = processor.is_host
        if native and processor == processors.ARMV7:
            native = re.search(r"\b(neon|asimd)\b", Path("/proc/cpuinfo").read_text()) is not None
        return Machine(processor, not native)

    def link(self, objects: Sequence[Path]) -> Path:
        """A program of `objects`, which have its main and come from `unit.compiled`, and of system.h."""
        bare = self.processor in _BARE_METAL
        files = program_files("system.h", "system.c", *["bare.S", "bare.ld"] * bare)
        files["system.c"] = "#define UNDER_QEMU\n" * self.emulated + files["system.c"]
        system = unit.compiled(self.processor, files)
        options = [*self.processor.flags]
        if self.emulated:  # all of a static program's code is at addresses that its file states
            options += ["-static", "-Wl,--gc-sections"]
            options += ["-nostartfiles", "-Tbare.ld"] * bare
        elif sys.platform == "linux":
            options.append("-Wl,-z,now")  # binding a function at its first call would count as stack

        def make(folder: Path) -> None:
            (folder / "bare.ld").write_bytes((PROGRAMS / "bare.ld").read_bytes())
            tools.run(self.processor.compiler, *options, *objects, *system, "-o", "program", cwd=folder)

        inputs = [tools.version(self.processor.compiler), *options, *files.values()]
        return cache.build("program", [*inputs, *objects], make) / "program"

    def command(self, program: Path, **plugin_options: object) -> list[str]:
        """The options are those of programs/plugin.c. Without any, a QEMU that has no plugins will do."""
        if not self.emulated:
            return [str(program)]
        name, *options = _QEMU[self.processor]
        qemu = Tool(f"qemu-{name}", ("qemu-user",))
        if not _has_plugins(tools.find(qemu)):
            if plugin_options:
                raise LiteSikeError(
                    f"{tools.find(qemu)} has no plugins to count instructions with, as no static QEMU has; "
                    "put one that does on the PATH, such as Debian 12's"
                )
            return [tools.find(qemu), *options, str(program)]
        plugin = {"file": _plugin(qemu), **plugin_options}
        settings = ",".join(f"{key}={str(value).replace(',', ',,')}" for key, value in plugin.items())
        return [tools.find(qemu), *options, "-plugin", settings, str(program)]


@functools.cache
def _has_plugins(path: str) -> bool:
    return "-plugin" in tools.run(Tool(path, ()), "-h")


@functools.cache
def _plugin(qemu: Tool) -> Path:
    # QEMU 9 refuses plugins of version 1, and earlier ones know no other.
    release = re.search(r"version (\d+)", tools.version(qemu))
    version = 1 if release and int(release[1]) < 9 else 2
    options = [*unit.C_FLAGS, f"-DPLUGIN_VERSION={version}", "-shared", "-fPIC"]
    source, header = PROGRAMS / "plugin.c", PROGRAMS / "system.h"

    def make(folder: Path) -> None:
        tools.run(tools.CC, *options, source, "-o", folder / "plugin.so")

    return cache.build("plugin", [tools.version(tools.CC), *options, source, header], make) / "plugin.so"
