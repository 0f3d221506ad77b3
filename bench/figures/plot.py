"""The performance page's plot, as SVG."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape

LABELS, PANEL, VALUE, ROW, TOP = 290, 165, 48, 24, 84  # widths and heights, in pixels
OURS, THEIRS, INK, MUTED = "#1f6feb", "#a8b1bb", "#1f2328", "#59636e"


def _text(x: float, y: float, text: str, colour: str = INK, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" {style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" fill="{colour}"/>'


def bar_chart(sets: Sequence[str], rows: Sequence[tuple[str, Mapping[str, float], bool]]) -> str:
    """A panel for each set, on its own scale. A row is a label, its times, and whether it is ours."""
    width, height, bold = LABELS + PANEL * len(sets), TOP + ROW * len(rows) + 12, 'font-weight="bold"'
    title = "Encapsulation + decapsulation in milliseconds; each set has its own scale"
    key = "Blue: simulated cycles, at the clocks that the table gives. Grey: published."
    parts = [_box(0, 0, width, height, "white"), _text(12, 24, title, INK, bold), _text(12, 44, key, MUTED)]
    for row, (label, _, _) in enumerate(rows):
        parts.append(_text(LABELS - 10, TOP + ROW * row + 13, label, style='text-anchor="end"'))
    for column, name in enumerate(sets):
        x, longest = LABELS + PANEL * column, max(times.get(name, 0) for _, times, _ in rows)
        parts += [_text(x, TOP - 10, name, style=bold), _box(x - 1, TOP - 3, 1, ROW * len(rows), MUTED)]
        for row, (_, times, ours) in enumerate(rows):
            if name in times:
                y, length = TOP + ROW * row, (PANEL - VALUE) * times[name] / longest
                parts.append(_box(x, y, length, ROW - 7, OURS if ours else THEIRS))
                parts.append(_text(x + length + 5, y + 13, f"{times[name]:.1f}"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
