"""Where the firmware runs: a back end on this machine, or a board behind a serial port."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK, Formulas
from ..kernels.primes import is_name
from ..sim import simulator
from ..soc.builds import (
    BOARDS,
    DEFAULT_BOARD,
    Build,
    board_named,
    fitted,
    is_guest,
    is_own,
    named,
    resident,
    select,
    takes_guest,
)
from ..soc.clocks import engine_hertz
from ..soc.own_firmware import OURS, OwnFirmware, own_firmware, require_console
from ..soc.scheme import NamedSet
from ..software import backends as software
from ..software.emulators import console as emulated
from ..software.emulators import rv32im
from .console import Console
from .link import ProcessLink
from .loading import shape_of
from .program import Program
from .serial_link import SerialLink, find_board
from .upload import load_firmware

DEFAULT_BACKEND = "engine"
PROGRAM = "the back end's program"

_BOARD_SECONDS, SIMULATOR_SECONDS = 60.0, 600.0
_RESET_SECONDS = 0.5  # with jumper JP2 fitted, opening the port resets an Arty, which then hears nothing


@dataclass(frozen=True)
class Launch:
    """What a back end's program is to record, and what it is wanted for."""

    waveform: Path | None = None
    window: bool = False
    needs: NamedSet | None = None  # if given, the other sets may be left out
    technique: str | None = None
    own: OwnFirmware | None = None
    as_board: bool = False  # a trap restarts it


@dataclass(frozen=True)
class Runner:
    """A program with the console on its stdin and stdout. `command` builds whatever is missing."""

    sets: Callable[[Build], tuple[NamedSet, ...]]
    command: Callable[[Build, Launch], list[str]]
    arithmetic: software.Backend | None = None  # in place of the engine
    on_soc: bool = True
    seconds: float = SIMULATOR_SECONDS  # that an answer may take


def _simulator(build: Build, launch: Launch) -> list[str]:
    return simulator(build, waveform=launch.waveform, window=launch.window, program=launch.own or ())


def _without_engine(build: Build, launch: Launch) -> list[str]:
    if launch.window:
        raise LiteSikeError(f"--window follows the engine's trigger pin, and {rv32im.NAME} has no engine")
    return rv32im.command(build, launch.needs, launch.technique, launch.waveform)


def _any_set(_: Build) -> tuple[NamedSet, ...]:
    return resident()[0].sets


def _without_soc(backend: software.Backend) -> Runner:
    def command(_: Build, launch: Launch) -> list[str]:
        return emulated.command(backend, emulated.sets_for(launch.needs), launch.technique)

    return Runner(_any_set, command, backend, on_soc=False)


BACKENDS = {
    DEFAULT_BACKEND: Runner(lambda build: build.sets, _simulator),
    rv32im.NAME: Runner(_any_set, _without_engine, rv32im.SOFTWARE, seconds=rv32im.SECONDS),
    **{emulated.name_of(backend): _without_soc(backend) for backend in software.BACKENDS.values()},
}


