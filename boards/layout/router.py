"""What the router is asked, and what it answers. cpp/route.cpp says how it works. Delays are in ps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from pathlib import Path
from typing import NamedTuple

from ..netlist import Cell
from .programs import NONE, Numbers, solve
from .slacks import Goals, LinksOf


class Traffic(IntFlag):
    DATA = 1
    CLOCK = 2


class Pip(NamedTuple):
    """A switch between two wires of a tile."""

    source: int
    sink: int
    traffic: int
    buffered: bool
    late: int  # at the slow corner
    early: int  # and at the fast one
    attofarads: int  # what it adds to its source's load
    ohms: int


class TileType(NamedTuple):
    is_switch_box: bool
    wires: int
    pips: Sequence[Pip]
    zeros: Sequence[int]  # the wires that give a constant
    ones: Sequence[int]


class Tile(NamedTuple):
    type: int
    x: int  # these two matter only for a switch box
    y: int
    first_wire: int  # the chip's wires are numbered tile by tile


class Metal(NamedTuple):
    """The capacitance and resistance of a wire, with all that is joined to it."""

    wire: int
    attofarads: int
    ohms: int


def fabric(
    types: Sequence[TileType], tiles: Sequence[Tile], joins: Sequence[int], metals: Sequence[Metal]
) -> Numbers:
    """`joins` has, for each wire of the chip, the one wire that stands for all that are joined to it."""

    def write(tile_type: TileType) -> None:
        out.add(tile_type.is_switch_box, tile_type.wires)
        out.records(tile_type.pips)
        out.list(tile_type.zeros)
        out.list(tile_type.ones)

    out = Numbers()
    out.each(types, write)
    out.records(tiles)
    out.list(joins)
    out.records(metals)
    return out


class Net(NamedTuple):
    traffic: int
    constant: int = NONE  # 0 or 1, for a net that any wire with that value may drive
    tile: int = 0  # or else the wire of its driver
    wire: int = 0


class Link(NamedTuple):
    net: int
    guess: int  # its delay, by the placer's model
    tile: int
    wires: tuple[int, ...]  # any of which will do


class Arrival(NamedTuple):
    """How a link was routed."""

    choice: int  # among its wires
    late: int
    early: int


class Hop(NamedTuple):
    net: int
    tile: int
    pip: int
    is_first: int  # whether it starts at a source of the net


@dataclass
class Problem:
    nets: list[Net] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    net_numbers: list[int] = field(default_factory=list)  # each net's number in the netlist
    links_of: LinksOf = field(default_factory=dict)
    regions: Mapping[Cell, int] = field(default_factory=dict)  # of the clock

    def numbers(self, goals: Goals, rounds: int) -> Numbers:
        def write(link: Link) -> None:
            out.add(*link[:-1])
            out.list(link.wires)

        out = Numbers()
        out.add(rounds)
        out.records(self.nets)
        out.each(self.links, write)
        goals.write(out, self.links_of, [self.net_numbers[link.net] for link in self.links], self.regions)
        return out


@dataclass(frozen=True)
class Routes:
    arrivals: list[Arrival]
    hops: list[Hop]


def route(problem: Problem, chip: Path, goals: Goals, rounds: int, label: str) -> Routes:
    """`chip` holds the result of `fabric`. After the first route, `rounds` more try for a faster one."""
    result = solve("route", problem.numbers(goals, rounds), label, chip)
    split = 3 * len(problem.links)
    return Routes(
        [Arrival(*result[at : at + 3]) for at in range(0, split, 3)],
        [Hop(*result[at : at + 4]) for at in range(split, len(result), 4)],
    )
