"""The sequencer's rules for one queue, which the clock, the bounds and the solver all follow.

An instruction issues once its operands are ready and the issue port is free. A product also needs a lane for
its first turn, and the product before it must have had its last. A sum must not meet a product's result at
the adder.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...gateware.fp_alu.isa import Timing
from ..ir.trace import Node


def latency(node: Node, timing: Timing) -> int:
    """Cycles until what it computes can be used, if none of its turns has to wait for a lane."""
    return last_turn(node, timing) + timing.mul_latency if node.turns else timing.add_latency


def last_turn(node: Node, timing: Timing) -> int:
    """The fewest cycles from a product's issue to its last turn."""
    rounds, beside = divmod(node.turns - 1, timing.lanes)
    return rounds * timing.steps + beside


def gap(earlier: Node, later: Node, timing: Timing) -> int:
    """The fewest cycles between two instructions that must keep their order."""
    return latency(earlier, timing) if earlier in (*later.makers, later.test) else timing.interval


def write_delay(timing: Timing) -> int:
    """From a turn to the one cycle in which no sum can issue, since both would reach the adder together."""
    return timing.mul_latency - timing.add_latency


def occupancy(nodes: Sequence[Node], timing: Timing) -> float:
    """Cycles of the busier of the lanes and the issue port: their cost where other calls fill their gaps."""
    in_lanes = sum(node.turns for node in nodes) * timing.steps / timing.lanes
    starting = sum(node.turns - 1 + timing.interval for node in nodes if node.turns)
    return max(in_lanes, starting, len(nodes) * timing.interval)
