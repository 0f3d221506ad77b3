"""Which instruction a signal of the engine holds, in a given cycle."""

from __future__ import annotations

import os
import re
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from ..drivers.subject import Subject
from ..gateware.fp_alu.isa import Op, Timing
from ..kernels.c.prototypes import tag_of
from ..kernels.routine import Routine

_OPS = {op.code: op for op in Op}
_PRODUCTS = [op.code for op in Op if op.turns]
# The cycles by which each of the adder's registers comes before the result.
_ADDER_STAGES = {
    "slots_dat_w|adder_(result|words)": 0,
    "adder_(waiting|ahead|passes)": 1,
    "adder_": 2,
    "_[xy]$": 3,
}


def _delay(signal: str, subject: Subject) -> int:
    """Cycles from a product's turn until it reaches `signal`. gateware/fp_alu/lane.py has the stages."""
    shape, final = subject.hardware.shape, subject.tail - _ADDER_STAGES["_[xy]$"] - 1
    steps, loaded = subject.tail - shape.timing(1).drain, 4 + shape.pairs
    reduced = loaded - 3 + shape.lane_cycles
    multiplied = reduced - shape.quotient_cycles
    stages = {
        "products_final": final,
        "products_kept": final,
        "products_whole": final - 1,
        "products_": final - 1 - shape.pairs,
        "factors_limb": loaded + 1,
        "factors_": loaded - 1,
        "held|carry": multiplied + steps,
        "retired": reduced + 1,
        "reduce_column": reduced,
        "reduce_": multiplied + 2 + shape.lookup_cycles,
        "row|guards|over|part$|quotient": multiplied + 1,
        "multiply_column": multiplied,
        "multiply_": loaded + 4,
        "tiles_tile": loaded + 3,
        "tiles_": loaded + 2,
        "digit|raised": loaded + 1,
    }
    return next((delay for pattern, delay in stages.items() if re.search(pattern, signal)), loaded)


def _arrivals(control: NDArray[np.void], signal: str, subject: Subject) -> NDArray[np.int64]:
    """For each cycle's instruction or turn: when it reaches `signal`, or -1 if it never does."""
    cycles, turns = np.arange(len(control)), control["lane"] != 0
    if "_multiplier_" in signal:
        if lane := re.search(r"lanes(\d*)_", signal):
            turns = control["lane"] == 1 << int(lane[1] or 0)
        return np.where(turns, cycles + _delay(signal, subject), -1)
    issued = np.isin(control["op"], list(_OPS))
    if "slots_dat_r" in signal:
        return np.where(issued, cycles + 2, -1)
    early = next((n for pattern, n in _ADDER_STAGES.items() if re.search(pattern, signal)), 3)
    paired = np.isin(control["op"], [op.code for op in Op if op.paired])
    sums = np.where(
        issued & ~np.isin(control["op"], _PRODUCTS), cycles + Timing.add_latency - paired - early, -1
    )
    return np.maximum(sums, np.where(turns, cycles + subject.tail - early, -1))


def responsible(control: NDArray[np.void], signal: str, subject: Subject) -> str | None:
    """For the last cycle of `control`. None for a signal that is not the datapath's."""
    if "engine_datapath" not in signal:
        return None
    arrivals, issued = _arrivals(control, signal, subject), np.isin(control["op"], list(_OPS))
    order = np.where(arrivals < len(control), arrivals, -1)
    if order.max() < 0:
        return None

    at = int(order.argmax())
    if control["lane"][at] and ("_multiplier_" in signal or not issued[at]):  # a later turn, perhaps
        at = int(np.flatnonzero(np.isin(control["op"][: at + 1], _PRODUCTS)).max(initial=0))
    if not issued[at]:
        return None
    found = control[at]
    op, tag = _OPS[int(found["op"])], int(found["tag"])
    text = f"{op.name} {', '.join(f'slot {found[name]}' for name in op.operands)}"
    alike = (
        issued[: at + 1] & (control["tag"][: at + 1] == tag) & (control["queue"][: at + 1] == found["queue"])
    )
    codes = control["op"][: at + 1][alike].tolist()
    for library in (subject.kernels, *subject.others):
        for number, kernel in enumerate(library, 1):
            if tag_of(number) == tag and (place := _place_in(kernel, codes)):
                return f"{text} ({place})"
    return f"{text} (in the kernel with tag {tag})"


def _place_in(kernel: Routine, codes: list[int]) -> str | None:
    """Of the last of these instructions, if they are runs of `kernel`."""
    once = [node for part, times, _ in kernel.calls for node in kernel.parts[part].order * times]
    if any(node.op is not _OPS[code] for node, code in zip(cycle(once), codes)):
        return None
    run, place = divmod(len(codes) - 1, len(once))
    line = os.path.basename(once[place].line)
    return f"number {place + 1} of {len(once)} in {kernel.name}, step {run + 1}, at {line}"
