"""One set on one back end, as a folder that someone else's project can take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from ..errors import LiteSikeError
from ..kernels.c import header
from ..kernels.c.engine import isa_header
from ..kernels.library import Library
from ..outputs import Folder, encoded
from ..soc.firmware import Sources
from ..soc.fits import NamedSet
from ..soc.flat import gathered
from ..software import program, unit
from ..software.arithmetic import Arithmetic
from ..software.backends import Backend
from ..software.lowering import kernels
from ..software.processors import INDEPENDENT
from ..toolchain import cache, tools
from ..toolchain.package import FIRMWARE, licence

_SHARED = Path(__file__).with_name("exported")


class Exported(NamedTuple):
    """What a scheme gives for one of its sets."""

    prefix: str  # of its symbols, and the name of its header
    sizes: Mapping[str, object]  # the macros and
    functions: Sequence[str]  # the functions that api.h gives NIST's names
    texts: Mapping[str, str]  # its header and its README.md
    sources: Callable[[Arithmetic], dict[str, str]]


def filled(
    folder: Path, names: Iterable[str], words: Mapping[str, str], sizes: Mapping[str, object]
) -> dict[str, str]:
    """Files that are written for a made-up set, with this one's `words`. The last word is its macros' prefix.

    A comment that names a file of exported/ gives way to that file.
    """
    *_, macros = words
    parts = {f"/* {path.name} */": path.read_text("utf-8").rstrip() for path in _SHARED.glob("*.*")}
    parts["/* SIZES */"] = "\n".join(f"#define {macros}_{name} {value}" for name, value in sizes.items())

    def renamed(text: str) -> str:
        for old, new in (parts | dict(words)).items():
            text = text.replace(old, new)
        return text

    return {renamed(name): renamed((folder / name).read_text("utf-8")) for name in names}


def hosted(
    library: Library, arithmetic: Arithmetic, prefix: str, sources: Sources, more: Mapping[str, str]
) -> dict[str, str]:
    """A program's C as a flat folder, with `more` files. Its slots are static, as in a software back end."""
    inner, (stack, turn) = f"{prefix}_field", ("stack_bytes.h", "turn.h")
    files = unit.with_names(unit.kernel_sources(library, arithmetic, inner), inner) | unit.whole_sponge()
    files |= header.files(
        library, kernels.hosted(library, {inner: arithmetic.layout}), "kernels", f"{prefix}_"
    )
    files |= {"engine_isa.h": isa_header(), turn: (_SHARED / turn).read_text("utf-8"), **more}
    files[stack] = f"#define STACK_BYTES {sources.stack_bytes}\n"
    files = gathered(files, sources + Sources(small=(*program.ENGINE, FIRMWARE / "engine/field_bytes.h")))
    return unit.with_private_names(files, prefix, prefix, f"{prefix}_names.h")


def _nist_header(params: NamedSet, its: Exported) -> str:
    lines = [
        f"/* The usual names, for a file that uses {params.name} alone. */",
        f'#include "{its.prefix}.h"',
        "",
    ]
    lines += [f"#define {name} {its.prefix.upper()}_{name}" for name in its.sizes]
    lines += [f"#define {name} {its.prefix}_{name}" for name in its.functions]
    return "\n".join([*lines, ""])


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
    params: NamedSet,
    its: Exported,
    technique: str | None,
    force: bool = False,
) -> Path:
    """Returns the library. The sources are written even if they cannot be compiled."""
    technique, library, processor = (
        technique or backend.best(params.p),
        f"lib{its.prefix}.a",
        backend.processor,
    )
    written = sources = its.sources(backend.arithmetic(params.p, technique))
    if technique not in backend.own and technique.endswith("-64"):
        written = _either(
            sources, its.sources(backend.arithmetic(params.p, technique.removesuffix("64") + "32"))
        )
    flags = [flag for flag in (*processor.flags, *unit.C_FLAGS) if flag != "-Werror"]
    values = {
        "backend": backend.name,
        "version": __version__,
        "technique": technique,
        "library": library,
        "compiler": processor.compiler.command,
        "archiver": processor.archiver.command,
        "flags": " ".join(flag for flag in flags if flag not in INDEPENDENT),
        "independent": " ".join(flag for flag in flags if flag in INDEPENDENT),
        "objects": " ".join(f"src/{name}.o" for name in sources if name.endswith((".c", ".S"))),
    }
    pattern, described = (
        re.compile(rf"\$({'|'.join(values)})\b"),
        {"Makefile": (_SHARED / "Makefile").read_text("utf-8")},
    )
    texts = {
        **{
            name: pattern.sub(lambda found: values[found[1]], text)
            for name, text in (described | dict(its.texts)).items()
        },
        "api.h": _nist_header(params, its),
        "LICENSE": licence(),
        **{f"src/{name}": text for name, text in written.items()},
    }
    files, exported = encoded(texts), Folder(folder, "export", force)
    exported.check(files, later=[library])
    try:
        objects = unit.compiled(processor, sources, f"Compiling {params.name} for {backend.name}")
        with cache.scratch() as scratch:
            tools.run(processor.archiver, "rcs", scratch / library, *objects)
            files[library] = (scratch / library).read_bytes()
    except LiteSikeError:
        exported.write(files)
        raise
    exported.write(files)
    return folder / library
