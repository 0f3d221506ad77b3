"""The kernels that one program calls, before any engine or processor has been chosen for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import LiteSikeError
from .field import Fp, Integer, Residues
from .mistakes import FormulaError, def_line
from .schedule.stored import Schedules
from .source import run_python

Formula = Callable[..., Any]


def _decode(integer: Integer) -> Fp:
    return integer.decode()


def _encode(element: Fp) -> Integer:
    return element.encode()


@dataclass(eq=False)
class Library:
    """One table of kernels serves all of `fields`, which a program opens one at a time."""

    fields: tuple[Residues, ...]
    formulas: list[Formula] = field(default_factory=list)
    hot: set[Formula] = field(default_factory=set)  # these get a longer search for their order,
    schedules: dict[Formula, Schedules] = field(default_factory=dict)  # and these may find a solved one
    overlays: dict[Formula, str] = field(default_factory=dict)
    tables: dict[str, list[int]] = field(default_factory=dict)
    defines: dict[str, int] = field(default_factory=dict)
    with_helpers: bool = True  # field_open, field_write and their kin, which serve one field alone

    @property
    def kernels(self) -> list[Formula]:
        """In the order of their tags."""
        kernels, names = [*self.formulas, *(_decode, _encode) * self.with_helpers], set()
        for formula in reversed(kernels):
            if (name := formula.__name__).upper() in names or not name.isidentifier():
                cause = f"in C, each kernel needs a name of its own, unlike {name}"
                raise FormulaError(cause, def_line(formula))
            names.add(name.upper())
        return kernels


def read_library(path: Path) -> Library:
    """Runs a user's Python file, and gives the kernels of the one Prime in it that has any."""
    held = (getattr(item, "library", None) for item in vars(run_python(path, "kernels")).values())
    found = {library for library in held if isinstance(library, Library) and library.formulas}
    if len(found) != 1:
        raise LiteSikeError(f"{path} must have one Prime with kernels, not {len(found)}")
    return found.pop()
