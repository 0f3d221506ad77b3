"""What each port of the stand-alone core is for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..gateware.fp_alu.bursts import BURST
from ..tables import table

WISHBONE, AXI_LITE, AXI = BUSES = "wishbone", "axi-lite", "axi"
CLOCKS = {WISHBONE: "clk", AXI_LITE: "aclk", AXI: "aclk"}
RESETS = {WISHBONE: "rst", AXI_LITE: "aresetn", AXI: "aresetn"}
ENGINE_CLOCK, SLAVE, MASTER = "engine_clk", "s_axi", "m_axi"

_CLOCK = "The clock of both buses. Every port but `engine_clk` and `trigger` is synchronous to it."
_USES = {
    "clk": _CLOCK,
    "aclk": _CLOCK,
    ENGINE_CLOCK: "The engine's clock, in any phase. Neither clock may be over 16 times the other.",
    "rst": "Synchronous reset, while high.",
    "aresetn": "Synchronous reset, while low.",
    "busy": "A command or a wipe is under way. For an LED; it may be left open.",
    "error": "The engine has a fault, until the next wipe. For an LED; it may be left open.",
    "irq": "High for as long as a cause in `interrupt_enable` holds. Leave it open, and the driver polls.",
    "trigger": "High during the calls that the driver marks, for power measurements. It is on `engine_clk`.",
    "wbs_adr": "The register's offset, divided by 4.",
    "wbs_dat_w": "The word to write.",
    "wbs_sel": "All ones for a write. With some ones it gets `wbs_err`, and with none it does nothing.",
    "wbs_cyc": "High throughout an access. One that is given up still happens, but gets no answer.",
    "wbs_stb": "The same. An access needs both.",
    "wbs_we": "High for a write.",
    "wbs_dat_r": "The word that was read, while `wbs_ack` is high; and otherwise zero.",
    "wbs_ack": "Ends an access that has happened. It follows `wbs_cyc` and `wbs_stb` within the cycle.",
    "wbs_err": "Ends one that was refused: it names no register, or part of one, or writes a read-only one.",
    "wbm_adr": "The word's address in memory, divided by 4.",
    "wbm_dat_w": "The word to write; otherwise zero.",
    "wbm_sel": "All ones.",
    "wbm_cyc": "High until the answer comes. The core never gives an access up, except at a reset.",
    "wbm_stb": "The same as `wbm_cyc`.",
    "wbm_we": "High for a write.",
    "wbm_dat_r": "The word that was read, while `wbm_ack` is high.",
    "wbm_ack": "Ends an access. It may come in the first cycle, or after any wait.",
    "wbm_err": "Ends an access, and gives the engine a fault. Tie it low if your bus has none.",
}
_CHANNELS = {
    "aw": "a write's address",
    "w": "a write's data",
    "b": "a write's response",
    "ar": "a read's address",
    "r": "a read's data",
}
# For the slave, and for the master.
_FIELDS = {
    "addr": ("The register's offset.", "The address in memory, a multiple of 4."),
    "prot": ("Ignored.", "Zero."),
    "data": ("The register's word.", "The word of memory."),
    "strb": ("All ones. With some ones the write gets SLVERR, and with none it does nothing.", "All ones."),
    "resp": (
        "OKAY; or SLVERR if it names no register, or part of one, or writes a read-only one.",
        "Anything but OKAY gives the engine a fault, unless it is for a word that was only read ahead.",
    ),
    "id": ("", "0 for operands and kernels, and 1 for lists. The answers to the two may interleave."),
    "len": ("", f"The beats, less one. A read has up to {BURST}, and a write has one."),
    "size": ("", "2, for four bytes a beat."),
    "burst": ("", "INCR."),
    "lock": ("", "Zero."),
    "cache": ("", "0011: bufferable and modifiable, and not cacheable."),
    "last": ("", "High in a burst's last beat."),
}


class Port(NamedTuple):
    name: str
    output: bool
    bits: int

    @property
    def use(self) -> str:
        if self.name in _USES:
            return _USES[self.name]
        side, _, rest = self.name.rpartition("_")
        channel, field = next((c, rest[len(c) :]) for c in _CHANNELS if rest.startswith(c))
        if field in ("valid", "ready"):
            who = "The core" if self.output else "The host" if side == SLAVE else "The memory"
            return f"{who} {'offers' if field == 'valid' else 'takes'} {_CHANNELS[channel]}."
        return _FIELDS[field][side == MASTER]


def listing(ports: Iterable[Port]) -> str:
    rows = [[f"`{port.name}`", "out" if port.output else "in", str(port.bits), port.use] for port in ports]
    return table([["Port", "Direction", "Bits", "Use"], *rows], labels=4, markdown=True)
