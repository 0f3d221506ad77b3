"""An ECP5's tiles, wires and switches, from Project Trellis's database."""

from __future__ import annotations

import json
import re
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ....toolchain import cache as files
from .. import router
from ..programs import Numbers
from ..router import Metal, Pip, TileType, Traffic

_LOGIC, _WANTED = "PLC2", re.compile("PLC2|V?CIB|.*EBR|.*DSP|.*PI[CO]")
_WIRE = re.compile(r"(?:([NS]\d+)?([EW]\d+)?_)?(.+)")
_UNWANTED = re.compile(r"^([GLR]|\d\dK)_|TEST")  # the clocks' networks, above all
_SPAN = re.compile(r"([HV])0(\d)([A-Z])")
# nextpnr's margin on Trellis's delays; the loads expected on a wire; and picoseconds for any other switch.
_MARGIN, _LOADS, _OTHER = 1.1, 2, 50
_LEAST = 20  # so that the router spends no wire for nothing
_MISSING = 10**6  # the ohms of a wire that would lie off the chip


class Wire(NamedTuple):
    """So many columns and rows from a tile."""

    x: int
    y: int
    name: str


class Tile(NamedTuple):
    x: int
    y: int
    kind: str


class Kind(NamedTuple):
    wires: dict[Wire, int]
    pips: list[tuple[Wire, Wire]]  # from and to


class Database:
    def __init__(self, folder: Path, part: str) -> None:
        """`part` is such as LFE5U-85F."""
        self._folder, self._grid = folder, folder / part / "tilegrid.json"
        found = [
            re.search(r"R(\d+)C(\d+).*:(\w+)", name) for name in sorted(json.loads(self._grid.read_bytes()))
        ]
        tiles = [Tile(int(named[2]), int(named[1]), named[3]) for named in found if named]
        self.width, self.height = 1 + max(tile.x for tile in tiles), 1 + max(tile.y for tile in tiles)
        self.tiles = sorted(tile for tile in tiles if _WANTED.match(tile.kind))
        self.logic = {tile[:2]: number for number, tile in enumerate(self.tiles) if tile.kind == _LOGIC}
        self.kind = cache(self._read)

    def _read(self, kind: str) -> Kind:
        pips, sink = [], None
        for first, *rest in filter(
            None, map(str.split, (self._folder / "tiledata" / kind / "bits.db").open())
        ):
            if first.startswith("."):
                sink = rest[0] if first == ".mux" else None
                pips += [(rest[1], rest[0])] if first == ".fixed_conn" else []
            elif sink and not first.startswith("#"):
                pips.append((first, sink))
        known = [(a, b) for ends in pips for a, b in [map(_wire, ends)] if a and b]
        return Kind({wire: n for n, wire in enumerate(dict.fromkeys(w for pip in known for w in pip))}, known)

    @cached_property
    def _block_pins(self) -> dict[Wire, tuple[int, int]]:
        return {
            Wire(tile.x + wire.x, tile.y + wire.y, wire.name): (number, index)
            for number, tile in enumerate(self.tiles)
            if not tile.kind.startswith((_LOGIC, "CIB"))
            for wire, index in self.kind(tile.kind).wires.items()
            if wire.name.endswith(("_EBR", "_MULT18", "_PIO"))
        }

    def find(self, wire: Wire) -> tuple[int, int]:
        """The router's tile and wire for a cell's pin, which lies so far from the chip's corner."""
        if (tile := self.logic.get(wire[:2])) is None:
            return self._block_pins[wire]
        return tile, self.kind(_LOGIC).wires[Wire(0, 0, wire.name)]

    def fabric(self) -> Path:
        """The file that describes all of it to the router."""

        def make(folder: Path) -> None:
            (folder / "fabric").write_bytes(self._numbers().values)

        return (
            files.build("fabric", [self._grid, Path(__file__)], make, "Reading the chip's wires") / "fabric"
        )

    def _numbers(self) -> Numbers:
        kinds = {name: number for number, name in enumerate(sorted({tile.kind for tile in self.tiles}))}
        timing = json.loads((self._folder / "timing/speed_6/interconnect.json").read_bytes())
        delays = {name: int(_MARGIN * x["delay"][2] + _LOADS * x["fanout"][2]) for name, x in timing.items()}

        def tile_type(name: str) -> TileType:
            wires, pips = self.kind(name)
            times = (
                0 if "FC" in a.name[:2] + b.name[:2] else _LEAST + delays.get(_class(a, b), _OTHER)
                for a, b in pips
            )
            switches = [
                Pip(wires[a], wires[b], Traffic.DATA, True, ps, 0, 0, 0)
                for (a, b), ps in zip(pips, times, strict=True)
            ]
            return TileType(
                len(wires) > 0 and (name == _LOGIC or "CIB" in name), len(wires), switches, [], []
            )

        tiles, joins, missing, nodes = [], list[int](), [], dict[tuple[int, int, str], int]()
        for x, y, kind in self.tiles:
            tiles.append(router.Tile(kinds[kind], x, y, len(joins)))
            for across, down, name in self.kind(kind).wires:
                if not (0 <= x + across < self.width and 0 <= y + down < self.height):
                    missing.append(Metal(len(joins), 0, _MISSING))
                joins.append(nodes.setdefault((x + across, y + down, name), len(joins)))
        return router.fabric([tile_type(name) for name in kinds], tiles, joins, missing)


def _wire(name: str) -> Wire | None:
    if not (found := _WIRE.fullmatch(name)) or _UNWANTED.search(name):
        return None
    down, across = (
        int(part[1:]) * (-1 if part[0] in "NW" else 1) if part else 0 for part in found.group(1, 2)
    )
    return Wire(across, down, found[3])


def _class(source: Wire, sink: Wire) -> str:
    """Trellis's name for the timing of a switch."""
    if source.name.endswith("_SLICE") or sink.name.endswith("_SLICE"):
        return "slice_internal"
    spans = _SPAN.match(source.name), _SPAN.match(sink.name)
    start, end = (
        (f"span{span[2]}{span[1]}{span[3]}" if span else wire.name[:-1]).lower()
        for span, wire in zip(spans, (source, sink), strict=True)
    )
    moves = zip((sink.y - source.y, sink.x - source.x), ("ns", "we"), strict=True)
    way = "".join(f"{letters[n > 0]}{abs(n)}" for n, letters in moves if n)
    return f"{start}_to_{end}" + (way and f"_{way}")
