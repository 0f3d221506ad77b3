"""Any formula as compiled C, against the integer model, on primes unlike SIKE's."""

import ctypes
import random

import pytest
from support.cases import slow
from support.formulas import Pair, random_formula

from litesike.api import Bit, Fp, Fp2, Integer, Integer2, LiteSikeError, Prime, for_bits, repeat
from litesike.kernels.field.fields import INDEX, setting
from litesike.kernels.field.signature import LEAVES, Signature, members, plain
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.lowering.calls import integer_bits
from litesike.software.lowering.kernels import integer_words
from litesike.toolchain import tools

PORTABLE = BACKENDS["portable"]


def constants(a: Fp, b: Fp) -> tuple[Fp, Fp, Fp, Fp, Integer]:
    return 7 - a, (a * -1000003).half() + 2**200, b**5 - 2 * a, 5, 300


def logic(a: Bit, b: Bit, x: Fp) -> tuple[Bit, Bit, Bit, Bit, Bit, Bit]:
    return b, a & b, a ^ ~b, a.select(x == 1, x.is_zero()), True, a


def encodings(x: Fp2, n: Integer) -> tuple[Integer2, tuple[Fp, Bit, Bit, Bit]]:
    return x.encode(), (n.decode(), n.is_canonical(), n.bit(5), n.bit())


def roots(a: Fp, b: Fp) -> tuple[Fp, tuple[Bit, Fp]]:
    return a / b, (b.is_square(), a.square().sqrt())


def quadratic(a: Fp2, b: Fp2) -> tuple[Fp2, Fp2]:
    return Fp2(b.im, a.re) * a + Fp2(3, 1), (a / b).conjugate() * b.square()


def quadratic_roots(a: Fp2) -> tuple[Fp2, Bit]:
    return a.square().sqrt(), a.is_square()


def rotation(a: Fp, b: Fp, c: Fp) -> tuple[Fp, Fp, Fp]:
    """Each of the state's values is read after the round has made the one that takes its place."""
    return repeat(4, lambda s: (s[2], s[0] + a, s[1]), repeat(0, lambda s: s[::-1], (a, b, c)))


def ladder(pair: Pair, k: Integer) -> Pair:
    """The loop reads an input whose slots the output may have."""
    return for_bits(k, 7, lambda s, bit: Pair(*bit.swap(s.low * pair.high, s.high + pair.low)), pair)


FORMULAS = [constants, logic, encodings, roots, quadratic, quadratic_roots, rotation, ladder]
for seed in range(12):
    FORMULAS.append(random_formula(seed))
    FORMULAS[-1].__name__ = f"random{seed}"


def leaves(kind):
    return [plain(kind)] if plain(kind) in LEAVES else [x for m in members(kind).values() for x in leaves(m)]


class Compiled:
    """All of FORMULAS for one prime, as a shared library."""

    def __init__(self, prime, technique, folder):
        self.p, self.field, arithmetic = prime.p, prime._residues, PORTABLE.arithmetic(prime.p, technique)
        for formula in FORMULAS:
            prime.kernel(formula)
        for name, text in unit.with_names(unit.kernel_sources(prime.library, arithmetic, "t"), "t").items():
            (folder / name).write_text(text)
        sources = sorted(folder.glob("*.c"))
        tools.run(tools.CC, *unit.C_FLAGS, "-O0", "-shared", "-fPIC", *sources, "-o", folder / "kernels.so")
        self.library, self.layout = ctypes.CDLL(folder / "kernels.so"), arithmetic.layout
        self.limb_bytes, self.integer_bytes = self.layout.word // 8, 4 * integer_words(self.p)
        self.size = self.layout.limbs * self.limb_bytes

    def slot(self, leaf, value, rng):
        """An element may have any multiple of p that its range allows, and an integer any junk above it."""
        if leaf is not Fp:
            return value.to_bytes(self.integer_bytes, "little").ljust(self.size, b"\xff")
        limbs = self.layout.split(value * self.layout.radix % self.p + rng.choice([0, 5]) * self.p)
        return b"".join(limb.to_bytes(self.limb_bytes, "little") for limb in limbs)

    def value(self, leaf, slot):
        if leaf is not Fp:
            return int.from_bytes(slot[: self.integer_bytes], "little")
        pieces = (slot[at : at + self.limb_bytes] for at in range(0, self.size, self.limb_bytes))
        held = self.layout.join([int.from_bytes(piece, "little") for piece in pieces])
        assert held <= 6 * self.p
        return held * pow(self.layout.radix, -1, self.p) % self.p

    def call(self, formula, given, index, in_place, rng):
        signature, values = Signature.of(formula), iter(given)
        count, memories = (
            len(signature.outputs),
            [ctypes.create_string_buffer(64 * self.size) for _ in range(4)],
        )
        places = list(zip(signature.arguments, signature.places, strict=True))
        for kind, (argument, offset) in places[count:]:
            data = b"".join(self.slot(leaf, next(values), rng) for leaf in leaves(kind))
            ctypes.memmove(ctypes.byref(memories[argument], offset * self.size), data, len(data))
        for output, twin in signature.feedback.items() if in_place else ():
            if not signature.grouped or signature.outputs == [*signature.inputs.values()]:
                memories[places[output][1][0]] = memories[places[count + twin][1][0]]
        getattr(self.library, f"t_once_{formula.__name__}")(*memories, index)
        return [
            self.value(leaf, memories[argument].raw[at * self.size :])
            for kind, (argument, offset) in places[:count]
            for at, leaf in enumerate(leaves(kind), offset)
        ]

    def on_integers(self, formula, given, index):
        with setting(INDEX, index):
            found = Signature.of(formula).run(formula, self.field, given, lambda leaf, n: leaf(self.field, n))
        return list(map(int, found))


@pytest.mark.parametrize(
    "p, nonresidue, technique",
    [
        (7, None, None),
        (2**64 - 2**32 + 1, 7, "c-redundant-32"),
        (2**255 - 19, 2, None),
        slow(5, 2, "c-redundant-32"),
        slow(2**61 - 1, 3 * 2**40, None),
        slow(5 * 2**248 - 1, None, "c-unrolled-32"),
        slow(2**521 - 1, None, None),
        slow(2**216 * 3**137 - 1, None, "c-comba-32"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_each_formula_agrees_with_the_integer_model_even_in_place(tmp_path, p, nonresidue, technique):
    code, rng = Compiled(Prime(p, nonresidue), technique, tmp_path), random.Random(p)

    def drawn(leaf):
        if leaf is Integer:
            return rng.choice([p, p - 1, 2 ** integer_bits(p) - 1, rng.getrandbits(integer_bits(p))])
        return rng.randrange(2) if leaf is Bit else rng.choice([0, 1, p - 1, *map(rng.randrange, [p] * 5)])

    for formula in FORMULAS:
        kinds = Signature.of(formula).inputs.values()
        for trial in range(6):
            given, index = [drawn(leaf) for kind in kinds for leaf in leaves(kind)], rng.randrange(8)
            found = code.call(formula, given, index, trial % 2, rng)
            assert found == code.on_integers(formula, given, index), (formula.__name__, given, trial)


def test_a_technique_for_sikes_primes_names_the_one_that_takes_any():
    with pytest.raises(
        LiteSikeError, match="karatsuba takes only primes like SIKE's; c-redundant-32 takes any"
    ):
        BACKENDS["cortex-m4"].arithmetic(2**255 - 19, "karatsuba")
