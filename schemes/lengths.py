"""Finds a parameter set by its name or by a value's length, and says what else a wrong length may be."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeVar

from ..errors import LiteSikeError
from ..soc.fits import spelled

CUT_SHORT = "is it cut short, or another file?"


class Measured(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def lengths(self) -> dict[str, int]: ...


Set = TypeVar("Set", bound=Measured)


def by_name(name: str, sets: Sequence[Set], scheme: str) -> Set:
    if not (found := next((params for params in sets if params.name == spelled(str(name))), None)):
        raise LiteSikeError(f"{name!r} is not a set of {scheme}; they are {', '.join(s.name for s in sets)}")
    return found


def by_length(
    field: str,
    value: bytes,
    allowed: Sequence[Set],
    sets: Sequence[Set],
    meanings: Mapping[str, str],
    where: str,
    others: Mapping[str, Sequence[int]] = {},
    hint: Callable[[int], str] = lambda _: CUT_SHORT,
) -> Set:
    """The one of `allowed`. `others` has more things' lengths, and `hint` is for any other length."""
    if not isinstance(value, bytes | bytearray | memoryview):
        raise LiteSikeError(f"{where}the {meanings[field]} must be bytes, not {type(value).__name__}")
    length = len(value)
    for found in allowed:
        if found.lengths[field] == length:
            return found
    causes = [f"a {meanings[f]} of {s.name}" for s in sets for f, n in s.lengths.items() if n == length]
    causes += [cause for cause, lengths in others.items() if length in lengths]
    expected = " or ".join(f"{s.lengths[field]} for {s.name}" for s in allowed)
    cause = f"that is the length of {', or of '.join(causes)}" if causes else hint(length)
    raise LiteSikeError(f"{where}the {meanings[field]} has {length} bytes, not {expected}; {cause}")
