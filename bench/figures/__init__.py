"""figures.json holds every measured figure, in sections that each state their method. The docs show it.

    python -m litesike.bench.figures [SECTION...] [--board BOARD]

measures those sections again, and then rewrites each table that a page has between `<!-- NAME -->` and the
next comment.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...soc.builds import Hardware
from ...soc.shipped import ROUTED
from ...tables import table

FILE = Path(__file__).with_name("figures.json")
ROUTED_LABEL = f"**{ROUTED}**"
Figures = dict[str, Any]  # by section


def load() -> Figures:
    return {name: section["figures"] for name, section in json.loads(FILE.read_bytes()).items()}


def methods() -> dict[str, str]:
    return {name: section["method"] for name, section in json.loads(FILE.read_bytes()).items()}


def store(name: str, figures: Any) -> None:
    """Replaces one section's figures. Each innermost object keeps to one line."""
    sections = json.loads(FILE.read_bytes())
    sections[name]["figures"] = figures
    text = json.dumps(sections, indent=1, ensure_ascii=False)
    FILE.write_text(
        re.sub(r"\{[^{}]*\}", lambda found: " ".join(found[0].split()), text) + "\n", encoding="utf-8"
    )


def markdown(labels: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return table([[*labels, *numbers], *rows], len(labels), markdown=True)


def row_label(board: str, fit: str | None) -> str:
    """A board's --fit builds share one."""
    return f"{board}, {'--fit' if fit else 'all sets'}"


def label_of(hardware: Hardware) -> str:
    """How its engine's clock was found."""
    return ROUTED_LABEL if hardware.own_clock.found == ROUTED else hardware.own_clock.found


def filled(page: str, tables: Mapping[str, str]) -> str:
    return re.sub(r"(?s)(<!-- ([\w-]+) -->\n).*?(?=<!--)", lambda at: f"{at[1]}{tables[at[2]]}\n", page)
