"""The engines that no other beats in both area and time. Every figure here is a quick estimate."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..gateware.fp_alu import Shape
from ..kernels.ir.modulus import Modulus
from ..kernels.library import Library
from ..kernels.routine import compile_routine
from ..soc import sizing
from ..soc.board import Board
from ..soc.builds import choices, engine_clock, hardware_of
from ..soc.fits import Fit, fits_of
from ..soc.limits import spelled_shape
from ..soc.memory_map import BLOCK_BYTES

LADDER_PRODUCTS = 10  # for each bit, on a Montgomery curve
_WORTHWHILE = 0.99  # a larger engine must take no more than this share of a smaller one's time


class Row(NamedTuple):
    """The area is the whole SoC's."""

    shape: str
    luts: int
    dsps: int
    bram36: float
    engine_mhz: float
    microseconds: float


def luts_a_dsp(board: Board) -> int:
    """What a DSP counts for in an engine's area: as large a share of the chip."""
    return round(board.luts / board.dsps)


def area(row: Row, board: Board) -> int:
    return row.luts + luts_a_dsp(board) * row.dsps


def workload(fits: Sequence[Fit], library: Library | None) -> str:
    if library:
        return f"one run of {', '.join(formula.__name__ for formula in library.formulas)}"
    return " + ".join(
        f"{fit.name}'s benchmark" if fit.name else f"a ladder of {fit.p.bit_length()} steps" for fit in fits
    )


def estimated(board: Board, fit: str | None, choice: sizing.Choice) -> Row:
    """With the time of the sets and primes themselves."""
    shape, ram_bytes = choice.shape, hardware_of(board, fit, choice).ram_bytes
    mhz = engine_clock(board, shape).mhz
    cycles = sum(
        (1000 * each.products or LADDER_PRODUCTS * each.p.bit_length())
        * sizing.estimated_cycles_a_product(choice, [each])
        for each in fits_of(fit)
    )
    return Row(
        spelled_shape(shape),
        round(sizing.estimated_luts(shape, board.fabric)),
        shape.dsps + sizing.CPU_DSPS,
        sizing.blocks_of(shape) + ram_bytes / BLOCK_BYTES,
        round(mhz, 1),
        round(cycles / mhz, 2),
    )


class _Kernels:
    """Times a library's kernels. It compiles them only for an engine that may be the quickest so far."""

    def __init__(self, library: Library) -> None:
        self._parts = library.parts or [library]
        self._timed: list[tuple[bool, list[float]]] = []
        self._cycles: dict[object, int] = {}

    def takes(self, shape: Shape) -> bool:
        return all(shape.takes(Fit("", part.fields[0].p).modulus(shape.z)) for part in self._parts)

    def microseconds(self, shape: Shape, mhz: float) -> float | None:
        moduli = [Modulus(part.fields[0], shape) for part in self._parts]
        delays = [
            cycles / mhz
            for m in moduli
            for cycles in (1, m.timing.mul_latency, m.timing.steps / shape.lanes, m.value.bit_length())
        ]
        if any(pairs == shape.pairs and all(map(float.__le__, its, delays)) for pairs, its in self._timed):
            return None
        self._timed.append((shape.pairs, delays))
        if (key := (shape.pairs, *((m.timing, m.value) for m in moduli))) not in self._cycles:
            pairs = zip(self._parts, moduli, strict=True)
            self._cycles[key] = sum(
                compile_routine(f, m, False, None).cycles() for part, m in pairs for f in part.formulas
            )
        return round(self._cycles[key] / mhz, 2)


def frontier(
    board: Board, fit: str | None, budget: sizing.Budget, library: Library | None = None
) -> list[Row]:
    """The smallest first."""
    rows = {estimated(board, fit, choice): choice.shape for choice in choices(board, fits_of(fit), budget)}
    kernels, kept = library and _Kernels(library), list[Row]()
    for row in sorted(rows, key=lambda row: (area(row, board), row.microseconds)):
        time: float | None = row.microseconds
        if kernels:
            shape = rows[row]
            time = (
                kernels.microseconds(shape, engine_clock(board, shape).mhz) if kernels.takes(shape) else None
            )
        if time is not None and (not kept or time < _WORTHWHILE * kept[-1].microseconds):
            kept.append(row._replace(microseconds=time))
    return kept
