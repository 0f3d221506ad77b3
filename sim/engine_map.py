"""What the harness needs to follow the CPU's commands to the engine: its registers and its formats."""

from __future__ import annotations

from collections.abc import Mapping

from ..gateware.fp_alu import isa
from ..kernels.c.engine import FORMATS
from ..soc.memory_map import RAM_BASE, UNCACHED

_SIZES = ("SLOTS", "KERNEL_WORDS", "ARGUMENTS", "MAX_QUEUES", "FIRST_SCRATCH", "SCRATCH_SLOTS", "TICKET_BITS")
_REGISTERS = ("wipe", "status", "slots", "loop", "address", "transfer", "queue0", "list_start", "list_count0")


def header(queues: int, addresses: Mapping[str, int]) -> str:
    """engine_map.h. `addresses` are those of the engine's registers, and empty in a SoC without an engine."""
    numbers = {
        "QUEUES": queues,
        "RAM_BASE": RAM_BASE,
        "UNCACHED": UNCACHED,
        **{name: getattr(isa, name) for name in _SIZES},
        **{f"BASE_{base.name}": base.value for base in isa.Base},
        **{f"KIND_{kind.name}": kind.value for kind in isa.Transfer},
        **{f"{name.upper()}_REGISTER": addresses[name] if addresses else 0 for name in _REGISTERS},
    }
    fields = {f"{word}_{x.upper()}": bits for word, w in FORMATS.items() for x, bits in w.fields.items()}
    operands = {op.code: f'"{op.operands}"' for op in isa.Op}
    by_code = ", ".join(operands.get(code, "nullptr") for code in range(max(operands) + 1))
    numbers["PAIRED_OPS"] = sum(op.paired << op.code for op in isa.Op)
    lines = [
        *(f"constexpr uint32_t {name} = {value:#x};" for name, value in numbers.items()),
        *(
            f"constexpr Field {name}{{{bits.start}, {bits.stop - bits.start}}};"
            for name, bits in fields.items()
        ),
        f"constexpr const char *OPERANDS[] = {{{by_code}}};",
    ]
    return "\n".join(["namespace engine {", *lines, "}", ""])
