"""Groups packed cells into the placer's parts, and turns its answer into bels.

To the placer, a tile of eight LUTs is one slice. An ECP5's carry chains run along its rows, so the placer's
columns are those rows.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log2
from typing import NamedTuple

from ...ecp5 import delays
from ...netlist import Cell, Pin
from ..placer import BlockSite, Floor, Kind, Link, Part, Problem, Row, SliceSite, Spot, by_distance
from ..programs import NONE
from .database import Database
from .packed import Packed, net_at

_PLACES, _ALL = 8, 0xFF
_MULTIPLIER, _RAM = range(2)
_BLOCKS = {"MULT18X18D": _MULTIPLIER, "DP16KD": _RAM}
# By the first tile of a group of four blocks: their kind, and how far along each one lies.
_GROUPS = {"MIB_DSP0": (_MULTIPLIER, (0, 1, 4, 5)), "MIB_EBR0": (_RAM, (0, 2, 4, 6))}
_MOST_ENABLES = 3  # of a group of multipliers, beside the one that is tied high
_OF_LUT_RAM = re.compile(r"(.*)\$(?:DPRAM_COMB(\d)|RAMW_BLOCK(\d)|RAMW_SLICE)")
_SHARED = ("SRMODE", "CEMUX", "LSRMUX", "CLKMUX", "GSR")  # by a tile's flip-flops
# A routed link, in picoseconds: at no distance, for each doubling of its net's loads, and by distance.
_LEAST, _PER_DOUBLING, _TILES = 430, 60, (5, 130, 65)


class Home(NamedTuple):
    part: int
    row: int = 0
    place: int = 0  # in a macro


class Site(NamedTuple):
    x: int
    y: int
    place: int  # in a tile; or how far a block lies along its group


class Slices:
    def __init__(self, packed: Packed, chip: Database) -> None:
        self._packed, self.problem = packed, Problem()
        self._homes: dict[Cell, Home] = {}
        self._controls: dict[object, int] = {}
        self._next = {
            (pin.net, pin.port): x for x in packed.cells for pin in x.inputs if pin.port in ("DI", "FCI")
        }
        self._blocks = [
            (_GROUPS[kind][0], Site(x + along, y, along))
            for x, y, kind in chip.tiles
            if kind in _GROUPS
            for along in _GROUPS[kind][1]
        ]
        self.floor = Floor(
            [SliceSite(2 * y, x, False) for x, y in chip.logic],
            [BlockSite(kind, site.y, site.x) for kind, site in self._blocks],
            by_distance(*_TILES, chip.height),
            by_distance(*_TILES, chip.width),
            NONE,
            _PLACES,
        )
        self._add_parts()
        self._add_links()

    def _new(self, part: Part) -> int:
        self.problem.parts.append(part)
        return len(self.problem.parts) - 1

    def _control(self, flop: Cell) -> int:
        key = (*(net_at(flop, port) for port in ("CLK", "LSR", "CE")), *map(flop.parameters.get, _SHARED))
        return self._controls.setdefault(key, len(self._controls))

    def _after(self, cell: Cell, output: str, port: str) -> Cell | None:
        return self._next.get((net_at(cell, output) or NONE, port))

    def _add_parts(self) -> None:
        memories: dict[str, dict[int, Cell]] = defaultdict(dict)
        for cell in self._packed.cells:
            if named := _OF_LUT_RAM.fullmatch(cell.name):
                memories[named[1]][int(named[2]) if named[2] else 4 + int(named[3] or 2)] = cell
            elif cell.parameters.get("MODE") == "CCU2":
                if net_at(cell, "FCI") not in self._packed.drivers:
                    chain = list(self._chain(cell))
                    self._add_macro(
                        [dict(enumerate(chain[at:][:_PLACES])) for at in range(0, len(chain), _PLACES)]
                    )
            elif cell.kind == "TRELLIS_COMB":
                flop = self._after(cell, "F", "DI")
                home = Home(self._new(Part(Kind.LOGIC, self._control(flop) if flop else NONE)))
                self._homes |= dict.fromkeys(filter(None, (cell, flop)), home)
            elif cell.kind == "TRELLIS_FF" and not net_at(cell, "DI"):
                self._homes[cell] = Home(self._new(Part(Kind.FLOP, self._control(cell))))
            elif cell.kind in _BLOCKS:
                self._homes[cell] = Home(self._new(Part(Kind.BLOCK, needs=_BLOCKS[cell.kind])))
        for memory in memories.values():
            self._add_macro([memory], is_memory=True)

    def _chain(self, cell: Cell | None) -> Iterator[Cell]:
        while cell:
            yield cell
            cell = self._after(cell, "FCO", "FCI")

    def _add_macro(self, rows: list[dict[int, Cell]], is_memory: bool = False) -> None:
        """Nothing may join a LUT RAM, which takes its tile's clock and reset, nor unlike flip-flops."""
        part = self._new(Part(Kind.MACRO))
        for number, row in enumerate(rows):
            flops = {at: flop for at, cell in row.items() if (flop := self._after(cell, "F", "DI"))}
            self._homes |= {x: Home(part, number, at) for cells in (row, flops) for at, x in cells.items()}
            control, *others = sorted({self._control(flop) for flop in flops.values()}) or [NONE]
            luts, taken = (_ALL if is_memory or others else sum(1 << at for at in x) for x in (row, flops))
            self.problem.parts[part].rows.append(Row(luts, taken, control))

    def _add_links(self) -> None:
        """Clocks and pads have none."""
        loads: dict[int, list[tuple[Cell, Pin]]] = defaultdict(list)
        for cell in self._homes:
            for pin in cell.inputs:
                if self._packed.drivers.get(pin.net) in self._homes and not delays.is_clock(cell, pin):
                    loads[pin.net].append((cell, pin))
        for net, pins in loads.items():
            start, fanout = self._homes[self._packed.drivers[net]], len({self._homes[x][:2] for x, _ in pins})
            far = _LEAST + int(_PER_DOUBLING * log2(fanout)), fanout
            links = {
                (cell, pin): Link(
                    *start[:2], *self._homes[cell][:2], *((0, 0) if pin.port in ("FCI", "DI") else far)
                )
                for cell, pin in pins
            }
            self.problem.add(net, links)

    def sites(self, spots: Sequence[Spot]) -> dict[Cell, Site]:
        sites, blocks = {}, {}
        for cell, home in self._homes.items():
            (column, x, slot), kind = spots[home.part], self.problem.parts[home.part].kind
            if kind == Kind.BLOCK:
                blocks[slot] = cell
            else:
                sites[cell] = Site(x + home.row, column // 2, home.place if kind == Kind.MACRO else slot)
        self._share_enables(blocks)
        return sites | {cell: self._blocks[at][1] for at, cell in blocks.items()}

    def _share_enables(self, blocks: dict[int, Cell]) -> None:
        """Swaps multipliers with the nearest that will do, until no group has more enables than pins."""

        def is_crowded(at: int) -> bool:
            group = [blocks[other] for other in range(at - at % 4, at - at % 4 + 4) if other in blocks]
            return len({net_at(cell, "CE1") for cell in group} - {None}) > _MOST_ENABLES

        for at in filter(is_crowded, list(blocks)):
            kind, (x, y, _) = self._blocks[at]
            alike = {n: site for n, (its, site) in enumerate(self._blocks) if its == kind and n in blocks}
            for other in sorted(alike, key=lambda n: abs(alike[n].x - x) + abs(alike[n].y - y)):
                blocks[at], blocks[other] = blocks[other], blocks[at]
                if not is_crowded(at) and not is_crowded(other):
                    break
                blocks[at], blocks[other] = blocks[other], blocks[at]
