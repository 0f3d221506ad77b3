"""A kernel as a C function over a software field. Its four arguments are slots, as on the engine."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ...kernels.field import Fp2, Residues
from ...kernels.field.signature import LEAVES, Signature, layout, members, plain
from ...kernels.library import Formula
from .calls import COPY, END, LOOP, Cell, Cells, FieldCall, Lowering, copy

_PARTS = (".re", ".im")


@dataclass(frozen=True)
class Straight:
    """`body` uses the slots a0 to a3, `index0`, and the constants that `field` has gathered."""

    name: str
    body: tuple[str, ...]
    field: Lowering
    routines: Counter[str]
    temporaries: int  # elements on the stack


def _fp2_offsets(kind: Any, first: int) -> Iterator[int]:
    if plain(kind) is Fp2:
        yield first
    elif plain(kind) not in LEAVES:
        for member in members(kind).values():
            yield from _fp2_offsets(member, first)
            first += len(layout(member))


class _Body:
    """The calls of one formula, and a place for each value."""

    def __init__(self, formula: Formula, residues: Residues) -> None:
        signature, field = Signature.of(formula), Lowering(residues)
        self.field, self.fp2s, places = field, set[tuple[str | None, ...]](), []
        for kind, (argument, first) in zip(signature.arguments, signature.places, strict=True):
            self.fp2s |= {
                (f"a{argument}[{at}]", f"a{argument}[{at + 1}]") for at in _fp2_offsets(kind, first)
            }
            slots = ((f"a{argument}[{at}]", stored) for at, stored in enumerate(layout(kind), first))
            places.append([(s, r.bound) if r else (f"(*(integer *)&{s})", 0) for s, r in slots])
        given = [
            [Cell(bound, "fp" if bound else "integer", place) for place, bound in argument]
            for argument in places[len(signature.outputs) :]
        ]
        values = signature.run(formula, field, itertools.chain(*given), field.fetch)

        # Each output's place, the value that it takes, and the inputs that may be lying there.
        self.outputs: dict[str, tuple[Cell, list[Cell]]] = {}
        for number in range(len(signature.outputs)):
            for offset, (place, bound) in enumerate(places[number]):
                there = [given[twin][offset] for twin in signature.twins(number)]
                self.outputs[place] = field.store(next(values), bound), there

        self.partners: dict[Cell, Cells] = {}
        self.calls = list(self._paired(self._needed()))

    def _needed(self) -> list[FieldCall]:
        """An output that is an input or a constant is copied, so that a call makes every output."""
        calls = list(self.field.calls)
        for place, (cell, there) in self.outputs.items():
            if cell.place:
                calls.append(copy(cell))
                self.outputs[place] = calls[-1].written[0], there
        live, before = {cell for cell, _ in self.outputs.values()}, 0
        while len(live) > before:  # a loop carries values backwards
            before = len(live)
            for call in reversed(calls):
                if live.intersection(call.written):
                    live.update(call.read)
        return [call for call in calls if live.intersection(call.written) or not call.results]

    def _paired(self, calls: list[FieldCall]) -> Iterator[FieldCall]:
        """The parts of an fp2 must lie together. Those that cannot are copied."""
        for call in calls:
            operands = []
            for cells in call.operands:
                if len(cells) == 2 and not self._join(cells):
                    copies = [copy(cell) for cell in cells]
                    yield from copies
                    self._join(cells := tuple(each.written[0] for each in copies))
                operands.append(cells)
            if call.results and len(call.results[0]) == 2:
                self._join(call.results[0])
            yield replace(call, operands=tuple(operands))

    def _join(self, cells: Cells) -> bool:
        if cells[0] is not cells[1] and not any(cell.place or cell in self.partners for cell in cells):
            self.partners.update(dict.fromkeys(cells, cells))
        return self.partners.get(cells[0]) == cells or tuple(cell.place for cell in cells) in self.fp2s

    def _lives(self) -> tuple[dict[Cell, int], dict[Cell, int]]:
        """When each cell is first written, and last used. One that a loop finds is kept until it ends."""
        made, last, loops = dict[Cell, int](), dict[Cell, int](), []
        for time, call in enumerate(self.calls):
            made.update({cell: time for cell in call.written if cell not in made})
            last.update(dict.fromkeys([*call.written, *call.read], time))
            if call.routine == LOOP:
                loops.append(time)
            elif call.routine == END:
                start = loops.pop()
                last.update({cell: time for cell in last if made.get(cell, -1) < start < last[cell]})
        return made, last

    def place(self) -> Counter[str]:
        """Returns how many temporaries of each type that took."""
        made, last = self._lives()

        # A value is made where it must end up, unless an input that may lie there is still to be read.
        homes = {
            cell: place
            for place, (cell, there) in self.outputs.items()
            if all(last.get(twin, 0) <= made[cell] for twin in there)
        }
        for cell, home in homes.items():
            if cell not in self.partners or tuple(map(homes.get, self.partners[cell])) in self.fp2s:
                cell.place = home

        last.update({cell: len(self.calls) for cell, _ in self.outputs.values()})
        busy_until: dict[str, int] = {}
        count = Counter[str]()
        for cell in made:
            if cell.place:
                continue
            cells, kind = self.partners.get(cell, (cell,)), "fp2" if cell.type == "fp" else cell.type
            for number in itertools.count():
                parts = [f"{kind}s[{number}]{part}" for part in (_PARTS if kind == "fp2" else ("",))]
                free = [part for part in parts if busy_until.get(part, 0) <= made[cell]]
                if len(free) >= len(cells):
                    break
            count[kind] = max(count[kind], number + 1)
            for one, part in zip(cells, free, strict=False):
                one.place, busy_until[part] = part, max(last[one], made[one] + 1)
        return count

    def statements(self) -> Iterator[str]:
        for call in self.calls:
            groups = (*call.results, *call.operands)
            if call.routine == LOOP:
                yield f"for ({call.extra[0]}) {{"
            elif call.routine == END:
                yield END
            elif call.routine == COPY:
                yield " = ".join(str(cells[0].place) for cells in groups) + ";"
            else:
                arguments = ("(fp2 *)" * (len(cells) == 2) + f"&{cells[0].place}" for cells in groups)
                yield f"{call.routine}({', '.join([*arguments, *call.extra])});"
        yield from (
            f"{place} = {cell.place};" for place, (cell, _) in self.outputs.items() if cell.place != place
        )


@cache
def straighten(formula: Formula, residues: Residues) -> Straight:
    body = _Body(formula, residues)
    count = body.place()
    lines = [*(f"{kind} {kind}s[{number}];" for kind, number in count.items()), *body.statements()]
    routines = Counter(call.routine for call in body.calls)
    return Straight(formula.__name__, tuple(lines), body.field, routines, 2 * count["fp2"] + count["integer"])
