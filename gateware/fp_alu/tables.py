"""The reduction without DSPs: tables that hold the first multiples of M′.

A few bits of a quotient digit are each table's address. Every entry takes the same time, and nothing outside
the table can see which was used.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migen import READ_FIRST, Memory, Module, Mux, Signal

from .heap import Term, registered
from .shape import BLOCK_BANK, LUT_BANK, LUT_INPUTS, Shape
from .words import IN_LUTS, bits, fanned


class Table(Module):
    """`terms` = M′ · `entry`, after the shape's `lookup_cycles`.

    `next_multiple` says that in the next cycle `multiple` will be `next_index` · M′.
    """

    def __init__(
        self, shape: Shape, entry: Any, multiple: Sequence[Any], next_multiple: Any, next_index: Signal
    ) -> None:
        in_luts, size = shape.table_inputs == LUT_INPUTS, shape.bits - shape.z + len(entry)
        bank = LUT_BANK if in_luts else BLOCK_BANK
        values = [bits(multiple, low, min(low + bank, size)) for low in range(0, size, bank)]
        fits = (
            next_multiple & (next_index[len(entry) :] == 0) if len(entry) < len(next_index) else next_multiple
        )
        (write,), (index,) = (fanned(self, x, [entry]) for x in (fits, next_index[: len(entry)]))
        address = Signal(len(entry))
        self.comb += address.eq(Mux(write, index, entry) if in_luts else entry)

        read = []
        for value in values:
            memory = Memory(len(value), 1 << len(entry), name="multiples")
            if in_luts:
                memory.attr = IN_LUTS
                writer = reader = memory.get_port(write_capable=True, async_read=True)
            else:
                writer, reader = (
                    memory.get_port(write_capable=True, mode=READ_FIRST),
                    memory.get_port(mode=READ_FIRST),
                )
                self.comb += writer.adr.eq(index)
            self.specials += memory, writer, reader
            self.comb += [reader.adr.eq(address), writer.we.eq(write), writer.dat_w.eq(value)]
            read.append(reader.dat_r)
        self.terms = [Term(word, n * bank) for n, word in enumerate(registered(self, read, "looked_up"))]
