"""What the harness needs to follow the CPU's commands to the engine: its registers and its formats."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..gateware.fp_alu import Shape, isa
from ..kernels.c.engine import FORMATS
from ..soc.memory_map import KECCAK_BASE, RAM_BASE, UNCACHED

_SIZES = ("SLOT_BITS", "KERNEL_WORDS", "ARGUMENTS", "MAX_QUEUES", "SCRATCH_SLOTS", "TICKET_BITS")
_REGISTERS = (
    "wipe",
    "status",
    "slots",
    "loop",
    "high",
    "address",
    "transfer",
    "queue0",
    "list_start",
    "list_count0",
)


def header(shape: Shape, addresses: Mapping[str, int], slot_words: Sequence[str]) -> str:
    """engine_map.h. `addresses` are those of the engine's registers, and empty in a SoC without an engine.

    `slot_words` names the memory that holds each word of the slots.
    """
    numbers = {
        "QUEUES": shape.queues if addresses else 0,
        "SLOTS": shape.slots,
        "FIRST_SCRATCH": shape.first_scratch,
        "PERIPHERALS": KECCAK_BASE,
        "RAM_BASE": RAM_BASE,
        "UNCACHED": UNCACHED,
        **{name: getattr(isa, name) for name in _SIZES},
        **{f"BASE_{base.name}": base.value for base in isa.Base},
        **{f"KIND_{kind.name}": kind.value for kind in isa.Transfer},
        **{f"{name.upper()}_REGISTER": addresses.get(name, 0) for name in _REGISTERS},
    }
    fields = {f"{word}_{x.upper()}": bits for word, w in FORMATS.items() for x, bits in w.fields.items()}
    operands = {op.code: f'"{op.operands}"' for op in isa.Op}
    by_code = ", ".join(operands.get(code, "nullptr") for code in range(max(operands) + 1))
    numbers["PAIRED_OPS"] = sum(op.paired << op.code for op in isa.Op)
    numbers["PRODUCT_OPS"] = sum(bool(op.turns) << op.code for op in isa.Op)
    banks = "".join(f'"{name}", ' for name in slot_words)
    lines = [
        f"constexpr const char *SLOT_WORDS[] = {{{banks}nullptr}};",
        *(f"constexpr uint32_t {name} = {value:#x};" for name, value in numbers.items()),
        *(
            f"constexpr Field {name}{{{bits.start}, {bits.stop - bits.start}}};"
            for name, bits in fields.items()
        ),
        f"constexpr const char *OPERANDS[] = {{{by_code}}};",
    ]
    return "\n".join(["namespace engine {", *lines, "}", ""])
