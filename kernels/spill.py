"""Values beyond a queue's scratch slots. They lie in pages at the top of the workspace.

No instruction moves them: a call reaches a page through one of its four arguments. Where a formula's own
arguments and its pages are more than four, it is cut into several calls, each of which takes those it needs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..gateware.fp_alu import Shape, isa
from ..gateware.fp_alu.isa import Base
from .field.signature import OFFSETS
from .ir.trace import Node

_PAGES = 4
MOST_VALUES = isa.SCRATCH_SLOTS + OFFSETS * _PAGES
OWN = tuple(range(isa.ARGUMENTS))  # a formula's arguments are numbered first, and then the pages

Place = tuple[int, int]  # a base and an offset. Scratch offsets run on past the queue's own, to MOST_VALUES.


def pages(shape: Shape) -> list[int]:
    """The first slot of each."""
    return [shape.first_scratch - OFFSETS * (page + 1) for page in range(_PAGES)]


def count(places: Mapping[Node, Place]) -> int:
    """The spilled slots that `places` reach."""
    offsets = [offset + 1 for base, offset in places.values() if base == Base.SCRATCH]
    return max([*offsets, isa.SCRATCH_SLOTS]) - isa.SCRATCH_SLOTS


def _paged(place: Place) -> Place:
    base, offset = place
    if base != Base.SCRATCH or offset < isa.SCRATCH_SLOTS:
        return place
    page, down = divmod(offset - isa.SCRATCH_SLOTS, OFFSETS)
    return Base.ARGUMENT + len(OWN) + page, OFFSETS - 1 - down


def are_neighbours(first: Place, second: Place) -> bool:
    (base, offset), (other, following) = _paged(first), _paged(second)
    return (other, following) == (base, offset + 1)


def cut(
    order: Sequence[Node], places: Mapping[Node, Place]
) -> Iterator[tuple[list[Node], tuple[int, ...], dict[Node, Place]]]:
    """The fewest calls: each one's instructions, its arguments by number, and the places as it names them."""
    paged = {value: _paged(place) for value, place in places.items()}
    calls: list[tuple[list[Node], set[int]]] = [([], set())]
    for node in order:
        bases = (paged[value][0] for value in (node, *node.operands) if value in paged)
        needed = {base - Base.ARGUMENT for base in bases if base >= Base.ARGUMENT}
        if len(calls[-1][1] | needed) > isa.ARGUMENTS:
            calls.append(([], set()))
        calls[-1][0].append(node)
        calls[-1][1].update(needed)

    for nodes, used in calls:
        others = sorted(used.difference(OWN))
        arguments = tuple(own if own in used or not others else others.pop() for own in OWN)
        bases_here = {Base.ARGUMENT + number: Base.ARGUMENT + at for at, number in enumerate(arguments)}
        yield (
            nodes,
            arguments,
            {value: (bases_here.get(b, b), offset) for value, (b, offset) in paged.items()},
        )
