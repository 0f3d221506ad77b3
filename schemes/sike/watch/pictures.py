"""Draws an exchange: each party's strategy, and the four walks on the whole graph."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text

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


def _spread(distances: np.ndarray) -> np.ndarray:
    """Places whose distances are close to those, by stress majorisation (Gansner, Koren and North, 2004)."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    solver = np.linalg.pinv(np.diag(weights.sum(1)) - weights)
    places = np.exp(2j * np.pi * np.arange(len(distances)) / len(distances))
    for _ in range(300):
        gaps = places[:, None] - places
        places = solver @ (weights * distances * gaps / np.maximum(abs(gaps), 1e-9)).sum(1)
    return places


def _layout(vertices: Sequence[Pair], edges: Sequence[tuple[Pair, Pair]]) -> dict[Pair, Spot]:
    hops = np.where(np.eye(len(vertices)), 0, np.inf)
    for j, k in (map(vertices.index, edge) for edge in edges if edge[0] != edge[1]):
        hops[j, k] = hops[k, j] = 1
    for via in range(len(vertices)):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    places = _spread(hops**0.25)  # the root keeps the labels of neighbours apart
    return {j: (place.real, place.imag) for j, place in zip(vertices, places, strict=True)}


def _loop(axes: Axes, at: Spot, degree: int, alpha: float = 1) -> None:
    """An isogeny from a curve to itself."""
    offset, colour = (8 if degree == 2 else -8, 14), COLOURS[degree]
    axes.annotate(
        "↻", at, offset, textcoords="offset points", ha="center", color=colour, alpha=alpha, size=14
    )


def _label(axes: Axes, at: Spot, text: str, colour: str, size: int, fill: str = "white") -> Text:
    box = {"boxstyle": "round", "facecolor": fill, "edgecolor": colour}
    return axes.text(*at, text, color=colour, ha="center", va="center", bbox=box, size=size)


def _arrows(axes: Axes, walk: Walk, labels: Mapping[Pair, Text]) -> Line2D:
    """Gives the walk's entry in the legend."""
    colour = COLOURS[walk.degree]
    dashes: Literal["-", ":"] = "-" if walk.public_key else ":"
    for tail, head in pairwise(labels[j] for j in walk.invariants):
        if tail is head:
            _loop(axes, tail.get_position(), walk.degree)
            continue
        arrow = FancyArrowPatch(
            tail.get_position(),
            head.get_position(),
            patchA=tail.get_bbox_patch(),
            patchB=head.get_bbox_patch(),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={0.05 if walk.public_key else 0.12}",  # so that none hides another
            mutation_scale=16,
        )
        arrow.set(color=colour, linestyle=dashes, linewidth=2.2, zorder=4)
        axes.add_patch(arrow)
    words = f"{PARTIES[walk.degree]}, to {'a public key' if walk.public_key else 'the secret'}"
    return Line2D([], [], color=colour, linestyle=dashes, linewidth=2.2, label=words)


def walks_on_graph(params: ParameterSet, walks: Sequence[Walk]) -> Figure:
    vertices, edges = graph.vertices(params.p), {degree: graph.edges(params.p, degree) for degree in PARTIES}
    at = _layout(vertices, edges[2] + edges[3])
    figure = Figure((10, 8.5), layout="constrained")
    axes = figure.add_subplot()
    for degree, colour in COLOURS.items():
        lines = [(at[j], at[k]) for j, k in edges[degree]]
        axes.add_collection(
            LineCollection(lines, color=colour, alpha=0.3, linewidth=0.8, label=f"a {degree}-isogeny")
        )
        for loop in (j for j, k in edges[degree] if j == k):
            _loop(axes, at[loop], degree, alpha=0.4)

    roles = {walks[0].invariants[0]: "start", walks[-1].invariants[-1]: "shared"}
    labels = {j: _label(axes, at[j], f"{role}\n{written(j)}", INK, 9, "#fff3b0") for j, role in roles.items()}
    for j in (j for j in vertices if j not in roles):
        if any(j in walk.invariants for walk in walks):
            labels[j] = _label(axes, at[j], written(j), INK, 9)
        elif len(vertices) <= _LABELLED_VERTICES:
            _label(axes, at[j], written(j), MUTED, 8)
        else:
            axes.plot(*at[j], ".", color=MUTED)

    key = [*axes.collections, *(_arrows(axes, walk, labels) for walk in walks)]
    figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    axes.set_title(f"The {len(vertices)} supersingular j-invariants of p = {params.p}")
    axes.autoscale()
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
