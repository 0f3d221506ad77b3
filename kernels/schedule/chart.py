"""Draws one call of a kernel as SVG: what the issue port, the lanes and the write port do in each cycle."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from pathlib import Path

from ... import outputs
from ...gateware.fp_alu.isa import SUMS, Timing, Unit
from ..compiler import Compiled
from ..ir.trace import Node
from ..routine import Routine
from .clock import steady_call

CYCLE, ROW, LEFT, TOP = 8, 26, 80, 56  # pixels
COLOURS = {"product": "#0072b2", "sum": "#e69f00", "test or choice": "#009e73"}


def _colour(node: Node) -> str:
    if node.unit is Unit.LANE:
        return COLOURS["product"]
    return COLOURS["sum" if node.op in SUMS else "test or choice"]


def _text(x: int, y: int, words: object, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def _box(x: int, y: int, width: int, height: int, fill: str, tip: str = "") -> str:
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" stroke="white">'
        f"{tip and f'<title>{tip}</title>'}</rect>"
    )


def _bars(issued: dict[Node, list[int]], timing: Timing) -> Iterator[tuple[Node, int, int, int]]:
    """(instruction, row, first cycle, cycles). A result is drawn in the cycle before it can be used."""
    products = 0
    for node, cycles in issued.items():
        yield node, 0, cycles[0], timing.interval
        for turn in cycles[: node.turns]:
            yield node, 1 + products % timing.lanes, turn, timing.steps
            products += 1
        if node.turns:
            yield from (
                (node, 1 + timing.lanes, at + timing.mul_latency - 1, 1) for at in cycles[-len(node.values) :]
            )
        elif node.op and not node.op.sets_flag:
            yield node, 1 + timing.lanes, cycles[0] + timing.add_latency - len(node.values), len(node.values)


def draw(kernel: Compiled, timing: Timing) -> str:
    issued = steady_call(kernel.order, timing, kernel.graph.carried)
    numbers = {node: number for number, node in enumerate(kernel.order, 1)}
    rows = ["issue", *(f"lane {lane + 1}" for lane in range(timing.lanes)), "write"]
    bars, period = list(_bars(issued, timing)), kernel.period(timing)
    cycles = max(first + length for _, _, first, length in bars)
    bottom = TOP + ROW * len(rows)
    width, height = max(LEFT + CYCLE * cycles + 70, 640), bottom + 64

    title = (
        f"{escape(kernel.name)}: {kernel.products} products, {len(kernel.order)} instructions, "
        f"period {period:g} cycles, bound {kernel.bound(timing)}"
    )
    parts = [_box(0, 0, width, height, "white"), _text(LEFT, 22, title)]
    for row, name in enumerate(rows):
        y = TOP + ROW * row
        parts += [_text(LEFT - 8, y + 15, name, "end"), _box(LEFT, y, CYCLE * cycles, ROW - 4, "#eee")]
    for node, row, first, length in bars:
        assert node.op
        sources = ", ".join(f"#{numbers[a.maker]}" if a.maker in numbers else "given" for a in node.named)
        tip = f"#{numbers[node]} {node.op.name} {sources}; issues in cycle {issued[node][0]}"
        parts.append(_box(LEFT + CYCLE * first, TOP + ROW * row, CYCLE * length, ROW - 4, _colour(node), tip))

    x = LEFT + round(CYCLE * period)
    parts += [
        f'<path d="M{x} {TOP - 8}V{bottom}" stroke="black" stroke-dasharray="3"/>',
        _text(x, TOP - 12, "next call", "middle"),
        _text(LEFT - 8, bottom + 14, "cycle", "end"),
        *(_text(LEFT + CYCLE * cycle, bottom + 14, cycle) for cycle in range(0, cycles, 10)),
    ]
    for place, (name, colour) in enumerate(COLOURS.items()):
        x = LEFT + 100 * place
        parts += [_box(x, bottom + 32, 14, 14, colour), _text(x + 20, bottom + 44, name)]

    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>", ""])


def save(path: str | Path, routine: Routine, force: bool = False) -> None:
    """With loops, that is the part in which the kernel spends the most cycles."""
    part = routine.busiest
    if len(routine.calls) > 1:
        part = replace(part, name=f"{part.name}, a part run {routine.runs[routine.parts.index(part)]} times")
    outputs.write(path, draw(part, routine.modulus.timing).encode(), force)
