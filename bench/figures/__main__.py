from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...toolchain.package import ROOT
from . import (
    compressed,
    filled,
    hardware,
    kernels,
    lab,
    load,
    markdown,
    masks,
    methods,
    routed,
    software,
    sqisign,
    store,
)

PARTS = hardware, routed, software, kernels, sqisign, lab, compressed, masks
SECTIONS: dict[str, Callable[..., Any]] = {
    name: measure for part in PARTS for name, measure in part.SECTIONS.items()
}


def pages(root: Path) -> dict[Path, str]:
    """What each file of the docs should hold."""
    figures = load()
    tables = {name: table for part in PARTS for name, table in part.tables(figures).items()}
    tables["method"] = markdown(
        ["Section", "How it is found"], [], ([f"`{n}`", m] for n, m in methods().items())
    )
    wanted = {p: filled(p.read_text("utf-8"), tables) for p in (root / "README.md", *root.glob("docs/*.md"))}
    return wanted | {root / "docs/performance.svg": hardware.plot(figures)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measures sections of figures.json, and rewrites the docs.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument(
        "--board",
        choices=dict(hardware.MEASURED),
        help=f"measure its builds alone, in {', '.join(hardware.SECTIONS)}",
    )
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}; there are {', '.join(SECTIONS)}")
    for section in args.sections:
        if section in hardware.SECTIONS:
            for board in [args.board] if args.board else dict(hardware.MEASURED):
                store(section, load()[section] | SECTIONS[section](board))
        else:
            store(section, SECTIONS[section]())
    for page, text in pages(ROOT).items():
        page.write_text(text, encoding="utf-8")
