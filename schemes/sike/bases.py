"""The public torsion bases of a prime, by the rule of the SIKE specification (round 3, section 1.3.3)."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from ...errors import LiteSikeError
from ...kernels.field import Fp, Fp2, Residues
from .. import curves
from ..affine import Affine, Cubic
from ..curves import Curve, Point

A = 6  # the starting curve is y² = x³ + 6x² + x
START = Cubic(A, 1)

Pair = tuple[int, int]


def element(p: int, re: int, im: int = 0) -> Fp2:
    return Fp2(Fp(Residues(p), re), Fp(Residues(p), im))


def parts(x: Fp2) -> Pair:
    return int(x.re), int(x.im)


def _root(square: Fp2) -> Fp2:
    """The one whose real part is even, or if that is zero, whose imaginary part is."""
    re, im = parts(root := square.sqrt())
    return -root if (re or im) % 2 else root


@cache
def bases(e2: int, e3: int) -> tuple[tuple[Pair, ...], tuple[Pair, ...]]:
    """xP, xQ and x(P − Q), for the torsion of order 2^e2 and for that of order 3^e3."""
    p = 2**e2 * 3**e3 - 1
    curve = Curve(element(p, A + 2), element(p, 4))

    def generator(prime: int, is_wanted: Callable[[Fp2, Point], bool]) -> Affine:
        """From the least c that gives the full order. `is_wanted` sees x, and a multiple of low order."""
        for x in (element(p, c, int(prime == 2)) for c in range(p)):
            if not START.at(x).is_square():
                continue
            low = Point(x, x.one())
            for step in [curves.triple] * (e3 - (prime == 3)) + [curves.double] * (e2 - 1):
                low = step(low, curve)
            if low.z and is_wanted(x, low):
                point = Affine(x, _root(START.at(x)))
                for _ in range(e3 if prime == 2 else e2 - 1):
                    point = (
                        START.add(START.add(point, point), point) if prime == 2 else START.add(point, point)
                    )
                return point
        raise LiteSikeError(f"the specification's rule finds no basis for 2^{e2}*3^{e3}-1")

    def basis(prime: int, is_p: Callable[[Fp2, Point], bool]) -> tuple[Pair, ...]:
        first, second = generator(prime, is_p), generator(prime, lambda x, low: not is_p(x, low))
        return tuple(
            parts(point.x) for point in (first, second, START.add(first, Affine(second.x, -second.y)))
        )

    # On the 2-side, Q lies above (0, 0). On the 3-side, P has its y in Fp and Q has not.
    return basis(2, lambda _, low: bool(low.x)), basis(3, lambda x, _: bool(START.at(x).re.is_square()))
