"""Which instruction a signal of the engine holds, in a given cycle."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from ..drivers.subject import Subject
from ..gateware.fp_alu.isa import Op

_OPS = {op.code: op for op in Op}


def _delay(signal: str, subject: Subject) -> int:
    """Cycles from an instruction's issue until it reaches `signal`. See gateware/fp_alu/multiplier.py."""
    shape = subject.hardware.shape
    read, lag = 3 - shape.ports, shape.quotient_cycles
    loaded, written = read + shape.relayed + 1, subject.tail - 1
    for pattern, delay in (
        (r"slots_dat_r", read),
        (r"_products_", written - 2 * shape.deep),
        (r"lanes\d*_final", written - 1 - 2 * shape.deep),
        (r"lanes\d*_held", written - 1 - 2 * shape.deep - lag),
        (r"lanes\d*_(reduction|digits)", loaded + 2 * lag - 2),
        (r"lanes\d*_(rows|carry)", loaded + lag),
        (r"lanes\d*_low", loaded + lag - 1),
        (r"lanes\d*_product", loaded + 2),
        (r"lanes\d*_tiles_tile", loaded + 1),
        (r"lanes\d*_", loaded),
    ):
        if re.search(pattern, signal):
            return delay
    return read + 1  # the adder


def responsible(control: NDArray[np.void], signal: str, subject: Subject) -> str | None:
    """For the last cycle of `control`. None for a signal that is not the datapath's."""
    if "engine_datapath" not in signal:
        return None
    issued, now = np.isin(control["op"], list(_OPS)), len(control) - 1
    cycles = np.arange(len(control))
    products = control["op"] == Op.MUL.code
    if "slots_dat_w" in signal:
        writes = cycles + np.where(products, subject.tail, subject.hardware.shape.timing(1).add_latency) - 1
        order = np.where(issued & (writes <= now), writes, -1)
    else:
        fits = issued & (cycles <= now - _delay(signal, subject))
        if lane := re.search(r"lanes(\d*)_", signal):
            fits &= products & (control["lane"] == 1 << int(lane[1] or 0))
        elif "slots" not in signal:
            fits &= products == ("_products_" in signal)
        order = np.where(fits, cycles, -1)
    if order.max() < 0:
        return None

    at = int(order.argmax())
    found = control[at]
    op, tag = _OPS[int(found["op"])], int(found["tag"])
    text = f"{op.name} {', '.join(f'slot {found[name]}' for name in op.operands)}"
    if not 0 < tag <= len(subject.kernels):
        return f"{text} (in the kernel with tag {tag})"
    kernel = subject.kernels[tag - 1]
    before = issued[:at] & (control["tag"][:at] == tag) & (control["queue"][:at] == found["queue"])
    if len(kernel.calls) > 1:
        return f"{text} (in {kernel.name})"
    call, place = divmod(int(before.sum()), kernel.instructions)
    return f"{text} (number {place + 1} of {kernel.instructions} in {kernel.name}, step {call + 1})"
