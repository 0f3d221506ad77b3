"""Which C files make up SIKE. The SoC, the software back ends and the core all take them from here."""

from __future__ import annotations

from pathlib import Path

from ...toolchain.package import FIRMWARE, c_files
from .params import CompressedSet, ParameterSet

FOLDER = FIRMWARE / "sike"
ON_ENGINE = c_files("sike", "phase.c prepared.c protect.c")
# NIST's interface, which draws from randombytes, and the console's lines.
LINES = c_files("sike", "nist.c console/lines.c console/operations.c console/selftest.c console/values.c")
PROFILE_ON_ENGINE, PROFILE_IN_SOFTWARE, CORE_CHECK = c_files(
    "sike", "console/profile.c console/stack.c core/check.c"
)
SIMPLESERIAL = c_files("sike/simpleserial", "frames.c main.c")
TRACED, WATCH = c_files("sike", "traced/main.c watch/main.c")


def kem(params: ParameterSet) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """The files that had best be small, and those that must keep ahead of the engine."""
    if not isinstance(params, CompressedSet):
        return (), c_files("sike", "kem.c sidh.c walk.c words.c")
    small = "bases.c compressed.c dual.c encodings.c logarithms.c pairings.c roots.c validity.c"
    return c_files("sike/compressed", small), c_files("sike", "kem.c walk.c words.c compressed/residues.c")
