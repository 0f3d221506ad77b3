"""The C that SIKE's firmware needs for given parameter sets on a given engine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape
from ...gateware.fp_alu.isa import Timing
from ...kernels.c.library import Library, defines, header
from ...kernels.compiler import Compiled, compile_kernel
from ...kernels.field.signature import kernels_in
from ...kernels.formulas import STOCK, Formula, Formulas
from ...kernels.ir.trace import Constant, field_constants
from ...kernels.primes import scaled
from ...kernels.schedule.stored import Schedules
from ...soc.scheme import NamedSet, Sources
from .. import curves
from . import catalogue, literals, own_sets, protected, tables
from .compressed import tables as compressed
from .formula_check import require_stock_bytes
from .params import COMPRESSED, SETS, CompressedSet, OwnSet, ParameterSet
from .strategy import optimal_strategy, stack_depth

if TYPE_CHECKING:
    from ...soc.builds import Build

FOLDER = Path(__file__).parents[2] / "firmware" / "sike"
# Nearly every cycle of the KEM is theirs.
_HOT = (
    "double",
    "triple",
    "ladder_step",
    "table_step",
    "power_step",
    "isogeny3",
    "isogeny4",
    "evaluate3",
    "evaluate4",
)
SCHEDULES = Schedules(Path(__file__).with_name("schedules.json"), _HOT)
MAX_STACK_DEPTH = 20  # what the KEM's workspace has slots for; only a very dear multiplication wants more
_COMPRESSED_STACK_DEPTH = 13
_LISTED_PRODUCT_CYCLES = 5  # with products this quick or quicker, a set's walks are recorded
_LEISURELY_PRODUCT_CYCLES = 20  # with products this slow, a compressed set gains more from RAM than from -O2
_LIST_STEP_BYTES = 96  # for each small isogeny: a little over the mean
_LIST_LEG_BYTES = 24  # and for each point of a compressed set's trail


def strategy(params: ParameterSet, prime: int, timing: Timing, formulas: Formulas = STOCK) -> tuple[int, ...]:
    """The best strategy at this engine's costs. Latency is left out, since the other queues hide it."""
    costly = (curves.double, curves.evaluate4) if prime == 2 else (curves.triple, curves.evaluate3)
    multiply, evaluate = (
        formulas.compile(formula, timing, SCHEDULES).occupancy(timing) for formula in costly
    )
    leaves, multiply = (params.e2 // 2, 2 * multiply) if prime == 2 else (params.e3, multiply)
    deepest = _COMPRESSED_STACK_DEPTH if isinstance(params, CompressedSet) else MAX_STACK_DEPTH
    while stack_depth(best := optimal_strategy(leaves, multiply, evaluate)) > deepest:
        evaluate *= 1.1
    return best


def sike_library(
    sets: Sequence[NamedSet], shape: Shape, formulas: Formulas = STOCK, protect: bool = False
) -> Library:
    """One table of kernels serves every set. It is ordered for the smallest, where order matters most."""
    timing = shape.timing(min(scaled(s.p, shape.z) for s in sets))

    def compiled(original: Formula) -> Compiled:
        if protect and original.__name__ in protected.LADDER:
            return compile_kernel(protected.masked(formulas.in_place_of(original)), timing, SCHEDULES)
        return formulas.compile(original, timing, SCHEDULES)

    return Library(tuple(map(compiled, [*tables.kernels_of(sets), *kernels_in(protected) * protect])))


def _tuning(
    params: ParameterSet, shape: Shape, table_bits: int, formulas: Formulas, memory: compressed.Memory | None
) -> tables.Tuning:
    p, slots = params.modulus, field_constants(params.modulus, shape)
    slots[Constant.UNIT] = params.modulus // params.p
    constants = literals.integers(params, *slots)
    strategies = {prime: strategy(params, prime, shape.timing(p), formulas) for prime in (2, 3)}
    return tables.Tuning(
        {"constants": constants, "steps": shape.steps(p)}, shape.radix(p), strategies, table_bits, memory
    )


def _listed(sets: Sequence[ParameterSet], shape: Shape) -> list[ParameterSet]:
    return [params for params in sets if shape.steps(params.modulus) <= _LISTED_PRODUCT_CYCLES * shape.lanes]


def list_bytes(sets: Sequence[ParameterSet], shape: Shape) -> int:
    """For the five walks of any one set whose calls the CPU could not keep up with."""
    return max((_LIST_STEP_BYTES * (3 * (s.e2 // 2) + 2 * s.e3) for s in _listed(sets, shape)), default=0)


def sources(
    sets: Sequence[ParameterSet],
    shape: Shape,
    table_bytes: int = 0,
    formulas: Formulas = STOCK,
    list_bytes: int = 0,
    protect: bool = False,
) -> tuple[dict[str, str], int]:
    """File names and their text, and what is left of `table_bytes`. `list_bytes` is for recorded walks."""
    for params in sets:
        if not shape.takes(params.modulus):
            raise ValueError(f"{params.name} does not fit {shape}")
    library, memory = sike_library(sets, shape, formulas, protect), None
    if isinstance(sets[0], CompressedSet):
        require_stock_bytes(formulas, sets[0])
        if not (memory := compressed.share_out(sets[0], table_bytes)):
            name = sets[0].name
            raise LiteSikeError(f"this build has too little RAM for {name}; it needs the build --fit {name}")
        table_bytes = memory.spare
    shares, unspent = tables.table_bits(sets, table_bytes)
    init = (
        f"static const uint32_t words[] = {{{', '.join(map(hex, library.words))}}};\n"
        f"engine_load_kernels(words, {len(library.words)});"
    )
    tunings = {params: _tuning(params, shape, bits, formulas, memory) for params, bits in shares.items()}
    most_bits = max((params.p.bit_length() for params in _listed(sets, shape) or sets), default=0)
    lists = defines(
        {"sike_list_words": list_bytes // 4, "sike_list_most_bits": most_bits} if list_bytes else {}
    )
    if protect:
        init += "\nvoid protect_init(void);\nprotect_init();"
        mask_bits = min(protected.MASK_BITS, *(params.p.bit_length() - 1 for params in sets))
        lists += defines({"sike_protect": 1, "sike_mask_bits": mask_bits})
    lists += own_sets.macros(sets[0]) if isinstance(sets[0], OwnSet) else []
    return {"kernels.h": library.header(), **tables.sources(tunings, init, *lists)}, unspent


def _guest_bytes(build: Build, params: CompressedSet) -> tuple[int, int]:
    """For a compressed set's tables and trail, and for its lists.

    The CPU has more to do than in a plain set, so lists are worth having wherever the trail can spare them.
    """
    spare = build.table_bytes + build.list_bytes
    lists = _LIST_STEP_BYTES * (params.e2 // 2 + 3 * params.e3) + _LIST_LEG_BYTES * params.e3
    left = spare - lists
    memory = compressed.share_out(params, left)
    if build.list_bytes and memory and (_listed([params], build.shape) or not memory.stages):
        return left, lists
    return spare, 0


def firmware(build: Build) -> Sources:
    """Without a set, all that is left is the console's lines, which say so."""
    if not (build.sets or build.guest):
        sizes = header("sike_sizes.h", defines({"sike_set_count": 0}))
        return Sources([FOLDER / "console" / "lines.c"], [], {"sike_sizes.h": sizes})
    small, fast = sorted(FOLDER.glob("console/*.c")), sorted(FOLDER.glob("*.c"))
    sets, spare = [SETS[s.name] for s in build.sets], (build.table_bytes, build.list_bytes)
    if isinstance(build.guest, OwnSet):
        own = replace(build.guest, scale=scaled(build.guest.p, build.shape.z) // build.guest.p)
        sets = [own]
    elif build.guest:
        sets, spare = [COMPRESSED[build.guest.name]], _guest_bytes(build, COMPRESSED[build.guest.name])
        fast.remove(FOLDER / "sidh.c")
        fast.append(FOLDER / "compressed" / "residues.c")
        small += sorted({*FOLDER.glob("compressed/*.c")} - {*fast})
        if build.shape.steps(build.guest.p) >= _LEISURELY_PRODUCT_CYCLES * build.shape.lanes:
            small, fast = small + fast, []
    generated, unspent = sources(sets, build.shape, max(0, spare[0]), build.formulas, spare[1], build.protect)
    return Sources(small, fast, generated | catalogue.sources(sets), unspent)
