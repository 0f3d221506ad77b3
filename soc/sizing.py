"""Searches the engine's parameters for the fastest that fits a part.

The estimates here only rank candidates. They were fitted to Yosys's counts and to simulated cycles;
`litesike report` and `litesike bench` give the figures that count.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, hypot, prod
from typing import Any

from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.isa import SLOT_COUNTS
from ..gateware.fp_alu.shape import BLOCK_BANK, BLOCK_INPUTS, LIMBS
from ..kernels.primes import scaled, trailing_zeros
from .fabrics import SERIES7, Fabric
from .fits import Fit
from .limits import CHOICES, Fixed
from .memory_map import BLOCK_BYTES

CPU_DSPS = 4
OTHER_BRAM36 = 6  # the CPU's caches and registers, and the UART's FIFO
RAM_STEP = 16 * 1024  # keeps main RAM to a few banks
RECORDER_BYTES = 4 * 1024  # the code that records lists of calls
LEAST_RAM_BYTES = 64 * 1024
_AMPLE_RAM_BYTES = 80 * 1024  # a compressed set needs this much, so speed comes second to it
PRIME_RAM_BYTES = 128 * 1024  # for a user's firmware, where the part has it
NARROWEST_REDUCTION = 17  # bits of (M + 1) / 2^z: fewer would still take a DSP

# The products that are ready side by side: in a user's kernels, and in a scheme that fills so many queues.
_ON_ONE_QUEUE, _ON_QUEUES = 3.3, {2: 8.3, 4: 11}
_LISTED_PRODUCT_CYCLES = 5


@dataclass(frozen=True)
class Budget:
    luts: float
    dsps: int
    bram36: float
    fabric: Fabric = SERIES7
    lanes: int = SERIES7.most_lanes
    fixed: Fixed = ()


@dataclass(frozen=True)
class Choice:
    shape: Shape
    ram_bytes: int
    table_bytes: int
    spare_bytes: int  # that the block RAM would still allow


def firmware_bytes(set_count: int) -> int:
    """Code, constants, data and stack: all but the ladder tables."""
    return (46 + 2 * set_count) * 1024


def estimated_luts(shape: Shape, fabric: Fabric = SERIES7) -> float:
    """For the whole SoC. An adder takes a LUT a bit, and so does a table."""
    luts, width = fabric.luts, shape.width
    lane = luts.tile * shape.dsps / shape.lanes + luts.table_bit * _table_bits(shape) + luts.lane_bit * width
    pairs = shape.pairs * (luts.pair_bit * width + luts.queue / 2 * shape.queues)
    joining = luts.joined_bit * width * ceil((shape.lanes - 1) / 3)
    return (
        luts.base + luts.queue * shape.queues + luts.slot_bit * width + shape.lanes * lane + pairs + joining
    )


def _table_bits(shape: Shape) -> int:
    """That a lane looks up in each cycle."""
    return shape.tables * ceil(shape.shift / shape.table_inputs) * (shape.bits - shape.z + shape.table_inputs)


def blocks_of(shape: Shape) -> float:
    """Of 36 kbits, for all but main memory."""
    entry = ceil((shape.bits - shape.z + shape.table_inputs) / BLOCK_BANK)
    tables = shape.tables * (shape.table_inputs == BLOCK_INPUTS) * ceil(shape.shift / BLOCK_INPUTS) * entry
    slots = (1 + shape.pairs) * shape.words * shape.slots // SLOT_COUNTS[0]
    return OTHER_BRAM36 + 2 * shape.queues + (slots + shape.lanes * tables) / 2


def _cycles_a_product(shape: Shape, modulus: int, fills_queues: bool, in_fp2: bool) -> float:
    """A soft maximum of the lanes' time, the issue port's, and the latency that no other work hides."""
    timing, paired = shape.timing(modulus), shape.pairs and in_fp2
    instructions = (0.7 if paired else 2.5) if in_fp2 else 1.5
    latency = timing.mul_latency + timing.add_latency * (2 if in_fp2 and not paired else 1)
    side_by_side = _ON_QUEUES[shape.queues] if fills_queues else _ON_ONE_QUEUE
    return hypot(timing.steps / timing.lanes, instructions * timing.interval, latency / side_by_side)


def estimated_cycles_a_product(choice: Choice, fits: Sequence[Fit]) -> float:
    """The mean over `fits`."""
    shape, wanted = choice.shape, sum(fit.table_bytes for fit in fits)
    costs = [
        _cycles_a_product(shape, fit.modulus(shape.z), fit.fills_queues or fit.table_bytes > 0, fit.in_fp2)
        for fit in fits
    ]
    return prod(costs) ** (1 / len(fits)) * (1 - 0.05 * (wanted and min(1, choice.table_bytes / wanted)))


def _weighted(cycles: float, shape: Shape, fabric: Fabric) -> float:
    """Wider columns are slower, and more queues hide more stalls. A thousand LUTs must gain 0.5%."""
    time = cycles / fabric.engine_mhz[shape.levels - 1] * (1 + shape.shift / 600)
    return time * (1 + 0.02 / shape.queues) * (1 + estimated_luts(shape, fabric) / 150_000)


def _shapes(budget: Budget, bits_and_z: Callable[[int], tuple[int, int]]) -> Iterator[Shape]:
    """`bits_and_z` is given the least z that a shape's rows allow."""
    tile, fixed = budget.fabric.tile, dict(budget.fixed)

    def values(name: str, usual: Iterable[int] = ()) -> list[Any]:
        return [fixed[name]] if name in fixed else [*(usual or CHOICES[name])]

    cuts = values("limb", LIMBS[tile]), values("rows"), (0, 1), values("tables"), values("quotient_cycles")
    for limb, rows, narrower, tables, lag in itertools.product(*cuts):
        digit, slots = tile + 1 - limb - narrower, fixed.get("slots", SLOT_COUNTS[0])
        with suppress(ValueError):
            least = Shape(
                *bits_and_z(lag * rows * digit), limb, rows, 1, False, 2, tables, tile, digit, lag, slots
            )
            counts = values("lanes", range(1, budget.lanes + 1)), values("pairs"), values("queues")
            for lanes, pairs, queues in itertools.product(*counts):
                if fixed.get("digit", digit) == digit and (least.signed_limbs or not pairs):
                    yield replace(least, lanes=lanes, pairs=pairs, queues=queues)


