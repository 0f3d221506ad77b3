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
from collections.abc import Hashable, Iterable, Sequence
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
        self.fed: dict[Cell, tuple[int, ...]] = {}  # the fingerprints at each cell's inputs

    def settle(self) -> None:
        prints, changed = self.prints, self.changed
        for net, (table, inputs) in self.circuit.gates.items():
            if not changed.isdisjoint(inputs):
                prints[net] = _polynomial(table, [prints[source] for source in inputs]) % _PRIME
                changed.add(net)
        for cell, nets in self._pins.items():
            if not nets or not changed.isdisjoint(nets):
                self.fed[cell] = tuple(prints[net] for net in nets)
        changed.clear()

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

    def side(cell: Cell) -> _Side:
        return design if cell in design.cells else bitstream

    def mark(cells: Iterable[Cell]) -> None:
        prints = defaultdict[str, int](lambda: draw.randrange(_PRIME))
        for cell in cells:
            for pin, net in cell.outputs.items():
                side(cell).prints[net] = prints[pin]
                side(cell).changed.add(net)

    def split(classes: list[list[Cell]], by_settings: bool) -> list[list[list[Cell]]]:
        families = []
        for cells in classes:
            parts = defaultdict[Hashable, list[Cell]](list)
            for cell in cells:
                parts[_description(cell) if by_settings else side(cell).fed[cell]].append(cell)
            families.append(sorted(parts.values(), key=len, reverse=True))
        _check([family for family in families if len(family) > 1 or by_settings], design, bitstream)
        return families

    (classes,) = split([designed.cells + decoded.cells], by_settings=True)
    fresh = classes
    while fresh:
        for cells in fresh:
            mark(cells)
        design.settle()
        bitstream.settle()
        families = split(classes, by_settings=False)
        classes = [cells for family in families for cells in family]
        fresh = [
            cells for family in families for cells in family[1:]
        ]  # the largest part keeps its fingerprints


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
