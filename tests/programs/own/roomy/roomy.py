from litesike.api import Fp, Integer, Prime

F = Prime(2**127 - 1)


@F.kernel
def mix(a: Fp, b: Fp, c: Fp) -> Fp:
    return a * b + c


@F.kernel
def take_bit(total: Fp, number: Integer) -> Fp:
    return total + total + number.bit().select(1, 0)
