"""The boards, and which engine, parameter sets and RAM each gets."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from math import ceil

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape
from ..kernels.formulas import STOCK, Formulas
from ..kernels.primes import is_name, parse_prime, scaled
from ..reexports import schemes as schemes
from .board import FT231X, FT232R, Wiring, read_board
from .board import Board as Board
from .clocks import engine_clock, engine_hertz
from .scheme import NamedSet, Resident, Scheme
from .sizing import RAM_STEP, RECORDER_BYTES, candidates, candidates_for_prime, firmware_bytes

_ARTY = Wiring("digilent_arty", alive_led="LD4", boots_from_flash="jumper JP1 is fitted")
_DIGILENT = Wiring("", alive_led="LD0", boots_from_flash="its mode jumper is on QSPI")

BOARDS = {
    board.name: board
    for board in (
        Board(
            "arty-a7-35",
            "xc7a35ticsg324-1L",
            replace(_ARTY, arguments=(("variant", "a7-35"),), loader="arty_a7_35t"),
            lut_share=0.9,
        ),
        Board(
            "arty-a7-100",
            "xc7a100tcsg324-1",
            replace(_ARTY, arguments=(("variant", "a7-100"),), loader="arty_a7_100t"),
        ),
        Board(
            "basys3",
            "xc7a35tcpg236-1",
            replace(_DIGILENT, platform="digilent_basys3", reset="user_btnc", loader="basys3"),
            lut_share=0.9,
        ),
        Board(
            "nexys-a7-100",
            "xc7a100tcsg324-1",
            replace(_DIGILENT, platform="digilent_nexys4ddr", loader="nexys_a7_100"),
        ),
        Board(
            "nexys-video",
            "xc7a200tsbg484-1",
            replace(
                _DIGILENT,
                platform="digilent_nexys_video",
                trigger="AB22",  # JA1
                loader="nexysVideo",
                serial_chip=FT232R,
            ),
        ),
        # Past these shares the part is congested: nextpnr's clocks fall, and it may never finish.
        Board(
            "ulx3s-85",
            "LFE5U-85F-6BG381C",
            Wiring(
                "radiona_ulx3s",
                (("device", "LFE5U-85F"),),
                oscillator="clk25",
                oscillator_mhz=25,
                reset="user_btn:1",  # F1
                trigger="B11",  # GP0
                # The ESP32's first firmware loads a bitstream of its own if its GPIO0 stays low. That is
                # ball F1 from v3.1 on, and L2 up to v3.0.8, where F1 is its enable. L2 is only pulled up,
                # since the later boards have another of the ESP32's pins there.
                high=("wifi_gpio0",),  # ball F1
                pulled_up=("L2",),
                loader="ulx3s",
                serial_chip=FT231X,
                alive_led="LED D0",
                boots_from_flash="",
            ),
            lut_share=0.325,
            bram_share=0.5,
            dsp_share=0.8,
            clocks_mhz=(50, 40, 30, 25),
        ),
    )
}
DEFAULT_BOARD = "arty-a7-100"
ARTYS = ["arty-a7-35", "arty-a7-100"]
# The boards and their --fit whose clocks are estimated, whose kernels are solved, and which the figures show.
MEASURED = [
    *(
        (board, fit)
        for board in ARTYS[::-1]
        for fit in ("SIKEp434", "SIKEp503", "SIKEp610", "SIKEp751", None)
    ),
    ("nexys-video", "SIKEp751"),
]


@dataclass(frozen=True)
class Build:
    name: str
    board: Board
    sets: tuple[NamedSet, ...]  # of `scheme`
    shape: Shape
    ram_bytes: int
    table_bytes: int  # of that RAM, about what the ladders' tables get; the linker has the last word
    scheme: Scheme = field(repr=False, compare=False)  # the one that it boots
    formulas: Formulas = field(default=STOCK, repr=False)  # left out of the keys of the gateware's caches
    engine_mhz: float | None = field(default=None, repr=False)  # in place of the build's own; likewise
    list_bytes: int = 0  # of that RAM, for lists of calls
    protect: bool = field(default=True, repr=False)  # its firmware masks each ladder
    guest: NamedSet | None = field(default=None, repr=False)  # its firmware has this in place of `sets`

    @property
    def engine_hz(self) -> int:
        own = engine_clock(self.board.chip, self.shape).mhz
        return engine_hertz(own if self.engine_mhz is None else self.engine_mhz)


def resident() -> tuple[Scheme, Resident]:
    return next((scheme, scheme.resident) for scheme in schemes() if scheme.resident)


def is_own(params: NamedSet | None) -> bool:
    """Whether it is the set of a user's prime."""
    return params is not None and all(params not in scheme.sets for scheme in schemes())


def is_guest(params: NamedSet | None) -> bool:
    """Whether it has firmware to itself."""
    return params in resident()[1].guests or is_own(params)


