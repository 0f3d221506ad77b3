"""A simulator for gates, registers, memories and multipliers. Each family's primitives are built from those.

A netlist is compiled to programs for gates.cpp, since a C++ compiler would take longer over it than the
simulation does. The programs are cut into blocks, and each runs only if one of its inputs may have changed.
"""

import ctypes
import random
import re
import struct
from array import array
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import chain
from pathlib import Path

from litesike.boards.wiring import BAUD
from litesike.toolchain import cache, tools

END, GATE, WIDE_GATE, COPY, MULTIPLY, READ, WRITE = range(7)
LOW, HIGH = 0, 1  # other nets are numbered from two
BLOCK = 16  # operations


def _interpreter():
    source = Path(__file__).with_suffix(".cpp")

    def make(folder):
        tools.run(tools.CXX, "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", source, cwd=folder)

    run = ctypes.CDLL(str(cache.build("gates", [source], make) / "a.out")).run
    run.argtypes = [ctypes.c_void_p] * 3
    return run


def copy(source, output):
    return [source], [output], [COPY, source, output]


def gate(table, inputs, output):
    assert len(inputs) <= 6
    if len(inputs) <= 4:
        return inputs, [output], [GATE, table, *[*inputs, *[LOW] * 4][:4], output]
    halves = struct.unpack("<2i", table.to_bytes(8, "little"))
    return inputs, [output], [WIDE_GATE, *halves, *[*inputs, LOW][:6], output]


class Gates:
    """`pins` names buses. A family adds its primitives, sets `vco` and `periods`, and calls `_compile`."""

    def __init__(self, nets, pins):
        self.v, self.pins = bytearray(nets), pins
        self.v[HIGH] = 1
        self.vco = 1  # the rate of the ticks that `periods` counts, as a multiple of the oscillator's
        self.periods = {}  # of each clock that the chip makes, by its net
        self._logic = []  # an operation is (inputs, outputs, code), where a memory counts as one net
        self._reads, self._writes, self._registers = (defaultdict(list) for _ in range(3))  # by clock

    def _compile(self, turns):
        """Each of `turns` is a list of operations that moves a signal on in the rings."""
        blocks = []  # as (flag, operations)

        def program(operations, size=BLOCK):
            first = len(blocks)
            for at in range(0, len(operations), size):
                blocks.append((self._allocate([1]), operations[at : at + size]))
            return range(first, len(blocks))

        logic = [number for level in self._levels() for number in program(level)]
        stages = [
            {clock: program(operations) for clock, operations in stage.items()}
            for stage in (self._reads, self._writes, self._registers)
        ]
        turns = [program(turn, len(turn) or 1) for turn in turns]

        readers = defaultdict(set)
        for flag, operations in blocks:
            for inputs, _, _ in operations:
                for net in inputs:
                    readers[net].add(flag)
        self._code, self._blocks = array("i"), []
        for flag, operations in blocks:
            raised = {reader for _, outputs, _ in operations for net in outputs for reader in readers[net]}
            self._blocks.append((flag, len(self._code)))
            self._code.extend(
                [len(raised), *raised, *(word for *_, code in operations for word in code), END]
            )

        self._logic_blocks, self._stages, self._readers = logic, stages, readers
        self._settle, self._edges = self._program(), {}
        self._turns = [self._program(turn) for turn in turns]
        self._run, self._memory = _interpreter(), ctypes.addressof(ctypes.c_char.from_buffer(self.v))
        self._random = random.Random(1)
        self._execute(self._settle)

    def _levels(self):
        """The logic in lists, each of which reads only those before it. Like operations run best together."""
        drivers = {net: i for i, (_, outputs, _) in enumerate(self._logic) for net in outputs}
        sorter = TopologicalSorter(
            {i: {drivers[net] for net in op[0] if net in drivers} for i, op in enumerate(self._logic)}
        )
        sorter.prepare()
        # Operations that are met one after another, on the way back from the registers, change together.
        clocked = (
            op
            for stage in (self._registers, self._writes, self._reads)
            for ops in stage.values()
            for op in ops
        )
        waiting, met = [net for inputs, _, _ in clocked for net in inputs][::-1], {}
        while waiting:
            if (i := drivers.get(waiting.pop())) is not None and i not in met:
                met[i] = len(met)
                waiting += self._logic[i][0]
        while ready := sorter.get_ready():
            yield [
                self._logic[i] for i in sorted(ready, key=lambda i: (self._logic[i][2][0], met.get(i, -1)))
            ]
            sorter.done(*ready)

    def get(self, pin):
        return sum(self.v[int(net)] << i for i, net in enumerate(self.pins[pin]))

    def set(self, pin, value):
        for i, net in enumerate(self.pins[pin]):
            self.v[net] = value >> i & 1
            for flag in self._readers[net]:
                self.v[flag] = 1
        self._execute(self._settle)

    def edge(self, *clocks):
        """Those nets rise together."""
        if clocks not in self._edges:
            self._edges[clocks] = self._program(*(stage.get(c, ()) for stage in self._stages for c in clocks))
        self._execute(self._edges[clocks])

    def jitter(self):
        """Lets a signal move on in the rings, or not."""
        if self._turns and self._random.getrandbits(1):
            self._execute(self._random.choice(self._turns))

    def _program(self, *parts):
        """Those blocks, and then the logic."""
        return array("i", [*(word for n in chain(*parts, self._logic_blocks) for word in self._blocks[n]), 0])

    def _execute(self, program):
        self._run(self._memory, self._code.buffer_info()[0], program.buffer_info()[0])

    def _allocate(self, values):
        self.v += bytes(values)
        return len(self.v) - len(values)

    def _tabled(self, function, inputs, output):
        live = sorted(set(inputs) - {LOW, HIGH})
        table = 0
        for row in range(1 << len(live)):
            values = {LOW: 0, HIGH: 1} | {net: row >> i & 1 for i, net in enumerate(live)}
            table |= bool(function(*(values[net] for net in inputs))) << row
        return gate(table, live, output)

    def _gate(self, function, *inputs, output=None):
        output = output or self._allocate([0])
        self._logic.append(self._tabled(function, inputs, output))
        return output

    def _register(self, clock, function, *inputs, output):
        self._registers[clock].append(copy(self._gate(function, *inputs), output))

    def _held(self, clock, enable, net, reset=LOW):
        held = self._allocate([0])
        self._register(
            clock, lambda r, e, d, q: not r and (d if e else q), reset, enable, net, held, output=held
        )
        return held

    def _multiply(self, a, b, c, outputs):
        """a * b + c, where `a` and `b` are signed."""
        buses = a, b, c, outputs
        self._logic.append(([*a, *b, *c], outputs, [MULTIPLY, *map(len, buses), *a, *b, *c, *outputs]))

    def _look_up(self, memory, address, outputs):
        """A read that waits for no clock."""
        code = [READ, HIGH, memory, len(outputs), len(address), *address, LOW, *address, *outputs]
        self._logic.append(([memory, *address], outputs, code))

    def _read(self, clock, enable, memory, address, rival, outputs):
        """`rival` is another port's write enable and address. A read of the word written gets noise."""
        staged, (writing, written) = [self._allocate([0]) for _ in outputs], rival
        place = [memory, len(outputs), len(address), *address]
        inputs = [enable, memory, *address, writing, *written]
        self._reads[clock].append((inputs, staged, [READ, enable, *place, writing, *written, *staged]))
        self._registers[clock] += (copy(*pair) for pair in zip(staged, outputs, strict=True))

    def _write(self, clock, enable, memory, address, bits):
        """`bits` has an enable and a value for each bit of the word."""
        nets = [*address, *chain(*bits)]
        code = [WRITE, enable, memory, len(bits), len(address), *nets]
        self._writes[clock].append(([enable, memory, *nets], [memory], code))


