"""Groups packed cells into the placer's parts, and turns its answer into bels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from ....errors import LiteSikeError
from ...netlist import Cell, Pin
from ..placer import BlockSite, Floor, Kind, Link, Part, Problem, Row, SliceSite, Spot, by_distance
from ..programs import NONE
from .database import Database, Tile
from .packed import Packed, Terminal

_PLACES, _ALL = "ABCD", 0b1111
_DSP, _RAM = range(2)
_BLOCK_TILES = {"DSP_L": _DSP, "DSP_R": _DSP, "BRAM_L": _RAM, "BRAM_R": _RAM}
_BLOCK_ROWS = (1, 3)  # of the two sites in such a tile
# The kind of site that each block needs, and its bel in either site.
_BLOCKS = {"DSP48E1": (_DSP, "DSP48_X0Y{}.DSP48E1"), "RAMB18E1": (_RAM, "RAMB18_X0Y{}.RAMB18E1")}
_LUT_RAM = re.compile(r"(.*)/DPR(\d)(_0|_1|)")  # how nextpnr names the LUTs of a RAM32M or a RAM64M

# The placer's model of a routed link, in picoseconds: fitted to the critical links of routed designs.
_TO_LUT, _TO_HALF_LUT, _TO_FLIP_FLOP, _TO_BLOCK, _TO_OTHER = 500, 600, 620, 360, 450
_TO_RAM_PIN = (930, 910, 770, 700, 530, 420)
_FROM_MULTIPLEXER, _FROM_BLOCK, _PER_DOUBLING, _SECOND_FLOP = 180, 120, 38, 143
_ACROSS, _UP = (65, 38), (70, 32)  # for each of the first tiles, and for each further one
_FIRST_TILES = 3
_IN_SLICE = {"D": 100, "DI": 58}


class Home(NamedTuple):
    part: int
    row: int
    bel: str  # in a macro, with its place; else what follows the place


class Site(NamedTuple):
    tile: Tile
    bel: str


class Slices:
    def __init__(self, packed: Packed, database: Database) -> None:
        self._packed, self.problem = packed, Problem()
        self.homes: dict[Cell, Home] = {}
        self._controls: dict[tuple[int, ...], int] = {}
        self._slice_tiles = {
            (tile.x, tile.y): tile for tile in database.tiles if tile.kind.startswith("CLBL")
        }
        self._block_tiles = [tile for tile in database.tiles if tile.kind in _BLOCK_TILES]
        self._add_parts()
        self._add_links()

    def _add_parts(self) -> None:
        cells, rams = self._packed.cells, dict[str, int]()
        for cell in cells:
            if cell.kind == "CARRY4" and not any(pin.port == "CI" for pin in cell.inputs):
                self._add_chain(cell)
            elif cell.kind.startswith("RAMD") and (named := _LUT_RAM.fullmatch(cell.name)):
                if named[1] not in rams:
                    rams[named[1]] = self._new(Part(Kind.MACRO, needs=1, rows=[Row(_ALL, _ALL, NONE)]))
                self._add_to_ram(cell, rams[named[1]], _PLACES[int(named[2])], is_lower=named[3] == "_0")
        for cell in cells:
            if cell.kind.startswith("LUT") and cell not in self.homes:
                flop = self._flop_of(cell.outputs[0].net) if cell.outputs else None
                part = self._new(Part(Kind.LOGIC, self._control(flop) if flop else NONE))
                self.homes[cell] = Home(part, 0, "6LUT")
                if flop:
                    self.homes[flop] = Home(part, 0, "FF")
        for cell in cells:
            if cell in self.homes or cell in self._packed.fixed:
                continue
            if cell.kind.startswith("FD"):
                self.homes[cell] = Home(self._new(Part(Kind.FLOP, self._control(cell))), 0, "FF")
            elif cell.kind in _BLOCKS:
                needs, bel = _BLOCKS[cell.kind]
                self.homes[cell] = Home(self._new(Part(Kind.BLOCK, needs=needs)), 0, bel)
            else:
                raise LiteSikeError(f"the placer has no site for {cell.name}, which is a {cell.kind}")

    def _new(self, part: Part) -> int:
        self.problem.parts.append(part)
        return len(self.problem.parts) - 1

    def _control(self, flop: Cell) -> int:
        nets = {pin.port: pin.net for pin in flop.inputs}
        tied = self._packed.tied[flop]
        reset = next((nets[port] for port in ("R", "S", "CLR", "PRE") if port in nets), tied.get("SR", NONE))
        key = nets.get("C", NONE), nets.get("CE", tied.get("CE", NONE)), reset, flop.kind in ("FDRE", "FDSE")
        return self._controls.setdefault(key, len(self._controls))

    def _flop_of(self, net: int, control: int = NONE) -> Cell | None:
        """A flip-flop that `net` feeds and that has no home yet, in that control set if one is given."""
        flops = (
            load.cell
            for load in self._packed.loads[net]
            if load.cell.kind.startswith("FD") and load.name == "D"
        )
        return next(
            (flop for flop in flops if flop not in self.homes and control in (NONE, self._control(flop))),
            None,
        )

    def _add_chain(self, first: Cell) -> None:
        part = self._new(Part(Kind.MACRO))
        rows, links = self.problem.parts[part].rows, [first]
        for carry in links:
            rows.append(self._carry_row(carry, part, len(rows)))
            links += (
                load.cell for pin in carry.outputs if pin.port == "CO" for load in self._packed.loads[pin.net]
            )

    def _carry_row(self, carry: Cell, part: int, row: int) -> Row:
        """A lone flip-flop needs its place's X input, and as the second there, its spare output too."""
        self.homes[carry] = Home(part, row, "CARRY4")
        luts, control = 0, NONE
        start = self._packed.tied[carry].get("CYINIT")
        flops = int(
            any(pin.port == "CYINIT" for pin in carry.inputs)
            or self._packed.constants.get(start or NONE) == 1
        )
        for port, bit, net in carry.inputs + carry.outputs:
            if port in ("S", "DI", "O"):
                luts |= 1 << bit
            if port in ("S", "DI"):
                bel = "6LUT" if port == "S" else "5LUT"
                self.homes[self._packed.drivers[net]] = Home(part, row, _PLACES[bit] + bel)
            elif port == "O" and (flop := self._flop_of(net, control)):
                self.homes[flop] = Home(part, row, _PLACES[bit] + "FF")
                control = self._control(flop)
                flops |= (len(self._packed.loads[net]) > 1) << bit
        return Row(luts, flops, control)

    def _add_to_ram(self, lut: Cell, part: int, place: str, is_lower: bool) -> None:
        """A slice has one clock. The lower half's flip-flop takes the output that other loads would need."""
        self.homes[lut] = Home(part, 0, place + ("5LUT" if is_lower else "6LUT"))
        rows, clock = self.problem.parts[part].rows, next(pin.net for pin in lut.inputs if pin.port == "CLK")
        for output in lut.outputs:
            flop = self._flop_of(output.net, rows[0].control)
            if (
                flop
                and Pin("C", 0, clock) in flop.inputs
                and not (is_lower and self._packed.loads[output.net][1:])
            ):
                self.homes[flop] = Home(part, 0, place + ("5FF" if is_lower else "FF"))
                rows[0] = rows[0]._replace(control=self._control(flop))

    def _add_links(self) -> None:
        """Clocks and pads have none."""
        for net, source in self._packed.sources.items():
            loads = [load for load in self._packed.loads[net] if load.cell in self.homes]
            if source.cell not in self.homes:
                continue
            start, links = self.homes[source.cell], {}
            fanout = len({self.homes[load.cell][:2] for load in loads})
            for load in loads:
                end, inside = self.homes[load.cell], self._stays_inside(source, load)
                fixed = (
                    _IN_SLICE.get(load.pin.port, 0)
                    if inside
                    else _least_delay(source, start, load, end, fanout)
                )
                links[load.cell, load.pin] = Link(*start[:2], *end[:2], fixed, 0 if inside else fanout)
            self.problem.add(net, links)

    def _stays_inside(self, source: Terminal, load: Terminal) -> bool:
        if load.cell.kind == "CARRY4":
            return load.pin.port != "CYINIT"
        start, end = self.homes[source.cell], self.homes[load.cell]
        is_flop = source.cell.kind.startswith("FD")
        return load.name == "D" and start[:2] == end[:2] and not is_flop and load.cell is self._paired(source)

    def _paired(self, source: Terminal) -> Cell | None:
        """The flip-flop that was put in a net's driver's slice for that net."""
        home = self.homes[source.cell]
        loads = (load.cell for load in self._packed.loads[source.pin.net] if load.name == "D")
        return next((cell for cell in loads if cell in self.homes and self.homes[cell][:2] == home[:2]), None)

    def floor(self) -> Floor:
        slices = [
            SliceSite(2 * x + half, y, half == 0 and tile.kind.startswith("CLBLM"))
            for (x, y), tile in self._slice_tiles.items()
            for half in range(2)
        ]
        blocks = [
            BlockSite(_BLOCK_TILES[tile.kind], tile.x, tile.y + row)
            for tile in self._block_tiles
            for row in _BLOCK_ROWS
        ]
        tiles = [*self._slice_tiles.values(), *self._block_tiles]
        across = by_distance(_FIRST_TILES, *_ACROSS, 1 + max(tile.x for tile in tiles))
        up = by_distance(_FIRST_TILES, *_UP, 1 + max(tile.y for tile in tiles))
        return Floor(slices, blocks, across, up, _SECOND_FLOP, len(_PLACES))

    def sites(self, spots: Sequence[Spot]) -> dict[Cell, Site]:
        """A lone flip-flop is its place's first, unless a LUT or a carry has claimed that one."""
        parts, taken = self.problem.parts, dict[tuple[int, str], tuple[Cell, Site]]()
        for cell, home in sorted(self.homes.items(), key=lambda item: parts[item[1].part].kind == Kind.FLOP):
            (column, y, slot), kind = spots[home.part], parts[home.part].kind
            if kind == Kind.BLOCK:
                tile, bel = self._block_tiles[slot // 2], home.bel.format(slot % 2)
            else:
                tile = self._slice_tiles[column // 2, y + home.row]
                bel = f"SLICE_X{column % 2}Y0.{'' if kind == Kind.MACRO else _PLACES[slot]}{home.bel}"
            if kind == Kind.FLOP and (tile.index, bel) in taken:
                bel = bel.replace("FF", "5FF")
            taken[tile.index, bel] = cell, Site(tile, bel)
        return dict(taken.values())


def _least_delay(source: Terminal, start: Home, load: Terminal, end: Home, fanout: int) -> int:
    kind = load.cell.kind
    if load.pin.port.startswith(("RADR", "WADR")):
        delay = _TO_RAM_PIN[int(load.pin.port[-1])]
    elif kind.startswith("LUT"):
        delay = (
            _TO_LUT if end.bel == "6LUT" else _TO_HALF_LUT
        )  # which, beside a carry, lacks the quickest pin
    else:
        delay = _TO_BLOCK if kind in _BLOCKS else _TO_FLIP_FLOP if load.name == "D" else _TO_OTHER
    if source.cell.kind == "CARRY4" or start.bel[1:].startswith("5"):
        delay += _FROM_MULTIPLEXER
    elif source.cell.kind in _BLOCKS:
        delay += _FROM_BLOCK
    return delay + int(_PER_DOUBLING * log2(fanout))