@dataclass(frozen=True)
class Target:
    """Each field is the command line's option of that name."""

    board: str | None = None
    fit: str | None = None
    port: str | None = None
    backend: str = DEFAULT_BACKEND
    timeout: float | None = None
    formulas: Formulas = STOCK
    technique: str | None = None
    firmware: Path | str | None = None
    engine_clock: float | None = None
    protect: bool | None = None  # by default, wherever there are masks: for SIKE on the engine
    force: bool = False  # a key that the user has left on the board may be lost

    def __post_init__(self) -> None:
        if isinstance(self.fit, int):
            object.__setattr__(self, "fit", hex(self.fit))
        for name in ("board", "fit", "port", "firmware"):
            if not isinstance(value := getattr(self, name), str | Path | None) or value == "":
                raise LiteSikeError(f"{name} cannot be {value!r}; leave it out, or give it a name")
        if self.backend not in BACKENDS:
            raise LiteSikeError(f"unknown back end {self.backend!r}; there is {', '.join(BACKENDS)}")
        backend = BACKENDS[self.backend]
        if backend.arithmetic:
            backend.arithmetic.check(self.technique)
        elif self.technique is not None:
            raise LiteSikeError("--technique chooses a software back end's arithmetic, so give --backend too")
        self._refuse_without_soc(board=self.board, fit=self.fit, port=self.port)
        if self.port is not None and self.backend == rv32im.NAME:
            raise LiteSikeError(
                f"the {self.backend} back end runs in the simulator only, so it takes no --port"
            )
        if self.timeout is not None and not 0 < self.timeout < 1e6:
            raise LiteSikeError(f"the timeout must be a positive number of seconds, not {self.timeout}")
        if self.formulas != STOCK and self.backend != DEFAULT_BACKEND:
            raise LiteSikeError(f"--formulas is for the {DEFAULT_BACKEND} back end, not for {self.backend}")
        if self.firmware is not None and self.backend != DEFAULT_BACKEND:
            raise LiteSikeError(f"--firmware is for the {DEFAULT_BACKEND} back end, not for {self.backend}")
        if self.protect and self.backend != DEFAULT_BACKEND:
            raise LiteSikeError(f"--protect is for the {DEFAULT_BACKEND} back end, not for {self.backend}")
        if self.engine_clock is not None:
            engine_hertz(self.engine_clock)
            if self.port is not None or self.backend != DEFAULT_BACKEND:
                raise LiteSikeError("--engine-clock is for the simulated engine; a board's is set by `build`")
        if self.formulas != STOCK and self.port is not None and self.firmware is None:
            raise LiteSikeError(
                f"a board runs the formulas in its firmware; add `--firmware {OURS}` to load these, "
                "or use `build --formulas`"
            )

    @property
    def build(self) -> Build:
        chosen = select(self.board or DEFAULT_BOARD, self.fit)
        masked = self.backend == DEFAULT_BACKEND and self.protect is not False
        return replace(chosen, formulas=self.formulas, engine_mhz=self.engine_clock, protect=masked)

    def _wanted(self, needs: NamedSet | None) -> NamedSet | None:
        """A `fit` that names a set with firmware of its own asks for that firmware too."""
        if needs is None and self.fit and is_name(self.fit):
            return params if is_guest(params := named(self.fit)[1]) else None
        return needs

    def _build_for(self, needs: NamedSet | None) -> Build:
        """The build, with the firmware for that set. Refuses a set that it cannot have."""
        build, wanted = self.build, self._wanted(needs)
        require_engine(wanted, self.backend)
        guest = wanted if is_guest(wanted) and self.backend == DEFAULT_BACKEND else None
        if not (guest and takes_guest(build, guest)):
            _require(wanted, [s.name for s in BACKENDS[self.backend].sets(build)])
        return replace(build, guest=guest)

    @property
    def _seconds(self) -> float:
        return self.timeout or BACKENDS[self.backend].seconds

    def command(self, launch: Launch) -> list[str]:
        self._refuse_without_soc(waveform=launch.waveform)
        backend, build = BACKENDS[self.backend], self._build_for(launch.needs)
        own = own_firmware(self.firmware, build)
        command = backend.command(build, replace(launch, technique=self.technique, own=own))
        return [*command, "--survive-traps"] if launch.as_board and backend.on_soc else command

    def _process(self, needs: NamedSet | None) -> ProcessLink:
        command = self.command(Launch(needs=needs))
        return ProcessLink(command) if BACKENDS[self.backend].on_soc else ProcessLink(command, PROGRAM)

    def _refuse_without_soc(self, **options: object) -> None:
        for name, value in options.items():
            if value is not None and not BACKENDS[self.backend].on_soc:
                raise UsageError(f"--{name} is for the SoC, and the {self.backend} back end runs without it")

    def connect(self, needs: NamedSet | None = None) -> Console:
        """Opens the console. A set that is needed and absent is refused before anything is built.

        A board is given other firmware if the set that is needed, or the one that it holds, has its own.
        """
        require_console(self.firmware)
        if self.port is None:
            return Console(self._process(needs), self._seconds)
        board = self._open_port(needs)
        console = Console(board.link, board.timeout, self.force)
        try:
            if self.firmware is None and (wanted := self._wanted(needs)) and _other_firmware(console, wanted):
                self.check(console, None)
                console.require_no_key("other firmware")
                there = self._board_of(console)
                fit = self.fit or _fit_of(there, console, _guest_of(console) or wanted)
                held = replace(self, board=there, fit=fit, firmware=OURS)
                console.close()
                return held.connect(wanted)
            self.check(console, needs)
        except LiteSikeError:
            console.close()
            raise
        return console

    def start(self, needs: NamedSet | None = None) -> Program:
        """Reaches the firmware without a handshake. A board is first given `firmware`, if that is named."""
        if self.port is None:
            return Program(self._process(needs), self._seconds)
        program = self._open_port(needs)
        if self.firmware is None:
            try:
                program.listen(_RESET_SECONDS)
            except BaseException:
                program.close()
                raise
        return program

    def _open_port(self, needs: NamedSet | None = None) -> Program:
        timeout = self.timeout or _BOARD_SECONDS
        if self.firmware is None:
            return Program(SerialLink(self.device()), timeout)
        return load_firmware(
            self.device, self._build_for(needs), self.fit, self.firmware, timeout, self.force
        )

    def device(self) -> str:
        assert self.port is not None
        if self.port != "auto":
            return self.port
        return find_board(board_named(self.board).wiring.serial_chip if self.board else None)

    def _board_of(self, console: Console) -> str:
        if not self.board and console.info["board"] not in BOARDS:
            raise LiteSikeError(f"{console.link.name} is a {console.info['board']}: give its --board file")
        return self.board or console.info["board"]

    def check(self, console: Console, needs: NamedSet | None) -> None:
        """Refuses a board that holds another build than the one that was asked for."""
        board = self.board and self.build.board.name
        chosen = fitted(self.fit) if self.fit else None
        guest = _guest_of(console)  # whose firmware does not say what the bitstream was built for
        named_fit = chosen and not isinstance(chosen, int) and self.firmware is None and not guest
        fit = getattr(chosen, "name", None) if named_fit else None
        for wanted, actual in ((board, console.info["board"]), (fit, console.info["sets"])):
            if wanted and wanted != actual:
                raise LiteSikeError(f"{console.link.name} holds a build for {actual}, not for {wanted}")
        if isinstance(chosen, int) or (chosen and guest):
            from ..soc.released import counterpart

            today = select(self._board_of(console), self.fit)
            if shape_of(console) not in (today.shape, (counterpart(today, self.fit) or today).shape):
                raise LiteSikeError(f"{console.link.name} holds another engine than that of --fit {self.fit}")
        if needs and _other_firmware(console, needs):
            raise LiteSikeError(
                f"{needs.name} needs other firmware than {console.link.name} has been given, or is using, "
                f"which has {', '.join(console.sets) or 'no set'}"
            )
        _require(needs, console.sets)
        if needs or self.protect is not None:
            self._check_masks(console)

    def _check_masks(self, console: Console) -> None:
        masked, wanted = console.masked, self.protect is not False
        if console.sets and console.info.get("backend") == DEFAULT_BACKEND and masked != wanted:
            held, other = ("with", "leave --no-protect out") if masked else ("without", "give --no-protect")
            raise LiteSikeError(
                f"{console.link.name} holds firmware {held} masks; "
                f"add `--firmware {OURS}` to load the other kind, or {other}"
            )


