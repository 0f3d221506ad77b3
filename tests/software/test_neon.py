"""NEON's routines on the most extreme limbs that its bounds allow, which no chosen value would have."""

import itertools

import pytest
from support.operands import PRIMES

from litesike.errors import LiteSikeError
from litesike.software import neon
from litesike.software.arithmetic import Layout
from litesike.software.emulators.probe import Probe, ProbeCall
from litesike.software.neon import bounds
from litesike.software.processors import ARMV7

QUICK = "p751"  # its columns come nearest to filling 64 bits


def extremes(p, layout, bound):
    """Elements up to `bound` times p whose limbs are least or greatest, a quarter of them at a time."""
    n, limb = layout.limbs, bounds.limb_spans(p, layout)[0]
    half = (n + 1) // 2
    quarters = [i // half * 2 + (i % half >= (half + 1) // 2) for i in range(n - 1)]
    for choice in ("1111", "0000", "1001", "0110", "1100", "0011"):
        lower = [(limb.high if choice[quarter] == "1" else limb.low) % 2**32 for quarter in quarters]
        top = bound * p - layout.join(lower) >> layout.limb_bits * (n - 1)
        yield [*lower, top % 2**32]


def wrong_products(p, arithmetic):
    layout, n = arithmetic.layout, arithmetic.layout.limbs
    # The top limb of the second is negative, though its value is not.
    elements = [*extremes(p, layout, 15), [0] * (n - 2) + [1 << layout.limb_bits, 2**32 - 1]]
    bias, cases = layout.split(15 * p), []
    for a, b in itertools.product(elements, repeat=2):
        x, y = layout.join(a), layout.join(b)
        cases += [
            (ProbeCall("fp_mul", a, b), [x * y]),
            (ProbeCall("fp2_sqr", a + b, bias), [x * x - y * y, 2 * x * y]),
        ]
        for c, d in ((a, b), (b, a), (a, a), (b, b)):
            u, v = layout.join(c), layout.join(d)
            cases.append((ProbeCall("fp2_mul", a + b, c + d, bias), [x * u - y * v, x * v + y * u]))
    results = Probe(ARMV7, p, arithmetic).run([call for call, _ in cases])
    return {
        call.routine
        for (call, products), result in zip(cases, results, strict=True)
        for i, product in enumerate(products)
        if not 0 <= (c := layout.join(result[i * n : i * n + n])) <= 2 * p or (c * layout.radix - product) % p
    }


@pytest.mark.parametrize(
    "prime", [pytest.param(name, marks=() if name == QUICK else pytest.mark.slow) for name in PRIMES]
)
def test_extreme_limbs_multiply(prime):
    p = PRIMES[prime]
    assert not wrong_products(p, neon.TECHNIQUES["neon-karatsuba-2"](p))


def test_sums_of_extreme_limbs_stay_within_the_bounds():
    p = PRIMES[QUICK]
    arithmetic = neon.TECHNIQUES["neon-karatsuba-2"](p)
    layout, spans = arithmetic.layout, bounds.limb_spans(p, arithmetic.layout)
    bias, cases = layout.split(125 * p), []
    for a, b in itertools.product([*extremes(p, layout, 125), layout.split(0)], repeat=2):
        x, y = layout.join(a), layout.join(b)
        cases += [(ProbeCall("fp_add", a, b), x + y), (ProbeCall("fp_sub", a, b, bias), x - y + 125 * p)]
    results = Probe(ARMV7, p, arithmetic).run([call for call, _ in cases])
    assert list(map(layout.join, results)) == [total for _, total in cases]
    for limbs in results:
        assert all(s.low <= layout.join([limb]) <= s.high for s, limb in zip(spans, limbs, strict=True))


@pytest.mark.parametrize(
    ("prime", "limb_bits", "levels"), [("p964", 29, 0), ("q127", 30, 0), ("p434", 29, 3)]
)
def test_the_proof_refuses_a_radix_too_wide(prime, limb_bits, levels):
    """For a column, for a sum, and for Karatsuba's differences."""
    with pytest.raises(bounds.Overflow):
        neon.generate(PRIMES[prime], Layout.of(PRIMES[prime], 32, limb_bits), levels)


def test_the_extreme_limbs_do_overflow_without_the_proof(monkeypatch):
    monkeypatch.setattr(bounds.Span, "fits", lambda span, bits: True)
    p = PRIMES[QUICK]
    assert wrong_products(p, neon.TECHNIQUES["neon-karatsuba"](p)) >= {"fp2_mul", "fp2_sqr"}


def test_a_prime_of_another_shape_is_refused():
    with pytest.raises(LiteSikeError, match="NEON has no radix"):
        neon.TECHNIQUES["neon-scanning"](2**255 - 19)
