"""Times and profiles a user's firmware, in the simulator."""

from __future__ import annotations

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import LiteSikeError, UsageError
from ..schemes.target import Target
from ..sim import launch
from ..soc import symbols
from ..tables import table
from ..toolchain import cache
from .measure import Result

_FUNCTIONS_SHOWN = 20


def measure(target: Target, profiled: bool) -> Result:
    """The program reads our stdin, unless that is a terminal, and what it prints goes to stderr."""
    if target.port is not None:
        raise UsageError("bench follows your firmware from inside the simulator, so it takes no --port")
    hardware = target.device.hardware
    firmware = target.wanted()(hardware)
    command, image = launch.command(hardware, firmware), launch.image_of(hardware, firmware)
    addresses = symbols.symbols(image)
    command += ["--main", str(addresses["main"]), "--exit", str(addresses["program_end"])]
    command += ["--timeout", str(max(1, round(target.timeout * 1000)))] if target.timeout else []
    with cache.scratch() as folder:
        ended = subprocess.run(
            [*command, "--profile", folder / "profile.json"],
            stdin=subprocess.DEVNULL if sys.stdin.isatty() else None,
            stdout=subprocess.PIPE,
            check=False,
        )
        print(printed := ended.stdout.decode(errors="replace").replace("\r", ""), end="", file=sys.stderr)
        if ended.returncode or "error: the program ended with status" in printed:
            raise LiteSikeError(f"{target.firmware} failed, so its time means nothing")
        found = json.loads((folder / "profile.json").read_bytes())
    total = sum(found["spans"])
    return {
        "firmware": str(target.firmware),
        "board": hardware.board.name,
        "build": hardware.build,
        "clock_hz": hardware.clock_mhz * 10**6,
        "engine_hz": hardware.engine_hz,
        "unit": "cycles",
        "timed": found["spans"] if found["timed"] else [],
        "total": total,
        "total_ms": total / hardware.clock_mhz / 1000,
        **({"profile": profile(found, image)} if profiled else {}),
    }


def profile(found: dict[str, Any], image: Path) -> dict[str, Any]:
    functions = Counter[str]()
    for name, cycles in zip(
        symbols.functions(image, [*found["addresses"]]), found["addresses"].values(), strict=True
    ):
        functions[name] += cycles
    kernels = sorted(found["kernels"].items(), key=lambda item: -item[1]["cycles"])
    return {
        "kernels": {name.removeprefix("kernel_"): counts for name, counts in kernels if any(counts.values())},
        "waits": {"dma": {"cycles": found["dma"]}, "cpu": {"cycles": functions.total()}},
        "functions": dict(functions.most_common()),
    }


def report(result: Result) -> Iterator[str]:
    clock, total, timed = result["clock_hz"], result["total"], result["timed"]
    what = "between platform_start_timer and platform_stop_timer" if timed else "of all of main"
    yield (
        f"Cycles {what}, counted in simulation on {result['build']} at {clock / 1e6:g} MHz, "
        f"engine at {result['engine_hz'] / 1e6:.4g}"
    )
    spans = (
        {"least": min(timed), f"mean of {len(timed)}": total / len(timed), "most": max(timed)}
        if timed[1:]
        else {}
    )
    rows = (
        [label, f"{n:,.0f}", f"{n * 1000 / clock:.3f}"] for label, n in (spans | {"total": total}).items()
    )
    yield table([["", "cycles", "ms"], *rows])
    if found := result.get("profile"):
        yield profile_table(found)


def profile_table(found: dict[str, Any]) -> str:
    total = sum(part["cycles"] for kind in ("kernels", "waits") for part in found[kind].values())

    def row(label: str, cycles: int, *counts: int) -> list[str]:
        return [
            label,
            f"{cycles:,}",
            f"{cycles / max(total, 1):.1%}",
            *([f"{n:,}" for n in counts] or ["", ""]),
        ]

    return table(
        [
            ["", "cycles", "share", "runs", "products"],
            *(row(name, *counts.values()) for name, counts in found["kernels"].items()),
            row("the DMA alone", found["waits"]["dma"]["cycles"]),
            row("the CPU alone", found["waits"]["cpu"]["cycles"]),
            *(row(f"  {name}", cycles) for name, cycles in [*found["functions"].items()][:_FUNCTIONS_SHOWN]),
        ]
    )
