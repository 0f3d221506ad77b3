"""The DSP48E1 (AMD UG479), without its pre-adder, its cascades, its pattern detector and its split adder."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .circuit import DSP, HIGH, LOW, Cell
from .fabric import Site, Tile
from .primitive import Primitive

_WIDTHS = {"A": 30, "B": 18, "C": 48, "OPMODE": 7, "ALUMODE": 4, "INMODE": 5, "CARRYINSEL": 3, "CARRYIN": 1}
_RESULT_BITS = 48
# The enable and the reset of each register.
_REGISTERS = {
    "A": ("CEA2", "RSTA"),
    "B": ("CEB2", "RSTB"),
    "C": ("CEC", "RSTC"),
    "M": ("CEM", "RSTM"),
    "P": ("CEP", "RSTP"),
    "OPMODE": ("CECTRL", "RSTCTRL"),
    "CARRYINSEL": ("CECTRL", "RSTCTRL"),
    "ALUMODE": ("CEALUMODE", "RSTALUMODE"),
    "INMODE": ("CEINMODE", "RSTINMODE"),
    "CARRYIN": ("CECARRYIN", "RSTALLCARRYIN"),
}
_WITH_INVERTERS = ("OPMODE", "ALUMODE", "INMODE", "CARRYIN", "CLK")
# No wire of the fabric is known to reach these, only the tile's own constants.
_TIED = {"OPMODE6", "ALUMODE2", "ALUMODE3", *(f"INMODE{bit}" for bit in range(5))}
_UNUSED_WORDS = ("MASK", "PATTERN", "ZADREG", "ZDREG")


def _cell(name: str, stages: Mapping[str, int], pin: Callable[[str, int], int], result: list[int]) -> Cell:
    inputs = {f"{port}{bit}": pin(port, bit) for port, width in _WIDTHS.items() for bit in range(width)}
    for register, controls in _REGISTERS.items():
        if stages[register]:
            inputs |= {port: pin(port, 0) for port in ("CLK", *controls)}
    settings = {f"{register}REG": count for register, count in stages.items()}
    return Cell(DSP, name, settings, inputs, {f"P{bit}": net for bit, net in enumerate(result)})


def designed(cell: Primitive) -> None:
    cell.expect(A_INPUT="DIRECT", B_INPUT="DIRECT", USE_DPORT="FALSE", USE_SIMD="ONE48")
    cell.expect(USE_MULT="MULTIPLY", AUTORESET_PATDET="NO_RESET")
    if set(cell.ports.get("PCIN", [])) - {LOW, HIGH}:
        raise cell.refused("a cascade")
    stages = {register: cell.number(f"{register}REG", 1) for register in _REGISTERS}
    if max(stages.values()) > 1:
        raise cell.refused("two registers in a row")
    result = [cell.output("P", bit) for bit in range(_RESULT_BITS)]
    cell.circuit.cells.append(_cell(cell.name, stages, cell.pin, result))


def decode(tile: Tile) -> None:
    for kind, wires in tile.type.sites:
        if kind == "DSP48E1":
            _decode_site(Site(tile, f"DSP48.{wires['CLK'].removesuffix('_CLK')}", wires))


def _decode_site(site: Site) -> None:
    def pin(port: str, bit: int) -> int:
        is_bus = _WIDTHS.get(port, 1) > 1
        name = f"{port}{bit}" if is_bus else port
        if port not in _WITH_INVERTERS:
            return site[name]
        feature = f"ZIS_{port}_INVERTED"
        inverted = not (site.word(feature) >> bit & 1 if is_bus else site.has(feature))
        if inverted and name in _TIED:  # Vivado refuses to invert a tile's constant, so its effect is unknown
            return site.circuit.net(f"{site.name}'s inverted constant")
        return site.circuit.inverted(site[name], inverted)

    stages = {register: 1 - site.word(f"Z{register}REG") for register in _REGISTERS if register not in "AB"}
    for register in "AB":
        stages[register] = int(site.choice(f"{register}REG_", "0", "2") or 1)
        if not site.has(f"Z{register}REG_2_{register}CASCREG_1"):
            stages[register] = 2
    for word in _UNUSED_WORDS:
        site.word(word)
    site.has("ZIS_CLK_INVERTED")  # which is free to be set where no register is in use
    site.circuit.cells.append(_cell(site.name, stages, pin, [site[f"P{bit}"] for bit in range(_RESULT_BITS)]))
