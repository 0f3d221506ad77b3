"""What the placer is asked, and what it answers. cpp/spread.h and cpp/anneal.h say how it works.

Each place in a slice takes a LUT, with the flip-flop that the LUT drives, and one lone flip-flop.
All the flip-flops of a slice share one control set: their clock, enable and reset. Delays are in picoseconds.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ..netlist import Cell, Pin
from .programs import NONE, Numbers, solve, thousandths
from .slacks import Goals


class Kind(IntEnum):
    LOGIC = 0  # a LUT, with or without its flip-flop
    FLOP = 1  # a lone flip-flop
    MACRO = 2  # a column of slices: a carry chain, or LUT RAM
    BLOCK = 3  # a multiplier or a block RAM


class Row(NamedTuple):
    """One slice of a macro: masks of the places that other parts may not have, and its control set."""

    luts: int
    flops: int
    control: int


@dataclass
class Part:
    """Cells that move as one."""

    kind: Kind
    control: int = NONE
    needs: int = 0  # for a macro, 1 if its slices must hold memory; for a block, its site's kind
    rows: list[Row] = field(default_factory=list)


class Link(NamedTuple):
    source: int  # a part,
    source_row: int  # and the row in it
    sink: int
    sink_row: int
    fixed: int  # its delay at no distance
    loads: int  # how many links its net has, or 0 if this one needs no general wire


class SliceSite(NamedTuple):
    column: int  # twice its tile's x, or one more
    y: int
    has_memory: bool


class BlockSite(NamedTuple):
    kind: int
    x: int
    y: int


@dataclass(frozen=True)
class Floor:
    slices: Sequence[SliceSite]
    blocks: Sequence[BlockSite]
    across: Sequence[int]  # the further delay of a link, for each distance that the chip has
    up: Sequence[int]
    second_flop: int  # the further delay of a place's second flip-flop, or NONE if it has only one
    places: int  # in a slice


def by_distance(first: int, near: int, far: int, size: int) -> list[int]:
    """For a `Floor`: `near` for each of the `first` tiles, and `far` for each further one."""
    return [near * min(tiles, first) + far * max(tiles - first, 0) for tiles in range(size)]


class Spot(NamedTuple):
    column: int
    y: int
    slot: int  # the place in a slice; for a block, its site's index


@dataclass(frozen=True)
class Effort:
    sweeps: int = 4  # moves tried for each part, at each temperature
    density: float = 0.8  # the share of LUTs to fill, where the design lies
    urgency: float = 2.5  # the weight of timing, against that of wire length
    seed: int = 1
    outlines: int = 10  # random starts, of which the best is kept


@dataclass
class Problem:
    parts: list[Part] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    nets: list[int] = field(default_factory=list)  # each link's
    links_of: dict[tuple[Cell, Pin], list[int]] = field(default_factory=dict)

    def add(self, net: int, links: Mapping[tuple[Cell, Pin], Link]) -> None:
        """The link to each of a net's pins. Those that are equal are one."""
        numbers: dict[Link, int] = {}
        for pin, link in links.items():
            self.links_of[pin] = [numbers.setdefault(link, len(self.links) + len(numbers))]
        self.links += numbers
        self.nets += [net] * len(numbers)

    def modelled(self, floor: Floor, spots: Sequence[Spot]) -> Iterator[tuple[tuple[Cell, Pin], int]]:
        """The delay to each pin that has a link, by the placer's model."""
        for pin, (index,) in self.links_of.items():
            link = self.links[index]
            start, end = spots[link.source], spots[link.sink]
            across = floor.across[abs(start.column // 2 - end.column // 2)]
            up = floor.up[abs(start.y + link.source_row - end.y - link.sink_row)]
            yield pin, link.fixed + (across + up if link.loads else 0)

    def numbers(self, floor: Floor, goals: Goals, effort: Effort) -> Numbers:
        def write(part: Part) -> None:
            out.add(part.kind, part.control, part.needs)
            out.records(part.rows)

        out = Numbers()
        out.add(
            effort.seed,
            effort.outlines,
            effort.sweeps,
            thousandths(effort.density),
            thousandths(effort.urgency),
        )
        out.add(floor.second_flop)
        out.list(floor.across)
        out.list(floor.up)
        out.records(floor.slices)
        out.records(floor.blocks)
        out.each(self.parts, write)
        out.records(self.links)
        goals.write(out, self.links_of, self.nets, regions={})
        return out


def place(problem: Problem, floor: Floor, goals: Goals, effort: Effort, label: str) -> list[Spot]:
    result = solve("place", problem.numbers(floor, goals, effort), label, defines=[f"PLACES={floor.places}"])
    return [Spot(*result[at : at + 3]) for at in range(0, len(result), 3)]