def cycles(gates, system, engine):
    """Runs both clocks, and yields after each edge of the system's."""
    due = {net: gates.periods[net] for net in (system, engine)}
    while True:
        now = min(due.values())
        rising = tuple(net for net, tick in due.items() if tick == now)
        gates.edge(*rising)
        due |= {net: now + gates.periods[net] for net in rising}
        if system in rising:
            gates.jitter()
            yield


def talk(gates, system, engine, oscillator_hz, script, last):
    """Plays `script`'s lines into the UART's pins, each after a prompt. Gives the answer up to `last`."""
    bit = oscillator_hz * gates.vco / gates.periods[system] / BAUD
    heard, sending, receiving, lines, sent_at = "", [], None, list(script), 0.0
    gates.set("serial_rx", 1)
    for cycle, _ in zip(range(1, 20_000_000), cycles(gates, system, engine), strict=False):
        if sending and cycle >= sent_at:
            gates.set("serial_rx", sending.pop(0))
            sent_at += bit
        if receiving is None:
            if cycle > bit and not gates.get("serial_tx"):
                receiving, due = [], cycle + 1.5 * bit
        elif cycle >= due:
            receiving.append(gates.get("serial_tx"))
            due += bit
            if len(receiving) == 9:
                heard += chr(sum(level << i for i, level in enumerate(receiving[:8])))
                print(heard[-1], end="", flush=True)
                receiving = None
                if re.search(last, heard):
                    return heard
                if heard.endswith("> ") and lines:
                    frames = (byte << 1 | 1 << 9 for byte in f"{lines.pop(0)}\r".encode())
                    sending, sent_at = [frame >> i & 1 for frame in frames for i in range(10)], cycle
    raise AssertionError(heard)
