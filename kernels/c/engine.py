"""What C must know of an engine: its commands' formats, its sizes and its identity."""

from __future__ import annotations

import zlib

from ...gateware.fp_alu import Shape, isa
from ..routine import MODULUS_SLOT, SET_MODULUS
from . import modular
from .text import defines, header

FORMATS = {name: word for name, word in vars(isa).items() if isinstance(word, isa.Word)}
IN_SOFTWARE = Shape(128, 96, 24, 1, queues=isa.MAX_QUEUES)  # whose queues and slots the back ends imitate


def engine_id(shape: Shape) -> int:
    """32 bits that change with the shape and the encoding."""
    words = isa.OPERAND, isa.INSTRUCTION, isa.CALL, isa.SLOT_LIST, isa.LOOP
    codes = [(op.name, op.code) for op in isa.Op]
    return zlib.crc32(repr((shape, [word.fields for word in words], codes)).encode())


def engine_headers(shape: Shape) -> dict[str, str]:
    """ENGINE_WORDS is the 32-bit words in a slot."""
    limits = {
        "engine_words": shape.words,
        "engine_min_steps": isa.MIN_STEPS,
        "engine_max_steps": shape.max_steps,
    }
    lines = ['#include "engine.h"', f"#define ENGINE_ID {engine_id(shape):#010x}", *defines(limits)]
    return {
        "engine_isa.h": isa_header(shape),
        "modular_kernels.h": modular.kernels_header(shape),
        "engine_shape.h": header("engine_shape.h", lines),
    }


def _values(word: isa.Word, field: str) -> int:
    return 1 << word.fields[field].stop - word.fields[field].start


def isa_header(shape: Shape = IN_SOFTWARE) -> str:
    """The command formats, as the bit at which each field starts."""
    values = {
        "queues": shape.queues,
        "max_queues": isa.MAX_QUEUES,
        "queue_depth": isa.QUEUE_DEPTH,
        "slots": shape.slots,
        "low_slots": 1 << isa.SLOT_BITS,
        "has_high": int(shape.has_high),
        "first_scratch": shape.first_scratch,
        "constant_slots": MODULUS_SLOT + 1,
        "set_modulus": isa.CALL.pack(first=0, last=len(SET_MODULUS) - 1),
        "modulus_multiples": shape.multiples,
        "ticket_bits": isa.TICKET_BITS,
        "arguments": isa.ARGUMENTS,
        "repeats": 1 << isa.INDEX_BITS,
        "indices": 1 << shape.index_bits,
        "strides": _values(isa.LOOP, "stride"),
        "most_slots_moved": _values(isa.TRANSFER, "more"),
        "kernel_words": isa.KERNEL_WORDS,
        "tags": 1 << isa.TAG_BITS,
        **{f"{word}_{name}": bits.start for word, w in FORMATS.items() for name, bits in w.fields.items()},
        **{kind.name: kind.value for kind in isa.Transfer},
        **{f"fault_{fault.name}": fault.value for fault in isa.Fault},
    }
    return header("engine_isa.h", defines({f"engine_{name}": value for name, value in values.items()}))
