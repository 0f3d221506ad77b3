"""The SoC with the simulator's pins: a byte stream for the UART's PHY, and the host's bits for noise."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXModule
from litex.soc.cores.uart import UARTInterface
from migen import C, Cat, ClockDomain, Mux, Signal
from migen.fhdl.tools import rename_clock_domain

from ..gateware import beat
from ..gateware.fp_alu.crossing import FIFO_MEMORY
from ..soc.builds import Hardware
from ..soc.core import LiteSikeSoC, without_comments
from ..soc.names import stable_names
from . import engine_map, signals

CPU_PROBES = (
    "lastStagePc",
    "lastStageIsValid",
    "lastStageIsFiring",
    "dataCache_1_io_cpu_memory_address",
    "dataCache_1_io_cpu_memory_isValid",
)


class _Pins:
    """The top module's ports, which harness.cpp knows by these names."""

    def __init__(self) -> None:
        self.signals: set[Signal] = set()

    def __call__(self, name: str, bits: int = 1) -> Signal:
        pin = Signal(bits, name_override=name)
        self.signals.add(pin)
        return pin


class _Clock(LiteXModule):
    """The harness makes both clocks, so one build serves every ratio.

    Each clock has two pins, so that gate.h can stop `cd_engine` and `cd_peripherals` while the rest runs on.
    """

    def __init__(self, pin: _Pins) -> None:
        self.rst, self.beat = pin("restart"), pin("beat", beat.BITS)
        self.cd_engine = ClockDomain("engine", reset_less=True)
        self.cd_engine.clk = pin("engine_clk")
        self.cd_beat = ClockDomain("beat", reset_less=True)
        self.cd_beat.clk = pin("beat_clk")
        self.cd_sys = ClockDomain("sys")
        self.cd_sys.clk = pin("clk")
        self.cd_peripherals = ClockDomain("peripherals")
        self.cd_peripherals.clk, self.cd_peripherals.rst = pin("peripherals_clk"), self.cd_sys.rst
        self.cd_pins = ClockDomain("pins", reset_less=True)
        self.comb += self.cd_pins.clk.eq(self.cd_sys.clk)
        self.sync.pins += self.cd_sys.rst.eq(pin("button") | self.rst)


class _StreamPhy(LiteXModule, UARTInterface):
    """Sends at once, and receives only while the FIFO has room."""

    def __init__(self, pin: _Pins) -> None:
        UARTInterface.__init__(self)
        self.comb += [
            pin("rx_ready").eq(self.source.ready),
            self.source.valid.eq(pin("rx_valid") & self.source.ready),
            self.source.data.eq(pin("rx_data", 8)),
            pin("tx_valid").eq(self.sink.valid),
            pin("tx_data", 8).eq(self.sink.data),
            self.sink.ready.eq(1),
        ]


class _HostNoise(LiteXModule):
    def __init__(self, pin: _Pins) -> None:
        self.enable, self.valid, self.bit = pin("noise_enable"), Signal(), pin("noise_bit")
        self.comb += self.valid.eq(self.enable)


