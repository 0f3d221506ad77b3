"""Reads a user's file of formulas, and refuses at its line whatever would not do the original's job."""

from __future__ import annotations

import contextlib
import inspect
import os
import sys
from types import ModuleType
from typing import Any, get_type_hints

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape
from ...kernels.field import Residues
from ...kernels.field.signature import conform, flatten
from ...kernels.formulas import Formulas
from ...kernels.ir.modulus import Modulus
from ...kernels.library import Formula
from ...kernels.mistakes import blamed, def_line, return_line
from ...kernels.routine import compile_routine
from ...kernels.source import run_python
from .formula_check import ORIGINALS, first_mismatch
from .params import ROUND3

_ANY_MODULUS = Modulus(Residues(ROUND3[0].p), Shape(434, 216, limb=24, rows=2))
_BLAMELESS = True


def read_formulas(file: str | os.PathLike[str]) -> Formulas:
    """Runs `file`. Each function that it defines replaces the formula of that name, or starts with `_`."""
    path = os.fspath(file)
    found = _functions(run_python(path, "formulas"))
    if not found:
        raise LiteSikeError(f"{path} defines no formula; it may define {', '.join(ORIGINALS)}")
    with contextlib.redirect_stdout(sys.stderr):
        adopted, routines = tuple(_adopted(name, function, path) for name, function in found.items()), []
        for formula in adopted:  # first, since only compiling puts a limit on their length
            with blamed(path, def_line(formula)):
                routines.append(routine := compile_routine(formula, _ANY_MODULUS, False, None))
                if len(routine.calls) > 1:
                    raise LiteSikeError("a walk's formula serves several primes, so it can have no loop")
        fingerprint = repr([(r.name, r.parts[0].words, r.pool) for r in routines])
        formulas = Formulas(adopted, tuple(ORIGINALS[name] for name in found), fingerprint)
        if mismatch := first_mismatch(formulas):
            raise LiteSikeError(f"{def_line(found[mismatch.name])}: {mismatch.name} {mismatch.reason}")
    return formulas


def _functions(module: ModuleType) -> dict[str, Formula]:
    """The file's own public functions, and any from elsewhere that it gives a formula's name."""
    return {
        name: item
        for name, item in vars(module).items()
        if inspect.isfunction(inspect.unwrap(item) if callable(item) else None)
        and (item is not ORIGINALS[name] if name in ORIGINALS else item.__module__ == module.__name__)
        and not name.startswith("_")
    }


def _adopted(name: str, function: Formula, path: str) -> Formula:
    """`function` under the original's name and annotations, which fix how the firmware calls it."""
    where = def_line(function)
    if name not in ORIGINALS:
        raise LiteSikeError(
            f"{where}: SIKE has no formula {name!r}. Its formulas are {', '.join(ORIGINALS)}; "
            "a helper's name starts with an underscore"
        )
    wanted = get_type_hints(ORIGINALS[name])
    stated = f"{name}{inspect.signature(ORIGINALS[name])}".replace("'", "")
    with blamed(path, where):
        given = get_type_hints(function)
    parameters = inspect.signature(function).parameters
    if (
        len(parameters) + 1 != len(wanted)
        or any(p.kind > p.POSITIONAL_OR_KEYWORD for p in parameters.values())
        or any(given.get(n, k) != k for n, k in zip([*parameters, "return"], wanted.values(), strict=True))
    ):
        raise LiteSikeError(f"{where}: the signature must be {stated}, with litesike.kernels.curves's types")

    returns = return_line(function)

    def replacement(*arguments: Any) -> Any:
        with blamed(path, where):
            return conform(wanted["return"], function(*arguments), next(flatten(arguments)).field, returns)

    replacement.__name__, replacement.__dict__["__wrapped__"] = name, function
    replacement.__annotations__ = dict(zip([*parameters, "return"], wanted.values(), strict=True))
    return replacement
