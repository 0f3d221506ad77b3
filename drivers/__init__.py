"""The host's side: one API over the simulator, a board and the software back ends. See docs/reference.md.

This file is a face for users. It lies above the schemes, so nothing else in the package imports from it.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..errors import LiteSikeError as LiteSikeError
from .console import Console as Console
from .errors import CommandError as CommandError
from .errors import HeldKeyError as HeldKeyError
from .errors import LinkError as LinkError
from .errors import ResetError as ResetError
from .link import ProcessLink as ProcessLink
from .program import Program as Program

if TYPE_CHECKING:  # a type checker takes any other scheme's exports for Any
    from ..schemes.mike.host import KeyExchange as KeyExchange
    from ..schemes.sike.formula_file import read_formulas as read_formulas
    from ..schemes.sike.kem import KeyEncapsulation as KeyEncapsulation
    from ..schemes.sqisign.host import Signature as Signature
    from ..schemes.target import Target as Target

_OWN = CommandError, Console, HeldKeyError, LinkError, LiteSikeError, ProcessLink, Program, ResetError


def __getattr__(name: str) -> Any:
    """Target and the schemes' exports come late, since the schemes import this folder's modules."""
    if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
        from ..schemes.registry import schemes
        from ..schemes.target import Target

        exports = (*_OWN, Target, *(item for scheme in schemes() for item in scheme.exports))
        found = {item.__name__: item for item in exports}
        if name in (*found, "__all__"):
            return found.get(name, sorted(found))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
