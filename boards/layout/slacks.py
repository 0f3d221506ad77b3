"""Hands the timing graph to the placer and the router, which walk it with cpp/slacks.h."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ..netlist import Cell, Pin
from ..timing import Delays, Graph
from .programs import NONE, Numbers, thousandths

# For each pin, the links that reach it. A link is the wire from a net's driver to some of its loads.
LinksOf = Mapping[tuple[Cell, Pin], Sequence[int]]


class PlacedDelays(Delays, Protocol):
    """What a family must also give for a layout and its sign-off."""

    JITTER: float
    SETUP_SKEW: tuple[float, float]
    HOLD_SKEW: tuple[float, float]
    HOLD_MARGIN: float  # that the router keeps beyond a hold time

    def earliest_output(self, cell: Cell) -> float: ...
    def earliest_through(self, cell: Cell) -> float: ...
    def hold(self, cell: Cell, pin: Pin) -> float: ...


@dataclass(frozen=True)
class Goals:
    """A design's timing, and the rate at which each of its clocks is fast enough."""

    graph: Graph
    delays: PlacedDelays
    mhz: Mapping[str, float]  # by the domain's name

    @cached_property
    def _ends(self) -> list[tuple[Cell, Pin, int, int, int]]:
        """With the clock's number, and the setup and hold times. A crossing counts for the fastest clock."""
        graph, delays, domains = self.graph, self.delays, list(self.mhz)
        numbers = {clock: domains.index(graph.domain(clock)) for clock in {*graph.clocks.values()}}
        fastest = domains.index(max(domains, key=lambda domain: self.mhz[domain]))
        starts = graph.latest(lambda _: 0, lambda *_: 0, lambda *_: 0)
        ends = []
        for cell, pin, setup in graph.setups:
            crosses = any(start.clock != graph.clocks[cell] for start in starts[pin.net])
            before = thousandths(setup + delays.JITTER + delays.SETUP_SKEW[True])
            after = thousandths(delays.hold(cell, pin) + delays.HOLD_SKEW[True] + delays.HOLD_MARGIN)
            ends.append((cell, pin, fastest if crosses else numbers[graph.clocks[cell]], before, after))
        return ends

    def write(
        self, out: Numbers, links_of: LinksOf, nets: Sequence[int], regions: Mapping[Cell, int]
    ) -> None:
        """`nets` has each link's net. A cell that `regions` lacks is in the clock's first region."""
        graph, delays = self.graph, self.delays
        numbers = {net: number for number, net in enumerate(graph.arcs, start=1)}
        out.list([int(10**6 / mhz) for mhz in self.mhz.values()])
        out.add(1 + max(regions.values(), default=0))
        out.add(*(thousandths(far - near) for far, near in (delays.SETUP_SKEW, delays.HOLD_SKEW)))
        out.list([numbers.get(net, 0) for net in nets])
        out.add(1 + len(numbers), NONE, NONE, 0, 0)  # the first net stands for the constants
        for net, into in graph.arcs.items():
            cell = graph.netlist.drivers[net]
            if net in graph.launches:
                out.add(thousandths(graph.launches[net]), thousandths(delays.earliest_output(cell)))
            else:
                out.add(NONE, NONE)
            out.add(regions.get(cell, 0))
            early = thousandths(delays.earliest_through(cell))
            out.records(
                [(link, thousandths(ns), early) for pin, ns in into for link in links_of.get((cell, pin), ())]
            )
        ends = {
            (link, regions.get(cell, 0), *rest)
            for cell, pin, *rest in self._ends
            for link in links_of.get((cell, pin), ())
        }
        out.records(sorted(ends))
