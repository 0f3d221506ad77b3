"""The formulas against the mathematics, and the compiler against the formulas."""

import itertools
import random

import pytest
from support.formulas import (
    PAIRED,
    SHAPE,
    P,
    R,
    compiled,
    crossed,
    expected,
    long_sum,
    random_in_fp2,
    two_flags,
)

from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu import isa
from litesike.gateware.fp_alu.isa import Timing
from litesike.gateware.fp_alu.model import Machine
from litesike.kernels.field import Fp, Fp2, Residues
from litesike.kernels.field.signature import kernels_in, layout, plain
from litesike.schemes import curves
from litesike.schemes.sike import conversions, model
from litesike.schemes.sike.params import SETS, parameter_set
from litesike.schemes.sike.strategy import optimal_strategy, stack_depth

TIMING = Timing(lanes=2, steps=7, drain=17, tracked=8)


def stored_value(rng, stored):
    """Mostly the very ends of the stated range, and often a zero in disguise."""
    if stored is None:
        return rng.choice([0, P - 1, P, 2**140 - 1, rng.getrandbits(140)])
    top = stored.bound * P
    return rng.choice([top, -top, top - 1, 1 - top, 0, rng.randrange(top - P, top), rng.randrange(-top, top)])


@pytest.mark.parametrize("formula", [*kernels_in(curves, conversions), crossed, long_sum, two_flags])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("shape", [SHAPE, PAIRED], ids=["singly", "in pairs"])
def test_a_compiled_kernel_agrees_with_its_formula_and_keeps_its_ranges(formula, in_place, shape):
    check(formula, in_place, shape, 30)


@pytest.mark.parametrize("in_place", [False, True])
def test_pairs_that_cannot_be_neighbours_still_give_the_right_answer(in_place):
    for seed in range(60):
        check(random_in_fp2(seed), in_place, PAIRED, 3)


def check(formula, in_place, shape, tries):
    assert 2 ** (P.bit_length() + isa.RADIX_HEADROOM) == R
    kernel, rng = compiled(formula, TIMING, shape=shape), random.Random(3)
    outputs, kinds = kernel.signature.outputs, list(kernel.signature.inputs.values())
    sources = [100 + 20 * i for i in range(len(kinds))]
    spare = dict(zip(sources, kinds, strict=True)) if in_place else {}
    targets = []
    for i, kind in enumerate(outputs):
        targets.append(next((at for at, k in spare.items() if plain(k) is plain(kind)), 20 + 20 * i))
        spare.pop(targets[-1], None)

    machine = Machine(shape, shape.steps(P))
    machine.modulus = P
    machine.slots[: len(kernel.pool)] = kernel.pool
    for _ in range(tries if len(kernel.calls) == 1 else 6):
        inputs = [[stored_value(rng, stored) for stored in layout(kind)] for kind in kinds]
        for at, values in zip(sources, inputs, strict=True):
            machine.slots[at : at + len(values)] = values
        for part, times, start in kernel.repeated(1):
            for index in range(start, start + times):
                machine.call(kernel.parts[part].words, targets + sources, index=index)
        found = [
            (machine.slots[at + i], stored)
            for at, kind in zip(targets, outputs, strict=True)
            for i, stored in enumerate(layout(kind))
        ]
        assert [value % P if stored else value for value, stored in found] == expected(formula, kinds, inputs)
        assert all(abs(value) <= stored.bound * P for value, stored in found if stored)


@pytest.mark.parametrize(
    "formula, multiplications, squarings",
    [(curves.double, 4, 2), (curves.triple, 7, 5), (curves.evaluate3, 4, 2), (curves.evaluate4, 6, 2)],
)
def test_the_main_formulas_cost_what_the_specification_says(formula, multiplications, squarings):
    assert compiled(formula, TIMING).products == 3 * multiplications + 2 * squarings


def test_an_engine_with_pairs_takes_one_instruction_for_each_step_in_fp2():
    def formula(x: Fp2, y: Fp2) -> Fp2:
        return (x + y) * (x - y).square()

    (part,) = compiled(formula, TIMING, shape=PAIRED).parts
    assert sorted(node.op.name for node in part.order) == ["ADD2", "MUL2", "SQR2", "SUB2"]


def test_a_branch_on_a_value_is_refused():
    def branching(x: Fp) -> Fp:
        return x if x.is_zero() else -x

    with pytest.raises(TypeError, match="cannot branch"):
        compiled(branching, TIMING)


def walked(strategy):
    """(multiplications, evaluations, deepest stack), from the true order of every point."""
    splits, orders, multiplied, evaluated, deepest = iter(strategy), [len(strategy) + 1], 0, 0, 1
    while orders:
        while orders[-1] > 1:
            times = next(splits)
            multiplied += times
            orders.append(orders[-1] - times)
        deepest = max(deepest, len(orders))
        assert orders.pop() == 1
        orders = [order - 1 for order in orders]
        evaluated += len(orders)
    return multiplied, evaluated, deepest


def every_strategy(leaves):
    if leaves == 1:
        return [()]
    return [
        (m, *a, *b) for m in range(1, leaves) for a in every_strategy(leaves - m) for b in every_strategy(m)
    ]


@pytest.mark.parametrize("multiply, evaluate", [(1, 1), (3, 2), (1, 5), (7, 1)])
def test_no_strategy_beats_the_optimal_one(multiply, evaluate):
    def cost(strategy):
        multiplied, evaluated, deepest = walked(strategy)
        assert deepest == stack_depth(strategy)
        return multiplied * multiply + evaluated * evaluate

    assert cost(optimal_strategy(9, multiply, evaluate)) == min(map(cost, every_strategy(9)))


@pytest.mark.parametrize("params", SETS.values(), ids=SETS)
def test_the_public_bases_pass_validation_only_on_the_3_side(params):
    def encoded(basis):
        return b"".join(part.to_bytes(params.fp_bytes, "little") for x in basis for part in x)

    assert pow(3, params.p - 1, params.p) == 1
    assert model.validate(params, encoded(params.basis3))
    assert not model.validate(params, encoded(params.basis2))


def test_the_square_check_tells_squares_from_others():
    field, rng = Residues(P), random.Random(4)
    assert P % 4 == 3

    def element():
        return Fp2(Fp(field, rng.randrange(P)), Fp(field, rng.randrange(P)))

    def failures(x):
        return conversions.check_square(x.re.zero(), x).encode().value

    other = next(x for x in iter(element, None) if pow(x.norm().value, P // 2, P) == P - 1)
    c = element()
    for plus, minus in itertools.product((0, 1), repeat=2):
        # A + 2 = 4 s / (s - t) and A - 2 = 4 t / (s - t) keep the classes of s and t if s - t is a square.
        pairs = (
            [element().square() * (other if odd else c.one()) for odd in (plus, minus)] for _ in range(99)
        )
        s, t = next((s, t) for s, t in pairs if failures(s - t) == 0)
        classes = conversions.square_classes(curves.Curve(s * c, (s - t) * c))
        assert [failures(x) for x in classes] == [plus, minus]


def test_set_names():
    assert parameter_set(" p503-R1 ") is SETS["SIKEp503-r1"]
    with pytest.raises(LiteSikeError, match="SIKEp434, SIKEp503"):
        parameter_set("p435")
