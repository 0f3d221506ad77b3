"""The forms in which other people's figures are kept."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Design:
    source: str
    device: str
    milliseconds: dict[str, float]
    dsps: dict[str, int] = field(default_factory=dict)
    luts: dict[str, int] = field(default_factory=dict)
    mhz: tuple[float, ...] = ()  # of its arithmetic, over the sets
    found: str = "published"  # how those clocks were


@dataclass(frozen=True)
class Implementation:
    """`cycles` are in millions, by set. `routines` gives the cycles of some of field.h's, by set."""

    source: str
    device: str
    cycles: dict[str, int] = field(default_factory=dict)
    routines: dict[str, dict[str, int]] = field(default_factory=dict)
