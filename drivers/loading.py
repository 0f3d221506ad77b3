"""A modulus, kernels and operands of the user's own, put into the engine through the console."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape, isa
from ..kernels.c.engine import engine_id
from ..kernels.c.text import in_words
from ..kernels.ir.trace import field_constants
from .console import Console, Reply
from .errors import CommandError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Call:
    """Runs the instructions `first` to `last` on the slots `arguments`, `repeats` times from `index` up.

    Each repetition moves the arguments that have a bit in `strided` on by `stride` slots.
    """

    first: int
    last: int
    arguments: Sequence[int]
    repeats: int = 1
    index: int = 0
    stride: int = 0
    strided: int = 0

    def words(self, has_high: bool = False) -> tuple[int, ...]:
        """Its CALL, SLOT_LIST and LOOP, and for an engine that has one its HIGH."""
        if len(self.arguments) > isa.ARGUMENTS:
            raise LiteSikeError(f"a call has at most {isa.ARGUMENTS} arguments, not {len(self.arguments)}")
        if not 1 <= self.repeats <= 1 << isa.INDEX_BITS:
            raise LiteSikeError(f"a call runs 1 to {1 << isa.INDEX_BITS} times, not {self.repeats}")
        arguments = (*self.arguments, 0, 0, 0, 0)[: isa.ARGUMENTS]
        low = {f"argument{n}": slot for n, slot in enumerate(arguments)} | {"index": self.index}
        high = {}
        for name in low if has_high else ():
            high[name], low[name] = divmod(
                low[name], 1 << (isa.INDEX_BITS if name == "index" else isa.SLOT_BITS)
            )
        try:
            return (
                isa.CALL.pack(first=self.first, last=self.last, argument3=low.pop("argument3")),
                isa.SLOT_LIST.pack(**{name: slot for name, slot in low.items() if name != "index"}),
                isa.LOOP.pack(
                    more=self.repeats - 1, index=low["index"], stride=self.stride, strided=self.strided
                ),
                *[isa.HIGH.pack(**high)] * has_high,
            )
        except ValueError as error:
            raise LiteSikeError(f"a call is out of range: {error}") from error


class Cycles(NamedTuple):
    cycles: int  # by the SoC's timer, from before the CPU queues the first call until it sees the engine idle
    busy: int  # the engine's own cycles in which it had a call


def shape_of(console: Console) -> Shape:
    """The engine that is really behind `console`."""
    info = console.info
    if info.get("backend") != "engine":
        raise LiteSikeError(f"{console.link.name} has no engine to load kernels into")
    read: dict[type, Any] = {bool: lambda name: info[name] == "True"}
    stated = (f for f in fields(Shape) if f.name != "slots" or f.name in info)
    return Shape(**{f.name: read.get(type(f.default), info.number)(f.name) for f in stated})


def takes_kernels(console: Console) -> bool:
    """Whether its firmware has the lines that `Loader` sends. Asking wipes the engine."""
    with contextlib.suppress(CommandError):
        Loader(console).clear()
        return True
    return False


class Loader:
    """Slots hold signed integers, as the engine does. A KEM command, a `wipe` or a fault undoes `load`."""

    def __init__(self, console: Console) -> None:
        self.console, self.shape = console, shape_of(console)
        self._line_words = (console.info.number("line_limit") - len("kernels = ")) // 8

    def load(self, shape: Shape, modulus: int, words: Sequence[int]) -> None:
        """Starts work with a library's `words`, compiled for `shape`. Every slot but the constants is zero.

        Kernels that the engine still holds are not sent again.
        """
        if not shape.takes(modulus):
            raise LiteSikeError(
                f"the engine's modulus has at most {shape.bits} bits, and ends in {shape.z} one-bits"
            )
        field = [shape.steps(modulus), *in_words(field_constants(modulus, shape), self.shape.words)]
        kernels = (shape, tuple(words))
        if self.console.kernels == kernels:
            with contextlib.suppress(CommandError):
                self._send("modulus", field)
                return
        self.console.kernels = None
        self.console.request(f"load {engine_id(shape):#010x}")
        for _, part in _parts(words, self._line_words):
            self._send("kernels", part)
        self._send("modulus", field)
        self.console.kernels = kernels

    def clear(self) -> None:
        """Wipes the engine, and leaves the console's keys alone."""
        self.console.kernels = None
        self.console.request(f"load {engine_id(self.shape):#010x}")

    def write(self, slot: int, values: Sequence[int]) -> None:
        self._check_slots(slot, len(values))
        if not all(-(1 << self.shape.width - 1) <= value < 1 << self.shape.width - 1 for value in values):
            raise LiteSikeError(f"a value does not fit a slot's {self.shape.width} bits, sign included")
        for offset, part in _parts(values, (self._line_words - 1) // self.shape.words):
            self._send("write", [slot + offset, *in_words(part, self.shape.words)])

    def run(self, calls: Sequence[Call]) -> Cycles:
        """Calls that share a line run back to back. The counts of several lines are added."""
        high = self.shape.has_high
        replies = [
            self._send("run", (word for call in part for word in call))
            for _, part in _parts([call.words(high) for call in calls], self._line_words // (3 + high))
        ]
        return Cycles(*(sum(reply.number(name) for reply in replies) for name in Cycles._fields))

    def read(self, slot: int, count: int) -> list[int]:
        self._check_slots(slot, count)
        reply = self._send("read", [slot, count]) if count else Reply()
        sign = 1 << self.shape.width - 1
        slots = (reply.data(f"slot{number}", 4 * self.shape.words) for number in range(slot, slot + count))
        return [(int.from_bytes(data, "little") ^ sign) - sign for data in slots]

    def _send(self, name: str, words: Iterable[int]) -> Reply:
        return self.console.request(f"{name} = {''.join(word.to_bytes(4, 'little').hex() for word in words)}")

    def _check_slots(self, first: int, count: int) -> None:
        if not 0 <= first <= first + count <= (slots := self.shape.slots):
            raise LiteSikeError(f"the slots are 0 to {slots - 1}, so there are not {count} from {first}")


def _parts(items: Sequence[Item], size: int) -> Iterator[tuple[int, Sequence[Item]]]:
    return ((start, items[start : start + size]) for start in range(0, len(items), size))
