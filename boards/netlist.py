"""A flat netlist of a family's primitives, as Yosys writes it, and what it occupies."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import LiteSikeError

OTHER = "bus and registers"
# For Yosys, which merges equal registers unless the cells, and not just their wires, are to be kept.
KEEP_COPIES = "proc; setattr -set keep 1 a:keep %ci1 t:$dff %i"

# How many LUTs each distributed memory takes, and the ECP5's pair of adders.
_MEMORY_LUTS = {
    "RAM32X1S": 1, "RAM32X1D": 2, "RAM32M": 4, "RAM64X1S": 1, "RAM64X1D": 2, "RAM64M": 4,
    "RAM128X1S": 2, "RAM128X1D": 4, "RAM256X1S": 4, "SRL16E": 1, "SRLC32E": 1,
    "TRELLIS_DPR16X4": 6, "CCU2C": 2,
}  # fmt: skip
_FLIP_FLOPS = ("FD", "TRELLIS_FF")
_BLOCK_RAMS = {"RAMB18E1": 0.5, "RAMB36E1": 1.0, "DP16KD": 0.5}


class Pin(NamedTuple):
    port: str
    bit: int
    net: int


@dataclass(eq=False)
class Cell:
    """One primitive. Pins that are tied to a constant are left out."""

    name: str
    kind: str
    parameters: Mapping[str, str]
    inputs: list[Pin]
    outputs: list[Pin]
    block: str = ""

    def uses(self, register: str, default: bool = True) -> bool:
        """Whether an optional internal register, such as a DSP's PREG, is switched on."""
        return "1" in self.parameters[register] if register in self.parameters else default


@dataclass(frozen=True)
class Area:
    lut: int
    ff: int
    dsp: int
    bram36: float

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> Area:
        """Each LUT cell counts in full, though Vivado packs pairs of small ones together."""
        kinds = [cell.kind for cell in cells]
        return cls(
            lut=sum(_MEMORY_LUTS.get(kind, kind.startswith(("LUT", "INV"))) for kind in kinds),
            ff=sum(kind.startswith(_FLIP_FLOPS) for kind in kinds),
            dsp=kinds.count("DSP48E1") + kinds.count("MULT18X18D"),
            bram36=sum(_BLOCK_RAMS.get(kind, 0.0) for kind in kinds),
        )


class Netlist:
    """The top module of a Yosys JSON file."""

    def __init__(self, path: Path) -> None:
        modules = json.loads(path.read_bytes())["modules"]
        (top,) = (module for module in modules.values() if module["attributes"].get("top"))
        self.cells, self.wires = self._read(top)
        self.drivers = {pin.net: cell for cell in self.cells for pin in cell.outputs}

    def _read(self, top: Any) -> tuple[list[Cell], dict[str, list[Pin]]]:
        cells = []
        for name, cell in top["cells"].items():
            if cell["type"].startswith("$"):
                raise LiteSikeError(f"Yosys left {name} as {cell['type']}, which is not a primitive")
            pins: dict[str, list[Pin]] = {"input": [], "output": []}
            for port, nets in cell["connections"].items():
                pins[cell["port_directions"][port]] += _pins(port, nets)
            cells.append(Cell(name, cell["type"], cell["parameters"], pins["input"], pins["output"]))
        named = {name: wire["bits"] for name, wire in top["netnames"].items() if not wire["hide_name"]}
        return cells, {name: _pins(name, nets) for name, nets in named.items()}

    def assign_blocks(self, registers: Mapping[str, str]) -> None:
        """Given the block of each named register, counts logic with the nearest register that it feeds.

        A name that ends with a dot stands for all the flip-flops of a flattened module.
        """
        queue: deque[Cell] = deque()

        def claim(net: int, block: str) -> None:
            cell = self.drivers.get(net)
            if cell and not cell.block:
                cell.block = block
                queue.append(cell)

        for name, block in registers.items():
            for pin in self.wires.get(name, ()):
                claim(pin.net, block)
        for name, pins in self.wires.items():
            module = name[: name.find(".") + 1]
            for pin in pins if module in registers else ():
                if pin.net in self.drivers and self.drivers[pin.net].kind.startswith(_FLIP_FLOPS):
                    claim(pin.net, registers[module])
        while queue:
            cell = queue.popleft()
            for pin in cell.inputs:
                claim(pin.net, cell.block)
        for cell in self.cells:
            cell.block = cell.block or OTHER


def _pins(port: str, nets: list[int | str]) -> list[Pin]:
    return [Pin(port, bit, net) for bit, net in enumerate(nets) if isinstance(net, int)]
