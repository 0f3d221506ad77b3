"""The slots, in block RAM."""

from __future__ import annotations

from collections.abc import Sequence

from migen import READ_FIRST, Cat, Memory, Module, Signal

from .words import element, fanned

_REACH = 256  # the bits of block RAM that one register of an address serves


class Slots(Module):
    """A copy of the slots for each of `addresses`, whose `outputs` follow them by two cycles.

    A cycle after `write` and its `target`, every copy takes `d`.
    """

    def __init__(self, d: Sequence[Signal], ports: int, slot_bits: int) -> None:
        self.addresses = [Signal(slot_bits, name="address") for _ in range(ports)]
        self.write, self.target = Signal(), Signal(slot_bits)
        self.outputs = [element(sum(map(len, d)), "read") for _ in range(ports)]
        self.banks: list[Memory] = []  # the words of the first copy, and then of the second
        for address, words in zip(self.addresses, self.outputs, strict=True):
            reads, writes = (fanned(self, x, d, _REACH) for x in (address, Cat(self.write, self.target)))
            for word, new, read, write in zip(words, d, reads, writes, strict=True):
                self._bank(word, new, read, write)

    def _bank(self, word: Signal, new: Signal, read: Signal, write: Signal) -> None:
        bank = Memory(len(word), 1 << len(read), name="slots")
        writer, reader = bank.get_port(write_capable=True, mode=READ_FIRST), bank.get_port(mode=READ_FIRST)
        self.specials += bank, writer, reader
        self.banks.append(bank)
        self.comb += [writer.we.eq(write[0]), writer.adr.eq(write[1:]), writer.dat_w.eq(new)]
        self.comb += [reader.adr.eq(read), word.eq(reader.dat_r)]
