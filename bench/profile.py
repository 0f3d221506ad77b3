"""Turns the console's `profile` answer into cycles by kernel, by phase and by what the engine waits for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..gateware.fp_alu import Shape, isa
from ..gateware.fp_alu.shape import LIMBS
from ..kernels.primes import scaled, trailing_zeros
from ..kernels.routine import Routine
from ..schemes.scheme import Counters


def interpret(read: Counters, routines: Sequence[Routine], ratio: float = 1) -> dict[str, Any]:
    """The `profile` object of `bench --json`. It covers the operations that the headline counts.

    Its cycles are the system's, of which the engine has `ratio` each. Only `steps` is in the engine's.
    """

    def add(parts: Iterable[Mapping[str, Any]]) -> dict[str, int]:
        listed = list(parts)
        return _with_sum({op: sum(part[op] for part in listed) for op in read.steps})

    p, shape = routines[0].modulus.residues.p, routines[0].modulus.shape
    reply, kernels = read.reply, dict[str, dict[str, Any]]()
    for tag, kernel in enumerate(routines, 1):
        counters = {op: reply.get(f"{step}_tag{tag}", "0 0").split() for op, step in read.steps.items()}
        products = sum(int(count) for _, count in counters.values())
        spent = _with_sum({op: int(cycles) for op, (cycles, _) in counters.items()})
        if spent["cycles"]:
            shared = tag == (1 << isa.TAG_BITS) - 1 < len(routines)  # by every kernel from here on
            kernels["the rest" if shared else kernel.name] = {
                **spent,
                "products": products,
                "runs": products // kernel.products if kernel.products and not shared else None,
                "phase": next(name for name, starts in read.phases.items() if kernel.name.startswith(starts)),
            }

    dma = _with_sum({op: reply.number(f"{step}_transfers") for op, step in read.steps.items()})
    working = add([*kernels.values(), dma])
    cpu = _with_sum({op: reply.number(step) - working[op] for op, step in read.steps.items()})
    products, steps = sum(kernel["products"] for kernel in kernels.values()), shape.steps(scaled(p, shape.z))
    lane_limit = math.ceil(products * steps / shape.lanes / ratio)
    return {
        "kernels": kernels,
        "phases": {phase: add(k for k in kernels.values() if k["phase"] == phase) for phase in read.phases},
        "waits": {"dma": dma, "cpu": cpu},
        "products": products,
        "steps": steps,
        "lanes": shape.lanes,
        "dsps": shape.dsps,
        "multipliers_busy": lane_limit / (working["cycles"] + cpu["cycles"]),
        "lane_limit": lane_limit,
        "dsp_limit": math.ceil(products * _tiles(p, shape) / shape.dsps / ratio),
    }


def _with_sum(cycles: dict[str, int]) -> dict[str, int]:
    return {**cycles, "cycles": sum(cycles.values())}


def _tiles(p: int, shape: Shape) -> int:
    """The fewest DSP multiplications in a schoolbook product at this prime, either way round."""
    bits, upper = p.bit_length(), ((p + 1) >> trailing_zeros(p + 1)).bit_length()
    cuts = ((limb, shape.tile + 1 - limb) for limb in LIMBS[shape.tile])
    return min(
        (math.ceil(bits / limb) + (not shape.tables) * math.ceil(upper / limb)) * math.ceil(bits / digit)
        for limb, digit in cuts
    )
