"""nextpnr's packed netlist."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ...netlist import Cell, Netlist, Pin

GLOBAL = "$glbnet$"  # starts the name of a clock's net


class Packed(Netlist):
    """Its clocks take their names from `synthesised`, since nextpnr keeps only one name for each net."""

    def __init__(self, path: Path, synthesised: Netlist, clocks: list[str]) -> None:
        self.design = json.loads(path.read_bytes())
        (self.top,) = self.design["modules"].values()
        self.cells, self.wires = self._read(self.top)
        self.drivers = {pin.net: cell for cell in self.cells for pin in cell.outputs}
        self.clock_nets = {
            clock: name
            for clock in clocks
            for name in self.wires
            if name.startswith(GLOBAL)
            and _net(synthesised, name.removeprefix(GLOBAL)) == _net(synthesised, clock)
        }
        self.wires |= {clock: self.wires[name] for clock, name in self.clock_nets.items()}

    def _read(self, top: Any) -> tuple[list[Cell], dict[str, list[Pin]]]:
        cells = []
        for name, cell in top["cells"].items():
            pins: dict[str, list[Pin]] = {"input": [], "output": [], "inout": []}
            for port, nets in cell["connections"].items():
                pins[cell["port_directions"][port]] += (Pin(port, 0, net) for net in nets)
            cells.append(Cell(name, cell["type"], cell["parameters"], pins["input"], pins["output"]))
        return cells, {
            name: [Pin(name, 0, net) for net in wire["bits"]] for name, wire in top["netnames"].items()
        }


def _net(netlist: Netlist, name: str) -> list[int]:
    return [pin.net for pin in netlist.wires.get(name, ())]


def net_at(cell: Cell, port: str) -> int | None:
    return next((pin.net for pin in cell.inputs + cell.outputs if pin.port == port), None)
