"""Firmware on a software back end: a program with the console on its stdin and stdout."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .. import __version__
from ..gateware.fp_alu import isa
from ..kernels.c import header
from ..kernels.c.engine import isa_header
from ..kernels.library import Library
from ..soc.builds import Hardware
from ..soc.firmware import OWN, Firmware, Sources, Unit
from ..soc.image import MILD, foreign_inputs, includes, write_all
from ..toolchain import cache, tools
from ..toolchain.package import FIRMWARE
from . import unit
from .backends import Backend
from .emulators.machine import PROGRAMS, Machine
from .lowering import kernels
from .processors import RV32IM

_ENGINE = (unit.C / "hosted/engine.c", FIRMWARE / "engine/split.c")
_PLATFORM = (
    PROGRAMS / "platform.c",
    *(unit.C / name for name in ("hosted/sponge.c", "sponge.c", "keccak.c")),
)


def name_of(backend: Backend) -> str:
    """On the command line, where plain rv32im is the SoC's own CPU."""
    return backend.name + "-emulated" * (backend.processor == RV32IM)


@dataclass(frozen=True, repr=False)
class Software:
    """A back end, as the host of some firmware. `soc` is our own without its engine, if it runs on that."""

    backend: Backend = field(hash=False)
    technique: str | None = None
    soc: Hardware | None = None

    def __repr__(self) -> str:
        return repr((self.backend.name, self.technique, self.soc))

    def technique_for(self, p: int) -> str:
        return self.technique or self.backend.best(p)

    def kernels(self, library: Library, stem: str) -> Sources:
        p = library.fields[0].p
        arithmetic = self.backend.arithmetic(p, self.technique)
        prefix = re.sub(r"\W", "_", f"kernels_{stem.removeprefix(f'{OWN}/')}", flags=re.ASCII)
        files = unit.with_names(unit.kernel_sources(library, arithmetic, prefix), prefix)
        generated = header.files(library, kernels.hosted(library, arithmetic.layout, prefix), stem)
        return Sources(generated=generated, units=(Unit(prefix, files, self.technique_for(p)),))


def info_text(host: Software, firmware: Firmware, **first: object) -> str:
    """The start of the console's `info`, as a C string."""
    techniques = (part.technique for part in firmware.sources(firmware.table_bytes).units)
    info = {"version": __version__, **first, "technique": " ".join(techniques)}
    return json.dumps("".join(f"{name} = {value}\n" for name, value in info.items()))


def objects(host: Software, firmware: Firmware, files: Mapping[str, str], *more: Path) -> list[Path]:
    """All of it, with the generated `files` and the C at `more`, which stand in for the platform."""
    processor, sources = host.backend.processor, firmware.sources(firmware.table_bytes)
    generated = {**firmware.generated(firmware.table_bytes), **files, "names.h": ""}
    generated["engine_isa.h"] = isa_header(isa.MAX_QUEUES)
    flags = [*processor.flags, *unit.C_FLAGS, *includes(sources, unit.C, unit.C / "hosted", PROGRAMS)]
    ours = [*sources.small, *sources.fast, *more, *(Path(n) for n in generated if n.endswith((".c", ".S")))]
    options = {**dict.fromkeys([*ours, *_ENGINE], ()), **dict.fromkeys(sources.own, MILD)}
    names = {path: f"{number}-{path.stem}.o" for number, path in enumerate(options)}

    def make(folder: Path) -> None:
        def compile_one(path: Path) -> None:
            tools.run(processor.compiler, *flags, *options[path], "-c", path, "-o", names[path], cwd=folder)

        write_all(folder, generated)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_one, options))

    inputs = [tools.version(processor.compiler), *firmware.inputs, *generated.values(), *names.values()]
    inputs += foreign_inputs(processor.compiler, [*flags, *MILD], generated, sources.own)
    folder = cache.build("objects", inputs, make)
    units = (path for part in sources.units for path in unit.objects(processor, part))
    return [*(folder / name for name in names.values()), *units]


def linked(host: Software, firmware: Firmware, machine: Machine) -> Path:
    lines = {
        "BUILD_INFO": info_text(host, firmware, backend=name_of(host.backend)),
        "BUFFER_BYTES": 1 if firmware.sources(firmware.table_bytes).own else 1024,
    }
    build = "".join(f"#define {name} {value}\n" for name, value in lines.items())
    return machine.link(objects(host, firmware, {"build.h": build}, *_PLATFORM))


def command(host: Software, firmware: Firmware) -> list[str]:
    """Builds whatever is missing."""
    machine = Machine.of(host.backend.processor)
    return machine.command(linked(host, firmware, machine))
