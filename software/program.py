"""Firmware on a software back end: a program with the console on its stdin and stdout."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .. import __version__
from ..kernels.c import header, modular
from ..kernels.c.engine import isa_header
from ..kernels.library import Library
from ..soc.builds import Hardware
from ..soc.firmware import OWN, Firmware, Sources, Unit
from ..soc.image import MILD, explained, foreign_inputs, includes
from ..toolchain.package import FIRMWARE
from . import unit
from .backends import Backend
from .emulators.machine import PROGRAMS, Machine
from .lowering import kernels
from .processors import RV32IM

ENGINE = (unit.C / "hosted/engine.c", FIRMWARE / "engine/engine_split.c")
_MODULAR, _MODULAR_BITS = unit.C / "hosted/modular.c", 2048
_PLATFORM = (PROGRAMS / "platform.c", unit.C / "hosted/sponge.c", unit.C / "sponge.c", unit.C / "keccak.c")
_WIPED_BYTES = 256 << 10  # of the stack, which `profile` also measures: several times what any set uses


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
        units, layouts = [], {}
        for part in library.parts or [library]:
            p, name = part.fields[0].p, f"kernels_{stem.removeprefix(f'{OWN}/')}{part.suffix}"
            arithmetic, prefix = (
                self.backend.arithmetic(p, self.technique),
                re.sub(r"\W", "_", name, flags=re.ASCII),
            )
            files = unit.with_names(unit.kernel_sources(part, arithmetic, prefix), prefix)
            units.append(Unit(prefix, files, self.technique_for(p)))
            layouts[prefix] = arithmetic.layout
        return Sources(
            generated=header.files(library, kernels.hosted(library, layouts), stem), units=tuple(units)
        )


def objects(
    host: Software, firmware: Firmware, files: Mapping[str, str], *platform: Path, **facts: object
) -> list[Path]:
    """All of it, with the generated `files` and the C at `platform`. `facts` start the console's `info`."""
    processor, sources = host.backend.processor, firmware.sources(firmware.table_bytes)
    info = {"version": __version__, **facts, "technique": " ".join(part.technique for part in sources.units)}
    build = {
        "BUILD_INFO": json.dumps("".join(f"{name} = {value}\n" for name, value in info.items())),
        "BUFFER_BYTES": 1 if sources.own else 1024,
        "STACK_WORDS": f"({sources.stack_bytes if host.soc else _WIPED_BYTES} / sizeof(void *))",
    }
    generated = {**firmware.generated(firmware.table_bytes), **files, "names.h": ""}
    generated["build.h"] = "".join(f"#define {name} {value}\n" for name, value in build.items())
    generated["engine_isa.h"] = isa_header()
    generated["modular_kernels.h"] = "".join(f"{line}\n" for line in modular.limit(_MODULAR_BITS))
    folders = includes(sources, unit.C, unit.C / "hosted", PROGRAMS)
    ours = (*sources.small, *sources.fast, *platform, *ENGINE, *[_MODULAR] * bool(sources.own))
    others = {**dict.fromkeys(ours, ()), **dict.fromkeys(sources.own, MILD)}
    flags = [*processor.flags, *unit.C_FLAGS, *folders, *MILD]
    inputs = [*firmware.inputs, *foreign_inputs(processor.compiler, flags, generated, sources.own)]
    units = (path for part in sources.units for path in unit.objects(processor, part))
    with explained():
        return [*unit.compiled(processor, generated, "", folders, others, inputs), *units]


def linked(host: Software, firmware: Firmware, machine: Machine) -> Path:
    return machine.link(objects(host, firmware, {}, *_PLATFORM, backend=name_of(host.backend)))


def command(host: Software, firmware: Firmware) -> list[str]:
    """Builds whatever is missing."""
    machine = Machine.of(host.backend.processor)
    return machine.command(linked(host, firmware, machine))
