"""The kernels of other.c, whose elements are wider than those of main.c."""

from litesike.api import Fp, Prime

F = Prime(2**127 - 1)


@F.kernel
def increment(x: Fp) -> Fp:
    return x + 2
