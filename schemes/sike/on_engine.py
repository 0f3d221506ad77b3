"""SIKE's C for given sets on given hardware."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape
from ...kernels.c.text import defines
from ...kernels.field import Residues
from ...kernels.formulas import STOCK, Formulas
from ...kernels.primes import scaled
from ...soc import sizing
from ...soc.builds import Hardware, require_fit
from ...soc.firmware import NoRoomError, Sources
from .. import masks
from . import sources, tables
from .compressed import tables as compressed
from .formula_check import require_stock_bytes
from .library import library
from .params import ROUND3, SETS, CompressedSet, OwnSet, ParameterSet
from .tuning import Tuner

_LEISURELY_PRODUCT_CYCLES = 20  # with products this slow, a compressed set gains more from RAM than from -O2
# A compressed set's lists take a little over the mean for each small isogeny, and this for each point of its
# trail.
_LIST_STEP_BYTES, _LIST_LEG_BYTES = 96, 24


def usual_sets(hardware: Hardware) -> tuple[ParameterSet, ...]:
    """Those that it was chosen for; or, if that was another prime, any that it has room for."""
    if hardware.fit is None:
        return (*ROUND3, *(s for s in SETS.values() if s.round == 1 and s.p in {r.p for r in ROUND3}))
    if named := tuple(SETS[fit.name] for fit in hardware.sized_for):
        return named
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
            raise NoRoomError(f"this build has too little RAM for {name}; it needs the build --fit {name}")
        table_bytes = memory.spare
        if shape.steps(first.p) >= _LEISURELY_PRODUCT_CYCLES * shape.lanes:
            small, fast = small + fast, ()

    kernels, tunings = library(sets, formulas, masked, shape), {}
    shares, unspent = tables.table_bits(sets, max(0, table_bytes))
    for params, bits in shares.items():
        tuner, field = Tuner(params, kernels, shape), kernels.fields.index(Residues(params.p))
        again = ((), 0) if memory else tuner.again(bits)
        radix = shape.radix(params.modulus)
        tunings[params] = tables.Tuning(field, radix, tuner.strategies, bits, memory, *again)
    macros, init = dict[str, int](), "engine_load_kernels(field_all->kernels, field_all->kernel_words);"
    if list_bytes:
        listed = [params for params in sets if sizing.outruns_cpu(shape, params.p)] or sets
        macros |= {
            "sike_list_words": list_bytes // 4,
            "sike_list_most_bits": max(s.p for s in listed).bit_length(),
        }
    if masked:
        init += "\nvoid protect_init(void);\nprotect_init();"
        mask_bits = min(masks.MASK_BITS, *(params.p.bit_length() - 1 for params in sets))
        macros |= {"sike_protect": 1, "sike_mask_bits": mask_bits}
    generated = tables.sources(tunings, init, *defines(macros))
    own = Sources(small, fast, folders=(sources.FOLDER,), generated=generated, unspent=unspent)
    return own + hardware.kernels(kernels, "kernels")
