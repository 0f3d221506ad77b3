"""SIKE's C on a software back end. Each set is a unit of its own, which can also be exported."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from math import ceil
from pathlib import Path

from ...errors import LiteSikeError
from ...kernels.c import header
from ...kernels.field import Residues
from ...soc.firmware import Sources, Unit
from ...soc.flat import gathered
from ...soc.image import CONSOLE_STACK
from ...software import unit
from ...software.arithmetic import Arithmetic
from ...software.emulators import rv32im
from ...software.lowering import kernels
from ...software.program import Software
from .. import curves, export
from . import on_engine, sources, tables
from .compressed.tables import Memory, share_out
from .dispatch import dispatcher, prefix_of
from .library import library
from .literals import words_of
from .params import ROUND3, SETS, CompressedSet, ParameterSet
from .strategy import optimal_strategy

_FRAME_WORDS, _COMPRESSED_FRAME_WORDS = 128, 512  # the second has the logarithms' digits and their recursion
_ROOTS = ("sike_sets", "sike_keygen", "sike_encaps", "sike_decaps")


def _memory(params: ParameterSet, ladder_table: bool = True) -> Memory | None:
    """A compressed set's trail lies on the stack. Without the ladder's table, the rest is kept small too."""
    if not isinstance(params, CompressedSet):
        return None
    return share_out(params, *((128 << 10, 32 << 10) if ladder_table else (16 << 10, None)))


def strategies(params: ParameterSet) -> dict[int, tuple[int, ...]]:
    double, evaluate4, triple, evaluate3 = (
        kernels.cost(formula, Residues(params.p))
        for formula in (curves.double, curves.evaluate4, curves.triple, curves.evaluate3)
    )
    return {
        2: optimal_strategy(params.e2 // 2, 2 * double, evaluate4),
        3: optimal_strategy(params.e3, triple, evaluate3),
    }


@cache
def _tables(params: ParameterSet, radix: int, ladder_table: bool) -> dict[str, str]:
    bits = tables.table_bits([params], ladder_table << 30)[0][params]
    tuning = tables.Tuning(0, radix, strategies(params), bits, _memory(params, ladder_table))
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


def exported_files(params: ParameterSet, *names: str) -> dict[str, str]:
    """Files of exported/, which are written for a set called SIKEpXXX, under the names of this one."""
    prefix = prefix_of(params)
    words = {"SIKEpXXX": params.name, "sikepxxx": prefix, "SIKEPXXX": prefix.upper()}
    return export.filled(Path(__file__).with_name("exported"), names, words, public_sizes(params))


def exported(params: ParameterSet, tables: bool) -> export.Exported:
    functions = [
        f"crypto_kem_{name}" for name in ("keypair", "enc", "dec", "check_sk", "keypair_derand", "enc_derand")
    ]
    texts, made = (
        exported_files(params, "sikepxxx.h", "README.md"),
        partial(unit_files, params, ladder_table=tables),
    )
    return export.Exported(prefix_of(params), public_sizes(params), functions, texts, made)


def unit_files(params: ParameterSet, arithmetic: Arithmetic, ladder_table: bool = True) -> dict[str, str]:
    """The ladder's table is read-only data, which saves time."""
    its, prefix, (small, fast) = library([params]), prefix_of(params), sources.kem(params)
    frame = _COMPRESSED_FRAME_WORDS if isinstance(params, CompressedSet) else _FRAME_WORDS
    generated = header.files(its, kernels.in_library(its, prefix), "kernels", f"{prefix}_")
    generated |= _tables(params, arithmetic.layout.radix, ladder_table)
    own = Sources(small, fast, folders=(sources.FOLDER,), generated=generated)
    files = gathered(unit.library_sources(its, arithmetic, prefix, frame) | {"names.h": ""}, own)
    return unit.with_names(files, prefix) | exported_files(params, "sikepxxx.h", "drawn.c", "given.c")


def _unit(params: ParameterSet, host: Software) -> Unit:
    files = unit_files(params, host.backend.arithmetic(params.p, host.technique))
    return Unit(prefix_of(params), files, host.technique_for(params.p), _ROOTS)


def _stack_bytes(sets: Sequence[ParameterSet]) -> int:
    """About twice what the KEM takes."""
    trails = {s: 16 * words_of(s) * held.trail_points if (held := _memory(s)) else 0 for s in sets}
    return max(48 * max(params.p.bit_length(), 256) + trail for params, trail in trails.items())


def sets_for(params: ParameterSet | None, host: Software) -> Sequence[ParameterSet]:
    """The one that is needed, or else all the plain ones; on the SoC, those of its build that fit."""
    if not host.soc:
        return [params] if params else [*SETS.values()]
    sets = [params] if params else on_engine.usual_sets(host.soc) or ROUND3
    used = rv32im.CONSOLE_BYTES + CONSOLE_STACK
    for count, each in enumerate(sets):
        sizes = unit.sizes(host.backend.processor, _unit(each, host))
        assert sizes
        used += sizes.code + sizes.tables + sizes.static
        if (needed := used + _stack_bytes(sets[: count + 1])) > host.soc.ram_bytes:
            if count:
                return sets[:count]
            raise LiteSikeError(
                f"{each.name} in software needs {ceil(needed / 1024)} KB of RAM, "
                f"and the {host.soc.board.name} has {host.soc.ram_bytes // 1024}"
            )
    return sets


def cycles(params: ParameterSet) -> int:
    """Roughly, for one operation on the SoC's CPU."""
    return round(170e6 * (max(params.p.bit_length(), 128) / 434) ** 2.8)


def kem(sets: Sequence[ParameterSet], host: Software) -> Sources:
    """All that sike.h declares."""
    units = tuple(_unit(params, host) for params in sets)
    return Sources(
        folders=(sources.FOLDER,), generated=dispatcher(sets), units=units, stack_bytes=_stack_bytes(sets)
    )
