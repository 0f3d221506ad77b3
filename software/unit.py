"""One prime's arithmetic and kernels, as a flat folder of C and assembly whose symbols all have a prefix."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..kernels.c.text import braced, defines, header, in_words
from ..kernels.library import Library
from ..soc.firmware import Unit
from ..soc.image import write_all
from ..toolchain import cache, tools
from .arithmetic import Arithmetic
from .lowering import kernels
from .processors import Processor

C = Path(__file__).with_name("c")
C_FLAGS = ("-std=c11", "-O2", "-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-fdata-sections")
KECCAK = "keccak_f1600"

# A declaration that starts a line of a header.
_DECLARED = re.compile(
    r"^(?!static|typedef|extern.*__asm__|void \w*_once_)\w[\w *]*?\b(\w+)[(\[;]", re.MULTILINE
)


def _read(names: str) -> dict[str, str]:
    return {(C / name).name: (C / name).read_text(encoding="utf-8") for name in names.split()}


def declared(files: Mapping[str, str]) -> list[str]:
    """The symbols that the headers among `files` declare."""
    texts = (text for name, text in files.items() if name.endswith(".h"))
    return list(dict.fromkeys(name for text in texts for name in _DECLARED.findall(text)))


def with_names(files: Mapping[str, str], prefix: str) -> dict[str, str]:
    """Adds names.h, which renames whatever the headers declare. Here the functions of sponge.h are macros."""
    names = declared({**files, "sponge.h": ""})
    lines = [
        *(f"#define {name} {prefix}_{name}" for name in names if prefix),
        "#define SYMBOL_JOINED(before, name) before##name",
        "#define SYMBOL_EXPANDED(before, name) SYMBOL_JOINED(before, name)",
        "#define SYMBOL(name) SYMBOL_EXPANDED(__USER_LABEL_PREFIX__, name)",
    ]
    return {**files, "names.h": header("names.h", lines)}


def with_private_names(files: Mapping[str, str], prefix: str, public: str, listing: str) -> dict[str, str]:
    """By the file `listing`, the linker sees `prefix` before each symbol that lacks `public`."""
    names = [name for name in declared(files) if not name.startswith((public, "randombytes"))]
    named = re.compile(rf"\b(?:{'|'.join(names)})\b")
    files = {
        name: f'#include "{listing}"\n' * bool(named.search(text)) + text for name, text in files.items()
    }
    return files | {
        listing: header(listing, [f"#pragma redefine_extname {name} {prefix}_{name}" for name in names])
    }


def whole_sponge() -> dict[str, str]:
    """All of sponge.h in software, for a flat folder that has a names.h."""
    files = _read("sponge_state.h keccak.c keccak.h hosted/sponge.c")
    return files | {"sponge_state.c": (C / "sponge.c").read_text("utf-8")}


def _field(p: int, arithmetic: Arithmetic, **more: int) -> dict[str, str]:
    layout, words = arithmetic.layout, kernels.integer_words(p)
    sizes = {
        "word_bits": layout.word,
        "limb_bits": layout.limb_bits,
        "limbs": layout.limbs,
        "zero_limbs": layout.zero_limbs(p),
        "negated_inverse": pow(-p, -1, 1 << layout.limb_bits),
        **more,
        **{f"has_{routine}": 1 for routine in sorted(arithmetic.routines)},
    }
    constants = {
        "P": layout.split(p),
        "P_PLUS_ONE": layout.split(p + 1),
        "ONE": layout.split(layout.radix % p),
        "R_SQUARED": layout.split(layout.radix**2 % p),
        "P_WORDS": list(in_words([p], words)),
    }
    lines = [
        '#include "names.h"',
        f"typedef uint{layout.word}_t limb;",
        *defines({f"field_{name}": value for name, value in sizes.items()} | {"integer_words": words}),
        *(f"#define FIELD_{name} {braced(limbs)}" for name, limbs in constants.items()),
    ]
    return {
        **_read("field.h field.c keccak.h"),
        **arithmetic.files,
        "field_sizes.h": header("field_sizes.h", lines),
    }


def field_sources(p: int, arithmetic: Arithmetic, prefix: str = "") -> dict[str, str]:
    """Every routine of field.h, and nothing else."""
    return with_names(_field(p, arithmetic), prefix)


def kernel_sources(library: Library, arithmetic: Arithmetic, prefix: str, **sizes: int) -> dict[str, str]:
    """The field, and a function for each kernel. They still lack names.h."""
    functions = {"once.c": kernels.functions(library, arithmetic.layout, prefix)}
    return _field(library.fields[0].p, arithmetic, **sizes) | _read("element.h element.c") | functions


def library_sources(
    library: Library, arithmetic: Arithmetic, prefix: str, frame_words: int
) -> dict[str, str]:
    """The same with Keccak and library/engine.h, for a scheme's own C to join.

    `frame_words` is the most stack, in pointers, that this C takes on the way to a kernel or a hash.
    """
    temporaries = arithmetic.temporaries + max(kernel.temporaries for kernel in kernels.lowered(library))
    files = kernel_sources(library, arithmetic, prefix, temporaries=temporaries, frame_words=frame_words)
    files |= _read("library/engine.h library/engine.c sponge_state.h sponge.c")
    files |= _read("../../firmware/engine_run.h ../../firmware/sponge.h")
    return files if KECCAK in arithmetic.routines else files | _read("keccak.c")


def compiled(
    processor: Processor,
    files: Mapping[str, str],
    label: str = "",
    includes: Sequence[str] = (),
    others: Mapping[Path, Sequence[str]] = {},
    inputs: Sequence[cache.Input] = (),
) -> list[Path]:
    """An object for each C or assembly file of `files`, which lie beside them in the cache.

    And one for each of `others`, with its own options. `inputs` must decide those, and all in `includes`.
    """
    flags = (*processor.flags, *C_FLAGS)
    jobs = {f"{name}.o": [name] for name in files if name.endswith((".c", ".S"))}
    jobs |= {f"{n}-{path.stem}.o": [*options, str(path)] for n, (path, options) in enumerate(others.items())}

    def make(folder: Path) -> None:
        def compile_one(output: str) -> None:
            tools.run(processor.compiler, *flags, *includes, "-c", *jobs[output], "-o", output, cwd=folder)

        write_all(folder, files)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_one, jobs))

    key = [tools.version(processor.compiler), processor.compiler.command, *flags, *jobs, *files]
    folder = cache.build("objects", [*key, *files.values(), *inputs], make, label)
    return [folder / name for name in jobs]


def objects(processor: Processor, unit: Unit) -> list[Path]:
    return compiled(processor, unit.files, f"Compiling {unit.prefix} with {unit.technique}")


@dataclass(frozen=True)
class Sizes:
    """In bytes, of all that a unit's roots reach, less the C library's memcpy and its kin."""

    code: int
    tables: int
    static: int


def sizes(processor: Processor, unit: Unit) -> Sizes | None:
    """None where the objects are not ELF."""
    if processor.is_host and sys.platform != "linux":
        return None
    options = [flag for flag in processor.flags if not flag.startswith("--specs")]
    options += ["-nostdlib", "-r", "-Wl,--gc-sections", *(f"-u{unit.prefix}_{root}" for root in unit.roots)]
    with cache.scratch() as folder:
        tools.run(processor.compiler, *options, *objects(processor, unit), "-o", folder / "unit.o")
        listing = tools.run(processor.utility("size"), "-A", folder / "unit.o")

    def total(sections: str) -> int:
        return sum(map(int, re.findall(rf"^\.(?:{sections})\S* +(\d+)", listing, re.MULTILINE)))

    return Sizes(total("text"), total(r"s?rodata|data\.rel\.ro"), total(r"[st]?bss|[st]?data(?!\.rel\.ro)"))
