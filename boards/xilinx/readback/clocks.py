"""The clocks' buffers (AMD UG472), and the MMCM, whose bits are the registers of AMD's XAPP888."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping

from .circuit import BUFFER, HIGH, LOW, MMCM, Cell, Mismatch
from .fabric import Fabric, Site, Tile
from .primitive import Primitive

_OUTPUTS = ("CLKFBOUT", "CLKOUT0", "CLKOUT1")
# The fields of a counter, each with the register that holds it.
_FIELDS = {
    "CLKOUT1": ("OUTPUT_ENABLE", "HIGH_TIME", "LOW_TIME", "PHASE_MUX"),
    "CLKOUT2": ("EDGE", "NO_COUNT", "DELAY_TIME", "MX", "FRAC_EN", "FRAC", "FRAC_WF_R"),
}
_LENDERS = {"CLKOUT0": "CLKOUT5", "CLKFBOUT": "CLKOUT6"}  # whose registers hold a fraction's falling edge
_INTERPOLATORS, _ONE_INTERPOLATOR = 0x9900, 0x0100  # in the power register, with a fraction and without

# XAPP888's tables, from a multiplier of 1 up. Each ends where its last value holds from then on.
_LOCK_DELAYS = (6, 6, 8, 11, 14, 17, 19, 22, 25, 28, 31)
_LOCK_COUNTS = (
    *[1000] * 10, 900, 825, 750, 700, 650, 625, 575, 550, 525, 500, 475, 450, 425, 400, 400, 375, 350, 350,
    325, 325, 300, 300, 300, 275, 275, 275, 250,
)  # fmt: skip
_LOCK_SATURATION, _UNLOCK_COUNT = 1001, 1
# The charge pump's and the resistor's four bits each, for the default bandwidth.
_FILTERS = bytes.fromhex(
    "2f4f5b77d7ebedf3e5f5f9d1f9f9f9f9f5f5c1c1c15c5c5c5c34343434343434"
    "343434343434343434282828282871714c4c4c4c6161565656242424244a3c3c"
)
_FILTER_RESERVED = 0x8  # as in AMD's model, and in Vivado's bitstreams


def decode_buffers(tile: Tile) -> None:
    """A buffer passes its clock on only if it is always enabled."""
    for kind, wires in tile.type.sites:
        if kind == "BUFGCTRL":
            site = Site(tile, f"BUFGCTRL.BUFGCTRL_X0Y{_digits(wires['O'])}", wires)
            source, needed = "I0", {"CE0": HIGH, "S0": HIGH, "S1": LOW}
            site.has("IS_IGNORE1_INVERTED")  # which matters only to a change of input
        elif kind == "BUFHCE":
            site = Site(tile, f"BUFHCE.BUFHCE_X{int('_OUT_R' in wires['O'])}Y{_digits(wires['O'])}", wires)
            source, needed = "I", {"CE": HIGH}
        else:
            continue
        if site.has("IN_USE"):
            levels = {pin: site.circuit.inverted(site[pin], not site.has(f"ZINV_{pin}")) for pin in needed}
            if levels != needed:
                raise Mismatch(f"{site.name} is not always enabled")
            site.circuit.drive(site["O"], BUFFER, site[source])


def check_enables(fabric: Fabric) -> None:
    """A clock's wires, and the addresses that one block RAM hands to the next, have buffers along them.

    Each buffer has a bit of its own, which must be set if its wire is in use.
    """
    for tile in fabric.tiles:
        if tile.kind.startswith(("CLK_", "HCLK_", "BRAM_")) and tile.described["bits"]:
            enables = {name for name in tile.type.features if re.search("_ACTIVE$|_USED$|ENABLE_", name)}
            present = {name for name in enables if tile.has(name)}
            if missing := enables.intersection(_enables(tile)) - present:
                raise Mismatch(f"{tile.name}.{min(missing)} is not set, though its wire is in use")


def _enables(tile: Tile) -> Iterator[str]:
    for wire in tile.nets:
        yield f"{wire}_USED"
        if match := re.fullmatch(r"CLK_BUFG_REBUF_R_CK_(GCLK\d+)_(TOP|BOT)", wire):
            # X-Ray's names are upside down.
            yield f"{match[1]}_ENABLE_{'BELOW' if match[2] == 'TOP' else 'ABOVE'}"
        if match := re.match(r"BRAM_CASCOUT_ADDR(ARD|BWR)", wire):
            yield f"CASCOUT_{match[1]}_ACTIVE"
    for pip, *_ in tile.switches.values():
        yield from (f"ENABLE_BUFFER.{pip.source}", f"{pip.source}_ACTIVE")


def _digits(wire: str) -> str:
    return re.findall(r"\d+", wire)[-1]


def counter(divide: float) -> dict[str, int]:
    """The fields that are not zero, for an even duty cycle and no shift of phase."""
    whole, eighths = divmod(round(8 * divide), 8)
    half, odd = divmod(whole, 2)
    if whole == 1:
        return {"NO_COUNT": 1}
    if not eighths:
        return {"HIGH_TIME": half % 64, "LOW_TIME": (half + odd) % 64, "EDGE": odd}
    rest = 8 * odd + eighths
    return {
        "HIGH_TIME": half - (rest <= 8),
        "LOW_TIME": half - (rest <= 9),
        "EDGE": odd,
        "FRAC_EN": 1,
        "FRAC": eighths,
        "FRAC_WF_R": rest <= 8,
        "FRAC_WF_F": 2 <= rest <= 9 or (whole, eighths) == (2, 1),
        "PHASE_MUX_F": rest // 2,
    }


def _named(counters: Mapping[str, Mapping[str, int]]) -> dict[str, Hashable]:
    """Only what matters: a field that is missing is zero, and a counter that is passed by has no times."""
    return {
        f"{name} {field}": int(value)
        for name, fields in counters.items()
        for field, value in fields.items()
        if value and not (fields.get("NO_COUNT") and field in ("HIGH_TIME", "LOW_TIME", "EDGE"))
    }


def _power(counters: Mapping[str, Mapping[str, int]]) -> int:
    return _INTERPOLATORS if any(fields.get("FRAC_EN") for fields in counters.values()) else _ONE_INTERPOLATOR


def designed_mmcm(cell: Primitive) -> None:
    cell.expect(BANDWIDTH="OPTIMIZED", STARTUP_WAIT="FALSE")
    for output in _OUTPUTS:
        if cell.real(f"{output}_PHASE", 0) or cell.real(f"{output}_DUTY_CYCLE", 0.5) != 0.5:
            raise cell.refused("a phase or a duty cycle")
    multiply = cell.real("CLKFBOUT_MULT_F", 5)
    divides = multiply, cell.real("CLKOUT0_DIVIDE_F", 1), cell.real("CLKOUT1_DIVIDE", 1)
    counters = {
        name: counter(divide) | {"OUTPUT_ENABLE": 1} for name, divide in zip(_OUTPUTS, divides, strict=True)
    }
    counters["DIVCLK"] = counter(cell.real("DIVCLK_DIVIDE", 1))

    row = int(multiply) - 1
    delay, count = (table[min(row, len(table) - 1)] for table in (_LOCK_DELAYS, _LOCK_COUNTS))
    settings = _named(counters) | {
        "LKTABLE": delay << 35 | delay << 30 | count << 20 | _LOCK_SATURATION << 10 | _UNLOCK_COUNT,
        "TABLE": _FILTERS[row] << 2,
        "FILTREG1_RESERVED": _FILTER_RESERVED,
        "power": _power(counters),
    }
    inputs = {
        port: cell.pin(port) for port in ("CLKIN1", "CLKFBIN", "DEN", "RST", "PWRDWN", "PSEN", "CLKINSEL")
    }
    if (inputs["DEN"], inputs["PSEN"], inputs["CLKINSEL"]) != (LOW, LOW, HIGH):
        raise cell.refused("a second input, or settings that change")
    outputs = {port: cell.output(port) for port in (*_OUTPUTS, "LOCKED")}
    cell.circuit.cells.append(Cell(MMCM, cell.name, settings, inputs, outputs))


def decode_mmcm(tile: Tile) -> None:
    for kind, wires in tile.type.sites:
        if kind == "MMCME2_ADV" and (site := Site(tile, kind, wires)).has("IN_USE"):
            _decode_mmcm(site)


def _decode_mmcm(site: Site) -> None:
    counters = {
        name: {
            field: site.word(f"{name}_{register}_{field}")
            for register in _FIELDS
            for field in _FIELDS[register]
        }
        for name in _OUTPUTS
    }
    for name, lender in _LENDERS.items():
        for field in ("FRAC_WF_F", "PHASE_MUX_F"):
            counters[name][field] = site.word(f"{lender}_CLKOUT2_FRACTIONAL_{field}")
    counters["DIVCLK"] = {
        field: site.word(f"DIVCLK_DIVCLK_{field}") for field in ("HIGH_TIME", "LOW_TIME", "EDGE", "NO_COUNT")
    }
    settings = _named(counters) | {
        name: site.word(name) for name in ("LKTABLE", "TABLE", "FILTREG1_RESERVED")
    }
    settings["power"] = site.word("POWER_REG_POWER_REG_POWER_REG") & _power(counters)

    # Neither the outputs that are left floating nor the compensation of the input's delay changes a rate.
    for name in site.tile.type.words:
        if re.match(r"MMCME2_ADV\.(CLKOUT[2-6]_|LOCKREG3_RESERVED)", name):
            site.tile.word(name)
    site.choice("COMP.", "Z_ZHOLD", "ZHOLD")
    site.has("ZINV_PSINCDEC")

    inputs = {port: site[port] for port in ("CLKIN1", "CLKFBIN", "DEN")}
    # Despite their names, these bits invert when set: Vivado sets them to make a pin low that it leaves high.
    inputs |= {
        port: site.circuit.inverted(site[port], site.has(f"ZINV_{port}"))
        for port in ("RST", "PWRDWN", "PSEN")
    }
    inputs["CLKINSEL"] = site.circuit.inverted(site["CLKINSEL"], site.has("INV_CLKINSEL"))
    outputs = {port: site[port] for port in (*_OUTPUTS, "LOCKED")}
    site.circuit.cells.append(Cell(MMCM, site.name, settings, inputs, outputs))
