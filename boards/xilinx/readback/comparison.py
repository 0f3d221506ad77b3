"""Shows that two circuits do the same at their pins, with no help from names or places.

The cells of both are sorted into classes: at first by their settings, and then again and again by the logic
at their inputs, until no class splits. Cells of one class start alike and are fed alike, so they stay alike
(van Eijk's register correspondence). The circuits agree if each class has the design's cells in the
bitstream too, and their output pins pair off.

Logic is compared by fingerprint. Each class's outputs get random numbers modulo a large prime, and a gate is
the polynomial of degree one in each input that agrees with its table. That is blind to the order of a LUT's
pins, to buffers and to where an inverter sits. Two different functions agree by chance about as often as
their degree divided by the prime, which is less than once in 10^20.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

from .circuit import HIGH, LOW, OUTPUT, Cell, Circuit, Mismatch

_PRIME = 2**127 - 1
_SHOWN = 8  # differences of one cell


class _Side:
    """One circuit, with a fingerprint on each net."""

    def __init__(self, circuit: Circuit, draw: random.Random) -> None:
        self.circuit, self.cells = circuit, set(circuit.cells)
        self.prints = [LOW, HIGH, *(draw.randrange(_PRIME) for _ in circuit.names[2:])]
        self.changed = set(range(len(self.prints)))
        self._pins = {cell: [net for _, net in sorted(cell.inputs.items())] for cell in circuit.cells}
        self.fed = dict.fromkeys(circuit.cells, tuple[int, ...]())  # the fingerprints at each cell's inputs

    def settle(self) -> list[Cell]:
        """Carries the changed fingerprints through the gates. Gives the cells that they reach."""
        prints, changed = self.prints, self.changed
        for net, (table, inputs) in self.circuit.gates.items():
            if not changed.isdisjoint(inputs):
                prints[net] = _polynomial(table, [prints[source] for source in inputs]) % _PRIME
                changed.add(net)
        reached = [cell for cell, nets in self._pins.items() if not changed.isdisjoint(nets)]
        for cell in reached:
            self.fed[cell] = tuple([prints[net] for net in self._pins[cell]])
        changed.clear()
        return reached

    def first_stranger(self, net: int, other: _Side) -> int:
        """The net nearest the start of `net`'s logic that `other` has no equal of."""
        known = {print_ for value in other.prints for print_ in (value, (1 - value) % _PRIME)}
        while net in self.circuit.gates and (
            strangers := [
                source for source in self.circuit.gates[net].inputs if self.prints[source] not in known
            ]
        ):
            net = strangers[0]
        return net


def compare(designed: Circuit, decoded: Circuit) -> None:
    """Both are `live` circuits."""
    draw = random.Random(0)
    design, bitstream = _Side(designed, draw), _Side(decoded, draw)
    sides = dict.fromkeys(designed.cells, design) | dict.fromkeys(decoded.cells, bitstream)
    classes: list[list[Cell]] = []
    class_of: dict[Cell, int] = {}

    def add_class(cells: list[Cell]) -> None:
        prints = defaultdict[str, int](lambda: draw.randrange(_PRIME))
        for cell in cells:
            class_of[cell] = len(classes)
            for pin, net in cell.outputs.items():
                sides[cell].prints[net] = prints[pin]
                sides[cell].changed.add(net)
        classes.append(cells)

    alike = _split(sides, _description)
    _check([alike], design, bitstream)
    for cells in alike:
        add_class(cells)
    while reached := sorted({class_of[cell] for cell in design.settle() + bitstream.settle()}):
        parts = {number: _split(classes[number], lambda cell: sides[cell].fed[cell]) for number in reached}
        _check([family for family in parts.values() if len(family) > 1], design, bitstream)
        for number, (largest, *others) in parts.items():
            classes[number] = largest  # which keeps its fingerprints, so that less logic is worked out again
            for cells in others:
                add_class(cells)


def _split(cells: Iterable[Cell], key: Callable[[Cell], Hashable]) -> list[list[Cell]]:
    """The largest part comes first."""
    parts = defaultdict(list)
    for cell in cells:
        parts[key(cell)].append(cell)
    return sorted(parts.values(), key=len, reverse=True)


def _description(cell: Cell) -> Hashable:
    return cell.kind, frozenset(cell.settings.items()), frozenset(cell.inputs)


def _polynomial(table: int, values: Sequence[int]) -> int:
    """By Shannon's expansion, on the last input."""
    if table == 0 or not values:
        return table
    rows, ones = _half(len(values))
    low, high, rest = table & ones, table >> rows, values[:-1]
    at_low = 1 if low == ones else _polynomial(low, rest)
    if high == low:
        return at_low
    at_high = 1 if high == ones else 1 - at_low if high == low ^ ones else _polynomial(high, rest)
    return at_low + values[-1] * (at_high - at_low)


@cache
def _half(inputs: int) -> tuple[int, int]:
    """The rows in half a table, and a mask for them."""
    rows = 1 << inputs - 1
    return rows, (1 << rows) - 1


def _check(families: list[list[list[Cell]]], design: _Side, bitstream: _Side) -> None:
    """The bitstream may hold copies of a cell, but no fewer than the design, and no other output pin."""
    lacking: list[tuple[Cell, list[Cell]]] = []
    strange_pins: list[Cell] = []
    for family in families:
        missing, spare = [], []
        for cells in family:
            wanted = [cell for cell in cells if cell in design.cells]
            found = [cell for cell in cells if cell not in design.cells]
            missing += wanted[len(found) :]
            spare += found[len(wanted) :]
        lacking += [(cell, spare) for cell in missing]
        strange_pins += [cell for cell in spare if cell.kind == OUTPUT]
    if lacking:
        one_of_each_kind = {cell.kind: (cell, spare) for cell, spare in lacking}
        lines = [_explained(cell, spare, design, bitstream) for cell, spare in one_of_each_kind.values()]
        raise Mismatch("\n  ".join([f"it has no equal for {len(lacking):,} of the design's cells", *lines]))
    if strange_pins:
        raise Mismatch(f"it drives ball {strange_pins[0].settings['ball']}, which the design does not")


def _explained(cell: Cell, spare: list[Cell], design: _Side, bitstream: _Side) -> str:
    def differences(other: Cell) -> list[str]:
        names = sorted(cell.settings.keys() | other.settings.keys())
        if settings := [name for name in names if cell.settings.get(name) != other.settings.get(name)]:
            return settings
        return [
            pin
            for pin, net in cell.inputs.items()
            if design.prints[net] != bitstream.prints[other.inputs[pin]]
        ]

    def told(name: str, other: Cell) -> str:
        if name in cell.inputs:
            wanted = design.circuit.names[design.first_stranger(cell.inputs[name], bitstream)]
            found = bitstream.circuit.names[bitstream.first_stranger(other.inputs[name], design)]
            return f"input {name} depends on {found}, not on {wanted}"
        if name.startswith("contents"):
            return f"the {name} differ"
        return f"{name} is {other.settings.get(name, 0)}, not {cell.settings.get(name, 0)}"

    others = [other for other in spare if other.kind == cell.kind]
    if not others:
        return f"the {cell.kind} {cell.name} is missing"
    nearest = min(others, key=lambda other: len(differences(other)))
    said = "; ".join(told(name, nearest) for name in differences(nearest)[:_SHOWN])
    return f"the {cell.kind} {cell.name} is most like {nearest.name}, where {said}"
