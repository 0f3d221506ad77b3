"""Awkward formulas, and what any compiler must make of one."""

import random
from dataclasses import replace
from typing import NamedTuple

from litesike.api import Bit, Fp, Fp2, Integer, repeat
from litesike.gateware.fp_alu import Shape
from litesike.kernels.field import Residues
from litesike.kernels.field.signature import assemble, flatten
from litesike.kernels.ir.modulus import Modulus
from litesike.kernels.routine import compile_routine
from litesike.schemes import curves

# The tightest fit that a shape may have: the modulus all but fills its bits, and R is exactly 2^10 larger.
SHAPE = Shape(bits=134, z=72, limb=17, rows=1, digit=18)
PAIRED = replace(SHAPE, pairs=True)
P = next(p for p in range(2**134 - 2**72 - 1, 0, -(2**72)) if pow(3, p - 1, p) == 1)
R = SHAPE.radix(P)


def compiled(formula, timing, schedules=None, shape=SHAPE):
    """For P, in the order that suits `timing`."""
    return compile_routine(formula, Modulus(Residues(P), shape), False, schedules, timing)


def crossed(p: curves.Point) -> curves.Point:
    return curves.Point(p.z, p.x)


def long_sum(x: Fp) -> Fp:
    for _ in range(40):
        x = x + x + x.one()
    return x


def two_flags(x: Fp, y: Fp) -> tuple[Fp, Fp]:
    first, second = x.is_zero(), y.is_zero()
    x, y = second.swap(*first.swap(x, y + y.one()))
    return first.select(x, y), y


class Pair(NamedTuple):
    low: Fp
    high: Fp


def random_formula(seed):
    def block(rng, values, bits, k, depth):
        """Adds to `values` and `bits`."""
        for _ in range(rng.randrange(3, 9)):
            a, b, bit, other = *rng.choices(values[-5:] + values, k=2), *rng.choices(bits, k=2)
            match rng.randrange(10 if depth < 2 else 8):
                case 0:
                    values.append(a * b)
                case 1:
                    values.append(rng.choice([a + b, a - b, -a, a.half()]))
                case 2:
                    values.append(4 * (4 * a + b) - rng.getrandbits(rng.choice([1, 200])))
                case 3:
                    values.extend(bit.swap(a, b))
                case 4:
                    values.append(bit.select(*rng.choices([a, b, 0, 1], k=2)))
                case 5:
                    bits.append(rng.choice([a == b, a != b, a + b == b + a, k.bit()]))
                case 6:
                    bits.append(rng.choice([bit & other, bit | other, bit ^ other, ~bit]))
                case 7:
                    values.append(a.encode().decode() if rng.random() < 0.1 else a**3)
                case _:

                    def step(state, inner=rng.random()):  # noqa: B008
                        rng, more, more_bits = random.Random(inner), [*values, *state[:2]], [*bits, state[2]]
                        block(rng, more, more_bits, k, depth + 1)
                        return *rng.choices(more[-4:] + list(state[:2]), k=2), more_bits[-1]

                    *elements, bit = repeat(rng.randrange(4), step, (a, b, bit))
                    values.extend(elements)
                    bits.append(bit)

    def formula(pair: Pair, flag: Bit, k: Integer) -> Pair:
        rng, values, bits = random.Random(seed), list(pair), [flag]
        block(rng, values, bits, k, 0)
        return Pair(bits[-1].select(values[-1], values[-2] + 1), sum(rng.choices(values, k=3)))

    return formula


def random_in_fp2(seed):
    """Its pairs share halves, trade them and hold constants, so that many cannot stay neighbours."""

    def formula(p: curves.Point, z: Fp) -> curves.Point:
        rng, values = random.Random(seed), [*p, Fp2(z, p.x.re)]
        for _ in range(12):
            a, b = rng.choices(values[-4:] + values, k=2)
            kinds = a * b, a * b, a.square(), a + b, a - b, a * z, Fp2(a.im, b.re), Fp2(a.re, z.one())
            values += rng.choice([*([value] for value in kinds), z.is_zero().swap(a, b)])
        return curves.Point(values[-1], rng.choice(values))

    return formula


def expected(formula, kinds, inputs):
    def argument(kind, values):
        remaining = iter(values)
        return assemble(
            kind, lambda leaf: leaf(Residues(P), next(remaining) * (pow(R, -1, P) if leaf is Fp else 1))
        )

    return [
        leaf.value if isinstance(leaf, Integer) else leaf.value * R % P
        for leaf in flatten(formula(*map(argument, kinds, inputs)))
    ]
