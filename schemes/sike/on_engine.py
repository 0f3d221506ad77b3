"""SIKE's C for given sets on given hardware."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape
from ...kernels.c.text import defines
from ...kernels.field import Residues
from ...kernels.formulas import STOCK, Formulas
from ...kernels.ir.modulus import Modulus
from ...kernels.primes import scaled
from ...kernels.routine import compile_routine
from ...soc import sizing
from ...soc.builds import Hardware, require_fit
from ...soc.firmware import Sources
from .. import curves
from . import protected, sources, tables
from .compressed import tables as compressed
from .formula_check import require_stock_bytes
from .library import library
from .params import ROUND3, SETS, CompressedSet, OwnSet, ParameterSet
from .strategy import optimal_strategy, stack_depth

MAX_STACK_DEPTH = 20  # what the KEM's workspace has slots for; only a very dear multiplication wants more
_COMPRESSED_STACK_DEPTH = 13
_LEISURELY_PRODUCT_CYCLES = 20  # with products this slow, a compressed set gains more from RAM than from -O2
# A compressed set's lists take a little over the mean for each small isogeny, and this for each point of its
# trail.
_LIST_STEP_BYTES, _LIST_LEG_BYTES = 96, 24


def usual_sets(hardware: Hardware) -> tuple[ParameterSet, ...]:
    """Those that it was chosen for; or, if that was another prime, any that it has room for."""
    if hardware.fit is None:
        return (*ROUND3, *(s for s in SETS.values() if s.round == 1 and s.p in {r.p for r in ROUND3}))
    if hardware.fit in SETS:
        return (SETS[hardware.fit],)
    sets = tuple(params for params in ROUND3 if hardware.shape.takes(params.p))
    while sets and sizing.firmware_bytes(len(sets)) > hardware.ram_bytes:
        sets = sets[:-1]
    return sets


def sets_for(params: ParameterSet | None, hardware: Hardware) -> tuple[ParameterSet, ...]:
    """The usual ones, unless that leaves out `params`, which then has the firmware to itself."""
    usual = usual_sets(hardware)
    if params is None or params in usual:
        return usual
    if isinstance(params, OwnSet):
        require_fit(params.p, hardware)
        return (replace(params, scale=scaled(params.p, hardware.shape.z) // params.p),)
    if not hardware.shape.takes(params.p):
        raise LiteSikeError(
            f"{params.name} does not fit {hardware.build}; it needs the build --fit {params.name}"
        )
    return (params,)


def spare_bytes(hardware: Hardware) -> int:
    """About what the firmware and the lists leave of its RAM."""
    held = sizing.firmware_bytes(len(hardware.sized_for or usual_sets(hardware)))
    return hardware.ram_bytes - held - hardware.list_bytes - sizing.RECORDER_BYTES * bool(hardware.list_bytes)


def strategy(params: ParameterSet, prime: int, shape: Shape, formulas: Formulas = STOCK) -> tuple[int, ...]:
    """The best strategy at this engine's costs. Latency is left out, since the other queues hide it."""
    costly = (curves.double, curves.evaluate4) if prime == 2 else (curves.triple, curves.evaluate3)
    modulus = Modulus(Residues(params.p), shape)
    multiply, evaluate = (
        compile_routine(formulas.in_place_of(f), modulus, False, None).busiest.occupancy(modulus.timing)
        for f in costly
    )
    leaves, multiply = (params.e2 // 2, 2 * multiply) if prime == 2 else (params.e3, multiply)
    deepest = _COMPRESSED_STACK_DEPTH if isinstance(params, CompressedSet) else MAX_STACK_DEPTH
    while stack_depth(best := optimal_strategy(leaves, multiply, evaluate)) > deepest:
        evaluate *= 1.1
    return best


def _shared_out(params: CompressedSet, shape: Shape, table_bytes: int, list_bytes: int) -> tuple[int, int]:
    """A compressed set's bytes for its tables and trail, and for its lists.

    The CPU has more to do than in a plain set, so lists are worth having wherever the trail can spare them.
    """
    spare = table_bytes + list_bytes
    lists = _LIST_STEP_BYTES * (params.e2 // 2 + 3 * params.e3) + _LIST_LEG_BYTES * params.e3
    memory = compressed.share_out(params, spare - lists)
    if list_bytes and memory and (sizing.outruns_cpu(shape, params.p) or not memory.stages):
        return spare - lists, lists
    return spare, 0


def kem(
    sets: Sequence[ParameterSet],
    hardware: Hardware,
    table_bytes: int,
    list_bytes: int,
    formulas: Formulas = STOCK,
    masked: bool = True,
) -> Sources:
    """All that sike.h declares."""
    shape, first, memory = hardware.shape, sets[0], None
    small, fast = sources.kem(first)
    fast += sources.ON_ENGINE
    if isinstance(first, CompressedSet):
        require_stock_bytes(formulas, first)
        table_bytes, list_bytes = _shared_out(first, shape, table_bytes, list_bytes)
        if not (memory := compressed.share_out(first, max(0, table_bytes))):
            name = first.name
            raise LiteSikeError(f"this build has too little RAM for {name}; it needs the build --fit {name}")
        table_bytes = memory.spare
        if shape.steps(first.p) >= _LEISURELY_PRODUCT_CYCLES * shape.lanes:
            small, fast = small + fast, ()

    kernels, (shares, unspent) = library(sets, formulas, masked), tables.table_bits(sets, max(0, table_bytes))
    tunings = {
        params: tables.Tuning(
            kernels.fields.index(Residues(params.p)),
            shape.radix(params.modulus),
            {prime: strategy(params, prime, shape, formulas) for prime in (2, 3)},
            bits,
            memory,
        )
        for params, bits in shares.items()
    }
    macros, init = dict[str, int](), "engine_load_kernels(field_all->kernels, field_all->kernel_words);"
    if list_bytes:
        listed = [params for params in sets if sizing.outruns_cpu(shape, params.p)] or sets
        macros |= {
            "sike_list_words": list_bytes // 4,
            "sike_list_most_bits": max(s.p for s in listed).bit_length(),
        }
    if masked:
        init += "\nvoid protect_init(void);\nprotect_init();"
        mask_bits = min(protected.MASK_BITS, *(params.p.bit_length() - 1 for params in sets))
        macros |= {"sike_protect": 1, "sike_mask_bits": mask_bits}
    generated = tables.sources(tunings, init, *defines(macros))
    own = Sources(small, fast, folders=(sources.FOLDER,), generated=generated, unspent=unspent)
    return own + hardware.kernels(kernels, "kernels")
