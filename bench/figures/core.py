"""SIKEp434 on the stand-alone core, by its bus and by its memory's latency."""

from __future__ import annotations

import re

from ...embed import ports, standalone
from ...soc.builds import select
from ...soc.image import write_all
from ...toolchain import cache, tools
from . import Figures, markdown

_SET, _LATENCIES = "SIKEp434", ("1", "30")


def _cycles(bus: str) -> dict[str, int]:
    with cache.scratch() as folder:
        write_all(folder, standalone.files(select(fit=_SET), bus, False, []))
        tools.run(tools.MAKE, "build/bench", f"VERILATOR={tools.find(tools.VERILATOR)}", cwd=folder)
        bench = tools.Tool(str(folder / "build/bench"), ())
        printed = {latency: tools.run(bench, "--latency", latency) for latency in _LATENCIES}
    return {latency: int(re.findall(r"takes (\d+)", text)[0]) for latency, text in printed.items()}


SECTIONS = {"core": lambda: {bus: _cycles(bus) for bus in ports.BUSES}}


def tables(figures: Figures) -> dict[str, str]:
    ours = figures["masks"][select(fit=_SET).name][_SET]["total"]
    rows = (
        [f"`{bus}`", *(f"{cycles:,} ({cycles / ours - 1:+.0%})" for cycles in found.values())]
        for bus, found in figures["core"].items()
    )
    return {"core": markdown(["`--bus`"], [f"Latency of {latency}" for latency in _LATENCIES], rows)}
