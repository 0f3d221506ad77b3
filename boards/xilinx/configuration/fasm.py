"""Corrects nextpnr's FASM, which names a configuration feature on each line.

No correction looks at what nextpnr wrote. It drops all that nextpnr says about some features, and states them
afresh from the synthesised cell. So it stays right when nextpnr is mended.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from . import counters
from .cells import Cell, Parameters
from .frames import Database

# The DSP's pins that only their own tile can tie, and that have an inverter too.
_DSP_TIES = (*(("INMODE", bit) for bit in range(5)), ("ALUMODE", 2), ("ALUMODE", 3), ("OPMODE", 6))
_MMCM_TIED_LOW = ("RST", "PWRDWN", "PSEN", "PSINCDEC")
# Each name says which currents the bits give LVCMOS33 or LVTTL. Vivado's default, 12 mA, is the second.
_DRIVE, _TWELVE_MILLIAMPS = re.compile(r"LVCMOS33_LVTTL\.DRIVE\.\w+"), "LVCMOS33_LVTTL.DRIVE.I12_I16"

_RESTATED = re.compile(
    r"\w+\.("
    r"MMCME2_ADV\."
    r"|RAMB18_Y\d\.INITP?_[0-9A-F]{2}\["
    r"|DSP48\.DSP_\d\.Z[AB]REG_2_"
    + "".join(
        rf"|DSP_\d_{port}{bit}\.|DSP48\.DSP_\d\.ZIS_{port}_INVERTED\[{bit}\]" for port, bit in _DSP_TIES
    )
    + ")"
)


def corrected(
    fasm: str,
    database: Database,
    synthesised: Mapping[str, Cell],
    placed: Mapping[str, Cell],
    contents: Mapping[str, Parameters],
) -> str:
    """`placed` are nextpnr's cells, and `contents` the parameters that replace the synthesised cells' own."""
    lines = [line for line in _DRIVE.sub(_TWELVE_MILLIAMPS, fasm).splitlines() if not _RESTATED.match(line)]
    for name, cell in synthesised.items():
        if restate := _RESTATEMENTS.get(cell.kind):
            final = replace(cell, parameters={**cell.parameters, **contents.get(name, {})})
            tile = database.tile_at(placed[name].bel)
            lines += (f"{tile}.{feature}" for feature in restate(final, placed[name], tile))
    return "\n".join(lines) + "\n"


def _half(placed: Cell) -> str:
    """Which of its tile's two sites it has. A bel is named like X28Y5/DSP48_X0Y1.DSP48E1."""
    return placed.bel.rpartition(".")[0][-1]


def _dsp(cell: Cell, placed: Cell, tile: str) -> Iterator[str]:
    site, side = f"DSP_{_half(placed)}", tile.split("_")[1]
    for port, bit in _DSP_TIES:
        yield f"{site}_{port}{bit}.DSP_{'VCC' if cell.ports[port][bit] == '1' else 'GND'}_{side}"
        yield f"DSP48.{site}.ZIS_{port}_INVERTED[{bit}]"
    # Without these, an operand passes through two registers.
    yield f"DSP48.{site}.ZAREG_2_ACASCREG_1"
    yield f"DSP48.{site}.ZBREG_2_BCASCREG_1"


def _block_ram(cell: Cell, placed: Cell, _: str) -> Iterator[str]:
    for row, bits in cell.parameters.items():
        if re.fullmatch("INITP?_..", row) and "1" in bits:
            yield f"RAMB18_Y{_half(placed)}.{row}[255:0] = 256'b{bits}"


def _mmcm(cell: Cell, placed: Cell, _: str) -> Iterator[str]:
    yield "MMCME2_ADV.IN_USE"
    yield "MMCME2_ADV.COMP.Z_ZHOLD"  # the feedback stays inside
    # nextpnr may make a 0 from a 1 and the pin's inverter, which these bits switch on, despite their names.
    for port in _MMCM_TIED_LOW:
        if "1" in placed.parameters.get(f"IS_{port}_INVERTED", ""):
            yield f"MMCME2_ADV.ZINV_{port}"
    outputs = cell.number("CLKOUT0_DIVIDE_F"), cell.number("CLKOUT1_DIVIDE")
    fields = counters.fields(int(cell.number("DIVCLK_DIVIDE")), cell.number("CLKFBOUT_MULT_F"), outputs)
    for field, value in fields.items():
        if width := value.bit_length():
            yield f"MMCME2_ADV.{field}[{width - 1}:0] = {width}'b{value:b}"


_RESTATEMENTS = {"DSP48E1": _dsp, "RAMB18E1": _block_ram, "MMCME2_ADV": _mmcm}
