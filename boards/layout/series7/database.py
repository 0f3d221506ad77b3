"""Reads nextpnr's chip database, in the format that xilinx/chip.py has checked.

The file is little-endian C structures. A pointer is an offset from its own address, an array is a pointer
and a count, and a name is an index. Each `struct` format here is one record; the fields we skip are padding.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from ...xilinx.chip import Chip
from . import nextpnr

# Where the arrays lie in the first record, and in a tile type's.
_TYPES, _TILES, _NODES, _SHAPES, _GRADES, _NAMES = 28, 36, 44, 52, 68, 76
_BELS, _WIRES, _PIPS = 4, 12, 20
_IS_LOCAL, _IS_ROOT = 0x7000, 0x7001  # in place of the distance to the wire that stands for a node
_ROWS_A_REGION = 50


class Wire(NamedTuple):
    name: str
    constant: str  # GND, VCC or nothing


class Switch(NamedTuple):
    """A pip, as nextpnr has it. What `setting` means depends on the kind."""

    source: int
    sink: int
    kind: int
    timing: int
    bel: str
    setting: int


class SwitchTiming(NamedTuple):
    early: int  # picoseconds
    late: int
    attofarads: int
    ohms: int
    buffered: int


@dataclass(frozen=True)
class Tile:
    index: int
    name: str  # nextpnr's
    type: int
    kind: str  # that type's name
    x: int  # X-Ray's, which for logic are those of its switch box
    y: int
    shape: int


class Database:
    def __init__(self, chip: Chip) -> None:
        self.chip, self._data = chip, chip.chipdb.read_bytes()
        self._top = self._pointer(0)
        (self.width,) = struct.unpack_from("<i", self._data, self._top + 8)
        self._types = self._array(self._top + _TYPES, 40)
        self.wires, self.bels = cache(self._wires), cache(self._bels)

    def _int(self, at: int) -> int:
        return int.from_bytes(self._data[at : at + 4], "little", signed=True)

    def _pointer(self, at: int) -> int:
        return at + self._int(at)

    def _array(self, at: int, size: int) -> range:
        return range(self._pointer(at), self._pointer(at) + size * self._int(at + 4), size)

    def _records(self, at: int, layout: str) -> Iterator[tuple[Any, ...]]:
        found = self._array(at, struct.calcsize(layout))
        return struct.iter_unpack(layout, self._data[found.start : found.stop])

    @cached_property
    def names(self) -> list[str]:
        """The first few hundred are compiled into nextpnr, and the rest are in the file."""
        table = self._pointer(self._top + _NAMES)
        starts = map(self._pointer, self._array(table + 4, 4))
        own = [self._data[start : self._data.index(0, start)].decode() for start in starts]
        return ["", *self._compiled_names(self._int(table)), *own]

    def _compiled_names(self, total: int) -> list[str]:
        """A tile's name begins with a name that the file chooses. So an altered copy has nextpnr say them."""
        copy, tiles = bytearray(self._data), enumerate(self._array(self._top + _TILES, 16))
        with_bels = (
            (index, at) for index, at in tiles if self._array(self._types[self._int(at + 4)] + _BELS, 36)
        )
        places = []
        for name, (index, at) in zip(range(1, total), with_bels, strict=False):
            struct.pack_into("<i", copy, at, name)
            places.append(self._tile_name(index))
        return nextpnr.tile_prefixes(self.chip, bytes(copy), places)

    def _tile_name(self, index: int) -> str:
        return f"X{index % self.width}Y{index // self.width}"

    @cached_property
    def kinds(self) -> list[str]:
        return [self.names[self._int(at)] for at in self._types]

    @cached_property
    def tiles(self) -> list[Tile]:
        found = []
        for index, at in enumerate(self._array(self._top + _TILES, 16)):
            of_type, shape = struct.unpack_from("<4x2i", self._data, at)
            x, y = struct.unpack_from("<4x2h", self._data, self._pointer(at + 12))
            found.append(Tile(index, self._tile_name(index), of_type, self.kinds[of_type], x, y, shape))
        return found

    @cached_property
    def _spine(self) -> int:
        return next(tile.index % self.width for tile in self.tiles if tile.kind.startswith("CLK_HROW"))

    def region(self, tile: Tile) -> int:
        """The clock region of a tile of logic."""
        return 2 * (tile.y // _ROWS_A_REGION) + (tile.index % self.width > self._spine)

    def _wires(self, of_type: int) -> list[Wire]:
        records = self._records(self._types[of_type] + _WIRES, "<i8xi32x")
        return [Wire(self.names[name], self.names[constant]) for name, constant in records]

    def _bels(self, of_type: int) -> dict[str, dict[str, int]]:
        """The wire of each pin of each bel, which is nextpnr's word for a cell's site."""
        return {
            self.names[self._int(at)]: {
                self.names[pin]: wire for pin, wire in self._records(at + 24, "<2i4x")
            }
            for at in self._array(self._types[of_type] + _BELS, 36)
        }

    def switches(self, of_type: int) -> Iterator[Switch]:
        for at in self._array(self._types[of_type] + _PIPS, 24):
            source, sink, kind, timing = struct.unpack_from("<2i4x2i", self._data, at)
            bel, setting = struct.unpack_from("<4x2i", self._data, self._pointer(at + 20))
            yield Switch(source, sink, kind, timing, self.names[bel], setting)

    @cached_property
    def switch_timings(self) -> list[SwitchTiming]:
        grade = self._pointer(self._top + _GRADES)
        return [SwitchTiming(*record) for record in self._records(grade + 4, "<i8xi12xi12xiI")]

    def nodes(self, first_wires: Sequence[int]) -> Iterator[tuple[list[int], list[tuple[int, ...]]]]:
        """For each tile: the wire that stands for each wire's node; and those that do, with their C and R."""
        metals = list(self._records(self._pointer(self._top + _GRADES) + 12, "<12xi12xi16x"))
        if sum(first for first, _ in metals) < sum(second for _, second in metals):
            # nextpnr 0.11 writes the ohms first, against its own layout. The attofarads are far more.
            metals = [metal[::-1] for metal in metals]
        metal_of = [index for (index,) in self._records(self._top + _NODES, "<8xi")]
        shapes = self._array(self._top + _SHAPES, 12)
        for tile in self.tiles:
            first, joins = first_wires[tile.index], list(self._records(shapes[tile.shape], "<2hH"))
            roots = [
                first + wire if dx >= _IS_LOCAL else first_wires[tile.index + dx + dy * self.width] + other
                for wire, (dx, dy, other) in enumerate(joins)
            ]
            roots += range(first + len(joins), first + len(self.wires(tile.type)))
            own = (
                (wire, metal_of[low & 0xFFFF | high << 16])
                for wire, (mode, low, high) in enumerate(joins, start=first)
                if mode == _IS_ROOT
            )
            yield roots, [(wire, *metals[index]) for wire, index in own if index >= 0 and any(metals[index])]
