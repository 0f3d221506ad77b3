"""What a processor puts behind a library's header: a C function for each kernel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...gateware.fp_alu import isa
from ...kernels.c.header import Array, Backing
from ...kernels.c.text import GENERATED, braced, in_words, struct
from ...kernels.field import Residues
from ...kernels.library import Formula, Library
from ...kernels.routine import MODULUS_SLOT
from ..arithmetic import Layout
from .calls import integer_bits
from .straight import Straight, straighten

# Roughly, in any back end. A strategy barely changes with them.
_COSTS = {"fp2_mul": 40, "fp2_sqr": 30, "fp_add": 1, "fp_sub": 1}
_OPENING = "__attribute__((unused)) fp *a0 = s0, *a1 = s1, *a2 = s2, *a3 = s3; (void)index0;"


def cost(formula: Formula, residues: Residues) -> int:
    return sum(_COSTS[routine] * count for routine, count in straighten(formula, residues).routines.items())


def integer_words(p: int) -> int:
    return -(-integer_bits(p) // 32)


def lowered(library: Library) -> list[Straight]:
    (residues,) = library.fields
    return [straighten(formula, residues) for formula in library.kernels]


def _prototype(symbol: str) -> str:
    return f"void {symbol}(void *s0, void *s1, void *s2, void *s3, unsigned index0)"


def _constants(kernels: Sequence[Straight], p: int, layout: Layout) -> Iterator[str]:
    for field in (kernel.field for kernel in kernels):
        elements = {f"bias{n}": layout.split(n * p) for n in sorted(field.biases)}
        elements |= {
            str(c.place): layout.split(n * layout.radix % p) for n, c in field.constants.items() if n > 1
        }
        yield from (f"fp {name} = {{{braced(limbs)}}}" for name, limbs in elements.items())
        for n, cell in field.integers.items():
            yield f"integer {cell.place} = {{{braced(in_words([n], integer_words(p)))}}}"


def functions(library: Library, layout: Layout, prefix: str) -> str:
    """The C file that has them."""
    kernels, lines = lowered(library), [GENERATED + '#include "element.h"\n']
    for constant in dict.fromkeys(_constants(kernels, library.fields[0].p, layout)):
        lines.append(f"__attribute__((unused)) static const {constant};")
    for kernel in kernels:
        body = (f"    {line}" for line in (_OPENING, *kernel.body))
        lines += [f"\n{_prototype(f'{prefix}_once_{kernel.name}')} {{", *body, "}"]
    return "\n".join([*lines, ""])


def _symbols(library: Library, prefix: str) -> list[str]:
    return [f"{prefix}_once_{formula.__name__}" for formula in library.kernels]


def in_library(library: Library, prefix: str) -> Backing:
    """For software/c/library/engine.h, which calls each function directly."""
    symbols, words = _symbols(library, prefix), integer_words(library.fields[0].p)
    return Backing(
        {"constants": 0},
        [f"{_prototype(symbol)};" for symbol in symbols],
        [Array("field_all", [struct(words=words)], "engine_field")],
        [f"engine_call(run, {symbol}" for symbol in symbols],
    )


def hosted(library: Library, layouts: Mapping[str, Layout]) -> Backing:
    """For software/c/hosted/engine.c, where each kernel passes for one instruction of the engine.

    `layouts` has one for each of the library's primes, by the prefix of its symbols.
    """
    words = max(integer_words(field.p) for field in library.fields)
    openings, fields, definitions = [], [], ['#include "hosted.h"']
    for n, (part, (prefix, layout)) in enumerate(
        zip(library.parts or [library], layouts.items(), strict=True)
    ):
        for number, kernel in enumerate(lowered(part)):
            run = "field_indexed(run)" if any("index0" in line for line in kernel.body) else "run"
            openings.append(f"!field_is({n}) ? 0 : engine_call({run}, {isa.CALL.pack(first=number):#x}U")
        fields.append(struct(software=f"&hosted{n}", id=f"FIELD_ID_OF({n})", words=words, number=n))
        symbols, sizes = (
            _symbols(part, prefix),
            f"sizeof *hosted_slots{n}, {4 * integer_words(part.fields[0].p)}",
        )
        definitions += [
            f"hosted_kernel {', '.join(symbols)};",
            f"static hosted_kernel *const hosted_kernels{n}[] = {braced(symbols)};",
            f"static uint{layout.word}_t hosted_slots{n}[HOSTED_SLOTS][{layout.limbs}];",
            f"static const hosted_field hosted{n} = {{hosted_kernels{n}, hosted_slots{n}, {sizes}}};",
        ]
    index_bits = min(32 * words, 1 << isa.INDEX_BITS)
    return Backing(
        {"constants": MODULUS_SLOT + 1, "spilled": 0, "words": words, "index_bits": index_bits},
        ['#include "field_run.h"'],
        [Array("field_all", fields, "engine_field")],
        openings,
        [integer_bits(field.p) for field in library.fields],
        definitions=definitions,
    )
