"""Powers modulo numbers that are too long for `modular.h`, many at a time.

The engine takes a long modulus only if that ends in a run of one-bits. So Montgomery's product modulo n is
done in two such fields. The first prime is the radix: modulo it, q = −x² / n. Modulo the other, (x² + q · n)
over the radix is exact, since it is smaller than both. Each switch of field costs a thousand cycles, which a
batch shares.
"""

from typing import NamedTuple

from litesike.api import Integer, Prime

RADIX, OTHER = Prime(395 * 2**720 - 1), Prime(1845 * 2**720 - 1)


class Four(NamedTuple):
    """So that their products overlap."""

    item0: Integer
    item1: Integer
    item2: Integer
    item3: Integer


class Moduli(NamedTuple):
    n: Four
    inverse: Four  # −1 / n modulo the radix
    base: Four  # below 256


@RADIX.kernel
def negated_inverses(moduli: Four) -> Four:
    """One inversion serves all four. An unused place counts as 1."""
    a, b, c, d = (x.is_zero().select(1, x) for x in map(Integer.decode, moduli))
    over = -((ab := a * b) * (cd := c * d)).inverse()
    over_ab, over_cd = over * cd, over * ab
    return Four(*(x.encode() for x in (over_ab * b, over_ab * a, over_cd * d, over_cd * c)))


@RADIX.kernel
def quotients(powers: Four, of: Moduli) -> Four:
    return Four(
        *((x.decode().square() * k.decode()).encode() for x, k in zip(powers, of.inverse, strict=True))
    )


@OTHER.kernel
def advance(powers: Four, quotients: Four, of: Moduli) -> Four:
    """Squares each, and multiplies it by its base if its n has the bit at the call's index."""

    def advanced(x: Integer, q: Integer, n: Integer, base: Integer) -> Integer:
        factor = n.bit().select(base.decode(), 1) / RADIX.p
        return ((x.decode().square() + q.decode() * n.decode()) * factor).encode()

    return Four(*map(advanced, powers, quotients, of.n, of.base))
