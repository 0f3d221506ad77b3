"""Names the wires that the router must join, and writes its answer as nextpnr's attributes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ...netlist import Cell, Pin
from ..programs import NONE
from ..router import Link, Net, Problem, Routes, Traffic
from .database import Database, Wire
from .packed import Packed, net_at
from .slices import Site

_SLICES = _INPUTS = "ABCD"
_BLOCKS = {"MULT18X18D": "_MULT18", "DP16KD": "_EBR"}  # how their pins' wires end
_PAD, _PAD_WIRES = "TRELLIS_IO", {"O": "JPADDI", "I": "PADDO"}
_FAR = 4000  # picoseconds, to or from a pad
_FIXED = 4  # nextpnr's strength for what its router must go round


class Wiring:
    """`guesses` has the placer's delay for each pin that is ours to route."""

    def __init__(
        self,
        packed: Packed,
        chip: Database,
        sites: Mapping[Cell, Site],
        guesses: Mapping[tuple[Cell, Pin], int],
    ) -> None:
        self._packed, self._chip, self._sites = packed, chip, sites
        self._pads = {
            x: packed.top["cells"][x.name]["attributes"]["BEL"] for x in packed.cells if x.kind == _PAD
        }
        guesses = {**guesses, **dict.fromkeys(self._pins_of_pads(), _FAR)}
        self._links_of: dict[tuple[Cell, Pin], list[int]] = {}
        self._sources: list[Wire] = []
        self.problem = problem = Problem(links_of=self._links_of)
        self._enables = self._shared_enables()
        loads = defaultdict(list)
        for cell, pin in guesses:
            loads[pin.net].append((cell, pin))
        for net, pins in loads.items():
            driver = packed.drivers[net]
            self._sources.append(
                self._wire(driver, next(pin.port for pin in driver.outputs if pin.net == net))
            )
            problem.nets.append(Net(Traffic.DATA, NONE, *chip.find(self._sources[-1])))
            problem.net_numbers.append(net)
            numbers: dict[tuple[Wire, ...], int] = {}
            for cell, pin in pins:
                if (choices := self._choices(cell, pin.port)) not in numbers:
                    numbers[choices], found = len(problem.links), [chip.find(wire) for wire in choices]
                    wires = tuple(index for _, index in found)
                    problem.links.append(Link(len(problem.nets) - 1, guesses[cell, pin], found[0][0], wires))
                self._links_of[cell, pin] = [numbers[choices]]

    def _pins_of_pads(self) -> Iterator[tuple[Cell, Pin]]:
        """The end of each link between a pad and a placed cell."""
        for cell in (*self._sites, *self._pads):
            starts = self._sites if cell in self._pads else self._pads
            yield from ((cell, pin) for pin in cell.inputs if self._packed.drivers.get(pin.net) in starts)

    def _shared_enables(self) -> dict[Cell, str]:
        """The pin for each multiplier's CE1. A group of multipliers has four, and CE0 is tied high."""
        groups: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
        enables = {}
        for cell, (x, y, along) in self._sites.items():
            if cell.kind == "MULT18X18D" and (net := net_at(cell, "CE1")):
                taken = groups[x - along, y]
                enables[cell] = taken.setdefault(net, f"CE{1 + len(taken)}")
        return enables

    def _wire(self, cell: Cell, port: str) -> Wire:
        if cell in self._pads:
            column, row, pad = self._pads[cell].split("/")
            return Wire(int(column[1:]), int(row[1:]), f"{_PAD_WIRES[port]}{pad[-1]}_PIO")
        x, y, place = self._sites[cell]
        if cell.kind in _BLOCKS:
            return Wire(x, y, f"J{self._enables[cell] if port == 'CE1' else port}{_BLOCKS[cell.kind]}")
        (number, half), letter = divmod(place, 2), _SLICES[place // 2]
        if cell.kind == "TRELLIS_RAMW":
            name = f"{port}C" if port.startswith("W") else f"{port[0]}{4 + int(port[1])}"
        elif (port, half) in (("FCO", 0), ("FCI", 1)):
            name = f"FXA{letter}"  # this carry has no wire, so an unused one stands for both its ends
        elif port in ("FCO", "FCI"):
            name = port + letter * (place not in (0, 7))
        elif port in ("CE", "LSR", "WRE"):
            name = f"{port}{number}"
        elif port.startswith("W"):
            name = f"{port}{half if port == 'WD' else ''}{letter}"
        else:
            name = f"{port}{place}"
        return Wire(x, y, f"{name}_SLICE")

    def _choices(self, cell: Cell, port: str) -> tuple[Wire, ...]:
        """A LUT takes an input on any pin. In a carry chain, only A and B can trade places, or C and D."""
        mode = cell.parameters.get("MODE", "LOGIC")
        if cell.kind != "TRELLIS_COMB" or mode == "DPRAM" or port not in list(_INPUTS):
            return (self._wire(cell, port),)
        x, y, place = self._sites[cell]
        pins = _INPUTS if mode != "CCU2" else "AB" if port in "AB" else "CD"
        return tuple(Wire(x, y, f"{pin}{place}") for pin in pins)

    def _bel(self, cell: Cell) -> str:
        x, y, place = self._sites[cell]
        bels = {
            "MULT18X18D": f"MULT18_{place}",
            "DP16KD": f"EBR{place // 2}",
            "TRELLIS_RAMW": "SLICEC.RAMW",
            "TRELLIS_FF": f"SLICE{_SLICES[place // 2]}.FF{place % 2}",
        }
        return f"X{x}/Y{y}/" + bels.get(cell.kind, f"SLICE{_SLICES[place // 2]}.K{place % 2}")

    def design(self, routes: Routes) -> dict[str, Any]:
        cells, chip = self._packed.top["cells"], self._chip
        for cell in self._packed.cells:
            attributes = cells[cell.name]["attributes"]
            if bel := self._bel(cell) if cell in self._sites else attributes.pop("BEL", None):
                attributes |= {"NEXTPNR_BEL": bel, "BEL_STRENGTH": f"{_FIXED:b}"}
        for cell, port in self._enables.items():
            connections = cells[cell.name]["connections"]
            connections["CE1"], connections[port] = connections[port], connections["CE1"]
            cells[cell.name]["parameters"]["REG_INPUTA_CE"] = port

        steps: dict[int, list[str]] = defaultdict(list)
        for hop in routes.hops:
            x, y, kind = chip.tiles[hop.tile]
            steps[hop.net].append(_step(x, y, *chip.kind(kind).pips[hop.pip]))
        for (cell, pin), (link,) in self._links_of.items():
            if len(choices := self._choices(cell, pin.port)) > 1:
                ends = (
                    Wire(0, 0, x.name)
                    for x in (choices[routes.arrivals[link].choice], self._wire(cell, pin.port))
                )
                steps[self.problem.links[link].net].append(_step(*self._sites[cell][:2], *ends))
        named = {net: wire for wire in self._packed.top["netnames"].values() for net in wire["bits"]}
        for number, its in steps.items():
            x, y, name = self._sources[number]
            named[self.problem.net_numbers[number]]["attributes"]["ROUTING"] = ";".join(
                [f"X{x}/Y{y}/{name};;{_FIXED}", *its]
            )
        return self._packed.design


def _step(x: int, y: int, source: Wire, sink: Wire) -> str:
    pip = "->".join(f"{end.x}_{end.y}_{end.name}" for end in (source, sink))
    return f"X{x + sink.x}/Y{y + sink.y}/{sink.name};X{x}/Y{y}/{pip};{_FIXED}"
