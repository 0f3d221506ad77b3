"""The names that a user's table cannot have in C."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

from ...errors import LiteSikeError
from ...toolchain.package import FIRMWARE
from .engine import isa_header
from .prototypes import KEYWORDS

_INCLUDED = [FIRMWARE / "engine_run.h", *FIRMWARE.glob("engine/*.h")]
_DECLARED = re.compile(r"(?:#define |\} |^\w[\w *]*[ *])(\w+)(?=[ (\[;])", re.MULTILINE)
# C's own: what <stdint.h> and <stddef.h> declare, and the names that are kept for compilers.
_STANDARD = re.compile(
    r"_[_A-Z]\w*|break|continue|else|for|if|return|while|main|asm|typeof|NULL|offsetof|(u?int(_least|_fast)?(\d+|ptr|max)|size|ptrdiff|wchar)_t"
    r"|(U?INT(_LEAST|_FAST)?(\d+|PTR|MAX)|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)_MAX"
)


def require_free(tables: Collection[str], header: str | None = None, suffixes: Collection[str] = ()) -> None:
    """Refuses a table that would declare a name twice, or again in the `header` that has the tables.

    The same goes for the macros that name Primes, each by its `suffixes`.
    """
    own = {table: (table, f"{table.upper()}_COUNT", f"{table.upper()}_MAX") for table in tables}
    texts = [isa_header(), header or "", *(path.read_text("utf-8") for path in _INCLUDED)]
    declared = Counter(_DECLARED.findall("\n".join(texts)))
    if header is None:
        declared.update(name for names in own.values() for name in names)
    for table, names in own.items():
        for name in names:
            if declared[name] > 1 or name in KEYWORDS or _STANDARD.fullmatch(name):
                raise LiteSikeError(f"a table cannot be called {table!r}: in C, the name {name} is taken")
    for suffix in suffixes:
        if declared[name := f"FIELD{suffix.upper()}"] > 1:
            raise LiteSikeError(f"a Prime cannot be called {suffix[1:]}: in C, the name {name} is taken")
