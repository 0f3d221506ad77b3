"""The core's register map, for C and for people."""

from __future__ import annotations

from collections.abc import Iterator

from ..gateware.core import Core, Register
from ..kernels.c.text import header
from ..tables import table


def _accessors(register: Register) -> Iterator[str]:
    """Under the names that LiteX would give them, so that one engine.c serves both."""
    name, offset = register.name, f"CSR_{register.name.upper()}_ADDR"
    yield f"\n#define {offset} {register.offset:#05x}U"
    if "read" in register.access:
        yield f"static inline uint32_t {name}_read(void) {{ return litesike_read({offset}); }}"
    if "write" in register.access:
        yield f"static inline void {name}_write(uint32_t word) {{ litesike_write({offset}, word); }}"
    for field in register.fields:
        part = f"word >> {field.offset} & {(1 << field.size) - 1:#x}U"
        yield f"static inline uint32_t {name}_{field.name}_extract(uint32_t word) {{ return {part}; }}"


def c_header(core: Core) -> str:
    lines = ['#include "litesike.h"', f"#define LITESIKE_IDENTITY {core.identity:#010x}U"]
    return header("litesike_registers.h", [*lines, *(x for r in core.registers for x in _accessors(r))])


def bit_range(low: int, size: int) -> str:
    return f"{low + size - 1}:{low}" if size > 1 else str(low)


def manual(core: Core) -> str:
    rows = [["Offset", "Register", "Bits", "Access", "Use"]]
    for register in core.registers:
        place = [f"{register.offset:#05x}", f"`{register.name}`", bit_range(0, register.bits)]
        rows.append([*place, register.access, register.description])
        for field in register.fields:
            rows.append(["", f"`.{field.name}`", bit_range(field.offset, field.size), "", field.description])
    return (
        "# Registers\n\n"
        f"The core takes {core.SIZE} bytes, read and written as whole 32-bit words.\n"
        f"Any other access is a bus error. Its identity is {core.identity:#010x}.\n"
        "LiteSIKE's docs/engine.md explains the commands, and `driver/engine_isa.h` has their formats.\n\n"
        + table(rows, labels=5, markdown=True)
    )
