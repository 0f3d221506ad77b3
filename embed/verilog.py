"""The core as one Verilog module, with Wishbone or AXI ports."""

from __future__ import annotations

import re
from types import SimpleNamespace
from typing import Any, NamedTuple

from litex.build.generic_platform import GenericPlatform
from litex.build.xilinx.common import XilinxMultiReg
from litex.soc.interconnect import axi
from migen import ClockDomain, Module, Signal
from migen.genlib.cdc import MultiReg

from .. import __version__
from ..gateware.buses import AxiLiteSlave
from ..gateware.core import Core
from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.crossing import FIFO_MEMORY
from ..gateware.fp_alu.tiles import VendorDsp
from ..soc.core import without_comments
from ..soc.names import stable_names
from .ports import AXI, CLOCKS, ENGINE_CLOCK, MASTER, RESETS, SLAVE, WISHBONE, Port

TOP = "litesike_core"

_ADDRESS_BITS = (Core.SIZE - 1).bit_length()
_ATTRIBUTES = {"async_reg": ("async_reg", "true"), "no_shreg_extract": ("shreg_extract", "no")}
# Migen widens and narrows implicitly, uses <= in combinational blocks, has no default in a full case, and
# leaves signals unused. With no timescale, a file neither needs the design's nor imposes its own.
_HABITS = (
    *("WIDTH", "COMBDLY", "CASEINCOMPLETE", "UNOPTFLAT", "INITIALDLY", "BLKSEQ", "UNUSED", "UNDRIVEN"),
    *("DECLFILENAME", "PINMISSING", "TIMESCALEMOD"),
)
_DELAYED = re.compile(r"^(\s+[\w\[\]:{}, ]+) <= ", re.MULTILINE)
_ADDRESSING = ("id", "addr", "len", "size", "burst", "lock", "cache", "prot")
_AXI4 = {"aw": _ADDRESSING, "w": ("data", "strb", "last"), "b": ("id", "resp"), "ar": _ADDRESSING}
_AXI4["r"] = ("id", "data", "resp", "last")


class Verilog(NamedTuple):
    text: str
    ports: list[Port]
    core: Core
    synchronisers: list[str]  # the first register of each
    fifos: dict[str, str]  # each memory that one clock writes, and the register in which the other reads it


class _Top(Module):
    def __init__(self, shape: Shape, vendor_dsp: VendorDsp, bus: str, keccak: bool) -> None:
        self.ports: dict[Signal, Port] = {}
        self.clock_domains.cd_sys = ClockDomain("sys")
        self.clock_domains.cd_engine = ClockDomain("engine", reset_less=True)
        self.submodules.core = core = Core(shape, vendor_dsp, "engine", keccak=keccak, bursts=bus == AXI)
        self.cd_sys.clk = self._port(CLOCKS[bus], False, 1)
        self.cd_engine.clk = self._port(ENGINE_CLOCK, False, 1)
        reset = self._port(RESETS[bus], False, 1)
        self.comb += self.cd_sys.rst.eq(reset if bus == WISHBONE else ~reset)
        trigger = Signal()
        self.sync.engine += trigger.eq(core.trigger)
        for name, inner in {
            "irq": core.irq,
            "busy": core.busy,
            "error": core.error,
            "trigger": trigger,
        }.items():
            self._join(name, True, inner)
        if bus == WISHBONE:
            self._wishbone(core)
        else:
            self._axi(core, bus)

    def _port(self, name: str, output: bool, bits: int) -> Signal:
        signal = Signal(bits, name_override=name)
        self.ports[signal] = Port(name, output, bits)
        return signal

    def _join(self, name: str, output: bool, inner: Any, bits: int = 0) -> None:
        port = self._port(name, output, bits or len(inner))
        self.comb += port.eq(inner) if output else inner.eq(port)

    def _wishbone(self, core: Core) -> None:
        asks, answers = ("adr", "dat_w", "sel", "cyc", "stb", "we"), ("dat_r", "ack", "err")
        for name in (*asks, *answers):
            bits = (_ADDRESS_BITS - 2) * (name == "adr")
            self._join(f"wbs_{name}", name in answers, getattr(core.bus, name), bits)
        for name in (*asks, *answers):
            self._join(f"wbm_{name}", name in asks, getattr(core.dma, name))

    def _axi(self, core: Core, bus: str) -> None:
        slave, master = (axi.AXILiteInterface(data_width=32, address_width=32) for _ in range(2))
        self.submodules.slave = AxiLiteSlave(slave, core.bus)
        if bus == AXI:
            master = core.dma
        else:
            self.submodules.master = axi.Wishbone2AXILite(core.dma, master)
        for prefix, side in ((SLAVE, slave), (MASTER, master)):
            for channel, fields in _AXI4.items():
                stream = getattr(side, channel)
                lite = [field for field, *_ in stream.description.payload_layout]
                for name in (*(fields if side is core.dma else lite), "valid", "ready"):
                    from_master = (channel not in ("b", "r")) != (name == "ready")
                    bits = _ADDRESS_BITS if side is slave and name == "addr" else 0
                    self._join(
                        f"{prefix}_{channel}{name}",
                        from_master == (side is master),
                        getattr(stream, name),
                        bits,
                    )


