from litesike.api import Bit, Fp, Integer, Prime

SHORT, LONG = Prime(2**61 - 1), Prime(2**255 - 19)


@SHORT.kernel
def triple(x: Integer) -> tuple[Integer, Bit]:
    return (x.decode() * 3).encode(), x.bit(0)


@LONG.kernel
def fifth(x: Integer) -> Fp:
    return x.decode() ** 5 + 77
