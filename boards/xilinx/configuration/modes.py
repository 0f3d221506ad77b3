"""The primitives and modes whose configuration bits have been checked. The open flow refuses any other."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping

from ....errors import LiteSikeError
from .cells import Cell

_ANY = None
_ZERO, _BIT = {0}, {0, 1}
_WIDTHS = {0, 1, 2, 4, 9, 18}
_UNUSED_REGISTERS = ("AD", "ALUMODE", "C", "CARRYIN", "CARRYINSEL", "D", "INMODE", "OPMODE")
# nextpnr's defaults for these are not the primitive's, so a netlist must give them all.
_DSP_REGISTERS = {
    **{f"{name}REG": _BIT for name in ("A", "ACASC", "B", "BCASC", "M", "P")},
    **{f"{name}REG": _ZERO for name in _UNUSED_REGISTERS},
}
_MMCM_RATES = ("CLKIN1_PERIOD", "CLKFBOUT_MULT_F", "DIVCLK_DIVIDE", "CLKOUT0_DIVIDE_F", "CLKOUT1_DIVIDE")

# For each primitive, the parameters that it may have, and their values.
_PARAMETERS: dict[str, Mapping[str, Container[float | str] | None]] = {
    **{f"LUT{inputs}": {"INIT": _ANY} for inputs in range(1, 7)},
    **{kind: {} for kind in ("INV", "CARRY4", "RAM32M", "RAM64M", "BUFG", "IBUF", "OBUF")},
    **{kind: {"INIT": _BIT} for kind in ("FDRE", "FDSE")},
    "DSP48E1": {
        **_DSP_REGISTERS,
        "A_INPUT": {"DIRECT"},
        "B_INPUT": {"DIRECT"},
        "USE_DPORT": {"FALSE"},
        "USE_MULT": {"MULTIPLY"},
        "USE_SIMD": {"ONE48"},
    },
    "RAMB18E1": {
        **{f"INIT_{row:02X}": _ANY for row in range(64)},
        **{f"INITP_{row:02X}": _ANY for row in range(8)},
        **dict.fromkeys(("DOA_REG", "DOB_REG", "INIT_A", "INIT_B", "SRVAL_A", "SRVAL_B"), _ZERO),
        **{f"WRITE_MODE_{port}": {"READ_FIRST", "WRITE_FIRST", "NO_CHANGE"} for port in "AB"},
        "RAM_MODE": {"TDP", "SDP"},
        "READ_WIDTH_A": _WIDTHS | {36},
        "READ_WIDTH_B": _WIDTHS,
        "WRITE_WIDTH_A": _WIDTHS,
        "WRITE_WIDTH_B": _WIDTHS - {18} | {36},
    },
    "MMCME2_ADV": dict.fromkeys(_MMCM_RATES, _ANY),
}
_REQUIRED = {"FDSE": ("INIT",), "DSP48E1": tuple(_DSP_REGISTERS), "MMCME2_ADV": _MMCM_RATES}

# The ports that must be tied, and to what. The DSP computes A * B, or A * B + C.
_TIES = {
    "DSP48E1": {
        **dict.fromkeys(("ACIN", "BCIN", "PCIN", "CARRYCASCIN", "MULTSIGNIN"), _ZERO),
        **dict.fromkeys(("ALUMODE", "INMODE", "CARRYIN", "CARRYINSEL", "D"), _ZERO),
        "OPMODE": {0b000_01_01, 0b011_01_01},
    },
    "MMCME2_ADV": {"CLKINSEL": {1}, **dict.fromkeys(("RST", "PWRDWN", "DEN", "PSEN", "PSINCDEC"), _ZERO)},
}
_MMCM_CLOCKS = {"CLKIN1", "CLKFBIN", "CLKFBOUT", "CLKOUT0", "CLKOUT1"}
_SIMPLE_DUAL_PORT = {"RAM_MODE": "SDP", "READ_WIDTH_A": 36, "WRITE_WIDTH_B": 36}


def check_cells(cells: Mapping[str, Cell]) -> None:
    for name, cell in cells.items():
        for fault in _faults(cell):
            raise _refusal(f"{name} is a {cell.kind}{fault}")


def check_pins(xdc: str) -> None:
    for properties, port in re.findall(r"-dict \{PACKAGE_PIN \w+ ?(.*)\} \[get_ports \{(.*)\}\]", xdc):
        if properties != "IOSTANDARD LVCMOS33":
            raise _refusal(f"the pin {port} has {properties or 'no IOSTANDARD'}")


def _refusal(what: str) -> LiteSikeError:
    return LiteSikeError(f"{what}, which the open tools have not been checked on: use --toolchain vivado")


def _faults(cell: Cell) -> Iterator[str]:
    if cell.kind not in _PARAMETERS:
        yield ""
    yield from (f" with no {name}" for name in _REQUIRED.get(cell.kind, ()) if name not in cell.parameters)
    for name in cell.parameters:
        allowed = _PARAMETERS[cell.kind].get(name, ())
        if allowed is not None and cell.value(name) not in allowed:
            yield f" with {name} = {cell.value(name)}"
    for port, levels in _TIES.get(cell.kind, {}).items():
        if cell.constant(port) not in levels:
            yield f" that uses {port}"
    if cell.kind == "MMCME2_ADV":
        clocks = {port for port in cell.ports if "CLK" in port and cell.constant(port) is None}
        if clocks != _MMCM_CLOCKS or cell.ports["CLKFBIN"] != cell.ports["CLKFBOUT"]:
            yield " with other clocks than two outputs and a direct feedback"
    if cell.kind == "RAMB18E1":
        wide = [
            name in cell.parameters and cell.value(name) == wanted
            for name, wanted in _SIMPLE_DUAL_PORT.items()
        ]
        reads_first = all(cell.parameters.get(f"WRITE_MODE_{port}") == "READ_FIRST" for port in "AB")
        if any(wide) and not (all(wide) and reads_first):
            yield " in a simple dual-port mode other than 36 bits wide and READ_FIRST"
