"""RV32IM, tuned for the cycles that it takes on our SoC's VexRiscv."""

from __future__ import annotations

from ..arithmetic import Technique
from .full import Full
from .reduced import Reduced
from .routines import arithmetic

TECHNIQUES: dict[str, Technique] = {
    "reduced-radix": lambda p: arithmetic(Reduced(p)),
    "full-radix": lambda p: arithmetic(Full(p)),
}
