"""A simulator for gates, registers, memories and multipliers. Each family's primitives are built from those.

A netlist is compiled to programs for gates.cpp, since a C++ compiler would take longer over it than the
simulation does.
"""

import ctypes
import random
import re
import struct
from array import array
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from litesike import cache, tools
from litesike.boards.wiring import BAUD

END, GATE, WIDE_GATE, COPY, MULTIPLY, READ, WRITE = range(7)
LOW, HIGH = 0, 1  # other nets are numbered from two


def _interpreter():
    source = Path(__file__).with_suffix(".cpp")

    def make(folder):
        tools.run(tools.CXX, "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", source, cwd=folder)

    run = ctypes.CDLL(str(cache.build("gates", [source], make) / "a.out")).run
    run.argtypes = [ctypes.c_void_p] * 2
    return run


def gate_code(table, inputs, output):
    assert len(inputs) <= 6
    if len(inputs) <= 4:
        return [GATE, table, *[*inputs, *[LOW] * 4][:4], output]
    return [WIDE_GATE, *struct.unpack("<2i", table.to_bytes(8, "little")), *[*inputs, LOW][:6], output]


class Gates:
    """`pins` names buses. A family adds its primitives, sets `vco` and `periods`, and calls `_compile`."""

    def __init__(self, nets, pins):
        self.v, self.pins = bytearray(nets), pins
        self.v[HIGH] = 1
        self.vco = 1  # the rate of the ticks that `periods` counts, as a multiple of the oscillator's
        self.periods = {}  # of each clock that the chip makes, by its net
        self._logic = []  # as (inputs, outputs, code)
        self._reads, self._writes, self._registers = (defaultdict(list) for _ in range(3))  # by clock

    def _compile(self, turns, ring_nets):
        """Each of `turns` is code that moves a signal on in the rings, which may change `ring_nets`."""
        drivers = {net: i for i, (_, outputs, _) in enumerate(self._logic) for net in outputs}
        sorter = TopologicalSorter(
            {i: {drivers[net] for net in op[0] if net in drivers} for i, op in enumerate(self._logic)}
        )
        sorter.prepare()
        ordered = []
        while ready := sorter.get_ready():  # the interpreter is quickest on a run of like operations
            ordered += sorted((self._logic[i] for i in ready), key=lambda op: op[2][0])
            sorter.done(*ready)
        self._logic = ordered
        self._run, self._memory = _interpreter(), ctypes.addressof(ctypes.c_char.from_buffer(self.v))
        self._programs, self._random = {}, random.Random(1)
        self._settle_all = array("i", [*(word for *_, code in self._logic for word in code), END])
        self._turns = [array("i", [*code, END]) for code in turns]
        self._settle_rings = array("i", [*self._cone(ring_nets), END])
        self._execute(self._settle_all)

    def get(self, pin):
        return sum(self.v[int(net)] << i for i, net in enumerate(self.pins[pin]))

    def set(self, pin, value):
        for i, net in enumerate(self.pins[pin]):
            self.v[net] = value >> i & 1
        self._execute(self._settle_all)

    def edge(self, *clocks):
        """Those nets rise together."""
        if clocks not in self._programs:
            code = [word for c in clocks for op in self._reads[c] for word in op]
            code += [word for c in clocks for _, op in self._writes[c] for word in op]
            code += [word for c in clocks for pair in self._registers[c] for word in (COPY, *pair)]
            changed = {net for c in clocks for _, net in self._registers[c]}
            changed |= {memory for c in clocks for memory, _ in self._writes[c]}
            self._programs[clocks] = array("i", [*code, *self._cone(changed), END])
        self._execute(self._programs[clocks])

    def jitter(self):
        """Lets a signal move on in the rings, or not."""
        if self._turns and self._random.getrandbits(1):
            self._execute(self._random.choice(self._turns))
            self._execute(self._settle_rings)

    def _execute(self, program):
        self._run(self._memory, program.buffer_info()[0])

    def _cone(self, changed):
        for inputs, outputs, code in self._logic:
            if not changed.isdisjoint(inputs):
                changed.update(outputs)
                yield from code

    def _allocate(self, values):
        self.v += bytes(values)
        return len(self.v) - len(values)

    def _code(self, function, inputs, output):
        live = sorted(set(inputs) - {LOW, HIGH})
        table = 0
        for row in range(1 << len(live)):
            values = {LOW: 0, HIGH: 1} | {net: row >> i & 1 for i, net in enumerate(live)}
            table |= bool(function(*(values[net] for net in inputs))) << row
        return gate_code(table, live, output)

    def _gate(self, function, *inputs, output=None):
        output = output or self._allocate([0])
        self._logic.append((inputs, [output], self._code(function, inputs, output)))
        return output

    def _register(self, clock, function, *inputs, output):
        self._registers[clock].append((self._gate(function, *inputs), output))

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
        self._reads[clock].append([READ, enable, *place, writing, *written, *staged])
        self._registers[clock] += zip(staged, outputs, strict=True)

    def _write(self, clock, enable, memory, address, bits):
        """`bits` has an enable and a value for each bit of the word."""
        place = [memory, len(bits), len(address), *address]
        self._writes[clock].append((memory, [WRITE, enable, *place, *(net for pair in bits for net in pair)]))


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
