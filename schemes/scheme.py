"""All that the rest of the package knows of a scheme. Each folder here has one, as SCHEME in scheme.py."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from ..drivers.console import Console, Reply
from ..drivers.subject import Subject
from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK, Formulas
from ..soc.builds import Hardware
from ..soc.firmware import Firmware, Sources
from ..soc.fits import NamedSet, spelled
from ..software.program import Software
from .export import Exported
from .published import Design, Implementation

Arguments = SimpleNamespace  # of a command


class Choices(NamedTuple):
    """What a user may ask of a scheme's firmware, beside its set."""

    formulas: Formulas = STOCK
    protect: bool | None = None  # by default, wherever there are masks


DEFAULTS = Choices()


class KnownAnswerFormat(NamedTuple):
    fields: tuple[str, ...]  # of a record, by which `kat` tells whose file it has
    replay: Callable[[Arguments, bytes, str], int]  # with the file's bytes and its name


class Counters(NamedTuple):
    """A console's answer to `profile`, and how to read it."""

    reply: Reply
    steps: Mapping[str, str]  # the console's name for each operation that the headline counts
    phases: Mapping[str, tuple[str, ...]]  # by how a kernel's name starts


class Timed(NamedTuple):
    counts: dict[str, int]  # by operation. The last is the headline.
    counters: Counters | None = None
    setup: int | None = None  # spent once beforehand, which no count includes


class Steps(NamedTuple):
    """What `profile` times in software, for a scheme whose console also measures each step's stack."""

    names: Sequence[str]
    counts: Callable[[Iterable[int]], dict[str, int]]  # from a figure for each
    in_total: Sequence[str]


def no_set(scheme: str, build: str) -> LiteSikeError:
    return LiteSikeError(f"the build {build} has no {scheme} set; leave --fit out, or give it a set")


class Scheme(ABC):
    """A scheme needs a name, sets, a legend, `firmware` and `measure`. The rest is optional."""

    name: str
    sets: Sequence[NamedSet]
    legend: str  # what the headline of `measure` counts

    @abstractmethod
    def firmware(self, params: Any, host: Hardware | Software, choices: Choices = DEFAULTS) -> Firmware:
        """A console that runs the set `params`; or for None, the sets that `host` is meant for."""

    @abstractmethod
    def measure(self, console: Console, params: Any, profiled: bool) -> Timed: ...

    commands: Sequence[ModuleType] = ()  # as options.py describes them
    exports: Sequence[Any] = ()  # classes and functions that users import from litesike.drivers
    demo: Callable[[Any, Any], None] | None = None  # given a Target and a set, in place of the first scheme's
    in_ms: Sequence[str] = ()  # of the counts of `measure`, those that get a time as the headline does
    known_answers: KnownAnswerFormat | None = None
    backends: Sequence[str] = ()  # of its own, which its commands take for --backend
    seconds: float = 0  # that a simulated answer may take, if more than is usual
    published: Sequence[Design] = ()
    published_software: Mapping[str, Sequence[Implementation]] = {}  # by back end
    steps: Steps | None = None
    # What --firmware takes in place of a user's C, each with the arguments of `firmware`.
    programs: Mapping[str, Callable[[Any, Hardware | Software, Choices], Firmware]] = {}
    headers: Sequence[str] = ()  # a user's C that includes one is given `linked`
    has_masks = has_formulas = has_profile = False
    phases: Sequence[str] = ()  # that `traced` takes; the first is the default

    def find(self, name: str) -> NamedSet | None:
        return next((params for params in self.sets if params.name == spelled(name)), None)

    def linked(self, params: Any, host: Hardware | Software, choices: Choices = DEFAULTS) -> Firmware:
        """The same as `firmware`, without the console and its `main`, for a user's program to call."""
        raise UsageError(f"{self.name} has no C interface")

    def embedded(self, hardware: Hardware, table_bytes: int | None, list_bytes: int | None) -> Sources | None:
        """Its C for someone else's design, with `litesike_check_scheme`. None if it has no set there."""
        return None

    def exported(self, params: Any, tables: bool) -> Exported:
        """Its C as a library. Without `tables` it may be smaller."""
        raise UsageError(f"{self.name} has no library to export")

    def measure_signing(self, console: Console, params: Any, seeds: int) -> dict[str, list[int]]:
        """The count of each operation, for each of so many fixed seeds."""
        raise UsageError(f"--sign is for a scheme that signs, and {params.name} does not")

    def read_formulas(self, file: str) -> Formulas:
        raise UsageError(f"{self.name} takes no --formulas")

    def costs(self, params: Any, hardware: Hardware, formulas: Formulas) -> dict[str, Any]:
        """What `bench --formulas` adds to a set's figures."""
        return {}

    def traced(
        self, params: Any, hardware: Hardware, choices: Choices, phase: str, whole: bool, varied: bool
    ) -> Subject:
        raise UsageError(f"there are no phases of {params.name} to trace; --firmware traces any program")