class _GatedSoC(LiteSikeSoC):
    """Moves the parts that mostly rest to `cd_peripherals`, and the beat, which never does, to `cd_beat`.

    `peripherals_active` is high before any edge that gives those parts work, and while they have some.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.peripherals_active = Signal()

    def do_finalize(self) -> None:
        super().do_finalize()
        resting = [self.csr_bridge, self.csr_bankarray, self.keccak, self.entropy]
        if hasattr(self, "engine"):
            resting.append(self.engine)
            rename_clock_domain(self.beat._fragment, "engine", "beat")
        for module in resting:
            rename_clock_domain(module._fragment, "sys", "peripherals")
        asked = self.crg.cd_sys.rst, self.csr_bridge.wishbone.cyc, self.keccak.bus.cyc
        working = self.keccak.permutation.busy, self.keccak.permutation.step, self.noise.enable
        self.comb += self.peripherals_active.eq(Cat(*asked, *working) != 0)


@stable_names
def elaborate(hardware: Hardware, with_engine: bool, top: str) -> tuple[dict[str, str], dict[str, str]]:
    """The files for Verilator and the files for the firmware, each by name."""
    pin, platform = _Pins(), GenericPlatform("simulation", [], name=top)
    soc = _GatedSoC(
        platform,
        hardware,
        crg=_Clock(pin),
        phy=_StreamPhy(pin),
        noise=_HostNoise(pin),
        with_engine=with_engine,
    )
    data = soc.cpu.dbus
    soc.comb += [
        pin("store_valid").eq(data.cyc & data.stb & data.we & data.ack),
        pin("store_address", 32).eq(Cat(C(0, 2), data.adr)),
        pin("store_data", 32).eq(data.dat_w),
        pin("starved").eq(soc.uart.starved),
        pin("timing").eq(soc.timer.run.storage),
        pin("trigger").eq(soc.trigger),
        pin("engine_active").eq(soc.engine.busy if with_engine else 0),
        pin("peripherals_active").eq(soc.peripherals_active),
    ]
    for name, value in (_engine_probes(soc.engine) if with_engine else {}).items():
        soc.comb += Signal(len(value), name_override=f"probe_{name}").eq(value)
    for number, value in enumerate(_control(soc.engine) if with_engine else ()):
        soc.comb += Signal(16, name_override=f"scope_{number}").eq(value)
    for name, value in (_progress(soc.engine) if with_engine else {}).items():
        soc.comb += Signal(16, name_override=f"progress_{name}").eq(value)

    software = soc.software()
    converted = platform.get_verilog(soc, ios=pin.signals, name=top)
    verilog = converted.main_source
    files = {f"{top}.v": without_comments(verilog)}
    for path, *_ in platform.sources:
        # Verilator takes a signal with this comment for an input, and so evaluates the CPU thrice a cycle.
        files[Path(path).name] = Path(path).read_text(encoding="utf-8").replace("/* verilator public */", "")
    banks = soc.engine.datapath.slots.banks[: hardware.shape.words] if with_engine else []
    registers = _engine_registers(soc) if with_engine else {}
    known = engine_map.header(hardware.shape, registers, [converted.ns.get_name(bank) for bank in banks])
    headers = {"engine_map.h": known, "engine_inputs.inc": _engine_inputs(verilog)}
    return files | _visible("".join(files.values())) | headers, software


def _engine_inputs(verilog: str) -> str:
    """What gate.h watches. It can leave out a FIFO's entries, which change only with a pointer."""
    fifos = {name for name in signals.memories(verilog) if name.startswith(FIFO_MEMORY)}
    return "".join(f'"{name}",\n' for name in sorted(signals.crossing_to(verilog, "engine_clk") - fifos))


def _engine_registers(soc: LiteSikeSoC) -> dict[str, int]:
    """Each one's address. None is wider than a word."""
    region = soc.csr_regions["engine"]
    return {csr.name: region.origin + 4 * number for number, csr in enumerate(region.obj)}


def _engine_probes(engine: Any) -> dict[str, Any]:
    dma = Mux(engine.bus.cyc & engine.bus.stb, Cat(engine.bus.adr, engine.bus.we), 0)
    return {f"engine_{name}": probe for name, probe in engine.probes.items()} | {"dma_address": dma}


def _control(engine: Any) -> list[Any]:
    """What power.h logs in each cycle, in the order that drivers/scope.py reads."""
    sequencer, operation = engine.sequencer, engine.sequencer.operation
    instruction = operation.op, operation.d, operation.a, operation.b
    return [*instruction, sequencer.queue, sequencer.tag, sequencer.orders.start, engine.datapath.flags]


def _progress(engine: Any) -> dict[str, Any]:
    """What timeline.h reads beside those."""
    counts = {f"finished{queue}": count for queue, count in enumerate(engine.front.finished)}
    return counts | {"moving": engine.front.transfers.moving}


def _visible(verilog: str) -> dict[str, str]:
    """What the harness may read: audit.h the probes and the memories, and power.h all that toggles."""
    watched = signals.watched(verilog)
    names = ["probe_*", "progress_*", "scope_*", *sorted({*CPU_PROBES, *signals.memories(verilog), *watched})]
    rules = "".join(f'public_flat_rd -module "*" -var "{name}"\n' for name in names)
    return {
        "visible.vlt": f"`verilator_config\n{rules}",
        "watched.inc": "".join(f'{{"{name}", "{signal}"}},\n' for name, signal in watched.items()),
    }
