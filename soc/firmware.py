"""Firmware as a value: the C that goes into RAM, wherever it is to run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache as remember
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from ..errors import LiteSikeError
from ..kernels.c.text import GENERATED
from ..kernels.library import Library
from ..toolchain import cache
from ..toolchain.package import FIRMWARE, c_files, source_files

CONSOLE = (
    *c_files("console", "absent.c commands.c console.c hex.c line.c print.c"),
    *c_files("random", "aes.c drbg.c randombytes.c"),
)
ENGINE = c_files("engine", "engine.c engine_split.c")
MODULAR = FIRMWARE / "engine" / "modular.c"
MAIN, SERVE = FIRMWARE / "main.c", FIRMWARE / "program" / "serve.c"
OWN = "own"  # the folder of what is generated for a program's own C, where nothing else can hide it
ENDLESS = 2**63


class NoRoomError(LiteSikeError):
    """From `Firmware.sources`, when its tables cannot do with the bytes that they are offered."""


class Unit(NamedTuple):
    """On a software back end, one prime's C and assembly, as a flat folder whose symbols have `prefix`."""

    prefix: str
    files: Mapping[str, str]
    technique: str
    roots: Sequence[str] = ()  # the symbols that its size is measured from


@dataclass(frozen=True)
class Sources:
    small: tuple[Path, ...] = ()  # C to compile for size,
    fast: tuple[Path, ...] = ()  # C that must keep ahead of the engine,
    own: tuple[Path, ...] = ()  # and a program's own, which gets the C library and milder warnings
    folders: tuple[Path, ...] = ()  # where their headers are
    generated: Mapping[str, str] = field(default_factory=dict)
    units: tuple[Unit, ...] = ()
    unspent: int = 0  # of the bytes that its tables were offered
    stack_bytes: int = 0  # that it needs beyond the console's

    def __add__(self, other: Sources) -> Sources:
        sums = {f.name: (getattr(self, f.name), getattr(other, f.name)) for f in fields(self)}
        return Sources(**{name: a | b if name == "generated" else a + b for name, (a, b) in sums.items()})


class Host(Protocol):
    """What does the arithmetic: `Hardware`, or a software back end."""

    def kernels(self, library: Library, stem: str) -> Sources:
        """`stem`.h, and all that lies behind it."""


@dataclass(frozen=True, eq=False)
class Firmware:
    """Making one compiles nothing. `key` and the package's own files must decide all that `sources` gives."""

    name: str
    key: tuple[object, ...]
    sources: Callable[[int], Sources]  # given the bytes that its tables may take
    sets: tuple[str, ...] = ()  # that its console runs
    table_bytes: int = 0  # the first offer. The linker takes back what it lacks.
    library: Library | None = None  # the kernels that a profile or a schedule speaks of
    patience: int | None = None  # cycles of silence that are no hang, if not the simulator's usual
    remark: str = ""  # for whoever starts it
    is_foreign: bool = False  # some of its files are not the package's, so a build must read them for its key
    own_libraries: tuple[Library, ...] = ()  # of a program
    debugged: bool = False  # it is compiled for a debugger, and so is slower

    def __post_init__(self) -> None:
        object.__setattr__(self, "sources", remember(self.sources))

    @property
    def libraries(self) -> list[Library]:
        """All whose kernels it may call."""
        return list(dict.fromkeys([*self.own_libraries, *filter(None, [self.library])]))

    @cached_property
    def inputs(self) -> list[cache.Input]:
        """For a cache key."""
        code = source_files("firmware", "schemes", "api", "software", "soc", "kernels", "gateware/fp_alu")
        return [cache.digest([repr((self.name, self.key, self.table_bytes)), *code])]

    @cached_property
    def identity(self) -> str:
        """What its `info` says. It changes with the C, generated or not, and takes no compiler to find."""

        def make(folder: Path) -> None:
            sources = self.sources(self.table_bytes)
            texts = (path.read_text("utf-8") for path in source_files("firmware"))  # whatever their line ends
            names = [path.name for path in (*sources.small, *sources.fast, *sources.own)]
            names += [repr(self.key)] * self.is_foreign
            (folder / "digest").write_text(cache.digest([*texts, *names, *sources.generated.values()])[:8])

        return f"{self.name} {(cache.build('identity', self.inputs, make) / 'digest').read_text()}"

    def generated(self, table_bytes: int) -> dict[str, str]:
        lines = f"firmware = {self.identity}\\n{' '.join(['sets =', *self.sets])}\\n"
        info = f'{GENERATED}const char firmware_info[] = "{lines}";\n'
        return {**self.sources(table_bytes).generated, "firmware_info.c": info}


def console_firmware(host: Host) -> Firmware:
    """The console alone. On the engine it takes a user's kernels."""
    return Firmware("console", (host,), lambda _: Sources(small=(MAIN, *CONSOLE)))


def program(
    name: str,
    files: Sequence[Path],
    kernels: Mapping[str, Library],
    host: Host,
    *,
    sets: Sequence[str] = (),
    linked: Firmware | None = None,
    key: object = None,
) -> Firmware:
    """C that starts at its own `main`. `kernels` is by the stem of each header that it includes.

    `linked` is a scheme that it calls. `key` stands for whatever the package does not decide.
    """

    def sources(table_bytes: int) -> Sources:
        rest = linked.sources(table_bytes) if linked else Sources()
        headers = (host.kernels(library, f"{OWN}/{stem}") for stem, library in kernels.items())
        return sum(headers, Sources(small=(*CONSOLE, SERVE), own=tuple(files)) + rest)

    return Firmware(
        name,
        (host, sets, [path.name for path in files], [*kernels], key, linked and linked.key),
        sources,
        linked.sets if linked else tuple(sets),
        linked.table_bytes if linked else 0,
        linked.library if linked else next(iter(kernels.values()), None),
        ENDLESS,
        is_foreign=not all(path.is_relative_to(FIRMWARE) for path in files),
        own_libraries=tuple(kernels.values()),
    )


def bare(files: Sequence[Path], linked: Firmware | None = None) -> Firmware:
    """C or objects in place of main.c, with the runtime but no C library. `linked` brings the console too."""

    def sources(table_bytes: int) -> Sources:
        own = Sources(small=tuple(path.absolute() for path in files))
        return own + Sources(small=CONSOLE) + linked.sources(table_bytes) if linked else own

    key = [path.name for path in files], linked and linked.key
    sets, table_bytes = (linked.sets, linked.table_bytes) if linked else ((), 0)
    return Firmware("bare", key, sources, sets, table_bytes, is_foreign=True)
