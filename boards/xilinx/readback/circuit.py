"""The form that both the design and the bitstream are brought to: gates, and cells that hold state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from ....errors import LiteSikeError

LOW, HIGH = 0, 1  # the two nets that every circuit has
BUFFER, NOT, OR, XOR = 0b10, 0b01, 0b1110, 0b0110
MUX = 0b1100_1010  # of: the input for low, the input for high, the select

# The kinds of cell.
INPUT, OUTPUT, FLIP_FLOP, STAGE = "input pin", "output pin", "flip-flop", "ring's stage"
LUT_RAM, BLOCK_RAM, DSP, MMCM = "LUT RAM", "block RAM", "DSP", "MMCM"


class Mismatch(LiteSikeError):
    """The bitstream is not the design, or holds something that cannot be judged."""


class Gate(NamedTuple):
    table: int  # the first input is the lowest bit of a row's number
    inputs: tuple[int, ...]

    @property
    def is_buffer(self) -> bool:
        return self.table == BUFFER and len(self.inputs) == 1


@dataclass(eq=False)
class Cell:
    """Two cells of one kind, with equal settings and equal inputs, behave alike."""

    kind: str
    name: str
    settings: Mapping[str, Hashable]
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


@dataclass
class Circuit:
    """Nets are numbers. One that neither a gate nor a cell drives floats, and equals nothing."""

    names: list[str] = field(default_factory=lambda: ["0", "1"])  # of the nets
    gates: dict[int, Gate] = field(default_factory=dict)  # by the net that each drives
    cells: list[Cell] = field(default_factory=list)

    def net(self, name: str) -> int:
        self.names.append(name)
        return len(self.names) - 1

    def drive(self, net: int, table: int, *inputs: int) -> None:
        """Has a gate drive `net`. The gate keeps only the inputs that matter, each once."""
        distinct = list(dict.fromkeys((LOW, HIGH, *inputs)))
        table, kept = _reduced(table, tuple(map(distinct.index, inputs)))
        self.gates[net] = Gate(table, tuple(distinct[index] for index in kept))

    def gate(self, name: str, table: int, *inputs: int) -> int:
        self.drive(net := self.net(name), table, *inputs)
        return net

    def inverted(self, net: int, invert: bool) -> int:
        if not invert:
            return net
        return HIGH - net if net in (LOW, HIGH) else self.gate(f"not {self.names[net]}", NOT, net)

    def carry(self, name: str, carry: int, propagate: int, generate: int) -> tuple[int, int]:
        """One bit of a CARRY4: its sum, and its carry out."""
        # Each input is a net of its own, as in a slice, even where the design gives two of them one signal.
        propagate, generate = (self.gate(self.names[net], BUFFER, net) for net in (propagate, generate))
        return (
            self.gate(f"{name}'s sum", XOR, carry, propagate),
            self.gate(f"{name}'s carry", MUX, generate, carry, propagate),
        )

    def _fold_constants(self) -> None:
        """A router may bring a constant from a LUT far away. The gate that gets it needs fewer pins."""
        levels = {LOW: LOW, HIGH: HIGH}
        for net in _in_order({net: gate.inputs for net, gate in self.gates.items()}):
            table, inputs = self.gates[net]
            if all(source in levels for source in inputs):
                levels[net] = table >> number([levels[source] for source in inputs]) & 1
        for net, (table, inputs) in self.gates.items():
            if not levels.keys().isdisjoint(inputs):
                self.drive(net, table, *(levels.get(source, source) for source in inputs))

    def live(self) -> Circuit:
        """The part that the output pins depend on, without buffers, and each gate after its inputs.

        A gate in a loop is a stage of a ring oscillator. It is given a cell, which stands for its delay.
        """
        self._fold_constants()
        drivers = {net: cell for cell in self.cells for net in cell.outputs.values()}
        cells = {cell for cell in self.cells if cell.kind == OUTPUT}
        waiting, seen = [net for cell in cells for net in cell.inputs.values()], set()
        while waiting:
            if (net := waiting.pop()) not in seen:
                seen.add(net)
                if net in self.gates:
                    waiting += self.gates[net].inputs
                elif net in drivers and drivers[net] not in cells:
                    cells.add(drivers[net])
                    waiting += drivers[net].inputs.values()
        gates = {net: gate for net, gate in self.gates.items() if net in seen}
        live = Circuit(list(self.names), {}, [cell for cell in self.cells if cell in cells])
        for net in _in_loops(gates):
            if not gates[net].is_buffer:
                gates[before := live.net(self.names[net])] = gates.pop(net)
                live.cells.append(Cell(STAGE, self.names[net], {}, {"I": before}, {"O": net}))
        same: dict[int, int] = {}  # the net that each buffer or constant repeats
        for net in _in_order({net: gate.inputs for net, gate in gates.items()}):
            table, inputs = gates[net].table, tuple(same.get(source, source) for source in gates[net].inputs)
            if {LOW, HIGH}.issuperset(inputs):
                same[net] = table >> number(inputs) & 1
            elif gates[net].is_buffer:
                same[net] = inputs[0]
            else:
                live.gates[net] = Gate(table, inputs)
        live.cells = [
            replace(cell, inputs={pin: same.get(net, net) for pin, net in cell.inputs.items()})
            for cell in live.cells
        ]
        return live


def _in_order(needs: Mapping[int, Sequence[int]]) -> list[int]:
    """Each key after the keys that it needs. Those in a loop, or behind one, are left out."""
    users, lacking = defaultdict(list), dict.fromkeys(needs, 0)
    for key, needed in needs.items():
        for other in needed:
            if other in needs:
                users[other].append(key)
                lacking[key] += 1
    order = [key for key, count in lacking.items() if not count]
    for key in order:
        for user in users[key]:
            lacking[user] -= 1
            if not lacking[user]:
                order.append(user)
    return order


def _in_loops(gates: Mapping[int, Gate]) -> list[int]:
    """The gates that have a loop both before them and after them."""
    behind = gates.keys() - _in_order({net: gate.inputs for net, gate in gates.items()})
    readers = {net: [other for other in behind if net in gates[other].inputs] for net in behind}
    return sorted(behind.difference(_in_order(readers)))


@cache
def _reduced(table: int, sources: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """`table` over the sources that it depends on, and those sources. Sources 0 and 1 are the constants."""
    variables = sorted(set(sources) - {LOW, HIGH})
    rows = [sum(1 << pin for pin, source in enumerate(sources) if source == HIGH)]
    for variable in variables:
        pins = sum(1 << pin for pin, source in enumerate(sources) if source == variable)
        rows += [row | pins for row in rows]
    values, kept = [table >> row & 1 for row in rows], []
    for (
        variable
    ) in variables:  # each turn takes the lowest variable out, and puts it back on top if it matters
        low, high = values[::2], values[1::2]
        values = low if low == high else low + high
        kept += [variable] * (low != high)
    return number(values), tuple(kept)


def number(bits: Sequence[int]) -> int:
    """The lowest bit comes first."""
    return sum(bit << place for place, bit in enumerate(bits))
