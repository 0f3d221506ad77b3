"""The kernels that one program calls, before any engine or processor has been chosen for them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import LiteSikeError
from .field import Fp, Integer, Residues
from .mistakes import FormulaError, def_line
from .schedule.stored import Schedules
from .source import run_python

Formula = Callable[..., Any]


@cache
def _helpers(suffix: str) -> tuple[Formula, Formula]:
    """The kernels behind field_write and field_read."""

    def _decode(integer: Integer) -> Fp:
        return integer.decode()

    def _encode(element: Fp) -> Integer:
        return element.encode()

    for formula in (_decode, _encode):
        formula.__name__ += suffix
    return _decode, _encode


@dataclass(eq=False)
class Library:
    """A program opens one of `fields` at a time.

    One table of kernels serves them all, unless the library has `parts`: a library for each field.
    """

    fields: tuple[Residues, ...]
    formulas: list[Formula] = field(default_factory=list)
    hot: set[Formula] = field(default_factory=set)  # these get a longer search for their order,
    schedules: dict[Formula, Schedules] = field(default_factory=dict)  # and these may find a solved one
    overlays: dict[Formula, str] = field(default_factory=dict)
    tables: dict[str, list[int]] = field(default_factory=dict)
    defines: dict[str, int] = field(default_factory=dict)
    with_helpers: bool = True  # field_open, field_write and their kin, which no shared table can have
    parts: tuple[Library, ...] = ()
    suffix: str = ""  # of a part: an underscore, and the name of its Prime

    @property
    def kernels(self) -> list[Formula]:
        """In the order of their tags."""
        own = [*self.formulas, *_helpers(self.suffix) * self.with_helpers]
        kernels, names = [kernel for part in self.parts for kernel in part.kernels] or own, set()
        for formula in reversed(kernels):
            if (name := formula.__name__).upper() in names or not name.isidentifier():
                cause = f"in C, each kernel needs a name of its own, unlike {name}"
                raise FormulaError(cause, def_line(formula))
            names.add(name.upper())
        return kernels

    @property
    def owners(self) -> list[int]:
        """For each kernel, the number of its part."""
        return [number for number, part in enumerate(self.parts or [self]) for _ in part.kernels]


def _joined(named: Mapping[Library, str]) -> Library:
    parts = tuple(replace(library, suffix=f"_{name}") for library, name in named.items())
    whole = Library(tuple(part.fields[0] for part in parts), parts=parts)
    for part in parts:
        whole.formulas += part.formulas
        whole.hot |= part.hot
        whole.overlays |= part.overlays
        if twice := {*whole.tables, *whole.defines} & {*part.tables, *part.defines}:
            raise LiteSikeError(f"two Primes both put {min(twice)} in the header; rename one")
        whole.tables |= part.tables
        whole.defines |= part.defines
    return whole


def read_library(path: Path) -> Library:
    """Runs a user's Python file, and gives the kernels of its Primes."""
    named: dict[Library, str] = {}
    for name, item in vars(run_python(path, "kernels")).items():
        if isinstance(library := getattr(item, "library", None), Library) and library.formulas:
            named.setdefault(library, name)
    if not named:
        raise LiteSikeError(f"{path} has no Prime with kernels")
    return _joined(named) if len(named) > 1 else next(iter(named))
