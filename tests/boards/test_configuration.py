"""From FASM to the 7 series' bitstream, in the steps that need no route."""

import re
import struct
from dataclasses import replace

import pytest
from support import small_board

from litesike.boards.placeholder import placeholder
from litesike.boards.xilinx import chip as chips
from litesike.boards.xilinx.configuration import counters, fasm, frames, modes, packets
from litesike.boards.xilinx.configuration.cells import Cell, read_cells
from litesike.boards.xilinx.configuration.contents import contents
from litesike.errors import LiteSikeError

PART = small_board.SMALL.board.part


@pytest.fixture(scope="module")
def database():
    return frames.Database(chips.chip(PART))


@pytest.fixture(scope="module")
def cells():
    return read_cells(small_board.synthesised().netlist)


def first(cells, kind, **parameters):
    return next(
        (name, cell)
        for name, cell in cells.items()
        if cell.kind == kind and parameters.items() <= cell.parameters.items()
    )


def test_the_small_design_has_every_primitive_that_is_allowed(cells):
    modes.check_cells(cells)
    assert {cell.kind for cell in cells.values()} == modes._PARAMETERS.keys()


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("RAMB18E1", {"kind": "RAMB36E1"}, "is a RAMB36E1, which the open tools have not"),
        ("RAM64M", {"kind": "SRL16E"}, "is a SRL16E"),
        ("RAM64M", {"INIT_A": "1"}, "INIT_A = 1"),
        ("RAM32M", {"IS_WCLK_INVERTED": "1"}, "IS_WCLK_INVERTED = 1"),
        ("FDSE", {"INIT": "x"}, "INIT = x"),
        ("FDSE", {"INIT": None}, "with no INIT"),
        ("RAMB18E1", {"DOA_REG": "1"}, "DOA_REG = 1"),
        ("RAMB18E1", {"SRVAL_B": "11"}, "SRVAL_B = 3"),
        ("RAMB18E1", {"WRITE_WIDTH_B": f"{18:b}"}, "WRITE_WIDTH_B = 18"),
        ("RAMB18E1", {"RAM_MODE": "SDP", "WRITE_MODE_A": "WRITE_FIRST"}, "simple dual-port"),
        ("DSP48E1", {"AREG": "10"}, "AREG = 2"),
        ("DSP48E1", {"MREG": None}, "with no MREG"),
        ("DSP48E1", {"ports": {"PCIN": [7] * 48}}, "uses PCIN"),
        ("DSP48E1", {"ports": {"OPMODE": list("1010101")}}, "uses OPMODE"),
        ("MMCME2_ADV", {"CLKOUT1_PHASE": "90.000000"}, "CLKOUT1_PHASE = 90"),
        ("MMCME2_ADV", {"ports": {"CLKOUT5": [7]}}, "other clocks"),
    ],
)
def test_a_mode_that_has_not_been_checked_is_refused(cells, kind, change, cause):
    name, cell = first(cells, kind)
    parameters = {**cell.parameters, **{key: value for key, value in change.items() if key.isupper()}}
    changed = Cell(
        change.get("kind", kind),
        {key: value for key, value in parameters.items() if value is not None},
        {**cell.ports, **change.get("ports", {})},
        "",
    )
    with pytest.raises(LiteSikeError, match=cause):
        modes.check_cells({name: changed})


@pytest.mark.parametrize("standard", ["IOSTANDARD LVCMOS18", "IOSTANDARD LVCMOS33 DRIVE 4"])
def test_another_kind_of_pin_is_refused(standard):
    xdc = small_board.synthesised().xdc.read_text()
    modes.check_pins(xdc)
    with pytest.raises(LiteSikeError, match=f"the pin clk100 has {standard},"):
        modes.check_pins(xdc.replace("IOSTANDARD LVCMOS33", standard, 1))


def test_main_memory_alone_is_replaced(cells):
    held = contents(cells, 4096, placeholder(4096), 8.625)
    assert held.pop("mmcm") == {"CLKOUT0_DIVIDE_F": "8.625000"}
    assert all(parameters.items() <= cells[name].parameters.items() for name, parameters in held.items())
    ones = contents(cells, 4096, b"\xff" * 3000, 8)
    assert sum(bits.count("1") for name in held for bits in ones[name].values()) == 8 * 3000
    with pytest.raises(LiteSikeError, match="hold 32,768 of main memory's 65,536 bits"):
        contents(cells, 8192, b"", 8)