def _fitting(budget: Budget, shapes: Iterable[Shape], needed: int, wanted: int) -> Iterator[Choice]:
    for shape in shapes:
        blocks = budget.bram36 - blocks_of(shape)
        most = (ceil(blocks) - 1) * BLOCK_BYTES // RAM_STEP * RAM_STEP
        if (
            shape.dsps + CPU_DSPS <= budget.dsps
            and estimated_luts(shape, budget.fabric) < budget.luts
            and (ram_bytes := min(wanted, most)) >= max(needed, LEAST_RAM_BYTES)
        ):
            yield Choice(shape, ram_bytes, ram_bytes - needed, most - ram_bytes)


def wanted_bytes(sets: Sequence[Fit]) -> int:
    """The RAM for their firmware and tables. The last twentieth of the tables is not worth another bank."""
    return in_steps(firmware_bytes(len(sets)) + 0.95 * sum(fit.table_bytes for fit in sets))


def in_steps(size: float) -> int:
    return ceil(size / RAM_STEP) * RAM_STEP


def outruns_cpu(shape: Shape, p: int) -> bool:
    """Whether products are so quick that calls had better come from a list."""
    return shape.steps(scaled(p, shape.z)) <= _LISTED_PRODUCT_CYCLES * shape.lanes


def list_bytes(sets: Sequence[Fit], shape: Shape) -> int:
    """The lists of one set are held at a time."""
    return max((fit.list_bytes for fit in sets if outruns_cpu(shape, fit.p)), default=0)


def have_tables(fits: Sequence[Fit]) -> bool:
    """Whether they are all sets with tables, whose primes the engine must take as they are."""
    return all(fit.table_bytes for fit in fits)


def candidates(budget: Budget, fits: Sequence[Fit]) -> list[Choice]:
    """All that fit, the best first. Each shape scales a prime no further than its own rows need."""
    tabled = have_tables(fits)

    def bits_and_z(least_z: int) -> tuple[int, int]:
        above = [(fit.p if tabled else fit.modulus(least_z)) + 1 for fit in fits]
        bits, z = max(x.bit_length() for x in above), min(map(trailing_zeros, above))
        if tabled:
            return bits, z
        z = max(least_z, min(z, bits - NARROWEST_REDUCTION))
        return max(bits, z + NARROWEST_REDUCTION), z

    memory = (
        (firmware_bytes(len(fits)), wanted_bytes(fits)) if tabled else (firmware_bytes(0), PRIME_RAM_BYTES)
    )
    return sorted(
        _fitting(budget, _shapes(budget, bits_and_z), *memory),
        key=lambda c: (
            tabled and c.ram_bytes < _AMPLE_RAM_BYTES,
            _weighted(estimated_cycles_a_product(c, fits), c.shape, budget.fabric),
        ),
    )
