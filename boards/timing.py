"""Static timing of a netlist, each clock apart: one graph of its cells' delays, under any model of its wires.

The wires are an allowance before placement, and the router's own figures after it. Times are in nanoseconds.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from math import ceil
from typing import NamedTuple, Protocol

from ..errors import LiteSikeError
from .netlist import Cell, Netlist, Pin

SYSTEM, ENGINE, CROSSING = "system", "engine", "crossing"
_ENGINE_NET = "engine_clk"


class Delays(Protocol):
    """A family's figures. xilinx/delays.py says what each means."""

    CLOCK_UNCERTAINTY: float

    def is_clock(self, cell: Cell, pin: Pin) -> bool: ...
    def least_period(self, cell: Cell) -> float: ...
    def clock_to_output(self, cell: Cell, output: Pin) -> float: ...
    def through(self, cell: Cell, pin: Pin, output: Pin) -> float | None: ...
    def setup(self, cell: Cell, pin: Pin) -> float | None: ...
    def route(self, source: Cell, sink: Cell, pin: Pin, fanout: int) -> float: ...


class Wires(Protocol):
    """The delay to each pin from its net's driver, and what is known of the clock's own wires."""

    def late(self, cell: Cell, pin: Pin) -> float: ...
    def region(self, cell: Cell) -> int: ...
    def uncertainty(self, in_one_region: bool) -> float: ...


class Launch(NamedTuple):
    """Where paths start: the net of their clock, and its region of the chip."""

    clock: int
    region: int


# By net and launch: the time, and the net that it waits for.
Arrivals = dict[int, dict[Launch, tuple[float, int | None]]]


class Graph:
    """The paths through a netlist's cells. Only the cells named in `untimed` may form a loop."""

    def __init__(self, netlist: Netlist, delays: Delays, untimed: Collection[str] = ()) -> None:
        self.netlist, self.delays = netlist, delays
        self.names = {pin.net: f"{name}[{pin.bit}]" for name in sorted(netlist.wires, key=len, reverse=True)
                      for pin in netlist.wires[name]}  # fmt: skip
        self.clocks: dict[Cell, int] = {}  # the net that clocks each cell that has one
        self.launches: dict[int, float] = {}  # after that clock, for each net that such a cell drives
        self.setups: list[tuple[Cell, Pin, float]] = []  # where paths end
        # Into each net, from its driver's inputs. A net comes after those that it depends on.
        self.arcs: dict[int, list[tuple[Pin, float]]] = {}
        for cell in netlist.cells:
            self._add(cell, cell.name not in untimed)
        self._sort()

    def _add(self, cell: Cell, is_timed: bool) -> None:
        delays, clocks, inputs = self.delays, set(), []
        for pin in cell.inputs:
            if delays.is_clock(cell, pin):
                clocks.add(pin.net)
            elif is_timed and pin.net in self.netlist.drivers:
                inputs.append(pin)
        if len(clocks) > 1:
            raise LiteSikeError(f"{cell.name} is a {cell.kind} on two clocks, which cannot be timed")
        if clocks:
            (self.clocks[cell],) = clocks
            self.launches |= {output.net: delays.clock_to_output(cell, output) for output in cell.outputs}
            self.setups += ((cell, pin, ns) for pin in inputs if (ns := delays.setup(cell, pin)) is not None)
        reaching: dict[str, list[Pin]] = {}  # a pin that misses a port's higher bit misses its lower bits too
        for output in sorted(cell.outputs, key=lambda output: -output.bit):
            found = ((pin, delays.through(cell, pin, output)) for pin in reaching.get(output.port, inputs))
            self.arcs[output.net] = [(pin, ns) for pin, ns in found if ns is not None]
            reaching[output.port] = [pin for pin, _ in self.arcs[output.net]]

    def _sort(self) -> None:
        sorter = TopologicalSorter({net: [pin.net for pin, _ in into] for net, into in self.arcs.items()})
        try:
            self.arcs = {net: self.arcs[net] for net in sorter.static_order()}
        except CycleError as error:
            loop = ", ".join(self.names[net] for net in error.args[1] if net in self.names)
            raise LiteSikeError(f"the design has a combinational loop, through {loop}") from error

    def latest(
        self,
        region: Callable[[Cell], int],
        launch: Callable[[Cell, float], float],
        step: Callable[[Cell, Pin, float], float],
    ) -> Arrivals:
        """The longest paths. `launch` and `step` give the lengths, from the graph's own figure for each."""
        arrivals: Arrivals = {}
        for net, into in self.arcs.items():
            cell = self.netlist.drivers[net]
            latest = arrivals[net] = {}
            if net in self.launches:
                latest[Launch(self.clocks[cell], region(cell))] = launch(cell, self.launches[net]), None
            for pin, ns in into:
                length = step(cell, pin, ns)
                for start, (time, _) in arrivals[pin.net].items():
                    if start not in latest or time + length > latest[start][0]:
                        latest[start] = time + length, pin.net
        return arrivals

    def domain(self, clock: int) -> str:
        return ENGINE if any(pin.net == clock for pin in self.netlist.wires.get(_ENGINE_NET, ())) else SYSTEM

    def name(self, cell: Cell) -> str:
        return next((self.names[pin.net] for pin in cell.outputs if pin.net in self.names), cell.name)


