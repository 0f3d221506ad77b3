"""Finds what a user's own firmware is made of."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from ..errors import LiteSikeError
from ..kernels.library import read_library
from ..toolchain import cache
from .firmware import Firmware, Host, program

OURS = "console"  # in place of a path, it names the firmware that LiteSIKE comes with

LARGEST_FILE = 16 << 20

# An #include, or a macro that could serve as its operand.
_INCLUDE = re.compile(
    r'^[ \t]*+#[ \t]*(?:include[ \t]*["<]([^">\n]+)|define[ \t]+\w+[ \t]+["<]([\w./-]{1,200}\.h))[">]',
    re.MULTILINE,
)


def own_firmware(path: Path | str, host: Host, linkable: Mapping[str, Callable[[], Firmware]]) -> Firmware:
    """`path` is a C file or a folder of them. `linkable` has the scheme that each of some headers asks for.

    An included NAME.h that is absent is generated from a NAME.py in its place, which is run for that.
    """
    files = _sources(Path(path))
    count, origins, scheme = len(files), dict[str, Path](), None
    for file in files:  # which grows
        for name in map("".join, _INCLUDE.findall(_text(file))):
            beside = (file.parent / name).resolve()
            if beside.is_file():
                files += [] if beside in files else [beside]
            elif beside.suffix == ".h" and (python := beside.with_suffix(".py")).is_file():
                if (first := origins.setdefault(name.removesuffix(".h"), python)) != python:
                    raise LiteSikeError(f"{first} and {python} would both give {name}; rename one")
                if Path(name).is_absolute() or ".." in Path(name).parts:
                    raise LiteSikeError(
                        f"{python} must lie in or below the folder of the C that includes {name}"
                    )
            else:
                scheme = linkable.get(beside.name, scheme)
    kernels = {stem: read_library(python) for stem, python in origins.items()}
    # A user's Python may depend on anything, so only what it gives can be the key.
    made = [host.kernels(library, stem) for stem, library in kernels.items()]
    key = cache.digest([repr([(sources.generated, sources.units) for sources in made]), *files])
    return program("own", files[:count], kernels, host, linked=scheme and scheme(), key=key)


def has_console(path: Path | str) -> bool:
    return any("program_serve" in _text(file) for file in _sources(Path(path)))


def _text(file: Path) -> str:
    with file.open("rb") as stream:
        data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise LiteSikeError(f"{file} is too large: over {LARGEST_FILE >> 20} MB")
    if not (encoding := json.detect_encoding(data)).startswith("utf-8"):
        raise LiteSikeError(f"{file} is in {encoding.upper()}, which GCC cannot read; save it as UTF-8")
    return data.decode("utf-8-sig", "replace")


def _sources(path: Path) -> list[Path]:
    if not path.exists():
        raise LiteSikeError(f"there is no firmware at {path}: give a .c file, a folder of them, or {OURS}")
    found = sorted(path.glob("*.c")) if path.is_dir() else [path] if path.suffix == ".c" else []
    if not found:
        raise LiteSikeError(f"{path} is neither a .c file nor a folder that holds one")
    return [file.resolve() for file in found]
