"""The engine and Keccak behind one Wishbone slave, for a system that is not ours."""

from __future__ import annotations

import zlib
from string import digits
from typing import Any, NamedTuple

from litex.soc.interconnect import csr_bus, wishbone
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import If, Module, Mux, Signal

from .fp_alu import Engine, Shape
from .fp_alu.tiles import VendorDsp
from .keccak import Keccak

_KECCAK_BIT = 6  # of a word's address
_BYTE = len(Keccak.REGISTERS)
# Of the engine's registers that do not describe themselves, without their numbers.
_ENGINE_USES = {
    "wipe": "Empties the queues, clears the faults and the counts, and zeroes every slot.",
    "status": "The fields below.",
    "transfer_room": "Commands that the transfer queue can take.",
    "loop": "The next call's LOOP. It returns to zero after that call.",
    "high": "The next call's HIGH. It returns to zero after that call.",
    "transfer": "Pushes a TRANSFER or a WAIT.",
    "queue": "Pushes a CALL or a WAIT.",
    "profile_cycles": "Cycles of the calls with that tag.",
    "profile_products": "Products of the calls with that tag.",
    "list_start": "Queues the list at this address. `engine_room` is zero until that is done.",
    "list_count": "The calls that this queue was given before the list.",
}
_KECCAK_USES = {
    "data": "A write absorbs four bytes, lowest first. A read squeezes four.",
    "finish": "Absorbs the low byte, 0x1F for SHAKE or 0x04 for cSHAKE, and pads the block.",
    "wipe": "Zeroes the state.",
    "byte": "Absorbs the low byte.",
}


class Register(NamedTuple):
    name: str
    offset: int  # in bytes
    bits: int
    access: str
    description: str
    fields: tuple[Any, ...] = ()  # LiteX's CSRField


def word_bus() -> wishbone.Interface:
    return wishbone.Interface(data_width=32, address_width=32, addressing="word")


class _Committed(Module):
    """Sees each access through to its end, though a wipe or a fault makes the engine give it up.

    A bridge to AXI could not take it back, and its late answer would pass for that of the next access.
    """

    def __init__(self, engine: wishbone.Interface, bus: wishbone.Interface) -> None:
        wanted, done = Signal(), Signal()
        self.comb += [
            bus.stb.eq(bus.cyc),
            bus.sel.eq(0b1111),
            done.eq(bus.cyc & (bus.ack | bus.err)),
            engine.ack.eq(done & wanted),
            engine.err.eq(done & wanted & bus.err),
            engine.dat_r.eq(bus.dat_r),
        ]
        self.sync += [
            If(~engine.cyc, wanted.eq(0)),
            If(done, bus.cyc.eq(0), bus.dat_w.eq(0)),
            If(
                ~bus.cyc & engine.cyc & engine.stb,
                bus.cyc.eq(1),
                wanted.eq(1),
                bus.adr.eq(engine.adr),
                bus.we.eq(engine.we),
                bus.dat_w.eq(Mux(engine.we, engine.dat_w, 0)),
            ),
        ]


class Core(Module):
    """`bus` reaches `registers`, by whole words. `dma` is the master that reads and writes the host's memory.

    The register map is the same in any system, since it takes no part in a SoC's own.
    """

    SIZE = 4096

    def __init__(self, shape: Shape, vendor_dsp: VendorDsp = False, domain: str = "sys") -> None:
        self.bus, self.dma = word_bus(), word_bus()
        self.submodules.engine = engine = Engine(shape, vendor_dsp, domain)
        self.submodules.keccak = Keccak()
        self.submodules.committed = _Committed(engine.bus, self.dma)
        self.busy, self.error, self.trigger = engine.busy, engine.error, engine.trigger

        identity = CSRStatus(32, name="identity", description="Names the engine's shape and this map.")
        csrs = [identity, *engine.get_csrs()]
        self.registers = [_described(csr, 4 * number) for number, csr in enumerate(csrs)]
        self.submodules.bank = bank = csr_bus.CSRBank(csrs, bus=csr_bus.Interface(data_width=32))
        assert len(bank.simple_csrs) == len(csrs) <= 1 << _KECCAK_BIT
        for name, word in {**Keccak.REGISTERS, "byte": _BYTE}.items():
            offset, access = 4 * (1 << _KECCAK_BIT | word), "read, write" if name == "data" else "write"
            bits = 32 if name == "data" else 8
            self.registers.append(Register(f"keccak_{name}", offset, bits, access, _KECCAK_USES[name]))
        self.identity = zlib.crc32(repr((shape, [register[:3] for register in self.registers])).encode())
        self.comb += identity.status.eq(self.identity)
        self.submodules.bridge = wishbone.Wishbone2CSR(word_bus(), bank.bus)
        self._decode(self.bridge.wishbone, self.keccak.bus)

    def _decode(self, bank: wishbone.Interface, keccak: wishbone.Interface) -> None:
        """A wider bus may also read a word's neighbour, or write none of its bytes. Keccak sees neither."""
        bus, word, hashing = self.bus, self.bus.adr[:2], Signal()
        for slave, chosen in ((bank, ~hashing), (keccak, hashing)):
            self.comb += [
                slave.cyc.eq(bus.cyc & chosen),
                slave.stb.eq(bus.stb),
                slave.we.eq(bus.we),
                slave.dat_w.eq(bus.dat_w),
            ]
        self.comb += [
            hashing.eq(bus.adr[_KECCAK_BIT] & Mux(bus.we, bus.sel != 0, word == Keccak.REGISTERS["data"])),
            bank.adr.eq(bus.adr[: _KECCAK_BIT + 1]),
            bank.sel.eq(Mux(bus.we, bus.sel, 0b1111)),
            keccak.adr.eq(Mux(word == _BYTE, Keccak.REGISTERS["data"], word)),
            keccak.sel.eq(Mux(word == _BYTE, 1, bus.sel)),
            bus.ack.eq(bank.ack | keccak.ack),
            bus.dat_r.eq(Mux(keccak.ack & ~bus.we, keccak.dat_r, bank.dat_r)),
        ]


def _described(csr: Any, offset: int) -> Register:
    access = (
        "read" if isinstance(csr, CSRStatus) else "read, write" if isinstance(csr, CSRStorage) else "write"
    )
    fields = tuple(csr.fields.fields) if hasattr(csr, "fields") else ()
    use = getattr(csr, "description", None) or _ENGINE_USES[csr.name.rstrip(digits)]
    return Register(f"engine_{csr.name}", offset, csr.size, access, use, fields)
