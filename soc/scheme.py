"""All that the rest of the package knows of a scheme. Each folder of schemes/ fills in one `Scheme`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol


class NamedSet(Protocol):
    """A parameter set. Its name is one for --set and --fit."""

    @property
    def name(self) -> str: ...

    @property
    def p(self) -> int: ...


def deferred(name: str) -> Callable[..., Any]:
    """The function `module:name`, imported at its first call, so that a record loads no drivers."""
    return lambda *arguments: resolve_name(name)(*arguments)


class Sources(NamedTuple):
    small: Sequence[Path]  # C to compile for size,
    fast: Sequence[Path]  # and C that must keep ahead of the engine
    generated: Mapping[str, str]
    unspent: int = 0  # of the build's `table_bytes`


@dataclass(frozen=True)
class Resident:
    """What it takes to be the scheme that a bitstream boots, whose sets decide each board's engine."""

    usual: tuple[NamedSet, ...]  # a default build takes these, and any other set with one of their primes
    table_bytes: Callable[[Any], int]  # of some sets: the RAM beyond which their tables gain nothing
    list_bytes: Callable[[Any, Any], int]  # of some sets on a Shape: the RAM that their lists of calls want
    sources: Callable[[Any], Sources]  # of a Build, with firmware/console/scheme.h among them
    headers: frozenset[str]  # a user's firmware that includes one of them gets the scheme too
    programs: frozenset[str]  # folders of its firmware that --firmware takes by name
    read_formulas: Callable[[str], Any]
    guests: tuple[NamedSet, ...]  # each has firmware of its own, for the builds of another set with its prime
    own_set: Callable[[str], NamedSet | None]  # from a user's prime, or such a set's name. It is a guest too


class KnownAnswerFormat(NamedTuple):
    fields: tuple[str, ...]  # of a record, by which `kat` tells whose file it has
    replay: Callable[..., int]  # takes the command's arguments, the file's bytes and its name


class Counters(NamedTuple):
    """A console's answer to `profile`, and how to read it."""

    reply: Any
    steps: Mapping[str, str]  # the console's name for each operation that the headline counts
    kernels: Sequence[Any]  # compiled, in the order of their tags
    phases: Mapping[str, tuple[str, ...]]  # by how a kernel's name starts


class Timed(NamedTuple):
    counts: dict[str, int]  # system clocks, by operation. The last is the headline.
    counters: Counters | None = None
    setup: int | None = None  # system clocks spent once beforehand, which no count includes


@dataclass(frozen=True)
class Scheme:
    """A scheme that is not `resident` boots `firmware` as a user's own program would."""

    name: str
    sets: tuple[NamedSet, ...]
    firmware: Path  # its C and its console lines
    measure: Callable[..., Timed]  # takes a console, a set, whether to profile, and the Formulas
    legend: str  # what the headline of `measure` counts
    commands: Mapping[str, str] = field(default_factory=dict)  # by name, a module such as those of cli/
    exports: Mapping[str, str] = field(default_factory=dict)  # by name, the module of what drivers re-exports
    known_answers: KnownAnswerFormat | None = None
    resident: Resident | None = None
    folders: Mapping[str, str] = field(default_factory=dict)  # in `firmware`, for sets with their own program
    backends: tuple[str, ...] = ()  # of its own, which its commands take for --backend
    fills_queues: bool = False  # its work overlaps, so --fit need not weigh a product's latency much

    def program(self, params: NamedSet) -> Path:
        """What a scheme that is not resident boots, for one of its sets."""
        return self.firmware / self.folders.get(params.name, "")

    def find(self, name: str) -> NamedSet | None:
        """The set called `name`, in any case, with or without the scheme's own name in front."""

        def bare(text: str) -> str:
            return re.sub(f"^{self.name.lower()}-?", "", text.strip().lower().replace("_", "-"))

        return next((params for params in self.sets if bare(params.name) == bare(name)), None)
