"""Counters that show where the engine's time goes. They run freely: take the difference of two readings."""

from __future__ import annotations

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import Cat, ClockDomainsRenamer, If, Memory, Module, Mux, Signal
from migen.genlib.cdc import MultiReg

from .crossing import Tally
from .isa import TAG_BITS
from .sequencer import Sequencer
from .words import IN_LUTS

COUNTS_MEMORY = "counts"


class _Counts(Module):
    """Sixteen bits for each tag, of which that of `selected` is `shown`.

    A count takes two cycles to change. An `event` that comes meanwhile is filed with the next.
    """

    def __init__(self, event: Any, tag: Signal, selected: Signal) -> None:
        counts = Memory(16, 1 << TAG_BITS, name=COUNTS_MEMORY)
        counts.attr = IN_LUTS
        counting, reading = (
            counts.get_port(write_capable=True, async_read=True),
            counts.get_port(async_read=True),
        )
        self.specials += counts, counting, reading
        self.tag, self.overflow, self.shown = Signal(TAG_BITS), Signal(), reading.dat_r
        address, amount, before, total = Signal(TAG_BITS), Signal(2), Signal(16), Signal(17)
        fetching, writing, deferred = Signal(), Signal(), Signal()
        added = Signal.like(amount)
        self.comb += [
            total.eq(before + added),
            counting.adr.eq(address),
            counting.we.eq(writing),
            counting.dat_w.eq(total),
            reading.adr.eq(selected),
        ]
        self.sync += [
            fetching.eq(~fetching & (event | deferred)),
            deferred.eq(fetching & event),
            If(~fetching, address.eq(tag), amount.eq(Cat(event ^ deferred, event & deferred))),
            writing.eq(fetching),
            before.eq(counting.dat_r),
            added.eq(amount),
            self.overflow.eq(writing & total[-1]),
            self.tag.eq(address),
        ]


class Profile(LiteXModule):
    """Counts cycles of `domain`. One in which some queue has an instruction is filed under the tag of the
    last one issued. A tag's counts cross bit by bit, so they are sound only while no call is running.
    """

    def __init__(self, sequencer: Sequencer, busy: Any, asking: Any, transferring: Any, domain: str) -> None:
        sync = getattr(self.sync, domain)
        asked, moved, stalled, resting = Signal(), Signal(), Signal(), Signal()
        sync += [
            asked.eq(asking),
            moved.eq(transferring),
            resting.eq(sequencer.issued),
            stalled.eq(asked & ~sequencer.issued & ~resting),
        ]
        counters = {
            "busy": (busy, "Cycles with a command queued or running."),
            "stalls": (stalled, "Cycles in which a queue had an instruction, and the issue port was idle."),
            "transfers": (moved & ~asked, "Cycles in which only the DMA had work."),
        }
        for name, (event, description) in counters.items():
            counter, tally = CSRStatus(32, name=name, description=description), Tally(event, domain, "sys")
            setattr(self, f"_{name}", counter)
            self.submodules += tally
            self.sync += counter.status.eq(counter.status + tally.arrived)

        self._tag = CSRStorage(TAG_BITS, name="tag", description="Selects what the next two registers show.")
        newest, tag, product_tag = (Signal(TAG_BITS, name=name) for name in ("newest", "tag", "product_tag"))
        multiplying, counted = Signal(), [Signal(2, name="counted") for _ in range(2)]
        sync += [
            newest.eq(sequencer.tag),
            multiplying.eq(sequencer.multiplying),
            If(newest != 0, tag.eq(newest)),
            If(multiplying, product_tag.eq(Mux(newest != 0, newest, tag))),
            counted[0].eq(Cat(asked, sequencer.multiplied)),
            counted[1].eq(counted[0]),  # which is when their tags are known
        ]
        for name, event, at in (("cycles", counted[1][0], tag), ("products", counted[1][1], product_tag)):
            shown = CSRStatus(32, name=name)
            setattr(self, f"_{name}", shown)
            # A count is in halves, which keeps its adder short.
            low = ClockDomainsRenamer(domain)(_Counts(event, at, self._tag.storage))
            high = ClockDomainsRenamer(domain)(_Counts(low.overflow, low.tag, self._tag.storage))
            self.submodules += low, high
            self.specials += MultiReg(Cat(low.shown, high.shown), shown.status, n=1 if domain == "sys" else 2)
