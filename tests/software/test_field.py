"""Every technique's routines against Python's integers, within the ranges that field.h states."""

import functools
import hashlib
import random

import pytest
from support.operands import PRIMES, pairs, patterns, ragged, values

from litesike.software.backends import BACKENDS
from litesike.software.emulators.probe import KECCAK, Probe, ProbeCall
from litesike.software.portable import FOR_ANY_PRIME

LIMIT = 250


# Between them, these have each way to multiply and to reduce. The whole KEM tries each back end's default.
QUICK = {
    "portable": ("c-scanning-64", "c-karatsuba-32", "c-comba-64", "c-redundant-64", "c-redundant-32"),
    "cortex-m4": ("karatsuba", "sums-of-products"),
    "armv7-neon": ("neon-karatsuba-2",),
    "aarch64": ("scanning-comba", "karatsuba2-scanning"),
    "aarch64-mixed": ("mixed-karatsuba",),
    "rv32im": ("reduced-radix", "full-radix"),
}
UNLIKE_SIKES = {"2^64-2^32+1": 2**64 - 2**32 + 1, "2^255-19": 2**255 - 19, "5*2^248-1": 5 * 2**248 - 1}


def techniques():
    """A technique is tried once a processor."""
    seen = set()
    for backend in BACKENDS.values():
        for technique in backend.techniques:
            if (backend.processor, technique) in seen:
                continue
            seen.add((backend.processor, technique))
            quick, any_prime = technique in QUICK[backend.name], technique.startswith(FOR_ANY_PRIME)
            for prime, p in (PRIMES | UNLIKE_SIKES if any_prime else PRIMES).items():
                marks = () if quick and prime == ("2^255-19" if any_prime else "p434") else pytest.mark.slow
                yield pytest.param(
                    (backend, technique, p), id=f"{backend.name}-{technique}-{prime}", marks=marks
                )


