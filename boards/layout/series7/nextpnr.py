"""Runs nextpnr, which packs the design, and later checks our layout and writes the FASM."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ....toolchain import cache, tools
from ...xilinx.chip import NEXTPNR, Chip

_SCRIPTS = Path(__file__).with_name("in_nextpnr")
PACKED, ROUTED, FASM, LOG = "packed.json", "routed.json", "routed.fasm", "nextpnr.log"


@dataclass(frozen=True)
class Source:
    """A design as nextpnr reads it."""

    chip: Chip
    netlist: Path
    xdc: Path

    def _run(self, kind: str, script: str, label: str, *options: str, layout: Path | None = None) -> Path:
        chip = self.chip
        options = ("--device", chip.part, "-q", "-l", LOG, *options)

        def make(folder: Path) -> None:
            if layout:
                shutil.copy(layout, folder)
            files = "--chipdb", chip.chipdb, "--json", self.netlist.absolute(), "--run", _SCRIPTS / script
            tools.run(NEXTPNR, *options, *files, "-o", f"xdc={self.xdc.absolute()}", cwd=folder)
            if layout:
                (folder / layout.name).unlink()

        inputs: list[cache.Input] = [tools.version(NEXTPNR), chip.versions, self.netlist, self.xdc, *options]
        return cache.build(kind, [*inputs, _SCRIPTS / script, layout or ""], make, label)

    def pack(self, label: str) -> Path:
        return self._run("packed", "pack.py", label, "--write", PACKED) / PACKED

    def write(self, layout: Path, label: str) -> Path:
        """The folder with ROUTED and FASM. We time the design ourselves, and ignore nextpnr's clocks."""
        untimed = "--no-tmdriv", "--ignore-loops", "--timing-allow-fail", "--no-print-critical-path-source"
        files = "--write", ROUTED, "-o", f"fasm={FASM}"
        options = "--placer-heap-no-ctrl-set", "--router", "router1", "--threads", "1", *untimed, *files
        return self._run("routed", "bind.py", label, *options, layout=layout)


def tile_prefixes(chip: Chip, database: bytes, tiles: Sequence[str]) -> list[str]:
    """What nextpnr puts before the name of each of those tiles, if it is given that database."""
    script = _SCRIPTS / "tiles.py"

    def make(folder: Path) -> None:
        with cache.scratch() as scratch:
            (scratch / "chipdb.bin").write_bytes(database)
            files = "--chipdb", scratch / "chipdb.bin", "--run", script
            tools.run(NEXTPNR, "--device", chip.part, "-q", *files, cwd=folder)

    folder = cache.build("tiles", [tools.version(NEXTPNR), database, script], make)
    names = json.loads((folder / "tiles.json").read_bytes())
    prefixes = {name[name.rindex("X") :]: name[: name.rindex("X")] for name in names}
    return [prefixes[tile] for tile in tiles]
