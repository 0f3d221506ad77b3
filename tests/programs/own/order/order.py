"""The kernels of main.c."""

from litesike.api import Fp, Fp2, Prime, repeat

F = Prime(2**61 - 1)


@F.kernel
def increment(x: Fp) -> Fp:
    return x + 1


@F.kernel
def power(x: Fp) -> Fp:
    return x**4


@F.kernel
def scale(z: Fp2, factor: Fp) -> Fp2:
    return z * factor


@F.kernel
def slow(x: Fp) -> Fp:
    return repeat(100, lambda y: y + 1, x)


@F.kernel
def spilling(x: Fp) -> Fp:
    powers = [x]
    for _ in range(40):
        powers.append(powers[-1] * x)
    y = powers.pop()
    for power in reversed(powers):
        y = y * x + power
    return y
