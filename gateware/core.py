"""The engine and Keccak behind one Wishbone slave, for a system that is not ours."""

from __future__ import annotations

import zlib
from string import digits
from typing import Any, NamedTuple

from litex.soc.interconnect import csr_bus, wishbone
from litex.soc.interconnect.csr import CSRField, CSRStatus, CSRStorage
from migen import Module, Mux, Signal

from .buses import Committed, word_bus
from .fp_alu import Engine, Shape
from .fp_alu.tiles import VendorDsp
from .fp_alu.words import any_of
from .keccak import Keccak

_PAGE_BITS = 6  # of a word's address
_ENGINE, _KECCAK, _INTERRUPT = range(3)  # the pages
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
_CAUSES = {
    "idle": "All that was queued has ended, with any list and any wipe.",
    "ticket": "The transfer queue is empty, so each transfer has ended, and each WAIT in it is met.",
    "listed": "No list is still being queued.",
    "fault": "The engine has a fault.",
}


class Register(NamedTuple):
    name: str
    offset: int  # in bytes
    bits: int
    access: str
    description: str
    fields: tuple[Any, ...] = ()  # LiteX's CSRField


class Core(Module):
    """`bus` reaches `registers`, by whole words; any other access gets `err`, and changes nothing.

    `dma` is the master that reads and writes the host's memory: Wishbone, or AXI4 with `bursts`. `irq` is
    high while an enabled cause holds. The register map takes no part in a SoC's own, so it never moves.
    """

    SIZE = 4096

    def __init__(
        self,
        shape: Shape,
        vendor_dsp: VendorDsp = False,
        domain: str = "sys",
        *,
        keccak: bool = True,
        bursts: bool = False,
    ) -> None:
        self.bus, self.irq = word_bus(), Signal()
        self.submodules.engine = engine = Engine(shape, vendor_dsp, domain, bursts)
        self.busy, self.error, self.trigger = engine.busy, engine.error, engine.trigger
        self.dma = engine.bursts.port if bursts else word_bus()
        if not bursts:
            self.submodules.master = Committed(engine.bus, self.dma)

        identity = CSRStatus(32, name="identity", description="Names the engine's shape and this map.")
        self.registers: list[Register] = []
        slaves = {_ENGINE: self._bank("engine", _ENGINE, [identity, *engine.get_csrs()])}
        if keccak:
            slaves[_KECCAK] = self._keccak()
        slaves[_INTERRUPT] = self._bank("interrupt", _INTERRUPT, self._interrupt(engine.causes()))
        self.submodules.decoder = Decoder(self.bus, slaves, self.registers)
        self.identity = zlib.crc32(repr((shape, [register[:3] for register in self.registers])).encode())
        self.comb += identity.status.eq(self.identity)

    def _bank(self, prefix: str, page: int, csrs: list[Any]) -> wishbone.Interface:
        self.registers += [_described(csr, prefix, _offset(page, word)) for word, csr in enumerate(csrs)]
        bank = csr_bus.CSRBank(csrs, bus=csr_bus.Interface(data_width=32))
        assert len(bank.simple_csrs) == len(csrs) <= 1 << _PAGE_BITS
        bridge = wishbone.Wishbone2CSR(word_bus(), bank.bus)
        self.submodules += bank, bridge
        return bridge.wishbone

    def _keccak(self) -> wishbone.Interface:
        """A wider bus may also read a word's neighbour, which must not squeeze."""
        self.submodules.keccak = Keccak()
        for name, word in {**Keccak.REGISTERS, "byte": _BYTE}.items():
            bits, access = (32, "read, write") if name == "data" else (8, "write")
            use = _KECCAK_USES[name]
            self.registers.append(Register(f"keccak_{name}", _offset(_KECCAK, word), bits, access, use))
        bus, sponge, data, ignored = word_bus(), self.keccak.bus, Keccak.REGISTERS["data"], Signal()
        self.comb += [
            ignored.eq(~bus.we & (bus.adr != data)),
            sponge.cyc.eq(bus.cyc & ~ignored),
            sponge.stb.eq(bus.stb),
            sponge.we.eq(bus.we),
            sponge.dat_w.eq(bus.dat_w),
            sponge.adr.eq(Mux(bus.adr == _BYTE, data, bus.adr)),
            sponge.sel.eq(Mux(bus.adr == _BYTE, 1, 0b1111)),
            bus.ack.eq(sponge.ack | bus.cyc & ignored),
            bus.dat_r.eq(Mux(ignored, 0, sponge.dat_r)),
        ]
        return bus

    def _interrupt(self, causes: dict[str, Any]) -> list[Any]:
        fields = [CSRField(name, description=_CAUSES[name]) for name in causes]
        holding = CSRStatus(name="causes", fields=fields, description="What holds now, enabled or not.")
        enable = CSRStorage(len(causes), name="enable", description="The causes that raise `irq`.")
        self.comb += [field.eq(holds) for field, holds in zip(fields, causes.values(), strict=True)]
        self.sync += self.irq.eq(holding.status & enable.storage != 0)
        return [holding, enable]


class Decoder(Module):
    """Sends each access of `master` to the slave of its page, or refuses it.

    A write of no byte is answered and dropped, since a wider bus makes those beside the word that it means.
    """

    def __init__(
        self, master: wishbone.Interface, slaves: dict[int, wishbone.Interface], registers: list[Register]
    ) -> None:
        bus, empty, allowed = word_bus(), Signal(), Signal()
        self.submodules.committed = Committed(master, bus)
        address = bus.adr[: (Core.SIZE // 4 - 1).bit_length()]

        def among(wanted: str) -> Any:
            return any_of([address == each.offset // 4 for each in registers if wanted in each.access])

        self.comb += [
            empty.eq(bus.sel == 0),
            allowed.eq(Mux(bus.we, among("write") & (bus.sel == 0b1111), among(""))),
            bus.err.eq(~allowed & ~empty),
            bus.ack.eq(any_of([empty, *(slave.ack for slave in slaves.values())])),
            bus.dat_r.eq(any_of([Mux(slave.ack, slave.dat_r, 0) for slave in slaves.values()])),
        ]
        for page, slave in slaves.items():
            self.comb += [
                slave.cyc.eq(bus.cyc & allowed & (address[_PAGE_BITS:] == page)),
                slave.stb.eq(slave.cyc),
                slave.we.eq(bus.we),
                slave.sel.eq(0b1111),
                slave.adr.eq(address[:_PAGE_BITS]),
                slave.dat_w.eq(bus.dat_w),
            ]


def _offset(page: int, word: int) -> int:
    return 4 * (page << _PAGE_BITS | word)


def _described(csr: Any, prefix: str, offset: int) -> Register:
    access = (
        "read" if isinstance(csr, CSRStatus) else "read, write" if isinstance(csr, CSRStorage) else "write"
    )
    fields = tuple(csr.fields.fields) if hasattr(csr, "fields") else ()
    use = getattr(csr, "description", None) or _ENGINE_USES[csr.name.rstrip(digits)]
    return Register(f"{prefix}_{csr.name}", offset, csr.size, access, use, fields)
