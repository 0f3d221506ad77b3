"""The open tools for the 7 series, and their databases of one part."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from pathlib import Path

from ...errors import LiteSikeError
from ...soc.chips import chip_of
from ...toolchain import cache, tools

_PACKAGES = ("nextpnr-himbaechel-xilinx", "prjxray", "prjxray-database")
NEXTPNR = tools.Tool("nextpnr-himbaechel-xilinx", _PACKAGES, in_testing=True)
FRAMES2BIT = tools.Tool("xc7frames2bit", _PACKAGES, in_testing=True)

# The die of each chip that the open flow has been checked on.
FABRICS = {"xc7a35t": "xc7a50t", "xc7a50t": "xc7a50t", "xc7a100t": "xc7a100t"}
_MAGIC, _FORMAT = 0x00CA7CA7, 6


@dataclass(frozen=True)
class Chip:
    part: str  # as nextpnr and Project X-Ray name it: xc7a35tcsg324-1
    fabric: str
    chipdb: Path  # nextpnr's database
    xray: Path  # Project X-Ray's folder for the family

    @property
    def versions(self) -> str:
        """Changes with either database, for cache keys."""
        return cache.digest([self.chipdb, *sorted(self.xray.glob("segbits_*.db"))])


def is_supported(part: str) -> bool:
    return chip_of(part).name in FABRICS


def chip(part: str) -> Chip:
    """Installs the tools if that is allowed and needed."""
    name = chip_of(part).name
    if name not in FABRICS:
        raise LiteSikeError(f"the open tools build for the {', '.join(FABRICS)}; the {name} needs Vivado")
    # An industrial part, such as the xc7a35ticsg324-1L, has the die and the speed of the plain one.
    package, _, grade = part.lower().removeprefix(name).removeprefix("i").partition("-")
    found = Chip(
        f"{name}{package}-{grade[:1]}",
        FABRICS[name],
        tools.shared_files(NEXTPNR) / f"nextpnr/himbaechel/xilinx/chipdb-{FABRICS[name]}.bin",
        tools.shared_files(FRAMES2BIT) / "prjxray/database/artix7",
    )
    for tool, path in ((NEXTPNR, found.chipdb), (FRAMES2BIT, found.xray / found.part / "part.yaml")):
        if not path.is_file():
            raise LiteSikeError(f"{tools.find(tool)} has no database for the {part}: {path} is missing")
    check_format(found.chipdb)
    return found


def check_format(chipdb: Path) -> None:
    """The placer and the router read this file themselves, and would misread another layout."""
    with chipdb.open("rb") as file:
        file.seek(int.from_bytes(file.read(4), "little"))  # where its first record lies
        magic, version = struct.unpack("<2I", file.read(8).ljust(8, b"\0"))
    if magic != _MAGIC:
        raise LiteSikeError(f"{chipdb} is not a chip database of nextpnr's")
    if version != _FORMAT:
        raise LiteSikeError(
            f"{chipdb} has format {version}, and this LiteSIKE reads only format {_FORMAT}, which is nextpnr "
            "0.11's: update LiteSIKE, put that nextpnr on the PATH, or use --toolchain vivado"
        )
