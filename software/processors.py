"""How to compile for each processor."""

from __future__ import annotations

import platform
import struct
import sysconfig
from dataclasses import dataclass, replace

from ..soc.image import TARGET
from ..toolchain import tools
from ..toolchain.tools import Tool

# Under an operating system the code may go into a shared library, where only NIST's interface shows.
INDEPENDENT = ("-fPIC", "-fvisibility=hidden")
# One object without landing pads would switch off branch-target checks for a whole program.
_LANDING_PADS = "-mbranch-protection=bti"


@dataclass(frozen=True)
class Processor:
    compiler: Tool
    archiver: Tool
    flags: tuple[str, ...]
    word: int  # bits in a register

    def utility(self, name: str) -> Tool:
        """Another of the binutils, such as objdump."""
        return replace(self.archiver, command=self.archiver.command.removesuffix("ar") + name)

    @property
    def is_host(self) -> bool:
        """Whether its programs are made by this machine's own compiler, for this machine's own system."""
        return self.compiler == HOST.compiler


def _cross(triple: str, library: str, header: str, word: int, *flags: str) -> Processor:
    binutils = f"binutils-{triple}"
    compiler = Tool(f"{triple}-gcc", (f"gcc-{triple}", library, binutils), needs_file=header)
    return Processor(compiler, Tool(f"{triple}-ar", (binutils,)), flags, word)


def _linux(triple: str, debian: str, word: int, *flags: str) -> Processor:
    """On such a system itself, its own compiler serves."""
    # Python's own target tells the system's kind where the kernel's does not: ARMv7 can run on a 64-bit one.
    ours = str(sysconfig.get_config_var("HOST_GNU_TYPE")).split("-")
    cpu, *system = triple.split("-")
    flags += INDEPENDENT
    if ours[0].startswith(cpu) and ours[-2:] == system:
        return replace(HOST, flags=flags, word=word)
    return _cross(triple, f"libc6-dev-{debian}-cross", "libc.a", word, *flags)


_HOST_FLAGS = (*INDEPENDENT, *[_LANDING_PADS] * (platform.machine() == "aarch64"))
HOST = Processor(tools.CC, Tool("ar", ("binutils",)), _HOST_FLAGS, 8 * struct.calcsize("P"))
RV32IM = Processor(tools.RISCV_GCC, Tool("riscv64-unknown-elf-ar", tools.RISCV_NM.packages), TARGET, 32)
CORTEX_M4 = _cross(
    "arm-none-eabi",
    "libnewlib-arm-none-eabi",
    "nano.specs",
    32,
    *("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
)
ARMV7 = _linux("arm-linux-gnueabihf", "armhf", 32, "-march=armv7-a", "-mtune=cortex-a15", "-mfpu=neon")
AARCH64 = _linux("aarch64-linux-gnu", "arm64", 64, "-mtune=cortex-a72", _LANDING_PADS)
