"""firmware/sike/sike.h over the units of several sets, for the console."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...kernels.c.text import GENERATED
from ...toolchain.package import FIRMWARE
from . import tables
from .params import ParameterSet

_WITHOUT_ENGINE = """
void sike_init(void) {}
void sike_add_entropy(const uint8_t *bytes, size_t length) { (void)bytes, (void)length; }
bool sike_set_trigger(const char *name) { return name == NULL; }
const char *sike_trigger_name(size_t number) { (void)number; return NULL; }
"""


def prefix_of(params: ParameterSet) -> str:
    return params.name.lower().replace("-", "_")


def _operations() -> Iterator[tuple[str, str, list[str]]]:
    """Each function that returns a sike_fault: its name, its parameters, and their names."""
    text = (FIRMWARE / "sike/sike.h").read_text(encoding="utf-8")
    for name, parameters in re.findall(r"^sike_fault (\w+)\(([^)]*)\);", text, re.MULTILINE):
        yield name, parameters, re.findall(r"[ *](\w+)(?=,|$)", parameters)


def dispatcher(sets: Sequence[ParameterSet]) -> dict[str, str]:
    """File names and their text."""
    units = [prefix_of(params) for params in sets]
    lines = [
        GENERATED + '#include "sike.h"',
        f"const sike_set sike_sets[] = {{{', '.join(tables.described(s, 'NULL') for s in sets)}}};",
        *(f"extern const sike_set {unit}_sike_sets[];" for unit in units),
    ]
    for name, parameters, (_, *rest) in _operations():
        lines += [f"sike_fault {unit}_{name}({parameters});" for unit in units]
        calls = (f"{unit}_{name}({unit}_sike_sets, {', '.join(rest)})" for unit in units)
        cases = "".join(f"set == &sike_sets[{number}] ? {call} : " for number, call in enumerate(calls))
        lines.append(f'sike_fault {name}({parameters}) {{ return {cases}"no such set"; }}')
    return {"sike_sizes.h": tables.sizes_header(sets), "dispatch.c": "\n".join([*lines, _WITHOUT_ENGINE])}
