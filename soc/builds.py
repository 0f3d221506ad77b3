"""Hardware as a value, and which a board gets for a `--fit` and its limits."""

from __future__ import annotations

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Unpack

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.isa import MOST_RATIO
from ..gateware.fp_alu.shape import MOST_BITS
from ..kernels.c.header import files
from ..kernels.c.on_engine import on_engine
from ..kernels.library import Library
from ..kernels.primes import scaled
from . import sizing
from .board import Board
from .boards import BOARDS, DEFAULT_BOARD, board_named
from .clocks import engine_hertz
from .firmware import Sources
from .fits import Asked, Fit, fits_of, fitted
from .limits import Limits, bound, fixed
from .memory_map import BLOCK_BYTES
from .shipped import ASSUMED, SHIPPED, Clock

_WIDTH_EXPONENT = 1 / 6  # fitted to the route of --fit-bits 2048
CLOCKS_MHZ = BOARDS[DEFAULT_BOARD].clocks_mhz  # the Arty's


@dataclass(frozen=True)
class Hardware:
    """All that decides the Verilog, the simulator and the bitstream. It knows no firmware."""

    board: Board
    shape: Shape
    ram_bytes: int
    fit: str | None = None  # what it was chosen for, as `fitted` spells it
    clock_mhz: int = 0  # the board's default
    rings: bool = True
    engine_mhz: float | None = field(default=None, repr=False)  # in place of its own; no cache key has it
    limited: bool = False  # its shape is not the one that `fit` alone gives

    def __post_init__(self) -> None:
        clocks = self.board.clocks_mhz
        if self.clock_mhz in (0, CLOCKS_MHZ[0]):  # --clock's default stands for any board's
            object.__setattr__(self, "clock_mhz", clocks[0])
        if self.clock_mhz not in clocks:
            raise LiteSikeError(
                f"the clock is one of {', '.join(map(str, clocks))} MHz, not {self.clock_mhz}"
            )
        if self.engine_mhz is not None:
            engine_hertz(self.engine_mhz)
            if self.engine_mhz > MOST_RATIO * self.clock_mhz:
                raise LiteSikeError(
                    f"beside a system at {self.clock_mhz} MHz, the engine's clock is at most "
                    f"{MOST_RATIO * self.clock_mhz} MHz, not {self.engine_mhz:g}"
                )

    @property
    def own_clock(self) -> Clock:
        mhz, found = engine_clock(self.board, self.shape)
        return Clock(min(mhz, MOST_RATIO * self.clock_mhz), found)

    @property
    def engine_hz(self) -> int:
        """What is asked of the clock generator, which may come a little short of it."""
        return engine_hertz(self.own_clock.mhz if self.engine_mhz is None else self.engine_mhz)

    @property
    def build(self) -> str:
        """Its name, whatever its clocks."""
        parts = [self.board.name, *map(_label, fits_of(self.fit) if self.fit else ())]
        return "-".join(parts + [f"{self.shape.dsps}dsps-{_digest(repr(self.shape))}"] * self.limited)

    @property
    def name(self) -> str:
        clock = f"-{self.clock_mhz}mhz" if self.clock_mhz != self.board.clocks_mhz[0] else ""
        own = self.engine_hz == engine_hertz(self.own_clock.mhz)
        engine = "" if own else f"-engine-{self.engine_mhz:g}mhz"
        return self.build + clock + engine + ("" if self.rings else "-no-rings")

    @property
    def sized_for(self) -> tuple[Fit, ...]:
        """The sets whose tables and lists its RAM was chosen for."""
        return fits if sizing.have_tables(fits := fits_of(self.fit)) else ()

    @property
    def list_bytes(self) -> int:
        """Of its RAM, what was added for those lists."""
        wanted = sizing.list_bytes(self.sized_for, self.shape)
        return wanted * (self.ram_bytes >= sizing.wanted_bytes(self.sized_for) + sizing.in_steps(wanted))

    def takes(self, p: int) -> bool:
        """Whether the engine can work modulo the odd prime `p`, scaled if it must be."""
        return self.shape.takes(scaled(p, self.shape.z))

    def kernels(self, library: Library, stem: str) -> Sources:
        for residues in library.fields:
            require_fit(residues.p, self)
        return Sources(generated=files(library, on_engine(library, self.shape), stem))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _label(fit: Fit) -> str:
    return fit.name or f"{fit.p.bit_length()}bit-{'any' if fit.any_form else _digest(hex(fit.p))}"


