"""Draws an exchange: each party's strategy, and each of the four walks on the whole graph."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import gcd
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from ..bases import Pair
from ..params import ParameterSet
from . import graph
from .exchange import PARTIES, Walk, written
from .library import strategy

COLOURS, INK, MUTED = {2: "#1f6feb", 3: "#d4570b"}, "#1f2328", "#8c959f"
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "walk", "font.size": 10}
_LABELLED_LEAVES, _LABELLED_VERTICES = 16, 40

Spot = tuple[float, float]
Place = tuple[int, int]  # of a point: how often it has been multiplied, and through how many isogenies


def branches(counts: Sequence[int]) -> Iterator[tuple[Place, Place]]:
    """Each run of multiplications or of evaluations that a strategy makes."""
    remaining, waiting = iter(counts), [((0, 0), len(counts) + 1)]
    while waiting:
        (multiplied, evaluated), leaves = waiting.pop()
        if leaves > 1:
            times = next(remaining)
            left, right = (multiplied + times, evaluated), (multiplied, evaluated + leaves - times)
            yield from (((multiplied, evaluated), end) for end in (left, right))
            waiting += [(right, times), (left, leaves - times)]


def strategies(params: ParameterSet) -> Figure:
    figure = Figure((10, 4.4), layout="constrained")
    for degree, axes in zip(PARTIES, figure.subplots(1, 2), strict=True):
        leaves = params.exponent(degree)
        runs = np.array([*branches(strategy(degree, leaves))])
        lines = runs @ np.array([[-1, -1], [1, -1]])
        small = leaves <= _LABELLED_LEAVES
        for kind, colour, words in (
            (0, INK, f"multiplications by {degree}"),
            (1, COLOURS[degree], "evaluations of an isogeny"),
        ):
            lengths = runs[:, 1, kind] - runs[:, 0, kind]
            drawn = LineCollection(lines[lengths > 0].tolist(), label=f"{lengths.sum():,} {words}")
            axes.add_collection(drawn).set(color=colour, linewidth=2 if small else 0.7)
        for start, end in lines if small else ():
            axes.plot(*np.linspace(start, end, 1 + start[1] - end[1]).T, ".", color=INK, markersize=8)
        for leaf in range(leaves) if small else (0, leaves - 1):
            place = 2 * leaf + 1 - leaves, 1 - leaves
            axes.plot(*place, "o", color=COLOURS[degree])
            axes.annotate(str(leaf + 1), place, (0, -16), textcoords="offset points", ha="center")
        axes.plot(0, 0, "o", color=INK)
        root = f"P + [k]Q, of order {degree}^{leaves}"
        axes.annotate(root, (0, 0), (0, 8), textcoords="offset points", ha="center")
        axes.set_title(f"{PARTIES[degree]}: each leaf is the kernel of a {degree}-isogeny", pad=14)
        axes.margins(0.05, 0.1)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
        axes.set_axis_off()
    return figure


def _on_circle(vertices: Sequence[Pair], visited: Sequence[Pair]) -> dict[Pair, complex]:
    """The visited ones are spread evenly, each far from the one before, so that arrows are long."""
    count = len(visited)
    stride = next(n for n in range(max(1, round(0.38 * count)), 2 * count + 1) if gcd(n, count) == 1)
    taken = {n * stride % count * len(vertices) // count: j for n, j in enumerate(visited)}
    others = (j for j in vertices if j not in visited)
    turn = -2j * np.pi / len(vertices)
    return {
        taken.get(place) or next(others): complex(1j * np.exp(turn * place)) for place in range(len(vertices))
    }


def _xy(place: complex) -> Spot:
    return place.real, place.imag


def _label(axes: Axes, at: complex, text: str, **style: Any) -> None:
    """Outside the circle, where no arrow goes."""
    is_left, angle = at.real < -1e-9, np.degrees(np.angle(at))
    turned: dict[str, Any] = {"rotation": angle + 180 * is_left, "rotation_mode": "anchor"}
    x, y = _xy(1.08 * at)
    axes.text(x, y, text, ha="right" if is_left else "left", va="center", **turned, **style)


def _steps(axes: Axes, walk: Walk, at: Mapping[Pair, complex]) -> None:
    """Each number stands where it is farthest from the other numbers and arrows."""
    colour, numbered = COLOURS[walk.degree], [10 + 0j]
    steps = list(pairwise(at[j] for j in walk.invariants))
    for number, (tail, head) in enumerate(steps, 1):
        places = [tail + (head - tail) * share for share in (0.5, 0.35, 0.65)]
        others = [x for step in steps if {*step} != {tail, head} for x in np.linspace(*step, 30)]
        if tail == head:
            places = [tail * share for share in (0.85, 0.68, 0.51)]
        else:
            arrow = FancyArrowPatch(
                _xy(tail), _xy(head), arrowstyle="-|>", shrinkA=4, shrinkB=4, mutation_scale=16
            )
            axes.add_patch(arrow).set(color=colour, linewidth=2, zorder=3)
        numbered.append(max(places, key=lambda place: min(0.2, *(abs(place - x) for x in numbered + others))))
        box = {"boxstyle": "circle", "facecolor": "white", "edgecolor": colour}
        text = f"{number}{'↻' * (tail == head)}"
        axes.text(
            *_xy(numbered[-1]),
            text,
            color=colour,
            ha="center",
            va="center",
            bbox=box,
            weight="bold",
            zorder=4,
        )


def walks_on_graph(params: ParameterSet, walks: Sequence[Walk]) -> Figure:
    """A panel for each walk, with every vertex at the same place in all."""
    vertices, edges = graph.vertices(params.p), {degree: graph.edges(params.p, degree) for degree in PARTIES}
    at = _on_circle(vertices, list(dict.fromkeys(j for walk in walks for j in walk.invariants)))
    figure = Figure((10, 10.6), layout="constrained")
    figure.suptitle(f"The {len(vertices)} supersingular j-invariants of p = {params.p}", weight="bold")
    for axes, walk in zip(figure.subplots(2, 2).flat, walks, strict=False):
        colour, lines = COLOURS[walk.degree], [(_xy(at[j]), _xy(at[k])) for j, k in edges[walk.degree]]
        axes.add_collection(
            LineCollection(lines, color=MUTED, alpha=min(0.4, 25 / len(lines)), linewidth=0.6)
        )
        for j, place in at.items():
            axes.plot(
                *_xy(place),
                "o" if j in walk.invariants else ".",
                color=colour if j in walk.invariants else MUTED,
            )
            if j in walk.invariants:
                _label(axes, place, written(j), color=INK, size=9, weight="bold")
            elif len(vertices) <= _LABELLED_VERTICES:
                _label(axes, place, written(j), color=MUTED, size=7)
        _steps(axes, walk, at)
        goal, (first, *_, last) = (
            "a public key" if walk.public_key else "the secret",
            map(written, walk.invariants),
        )
        axes.set_title(
            f"{PARTIES[walk.degree]}, by {walk.degree}-isogenies to {goal}\nfrom {first} to {last}", size=11
        )
        axes.set(xlim=(-1.55, 1.55), ylim=(-1.55, 1.55), aspect="equal")
        axes.set_axis_off()
    return figure


def draw(params: ParameterSet, walks: Sequence[Walk]) -> dict[str, bytes]:
    """The pictures that suit this prime, as SVG, by the names of their files."""
    with rc_context(_STYLE):
        figures = {graph.STRATEGY_FILE: strategies(params)}
        if graph.GRAPH_FILE in graph.picture_files(params):
            figures[graph.GRAPH_FILE] = walks_on_graph(params, walks)
        return {name: _svg(figure) for name, figure in figures.items()}


def _svg(figure: Figure) -> bytes:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None, "Creator": None})
    return drawn.getvalue()
