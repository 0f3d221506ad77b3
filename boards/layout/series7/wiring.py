"""Turns a placed design into the router's nets, and its answer into delays and into a layout for nextpnr."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...netlist import Cell, Pin
from ...xilinx import delays
from ..programs import NONE
from ..router import Link, Net, Problem, Routes, Traffic
from ..signoff import LaidWires
from .database import Database
from .fabric import pips
from .packed import Packed, Terminal
from .slices import Site

# A pin with this constant needs no wire: the slice's own settings give it.
_IDLE = {("FD", "CE"): 1, ("FD", "SR"): 0, ("CA", "CYINIT"): 0}
_PAD_GUESS = 1000


class Wiring:
    def __init__(
        self,
        packed: Packed,
        database: Database,
        placed: Mapping[Cell, Site],
        guesses: Mapping[tuple[Cell, Pin], int],
    ) -> None:
        self._packed, self._database, self._placed, self._guesses = packed, database, placed, guesses
        tiles = {tile.name: tile for tile in database.tiles}
        fixed = {cell: bel.split("/") for cell, bel in packed.fixed.items()}
        self._sites = {cell: Site(tiles[tile], bel) for cell, (tile, bel) in fixed.items()} | dict(placed)
        self._regions = {cell: database.region(site.tile) for cell, site in placed.items()}
        self._halved = {
            (site.tile.index, site.bel[:-4]) for site in placed.values() if site.bel.endswith("5LUT")
        }
        self._idle: list[Terminal] = []
        self._links_of: dict[tuple[Cell, Pin], list[int]] = defaultdict(list)
        self._lut_inputs: list[tuple[Terminal, int]] = []  # each with its link
        self.problem = Problem(links_of=self._links_of, regions=self._regions)
        for net in sorted(packed.loads):
            if loads := [load for load in packed.loads[net] if self._needs_wire(load)]:
                self._add_net(net, loads)

    def _needs_wire(self, load: Terminal) -> bool:
        """Of ours: nextpnr joins the pads to their buffers, and the MMCM to the oscillator and the clocks."""
        net, kind = load.pin.net, load.cell.kind
        if (value := self._packed.constants.get(net)) is None:
            source = self._packed.drivers.get(net)
            return source is not None and (source in self._placed or load.cell in self._placed)
        if _IDLE.get((kind[:2], load.name)) == value:
            self._idle.append(load)
            return False
        return value == 1 or not kind.startswith("LUT")  # nextpnr takes a LUT's missing input as 0

    def _bel_pins(self, site: Site) -> dict[str, int]:
        return self._database.bels(site.tile.type)[site.bel]

    def _add_net(self, net: int, loads: list[Terminal]) -> None:
        problem, source = self.problem, self._packed.sources.get(net)
        if source:
            site = self._sites[source.cell]
            name = "O5" if site.bel.endswith("5LUT") else source.name
            traffic = Traffic.CLOCK if source.cell.kind.startswith("BUFG") else Traffic.DATA
            problem.nets.append(Net(traffic, NONE, site.tile.index, self._bel_pins(site)[name]))
        else:
            problem.nets.append(Net(Traffic.DATA, self._packed.constants[net]))
        problem.net_numbers.append(net)
        numbers: dict[tuple[int, tuple[int, ...]], int] = {}
        for load in loads:
            target = self._sites[load.cell].tile.index, self._wires_for(load)
            if target not in numbers:
                numbers[target] = len(problem.links)
                guess = self._guesses.get((load.cell, load.pin), _PAD_GUESS)
                problem.links.append(Link(len(problem.nets) - 1, guess, *target))
            self._links_of[load.cell, load.pin].append(numbers[target])
            if load.cell.kind.startswith("LUT"):
                self._lut_inputs.append((load, numbers[target]))

    def _wires_for(self, load: Terminal) -> tuple[int, ...]:
        """A LUT takes an input on any pin. Where its halves are two LUTs, its sixth pin must stay high."""
        site = self._sites[load.cell]
        pins = self._bel_pins(site)
        if not load.cell.kind.startswith("LUT"):
            return (pins[load.name],)
        usable = 5 if (site.tile.index, site.bel[:-4]) in self._halved else 6
        return tuple(pins[f"A{pin + 1}"] for pin in range(usable))

    def wires(self, routes: Routes) -> LaidWires:
        """Pins that nextpnr routes are on no timed path."""
        latest, earliest = defaultdict[Any, float](float), defaultdict[Any, float](float)
        for pin, links in self._links_of.items():
            latest[pin] = max(routes.arrivals[link].late for link in links) / 1000
            earliest[pin] = min(routes.arrivals[link].early for link in links) / 1000
        return LaidWires(delays, latest, earliest, self._regions)

    def layout(self, routes: Routes) -> dict[str, Any]:
        """For in_nextpnr/bind.py."""
        names = [self._packed.net_names[net] for net in self.problem.net_numbers]
        return {
            "bels": {cell.name: f"{site.tile.name}/{site.bel}" for cell, site in self._placed.items()},
            "idle": [(load.cell.name, load.name) for load in self._idle],
            "luts": self._lut_pins(routes),
            "routes": dict(zip(names, self._trees(routes), strict=True)),
            "timed": [
                name for name, net in zip(names, self.problem.nets, strict=True) if net.constant == NONE
            ],
        }

    def _lut_pins(self, routes: Routes) -> dict[str, dict[str, list[str]]]:
        """For each pin of each LUT: its net, and the inputs of the LUT's function that it stands for."""
        luts: dict[str, dict[str, list[str]]] = {
            cell.name: {} for cell in self._placed if cell.kind.startswith("LUT")
        }
        for load, link in self._lut_inputs:
            pins, pin = luts[load.cell.name], f"A{routes.arrivals[link].choice + 1}"
            earlier = pins[pin][1:] if pin in pins else []
            pins[pin] = [self._packed.net_names[load.pin.net], " ".join([*earlier, load.pin.port])]
        return luts

    def _trees(self, routes: Routes) -> list[tuple[list[str], list[str]]]:
        """Each net's source wires and pips, by name. nextpnr binds a clock's source by itself."""
        database, nets = self._database, self.problem.nets

        @cache
        def named_pips(of_type: int) -> list[tuple[str, str]]:
            wires = database.wires(of_type)
            return [(wires[pip.sink].name, wires[pip.source].name) for pip in pips(database, of_type)]

        trees: list[tuple[list[str], list[str]]] = [([], []) for _ in nets]
        for net, (sources, _) in zip(nets, trees, strict=True):
            if net.traffic == Traffic.DATA and net.constant == NONE:
                tile = database.tiles[net.tile]
                sources.append(f"{tile.name}/{database.wires(tile.type)[net.wire].name}")
        constants = set()
        for hop in routes.hops:
            tile = database.tiles[hop.tile]
            sink, source = named_pips(tile.type)[hop.pip]
            trees[hop.net][1].append(f"{tile.name}/{sink}/{source}")
            if hop.is_first and nets[hop.net].constant != NONE:
                constants.add((hop.net, f"{tile.name}/{source}"))
        for number, wire in sorted(constants):
            trees[number][0].append(wire)
        return trees
