"""Costs against the simulator's counters, a board's port, and a kernel's operands."""

import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from Crypto.Util.number import getPrime
from support.soc import on_pty

from litesike.api import Bit, Fp, Fp2, Integer, LiteSikeError, Prime
from litesike.gateware.fp_alu import isa
from litesike.kernels import compiler

F = Prime(5 * 2**248 - 1)


@F.kernel
def step(x: Fp, k: Integer) -> Fp:
    plus, minus = x + 1, x - 1
    return k.bit().select(plus.square() * minus, plus * x)


def product_of_sum(x: Fp2, y: Fp2) -> Fp2:
    return (x + y) * y


def test_operations_are_counted():
    cost = step.cost()
    assert (cost.products, cost.squarings, cost.sums, cost.instructions, cost.calls) == (3, 1, 3, 8, 1)

    def power(x: Fp) -> Fp:
        return x ** (3 << 100)

    cost = F.kernel(power).cost()
    assert (cost.products, cost.squarings, cost.calls) == (102, 101, 3)
    assert cost.bound <= cost.period == cost.latency < cost.bound + 100


@pytest.mark.parametrize("board, sums, instructions", [("arty-a7-100", 2, 2), ("ulx3s-85", 7, 10)])
def test_an_instruction_on_pairs_counts_its_work_in_fp(board, sums, instructions):
    cost = F.kernel(product_of_sum).cost(board)
    assert (cost.products, cost.sums, cost.instructions) == (3, sums, instructions)


def holds_to_its_cost(engine, board):
    cost = step.cost(board)
    once, few, many = (engine.call(step, 5, 0b1101, times=times) for times in (1, 8, 20))
    assert once == (144, cost.latency)
    assert many.cycles - few.cycles == 12 * cost.period >= 12 * cost.bound > 9 * cost.period
    assert many == F.model(board).call(step, 5, 0b1101, times=20)


def test_costs_are_the_simulators(engine):
    holds_to_its_cost(engine(F, simulated=True), None)


def test_a_board_is_asked_for_its_build():
    with on_pty("--board", "arty-a7-35") as board:
        with pytest.raises(
            LiteSikeError, match=f"does not fit .* of {board.port}; it needs the build .* --fit"
        ):
            Prime(getPrime(600)).board(board.port)
        with F.board(board.port) as engine:
            holds_to_its_cost(engine, "arty-a7-35")


def test_costs_need_no_toolchain(tmp_path):
    program = """
import subprocess, sys
sys.modules["ortools"] = subprocess.Popen = None
from litesike.api import Fp2, Prime
F = Prime(2**127 - 1)
@F.kernel
def divide(a: Fp2, b: Fp2) -> Fp2:
    return a / b
divide.chart("divide.svg", "arty-a7-35", "SIKEp434")
assert F.model().call(divide, (0, 6), (0, 3)) == ((2, 0), divide.cost().latency)
assert "kernel_divide" in F.header()
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"PATH": ""}, check=True)
    assert "divide, a part run 127 times" in (tmp_path / "divide.svg").read_text()


def test_the_model_shows_a_miscompilation(monkeypatch):
    def difference(a: Fp, b: Fp) -> Fp:
        return a - b

    def spoilt(a: Fp, b: Fp) -> Fp:
        return a - b

    def with_a_sum(node, slots, encode=compiler._encode):
        return isa.INSTRUCTION.pack(**isa.INSTRUCTION.unpack(encode(node, slots)) | {"op": isa.Op.ADD.code})

    G = Prime(431)
    assert G.model().call(G.kernel(difference), 5, 3).value == 2
    monkeypatch.setattr(compiler, "_encode", with_a_sum)
    assert G.model().call(G.kernel(spoilt), 5, 3).value != 2 == G.kernel(spoilt)(5, 3)


class Point(NamedTuple):
    x: Fp2
    z: Fp


@F.kernel
def echo(point: Point, k: Integer, flag: Bit = False) -> tuple[Point, Integer, Bit]:
    return point, k, flag


def test_values_go_in_and_come_out_plain():
    result = echo([F(1, 2), F(3)], flag=1, k=2**250)
    assert result == (((1, 2), 3), 2**250, True)
    assert [type(value) for value in (result[0], result[0].x, result[2])] == [Point, tuple, bool]
    assert F.model().call(echo, (7, 3), k=4).value == (((7, 0), 3), 4, False)


@pytest.mark.parametrize(
    "operands, message",
    [
        ([((1, 2), 3)], r"echo\(point, k, flag\): missing .* 'k'"),
        ([((1, 2), 3), 4, 0, 0], "too many"),
        ([5, 4], r"point must be a tuple \(x, z\)"),
        ([((1, 2, 3), 3), 4], r"point.x must be a tuple \(re, im\)"),
        ([((1, 2), (3, 4)), 4], "point.z must be an int, not tuple"),
        ([((1, 2.0), 3), 4], "point.x.im must be an int, not float"),
        ([((F.p, 2), 3), 4], "point.x.re is an element, and must lie from 0 to p − 1"),
        ([((1, 2), -1), 4], "point.z is an element"),
        ([((1, 2), Prime(7)(1)), 4], "mixed fields: point.z"),
        ([((1, 2), 3), -4], "k is an Integer, and cannot be negative"),
        ([((1, 2), 3), 2**257], "k has more than the 257 bits"),
        ([((1, 2), 3), 4, 2], "flag is a Bit"),
    ],
)
def test_a_bad_operand_is_named(operands, message):
    with pytest.raises(LiteSikeError, match=message):
        F.model().call(echo, *operands)


def test_an_engine_takes_only_its_own_primes_kernels():
    with pytest.raises(LiteSikeError, match="step is a kernel of another prime"):
        Prime(7).model().call(step, 1, 1)
    with pytest.raises(LiteSikeError, match="is not a kernel"):
        F.model().call(holds_to_its_cost)
