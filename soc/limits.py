"""What a user may ask of an engine beside `--fit`: a length, a bound on its area, or parts of its shape."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape, isa

Fixed = tuple[tuple[str, int], ...]  # some of a shape's parameters, by name

# The parameters that --shape takes, and the values that each may have.
CHOICES: dict[str, range | tuple[int, ...]] = {
    "lanes": range(1, 9),
    "rows": range(1, 4),
    "limb": (17, 18, 24),
    "digit": (17, 18, 24, 25),
    "quotient_cycles": range(4, 8),
    "pairs": (False, True),
    "tables": (False, True),
    "queues": (2, 4),
    "slots": isa.SLOT_COUNTS,
}
_TRUTHS = {"no": 0, "false": 0, "yes": 1, "true": 1}


class Limits(TypedDict, total=False):
    """Each is the command line's option of that name, and goes wherever `fit` does."""

    fit_bits: int | None
    max_dsps: int | None
    max_luts: int | None
    shape: str | Mapping[str, int] | None


def _shown(value: int) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def fixed(shape: str | Mapping[str, int] | None) -> Fixed:
    """Reads `--shape`."""
    if not isinstance(shape, str | Mapping | None):
        raise LiteSikeError(f"shape is such as 'lanes=2,rows=3', or a dict, and cannot be {shape!r}")
    parts = [part.partition("=")[::2] for part in shape.split(",")] if isinstance(shape, str) else []
    found: dict[str, int] = {}
    for key, value in shape.items() if isinstance(shape, Mapping) else parts:
        name, text = str(key).strip().lower(), str(value).strip().lower()
        if name not in CHOICES:
            raise LiteSikeError(f"a shape has no {name!r}; give NAME=VALUE for any of {', '.join(CHOICES)}")
        if name in found:
            raise LiteSikeError(f"the shape has {name} twice")
        if not (
            meant := [x for x in CHOICES[name] if text == str(int(x)) or _TRUTHS.get(text) == x is bool(x)]
        ):
            raise LiteSikeError(
                f"a shape's {name} is one of {', '.join(map(_shown, CHOICES[name]))}, not {text!r}"
            )
        found[name] = meant[0]
    return tuple(sorted(found.items()))


def spelled_shape(shape: Shape) -> str:
    """What `--shape` takes for exactly this one."""
    stated = (name for name in CHOICES if name != "slots" or shape.slots != isa.SLOT_COUNTS[0])
    return ",".join(f"{name}={_shown(getattr(shape, name))}" for name in stated)


def bound(name: str, value: int | None) -> int | None:
    if value is not None and (type(value) is not int or value < 1):
        raise LiteSikeError(f"--max-{name} is a positive whole number, and cannot be {value!r}")
    return value
