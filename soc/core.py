"""The SoC, the same in the simulator and on a board."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import asdict
from typing import Any
from unittest.mock import patch

from litex.soc.cores.cpu import CPU
from litex.soc.integration import export
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from migen import Signal

from .. import __version__
from ..gateware import fp_alu
from ..gateware.beat import Beat
from ..gateware.entropy import Entropy
from ..gateware.fp_alu import isa
from ..gateware.fp_alu.tiles import VendorDsp
from ..gateware.keccak import Keccak
from ..gateware.timer import Timer
from ..gateware.uart import Uart
from .builds import Hardware
from .clocks import LONGEST_BEAT
from .memory_map import BEAT_BASE, KECCAK_BASE, RAM_BASE
from .ram import MainRam
from .system import System


class _RamRegion(SoCRegion):
    """Decodes exactly the memory that exists, where LiteX would round up to a power of two."""

    def __init__(self, ram: MainRam) -> None:
        super().__init__(origin=RAM_BASE, size=ram.size, mode="rwx")
        self._ram = ram

    def decoder(self, bus: Any) -> Callable[[Any], Any]:
        return self._ram.covers


class LiteSikeSoC(SoCCore):
    """VexRiscv, main memory, UART, cycle counter, Keccak, entropy source and engine.

    - `crg` makes the `sys` clock domain, and resets it after a one-cycle pulse on its `rst`.
      The engine runs on its `cd_engine`, which needs no reset. Its `beat` is the engine's cycles in a `Beat`.
    - `phy` is the UART's: a byte `sink` and a byte `source`.
    - `noise` gives raw random bits (see `Entropy`); without it, keys need a seed.

    `alive`, `busy`, `error` and `trigger` are registered, for pins; `trigger` on the engine's clock.
    """

    def __init__(
        self,
        platform: Any,
        hardware: Hardware,
        *,
        crg: Any,
        phy: Any,
        noise: Any = None,
        vendor_dsp: VendorDsp = False,
        with_engine: bool = True,
    ) -> None:
        logging.basicConfig(level=logging.WARNING)  # if nobody has, LiteX sets INFO and narrates every step
        # LiteX keeps these two in its classes, where any earlier SoC has left its own CPU's entries.
        self.mem_map: dict[str, int] = {}
        clock_hz = hardware.clock_mhz * 10**6
        with patch.dict(CPU.interrupts, clear=True):
            super().__init__(
                platform,
                clock_hz,
                cpu_type="vexriscv",
                cpu_variant="standard",
                cpu_reset_address=RAM_BASE,
                bus_timeout=max(Keccak.LONGEST_WAIT, LONGEST_BEAT + 16),
                integrated_sram_size=0,
                with_uart=False,
                with_timer=False,
                with_ctrl=False,
            )
        self.crg = crg
        self.system = System(self.cpu.dbus)
        self.irq.add("system")
        self.comb += crg.rst.eq(self.system.restart.re)

        self.main_ram = MainRam(hardware.ram_bytes)
        self.bus.add_slave("main_ram", self.main_ram.bus, _RamRegion(self.main_ram))

        self.keccak = Keccak()
        self.bus.add_slave("keccak", self.keccak.bus, SoCRegion(KECCAK_BASE, Keccak.SIZE, cached=False))
        for name, offset in Keccak.REGISTERS.items():
            self.add_constant(f"keccak_{name}", offset)

        self.phy = phy
        self.uart = Uart(phy)
        self.timer = Timer()
        if noise is not None:
            self.noise = noise
            self.entropy = Entropy(noise)

        self.alive, self.busy, self.error, self.trigger = Signal(), Signal(), Signal(), Signal()
        heartbeat = Signal(max=clock_hz)
        self.comb += self.alive.eq(heartbeat[-1])
        self.sync += [
            heartbeat.eq(heartbeat + 1),
            self.busy.eq(self.timer.run.storage),
            self.error.eq(self.system.error.storage),
        ]

        info = {"version": __version__, "board": hardware.board.name, "clock_hz": clock_hz}
        if with_engine:
            self._add_engine(hardware, vendor_dsp)
            info |= {"backend": "engine", **asdict(hardware.shape), "dsps": hardware.shape.dsps}
            unusual = {"fit": hardware.fit, "limited": hardware.limited}
            info |= {"ram_bytes": hardware.ram_bytes} | {name: x for name, x in unusual.items() if x}
            if hardware.shape.slots == isa.SLOT_COUNTS[0]:
                del info["slots"]
        self.add_constant("platform_info", "".join(f"{name} = {value}\\n" for name, value in info.items()))

    def _add_engine(self, hardware: Hardware, vendor_dsp: VendorDsp) -> None:
        self.engine = engine = fp_alu.Engine(hardware.shape, vendor_dsp, "engine")
        self.comb += engine.bus.connect(self.main_ram.dma)
        self.sync += [
            self.busy.eq(self.timer.run.storage | engine.busy),
            self.error.eq(self.system.error.storage | engine.error),
        ]
        self.sync.engine += self.trigger.eq(engine.trigger)
        self.beat = Beat(self.crg.beat)
        self.bus.add_slave("beat", self.beat.bus, SoCRegion(BEAT_BASE, Beat.SIZE, cached=False))

    def add_csr_bridge(self, name: str = "csr", origin: int | None = None, **_: bool) -> None:
        """Always registered: a cycle more on each access gives the peripherals a whole one to decode it."""
        super().add_csr_bridge(name, origin, True)  # LiteX has renamed this argument

    def do_finalize(self) -> None:
        self.comb += self.system.timed_out.eq(self.bus._interconnect.timeout.error)

    def software(self) -> dict[str, str]:
        """The generated files that the firmware needs of this SoC, by name. Finalizes the SoC."""
        self.finalize()
        defines = export.get_soc_header(self.constants, with_access_functions=False)
        headers = {
            "generated/csr.h": export.get_csr_header(
                self.csr_regions,
                self.constants,
                csr_base=self.mem_map["csr"],
                with_fields_access_functions=True,
            ),
            "generated/soc.h": defines.replace(r"\\n", r"\n"),  # which a later LiteX escapes
            "generated/mem.h": export.get_mem_header(self.mem_regions),
            "generated/regions.ld": export.get_linker_regions(self.mem_regions),
        }
        return {name: without_comments(text) for name, text in headers.items()}


def without_comments(text: str) -> str:
    """Drops LiteX's `//` lines, which hold the date and would defeat the build cache."""
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("//"))
