from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...toolchain.package import ROOT
from .. import figures as stored
from . import compressed, core, hardware, kernels, lab, masks, mike, software, sqisign, workbench

PARTS = hardware, software, kernels, sqisign, mike, lab, compressed, masks, workbench, core
SECTIONS: dict[str, Callable[..., Any]] = {
    name: measure for part in PARTS for name, measure in part.SECTIONS.items()
}
BOARDS = list(dict(hardware.MEASURED))
USAGE = f"""usage: python -m litesike.bench.figures [SECTION...] [--board BOARD]
The sections are {", ".join(SECTIONS)}.
--board limits {", ".join(hardware.SECTIONS)} to one of {", ".join(BOARDS)}."""


def pages(root: Path) -> dict[Path, str]:
    """What each file of the docs should hold."""
    figures, methods = stored.load(), ([f"`{name}`", method] for name, method in stored.methods().items())
    tables = {name: table for part in PARTS for name, table in part.tables(figures).items()}
    tables["method"] = stored.markdown(["Section", "How it is found"], [], methods)
    paths = root / "README.md", *root.glob("docs/*.md")
    wanted = {path: stored.filled(path.read_text("utf-8"), tables) for path in paths}
    return wanted | {root / "docs/performance.svg": hardware.plot(figures)}


def main(words: list[str]) -> None:
    sections, boards = (words[:-2], words[-1:]) if words[-2:-1] == ["--board"] else (words, BOARDS)
    if not (set(sections) <= set(SECTIONS) and set(boards) <= set(BOARDS)):
        sys.exit(USAGE)
    for section in sections:
        if section in hardware.SECTIONS:
            for board in boards:
                stored.store(section, stored.load()[section] | SECTIONS[section](board))
        else:
            stored.store(section, SECTIONS[section]())
    for page, text in pages(ROOT).items():
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
