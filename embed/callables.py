"""A user's kernels as a table in C, and the cases on which the test bench holds them to their formulas."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..gateware.fp_alu import Shape
from ..kernels.c.text import GENERATED, braced, in_words
from ..kernels.field import Bit, Fp, Integer, Residues
from ..kernels.field.signature import LEAVES, Signature, members, plain
from ..kernels.ir.modulus import Modulus
from ..kernels.library import Formula, Library

_LETTERS = {Fp: "e", Integer: "i", Bit: "b"}
_RANDOM_CASES = 4


class _Callable(NamedTuple):
    formula: Formula
    number: int  # of its field
    field: Residues
    outputs: str
    inputs: str


def _letters(kind: Any) -> str:
    return _LETTERS[plain(kind)] if plain(kind) in LEAVES else "".join(map(_letters, members(kind).values()))


def _callables(library: Library) -> Iterator[_Callable]:
    for number, part in enumerate(library.parts or [library]):
        for formula in part.formulas:
            signature = Signature.of(formula)
            inputs = "".join(map(_letters, signature.inputs.values()))
            yield _Callable(formula, number, part.fields[0], _letters(signature.result), inputs)


def sources(libraries: Mapping[str, Library], shape: Shape) -> dict[str, str]:
    """By name. `libraries` is by the stem of each header."""
    files = {path.name: path.read_text("utf-8") for path in Path(__file__).parent.glob("calls/*.h")}
    table: list[str] = []
    for stem, library in libraries.items():
        lines = [f'#include "{stem}.h"', '#include "litesike_call.h"']
        for formula, number, field, outputs, inputs in _callables(library):
            name, signature, symbol = (
                formula.__name__,
                Signature.of(formula),
                f"litesike_callable{len(table)}",
            )
            slots, first = dict[int, int](), 0
            for kind, (argument, _) in zip(signature.arguments, signature.places, strict=True):
                slots.setdefault(argument, first)
                first += len(_letters(kind))
            arguments = ", ".join(f"(void *)(slots + {slot})" for slot in slots.values())
            prime = f"field_primes[{number}]" if library.parts else "field_prime"
            about = [f'"{text}"' for text in (name, outputs, inputs)]
            about += ["FIELD_WORDS", str(number), prime, str(Modulus(field, shape).integer_bits)]
            lines += [
                f"static void queue_{name}(char *slots) {{ kernel_{name}(ON(0), {arguments}); }}",
                f"const litesike_callable {symbol} = {braced([*about, f'queue_{name}', 'call'])};",
            ]
            table.append(symbol)
        files[f"litesike_calls_{stem}.c"] = GENERATED + "".join(f"{line}\n" for line in lines)
    lines = [
        '#include "litesike_calls.h"',
        *(f"extern const litesike_callable {symbol};" for symbol in table),
        f"const litesike_callable *const litesike_callables[] = {braced([*(f'&{s}' for s in table), '0'])};",
    ]
    return files | {"litesike_calls.c": GENERATED + "".join(f"{line}\n" for line in lines)}


def cases(libraries: Mapping[str, Library], shape: Shape) -> Iterator[str]:
    """Each as a C++ `Case`: the least operands, the greatest, and random ones; with the formula's results."""
    rng, every = random.Random(0), (each for library in libraries.values() for each in _callables(library))
    for place, (formula, _, field, _, inputs) in enumerate(every):
        most = {"e": field.p - 1, "i": (1 << field.p.bit_length()) - 1, "b": 1}
        greatest = [most[letter] for letter in inputs]
        drawn = ([rng.randint(0, top) for top in greatest] for _ in range(_RANDOM_CASES))
        for operands in ([0] * len(inputs), greatest, *drawn):
            run = Signature.of(formula).run(
                formula, field, operands, lambda leaf, n, field=field: leaf(field, n)
            )
            values = (
                braced(braced(in_words([x], shape.words)) for x in xs) for xs in (operands, map(int, run))
            )
            yield braced([str(place), *values])
