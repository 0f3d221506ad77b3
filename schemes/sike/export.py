"""One set on one back end, as a folder that someone else's project can take."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from ... import __version__
from ...errors import LiteSikeError
from ...outputs import Folder, encoded
from ...software import unit
from ...software.backends import Backend
from ...software.processors import INDEPENDENT
from ...toolchain import cache, tools
from ...toolchain.package import licence
from .dispatch import prefix_of
from .in_software import exported_files, public_sizes, unit_files
from .params import ParameterSet

_FUNCTIONS = ("keypair", "enc", "dec", "check_sk", "keypair_derand", "enc_derand")


def _nist_header(params: ParameterSet) -> str:
    prefix = prefix_of(params)
    lines = [
        f"/* NIST's own names, for a file that uses {params.name} alone. */",
        f'#include "{prefix}.h"',
        "",
    ]
    lines += [f"#define {name} {prefix.upper()}_{name}" for name in public_sizes(params)]
    lines += [f"#define crypto_kem_{name} {prefix}_crypto_kem_{name}" for name in _FUNCTIONS]
    return "\n".join([*lines, ""])


def _instructions(
    params: ParameterSet, backend: Backend, technique: str, sources: Iterable[str]
) -> dict[str, str]:
    """The README and the Makefile."""
    processor = backend.processor
    flags = [flag for flag in (*processor.flags, *unit.C_FLAGS) if flag != "-Werror"]
    values = {
        "backend": backend.name,
        "version": __version__,
        "technique": technique,
        "compiler": processor.compiler.command,
        "archiver": processor.archiver.command,
        "flags": " ".join(flag for flag in flags if flag not in INDEPENDENT),
        "independent": " ".join(flag for flag in flags if flag in INDEPENDENT),
        "objects": " ".join(f"src/{name}.o" for name in sources if name.endswith((".c", ".S"))),
    }
    pattern = re.compile(rf"\$({'|'.join(values)})\b")
    files = exported_files(params, "Makefile", "README.md")
    return {name: pattern.sub(lambda found: values[found[1]], text) for name, text in files.items()}


def _either(wide: dict[str, str], narrow: dict[str, str]) -> dict[str, str]:
    """Sources with 64-bit limbs where the compiler has their product, and with 32-bit ones elsewhere."""
    return {
        name: text
        if text == narrow[name]
        else f"#ifdef __SIZEOF_INT128__\n{text}#else\n{narrow[name]}#endif\n"
        for name, text in wide.items()
    }


def export(
    folder: Path,
    backend: Backend,
    params: ParameterSet,
    technique: str | None,
    ladder_table: bool = True,
    force: bool = False,
) -> Path:
    """Returns the library. The sources are written even if they cannot be compiled."""
    technique, library = technique or backend.best(params.p), f"lib{prefix_of(params)}.a"
    sources = unit_files(params, backend.arithmetic(params.p, technique), ladder_table)
    written = sources
    if technique not in backend.own and technique.endswith("-64"):
        narrow = backend.arithmetic(params.p, technique.removesuffix("64") + "32")
        written = _either(sources, unit_files(params, narrow, ladder_table))
    texts = {
        **exported_files(params, "sikepxxx.h"),
        **_instructions(params, backend, technique, sources),
        "api.h": _nist_header(params),
        "LICENSE": licence(),
        **{f"src/{name}": text for name, text in written.items()},
    }
    files, exported = encoded(texts), Folder(folder, "export", force)
    exported.check(files, later=[library])
    try:
        objects = unit.compiled(backend.processor, sources, f"Compiling {params.name} for {backend.name}")
        with cache.scratch() as scratch:
            tools.run(backend.processor.archiver, "rcs", scratch / library, *objects)
            files[library] = (scratch / library).read_bytes()
    except LiteSikeError:
        exported.write(files)
        raise
    exported.write(files)
    return folder / library
