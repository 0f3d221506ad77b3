"""The figures of MIKE, and of the recovery of SIKE's keys."""

from __future__ import annotations

import random
from typing import Any

from ...drivers.device import Device
from ...schemes.mike.host import PHASES
from ...schemes.mike.params import SETS, ParameterSet
from ...schemes.mike.scheme import SCHEME
from ...schemes.sike import model
from ...schemes.sike.params import ROUND3
from ...schemes.sike.params import ParameterSet as SikeSet
from ...schemes.sike.recovery.host import recover
from ...schemes.sike.recovery.plans import plan_of
from ...schemes.target import Target
from ...soc.boards import DEFAULT_BOARD
from ...soc.builds import select
from .. import measure
from . import Figures, hardware, markdown

FITTED = f"{DEFAULT_BOARD}, --fit"
MEASURED = {
    DEFAULT_BOARD: SETS[:5],
    FITTED: (*SETS[:3], SETS[5]),
    "arty-a7-35": SETS[:1],
    "ulx3s-85": SETS[:1],
}
_PUBLISHED_BREAK = "Dartois's Theta_dim4, in SageMath: seconds", "3.8", "5.3", "8.5", "13.5"


def target_of(label: str, params: ParameterSet) -> Target:
    return Target(fit=params.name) if label == FITTED else Target(label)


def exchange(label: str, params: ParameterSet) -> dict[str, Any]:
    (result,) = measure.results(target_of(label, params), params, profiled=True)
    return hardware.summary(result, ("keygen_ms", "shared", "shared_ms"), ("products", "lane_limit"))


def recovery(params: SikeSet) -> dict[str, int]:
    """In cycles, for a key whose second guess is right."""
    guesses = plan_of(params).guesses
    scalar = random.Random(0).getrandbits(params.scalar3_bits) // guesses * guesses + 1
    key, _ = model.keygen(params, bytes(params.message_bytes), scalar.to_bytes(params.scalar_bytes, "little"))
    found = recover(Device(timeout=3600), params, key)
    return {"guess": found.guesses[-1], "rest": found.rest}


def recovery_seconds(params: SikeSet, cycles: dict[str, int]) -> tuple[float, float]:
    """The mean over all keys, and the most."""
    most, hertz = plan_of(params).guesses, select().clock_mhz * 1e6
    return (cycles["rest"] + cycles["guess"] * (most + 1) / 2) / hertz, (
        cycles["rest"] + cycles["guess"] * most
    ) / hertz


SECTIONS = {
    "mike": lambda: {label: {s.name: exchange(label, s) for s in sets} for label, sets in MEASURED.items()},
    "break": lambda: {params.name: recovery(params) for params in ROUND3},
}


def tables(figures: Figures) -> dict[str, str]:
    measured, names = figures["mike"], [params.name for params in SETS]

    def row(label: str, key: str) -> list[str]:
        clocks = {target_of(label, params).device.hardware.own_clock.found for params in MEASURED[label]}
        cells = (f"{measured[label][name][key]:.1f}" if name in measured[label] else "" for name in names)
        return [f"LiteSIKE: {key.removesuffix('_ms')}", label, " or ".join(sorted(clocks)), *cells]

    times = [row(label, "shared_ms") for label in MEASURED]
    times += [
        [f"{d.source}: shared", d.device, "published", *(str(d.milliseconds.get(name, "")) for name in names)]
        for d in SCHEME.published
    ]
    parts = (*PHASES, "cpu", "lane_limit")
    profile = (
        [name, f"{c['shared']:,}", f"{c['products']:,}", *(f"{c[part] / c['shared']:.0%}" for part in parts)]
        for name, c in list(measured[DEFAULT_BOARD].items())[:3]
    )
    seconds = [recovery_seconds(params, figures["break"][params.name]) for params in ROUND3]
    breaks = [
        ["Guesses, at most", *(str(plan_of(params).guesses) for params in ROUND3)],
        ["Cycles of a guess", *(f"{figures['break'][params.name]['guess']:,}" for params in ROUND3)],
        ["LiteSIKE: mean seconds", *(f"{mean:.2f}" for mean, _ in seconds)],
        ["LiteSIKE: most seconds", *(f"{most:.2f}" for _, most in seconds)],
        [*_PUBLISHED_BREAK],
    ]
    return {
        "mike": markdown(
            ["Design", "Device", "Clock"],
            [s.short_name for s in SETS],
            [*times, row(DEFAULT_BOARD, "keygen_ms")],
        ),
        "mike-profile": markdown(
            ["Set"], ["cycles", "products", *(x.replace("_", " ") for x in parts)], profile
        ),
        "break": markdown([""], [params.name for params in ROUND3], breaks),
    }