def require_engine(params: NamedSet | None, backend: str) -> None:
    if is_own(params) and backend != DEFAULT_BACKEND:
        raise LiteSikeError(f"a prime of your own is for the {DEFAULT_BACKEND} back end, not for {backend}")


def _guest_of(console: Console) -> NamedSet | None:
    if len(console.sets) != 1:
        return None
    held = resident()[0].find(console.sets[0]) or resident()[1].own_set(console.sets[0])
    return held if is_guest(held) else None


def _other_firmware(console: Console, needs: NamedSet) -> bool:
    """Whether `needs` is absent, and it or the set that is there has firmware of its own."""
    if needs.name in console.sets or console.info.get("backend") != DEFAULT_BACKEND:
        return False
    return is_guest(needs) or _guest_of(console) is not None


def _fit_of(board: str, console: Console, params: NamedSet) -> str | None:
    """The `fit` of a board whose engine is the one for that set's prime alone."""
    own = fitted(hex(params.p))
    fit = hex(own) if isinstance(own, int) else own.name
    return fit if select(board, fit).shape == shape_of(console) else None


def _require(needs: NamedSet | None, sets: list[str]) -> None:
    if needs and needs.name not in sets:
        held = ", ".join(sets) or f"no {resident()[0].name} set"
        raise LiteSikeError(
            f"{needs.name} is not in this build, which has {held}; it needs the build --fit {needs.name}"
        )
