"""The records of NIST's known-answer files."""

from __future__ import annotations

from collections.abc import Sequence

from ..drivers import text
from ..errors import LiteSikeError, UsageError


def records_in(
    content: str, source: str, kind: str, known: Sequence[str], needed: Sequence[str]
) -> list[dict[str, text.Entry]]:
    """Each has all the `needed` fields, and only `known` ones. Text before the first is a title."""
    groups: list[dict[str, text.Entry]] = []
    for entry in text.entries(content, source):
        if not entry.name:
            continue
        if entry.name not in known:
            raise LiteSikeError(f"{entry.where}: a {kind}'s known-answer file has no field {entry.name!r}")
        if not groups or entry.name == "count" or entry.name in groups[-1]:
            groups.append({})
        groups[-1][entry.name] = entry
    if not groups:
        raise LiteSikeError(f"{source} holds no records")
    for group in groups:
        if missing := [name for name in needed if name not in group]:
            where = next(iter(group.values())).where
            raise LiteSikeError(f"{where}: this record has no {', '.join(missing)}; is the file cut short?")
    return groups


def counted(count: int | None, held: int, source: str) -> int:
    """How many of a file's records `kat --count` takes."""
    if count is not None and not 1 <= count <= held:
        raise UsageError(f"--count must be from 1 to {held}, the records in {source}")
    return count or held


def compare(count: object, field: str, got: bytes, expected: bytes) -> None:
    """Of one length."""
    if got != expected:
        at = next(i for i in range(len(got)) if got[i] != expected[i])
        raise LiteSikeError(
            f"record {count}: {field} differs from byte {at}: "
            f"expected {expected[at : at + 8].hex().upper()}, got {got[at : at + 8].hex().upper()}"
        )
