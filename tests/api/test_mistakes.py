"""Each mistake is told at the line that is marked `# here`, with the words after the mark."""

import inspect
import itertools
import re

import pytest

from litesike.api import Bit, FormulaError, Fp, Fp2, Integer, Prime, Range, for_bits, repeat
from litesike.kernels.field import Residues
from litesike.software.lowering.straight import straighten

F, G = Prime(2**61 - 1), Prime(13)


@G.kernel
def foreign(x: Fp) -> Fp:
    return x


def equal(x: Fp, y: Fp) -> Fp:
    if x == y:  # here: cannot branch
        return x
    return y


def truthy(x: Fp2) -> Fp2:
    return x or 1  # here: cannot branch


def ordered(x: Fp, y: Fp) -> Fp:
    return min(x, y)  # here: no order


def in_a_loop(x: Fp, k: Integer) -> Fp:
    def step(total, bit):
        return total * x if bit else total  # here: cannot branch

    return for_bits(k, 8, step, 1)


def integers(k: Integer) -> Bit:
    return k == 0  # here: cannot compare Integers


def remainder(x: Fp) -> Fp:
    return x % 7  # here: unsupported operand


def fraction(x: Fp) -> Fp:
    return x * 0.5  # here: expected Fp, not float


def secret_exponent(x: Fp, k: Integer) -> Fp:
    return x**k  # here: an exponent must be an int


def by_zero(x: Fp) -> Fp:
    return x / F.p  # here: division by


def two_primes(x: Fp) -> Fp:
    y = x + G(3)  # here: mixed fields
    return y.square()


def two_kernels(x: Fp) -> Fp:
    return foreign(x)  # here: mixed fields: foreign is a kernel of another prime


def too_wide(x: Fp, y: Fp2) -> Fp:
    z = x * y
    return z.square()  # here: mixed fields: expected Fp, not Fp2


def too_few(x: Fp) -> tuple[Fp, Fp, Fp]:
    return x, x  # here: of 3 values, not 2


def nothing(x: Fp) -> Fp:
    x.square()  # here: expected Fp, not NoneType


def unlike(x: Fp, bit: Bit) -> Fp:
    return bit.select((x, x), (x, x, x))[0]  # here: values of one shape


def changing(x: Fp) -> Fp:
    return repeat(3, lambda pair: pair[0], (x, x))  # here: must return 2 values


def unannotated(x: Fp, y) -> Fp:  # here: `y` needs an annotation
    return x * y


def no_result(x: Fp):  # here: `return` needs an annotation
    return x


def plain_int(x: int) -> Fp:  # here: int is not Fp
    return x


def variadic(*x: Fp) -> Fp:  # here: ordinary parameter
    return x[0]


ANYWHERE = [
    *(equal, truthy, ordered, in_a_loop, integers, remainder, fraction, secret_exponent, by_zero, two_primes),
    *(two_kernels, too_wide, too_few, nothing, unlike, changing, unannotated, no_result, plain_int, variadic),
]


def hoarding(x: Fp) -> Fp:
    powers = [x]
    for _ in range(300):
        powers.append(powers[-1] * x)  # here: more than 288 values at once
    return list(itertools.accumulate(reversed(powers), Fp.__mul__))[-1]


def hoarding_over_a_loop(x: Fp) -> Fp:
    powers = [x]
    for _ in range(300):
        powers.append(powers[-1] * x)  # here: more than 288 values at once
    return sum(powers, x.inverse())


def unrolled(x: Fp) -> Fp:
    for _ in range(2100):
        x = x.square()  # here: use repeat or for_bits
    return x


def constants(x: Fp) -> Fp:
    for n in range(100, 200):
        x = x * n  # here: holds 58 constants
    return x


def leaking(x: Fp) -> Fp:
    kept = []
    repeat(3, lambda y: kept.append(y.square()) or y, x)
    y = kept[0] + x  # here: kept from inside a loop
    return y.square()


def leaking_state(x: Fp) -> Fp:
    kept = []
    repeat(3, lambda y: kept.append(y) or y.square(), x)
    return kept[0] + x  # here: kept from inside a loop


def long_scalar(k: Integer) -> Bit:
    return k.bit(900)  # here: an Integer has only


def endless(x: Fp) -> Fp:  # here: calls of the engine
    return repeat(10**12, Fp.inverse, x)


COMPILED = [hoarding, hoarding_over_a_loop, unrolled, constants, leaking, leaking_state, long_scalar, endless]


def told(formula):
    lines, first = inspect.getsourcelines(formula)
    ((number, words),) = [(n, x.split("# here: ")[1]) for n, x in enumerate(lines, first) if "# here: " in x]
    return pytest.raises(FormulaError, match=f"^{re.escape(__file__)}:{number}: .*{re.escape(words.strip())}")


@pytest.mark.parametrize("formula", ANYWHERE + COMPILED)
def test_the_compiler_names_the_line(formula):
    with told(formula):
        F.kernel(formula).cost()


@pytest.mark.parametrize(
    "formula", [in_a_loop, two_kernels, too_few, changing, leaking, leaking_state, long_scalar]
)
def test_software_names_it_too(formula):
    with told(formula):
        straighten(formula, Residues(F.p))


@pytest.mark.parametrize("formula", ANYWHERE)
def test_plain_integers_name_it_too(formula):
    with told(formula):
        F.kernel(formula)(*[1] * formula.__code__.co_argcount)


def test_fp2_needs_a_nonresidue():
    def argument(x: Fp2) -> Fp:  # here: Prime(p, nonresidue=2)
        return x.re

    def inside(x: Fp) -> Fp:
        y = Fp2(x, x).square()  # here: needs a non-residue
        return y.re

    for formula in (argument, inside):
        with told(formula):
            G.kernel(formula).cost()


def test_a_value_of_another_trace_is_refused():
    kept = []

    def keep(x: Fp) -> Fp:
        kept.append(x)
        return kept[0] + x  # here: the trace of another kernel

    F.kernel(keep).cost()
    with told(keep):
        F.kernel(keep).cost("arty-a7-35")


def test_a_range_that_no_product_keeps_to_is_refused():
    with pytest.raises(FormulaError, match="a Range must be 2 or more"):
        Range(1)