class Allowance:
    """The wires of a design that has not been placed."""

    def __init__(self, graph: Graph) -> None:
        self._delays, self._drivers = graph.delays, graph.netlist.drivers
        self._fanout = Counter(pin.net for cell in graph.netlist.cells for pin in cell.inputs)

    def late(self, cell: Cell, pin: Pin) -> float:
        return self._delays.route(self._drivers[pin.net], cell, pin, self._fanout[pin.net])

    def region(self, cell: Cell) -> int:
        return 0

    def uncertainty(self, in_one_region: bool) -> float:
        return self._delays.CLOCK_UNCERTAINTY


@dataclass(frozen=True)
class TimedPath:
    """A path from a register, through `cells`, to a pin in `block`."""

    ns: float
    block: str
    start: str
    end: str
    cells: str
    clock: str  # SYSTEM, ENGINE, or a CROSSING from one to the other

    @property
    def mhz(self) -> float:
        return 1000 / self.ns


class End(NamedTuple):
    """A pin that a path from `start` reaches, and the period that it needs."""

    ns: float
    start: Launch
    cell: Cell
    pin: Pin


class Timing:
    """When each net settles after an edge of each clock, and so the periods that the clocks need."""

    def __init__(self, graph: Graph, wires: Wires | None = None) -> None:
        self.graph, self.wires = graph, wires or Allowance(graph)
        late = self.wires.late
        self.arrivals = graph.latest(
            self.wires.region, lambda _, ns: ns, lambda cell, pin, ns: late(cell, pin) + ns
        )
        self.ends = sorted(self._ends(), key=lambda end: -end.ns)

    def _ends(self) -> Iterator[End]:
        for cell, pin, setup in self.graph.setups:
            last, region = self.wires.late(cell, pin) + setup, self.wires.region(cell)
            for start, (time, _) in self.arrivals[pin.net].items():
                yield End(time + last + self.wires.uncertainty(start.region == region), start, cell, pin)

    def nets_to(self, end: End) -> list[int]:
        """The slowest path there, from its register's output on."""
        nets = [end.pin.net]
        while (earlier := self.arrivals[nets[0]][end.start][1]) is not None:
            nets.insert(0, earlier)
        return nets

    def worst_paths(self) -> list[TimedPath]:
        """The slowest of each clock between each pair of blocks, slowest first.

        A primitive's own least period counts as a path within its block.
        """
        graph, paths = self.graph, dict[tuple[str, str, str], TimedPath]()
        drivers, domains = graph.netlist.drivers, {net: graph.domain(net) for net in {*graph.clocks.values()}}
        for end in self.ends:
            nets, cell = self.nets_to(end), end.cell
            clock = domains[end.start.clock] if end.start.clock == graph.clocks[cell] else CROSSING
            if (key := (clock, drivers[nets[0]].block, cell.block)) not in paths:
                runs = [(kind, len(list(run))) for kind, run in groupby(drivers[net].kind for net in nets)]
                passed = " ".join(kind if count == 1 else f"{count}x{kind}" for kind, count in runs)
                start = graph.names.get(nets[0], drivers[nets[0]].name)
                cells = f"{passed} {cell.kind}.{end.pin.port}"
                paths[key] = TimedPath(_rounded_up(end.ns), cell.block, start, graph.name(cell), cells, clock)
        for cell, source in graph.clocks.items():
            ns, clock = _rounded_up(graph.delays.least_period(cell)), domains[source]
            if ns > (paths[key].ns if (key := (clock, cell.block, cell.block)) in paths else 0):
                name = graph.name(cell)
                paths[key] = TimedPath(ns, cell.block, name, name, f"{cell.kind}'s least period", clock)
        return sorted(paths.values(), key=lambda path: -path.ns)


def _rounded_up(ns: float) -> float:
    return ceil(round(100 * ns, 6)) / 100
