"""Reads Yosys's netlist into a circuit. The primitives mean what AMD's simulation models say."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from . import clocks, dsp, pads, ram, slices
from .circuit import BUFFER, HIGH, LOW, NOT, Circuit, Mismatch
from .primitive import Primitive


def _one_input(table: int) -> Callable[[Primitive], None]:
    return lambda cell: cell.circuit.drive(cell.output("O"), table, cell.pin("I"))


_READERS: dict[str, Callable[[Primitive], None]] = {
    **{f"LUT{size}": slices.lut for size in range(1, 7)},
    **dict.fromkeys(("IBUF", "OBUF", "BUFG"), _one_input(BUFFER)),
    **dict.fromkeys(slices.FLIP_FLOPS, slices.flip_flop),
    **dict.fromkeys(("RAM32M", "RAM64M"), slices.four_port_ram),
    "INV": _one_input(NOT),
    "CARRY4": slices.carry_chain,
    "RAMB18E1": ram.designed,
    "DSP48E1": dsp.designed,
    "MMCME2_ADV": clocks.designed_mmcm,
}


def read(netlist: Path, xdc: str, contents: Mapping[str, Mapping[str, str]]) -> Circuit:
    modules = json.loads(netlist.read_bytes())["modules"].values()
    (top,) = (module for module in modules if module["attributes"].get("top"))
    if strangers := contents.keys() - top["cells"].keys():
        raise Mismatch(f"the design has no cell called {min(strangers)}")

    circuit = Circuit()
    nets: dict[int | str, int] = {"0": LOW, "1": HIGH, "x": HIGH}  # an input with no wire to it is high
    for name, wire in sorted(top["netnames"].items(), key=lambda item: item[1]["hide_name"]):
        for place, bit in enumerate(wire["bits"]):
            if bit not in nets:
                nets[bit] = circuit.net(f"{name}[{place}]" if len(wire["bits"]) > 1 else name)

    def nets_of(bits: list[int | str]) -> list[int]:
        return [nets[bit] if bit in nets else nets.setdefault(bit, circuit.net(f"net {bit}")) for bit in bits]

    for name, cell in top["cells"].items():
        if cell["type"] not in _READERS:
            raise Mismatch(f"the design's {name} is a {cell['type']}, which has no model here")
        ports = {port: nets_of(bits) for port, bits in cell["connections"].items()}
        parameters = {**cell["parameters"], **contents.get(name, {})}
        _READERS[cell["type"]](Primitive(circuit, name, cell["type"], parameters, ports))
    for name, port in top["ports"].items():
        for place, net in enumerate(nets_of(port["bits"])):
            pin = f"{name}[{place}]" if len(port["bits"]) > 1 else name
            circuit.cells.append(pads.designed(pin, port["direction"], net, xdc))
    return circuit.live()
