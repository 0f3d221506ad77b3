"""Gathers C into one flat folder, for someone else's project."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..toolchain.package import FIRMWARE
from .firmware import Sources

_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def gathered(shared: Mapping[str, str], sources: Sources) -> dict[str, str]:
    """By name: `shared` as it is, the files of `sources`, and all that they include.

    A scheme's files get its folder's name in front, which keeps plain names free for the user.
    """
    files, scheme = dict(shared), next(iter(sources.folders), None)

    def taken(path: Path) -> str:
        name, text = path.name, None
        if scheme and path.is_relative_to(scheme):
            parts = path.relative_to(scheme).parts
            name = "_".join([scheme.name] * (not parts[0].startswith(scheme.name)) + [*parts])
            text = sources.generated.get("/".join(parts))
        if name not in files:
            files[name] = ""  # against a circle of includes
            text = text or path.read_text("utf-8")
            files[name] = _INCLUDE.sub(lambda found: f'#include "{included(found[1], path.parent)}"', text)
        return name

    def included(name: str, beside: Path) -> str:
        if name in shared:
            return name
        if scheme and name in sources.generated:
            return taken(scheme / name)
        folders = beside, FIRMWARE, FIRMWARE / "engine", *sources.folders
        return taken(next(p for folder in folders if (p := Path(os.path.normpath(folder / name))).is_file()))

    for path in (*sources.small, *sources.fast, *(scheme / name for name in sources.generated if scheme)):
        taken(path)
    return files
