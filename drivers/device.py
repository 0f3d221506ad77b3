"""Where firmware runs: the simulator, a software back end, or a board behind a serial port."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from .. import __version__
from ..errors import LiteSikeError, UsageError
from ..sim import launch
from ..soc.boards import BOARDS, DEFAULT_BOARD, board_named
from ..soc.builds import Hardware, select
from ..soc.clocks import engine_hertz
from ..soc.firmware import Firmware
from ..soc.fits import Asked, fitted
from ..soc.limits import Limits, spelled_shape
from ..software import backends, program
from ..software.emulators import rv32im
from ..software.program import Software
from .console import Console
from .link import ProcessLink
from .loading import shape_of
from .program import Program
from .serial_link import SerialLink, find_board
from .upload import REMEDY, load_firmware

ENGINE = "engine"
# What does the arithmetic, by its name for --backend.
BACKENDS: dict[str, backends.Backend | None] = {
    ENGINE: None,
    rv32im.NAME: rv32im.SOFTWARE,
    **{program.name_of(backend): backend for backend in backends.BACKENDS.values()},
}
PROGRAM = "the back end's program"

_BOARD_SECONDS, SIMULATOR_SECONDS = 60.0, 600.0
_RESET_SECONDS = 0.5  # with jumper JP2 fitted, opening the port resets an Arty, which then hears nothing

Wanted = Callable[[Hardware | Software], Firmware]


@contextmanager
def _closed_on_failure(opened: Program) -> Iterator[None]:
    try:
        yield
    except BaseException:
        opened.close()
        raise


@dataclass(frozen=True, kw_only=True)
class Device:
    """Each field is the command line's option of that name."""

    board: str | None = None
    fit: Asked = None
    port: str | None = None
    backend: str = ENGINE
    timeout: float | None = None
    technique: str | None = None
    engine_clock: float | None = None
    force: bool = False  # a key that the user has left on the board may be lost
    fit_bits: int | None = None
    max_dsps: int | None = None
    max_luts: int | None = None
    shape: str | Mapping[str, int] | None = None

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise LiteSikeError(f"unknown back end {self.backend!r}; there is {', '.join(BACKENDS)}")
        if self.software:
            self.software.check(self.technique)
        elif self.technique is not None:
            raise LiteSikeError("--technique chooses a software back end's arithmetic, so give --backend too")
        self._refuse_without_soc(board=self.board, fit=self.fit, port=self.port, **self.limits)
        if self.port is not None and self.software:
            raise LiteSikeError(f"{self.backend} runs in the simulator only, so it takes no --port")
        if self.timeout is not None and not 0 < self.timeout < 1e6:
            raise LiteSikeError(f"the timeout must be a positive number of seconds, not {self.timeout}")
        if self.engine_clock is not None:
            engine_hertz(self.engine_clock)
            if self.port is not None or self.software:
                raise LiteSikeError("--engine-clock is for the simulated engine; a board's is set by `build`")

    @property
    def software(self) -> backends.Backend | None:
        return BACKENDS[self.backend]

    @property
    def on_soc(self) -> bool:
        return self.backend in (ENGINE, rv32im.NAME)

    @property
    def place(self) -> str:
        """In words."""
        if self.software:
            return f"the {self.backend} back end"
        return "the simulated SoC" if self.port is None else f"the SoC at port {self.port}"

    def _refuse_without_soc(self, **options: object) -> None:
        for name, value in options.items():
            if value is not None and not self.on_soc:
                option = name.replace("_", "-")
                raise UsageError(
                    f"--{option} is for the SoC, and the {self.backend} back end runs without it"
                )

    @property
    def limits(self) -> Limits:
        """Those that were given."""
        given = {name: getattr(self, name) for name in Limits.__annotations__}
        return cast(Limits, {name: value for name, value in given.items() if value is not None})

    @property
    def hardware(self) -> Hardware:
        return replace(
            select(self.board or DEFAULT_BOARD, self.fit, **self.limits), engine_mhz=self.engine_clock
        )

    @property
    def host(self) -> Hardware | Software:
        if not self.software:
            return self.hardware
        soc = rv32im.without_engine(self.hardware) if self.on_soc else None
        return Software(self.software, self.technique, soc)

    @property
    def seconds(self) -> float:
        """That an answer may take."""
        usual = rv32im.SECONDS if self.backend == rv32im.NAME else SIMULATOR_SECONDS
        return self.timeout or (usual if self.port is None else _BOARD_SECONDS)

    def command(self, wanted: Wanted, waveform: Path | None = None, window: bool = False) -> list[str]:
        """A program with the firmware's UART on its stdin and stdout. Builds whatever is missing."""
        self._refuse_without_soc(waveform=waveform)
        firmware = wanted(host := self.host)
        if isinstance(host, Hardware):
            return launch.command(host, firmware, waveform=waveform, window=window)
        if window:
            raise LiteSikeError(f"--window follows the trigger pin, and {self.backend} has no engine")
        return rv32im.command(host, firmware, waveform) if self.on_soc else program.command(host, firmware)

    def start(self, wanted: Wanted) -> Program:
        """Starts that firmware afresh, without a handshake. A board is loaded, whatever it runs."""
        if self.port is not None:
            return self._loaded(self.hardware, wanted(self.hardware))
        line = self.command(wanted)
        return Program(ProcessLink(line) if self.on_soc else ProcessLink(line, PROGRAM), self.seconds)

    def connect(
        self, wanted: Wanted, afresh: bool = False, enough: Callable[[Console], bool] = lambda _: False
    ) -> Console:
        """The console of that firmware. Unless `afresh`, a board keeps it, or any that is `enough`."""
        if self.port is None or afresh:
            return self._greeted(self.start(wanted))
        with _closed_on_failure(console := self.attach()):
            if not (firmware := self.lacking(console, wanted)) or enough(console):
                return console
            hardware = self.behind(console)
            if not (self.board or hardware.board.name in BOARDS):
                raise LiteSikeError(f"{console.link.name} is a {hardware.board.name}: give its --board file")
            console.require_no_key("other firmware")
        console.close()
        return self._greeted(self._loaded(hardware, firmware))

    def _greeted(self, started: Program) -> Console:
        """If the handshake fails, what the firmware has printed may say why."""
        return Console(started.link, self.seconds, self.force, started.read(0))

    def attach(self) -> Console:
        """The console of whatever the board runs."""
        with _closed_on_failure(console := Console(SerialLink(self.device()), self.seconds, self.force)):
            if self.board or self.fit or self.limits:
                self.behind(console)
        return console

    def listen(self) -> Program:
        """The same without a handshake."""
        with _closed_on_failure(opened := Program(SerialLink(self.device()), self.seconds)):
            opened.listen(_RESET_SECONDS)
        return opened

    def lacking(self, console: Console, wanted: Wanted) -> Firmware | None:
        """That firmware, if the board runs any other. What has no engine cannot be given other firmware."""
        if console.info.get("backend") != ENGINE:
            return None
        firmware = wanted(self.behind(console))
        return None if console.info.get("firmware") == firmware.identity else firmware

    def behind(self, console: Console) -> Hardware:
        """What `info` describes. Refuses another build than the one that was asked for."""
        info, name = console.info, console.link.name
        if info["version"] != __version__:
            raise LiteSikeError(f"{name} holds a bitstream of version {info['version']}; {REMEDY}")
        mhz = console.clock_hz // 10**6
        unknown = replace(BOARDS[DEFAULT_BOARD], name=info["board"], clocks_mhz=(mhz,))
        board = board_named(self.board) if self.board else BOARDS.get(info["board"], unknown)
        if board.name != info["board"]:
            raise LiteSikeError(f"{name} holds a build for {info['board']}, not for {board.name}")
        held = Hardware(board, shape_of(console), info.number("ram_bytes"), info.get("fit"), mhz)
        held = replace(held, limited="limited" in info)
        if (fit := fitted(self.fit, self.fit_bits)) and fit != held.fit:
            raise LiteSikeError(f"{name} holds the build {held.build}, not that of --fit {self.fit or fit}")
        if self.limits and select(board.option, held.fit, **self.limits).shape != held.shape:
            raise LiteSikeError(
                f"{name} holds the build {held.build}, whose shape is {spelled_shape(held.shape)}"
            )
        return held

    def _loaded(self, hardware: Hardware, firmware: Firmware) -> Program:
        return load_firmware(self.device, hardware, firmware, self.seconds, self.force)

    @staticmethod
    def holding(hardware: Hardware, port: str) -> Device:
        """The board at `port`, which must hold that build."""
        shape = spelled_shape(hardware.shape) if hardware.limited else None
        return Device(board=hardware.board.option, fit=hardware.fit, shape=shape, port=port)

    def device(self) -> str:
        assert self.port is not None
        if self.port != "auto":
            return self.port
        return find_board(board_named(self.board).wiring.serial_chip if self.board else None)
