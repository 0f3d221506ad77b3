"""The kernels' C, read back and run on a field that holds it to every range of field.h."""

import random
import re

import pytest
from support.formulas import P, R, crossed, expected, long_sum, two_flags

from litesike.kernels.field import Fp2, Residues
from litesike.kernels.field.signature import Signature, kernels_in, layout
from litesike.schemes import curves
from litesike.schemes.sike import conversions
from litesike.software.lowering.calls import HEADROOM, LIMIT
from litesike.software.lowering.straight import straighten

R_INVERSE = pow(R, -1, P)


def shuffled_parts(x: Fp2, y: Fp2) -> tuple[Fp2, Fp2]:
    mixed = Fp2(x.im, y.re) * Fp2(y.im + x.re, y.im + x.re)
    return Fp2(mixed.im, mixed.re), mixed.square()


def large_factors(x: Fp2) -> Fp2:
    large = x.twice().twice()
    return large * large.twice() + large.square()


class Checked:
    """A product comes back as large as field.h allows."""

    def __init__(self, memory, aliases):
        self.memory, self.aliases = memory, aliases

    def places(self, text):
        """That of an element or an integer, or the two of an fp2."""
        pair, name, number, part = re.fullmatch(r"(\(fp2 \*\))?&?(\w+)(?:\[(\d+)\])?(\.\w+)?", text).groups()
        first = 2 * int(number) + (part == ".im") if part else int(number or 0)
        return [(self.aliases.get(name, name), first + i) for i in range(2 if pair else 1)]

    def read(self, text):
        if text.isdigit():
            return int(text)
        if constant := re.fullmatch(r"&?(bias|element_|integer_)(\w+)", text):
            kind, digits = constant.groups()
            number = int(digits, 10 if kind == "bias" else 16)
            return {"bias": number * P, "element_": number * R % P, "integer_": number}[kind]
        values = tuple(self.memory[place] for place in self.places(text))
        return values if len(values) == 2 else values[0]

    def write(self, text, value):
        self.memory.update(
            zip(self.places(text), value if isinstance(value, tuple) else [value], strict=True)
        )

    def run(self, body):
        lines = iter(body)
        for line in lines:
            line = re.sub(r"\(\*\(integer \*\)&(.*?)\)", r"\1", line)
            if loop := re.fullmatch(r"for \(unsigned (\w+) = (\d+), \w+ = (\d+);.*", line):
                inside = list(iter(lines.__next__, "}"))
                for done in range(int(loop[3])):
                    self.write(loop[1], int(loop[2]) + done)
                    self.run(inside)
            elif copy := re.fullmatch(r"(\S+) = (\S+);", line):
                self.write(copy[1], self.read(copy[2]))
            elif call := re.fullmatch(r"(\w+)\((.*)\);", line):
                arguments, count = call[2].split(", "), 1 + (call[1] == "fp_swap")
                results = getattr(self, call[1])(*map(self.read, arguments[count:]))
                for place, value in zip(arguments, results if count == 2 else [results], strict=False):
                    self.write(place, value)
            else:
                assert re.fullmatch(r"\w+ \w+\[\d+\];", line)

    def fp_add(self, a, b):
        assert a + b <= LIMIT * P
        return a + b

    def fp_sub(self, a, b, bias):
        assert b <= bias and a + bias <= LIMIT * P
        return a - b + bias

    def fp_mul(self, a, b):
        assert a * b <= HEADROOM * P * P
        return a * b * R_INVERSE % P + P

    def fp_sqr(self, a):
        return self.fp_mul(a, a)

    def fp2_mul(self, a, b, bias, spare=2 * P):
        assert max(a) <= bias and bias * max(b) <= LIMIT * P * P
        parts = a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]
        return tuple(part * R_INVERSE % P + spare for part in parts)

    def fp2_sqr(self, a, bias):
        assert bias * bias <= LIMIT * P * P
        return self.fp2_mul(a, a, bias, P)

    def fp_decode(self, x):
        return x * R % P + P

    def fp_encode(self, a):
        return a * R_INVERSE % P

    def fp_is_zero(self, a):
        return a % P == 0

    def integer_is_canonical(self, x):
        return x < P

    def integer_bit(self, x, index):
        return x >> index & 1

    def fp_swap(self, a, b, mask):
        return (b, a) if mask else (a, b)


def operand(rng, stored):
    if stored is None:
        return rng.choice([0, P - 1, P, rng.getrandbits(140)])
    return rng.choice([0, stored.bound * P, stored.bound * P - rng.randrange(P), rng.randrange(P)])


FORMULAS = [*kernels_in(curves, conversions), crossed, long_sum, two_flags, shuffled_parts, large_factors]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("in_place", [False, True])
def test_straight_code_agrees_with_its_formula_and_keeps_its_ranges(formula, in_place):
    signature, rng = Signature.of(formula), random.Random(6)
    body, count = straighten(formula, Residues(P)).body, len(signature.outputs)
    kinds = {f"a{number}": kind for number, kind in enumerate(signature.arguments)}
    outputs, inputs = list(kinds)[:count], list(kinds)[count:]
    aliases = {outputs[output]: inputs[twin] for output, twin in signature.feedback.items() if in_place}

    for _ in range(4 if "}" in body else 30):
        values = [[operand(rng, stored) for stored in layout(kinds[name])] for name in inputs]
        machine = Checked({("field_zero", 0): 0, ("field_one", 0): R % P, ("index0", 0): 0}, aliases)
        for name, given in zip(inputs, values, strict=True):
            machine.memory.update({(name, at): value for at, value in enumerate(given)})
        machine.run(body)
        found = [
            (machine.read(f"{name}[{at}]"), stored)
            for name in outputs
            for at, stored in enumerate(layout(kinds[name]))
        ]
        wanted = expected(formula, list(signature.inputs.values()), values)
        assert [value % P if stored else value for value, stored in found] == wanted
        assert all(0 <= value <= stored.bound * P for value, stored in found if stored)


@pytest.mark.parametrize("formula", [curves.double, curves.triple, curves.evaluate3, curves.evaluate4])
def test_the_main_formulas_neither_reduce_nor_copy(formula):
    assert set(straighten(formula, Residues(P)).routines) == {"fp_add", "fp_sub", "fp2_mul", "fp2_sqr"}
