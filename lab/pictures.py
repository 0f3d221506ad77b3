"""Plots: t against time, for a terminal and for a file; and labelled points."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import outputs
from .welch import Verdict

_BLUE = "#1f6feb"
_COLUMNS, _ROWS, _OTHER, _ALARM = 72, 10, "#e08a1e", "#cf222e"


def chart(verdict: Verdict) -> str:
    """Each column has the largest |t| of its cycles."""
    heights = [part.max() for part in np.array_split(np.abs(verdict.t), min(_COLUMNS, len(verdict.t)))]
    step = max(verdict.max_t, verdict.threshold) / _ROWS
    limit = max(1, round(verdict.threshold / step))
    lines = []
    for row in range(_ROWS, 0, -1):
        level = verdict.threshold if row == limit else row * step * 0.999
        bars = "".join("#" if height > level else "-" if row == limit else " " for height in heights)
        label = f"{level if row == limit else row * step:.1f}" if row in (limit, _ROWS) else ""
        lines.append(f"{label:>9} |{bars}{' threshold' * (row == limit)}".rstrip())
    axis = [f"{'|t|':>9} +{'-' * len(heights)}", f"{'0':>12}{f'{len(verdict.t)} cycles':>{len(heights) - 1}}"]
    return "\n".join(lines + axis)


def panels(count: int, title: str, **options: Any) -> tuple[Any, Any]:
    """A Matplotlib figure with that many axes, one above another."""
    from matplotlib.figure import Figure

    figure = Figure((9, 0.8 + 1.9 * count), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold", fontsize=11)
    axes = figure.subplots(count, squeeze=False, **options)[:, 0]
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.margins(x=0)
    return figure, axes


def save(figure: Any, path: Path, force: bool = False) -> None:
    from matplotlib import rc_context

    kind, drawn = path.suffix.lower().removeprefix(".") or "png", io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "litesike"}):
        figure.savefig(
            drawn, format=kind, metadata={"Date": None, "Creator": None} if kind == "svg" else None
        )
    outputs.write(path, drawn.getvalue(), force)


def plot(verdict: Verdict, title: str, groups: tuple[str, str], path: Path, force: bool = False) -> None:
    figure, (power, test) = panels(2, title, sharex=True)
    for mean, group, colour in zip(verdict.means, groups, (_BLUE, _OTHER), strict=True):
        power.plot(mean, color=colour, linewidth=0.7, label=group)
    power.set_ylabel("mean toggles")
    power.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0)
    test.plot(verdict.t, color=_BLUE, linewidth=0.7)
    for sign, label in ((1, f"threshold, ±{verdict.threshold:.1f}"), (-1, None)):
        test.axhline(sign * verdict.threshold, color=_ALARM, linestyle="--", linewidth=1, label=label)
    test.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    test.set(xlabel="the engine's cycles", ylabel="Welch's t")
    save(figure, path, force)


def scatter(
    title: str,
    panels_by_axis: Mapping[str, Sequence[float]],
    shared: tuple[str, Sequence[float]],
    groups: Sequence[str],
    path: Path,
    force: bool = False,
) -> None:
    """The same numbered points in each panel, with a colour for each group. The `shared` axis is upright."""
    from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

    figure, axes = panels(
        len(panels_by_axis), "\n".join(textwrap.fill(line, 100) for line in title.splitlines())
    )
    axis, heights = shared
    figure.set_figheight(1 + 3.2 * len(axes))
    for each, (name, places) in zip(axes, panels_by_axis.items(), strict=True):
        for group in sorted(set(groups)):
            points = ((x, y) for x, y, its in zip(places, heights, groups, strict=True) if its == group)
            each.plot(*zip(*points, strict=True), "o", markersize=4, label=group)
        each.set(xlabel=name, ylabel=axis, yscale="log")
        each.margins(0.05, 0.1)
        each.yaxis.set(major_locator=LogLocator(subs=(1, 1.5, 2, 3, 5, 7)), minor_formatter=NullFormatter())
        for its in (each.xaxis, each.yaxis):
            its.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes[0].legend(frameon=False)
    figure.draw_without_rendering()
    for each, places in zip(axes, panels_by_axis.values(), strict=True):
        taken: list[Any] = []
        for number, point in enumerate(zip(places, heights, strict=True), 1):
            for offset, side in (
                ((4, 3), "left"),
                ((-4, -9), "right"),
                ((4, -9), "left"),
                ((-4, 3), "right"),
            ):
                note = each.annotate(
                    str(number), point, offset, textcoords="offset points", ha=side, fontsize=7
                )
                if not (box := note.get_window_extent()).count_overlaps(taken):
                    taken.append(box)
                    break
                note.remove()
    save(figure, path, force)
