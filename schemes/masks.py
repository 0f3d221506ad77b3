"""The kernels that mask a ladder against power analysis.

The points and the curve are scaled by random elements, so no value can be predicted from the inputs, and the
walk inherits that. But a swap still shows whether its values stayed or moved (Genêt and Kaluđerović, ePrint
2022/364). So each is made as three swaps, whose bits are random but for their exclusive or.
"""

from __future__ import annotations

import inspect
from functools import cache, wraps
from typing import Any, NamedTuple, get_type_hints

from ..kernels.field import Bit, Fp, Fp2, Integer, Integer2
from ..kernels.field.signature import assemble, flatten, kernel
from ..kernels.ir.modulus import PrimeTrace
from ..kernels.library import Formula
from .curves import Basis, Curve, Pair, Point

MASK_BITS = 64
LADDER = ("ladder_step", "ladder_step_on_start", "table_step", "ladder_result")  # these are `masked`


class Masks(NamedTuple):
    """Random odd integers of MASK_BITS bits, or fewer under a prime that is not as long."""

    p: Integer2
    difference: Integer2
    public: Integer2  # for Q and the curve, which no bit of the scalar has touched
    factor: Integer


class Shares(NamedTuple):
    """With two shares, the engine's flag would go from one to the other, and so toggle by the secret bit."""

    first: Integer
    second: Integer
    third: Integer
    factor: Fp


def _scaled(p: Point, by: Fp | Fp2) -> Point:
    return Point(p.x * by, p.z * by)


@kernel
def mask_basis(basis: Basis, masks: Masks) -> Basis:
    p, difference = basis.pair
    pair = Pair(_scaled(p, masks.p.decode()), _scaled(difference, masks.difference.decode()))
    return Basis(pair, _scaled(basis.q, masks.public.decode()))


@kernel
def mask_curve(curve: Curve, masks: Masks) -> tuple[Curve, Fp]:
    """And the factor for the swaps."""
    return Curve(*_scaled(Point(*curve), masks.public.decode())), masks.factor.decode()


def _swapped_quietly(bit: Bit, a: Point, b: Point) -> tuple[Point, Point]:
    if not isinstance(trace := bit.field, PrimeTrace):  # only the engine has such a swap
        return bit.swap(a, b)
    both = enumerate(zip(flatten(a), flatten(b), strict=True))
    pairs = (trace.quiet_swap(bit.value, x.value, y.value, n % 2) for n, (x, y) in both)
    first, second = ((Fp(trace, value) for value in values) for values in zip(*pairs, strict=True))
    return assemble(Point, lambda _: next(first)), assemble(Point, lambda _: next(second))


def _twice_swapped(state: Pair, changes: Shares) -> Pair:
    """The products give both points new bits and one range, so that neither can be told by what went in.

    One trace must fail to show just one of the shares, so only the second pays for a quiet swap.
    """
    a, b = (_scaled(p, changes.factor) for p in changes.first.bit().swap(*state))
    return Pair(*_swapped_quietly(changes.second.bit(), a, b))


@cache
def masked(plain: Formula) -> Formula:
    """The same kernel of a ladder, with `Shares` as its last argument. Its own swap is made by the third."""

    @wraps(plain, assigned=("__name__",))
    def formula(state: Basis | Pair, *others: Any) -> Any:
        *public, changes = others
        if isinstance(state, Basis):
            return plain(Basis(_twice_swapped(state.pair, changes), state.q), *public, changes.third)
        return plain(_twice_swapped(state, changes), *public, changes.third)

    *_, last = inspect.signature(plain).parameters
    formula.__annotations__ = get_type_hints(plain, include_extras=True) | {last: Shares}
    return formula
