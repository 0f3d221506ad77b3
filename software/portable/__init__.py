"""Field arithmetic in C, for any processor."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..arithmetic import Arithmetic, Layout, Technique

FOR_ANY_PRIME = ("c-redundant", "c-unrolled")
_SUMS = frozenset({"fp_add", "fp_sub"})


def _read(*names: str) -> dict[str, str]:
    return {name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("limbs.h", *names)}


def _full_radix(word: int, files: tuple[str, ...], p: int) -> Arithmetic:
    routines = _SUMS | {"wide_mul", "wide_sub", "wide_reduce"}
    return Arithmetic(Layout.of(p, word), _read("sums.c", *files), routines)


def _redundant(word: int, p: int, unrolled: bool = False) -> Arithmetic:
    """A signed column holds two products' terms and the reduction's: under 3 · limbs, with the carry."""
    layouts = (Layout.of(p, word, bits) for bits in range(word - 1, 0, -1))
    layout = next(one for one in layouts if 3 * one.limbs * 4**one.limb_bits <= 4**word // 2)
    files = _read("redundant.c")
    files["redundant.c"] = "#define LIMBS_UNROLLED\n" * unrolled + files["redundant.c"]
    return Arithmetic(layout, files, _SUMS | {"fp_mul", "fp2_mul"}, temporaries=18)


def techniques(register_bits: int) -> dict[str, Technique]:
    """Those that a processor with such registers can run."""
    found: dict[str, Technique] = {}
    for word in range(register_bits, 0, -32):
        found[f"c-scanning-{word}"] = partial(_full_radix, word, ("scanning.c",))
        found[f"c-comba-{word}"] = partial(_full_radix, word, ("columns.h", "comba.c"))
        found[f"c-karatsuba-{word}"] = partial(_full_radix, word, ("columns.h", "karatsuba.c"))
        found[f"c-redundant-{word}"] = partial(_redundant, word)
    return found | {"c-unrolled-32": partial(_redundant, 32, unrolled=True)}
