"""SIKE's firmware, on the engine or in software."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

from ...kernels.c.text import braced, header
from ...soc.builds import Hardware
from ...soc.firmware import CONSOLE, MAIN, Firmware, Sources, console_firmware, program
from ...software.emulators import rv32im
from ...software.program import Software
from ..scheme import DEFAULTS, Choices, no_set
from . import catalogue, in_software, on_engine, sources
from .library import library
from .own_sets import first_draws
from .params import ParameterSet


def is_masked(host: Hardware | Software, choices: Choices) -> bool:
    return isinstance(host, Hardware) and choices.protect is not False


def linked(params: ParameterSet | None, host: Hardware | Software, choices: Choices = DEFAULTS) -> Firmware:
    """The KEM and its lines of the console. Its tables leave room for a program's heap."""
    masked = is_masked(host, choices)
    if isinstance(host, Software):
        sets = in_software.sets_for(params, host)
    elif not (sets := on_engine.sets_for(params, host)):
        raise no_set("SIKE", host.build)

    def whole(table_bytes: int) -> Sources:
        lines = Sources(small=sources.LINES, generated=catalogue.sources(sets))
        if isinstance(host, Software):
            return in_software.kem(sets, host) + lines + Sources(small=(sources.PROFILE_IN_SOFTWARE,))
        kem = on_engine.kem(sets, host, table_bytes, host.list_bytes, choices.formulas, masked)
        return kem + lines + Sources(small=(sources.PROFILE_ON_ENGINE,))

    names = tuple(each.name for each in sets)
    key = host, names, choices.formulas.fingerprint, masked
    kernels = library(sets, choices.formulas, masked, host.shape if isinstance(host, Hardware) else None)
    made = Firmware("SIKE", key, whole, names, library=kernels)
    if isinstance(host, Hardware):
        return replace(made, table_bytes=on_engine.spare_bytes(host))
    minutes = ", ".join(
        f"{ceil(in_software.cycles(s) / rv32im.CYCLES_A_SECOND / 60)} at {s.name}" for s in sets
    )
    remark = f"In Verilator, each keygen, encaps or decaps takes minutes: about {minutes}."
    return replace(made, patience=100 * sum(map(in_software.cycles, sets)), remark=remark)


def firmware(params: ParameterSet | None, host: Hardware | Software, choices: Choices = DEFAULTS) -> Firmware:
    """The console, whose tables are offered all of RAM. Hardware that has room for no set gets it bare."""
    if isinstance(host, Hardware) and not on_engine.sets_for(params, host):
        return console_firmware(host)
    kem, console = linked(params, host, choices), Sources(small=(MAIN, *CONSOLE))
    table_bytes = host.ram_bytes if isinstance(host, Hardware) else 0
    return replace(kem, sources=lambda offered: console + kem.sources(offered), table_bytes=table_bytes)


def with_main(
    files: Sequence[Path], params: ParameterSet | None, host: Hardware | Software, choices: Choices = DEFAULTS
) -> Firmware:
    """One of our own programs that call the KEM."""
    return program(files[-1].parent.name, files, {}, host, linked=linked(params, host, choices))


def embedded(hardware: Hardware, table_bytes: int | None, list_bytes: int | None) -> Sources | None:
    if not (sets := on_engine.usual_sets(hardware)):
        return None
    table_bytes = on_engine.spare_bytes(hardware) if table_bytes is None else table_bytes
    list_bytes = hardware.list_bytes if list_bytes is None else list_bytes
    kem = on_engine.kem(sets, hardware, table_bytes, list_bytes)
    arrays = dict(zip(("s", "scalar", "m"), first_draws(sets[0]), strict=True))
    arrays["record"] = bytes.fromhex(catalogue.KNOWN_ANSWERS[sets[0].name])
    lines = (f"static const uint8_t known_{name}[] = {braced(data)};" for name, data in arrays.items())
    answer = header("sike_answer.h", ["#include <stdint.h>", *lines])
    return kem + Sources(small=(sources.CORE_CHECK,), generated={"answer.h": answer})
