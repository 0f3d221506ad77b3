"""nextpnr's packed netlist, read as the primitives that its cells came from."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from ...netlist import Cell, Netlist, Pin

_CONSTANTS = {"PSEUDO_GND": 0, "PSEUDO_VCC": 1}
_INDEXED = re.compile(r"(.*)\[(\d+)\]")


class Terminal(NamedTuple):
    """A pin of a bel. A block RAM's write enable has two for each of its bits."""

    cell: Cell
    name: str
    pin: Pin


class Packed(Netlist):
    def _read(self, top: Any) -> tuple[list[Cell], dict[str, list[Pin]]]:
        self.net_names = {wire["bits"][0]: name for name, wire in top["netnames"].items()}
        self.constants = {  # their nets, and the value of each
            cell["connections"]["Y"][0]: _CONSTANTS[cell["type"]]
            for cell in top["cells"].values()
            if cell["type"] in _CONSTANTS
        }
        self.loads: dict[int, list[Terminal]] = defaultdict(list)  # of every net, the constants too
        self.sources: dict[int, Terminal] = {}
        self.tied: dict[Cell, dict[str, int]] = defaultdict(dict)  # the constant nets, by the bel's pin
        self.fixed: dict[Cell, str] = {}  # the bels that nextpnr has chosen
        cells = [
            self._cell(name, cell) for name, cell in top["cells"].items() if cell["type"] not in _CONSTANTS
        ]
        wires = defaultdict(list)
        for net, name in self.net_names.items():
            if not name.startswith("$") and "$legal" not in name:
                bus, bit = _split(name)
                wires[bus].append(Pin(bus, bit, net))
        return cells, dict(wires)

    def _cell(self, name: str, packed: Any) -> Cell:
        attributes = packed["attributes"]
        cell = Cell(name, attributes.get("X_ORIG_TYPE", packed["type"]), packed["parameters"], [], [])
        if bel := attributes.get("NEXTPNR_BEL") or attributes.get("BEL"):
            self.fixed[cell] = bel
        for bel_pin, nets in packed["connections"].items():
            for net in nets:
                pin = Pin(*_split(attributes.get(f"X_ORIG_PORT_{bel_pin}", bel_pin)), net)
                if packed["port_directions"][bel_pin] == "output":
                    cell.outputs.append(pin)
                    self.sources[net] = Terminal(cell, bel_pin, pin)
                    continue
                self.loads[net].append(Terminal(cell, bel_pin, pin))
                if net in self.constants:
                    self.tied[cell][bel_pin] = net
                else:
                    cell.inputs.append(pin)
        if (
            cell.kind == "RAMD32" and "O6" in packed["connections"]
        ):  # nextpnr ties this pin only after placing
            high = next(net for net, value in self.constants.items() if value)
            self.loads[high].append(Terminal(cell, "A6", Pin("A6", 0, high)))
        return cell


@cache
def _split(name: str) -> tuple[str, int]:
    found = _INDEXED.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, 0)
