"""A small design for the A7-35T, with each primitive and mode of the SoC. Its results show at its pins."""

import random
import re
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, reduce
from operator import xor
from unittest.mock import patch

from migen import READ_FIRST, Cat, ClockDomainsRenamer, If, Memory, Module, Signal

from litesike.boards.design import TOP, Design
from litesike.boards.wiring import platform_of
from litesike.boards.xilinx import flow, synthesis
from litesike.boards.xilinx.constraints import xdc
from litesike.boards.xilinx.rings import RingOscillators
from litesike.boards.xilinx.top import ClockAndReset
from litesike.gateware.fp_alu import Shape
from litesike.gateware.fp_alu.words import IN_LUTS
from litesike.soc.builds import select
from litesike.soc.names import stable_names

from .lane import LaneUnderTest

SHAPE = Shape(bits=108, z=96, limb=17, rows=1, tables=True, digit=24)
SMALL = replace(select("arty-a7-35", "SIKEp434"), ram_bytes=4096, engine_mhz=1200 / 8.625)
IMAGE = random.Random(1).randbytes(3000)
BLOCK_RAMS = [(1, 16384), (2, 8192), (4, 4096), (9, 2048), (36, 512)]  # main memory's are 18 bits wide
LUT_RAMS = [(6, 32), (3, 64)]
FIRST_NOISE = 0x155_5555_5555


class Memories(Module):
    """Writes `noise` into a memory of each shape, and gives the `parity` of what it reads back."""

    def __init__(self, noise):
        self.parity, words = Signal(), []
        for width, depth in BLOCK_RAMS + LUT_RAMS:
            memory, in_luts = Memory(width, depth, name="scratch"), (width, depth) in LUT_RAMS
            memory.attr = IN_LUTS if in_luts else set()
            write = memory.get_port(write_capable=True, mode=READ_FIRST)
            read = memory.get_port(async_read=in_luts, mode=READ_FIRST)
            self.specials += memory, write, read
            self.comb += write.adr.eq(noise), write.dat_w.eq(noise[4:]), write.we.eq(noise[-1])
            self.comb += read.adr.eq(noise[3:])
            words.append(Signal(width, reset_less=True))
            self.sync += words[-1].eq(read.dat_r)
        self.sync += self.parity.eq(reduce(xor, Cat(words)))


@cache
@stable_names
def design(target):
    """serial_rx stirs the lane, and serial_tx shows its products. The LEDs show the rings, the memories and a
    product such as the CPU's. `trigger` gives main memory bit by bit, from its first, after each reset."""
    platform, top = platform_of(target.board.wiring), Module()
    top.submodules.crg = ClockAndReset(platform, target)
    top.submodules.lane = lane = ClockDomainsRenamer("engine")(LaneUnderTest(SHAPE, True))
    serial, stirred = platform.request("serial"), Signal(SHAPE.width, reset_less=True)
    top.sync.engine += (
        lane.stimulus.eq(Cat(serial.rx, lane.stimulus) ^ lane.stimulus),
        stirred.eq(lane.response ^ stirred >> 1),
    )
    top.comb += serial.tx.eq(stirred[0])

    noise = Signal(41, reset=FIRST_NOISE)
    top.sync += noise.eq(Cat(noise[40] ^ noise[37], noise))
    top.submodules.memories = memories = Memories(noise)
    top.submodules.rings = rings = RingOscillators()
    top.comb += rings.enable.eq(~top.crg.cd_sys.rst)
    product, folded = Signal(32, reset_less=True), Signal()
    top.sync += product.eq(noise[:16] * noise[16:32]), folded.eq(reduce(xor, product))
    for number, value in enumerate((rings.bit ^ rings.valid, memories.parity, folded)):
        top.comb += platform.request("user_led", number).eq(value)

    memory = Memory(32, target.ram_bytes // 4, init=[], name="main_ram0")
    port = memory.get_port(write_capable=True, we_granularity=8, mode=READ_FIRST)
    top.specials += memory, port
    count, word = Signal(16), Signal(32)
    top.sync += count.eq(count + 1), If(count[:5] == 1, word.eq(port.dat_r)).Else(word.eq(word[1:]))
    top.comb += port.adr.eq(count[5:]), port.dat_w.eq(noise), If(count[15], port.we.eq(noise[32:]))
    top.comb += platform.request("trigger").eq(word[0])

    output = platform.get_verilog(top, name=TOP)
    verilog = re.sub(r"^//.*\n|^/\*(?s:.*?)\*/\n", "", output.main_source, flags=re.M)
    return Design(
        {f"{TOP}.v": verilog, f"{TOP}.xdc": xdc(platform.resolve_signals(output.ns)[0], target)}, {}, {}
    )


@contextmanager
def in_the_flow(image=IMAGE):
    """Has the open flow build this design in place of the SoC, with `image` for its firmware."""
    with (
        patch.object(synthesis, "design", design),
        patch.multiple(flow, design=design, _image=lambda target, firmware: image),
    ):
        yield


def synthesised(target=SMALL):
    with in_the_flow():
        return synthesis.synthesised(target)


def assembled(target=SMALL):
    """The folder of `flow.assemble`: the checked bitstream, with its FASM and its contents."""
    with in_the_flow():
        closed, routed = flow.close_timing(target)
        return flow.assemble(closed, None, routed)
