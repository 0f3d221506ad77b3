"""The list of schemes, with all that the choice of hardware knows of their sets.

A scheme's name in lower case is its folder in schemes/ and in firmware/.
"""

from __future__ import annotations

import re
from math import isqrt, prod
from typing import NamedTuple, Protocol


class NamedSet(Protocol):
    """A parameter set. Its name is one for --set."""

    @property
    def name(self) -> str: ...

    @property
    def p(self) -> int: ...


class Fit(NamedTuple):
    """A set that `--fit` can name. One with no tables gets the engine and the RAM that any prime would."""

    name: str
    p: int
    table_bytes: int = 0  # the RAM beyond which its tables gain nothing
    list_bytes: int = 0  # for its lists of calls, on an engine that the CPU cannot keep up with
    fills_queues: bool = False  # its work overlaps, so a product's latency matters little
    in_fp2: bool = True  # or else only in Fp, where the instructions on pairs are of no use
    also: tuple[str, ...] = ()  # sets that take the very same build


_ODD_PRIMES = (n for n in range(3, 374, 2) if all(n % k for k in range(3, isqrt(n) + 1)))

# A bitstream boots the first scheme.
FITS = {
    "SIKE": (
        Fit("SIKEp434", 2**216 * 3**137 - 1, 23_968, 57_408, also=("SIKEp434_compressed",)),
        Fit("SIKEp503", 2**250 * 3**159 - 1, 31_744, 66_528, also=("SIKEp503_compressed",)),
        Fit("SIKEp610", 2**305 * 3**192 - 1, 48_480, 80_640, also=("SIKEp610_compressed",)),
        Fit("SIKEp751", 2**372 * 3**239 - 1, 71_040, 99_456, also=("SIKEp751_compressed",)),
        Fit("SIKEp503-r1", 2**250 * 3**159 - 1, 31_744, 66_528),
        Fit("SIKEp751-r1", 2**372 * 3**239 - 1, 71_040, 99_456),
        Fit("SIKEp964-r1", 2**486 * 3**301 - 1, 120_032, 127_776),
    ),
    "CSIDH": (Fit("CSIDH-512", 4 * prod(_ODD_PRIMES) * 587 - 1, in_fp2=False),),
    "SQIsign": (
        Fit("SQIsign-p324_3", 3 * 2**324 - 1, fills_queues=True),
        Fit("SQIsign-p500_27", 27 * 2**500 - 1, fills_queues=True),
        Fit("SQIsign-p664_17", 17 * 2**664 - 1, fills_queues=True),
    ),
}
USUAL = FITS["SIKE"][:4]  # a build without --fit is made for these
BY_NAME = {name: fit for fits in FITS.values() for fit in fits for name in (fit.name, *fit.also)}


def spelled(text: str) -> str | None:
    """The set that `text` names: in any case, with - for _, and with or without its scheme's name."""

    def bare(scheme: str, name: str) -> str:
        return re.sub(f"^{scheme.lower()}-?", "", name.strip().lower().replace("_", "-"))

    pairs = (
        (scheme, name) for scheme, fits in FITS.items() for fit in fits for name in (fit.name, *fit.also)
    )
    return next((name for scheme, name in pairs if bare(scheme, name) == bare(scheme, text)), None)
