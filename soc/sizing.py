"""Searches the engine's parameters for the fastest that fits a part.

The estimates here only rank candidates. They were fitted to Yosys's counts and to simulated cycles;
`litesike report` and `litesike bench` give the figures that count.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, prod

from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.isa import DEEP, SHALLOW, Timing
from ..gateware.fp_alu.isa import MULTIPLE_BITS as INPUTS
from ..gateware.fp_alu.shape import COLUMN, LIMBS
from ..kernels.primes import scaled, trailing_zeros
from .fabrics import SERIES7, Fabric
from .fits import Fit
from .memory_map import BLOCK_BYTES

CPU_DSPS = 4
OTHER_BRAM36 = 6  # the CPU's caches and registers, and the UART's FIFO
RAM_STEP = 16 * 1024  # keeps main RAM to a few banks
RECORDER_BYTES = 4 * 1024  # the code that records lists of calls
LEAST_RAM_BYTES = 64 * 1024
PRIME_RAM_BYTES = 128 * 1024  # for a user's firmware, where the part has it
NARROWEST_REDUCTION = 17  # bits of (M + 1) / 2^z: fewer would still take a DSP

# The bits that a lane may retire a cycle, and still keep its clock: a deep one has them in one column.
MAX_SHIFT = {SHALLOW: 120, DEEP: COLUMN}
MAX_LANES = 6  # one LUT then joins their results
ON_ONE_QUEUE = 0.3  # the latency that a user's kernels leave exposed: about three products run side by side
ON_ALL_QUEUES = 0.1
_LISTED_PRODUCT_CYCLES = 5


@dataclass(frozen=True)
class Budget:
    luts: float
    dsps: int
    bram36: float
    fabric: Fabric = SERIES7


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
    looked_up = shape.tables * shape.rows * ceil(shape.digit / INPUTS) * (shape.bits - shape.z + INPUTS)
    base, a_queue, a_slot_bit, a_tile, a_lane_bit = fabric.luts
    lane = a_tile * shape.dsps / shape.lanes + 2 * looked_up + a_lane_bit * shape.width
    return base + a_queue * shape.queues + a_slot_bit * shape.width + shape.lanes * lane


def _cycles_a_product(t: Timing, exposed: float = ON_ALL_QUEUES) -> float:
    """A soft maximum of the lanes' and the issue port's time, plus the latency that nothing hides."""
    return ((t.steps / t.lanes) ** 4 + (3.2 * t.interval) ** 4) ** 0.25 + exposed * t.mul_latency


def estimated_cycles_a_product(choice: Choice, sets: Sequence[Fit]) -> float:
    """The mean over `sets`."""
    costs = [_cycles_a_product(choice.shape.timing(params.p)) for params in sets]
    tabled = min(1, choice.table_bytes / sum(fit.table_bytes for fit in sets))
    return prod(costs) ** (1 / len(sets)) * (1 - 0.05 * tabled)


def _weighted(cycles: float, shape: Shape, fabric: Fabric) -> float:
    """More queues hide more stalls. A thousand more LUTs must gain a quarter of a percent."""
    time = cycles / fabric.engine_mhz[shape.deep]
    return time * (1 + 0.06 / shape.queues) * (1 + estimated_luts(shape, fabric) / 400_000)


def _shapes(fabric: Fabric, bits_and_z: Callable[[int], tuple[int, int]]) -> Iterator[Shape]:
    """`bits_and_z` is given the least z that a shape's rows allow."""
    with_tables = (False, True) if fabric.lut_ram_words >= 2**INPUTS else (False,)
    options = LIMBS[fabric.tile], range(1, 8), range(1, MAX_LANES + 1), (1, 2), (2, 4), with_tables
    for lag, limb, rows, lanes, ports, queues, tables in itertools.product(MAX_SHIFT, *options):
        if (shift := rows * (fabric.tile - limb)) <= MAX_SHIFT[lag]:
            with suppress(ValueError):
                bits, z = bits_and_z(lag * shift)
                yield Shape(bits, z, limb, rows, lanes, ports, queues, tables, fabric.tile, lag)


def _fitting(budget: Budget, shapes: Iterable[Shape], needed: int, wanted: int) -> Iterator[Choice]:
    for shape in shapes:
        blocks = budget.bram36 - OTHER_BRAM36 - 2 * shape.queues - shape.ports * shape.words / 2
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


def candidates(budget: Budget, sets: Sequence[Fit]) -> list[Choice]:
    """All that fit, the best first."""
    shapes = _shapes(
        budget.fabric,
        lambda _: (max(s.p.bit_length() for s in sets), min(trailing_zeros(s.p + 1) for s in sets)),
    )
    return sorted(
        _fitting(budget, shapes, firmware_bytes(len(sets)), wanted_bytes(sets)),
        key=lambda c: _weighted(estimated_cycles_a_product(c, sets), c.shape, budget.fabric),
    )


def candidates_for_prime(budget: Budget, p: int, fills_queues: bool = False) -> list[Choice]:
    """The same for any odd prime. Each shape scales it no further than its own rows need."""
    exposed = ON_ALL_QUEUES if fills_queues else ON_ONE_QUEUE

    def bits_and_z(least_z: int) -> tuple[int, int]:
        above = scaled(p, least_z) + 1
        z = max(least_z, min(trailing_zeros(above), above.bit_length() - NARROWEST_REDUCTION))
        return max(above.bit_length(), z + NARROWEST_REDUCTION), z

    return sorted(
        _fitting(budget, _shapes(budget.fabric, bits_and_z), firmware_bytes(0), PRIME_RAM_BYTES),
        key=lambda c: _weighted(
            _cycles_a_product(c.shape.timing(scaled(p, c.shape.z)), exposed), c.shape, budget.fabric
        ),
    )
