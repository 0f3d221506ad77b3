"""What the ELF file beside a firmware's image tells of its addresses."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..toolchain import tools

_AT_ONCE = 4096  # addresses on one command line


def elf_of(image: Path) -> Path:
    return image.with_suffix(".elf")


def symbols(image: Path) -> dict[str, int]:
    lines = map(str.split, tools.run(tools.RISCV_NM, "--defined-only", elf_of(image)).splitlines())
    return {name: int(address, 16) for address, _, name in lines}


def locator(image: Path) -> list[str]:
    """A command that prints `FUNCTION at FILE:LINE` for the address after it, and the same for inlinings."""
    return [tools.find(tools.RISCV_ADDR2LINE), "--pretty-print", "-f", "-i", "-e", str(elf_of(image))]


def located(image: Path, address: str) -> str:
    return tools.run(tools.RISCV_ADDR2LINE, *locator(image)[1:], address).rstrip()


def functions(image: Path, addresses: Sequence[str]) -> list[str]:
    """The innermost at each."""
    parts = (addresses[at : at + _AT_ONCE] for at in range(0, len(addresses), _AT_ONCE))
    answers = (tools.run(tools.RISCV_ADDR2LINE, "-f", "-e", elf_of(image), *part) for part in parts)
    return [name for answer in answers for name in answer.splitlines()[::2]]
