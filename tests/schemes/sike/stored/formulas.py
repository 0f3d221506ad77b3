"""A formulas file as version 0.1.0 took it."""

from litesike.kernels.curves import Curve, Point


def triple(p: Point, curve: Curve) -> Point:
    plus, minus = (p.x + p.z).square(), (p.x - p.z).square()
    cross = ((p.x + p.z) * (p.x - p.z)).twice()
    above, below = curve.a24 * plus, (curve.a24 - curve.c24) * minus
    even, odd = below * minus - above * plus, cross * (above - below)
    return Point(p.x * (even + odd).square(), p.z * (even - odd).square())
