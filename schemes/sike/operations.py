"""What `bench` times."""

from __future__ import annotations

from collections.abc import Iterable

from ...drivers.console import Console
from ..scheme import Counters, Timed
from .params import CompressedSet, ParameterSet

STEPS = ("keygen", "encaps", "decaps", "decaps_unvalidated", "encaps_unvalidated")
COUNTS = ("keygen", "encaps", "decaps", "validation", "total")
IN_TOTAL = {"encaps": "encaps_unvalidated", "decaps": "decaps_unvalidated"}
PHASES = {
    "ladder": ("ladder_step", "table_step"),
    "multiplication": ("double", "triple"),
    "isogeny": ("isogeny",),
    "evaluation": ("evaluate",),
    "inversion": ("inverse", "power_step"),
    "other": ("",),
}
COMPRESSED_PHASES = {
    "dual": ("evaluate_dual", "encode_point"),
    **{phase: starts for phase, starts in PHASES.items() if phase != "other"},
    "pairing": ("miller", "cubical"),
    "logarithm": ("unit", "fingerprints"),
    "other": ("",),
}


def counts(steps: Iterable[int]) -> dict[str, int]:
    """COUNTS, from a figure for each of STEPS."""
    keygen, encaps, decaps, *unvalidated = steps
    total = sum(unvalidated)
    return dict(zip(COUNTS, (keygen, encaps, decaps, encaps + decaps - total, total), strict=True))


def measure(console: Console, params: ParameterSet, profiled: bool) -> Timed:
    """The firmware checks every result against the set's first known answer."""
    console.use(params)
    reply = console.request("profile" if profiled else "bench")
    counted = counts(map(reply.number, STEPS))
    setup = reply.number("setup") if "setup" in reply else None
    if not profiled:
        return Timed(counted, setup=setup)
    phases = COMPRESSED_PHASES if isinstance(params, CompressedSet) else PHASES
    return Timed(counted, Counters(reply, IN_TOTAL, phases), setup)