@pytest.mark.parametrize(
    ("divider", "expected"),
    [  # high, low, edge, eighths, the rising and the falling edge's waits, and the falling edge's phase
        (8, (4, 4, 0, 0, 0, 0, 0)),
        (9, (4, 5, 1, 0, 0, 0, 0)),
        (128, (0, 0, 0, 0, 0, 0, 0)),
        (8.125, (3, 3, 0, 1, 1, 0, 0)),
        (8.875, (3, 3, 0, 7, 1, 1, 3)),
        (7.125, (3, 2, 1, 1, 0, 1, 4)),
        (7.625, (3, 3, 1, 5, 0, 0, 6)),
    ],
)
def test_the_engines_counter_is_xapp888s(divider, expected):
    fields = counters.fields(1, 12, (divider, 12))
    own = ("1_HIGH_TIME", "1_LOW_TIME", "2_EDGE", "2_FRAC", "2_FRAC_WF_R")
    names = [f"CLKOUT0_CLKOUT{name}" for name in own]
    names += [f"CLKOUT5_CLKOUT2_FRACTIONAL_{name}" for name in ("FRAC_WF_F", "PHASE_MUX_F")]
    assert tuple(fields.get(name, 0) for name in names) == expected
    assert fields["TABLE"] == 0b1101_0001_00
    assert fields["LKTABLE"] == 0b11111_11111_1100111001_1111101001_0000000001


def test_a_mended_nextpnr_would_give_the_same_bits(cells, database):
    """Whether it ties a DSP's pin low, or high behind the inverter, or not at all."""
    name, dsp = first(cells, "DSP48E1")
    placed = {name: replace(dsp, bel="X28Y5/DSP48_X0Y1.DSP48E1")}
    tile = database.tile_at(placed[name].bel)
    today = f"{tile}.DSP48.DSP_1.ZMREG[0]\n"
    ours = fasm.corrected(today, database, {name: dsp}, placed, {})
    inverted = today + f"{tile}.DSP_1_INMODE1.DSP_VCC_R\n"
    assert f"{tile}.DSP_1_INMODE1.DSP_GND_R\n" in ours and today in ours
    for mended in (ours, inverted):
        assert fasm.corrected(mended, database, {name: dsp}, placed, {}) == ours


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CLBLL_L_X2Y0.SLICEL_X0.NOTHING", "has no bits for CLBLL_L_X2Y0.SLICEL_X0.NOTHING"),
        ("CLBLL_L_X2Y0.SLICEL_X0.CLKINV\nCLBLL_L_X2Y0.SLICEL_X0.NOCLKINV", "contradicts"),
        ("CLBLL_L_X2Y0.SLICEL_X0.ALUT.INIT[63:0] = 64'hFF", "cannot read"),
    ],
)
def test_fasm_that_cannot_be_assembled_is_refused(database, text, cause):
    with pytest.raises(LiteSikeError, match=cause):
        frames.frames(text, database)


def test_the_checksums_are_vivados(database):
    theirs = (database.chip.xray / "harness/arty-a7/uart/design.bit").read_bytes()
    body, tail = theirs[:-4000], theirs[-4000:]
    without, count = re.subn(rb"(?s)\x30\0\0\x01....", bytes.fromhex("30008001 00000007"), tail)
    assert count == 2 and packets.with_checksums(body + without) == theirs


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (struct.pack("<3I", 4, 0xCA7CA7, 7), "has format 7, and this LiteSIKE reads only format 6"),
        (b"", "is not a chip database"),
        (b"#!/bin/sh\n", "is not a chip database"),
    ],
)
def test_a_nextpnr_on_the_path_comes_first_and_its_database_is_checked(
    database, stand_in, tmp_path, data, cause
):
    stand_in(chips.NEXTPNR.command, "true")
    with pytest.raises(LiteSikeError, match="stand-ins/nextpnr-himbaechel-xilinx has no database for the"):
        chips.chip(PART)
    chipdb = tmp_path / "share/nextpnr/himbaechel/xilinx/chipdb-xc7a50t.bin"
    chipdb.parent.mkdir(parents=True)
    chipdb.write_bytes(data)
    with pytest.raises(LiteSikeError, match=cause):
        chips.chip(PART)
