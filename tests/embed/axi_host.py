"""Runs inside the simulator: the exported driver as the host, on cocotbext-axi's master and memory."""

import ctypes
import os
import random

import cocotb
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import (
    AddressSpace,
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiLiteSlave,
    AxiResp,
    AxiSlave,
    MemoryRegion,
)

BASE, SIZE = 0x8000_0000, 1 << 16
WORD, POINTER, LENGTH = ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t


def channels(port):
    write, read = port.write_if, port.read_if
    return write.aw_channel, write.w_channel, write.b_channel, read.ar_channel, read.r_channel


async def holds_still(dut, channel, *payload):
    """AXI's rule for a source: nothing changes from `valid` until `ready`."""
    valid, ready, *payload = (getattr(dut, channel + name) for name in ("valid", "ready", *payload))
    waiting = None
    while True:
        await RisingEdge(dut.aclk)
        now = [signal.value for signal in (valid, *payload)]
        assert waiting in (None, now), f"{channel} changed while it waited"
        waiting = now if valid.value and not ready.value else None


class Host:
    def __init__(self, dut):
        self.dut, self.memory, space = dut, MemoryRegion(SIZE), AddressSpace()
        space.register_region(self.memory, BASE)
        self.places, self.free, self.base, self.stalled = {}, 0, BASE, False
        timing = dut.aclk, dut.aresetn
        self.master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), *timing, reset_active_level=False)
        slave, bus = (AxiSlave, AxiBus) if hasattr(dut, "m_axi_arlen") else (AxiLiteSlave, AxiLiteBus)
        self.slave = slave(bus.from_prefix(dut, "m_axi"), *timing, space, reset_active_level=False)
        for seed, channel in enumerate((*channels(self.master), *channels(self.slave))):
            channel.set_pause_generator(self.pauses(random.Random(seed), seed >= 5))
        self.driver = ctypes.CDLL(os.environ["DRIVER"])
        self.driver.litesike_selftest.restype = self.driver.engine_close.restype = ctypes.c_char_p
        self.callbacks = (
            ctypes.CFUNCTYPE(WORD, WORD)(resume(self.read)),
            ctypes.CFUNCTYPE(None, WORD, WORD)(resume(self.write)),
            ctypes.CFUNCTYPE(WORD, POINTER, LENGTH)(self.share),
            ctypes.CFUNCTYPE(None, POINTER, LENGTH)(self.invalidate),
        )
        self.driver.attach(*self.callbacks)

    def pauses(self, rng, of_memory):
        while True:
            yield of_memory and self.stalled or rng.random() < 0.4

    async def start(self):
        dut = self.dut
        dut.aresetn.value = 0
        for clock, period in ((dut.aclk, 10), (dut.engine_clk, 14)):
            Clock(clock, period, "ns").start(start_high=False)
        await ClockCycles(dut.aclk, 8)
        dut.aresetn.value = 1
        sources = {
            "m_axi_aw": "addr",
            "m_axi_w": "data",
            "m_axi_ar": "addr",
            "s_axi_r": "data",
            "s_axi_b": "resp",
        }
        for channel, payload in sources.items():
            cocotb.start_soon(holds_still(dut, channel, payload))
        return self

    async def read(self, offset):
        answer = await self.master.read(offset, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, offset, word):
        assert (await self.master.write(offset, word.to_bytes(4, "little"))).resp == AxiResp.OKAY

    def share(self, data, length):
        if (data, length) not in self.places:
            self.places[data, length], self.free = self.free, self.free + length
        place = self.places[data, length]
        self.memory[place : place + length] = ctypes.string_at(data, length)
        return self.base + place

    def invalidate(self, data, length):
        place = self.places[data, length]
        ctypes.memmove(data, bytes(self.memory[place : place + length]), length)

    async def call(self, name, *arguments):
        return await bridge(lambda: getattr(self.driver, name)(*arguments))()


@cocotb.test(timeout_time=300, timeout_unit="us")
async def the_selftest_passes_after_a_bus_error_and_a_wipe_in_a_stall(dut):
    host = await Host(dut).start()
    host.base = 0
    assert b"bad DMA address" in await host.call("litesike_selftest", None)
    host.base = BASE

    await host.call("open_field")
    await host.call("start_store")
    await RisingEdge(dut.m_axi_wvalid)
    host.stalled = True
    assert await host.call("engine_close") is None
    await ClockCycles(dut.aclk, 1000)  # which outlasts the wipe
    assert dut.m_axi_wvalid.value or dut.m_axi_bready.value
    host.stalled = False

    for offset, data in ((0x300, bytes(4)), (0x20, b"1")):
        assert (await host.master.write(offset, data)).resp == AxiResp.SLVERR
    assert (await host.master.read(0x300, 4)).resp == AxiResp.SLVERR

    assert await host.call("litesike_selftest", None) is None

    await host.call("open_field")
    await host.call("litesike_interrupt_after", await host.call("start_long_call"))
    assert not dut.irq.value
    await RisingEdge(dut.irq)
    assert await host.call("litesike_acknowledge") & 0b1011 == 0b0010  # the ticket's, while a later call runs
    await host.call("litesike_interrupt_when_idle")
    assert not dut.irq.value
    await RisingEdge(dut.irq)
    assert not dut.busy.value
