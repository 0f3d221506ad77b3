"""Hardware as a value, and which a board gets for a `--fit`."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.isa import MOST_RATIO
from ..kernels.c.header import files
from ..kernels.c.on_engine import on_engine
from ..kernels.library import Library
from ..kernels.primes import is_name, parse_prime, scaled
from . import sizing
from .board import Board
from .boards import BOARDS, DEFAULT_BOARD, board_named
from .clocks import engine_hertz
from .firmware import Sources
from .fits import BY_NAME, USUAL, Fit, spelled
from .shipped import ASSUMED, ROUTED, SHIPPED, Clock

CLOCKS_MHZ = BOARDS[DEFAULT_BOARD].clocks_mhz  # the Arty's


@dataclass(frozen=True)
class Hardware:
    """All that decides the Verilog, the simulator and the bitstream. It knows no firmware."""

    board: Board
    shape: Shape
    ram_bytes: int
    fit: str | None = None  # what it was chosen for: a set's name, or a prime in hex
    clock_mhz: int = 0  # the board's default
    rings: bool = True
    engine_mhz: float | None = field(default=None, repr=False)  # in place of its own; no cache key has it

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
        if self.fit and not is_name(self.fit):
            digest = hashlib.sha256(self.fit.encode()).hexdigest()[:6]
            return f"{self.board.name}-{int(self.fit, 16).bit_length()}bit-{digest}"
        return f"{self.board.name}-{self.fit}" if self.fit else self.board.name

    @property
    def name(self) -> str:
        clock = f"-{self.clock_mhz}mhz" if self.clock_mhz != self.board.clocks_mhz[0] else ""
        own = self.engine_hz == engine_hertz(self.own_clock.mhz)
        engine = "" if own else f"-engine-{self.engine_mhz:g}mhz"
        return self.build + clock + engine + ("" if self.rings else "-no-rings")

    @property
    def sized_for(self) -> tuple[Fit, ...]:
        """The sets whose tables and lists its RAM was chosen for."""
        return _with_tables(self.fit)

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


def fitted(fit: str) -> str:
    """What `--fit` names, as `Hardware.fit` spells it."""
    if not is_name(fit):
        p = parse_prime(fit)
        return next((known.name for known in BY_NAME.values() if known.p == p), hex(p))
    if not (name := spelled(fit)):
        raise LiteSikeError(f"unknown parameter set {fit!r}; the sets are {', '.join(BY_NAME)}")
    return BY_NAME[name].name


def prime_of(fit: str | None) -> int:
    """The first prime that `Hardware.fit` stands for."""
    return USUAL[0].p if fit is None else BY_NAME[fit].p if fit in BY_NAME else int(fit, 16)


def _with_tables(fit: str | None) -> tuple[Fit, ...]:
    return USUAL if fit is None else (BY_NAME[fit],) if fit in BY_NAME and BY_NAME[fit].table_bytes else ()


def select(board: str = DEFAULT_BOARD, fit: str | None = None) -> Hardware:
    """The fastest hardware on `board` for the usual sets, or for the set or prime `fit`."""
    return _select(board_named(board), fitted(fit) if fit else None)


@cache
def _select(board: Board, fit: str | None) -> Hardware:
    if sets := _with_tables(fit):
        if not (ranked := sizing.candidates(board.budget, sets)):
            raise LiteSikeError(f"no engine for {', '.join(s.name for s in sets)} fits the {board.name}")
    else:
        p = prime_of(fit)
        if not (ranked := sizing.candidates_for_prime(board.budget, BY_NAME.get(str(fit), Fit("", p)))):
            raise LiteSikeError(
                f"no engine for this {p.bit_length()}-bit prime fits the {board.name}; {_remedy(p, board)}"
            )
    best = ranked[0]
    lists = sizing.in_steps(sizing.list_bytes(sets, best.shape))
    return Hardware(board, best.shape, best.ram_bytes + lists * (lists <= best.spare_bytes), fit)


@cache
def engine_clock(board: Board, shape: Shape) -> Clock:
    """That of a shipped build with this engine on this chip.

    Any other engine is assumed as slow as its chip's slowest routed one, or else its family's.
    """
    known = [(BOARDS[row.board], row.fit, row.clock) for row in SHIPPED if row.clock]
    of_chip = [(its, fit, clock) for its, fit, clock in known if its.chip == board.chip]
    for its, fit, clock in of_chip:
        if _select(its, fit).shape == shape:
            return clock
    alike = (mhz for its, _, (mhz, how) in of_chip or known if (its.fabric, how) == (board.fabric, ROUTED))
    return Clock(min(board.fabric.engine_mhz[shape.levels - 1], *alike), ASSUMED)


def require_fit(p: int, hardware: Hardware, name: str = "") -> None:
    """Refuses an odd prime that `hardware` does not take, and names the build that would."""
    if not hardware.takes(p):
        bits = scaled(p, hardware.shape.z).bit_length()
        growth = f", scaled to {bits} bits," if bits > p.bit_length() else ""
        raise LiteSikeError(
            f"this {p.bit_length()}-bit prime{growth} does not fit the {hardware.shape.bits}-bit engine of "
            f"{name or hardware.build}; {_remedy(p, hardware.board)}"
        )


def _remedy(p: int, preferred: Board) -> str:
    for board in dict.fromkeys([preferred, *BOARDS.values()]):
        with suppress(LiteSikeError):  # a board may be too small for every set at once
            if _select(board, None).takes(p):
                return f"it needs the build --board {board.option}, without --fit"
        if sizing.candidates_for_prime(board.budget, Fit("", p)):
            return f"it needs the build --board {board.option} --fit {p:#x}"
    return "no build for any of the boards would take it"
