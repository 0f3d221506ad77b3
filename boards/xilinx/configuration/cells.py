"""The cells of a JSON netlist, as Yosys and nextpnr write them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Parameters = Mapping[str, str]


@dataclass(frozen=True)
class Cell:
    kind: str
    parameters: Parameters
    ports: Mapping[str, list[int | str]]  # each bit's net, or "0" or "1", from the lowest up
    bel: str  # where nextpnr put it, if it has

    def value(self, name: str) -> float | str:
        return value_of(self.parameters[name])

    def number(self, name: str) -> float:
        return float(self.value(name))

    def constant(self, port: str) -> int | None:
        """None if a net drives any of its bits. A port that is left out counts as 0."""
        bits = self.ports.get(port, [])
        return (
            None if any(isinstance(bit, int) for bit in bits) else int("0" + "".join(map(str, bits[::-1])), 2)
        )


def value_of(text: str) -> float | str:
    """A parameter is written as binary digits, as a real number, or as a word."""
    if re.fullmatch("[01]+", text):
        return int(text, 2)
    return float(text) if re.fullmatch(r"\d+\.\d+", text) else text


def read_cells(netlist: Path) -> dict[str, Cell]:
    """Those of the top module, by name."""
    modules = json.loads(netlist.read_bytes())["modules"].values()
    (cells,) = (module["cells"] for module in modules if "top" in module["attributes"])
    return {
        name: Cell(
            cell["type"], cell["parameters"], cell["connections"], cell["attributes"].get("NEXTPNR_BEL", "")
        )
        for name, cell in cells.items()
    }
