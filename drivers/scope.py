"""Records simulated power traces: for each of the engine's cycles, the bits that toggle in the whole SoC."""

from __future__ import annotations

import itertools
import os
import struct
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import LiteSikeError
from .device import SIMULATOR_SECONDS
from .errors import LinkError
from .link import ProcessLink

Trace: TypeAlias = NDArray[np.int16]

_ADVANCE, _TOTAL, _SIGNALS, _CONTROL = range(4)  # as in sim/harness/power.h, and so is the next
_CYCLE = np.dtype(
    [(name, np.int16) for name in ("sampled", "op", "d", "a", "b", "queue", "tag", "lane", "flags")]
)
_LONGEST_RUN = 20_000_000  # cycles without a wait for input


class Window(NamedTuple):
    """Of the cycles when the trigger pin is high, or was within `tail`: `length` after the first `skip`."""

    length: int
    skip: int = 0
    tail: int = 0
    timer: bool = False  # the firmware's timer stands for the pin


class _Simulator:
    def __init__(self, command: Sequence[str]) -> None:
        self.link = ProcessLink([*command, "--scope", "--hang", str(_LONGEST_RUN)])
        self._pending = bytearray()

    def ask(self, kind: int, window: Window, data: bytes) -> None:
        head = struct.pack("=6I", kind, window.timer, window.tail, window.skip, window.length, len(data))
        self.link.write(head + data)

    def answer(self) -> bytes:
        return self._read(*struct.unpack("=I", self._read(4)))

    def _read(self, count: int) -> bytes:
        while len(self._pending) < count:
            if not (chunk := self.link.read(SIMULATOR_SECONDS)):
                raise LinkError(f"the simulator made no trace in {SIMULATOR_SECONDS:g} s")
            self._pending += chunk
        data = bytes(self._pending[:count])
        del self._pending[:count]
        return data


class Scope:
    """A simulator on each core, whose firmware has read `setup` and waits for more.

    Every trace starts from that state, with its own bytes on the UART, and ends with its window.
    """

    def __init__(self, command: Sequence[str], setup: bytes = b"") -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._simulators = [_Simulator(command) for _ in range(cores)]
        self._owing: deque[_Simulator] = deque()
        self.signals = list(self._answers(_ADVANCE, Window(0), [setup] * cores))[0].decode().split()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for simulator in self._simulators:
            simulator.link.close()

    def control(self, window: Window, data: bytes) -> NDArray[np.void]:
        """The sequencer's registers in each cycle up to the window's end, and whether that was `sampled`."""
        (answer,) = self._answers(_CONTROL, window, [data])
        cycles = np.frombuffer(answer, _CYCLE).copy()
        cycles["tag"] = np.roll(cycles["tag"], 1)  # the sequencer has it a cycle before its instruction
        return cycles

    def traces(self, window: Window, inputs: Iterable[bytes], by_signal: bool = False) -> Iterator[Trace]:
        """One for each input, in order. With `by_signal`, a cycle has a count for each of `signals`."""
        shape = (window.length, len(self.signals)) if by_signal else (window.length,)
        for answer in self._answers(_SIGNALS if by_signal else _TOTAL, window, inputs):
            trace = np.frombuffer(answer, np.int16).reshape(-1, *shape[1:])
            if len(trace) < window.length:
                raise LiteSikeError(
                    f"the time depends on the input: one trace has {len(trace)} cycles, not {window.length}"
                )
            yield trace

    def _answers(self, kind: int, window: Window, inputs: Iterable[bytes]) -> Iterator[bytes]:
        while self._owing:  # from a recording that was abandoned
            self._owing.popleft().answer()
        # Each simulator has drawn its own entropy. Two groups that take turns must not get one each.
        turns = [simulator for simulator in self._simulators for _ in range(1 if kind == _ADVANCE else 2)]
        for simulator, data in zip(itertools.cycle(turns), inputs):
            simulator.ask(kind, window, data)
            self._owing.append(simulator)
            if len(self._owing) > 2 * len(turns):
                yield self._owing.popleft().answer()
        while self._owing:
            yield self._owing.popleft().answer()
