"""The folder that `litesike core` writes."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from .. import __version__
from ..boards.family import family_of
from ..kernels.c.text import defines, header
from ..schemes.registry import first_scheme
from ..soc.builds import Hardware
from ..tables import table
from ..toolchain.package import licence
from . import driver, registers, verilog
from .verilog import CLOCKS, ENGINE_CLOCK, TOP, Port


def files(hardware: Hardware, bus: str, primitives: bool, kernels: Iterable[Path]) -> dict[str, str]:
    """By name. With `primitives`, the multipliers are those of the board's family."""
    family, mhz = family_of(hardware.board), hardware.clock_mhz
    made = verilog.generate(hardware.shape, primitives and family.dsp, bus)
    scheme = first_scheme()
    c = driver.sources(made.core, hardware, kernels, scheme.embedded(hardware, None, None))
    models = {f"bench/{family.dsp_model.name}": family.dsp_model.read_text("utf-8")} if primitives else {}
    facts = {
        "top": TOP,
        "version": __version__,
        "build": hardware.build,
        "bus": bus,
        "sets": ", ".join(scheme.firmware(None, hardware).sets) or "none",
        "multipliers": f"{hardware.shape.dsps}, "
        + (family.dsp_model.stem.upper() if primitives else "inferred"),
        "clock": CLOCKS[bus],
        "engine_clock": ENGINE_CLOCK,
        "ns": f"{1000 / mhz:.3f}",
        "engine_ns": f"{1e9 / hardware.engine_hz:.3f}",
        "crossing_ns": f"{min(1000 / mhz, 1e9 / hardware.engine_hz):.3f}",
        "models": ", ".join(models),
    }
    settings = {
        "axi_lite": int(bus == verilog.AXI_LITE),
        "bus_khz": mhz * 1000,
        "engine_khz": hardware.engine_hz // 1000,
    }
    templates = {
        "README.md": "README.md",
        "Makefile": "Makefile",
        f"{TOP}.core": "fusesoc.core",
        "bench/bench.cpp": "bench.cpp",
        **{f"constraints/{name}": name for name in ("clocks.xdc", "crossings.xdc", f"{TOP}.sdc")},
    }
    return {
        f"{TOP}.v": made.text,
        "ports.md": _port_list(made.ports),
        "registers.md": registers.manual(made.core),
        "LICENSE": licence(),
        **{name: driver.template(source, **facts) for name, source in templates.items()},
        "bench/settings.h": header("bench_settings.h", defines(settings)),
        **models,
        **{f"driver/{name}": text for name, text in c.items()},
    }


def _port_list(ports: Iterable[Port]) -> str:
    rows = [[f"`{port.name}`", "out" if port.output else "in", str(port.bits), port.use] for port in ports]
    return "# Ports\n\n" + table([["Port", "Direction", "Bits", "Use"], *rows], labels=4, markdown=True)
