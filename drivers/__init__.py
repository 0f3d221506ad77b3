"""The host's side: one API over the simulator, a board and the software back ends. See docs/reference.md.

This file is a face for users. It lies above the schemes, so nothing else in the package imports from it.
"""

from importlib.util import find_spec
from typing import Any

from ..errors import LiteSikeError
from .console import Console
from .errors import CommandError, HeldKeyError, LinkError, ResetError
from .link import ProcessLink
from .program import Program

__all__ = [
    "CommandError",
    "Console",
    "HeldKeyError",
    "LinkError",
    "LiteSikeError",
    "ProcessLink",
    "Program",
    "ResetError",
]


def __getattr__(name: str) -> Any:
    """Target, and each scheme's host classes, such as KeyEncapsulation."""
    if not name.startswith("_") and not find_spec(f"{__name__}.{name}"):
        from ..schemes.target import Target, schemes

        for found in (Target, *(item for scheme in schemes() for item in scheme.exports)):
            if found.__name__ == name:
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