def select(board: str = DEFAULT_BOARD, fit: Asked = None, **limits: Unpack[Limits]) -> Hardware:
    """The fastest hardware on `board` for the usual sets, or for the sets and primes in `fit`."""
    its, spelled, budget = asked_for(board, fit, **limits)
    chosen = _select(its, spelled, budget)
    with suppress(LiteSikeError):  # a shape by hand may use more of the chip than we would
        if budget == its.budget or _select(its, spelled).shape == chosen.shape:
            return _select(its, spelled)
    return replace(chosen, limited=True)


def asked_for(board: str, fit: Asked, **limits: Unpack[Limits]) -> tuple[Board, str | None, sizing.Budget]:
    """The board, the fit as `Hardware` spells it, and the room for the engine."""
    if unknown := limits.keys() - Limits.__annotations__.keys():
        raise LiteSikeError(
            f"{min(unknown)} is no option; the limits are {', '.join(Limits.__annotations__)}"
        )
    its, by_hand = board_named(board), fixed(limits.get("shape"))
    room = sizing.Budget(its.luts, its.dsps, its.bram36) if "lanes" in dict(by_hand) else its.budget
    luts = min(room.luts, bound("luts", limits.get("max_luts")) or room.luts)
    dsps = min(room.dsps, bound("dsps", limits.get("max_dsps")) or room.dsps)
    return its, fitted(fit, limits.get("fit_bits")), replace(its.budget, luts=luts, dsps=dsps, fixed=by_hand)


@cache
def _select(board: Board, fit: str | None, budget: sizing.Budget | None = None) -> Hardware:
    if budget == board.budget:
        return _select(board, fit)
    fits = fits_of(fit)
    ranked = choices(board, fits, budget or board.budget)
    if not budget and not any(each.table_bytes or each.fills_queues for each in fits):
        with suppress(LiteSikeError):  # a board may be too small for its default
            usual = _select(board, None)
            if all(usual.shape.takes(each.modulus(usual.shape.z)) for each in fits):
                ranked = [choice for choice in ranked if _keeps_up(choice.shape, usual, fits)]
                ranked = ranked or [sizing.Choice(usual.shape, usual.ram_bytes, 0, 0)]
    return hardware_of(board, fit, ranked[0])


def hardware_of(board: Board, fit: str | None, choice: sizing.Choice) -> Hardware:
    bare = Hardware(board, choice.shape, choice.ram_bytes, fit)
    lists = sizing.in_steps(sizing.list_bytes(bare.sized_for, choice.shape))
    return replace(bare, ram_bytes=choice.ram_bytes + lists * (lists <= choice.spare_bytes))


def _keeps_up(shape: Shape, usual: Hardware, fits: Sequence[Fit]) -> bool:
    """Whether all that a kernel can wait for takes no longer than on the `usual` build."""

    def times(its: Shape, fit: Fit) -> list[float]:
        modulus = fit.modulus(its.z)
        timing, encoding = its.timing(modulus), modulus.bit_length() - fit.p.bit_length()
        cycles = timing.add_latency, timing.mul_latency, timing.steps / timing.lanes, encoding
        return [
            *(n / engine_clock(usual.board, its).mhz for n in cycles),
            -its.queues,
            -(its.pairs and fit.in_fp2),
        ]

    return all(
        x <= y for fit in fits for x, y in zip(times(shape, fit), times(usual.shape, fit), strict=True)
    )


