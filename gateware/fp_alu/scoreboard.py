"""The results that are still to be written, and whether an instruction needs one of them."""

from __future__ import annotations

from typing import Any

from migen import Cat, If, Module, Mux, Record, Signal

from .words import any_of, rotated


def span_layout(slot_bits: int) -> list[tuple[str, int]]:
    """One slot, or one and the next."""
    return [("first", slot_bits), ("last", slot_bits)]


def write_layout(slot_bits: int) -> list[tuple[str, int]]:
    return [("valid", 1), ("slot", slot_bits)]


def overlap(x: Record, y: Record, pairs: bool) -> Any:
    """A pair's even slot lies beside its last, in the sense that they differ in bit 0 at most. Its odd one
    lies beside its first. So two comparisons do, however the pairs are aligned."""
    if not pairs:
        return x.first == y.first
    even = ~(x.first[0] & x.last[0]) & ~(y.first[0] & y.last[0]) & (x.last[1:] == y.last[1:])
    odd = (x.first[0] | x.last[0]) & (y.first[0] | y.last[0]) & (x.first[1:] == y.first[1:])
    return even | odd


class Pending(Module):
    """Lists the instructions of one unit, which end in the order in which they began.

    With `add`, the place in `adding` takes one that `writes` the slots `d`, or else `tests`. A cycle after
    `due`, `write` has a slot of the oldest: its first, or with `ends` its last, and its place is `leaving`.
    """

    def __init__(self, places: int, d: Record, writes: Any, tests: Any) -> None:
        self.add, self.due, self.ends = Signal(), Signal(), Signal()
        self.adding, self.leaving = Signal(places), Signal(places)
        self.write = Record(write_layout(len(d.first)))
        self.slots = [Record(d.layout, name="pending", reset_less=True) for _ in range(places)]
        self.writing, self.testing = Signal(places), Signal(places)

        newest, oldest = Signal(places, reset=1), Signal(places, reset=1)
        self.comb += [self.adding.eq(Mux(self.add, newest, 0)), self.leaving.eq(Mux(self.ends, oldest, 0))]
        of_oldest = [Mux(oldest[i], Mux(self.ends, x.last, x.first), 0) for i, x in enumerate(self.slots)]
        self.sync += [
            If(self.add, newest.eq(rotated(newest))),
            If(self.ends, oldest.eq(rotated(oldest))),
            *(If(self.adding[i], x.raw_bits().eq(d.raw_bits())) for i, x in enumerate(self.slots)),
            self.writing.eq(self.writing & ~self.leaving | Mux(writes, self.adding, 0)),
            self.testing.eq(self.testing & ~self.leaving | Mux(tests, self.adding, 0)),
            self.write.valid.eq(self.due & ((self.writing & oldest) != 0)),
            self.write.slot.eq(any_of(of_oldest)),
        ]

    def needed_by(self, request: Record, pairs: bool) -> Any:
        """A bit for each place."""
        return Cat(
            needs(request, x, self.writing[i], self.testing[i], pairs) for i, x in enumerate(self.slots)
        )


def needs(request: Record, d: Record, writes: Any, tests: Any, pairs: bool) -> Any:
    """Whether `request` must wait for an instruction that `writes` the slots `d`, or that `tests`."""
    named = [request.uses[n] & overlap(getattr(request, name), d, pairs) for n, name in enumerate("dab")]
    return writes & any_of(named) | tests & request.reads_flag
