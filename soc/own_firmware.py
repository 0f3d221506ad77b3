"""Finds what a user's own firmware is made of."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from .. import cache
from ..errors import LiteSikeError
from .builds import Build, require_fit, resident

OURS = "console"  # in place of a path, it names the firmware that LiteSIKE comes with

LARGEST_FILE = 16 << 20

# An #include, or a macro that could serve as its operand.
_INCLUDE = re.compile(
    r'^[ \t]*+#[ \t]*(?:include[ \t]*["<]([^">\n]+)|define[ \t]+\w+[ \t]+["<]([\w./-]{1,200}\.h))[">]',
    re.MULTILINE,
)


@dataclass(frozen=True)
class OwnFirmware:
    sources: tuple[Path, ...]
    headers: dict[str, str]  # generated from Python, by the name that they are included under
    uses_scheme: bool


def own_firmware(path: Path | str | None, build: Build) -> OwnFirmware | None:
    """`path` is a C file or a folder of them; None and OURS give None.

    An included NAME.h that is absent is generated from a NAME.py in its place, which is run for that.
    """
    if path is None or path == OURS:
        return None
    files = _sources(Path(path))
    count, headers, uses_scheme = len(files), dict[str, str](), False
    origins: dict[str, Path] = {}
    for file in files:  # which grows
        for name in map("".join, _INCLUDE.findall(_text(file))):
            beside = (file.parent / name).resolve()
            if beside.is_file():
                files += [] if beside in files else [beside]
            elif beside.suffix == ".h" and beside.with_suffix(".py").is_file():
                python = beside.with_suffix(".py")
                if (first := origins.setdefault(name, python)) != python:
                    raise LiteSikeError(f"{first} and {python} would both give {name}; rename one")
                headers[name] = headers.get(name) or _header(python, name, build)
            else:
                uses_scheme |= beside.name in resident()[1].headers
    if uses_scheme and not (build.sets or build.guest):
        raise LiteSikeError(f"{path} uses the KEM, and the build {build.name} has no {build.scheme.name} set")
    return OwnFirmware(tuple(files[:count]), headers, uses_scheme)


def require_console(path: Path | str | None) -> None:
    """Refuses firmware that would leave a console's handshake waiting."""
    if path is None or path == OURS:
        return
    if not any("program_serve" in _text(file) for file in _sources(Path(path))):
        raise LiteSikeError(
            f"{path} never calls program_serve, so it has no console; use `sim`, or Target.start()"
        )


def _text(file: Path) -> str:
    with file.open("rb") as stream:
        data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise LiteSikeError(f"{file} is too large: over {LARGEST_FILE >> 20} MB")
    if not (encoding := json.detect_encoding(data)).startswith("utf-8"):
        raise LiteSikeError(f"{file} is in {encoding.upper()}, which GCC cannot read; save it as UTF-8")
    return data.decode("utf-8-sig", "replace")


def _sources(path: Path) -> list[Path]:
    if not path.exists() and path.as_posix() in resident()[1].programs:
        path = resident()[0].firmware / path
    if not path.exists():
        raise LiteSikeError(f"there is no firmware at {path}: give a .c file, a folder of them, or {OURS}")
    found = sorted(path.glob("*.c")) if path.is_dir() else [path] if path.suffix == ".c" else []
    if not found:
        raise LiteSikeError(f"{path} is neither a .c file nor a folder that holds one")
    return [file.resolve() for file in found]


def _header(python: Path, name: str, build: Build) -> str:
    from ..kernels.c.header import header, prime_in
    from .firmware import FIRMWARE, source_files

    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise LiteSikeError(f"{python} must lie in or below the folder of the C that includes {name}")

    def compiled() -> str:
        source = prime_in(python)
        require_fit(source.p, build)
        return header(source, build.shape)

    if not python.is_relative_to(FIRMWARE.resolve()):  # a user's file may depend on anything
        return compiled()
    inputs: list[cache.Input] = [repr(build.shape), python]
    inputs += source_files("schemes", "api", "kernels", "gateware/fp_alu")
    folder = cache.build(
        "kernels", inputs, lambda to: (to / "h").write_text(compiled(), "utf-8"), "Compiling the kernels"
    )
    return (folder / "h").read_text("utf-8")