def choices(board: Board, fits: Sequence[Fit], budget: sizing.Budget) -> list[sizing.Choice]:
    """The engines that fit, the best first. If there is none, the error says what stands in the way."""
    longest = max(fits, key=lambda fit: fit.p)
    if longest.p.bit_length() < MOST_BITS and (ranked := sizing.candidates(budget, fits)):
        return ranked
    if all(fit.name for fit in fits):
        wanted = ", ".join(fit.name for fit in fits)
    else:
        bits = longest.p.bit_length()
        wanted = f"any modulus of {bits} bits" if longest.any_form else f"this {bits}-bit prime"
    if (
        budget == board.budget
        or longest.p.bit_length() >= MOST_BITS
        or not sizing.candidates(board.budget, fits)
    ):
        remedy = "" if longest.name else f"; {_remedy(longest, board)}"
        raise LiteSikeError(f"no engine for {wanted} fits the {board.name}{remedy}")
    unbounded = replace(budget, luts=10**9, dsps=10**9, bram36=10**9)
    if not (shapes := [choice.shape for choice in sizing.candidates(unbounded, fits)]):
        raise LiteSikeError(f"no engine for {wanted} can have that shape on the {board.name}")
    dsps = min(shape.dsps for shape in shapes) + sizing.CPU_DSPS
    luts = min(sizing.estimated_luts(shape, budget.fabric) for shape in shapes)
    blocks = min(map(sizing.blocks_of, shapes)) + sizing.LEAST_RAM_BYTES / BLOCK_BYTES
    raise LiteSikeError(
        f"no engine{' of that shape' * bool(budget.fixed)} for {wanted} keeps within {budget.dsps} DSPs, "
        f"{budget.luts:,.0f} LUTs and {budget.bram36:.0f} BRAM36 of the {board.name}; with the rest of the "
        f"SoC, the fewest are {dsps} DSPs, about {luts:,.0f} LUTs and {blocks:.0f} BRAM36"
    )


@cache
def most_bits(board: Board) -> int:
    """The longest modulus of any form that an engine on it can take."""

    def too_long(bits: int) -> bool:
        return not sizing.candidates(replace(board.budget, lanes=1), fits_of(fitted(None, bits)))

    return bisect_left(range(2, MOST_BITS), True, key=too_long) + 1


@cache
def engine_clock(board: Board, shape: Shape) -> Clock:
    """That of a shipped build with this engine on this chip.

    Any other is assumed as slow as the slowest routed one on its chip, or else in its family. Those with more
    wires than the next larger one do not count. If its slots are wider than any of theirs, all count, and
    it is slower still.
    """
    known = [(BOARDS[row.board], row.fit, row.clock) for row in SHIPPED if row.clock]
    alike = [row for row in known if row[0].chip == board.chip] or known
    routed = {_select(its, fit).shape: clock for its, fit, clock in alike if its.fabric == board.fabric}
    if shape in routed and alike is not known:
        return routed[shape]
    reach = min((n for other in routed if (n := _wires(other)) >= _wires(shape)), default=_wires(shape))
    wider = shape.width / max(other.width for other in routed)
    rates = (clock.mhz for other, clock in routed.items() if wider > 1 or _wires(other) <= reach)
    mhz = min(board.fabric.engine_mhz[shape.levels - 1], *rates)
    return Clock(int(mhz / wider**_WIDTH_EXPONENT) if wider > 1 else mhz, ASSUMED)


def _wires(shape: Shape) -> int:
    return shape.lanes * shape.width


def require_fit(p: int, hardware: Hardware, name: str = "") -> None:
    """Refuses an odd prime that `hardware` does not take, and names the build that would."""
    if not hardware.takes(p):
        bits = scaled(p, hardware.shape.z).bit_length()
        growth = f", scaled to {bits} bits," if bits > p.bit_length() else ""
        has_prime = any(not (fit.name or fit.any_form) for fit in fits_of(hardware.fit))
        several = ". --fit takes several primes, with commas between them" * has_prime
        raise LiteSikeError(
            f"this {p.bit_length()}-bit prime{growth} does not fit the {hardware.shape.bits}-bit engine of "
            f"{name or hardware.build}; {_remedy(Fit('', p), hardware.board)}{several}"
        )


def _remedy(fit: Fit, preferred: Board) -> str:
    option = f"--fit-bits {fit.p.bit_length()}" if fit.any_form else f"--fit {fit.p:#x}"
    for board in dict.fromkeys([preferred, *BOARDS.values()] * (fit.p.bit_length() < MOST_BITS)):
        with suppress(LiteSikeError):  # a board may be too small for every set at once
            if (usual := _select(board, None).shape).takes(fit.modulus(usual.z)):
                return f"it needs the build --board {board.option}, without --fit"
        if sizing.candidates(board.budget, [fit]):
            limit = (
                ""
                if board == preferred
                else f"the {preferred.name} takes {most_bits(preferred)} bits of any form, so "
            )
            return f"{limit}it needs the build --board {board.option} {option}"
    largest = max(BOARDS.values(), key=lambda board: board.luts)
    limits = (f"{most_bits(board)} bits on the {board.name}" for board in dict.fromkeys([preferred, largest]))
    return f"no build for any of the boards would take it: the most, of any form, is {' and '.join(limits)}"