def named(name: str) -> tuple[Scheme, NamedSet]:
    """What `--set` names."""
    for scheme in schemes():
        if found := scheme.find(name):
            return scheme, found
    if own := resident()[1].own_set(name):
        return resident()[0], own
    known = ", ".join(params.name for scheme in schemes() for params in scheme.sets)
    raise LiteSikeError(f"unknown parameter set {name!r}; the sets are {known}")


def fitted(fit: str) -> NamedSet | int:
    """What `--fit` names: a resident set, by its name or its prime, or else another prime."""
    if is_name(fit):
        scheme, params = named(fit)
        if not scheme.resident:
            return params.p
        if not is_guest(params):
            return params
        p = params.p
    else:
        p = parse_prime(fit)
    return next((params for params in resident()[0].sets if params.p == p), p)


def board_named(board: str) -> Board:
    """What `--board` names: one of ours, or a user's file."""
    if board in BOARDS:
        return BOARDS[board]
    if str(board).lower().endswith(".py"):
        return read_board(str(board))
    raise LiteSikeError(f"unknown board {board!r}; the boards are {', '.join(BOARDS)}, or a FILE.py of yours")


def select(board: str = DEFAULT_BOARD, fit: str | None = None) -> Build:
    """The fastest build for `board` that runs the resident scheme's usual sets, or the set or prime `fit`."""
    return _select(board_named(board), fit)


@cache
def _select(board: Board, fit: str | None) -> Build:
    (scheme, needs), chosen = resident(), fitted(fit) if fit else None
    if isinstance(chosen, int):
        return _for_prime(board, chosen)
    sets = (chosen,) if chosen else needs.usual
    ranked = candidates(board.budget, sets, needs.table_bytes(sets))
    if not ranked:
        raise LiteSikeError(f"no engine for {', '.join(s.name for s in sets)} fits the {board.name}")
    name, best = f"{board.name}-{sets[0].name}" if fit else board.name, ranked[0]
    others = (s for s in scheme.sets if s not in sets + needs.guests)
    twins = () if fit else tuple(s for s in others if s.p in {r.p for r in sets})
    more = ceil((listed := needs.list_bytes(sets, best.shape)) / RAM_STEP) * RAM_STEP
    if more > best.spare_bytes:
        more = listed = 0
    sizes = best.ram_bytes + more, best.table_bytes + more - listed - RECORDER_BYTES * (listed > 0)
    return Build(name, board, sets + twins, best.shape, *sizes, scheme, list_bytes=listed)


def _for_prime(board: Board, p: int) -> Build:
    """It also gets the usual sets that its engine happens to take, as far as its RAM goes."""
    fills_queues = any(s.p == p for scheme in schemes() if scheme.fills_queues for s in scheme.sets)
    ranked = candidates_for_prime(board.budget, p, fills_queues)
    if not ranked:
        raise LiteSikeError(
            f"no engine for this {p.bit_length()}-bit prime fits the {board.name}; {_remedy(p, board)}"
        )
    (scheme, needs), best = resident(), ranked[0]
    sets = tuple(params for params in needs.usual if best.shape.takes(params.p))
    while firmware_bytes(sets) > best.ram_bytes:
        sets = sets[:-1]
    name = f"{board.name}-{p.bit_length()}bit-{hashlib.sha256(hex(p).encode()).hexdigest()[:6]}"
    return Build(name, board, sets, best.shape, best.ram_bytes, best.ram_bytes - firmware_bytes(sets), scheme)


def takes_guest(build: Build, guest: NamedSet) -> bool:
    """Whether the engine of `build` runs that set. A user's prime that it cannot hold is refused."""
    if is_own(guest):
        require_fit(guest.p, build)
        return True
    return guest.p in {params.p for params in build.sets}


def takes(build: Build, p: int) -> bool:
    """Whether the engine can work modulo the odd prime `p`, scaled if it must be."""
    return build.shape.takes(scaled(p, build.shape.z))


def require_fit(p: int, build: Build) -> None:
    """Refuses an odd prime that `build` does not take, and names the build that would."""
    if not takes(build, p):
        bits = scaled(p, build.shape.z).bit_length()
        growth = f", scaled to {bits} bits," if bits > p.bit_length() else ""
        raise LiteSikeError(
            f"this {p.bit_length()}-bit prime{growth} does not fit the {build.shape.bits}-bit engine of "
            f"{build.name}; {_remedy(p, build.board)}"
        )


def _remedy(p: int, preferred: Board) -> str:
    for board in dict.fromkeys([preferred, *BOARDS.values()]):
        with suppress(LiteSikeError):  # a board may be too small for every set at once
            if takes(_select(board, None), p):
                return f"it needs the build --board {board.option}, without --fit"
        if candidates_for_prime(board.budget, p):
            return f"it needs the build --board {board.option} --fit {p:#x}"
    return "no build for any of the boards would take it"