class Field:
    """Collects calls, each with a judge of its result, to run them all at once."""

    def __init__(self, backend, technique, p):
        arithmetic = backend.techniques[technique](p)
        self.p, self.layout, self.probe = p, arithmetic.layout, Probe(backend.processor, p, arithmetic)
        self.radix, self.unradix = self.layout.radix, pow(self.layout.radix, -1, p)
        self.rng, self.pending = random.Random(p), []
        self.split = functools.cache(self.layout.split)
        self.join = functools.cache(lambda *limbs: self.layout.join(list(limbs)))

    def limbs(self, *parts):
        return [limb for part in parts for limb in self.split(part)]

    def wide(self, value):
        return self.limbs(value % self.radix, value // self.radix)

    def parts(self, limbs):
        n = self.layout.limbs
        return [self.join(*limbs[i : i + n]) for i in range(0, len(limbs), n)]

    def bias(self, bound):
        return self.layout.split(bound * self.p)

    def expect(self, judge, routine, *operands, aliases=(None, 0, 1)):
        self.pending.append((ProbeCall(routine, *operands, into=self.rng.choice(aliases)), judge))

    def run(self):
        pending, self.pending = self.pending, []
        results = self.probe.run([call for call, _ in pending])
        for (call, judge), result in zip(pending, results, strict=True):
            assert judge(*self.parts(result)), (
                f"{call.routine}, into operand {call.into}, of "
                f"{[[hex(part) for part in self.parts(operand)] for operand in call.operands]} "
                f"gave {[hex(part) for part in self.parts(result)]}"
            )
        return results

    def is_product(self, c, product, most):
        return 0 <= c <= most and (c - product * self.unradix) % self.p == 0

    def add(self, a, b):
        (x,), (y,) = self.parts(a), self.parts(b)
        self.expect(lambda c: c == x + y, "fp_add", a, b)

    def sub(self, a, b, bound):
        (x,), (y,) = self.parts(a), self.parts(b)
        self.expect(lambda c: c == x - y + bound * self.p, "fp_sub", a, b, self.bias(bound))

    def mul(self, a, b=None):
        product = self.parts(a)[0] * self.parts(b or a)[0]
        most = (product - 1) // self.radix + self.p
        call = ("fp_mul", a, b) if b else ("fp_sqr", a)
        self.expect(lambda c: self.is_product(c, product, most), *call, aliases=(None, *range(len(call) - 1)))

    def mul2(self, bound, a, b=None):
        (a0, a1), (b0, b1) = self.parts(a), self.parts(b or a)
        most = (3 if b else 2) * self.p
        call = ("fp2_mul", a, b) if b else ("fp2_sqr", a)

        def judge(re, im):
            return self.is_product(re, a0 * b0 - a1 * b1, most) and self.is_product(
                im, a0 * b1 + a1 * b0, most
            )

        self.expect(judge, *call, self.bias(bound), aliases=(None, *range(len(call) - 1)))


def sums(f):
    for first, second in ((1, 1), (125, 125), (249, 1), (1, 249)):
        for a, b in pairs(f.layout, f.p, first, second, f.rng):
            f.add(f.limbs(a), f.limbs(b))
            f.sub(f.limbs(a), f.limbs(b), second)
    for a in map(f.limbs, values(f.layout, f.p, 125, f.rng)):
        f.add(a, a)
        f.sub(a, a, 125)
        f.add(a, f.limbs(1))
    for difference in values(f.layout, f.p, 1, f.rng):  # where the result is what has the pattern
        f.sub(f.limbs(0), f.limbs(f.p - difference), 1)


def products(f):
    for first, second in ((1, 1), (31, 32), (LIMIT, 4), (4, LIMIT)):
        for a, b in pairs(f.layout, f.p, first, second, f.rng):
            f.mul(f.limbs(a), f.limbs(b))
    for a in map(f.limbs, values(f.layout, f.p, 31, f.rng) + values(f.layout, f.p, 1, f.rng)):
        f.mul(a)
        f.mul(a, a)
    for wanted in values(f.layout, f.p, 1, f.rng):
        a = f.rng.randrange(1, f.p)
        f.mul(f.limbs(a), f.limbs(wanted * f.radix * pow(a, -1, f.p) % f.p))


def extension_products(f):
    for first, second in ((1, 1), (15, 16), (LIMIT, 1), (1, LIMIT)):
        chosen = pairs(f.layout, f.p, first, second, f.rng)
        for (a0, b0), (a1, b1) in zip(chosen, f.rng.sample(chosen, len(chosen)), strict=True):
            f.mul2(first, f.limbs(a0, a1), f.limbs(b0, b1))
        for corner in range(16):
            a0, a1, b0, b1 = (f.p * (corner >> i & 1) for i in range(4))
            f.mul2(first, f.limbs(first * a0, first * a1), f.limbs(second * b0, second * b1))
    for bound in (1, 15):
        for a in pairs(f.layout, f.p, bound, bound, f.rng):
            f.mul2(bound, f.limbs(*a))
            f.mul2(bound, *[f.limbs(*a)] * 2)


def wide_routines(f):
    n, radix = f.layout.limbs, f.radix

    def check(routine, expected, *operands, aliases=(None,)):
        if routine in f.probe.routines:
            f.expect(lambda low, high=0: low + high * radix == expected, routine, *operands, aliases=aliases)

    single = patterns(f.layout, n) + [ragged(f.layout, n, f.rng) for _ in range(100)]
    double = patterns(f.layout, 2 * n) + [ragged(f.layout, 2 * n, f.rng) for _ in range(100)]
    for a in single:
        for b in (a, radix - 1, f.rng.choice(single)):
            check("wide_mul", a * b, f.limbs(a), f.limbs(b))
    for a in double:
        for b in (1, a, radix**2 - 1, f.rng.choice(double)):
            check("wide_sub", (a - b) % radix**2, f.wide(a), f.wide(b), aliases=(None, 0, 1))
    # These have a pattern for their quotient and their result.
    double += [(f.rng.choice(single) * radix - q * f.p) % radix**2 for q in single]
    inverse = pow(-f.p, -1, radix)
    for a in double:
        check("wide_reduce", (a + a * inverse % radix * f.p) // radix % radix, f.wide(a))


def chains(f):
    """Sums feed sums and then products as they are, with whatever they leave in the limbs' spare bits."""
    starts = [f.limbs(v) for v in values(f.layout, f.p, 1, f.rng)]
    level, bound = starts, 1
    while True:
        other = min(LIMIT // bound, bound)
        for a in level:
            b = f.rng.choice(level if other == bound else starts)
            f.mul(a, b)
            f.mul(b, a)
            f.mul2(bound, a + f.rng.choice(level), b + b)
            f.mul2(bound if other == bound else 1, b + b, f.rng.choice(level) + a)
            if other == bound:
                f.mul(a)
                f.mul2(bound, a + b)
        made = f.run()
        for product in made[:: len(made) // 20]:  # and products feed sums
            f.sub(product[: f.layout.limbs], product[-f.layout.limbs :], 3)
        if 2 * bound > LIMIT:
            f.run()
            return
        for i, a in enumerate(level):
            b = f.rng.choice((a, f.rng.choice(level)))
            f.sub(a, b, bound) if i % 3 == 0 or f.rng.random() < 0.2 else f.add(a, b)
        level, bound = f.run()[-len(level) :], 2 * bound


def keccak(f):
    """SHAKE256 of a message that fills most of a block, and the two blocks that it squeezes."""
    if KECCAK not in f.probe.routines:
        return
    size = f.layout.word // 8
    messages = [b"", bytes(134), b"\xff" * 134, *(f.rng.randbytes(n) for n in (1, 64, 134))]
    blocks = [((message + b"\x1f").ljust(135, b"\0") + b"\x80").ljust(200, b"\0") for message in messages]
    states = [
        [int.from_bytes(block[i : i + size], "little") for i in range(0, 200, size)] for block in blocks
    ]
    for squeezed in (136, 272):
        states = f.probe.run([ProbeCall(KECCAK, state) for state in states])
        for message, state in zip(messages, states, strict=True):
            output = b"".join(word.to_bytes(size, "little") for word in state)
            assert output[:136] == hashlib.shake_256(message).digest(squeezed)[-136:]


def addresses(f):
    """No operand changes the address of an instruction, a load or a store."""
    by_routine = {}
    for call, _ in f.pending:
        if call.into is None and len(set(map(id, call.operands))) == len(call.operands):
            by_routine.setdefault(call.routine, []).append(call)
    calls = [call for some in by_routine.values() for call in (some[0], *f.rng.sample(some, 2))]
    digests = {
        (call.routine, period.digest)
        for call, period in zip(calls, f.probe.periods(calls, data=True), strict=True)
    }
    assert sorted(routine for routine, _ in digests) == sorted(by_routine)


@pytest.mark.parametrize("case", list(techniques()))
def test_routines_match_integers(case):
    field = Field(*case)
    for family in (sums, products, extension_products, wide_routines):
        family(field)
    if field.probe.machine.emulated:
        addresses(field)
    field.run()
    chains(field)
    keccak(field)
