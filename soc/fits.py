"""The list of schemes, with all that the choice of hardware knows of their sets.

A scheme's name in lower case is its folder in schemes/ and in firmware/.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import isqrt, prod
from typing import NamedTuple, Protocol

from ..errors import LiteSikeError
from ..kernels.primes import is_name, parse_prime, scaled


class NamedSet(Protocol):
    """A parameter set. Its name is one for --set."""

    @property
    def name(self) -> str: ...

    @property
    def p(self) -> int: ...


class Fit(NamedTuple):
    """What `--fit` can name. A set with no tables gets the engine and the RAM that any prime would."""

    name: str
    p: int
    table_bytes: int = 0  # the RAM beyond which its tables gain nothing
    list_bytes: int = 0  # for its lists of calls, on an engine that the CPU cannot keep up with
    fills_queues: bool = False  # its work overlaps, so a product's latency matters little
    in_fp2: bool = True  # or else only in Fp, where the instructions on pairs are of no use
    also: tuple[str, ...] = ()  # sets that take the very same build
    products: int = 0  # in Fp, in what `bench` counts of it, in thousands
    any_form: bool = False  # it stands for every odd number that is as long as `p`

    def modulus(self, z: int) -> int:
        """The multiple that an engine works with; for `any_form`, the longest that it may have to."""
        return (self.p << z) - 1 if self.any_form else scaled(self.p, z)


_ODD_PRIMES = (n for n in range(3, 374, 2) if all(n % k for k in range(3, isqrt(n) + 1)))

# A bitstream boots the first scheme.
FITS = {
    "SIKE": (
        Fit("SIKEp434", 2**216 * 3**137 - 1, 23_968, 57_408, products=119, also=("SIKEp434_compressed",)),
        Fit("SIKEp503", 2**250 * 3**159 - 1, 31_744, 66_528, products=141, also=("SIKEp503_compressed",)),
        Fit("SIKEp610", 2**305 * 3**192 - 1, 48_480, 80_640, products=175, also=("SIKEp610_compressed",)),
        Fit("SIKEp751", 2**372 * 3**239 - 1, 71_040, 99_456, products=226, also=("SIKEp751_compressed",)),
        Fit("SIKEp503-r1", 2**250 * 3**159 - 1, 31_744, 66_528, products=141),
        Fit("SIKEp751-r1", 2**372 * 3**239 - 1, 71_040, 99_456, products=226),
        Fit("SIKEp964-r1", 2**486 * 3**301 - 1, 120_032, 127_776, products=303),
    ),
    "CSIDH": (Fit("CSIDH-512", 4 * prod(_ODD_PRIMES) * 587 - 1, in_fp2=False, products=870),),
    "SQIsign": (
        Fit("SQIsign-p324_3", 3 * 2**324 - 1, fills_queues=True, products=146),
        Fit("SQIsign-p500_27", 27 * 2**500 - 1, fills_queues=True, products=235),
        Fit("SQIsign-p664_17", 17 * 2**664 - 1, fills_queues=True, products=320),
    ),
    "MIKE": (
        Fit("MIKE-p308", 633 * 2**308 - 1, fills_queues=True, products=235),
        Fit("MIKE-p474", 593 * 2**474 - 1, fills_queues=True, products=370),
        Fit("MIKE-p628", 317 * 2**628 - 1, fills_queues=True, products=510),
        Fit("MIKE-p374", 117 * 2**374 - 1, fills_queues=True, products=410),
        Fit("MIKE-p566", 77 * 2**566 - 1, fills_queues=True, products=660),
        Fit("MIKE-p758", 41 * 2**758 - 1, fills_queues=True, products=910),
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


Asked = str | int | Sequence[str | int] | None  # as `fit` in Python: sets and primes
_ANY = re.compile(r"any([1-9][0-9]{0,4})")  # as a part of a fit, --fit-bits


def fitted(fit: Asked, bits: int | None = None) -> str | None:
    """What `--fit` and `--fit-bits` name, as `Hardware.fit` spells it: with commas, and each prime in hex."""
    if bits is not None and (type(bits) is not int or not 2 <= bits < 10**5):
        raise LiteSikeError(f"--fit-bits is the length of a modulus, such as 2048, and cannot be {bits!r}")
    parts = [*_parts(fit), *([f"any{bits}"] if bits else [])]
    return ",".join(dict.fromkeys(map(_spelled_part, parts))) or None


def _parts(fit: Asked) -> Sequence[str | int]:
    if isinstance(fit, str):
        return fit.split(",")
    return [] if fit is None else fit if isinstance(fit, Sequence) else [fit]


def _spelled_part(part: object) -> str:
    if not isinstance(part, str | int):
        raise LiteSikeError(f"fit is a set or a prime, or a list of those, and cannot be {part!r}")
    if isinstance(part, int) or not is_name(part):
        p = parse_prime(hex(part) if isinstance(part, int) else part)
        return next((known.name for known in BY_NAME.values() if known.p == p), hex(p))
    if _ANY.fullmatch(part):
        return part
    if not (name := spelled(part)):
        raise LiteSikeError(f"unknown parameter set {part!r}; the sets are {', '.join(BY_NAME)}")
    return BY_NAME[name].name


def fits_of(fit: str | None) -> tuple[Fit, ...]:
    """What `Hardware.fit` stands for."""

    def one(part: str) -> Fit:
        if length := _ANY.fullmatch(part):
            return Fit("", (1 << int(length[1])) - 1, in_fp2=False, any_form=True)
        return BY_NAME.get(part) or Fit("", p := int(part, 16), in_fp2=p % 4 == 3)

    return USUAL if fit is None else tuple(map(one, fit.split(",")))


def set_in(fit: Asked) -> str | None:
    """The first set that `--fit` names, as it was meant: a compressed one stays so."""
    names = (
        spelled(part) if isinstance(part, str) and is_name(part) else part and _spelled_part(part)
        for part in _parts(fit)
    )
    return next((name for name in names if name in BY_NAME), None)
