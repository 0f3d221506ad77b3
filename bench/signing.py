"""`bench --sign`: key generation and signing, whose time varies from seed to seed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from statistics import fmean, stdev

from ..drivers.console import Console
from ..drivers.link import ProcessLink
from ..errors import UsageError
from ..schemes.registry import named
from ..schemes.target import Target
from ..sim import launch
from ..soc import symbols
from ..soc.fits import NamedSet
from ..tables import table
from ..toolchain import cache
from . import own
from .measure import Result

SEEDS, MOST_SEEDS = 4, 10_000
OPERATIONS = "keygen", "sign"


def measure(target: Target, params: NamedSet, seeds: int, profiled: bool) -> Result:
    """What it adds to the set's object."""
    scheme, device = named(params.name)[0], target.device
    if not 2 <= seeds <= MOST_SEEDS:
        raise UsageError(f"--seeds is from 2 to {MOST_SEEDS:,}")
    if profiled and (target.port or device.software):
        raise UsageError(
            "with --sign, --profile looks into the simulated SoC, so leave out --port and --backend"
        )
    with cache.scratch() as folder:
        if profiled:
            image = launch.image_of(device.hardware, target.wanted(params)(device.hardware))
            watching = [
                "--main",
                str(symbols.symbols(image)["main"]),
                "--profile",
                str(folder / "profile.json"),
            ]
            console = Console(
                ProcessLink(target.command(params) + watching), target.timeout or scheme.seconds
            )
        else:
            console = target.connect(params)
        with console, cache.progress(f"Signing with {seeds} keys of {params.name}"):
            counts = scheme.measure_signing(console, params, seeds)
            if profiled and isinstance(console.link, ProcessLink):
                console.link.process.terminate()  # on which it writes its profile
                console.link.process.wait()
        result: Result = {"seeds": seeds}
        if profiled:
            result["signing_profile"] = own.profile(json.loads((folder / "profile.json").read_bytes()), image)
    for name, found in counts.items():
        spread = {"least": min(found), "most": max(found), "deviation": round(stdev(found))}
        result |= {name: round(fmean(found)), f"{name}_spread": spread}
        if "clock_hz" in console.info:
            result[f"{name}_ms"] = result[name] * 1000 / console.clock_hz
            result[f"{name}_spread_ms"] = {key: x * 1000 / console.clock_hz for key, x in spread.items()}
    return result


def report(result: Result) -> Iterator[str]:
    ending, unit, digits = ("_ms", "milliseconds", 1) if "sign_ms" in result else ("", result["unit"], 0)
    rows = (
        [
            name,
            *(
                f"{x:,.{digits}f}"
                for x in (result[name + ending], *result[f"{name}_spread{ending}"].values())
            ),
        ]
        for name in OPERATIONS
    )
    yield f"Key generation and signing, in {unit}, over {result['seeds']} fixed seeds"
    yield table([["", "mean", *result["sign_spread"]], *rows])
    if found := result.get("signing_profile"):
        yield "Where the cycles of all those keys and signatures went"
        yield own.profile_table(found)
