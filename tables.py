"""The one table formatter, for a terminal, Markdown or LaTeX."""

from __future__ import annotations

from collections.abc import Sequence

_LATEX = str.maketrans({"_": r"\_", "%": r"\%", "µ": r"$\mu$"})


def table(rows: Sequence[Sequence[str]], labels: int = 1, markdown: bool = False) -> str:
    """The first row is the heading. The first `labels` columns are set to the left, and the rest right."""
    if markdown:
        rule = ["---" if column < labels else "---:" for column in range(len(rows[0]))]
        return "".join(f"| {' | '.join(cells)} |\n" for cells in (rows[0], rule, *rows[1:]))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        [*map(str.ljust, row[:labels], widths), *map(str.rjust, row[labels:], widths[labels:])]
        for row in rows
    )
    return "\n".join("  " + "  ".join(cells).rstrip() for cells in lines)


def latex(rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """The same as a tabular, which needs no package."""
    heading, *body = (" & ".join(cells).translate(_LATEX) + r" \\" for cells in rows)
    columns = "l" * labels + "r" * (len(rows[0]) - labels)
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        heading,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "".join(f"{line}\n" for line in lines)
