"""The host's side: one API over the simulator and a board. docs/reference.md describes it."""

from pkgutil import resolve_name
from typing import Any

from ..errors import LiteSikeError
from ..reexports import schemes
from .console import Console
from .errors import CommandError, HeldKeyError, LinkError, ResetError
from .link import ProcessLink
from .program import Program
from .target import Target

__all__ = [
    "CommandError",
    "Console",
    "HeldKeyError",
    "LinkError",
    "LiteSikeError",
    "ProcessLink",
    "Program",
    "ResetError",
    "Target",
]
__all__ += [name for scheme in schemes() for name in scheme.exports]


def __getattr__(name: str) -> Any:
    """A scheme's host classes, such as KeyEncapsulation."""
    for scheme in schemes():
        if name in scheme.exports:
            return resolve_name(f"{scheme.exports[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