@stable_names
def generate(shape: Shape, vendor_dsp: VendorDsp, bus: str, keccak: bool = True) -> Verilog:
    top, firsts = _Top(shape, vendor_dsp, bus, keccak), []

    def lower(synchroniser: Any) -> Any:
        lowered = XilinxMultiReg.lower(synchroniser)  # which only adds attributes
        firsts.append(lowered.regs[0])
        return lowered

    output = GenericPlatform("", [], name=TOP).get_verilog(
        top,
        ios=set(top.ports),
        name=TOP,
        special_overrides={MultiReg: SimpleNamespace(lower=lower)},
        attr_translate=_Attributes(_ATTRIBUTES),
    )
    assert not output.data_files
    body = re.sub(r"^`timescale.*\n|^/\*(?s:.*?)\*/\n", "", without_comments(output.main_source), flags=re.M)
    text = waived(re.sub(r"\n{3,}", "\n\n", _settling(body)))
    return Verilog(
        f"// The LiteSIKE {__version__} core (BSD-2-Clause): {shape}\n{text}",
        list(top.ports.values()),
        top.core,
        sorted(map(output.ns.get_name, firsts)),
        {memory: f"{memory}_dat1" for memory in re.findall(rf"\b({FIFO_MEMORY}\w*)_dat1;\nalways", body)},
    )


def waived(verilog: str) -> str:
    """Clean under any of Verilator's warnings, wherever it stands among a design's files."""
    waivers = [f"// verilator lint_off {habit}" for habit in _HABITS]
    return "\n".join(["// verilator lint_save", *waivers, verilog.strip(), "// verilator lint_restore", ""])


def _settling(verilog: str) -> str:
    """Makes LiteX's combinational blocks safe for an event-driven simulator.

    Each now runs once at the start, even if no input changes. And each assigns its outputs once: a default
    and then a value is a glitch, with which two blocks that read each other wake each other for ever.
    """
    kinds = {
        name: kind for kind, name in re.findall(r"\breg\b([ a-z]*?(?:\[\d+:0\])? +)(\w+)(?: =|;)", verilog)
    }

    def settled(block: re.Match[str]) -> str:
        outputs: dict[str, None] = {}

        def drafted(name: re.Match[str]) -> str:
            outputs[name[0]] = None
            return f"{name[0]}__draft"

        body = _DELAYED.sub(lambda left: re.sub(r"\b[A-Za-z_]\w*", drafted, left[1]) + " = ", block[1])
        drafts = "".join(f"reg{kinds[name]}{name}__draft;\n" for name in outputs)
        results = "".join(f"    {name} <= {name}__draft;\n" for name in outputs)
        return f"{drafts}always @(*) begin\n    if (started) begin end\n{body}{results}end\n"

    verilog = verilog.replace("\n);\n", "\n);\n\nreg started;\ninitial started <= 1'b1;\n", 1)
    return re.sub(r"(?ms)^always @\(\*\) begin\n(.*?)^end\n", settled, verilog)


class _Attributes(dict[str, tuple[str, str]]):
    def __missing__(self, _: str) -> None:
        return None
