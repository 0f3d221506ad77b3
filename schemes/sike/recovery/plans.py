"""What an onlooker works out once for a set, before seeing any key."""

from __future__ import annotations

from math import isqrt
from typing import NamedTuple

from ....errors import LiteSikeError
from ....kernels.field import Fp2
from ... import curves
from ...affine import Affine
from ...curves import Curve, Point
from ..bases import START, A, element
from ..params import ParameterSet


class Plan(NamedTuple):
    """2^steps = 3^(e3 − digits) + u² + 4v². So `digits` of the key are guessed, and the rest is one chain."""

    digits: int
    steps: int
    v: int

    @property
    def guesses(self) -> int:
        return int(3**self.digits)

    def u(self, params: ParameterSet) -> int:
        return isqrt(2**self.steps - 3 ** (params.e3 - self.digits) - 4 * self.v**2)


# Each takes a factoring to find. The last is from Castryck and Decru's table (ePrint 2022/975).
PLANS = {
    "SIKEp434": Plan(2, 216, 80380759070086719719324618500799),
    "SIKEp503": Plan(4, 246, 1574966948493179952972789467842815657),
    "SIKEp610": Plan(5, 305, 82064671009452370286442668884610100999185149),
    "SIKEp751": Plan(6, 370, 4544441295116780113103824480646073302288147406047324487),
}


def plan_of(params: ParameterSet) -> Plan:
    if params.name not in PLANS:
        raise LiteSikeError(
            f"`break` knows only {', '.join(PLANS)}. {params.name} is as broken, but needs other constants"
        )
    return PLANS[params.name]


def _twice_i(point: Affine) -> Affine:
    """The 2-isogeny to j = 1728, its automorphism i, and the way back."""
    x, y = point
    there = Affine((y / x).square(), y * (1 - x.square()) / x.square())
    x, y = 2 * (A - 2) - there.x, there.y * Fp2(x.re.zero(), x.re.one())
    return Affine((y / x).square() / 4, y * (A * A - 4 - x.square()) / x.square() / 8)


def turned_points(params: ParameterSet) -> list[Fp2]:
    """x after the endomorphism u + v·2i: of P and Q of order 2^steps, and of P, Q and P − Q of order 3^e3."""
    plan, curve = plan_of(params), Curve(element(params.p, A + 2), element(params.p, 4))

    def turned(x: Fp2, doublings: int) -> Fp2:
        point = Affine(x, START.at(x).sqrt())
        terms = START.multiple(point, plan.u(params)), START.multiple(_twice_i(point), plan.v)
        found = Point(START.add(*terms).x, x.one())
        for _ in range(doublings):
            found = curves.double(found, curve)
        return found.x / found.z

    twos = [turned(element(params.p, *x), params.e2 - plan.steps) for x in params.basis2[:2]]
    return twos + [turned(element(params.p, *x), 0) for x in params.basis3]
