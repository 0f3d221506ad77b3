"""Drives the engine's gateware, alone, in Verilator: through its registers and its DMA, as firmware does."""

import functools
import subprocess
from pathlib import Path

from litex.gen.fhdl.verilog import convert
from litex.soc.interconnect import csr_bus
from migen import ClockDomain, Module, Signal

from litesike import sim
from litesike.gateware.fp_alu import Engine, Shape, isa
from litesike.gateware.fp_alu.isa import Fault, Transfer
from litesike.sim.verilate import verilate

# Two small engines that between them take every other turn of the generator.
SMALL = Shape(bits=237, z=180, limb=24, rows=2, lanes=1, queues=2)
MANY_LANES = Shape(bits=236, z=150, limb=17, rows=1, lanes=3, pairs=True, queues=4, tables=True)
FASTER = 9, 8, 0  # clocks much like a build's


class Platform:
    device = "rig"


@functools.cache
def built(shape, two_clocks):
    top, engine = Module(), Engine(shape, domain="engine") if two_clocks else Engine(shape)
    top.clock_domains.cd_sys = ClockDomain("sys")
    top.clock_domains.cd_engine = ClockDomain("engine", reset_less=True)
    csrs = engine.get_csrs()
    bank = csr_bus.CSRBank(csrs, bus=csr_bus.Interface(data_width=32))
    top.submodules += engine, bank
    pins = {top.cd_sys.clk, top.cd_sys.rst, top.cd_engine.clk}
    for prefix, bus, inputs, outputs in (
        ("csr", bank.bus, ["adr", "we", "dat_w"], ["dat_r"]),
        ("dma", engine.bus, ["ack", "err", "dat_r"], ["adr", "we", "stb", "dat_w"]),
    ):
        for name in inputs + outputs:
            inner = getattr(bus, name)
            pin = Signal(len(inner), name_override=f"{prefix}_{name}")
            top.comb += inner.eq(pin) if name in inputs else pin.eq(inner)
            pins.add(pin)
    verilog = convert(top, pins, name="rig", platform=Platform()).main_source
    files = {
        "rig.v": "\n".join(line for line in verilog.splitlines() if not line.startswith("//")),
        "rig.cpp": Path(__file__).with_name("engine_rig.cpp").read_text(),
        "clocks.h": Path(sim.__file__).with_name("harness").joinpath("clocks.h").read_text(),
    }
    registers = {csr.name: i for i, csr in enumerate(csrs)}
    return verilate("engine", "rig", files), registers, engine._status.fields


class Rig:
    """`clocks` is the engine's cycles, the system's in the same time, and the engine's phase in degrees.

    Without them, the engine is on the system's clock.
    """

    def __init__(self, shape, clocks=None):
        self.shape = shape
        program, self.registers, self.fields = built(shape, clocks is not None)
        command = [program, *map(str, clocks or (1, 1, 0))]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def _ask(self, kind, x, y=0):
        self.process.stdin.write(f"{kind} {x:x} {y:x}\n")
        if kind in "wmsx":
            return None
        self.process.stdin.flush()
        return int(self.process.stdout.readline(), 16)

    def write(self, **values):
        for name, value in values.items():
            self._ask("w", self.registers[name], value)

    def read(self, name):
        return self._ask("r", self.registers[name])

    def status(self, name):
        field = getattr(self.fields, name)
        return self.read("status") >> field.offset & (1 << field.size) - 1

    def faults(self):
        self.wait()
        raised = self.status("faults")
        return {fault for fault in Fault if raised >> fault & 1}

    def wait(self):
        """Returns the system's cycles that it took."""
        cycles = self._ask("i", self.registers["status"])
        assert cycles < 1_000_000, "the engine hangs"
        return cycles

    def sleep(self, cycles):
        self._ask("s", cycles)

    def reset(self, cycles=1):
        self._ask("x", cycles)

    def wipe(self):
        self.write(wipe=1)
        self.wait()

    def transfer(self, kind, target, words, count=1, address=0):
        command = isa.TRANSFER.pack(kind=kind, target=target, words=words, more=count - 1)
        self.write(address=address, transfer=command)

    def place(self, words, at=0):
        for i, word in enumerate(words, at):
            self._ask("m", i, word)

    def memory(self, words):
        """The first so many, as one number."""
        return self._ask("p", words)

    def load_kernels(self, words, at=0):
        self.place(words)
        self.transfer(Transfer.KERNELS, at, len(words))
        self.wait()

    def load(self, slot, values, words=None):
        words = words or self.shape.words
        self.place([value >> 32 * i & 0xFFFFFFFF for value in values for i in range(words)])
        self.transfer(Transfer.LOAD, slot, words, len(values))
        self.wait()

    def store(self, slot, count):
        """Waits for the queues, and reads `count` slots as signed integers."""
        words, half = self.shape.words, 1 << self.shape.width - 1
        self.wait()
        self.transfer(Transfer.STORE, slot, words, count)
        self.wait()
        raw = self.memory(count * words)
        return [((raw >> 32 * words * n) + half) % (2 * half) - half for n in range(count)]

    def call(self, first, length, arguments=(), queue=0, tag=0, **loop):
        a0, a1, a2, a3 = [*arguments, 0, 0, 0, 0][:4]
        self.write(slots=isa.SLOT_LIST.pack(argument0=a0, argument1=a1, argument2=a2, tag=tag))
        if loop:
            self.write(loop=isa.LOOP.pack(**loop))
        self.write(**{f"queue{queue}": isa.CALL.pack(first=first, last=first + length - 1, argument3=a3)})

    def after(self, queue, other, ticket):
        name = "transfer" if queue == isa.TRANSFER_QUEUE else f"queue{queue}"
        self.write(**{name: isa.WAIT.pack(wait=1, queue=other, ticket=ticket)})
