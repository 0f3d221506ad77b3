"""The folder that `litesike core` writes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import fill

from litex.gen.fhdl.verilog import _ieee_1800_2017_verilog_reserved_keywords as verilog_keywords

from .. import __version__
from ..boards.family import family_of
from ..errors import LiteSikeError, UsageError
from ..gateware.fp_alu.control import DRAIN_CYCLES
from ..kernels.c.text import braced, defines, header
from ..schemes.registry import first_scheme
from ..soc.builds import Hardware
from ..software.unit import with_private_names
from ..toolchain.package import licence
from . import callables, driver, ipxact, ports, registers, verilog
from .driver import PREFIX
from .ports import AXI, CLOCKS, ENGINE_CLOCK, RESETS, WISHBONE
from .verilog import TOP, Verilog

_OURS = re.compile(rf"{TOP}|{PREFIX}(?=_|\.h\b)|{PREFIX.upper()}(?=_)")


def require_name(name: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 31:
        raise UsageError(f"--name is up to 31 of a-z, 0-9 and _, from a letter on, and cannot be {name!r}")
    if name in {word.strip() for word in verilog_keywords}:
        raise UsageError(f"--name cannot be {name}, which is a keyword of Verilog")


def files(
    hardware: Hardware,
    bus: str,
    primitives: bool,
    kernels: Iterable[Path],
    name: str = TOP,
    keccak: bool = True,
) -> dict[str, str]:
    """By name. With `primitives`, the multipliers are those of the board's family."""
    require_name(name)
    family, shape, libraries = family_of(hardware.board), hardware.shape, driver.libraries(kernels)
    made = verilog.generate(shape, primitives and family.dsp, bus, keccak)
    scheme = first_scheme().embedded(hardware, None, None)
    sets = first_scheme().firmware(None, hardware).sets
    c = driver.sources(made.core, hardware, libraries, scheme, callables.sources(libraries, shape))
    c = c if name == TOP else with_private_names(c, name, PREFIX, f"{PREFIX}_names.h")
    model = verilog.waived(family.dsp_model.read_text("utf-8").replace("input ", "input wire "))
    models = (
        {f"bench/{family.dsp_model.name}": model.replace("output P", "output wire P")} if primitives else {}
    )
    host = {
        **{f"driver/{file}": text for file, text in c.items()},
        "bench/settings.h": _settings(hardware, made, bus, scheme is not None),
        "bench/cases.h": "".join(f"{case},\n" for case in callables.cases(libraries, shape)) or "\n",
    }
    templates = {
        **{file: file for file in ("README.md", "Makefile", "ports.md")},
        **{f"constraints/{file}": file for file in ("clocks.xdc", "crossings.xdc", f"{TOP}.sdc")},
        **{
            f"{p.parent.name}/{p.name}": f"{p.parent.name}/{p.name}"
            for p in sorted(driver.HERE.glob("templates/*/*.*"))
        },
        f"{TOP}.core": "fusesoc.core",
    }
    hosting = [*host, "Makefile", *(file for file in templates if file.startswith("bench/"))]
    facts = _facts(hardware, made, bus) | {
        "sets": ", ".join(sets) or "none",
        "set_names": " ".join(sets),
        "multipliers": f"{shape.dsps}, {family.dsp_model.stem.upper() if primitives else 'inferred'}",
        "keccak": "in the core" if keccak else "in the driver",
        "inner": f"{name}_" * (name != TOP),
        "verilog": ", ".join([f"{TOP}.v", *models]),
        "bench_files": "\n".join(f"      - {f}: {{file_type: user, copyto: host/{f}}}" for f in hosting),
    }
    found = {
        f"{TOP}.v": made.text,
        "component.xml": ipxact.component(
            made, bus, f"LiteSIKE's engine for modular arithmetic: {hardware.build}"
        ),
        "registers.md": registers.manual(made.core),
        "LICENSE": licence(),
        **{file: driver.template(source, **facts) for file, source in templates.items()},
        **models,
        **host,
    }
    found["linux/litesike_linux.h"] = driver.with_c_linkage(found["linux/litesike_linux.h"])
    return found if name == TOP else _renamed(found, name)


def _facts(hardware: Hardware, made: Verilog, bus: str) -> dict[str, object]:
    """For the templates. Vivado puts _reg after the name of a register or a memory."""
    ns, engine_ns = 1000 / hardware.clock_mhz, 1e9 / hardware.engine_hz
    crossings = [*(("", first) for first in made.synchronisers), *made.fifos.items()]
    return {
        "top": TOP,
        "version": __version__,
        "build": hardware.build,
        "bus": bus,
        "clock": CLOCKS[bus],
        "engine_clock": ENGINE_CLOCK,
        "reset": RESETS[bus],
        "wipe": hardware.shape.slots + 2 * DRAIN_CYCLES,
        "ports": ports.listing(made.ports),
        "ns": f"{ns:.3f}",
        "engine_ns": f"{engine_ns:.3f}",
        "crossing_ns": f"{min(ns, engine_ns):.3f}",
        "synchronisers": fill(" ".join(f"{first}_reg*" for first in made.synchronisers), 110),
        "fifos": "\n".join(
            f"set_max_delay -datapath_only $period -from [get_cells -hierarchical -filter "
            f"{{IS_SEQUENTIAL && NAME =~ *{memory}_reg*}}] -to [get_cells {{{register}_reg*}}]"
            for memory, register in made.fifos.items()
        ),
        "sdc": "\n".join(f"{TOP}_crossing ${{core}}{source}* ${{core}}{sink}*" for source, sink in crossings),
        "verilator_flags": "-O3 --x-assign 0 --x-initial 0 --no-timing --output-split-cfuncs 2000",
        "make_flags": "OPT_FAST=-O1 OPT_GLOBAL=-O0",
    }


def _settings(hardware: Hardware, made: Verilog, bus: str, has_scheme: bool) -> str:
    settings = {
        "wishbone": int(bus == WISHBONE),
        "bursts": int(bus == AXI),
        "has_scheme": int(has_scheme),
        "bus_khz": hardware.clock_mhz * 1000,
        "engine_khz": hardware.engine_hz // 1000,
        "reset_level": int(bus == WISHBONE),
    }
    offsets = f"const unsigned OFFSETS[] = {braced(each.offset for each in made.core.registers)};"
    return header("bench_settings.h", [*defines(settings), f"#define RESET_PORT core.{RESETS[bus]}", offsets])


def _renamed(found: Mapping[str, str], name: str) -> dict[str, str]:
    """With `name` for the module's name, and for the prefix in C."""

    def renamed(text: str) -> str:
        return _OURS.sub(lambda ours: name.upper() if ours[0].isupper() else name, text)

    of_c = [*found, *(text for file, text in found.items() if file.endswith((".c", ".h")))]
    words = {word for text in of_c for word in re.findall(r"\w+(?:\.[ch]\b)?", text)}
    if taken := {renamed(word) for word in words if _OURS.search(word)} & words - {name}:
        raise LiteSikeError(f"--name cannot be {name}, since the driver has {min(taken)} already")
    return {renamed(file): renamed(text) for file, text in found.items()}
