"""A cell of Yosys's netlist, with its ports on the nets of a circuit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .circuit import HIGH, Circuit, Mismatch


@dataclass
class Primitive:
    circuit: Circuit
    name: str
    kind: str
    parameters: Mapping[str, str]
    ports: Mapping[str, list[int]]

    def pin(self, port: str, bit: int = 0) -> int:
        """The net at a pin, after the pin's inverter. A pin that the design leaves open is high."""
        nets = self.ports.get(port, [])
        inverted = self.number(f"IS_{port}_INVERTED") >> bit & 1
        return self.circuit.inverted(nets[bit] if bit < len(nets) else HIGH, bool(inverted))

    def bus(self, port: str, width: int) -> list[int]:
        return [self.pin(port, bit) for bit in range(width)]

    def output(self, port: str, bit: int = 0) -> int:
        nets = self.ports.get(port, [])
        return nets[bit] if bit < len(nets) else self.circuit.net(f"{self.name}.{port}[{bit}]")

    def number(self, parameter: str, default: int = 0) -> int:
        """Undefined bits are the default's."""
        digits = reversed(self.parameters.get(parameter, f"{default:b}"))
        filled = (str(default >> place & 1) if digit == "x" else digit for place, digit in enumerate(digits))
        return int("".join(filled)[::-1], 2)

    def real(self, parameter: str, default: float) -> float:
        """Yosys writes a real with a point, and an integer in binary."""
        text = self.parameters.get(parameter, f"{default:f}")
        return float(text) if "." in text else int(text, 2)

    def text(self, parameter: str, default: str) -> str:
        return self.parameters.get(parameter, default).strip()

    def expect(self, **usual: str | int) -> None:
        """Refuses a mode that has no model here."""
        for name, value in usual.items():
            if (self.text(name, value) if isinstance(value, str) else self.number(name, value)) != value:
                raise self.refused(f"this {name}")

    def refused(self, what: str) -> Mismatch:
        return Mismatch(f"the design's {self.name} is a {self.kind} with {what}, which has no model here")
