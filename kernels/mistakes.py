"""Mistakes in a formula, told at the line of its author's that made them."""

from __future__ import annotations

import dis
import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any

from ..errors import LiteSikeError

_OURS = tuple(f"{__name__.partition('.kernels.')[0]}.{name}." for name in ("kernels", "api", "software"))


class FormulaError(LiteSikeError, TypeError):
    """A formula that cannot be compiled. The message begins with a file and a line."""

    def __init__(self, cause: str, line: str | None = None) -> None:
        super().__init__(f"{line or current_line()}: {cause}")


def _is_ours(frame: FrameType) -> bool:
    """Whether it is the compiler's, or in a module of formulas or helpers that sets `_BLAMELESS`."""
    return str(frame.f_globals.get("__name__")).startswith(_OURS) or "_BLAMELESS" in frame.f_globals


def current_line() -> str:
    """FILE:LINE of the innermost caller that is not part of the compiler."""
    frame = inspect.currentframe()
    assert frame
    while frame.f_back and _is_ours(frame):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


@cache
def def_line(formula: Callable[..., Any]) -> str:
    code = inspect.unwrap(formula).__code__
    try:
        lines = [line.lstrip() for line in inspect.getsourcelines(code)[0]]
    except OSError:
        lines = []
    decorators = next((number for number, line in enumerate(lines) if line.startswith("def ")), 0)
    return f"{code.co_filename}:{code.co_firstlineno + decorators}"


@cache
def return_line(formula: Callable[..., Any]) -> str:
    code = inspect.unwrap(formula).__code__
    returns = [i.positions for i in dis.get_instructions(code) if i.opname.startswith("RETURN")]
    return f"{code.co_filename}:{returns[-1] and returns[-1].lineno}" if returns else def_line(formula)


@contextmanager
def located() -> Iterator[None]:
    """Turns Python's own complaints about a formula, such as an operator that elements lack, into ours."""
    try:
        yield
    except LiteSikeError:
        raise
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        theirs = [f"{frame.f_code.co_filename}:{line}" for frame, line in frames if not _is_ours(frame)]
        if not theirs:
            raise
        raise FormulaError(f"{type(error).__name__}: {error}", theirs[-1]) from error


@contextmanager
def blamed(path: str, otherwise: str) -> Iterator[None]:
    """Reports a failure at the last line of `path` that ran."""
    try:
        yield
    except FormulaError:
        raise
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
        ]
        cause = str(error) if isinstance(error, LiteSikeError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == path and error.lineno:
            lines, cause = [error.lineno], f"SyntaxError: {error.msg}"
        raise FormulaError(cause, f"{path}:{lines[-1]}" if lines else otherwise) from error
