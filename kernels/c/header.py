"""The header and the C file through which firmware runs a library's kernels, on the engine or in software."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..field.signature import Signature
from ..library import Library
from .names import require_free
from .prototypes import c_wrappers
from .text import GENERATED, braced, defines, in_words


class Array(NamedTuple):
    """Constant data. The header declares it, and the C file has its `items`."""

    name: str
    items: Sequence[object]
    kind: str = "uint32_t"
    width: str = ""  # a second dimension, such as [3]


class Backing(NamedTuple):
    """What the engine, or a processor, puts behind a library."""

    sizes: Mapping[str, int]  # macros, without FIELD_ in front
    declarations: Sequence[str]
    arrays: Sequence[Array]  # the last is field_all, with an engine_field for each prime
    openings: Sequence[str]  # for each kernel, a C call that its tag and four slots will end
    integer_bits: Sequence[int] = ()  # for each field
    notes: Sequence[str] = ()
    definitions: Sequence[str] = ()


def _guarded(body: str, identity: int) -> str:
    """The same header may come twice. Another would define the same names, so it stops the compiler."""
    lines = [
        "#ifndef FIELD_HEADER",
        f"#define FIELD_HEADER {identity:#010x}U",
        body,
        f"#elif FIELD_HEADER != {identity:#010x}U",
        '#error "a C file can include the kernels of only one Python file; give each its own C file"',
        "#endif",
    ]
    return GENERATED + "".join(f"{line}\n" for line in lines)


def _of_primes(library: Library, backing: Backing) -> tuple[list[Array], list[str]]:
    """What the helpers know of the open field."""
    primes = [list(in_words([field.p], backing.sizes["words"])) for field in library.fields]
    if not library.parts:
        return [Array("field_prime", primes[0])], defines({"field_integer_bits": backing.integer_bits[0]})
    arrays = [
        Array("field_primes", [braced(words) for words in primes], width="[FIELD_WORDS]"),
        Array("field_integer_bits", backing.integer_bits, "uint16_t"),
    ]
    return arrays, [
        *defines({f"field{part.suffix}": number for number, part in enumerate(library.parts)}),
        "#define field_prime field_primes[FIELD_OPEN]",
        "#define FIELD_INTEGER_BITS field_integer_bits[FIELD_OPEN]",
    ]


def _dispatchers(library: Library) -> Iterator[str]:
    """With parts, the helpers' two kernels are those of the open field."""
    for name, to, source in (("_decode", "fp", "integer"), ("_encode", "integer", "fp")):
        yield f"static inline engine_ticket kernel_{name}(engine_run run, {to} *to, const {source} *from) {{"
        for number, part in enumerate(library.parts):
            yield f"    if (FIELD_OPEN == {number}) return kernel_{name}{part.suffix}(run, to, from);"
        yield "    return 0;\n}"


def _parts(library: Library, backing: Backing, prefix: str) -> tuple[str, str, int]:
    """The declarations, the definitions, and an identity for both."""
    p, tables = max(field.p for field in library.fields), library.tables
    helpers = library.with_helpers
    arrays, about_primes = _of_primes(library, backing) if helpers else ([], [])
    arrays += [*(Array(*table) for table in tables.items()), *backing.arrays]
    kernels = [(f.__name__, Signature.of(f)) for f in library.kernels]
    identity = zlib.crc32(repr((p, library.defines, arrays, backing, kernels)).encode())
    sizes = {
        **backing.sizes,
        "id": identity | 1,
        "count": len(library.fields),
        "first_free": backing.sizes["constants"] + helpers,
        **({"bits": p.bit_length()} if helpers else {}),
    }
    macros = {f"field_{name}": value for name, value in sizes.items()} | library.defines
    macros |= {f"{name}_count": len(values) for name, values in tables.items()}
    macros |= {f"{name}_max": max(values) for name, values in tables.items()}

    # A program may have several libraries, or this one twice. So each symbol has the identity, and is weak.
    named = {f"const {a.kind} {a.name}[{len(a.items)}]{a.width}": a for a in arrays}
    declarations = [
        '#include "engine.h"',
        *defines(macros),
        *about_primes,
        *backing.declarations,
        *(f'extern {text} __asm__("{prefix}{a.name}_{identity:x}");' for text, a in named.items()),
        *['#include "field_bytes.h"'] * helpers,
        *c_wrappers([(*kernel, call) for kernel, call in zip(kernels, backing.openings, strict=True)]),
        *(_dispatchers(library) if library.parts else ()),
        *backing.notes,
    ]
    definitions = [f"__attribute__((weak)) {text} = {braced(a.items)};" for text, a in named.items()]
    require_free(tables, "\n".join(declarations), [part.suffix for part in library.parts])
    return "\n".join(declarations), "\n".join([*backing.definitions, *definitions]), identity


def files(library: Library, backing: Backing, stem: str, prefix: str = "") -> dict[str, str]:
    """The text of `stem`.h and `stem`.c. `prefix` goes before each symbol."""
    declarations, definitions, identity = _parts(library, backing, prefix)
    source = f'{GENERATED}#include "{stem.rpartition("/")[2]}.h"\n{definitions}\n'
    return {f"{stem}.h": _guarded(declarations, identity), f"{stem}.c": source}


def whole(library: Library, backing: Backing) -> str:
    """Both as one header."""
    declarations, definitions, identity = _parts(library, backing, "")
    return _guarded(f"{declarations}\n{definitions}", identity)
