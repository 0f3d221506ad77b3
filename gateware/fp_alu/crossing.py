"""What passes between the system's clock and the engine's. Either may be up to 16 times the other.

Nothing here is ever reset: one side's pointer would jump while the other side was reading it. A FIFO is
emptied by reading it. The only constraint is that no path between the clocks takes longer than the faster
one's period, so that what changes on different cycles arrives in that order.
"""

from __future__ import annotations

from functools import reduce
from operator import xor
from typing import Any

from migen import READ_FIRST, Cat, ClockDomainsRenamer, Memory, Module, Mux, Signal
from migen.fhdl.decorators import ModuleTransformer
from migen.fhdl.tools import list_targets
from migen.fhdl.visit import NodeTransformer
from migen.genlib.cdc import GrayCounter, MultiReg

from .isa import MOST_RATIO
from .words import IN_LUTS, incremented

FIFO_MEMORY = "crossing"  # the name of each FIFO's memory


class _Counting(NodeTransformer):
    """The only sums here count by one."""

    def visit_Operator(self, node: Any) -> Any:
        return incremented(node.operands[0]) if node.op == "+" else super().visit_Operator(node)


class _Unbroken(ModuleTransformer):
    """Takes a module's registers off the reset, and puts its counters in LUTs."""

    def transform_fragment(self, _: Any, fragment: Any) -> None:
        fragment.comb = _Counting().visit(fragment.comb)
        for register in list_targets(list(fragment.sync.values())):
            register.reset_less = True


def synchronised(module: Module, register: Signal, domain: str) -> Signal:
    """`register`, of the other clock, two cycles of `domain` later. Each bit crosses alone."""
    seen = Signal(len(register), name="seen")
    module.specials += MultiReg(register, seen, domain)
    return seen


def _counter(bits: int, domain: str) -> GrayCounter:
    return ClockDomainsRenamer(domain)(_Unbroken()(GrayCounter(bits)))


class Fifo(Module):
    """`we` sends `din` if `writable`, and `re` takes `dout` if `readable`.

    Unlike Migen's, it rests for a cycle after each read. That keeps `re` away from the memory's address.
    """

    def __init__(self, width: int, depth: int, source: str, target: str) -> None:
        self.we, self.din, self.writable = Signal(), Signal(width), Signal()
        self.re, self.readable = Signal(), Signal(reset_less=True)
        self.submodules.produce = produce = _counter(depth.bit_length(), source)
        self.submodules.consume = consume = _counter(depth.bit_length(), target)
        produced, consumed = synchronised(self, produce.q, target), synchronised(self, consume.q, source)
        storage = Memory(width, depth)
        storage.name_override, storage.attr = FIFO_MEMORY, IN_LUTS
        writer = storage.get_port(write_capable=True, mode=READ_FIRST, clock_domain=source)
        reader = storage.get_port(mode=READ_FIRST, clock_domain=target)
        self.specials += storage, writer, reader
        self.dout, self.occupied = reader.dat_r, consume.q != produced
        self.comb += [
            self.writable.eq(produce.q != Cat(consumed[:-2], ~consumed[-2:])),  # which is a lap ahead
            produce.ce.eq(self.we & self.writable),
            consume.ce.eq(self.re & self.readable),
            writer.we.eq(produce.ce),
            writer.adr.eq(produce.q_binary),
            writer.dat_w.eq(self.din),
            reader.adr.eq(consume.q_binary),
        ]
        sync = getattr(self.sync, target)
        sync += self.readable.eq(self.occupied & ~consume.ce)


class Tally(Module):
    """`arrived`, in `target`, is how many cycles of `source` had an `event` since it last said."""

    def __init__(self, event: Any, source: str, target: str) -> None:
        bits = MOST_RATIO.bit_length()
        self.submodules.counter = counter = _counter(bits, source)
        gray = synchronised(self, counter.q, target)
        count, before = Signal(bits), Signal(bits, reset_less=True)
        self.arrived = Signal(bits)
        self.comb += [
            counter.ce.eq(event),
            count.eq(Cat(reduce(xor, gray[low:]) for low in range(bits))),
            self.arrived.eq(count - before),
        ]
        sync = getattr(self.sync, target)
        sync += before.eq(count)


class Channel(Module):
    """A FIFO for secrets. `write` sends `tail` if `writable`; `read` takes `head` if `valid`.

    With `erase` the source fills it with blanks, which the target never sees. With `drain` the target drops
    all that comes. A wipe is long enough for the blanks to reach every entry.
    """

    DEPTH = 16

    def __init__(self, width: int, source: str, target: str) -> None:
        self.write, self.tail, self.erase = Signal(), Signal(width), Signal()
        self.read, self.head, self.valid, self.drain = Signal(), Signal(width), Signal(), Signal()
        self.submodules.fifo = queue = Fifo(1 + width, self.DEPTH, source, target)
        self.writable, self.occupied = queue.writable, queue.occupied
        wanted = queue.dout[0] & ~self.drain
        self.comb += [
            queue.we.eq(self.write | self.erase),
            queue.din.eq(Mux(self.erase, 0, Cat(1, self.tail))),
            queue.re.eq(self.read | ~wanted),
            self.head.eq(queue.dout[1:]),
            self.valid.eq(queue.readable & wanted),
        ]
