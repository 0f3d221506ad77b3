"""The signer's long integers in C, against Python's."""

import ctypes
from math import isqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litesike.schemes.sqisign import firmware
from litesike.schemes.sqisign.params import SETS
from litesike.schemes.sqisign.signer.constants import constants
from litesike.toolchain import tools
from litesike.toolchain.package import FIRMWARE

D = constants(SETS[0]).class_prime
CLASS_WORDS = -(-D.bit_length() // 32)
WORDS = 2 * CLASS_WORDS + 3

# Words at the edges make the long carries, and the quotients that long division must correct.
_word = st.sampled_from([0, 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1]) | st.integers(0, 2**32 - 1)


def naturals(most=CLASS_WORDS):
    return st.lists(_word, max_size=most).map(lambda words: sum(x << 32 * i for i, x in enumerate(words)))


def integers(most=CLASS_WORDS):
    return st.builds(int.__mul__, naturals(most), st.sampled_from([1, -1]))


class Big(ctypes.Structure):
    _fields_ = ("size", ctypes.c_uint), ("negative", ctypes.c_bool), ("words", ctypes.c_uint32 * WORDS)

    def __init__(self, value=0):
        size = -(-value.bit_length() // 32)
        words = [abs(value) >> 32 * i & 2**32 - 1 if i < size else 0xDEADBEEF for i in range(WORDS)]
        super().__init__(size, value < 0, tuple(words))

    def __int__(self):
        assert self.words[self.size - 1] if self.size else not self.negative
        return (-1) ** self.negative * sum(x << 32 * i for i, x in enumerate(self.words[: self.size]))


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    """Calls a function whose first argument is its result."""
    folder = tmp_path_factory.mktemp("big")
    (folder / "signer_sizes.h").write_text(firmware.sizes(SETS[0], False))
    sources = (FIRMWARE / "sqisign/signer" / name for name in ("big.c", "words.c", "powers.c"))
    tools.run(tools.CC, "-O1", "-shared", "-fPIC", "-I.", *sources, "-o", "big.so", cwd=folder)
    library = ctypes.CDLL(folder / "big.so")
    failed = ctypes.c_bool.in_dll(library, "big_failed")

    def call(name, *arguments):
        failed.value = False
        getattr(library, name)(*(ctypes.byref(x) if isinstance(x, Big) else x for x in arguments))
        return None if failed.value else int(arguments[0])

    return call


@given(integers(2 * CLASS_WORDS), integers(), integers(), st.integers(-(2**31) + 1, 2**31 - 1))
def test_sums_and_products(c, to, a, b, k):
    assert c("big_multiply", Big(), Big(a), Big(b)) == a * b
    assert c("big_multiply", *[Big(a)] * 3) == a * a
    assert c("big_add_times", Big(to), Big(a), k) == to + k * a
    assert c("big_add_times", Big(a), Big(a), -1) == 0
    assert c("big_add_small", Big(to), k) == to + k
    for sign in (1, -1):
        assert c("big_add_product", Big(to), Big(a), Big(b), sign) == to + sign * a * b


@given(integers(), naturals().filter(bool), naturals())
def test_quotients(c, quotient, b, rest):
    for a in (quotient * b + x for x in (rest % b, b - 1, b // 2)):
        assert (c("big_divide", Big(), left := Big(), Big(a), Big(b)), int(left)) == divmod(a, b)
        nearest = (2 * abs(a) + b - 1) // (2 * b)
        assert c("big_nearest", Big(), Big(a), Big(b)) == (nearest if a > 0 else -nearest)


@given(naturals(), st.integers(0, 300), st.integers(1, 2**16 - 1))
def test_shifts_and_roots(c, a, bits, small):
    assert c("big_shift", Big(), Big(a), bits) == a << bits
    assert c("big_shift", *[Big(a)] * 2, -bits) == a >> bits
    assert c("big_divide_small", Big(), Big(a), small) == a // small
    for square in (a, a * a, max(a * a - 1, 0)):
        assert c("big_root", Big(), Big(square)) == isqrt(square)


@given(naturals(), naturals(3), st.just(D) | naturals(CLASS_WORDS - 1).map(lambda n: n | 3))
def test_powers(c, base, exponent, modulus):
    base, exponent = base % modulus, exponent or 1
    assert c("power", Big(), Big(base), Big(exponent), Big(modulus)) == pow(base, exponent, modulus)


def test_what_has_no_result_is_a_failure(c):
    long = 1 << 32 * WORDS - 1
    assert c("big_multiply", Big(), Big(long), Big(long)) is None
    assert c("big_shift", Big(), Big(long), 40) is None
    assert c("big_divide", Big(), Big(), Big(1), Big(0)) is None
