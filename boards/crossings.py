"""Finds the paths from one clock to another that no synchroniser guards."""

from __future__ import annotations

from collections import defaultdict

from ..gateware.fp_alu.crossing import FIFO_MEMORY
from ..gateware.fp_alu.profile import COUNTS_MEMORY
from .netlist import Cell, Pin
from .timing import End, Timing

_DATA = ("D", "DI")  # a flip-flop's input, in each family


def unsynchronised(timing: Timing) -> list[str]:
    """Each as "source -> sink". A crossing must end at a flip-flop's data input, in one of two ways.

    - Straight from a register, into the first of two flip-flops in a row, which feeds nothing else.
    - From a FIFO's memory, whose pointers cross in the first way; or from the profile's, which stands still
      while it is read.

    Whether several bits that cross together may do so, as a Gray count may, is not checked.
    """
    graph = timing.graph
    loads: dict[int, list[tuple[Cell, Pin]]] = defaultdict(list)
    for cell in graph.netlist.cells:
        for pin in cell.inputs:
            loads[pin.net].append((cell, pin))

    def captures(cell: Cell, pin: Pin, clock: int) -> bool:
        return pin.port in _DATA and len(cell.outputs) == 1 and graph.clocks.get(cell) == clock

    def guarded(end: End, source: Cell) -> bool:
        clock = graph.clocks[end.cell]
        if not captures(end.cell, end.pin, clock):
            return False
        following = loads[end.cell.outputs[0].net]
        return source.name.startswith((FIFO_MEMORY, COUNTS_MEMORY)) or (
            source is graph.netlist.drivers[end.pin.net]
            and len(following) == 1
            and captures(*following[0], clock)
        )

    return sorted(
        {
            f"{graph.name(source)} -> {graph.name(end.cell)}"
            for end in timing.ends
            if end.start.clock != graph.clocks[end.cell]
            for source in _sources(timing, end)
            if not guarded(end, source)
        }
    )


def _sources(timing: Timing, end: End) -> set[Cell]:
    """The cells of the other clock that reach `end`."""
    graph, nets, waiting = timing.graph, set[int](), [end.pin.net]
    while waiting:
        if (net := waiting.pop()) not in nets and end.start in timing.arrivals[net]:
            nets.add(net)
            waiting += (pin.net for pin, _ in graph.arcs[net])
    drivers = (graph.netlist.drivers[net] for net in nets)
    return {cell for cell in drivers if graph.clocks.get(cell) == end.start.clock}
