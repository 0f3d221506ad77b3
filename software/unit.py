"""One parameter set's whole KEM, as a flat folder of C and assembly whose symbols all have its prefix."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache as remember
from functools import reduce
from pathlib import Path

from .. import cache, tools
from ..kernels.c.library import defines, header
from ..schemes.sike import tables
from ..schemes.sike.compressed.tables import Memory, share_out
from ..schemes.sike.literals import words_of
from ..schemes.sike.params import CompressedSet, ParameterSet
from ..soc.firmware import ROOT
from .arithmetic import Arithmetic, Layout, initialiser
from .backends import Backend
from .lowering import kernels
from .processors import Processor

C_FLAGS = ("-std=c11", "-O2", "-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-fdata-sections")

_FIELD = ("software/c/field.[ch]", "software/c/keccak.c")
_KEM: tuple[str, ...] = (
    "firmware/sike/[!n]*.h",
    "firmware/sike/[!np]*.c",
    "firmware/engine_run.h",
    "firmware/sponge.h",
)
_KEM += ("software/c/e*.[ch]", "software/c/sponge*.[ch]")

# A declaration that starts a line of a header.
_DECLARED = re.compile(r"^(?!static|typedef)\w[\w *]*?\b(\w+)[(\[;]", re.MULTILINE)


def prefix_of(params: ParameterSet) -> str:
    return params.name.lower().replace("-", "_")


def _read(patterns: Iterable[str]) -> dict[str, str]:
    paths = (path for pattern in patterns for path in sorted(ROOT.glob(pattern)))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def _kem(params: ParameterSet) -> dict[str, str]:
    files = _read(_KEM)
    if isinstance(params, CompressedSet):
        del files["sidh.c"]
        files |= _read(["firmware/sike/compressed/*.[ch]"])
    return {name: text.replace('#include "compressed/', '#include "') for name, text in files.items()}


def memory(params: ParameterSet, ladder_table: bool = True) -> Memory | None:
    """A compressed set's trail lies on the stack. Without the ladder's table, the rest is kept small too."""
    if not isinstance(params, CompressedSet):
        return None
    return share_out(params, *((128 << 10, 32 << 10) if ladder_table else (16 << 10, None)))


def trail_bytes(params: ParameterSet) -> int:
    return 16 * words_of(params) * held.trail_points if (held := memory(params)) else 0


def _with_names(files: Mapping[str, str], prefix: str) -> dict[str, str]:
    """Adds names.h, which renames whatever the headers declare. Here the functions of sponge.h are macros."""
    texts = (text for name, text in files.items() if name.endswith(".h") and name != "sponge.h")
    names = dict.fromkeys(name for text in texts for name in _DECLARED.findall(text))
    lines = [
        *(f"#define {name} {prefix}_{name}" for name in names if prefix),
        "#define SYMBOL_JOINED(before, name) before##name",
        "#define SYMBOL_EXPANDED(before, name) SYMBOL_JOINED(before, name)",
        "#define SYMBOL(name) SYMBOL_EXPANDED(__USER_LABEL_PREFIX__, name)",
    ]
    return {**files, "names.h": header("names.h", lines)}


def _field(p: int, arithmetic: Arithmetic, words: int) -> dict[str, str]:
    layout = arithmetic.layout
    sizes = {
        "word_bits": layout.word,
        "limb_bits": layout.limb_bits,
        "limbs": layout.limbs,
        "zero_limbs": layout.zero_limbs(p),
        "temporaries": arithmetic.temporaries,
        **{f"has_{routine}": 1 for routine in sorted(arithmetic.routines)},
    }
    constants = {
        "P": layout.split(p),
        "P_PLUS_ONE": layout.split(p + 1),
        "ONE": layout.split(layout.radix % p),
        "R_SQUARED": layout.split(layout.radix**2 % p),
        "P_WORDS": Layout(32, 32, words, 32 * words).split(p),
    }
    lines = [
        '#include "names.h"',
        f"typedef uint{layout.word}_t limb;",
        *defines({f"field_{name}": value for name, value in sizes.items()} | {"integer_words": words}),
        *(f"#define FIELD_{name} {initialiser(limbs)}" for name, limbs in constants.items()),
    ]
    return {**_read(_FIELD), **arithmetic.files, "field_sizes.h": header("field_sizes.h", lines)}


def field_sources(p: int, arithmetic: Arithmetic, prefix: str = "") -> dict[str, str]:
    """Every routine of field.h, and nothing else."""
    return _with_names(_field(p, arithmetic, -(-p.bit_length() // 32)), prefix)


@remember
def _tables(params: ParameterSet, radix: int, ladder_table: bool) -> dict[str, str]:
    bits = tables.table_bits([params], tables.full_table_bytes([params]) * ladder_table)[0][params]
    tuning = tables.Tuning({}, radix, kernels.strategies(params), bits, memory(params, ladder_table))
    return tables.sources({params: tuning}, "", '#include "names.h"')


def public_sizes(params: ParameterSet) -> dict[str, object]:
    return {
        "CRYPTO_ALGNAME": f'"{params.name}"',
        "CRYPTO_PUBLICKEYBYTES": params.public_key_bytes,
        "CRYPTO_SECRETKEYBYTES": params.secret_key_bytes,
        "CRYPTO_CIPHERTEXTBYTES": params.ciphertext_bytes,
        "CRYPTO_BYTES": params.shared_secret_bytes,
        "CRYPTO_KEYPAIRCOINBYTES": params.message_bytes + params.scalar_bytes,
        "CRYPTO_ENCCOINBYTES": params.message_bytes,
    }


def library_files(params: ParameterSet, pattern: str) -> dict[str, str]:
    """Files of library/, which are written for a set called SIKEpXXX, under the names of this one."""
    prefix = prefix_of(params)
    sizes = (f"#define SIKEPXXX_{name} {value}" for name, value in public_sizes(params).items())
    words = {"/* SIZES */": "\n".join(sizes), "SIKEpXXX": params.name}
    words |= {"sikepxxx": prefix, "SIKEPXXX": prefix.upper()}

    def renamed(text: str) -> str:
        return reduce(lambda text, word: text.replace(word, words[word]), words, text)

    return {renamed(name): renamed(text) for name, text in _read([f"software/library/{pattern}"]).items()}


def sources(params: ParameterSet, arithmetic: Arithmetic, ladder_table: bool = True) -> dict[str, str]:
    """File names and their text. The ladder's table is read-only data, which saves time."""
    files = _field(params.p, arithmetic, words_of(params)) | _kem(params)
    files |= kernels.sources(params, arithmetic.layout) | _tables(
        params, arithmetic.layout.radix, ladder_table
    )
    return _with_names(files, prefix_of(params)) | library_files(params, "*.[ch]")


def compiled(processor: Processor, files: Mapping[str, str], label: str = "") -> list[Path]:
    """An object for each C or assembly file of `files`, which lie beside them in the cache."""
    flags = (*processor.flags, *C_FLAGS)
    objects = {name: f"{name}.o" for name in files if name.endswith((".c", ".S"))}

    def make(folder: Path) -> None:
        def compile_one(name: str) -> None:
            tools.run(processor.compiler, *flags, "-c", name, "-o", objects[name], cwd=folder)

        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_one, objects))

    inputs = [tools.version(processor.compiler), processor.compiler.command, *flags, *files, *files.values()]
    folder = cache.build("objects", inputs, make, label)
    return [folder / name for name in objects.values()]


def objects(backend: Backend, params: ParameterSet, technique: str | None = None) -> list[Path]:
    files = sources(params, backend.arithmetic(params.p, technique))
    return compiled(backend.processor, files, f"Compiling {params.name} for {backend.name}")
