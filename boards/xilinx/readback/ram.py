"""The RAMB18E1 (AMD UG473), with outputs that start at zero. The RAMB36E1 and the FIFOs have no model here.

A tile has two of them, on alternate data pins of its RAMB36E1's site, whose pins' names are used for both.
How a primitive's write enables spread over the tile's is as Vivado does it, which the F4PGA project recorded
in fasm2bels.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping

from .circuit import BLOCK_RAM, HIGH, Cell, Mismatch
from .fabric import Site, Tile
from .primitive import Primitive

_WAYS = [f"{way}_WIDTH_{side}" for way in ("READ", "WRITE") for side in "AB"]
_SIMPLE = 36  # the width of a simple dual port, which reads at side A and writes at B on the pins of both
_CONTROLS = {"A": ("CLKARDCLK", "ENARDEN", "RSTRAMARSTRAM"), "B": ("CLKBWRCLK", "ENBWREN", "RSTRAMB")}
_REGISTER_CONTROLS = {
    "A": ("REGCLKARDRCLK", "REGCEAREGCE", "RSTREGARSTREG"),
    "B": ("REGCLKB", "REGCEB", "RSTREGB"),
}
_ADDRESS, _WRITE = {"A": "ADDRARDADDR", "B": "ADDRBWRADDR"}, {"A": "WEA", "B": "WEBWE"}
_ADDRESS_BITS = 14  # the tile has one more at each end, which must be high
_ROW_BITS, _ROWS = 256, {"INIT": 64, "INITP": 8}
_OUTPUT_VALUES = ("INIT_A", "INIT_B", "SRVAL_A", "SRVAL_B")
_ALL_ZERO = 2**18 - 1  # as the bits of those values are inverted


def _word(width: int, side: str, way: str) -> list[tuple[str, int]]:
    """The port and the pin of each bit of a word: first its data bits, then its parity bits."""
    sides, parity = "AB" if width == _SIMPLE else side, width // 9
    return [
        (f"D{way}{mark}{each}D{way}{mark}", bit)
        for mark, count in (("", width - parity), ("P", parity))
        for each in sides
        for bit in range(count // len(sides))
    ]


def _cell(
    name: str,
    widths: Mapping[str, int],
    modes: Mapping[str, Hashable],
    row: Callable[[str], int],
    pin: Callable[[str, int], int],
) -> Cell:
    """`pin` takes the primitive's ports, but numbers the write enables as the tile does: two to a byte."""
    # The tile knows no width of 0: an unused way is one bit wide, unless the other side has its pins.
    widths = {way: width or 1 for way, width in widths.items()}
    for wide, other in (("READ_WIDTH_A", "READ_WIDTH_B"), ("WRITE_WIDTH_B", "WRITE_WIDTH_A")):
        if widths[wide] == _SIMPLE:
            widths[other] = 0
    inputs, outputs = dict[str, int](), dict[str, int]()
    for side in "AB":
        read, write = widths[f"READ_WIDTH_{side}"], widths[f"WRITE_WIDTH_{side}"]
        controls = _CONTROLS[side] + (_REGISTER_CONTROLS[side] if modes[f"DO{side}_REG"] else ())
        lowest = min(filter(None, (read, write)), default=1).bit_length() - 1
        inputs |= {port: pin(port, 0) for port in controls}
        for bit in (-1, *range(lowest, _ADDRESS_BITS + 1)):
            inputs[f"ADDR{side}{bit}"] = pin(_ADDRESS[side], bit)
        for bit in range(8 if write == _SIMPLE else 4 if write else 0):
            inputs[f"WE{side}{bit}"] = pin(_WRITE[side], bit)
        inputs |= {f"DI{side}{bit}": pin(*place) for bit, place in enumerate(_word(write, side, "I"))}
        outputs |= {f"DO{side}{bit}": pin(*place) for bit, place in enumerate(_word(read, side, "O"))}
    contents = tuple(
        sum(row(f"{kind}_{number:02X}") << _ROW_BITS * number for number in range(count))
        for kind, count in _ROWS.items()
    )
    return Cell(BLOCK_RAM, name, {**widths, **modes, "contents": contents}, inputs, outputs)


def designed(cell: Primitive) -> None:
    def pin(port: str, bit: int) -> int:
        if port.startswith("DO"):
            return cell.output(port, bit)
        if port in _ADDRESS.values() and bit not in range(_ADDRESS_BITS):
            return HIGH
        if port in _WRITE.values():
            width = cell.number("WRITE_WIDTH_A" if port == "WEA" else "WRITE_WIDTH_B")
            return cell.pin(port, bit // 2 % max(1, width // 9))
        return cell.pin({"REGCLKARDRCLK": "CLKARDCLK", "REGCLKB": "CLKBWRCLK"}.get(port, port), bit)

    cell.expect(RSTREG_PRIORITY_A="RSTREG", RSTREG_PRIORITY_B="RSTREG", **dict.fromkeys(_OUTPUT_VALUES, 0))
    cell.expect(RDADDR_COLLISION_HWCONFIG="DELAYED_WRITE")
    modes: dict[str, Hashable] = {}
    for side in "AB":
        modes[f"DO{side}_REG"] = cell.number(f"DO{side}_REG")
        modes[f"WRITE_MODE_{side}"] = cell.text(f"WRITE_MODE_{side}", "WRITE_FIRST")
    widths = {way: cell.number(way) for way in _WAYS}
    cell.circuit.cells.append(_cell(cell.name, widths, modes, cell.number, pin))


def decode(tile: Tile) -> None:
    (wires,) = (wires for kind, wires in tile.type.sites if kind == "RAMBFIFO36E1")
    sites = [Site(tile, f"RAMB18_Y{half}", wires) for half in range(2)]
    if used := [site for site in sites if site.has("IN_USE")]:
        rows = tile.contents()
        for site in used:
            _decode_site(site, rows)


def _decode_site(site: Site, rows: Mapping[str, int]) -> None:
    half = int(site.prefix[-1])
    letter = "LU"[half]

    def pin(port: str, bit: int) -> int:
        if port.startswith(("DI", "DO")):
            return site[f"{port}{2 * bit + half}"]
        if port in _ADDRESS.values():
            return site[f"{port}{'L' if bit == _ADDRESS_BITS else letter}{bit + 1}"]
        if port in _WRITE.values():
            return site[f"{port}{letter}{bit}"]
        net = site["RSTRAMARSTRAMLRST" if port + letter == "RSTRAMARSTRAML" else port + letter]
        return net if port.startswith("REGCE") else site.circuit.inverted(net, not site.has(f"ZINV_{port}"))

    if any(site.word(f"Z{name}") != _ALL_ZERO for name in _OUTPUT_VALUES):
        raise Mismatch(f"{site.name}'s outputs do not start at zero, or are not reset to it")
    modes: dict[str, Hashable] = {}
    for side in "AB":
        modes[f"DO{side}_REG"] = int(site.has(f"DO{side}_REG"))
        modes[f"WRITE_MODE_{side}"] = (
            site.choice(f"WRITE_MODE_{side}_", "READ_FIRST", "NO_CHANGE") or "WRITE_FIRST"
        )
        for port in _REGISTER_CONTROLS[side]:
            site.has(f"ZINV_{port}")  # which is free to be set where there is no register
    widths = {way: _width(site, way) for way in _WAYS}
    site.circuit.cells.append(_cell(site.name, widths, modes, lambda row: rows[f"{site.prefix}.{row}"], pin))


def _width(site: Site, way: str) -> int:
    width = int(site.choice(f"{way}_", "1", "2", "4", "9", "18") or -1)
    if not site.has(f"SDP_{way.removesuffix('_A').removesuffix('_B')}_36"):
        return width
    # In Vivado's bitstreams both sides are 18 bits wide, but for the lower half's reads at side A.
    if width != (1 if (site.prefix, way) == ("RAMB18_Y0", "READ_WIDTH_A") else 18):
        raise Mismatch(f"{site.name} is {_SIMPLE} bits wide, but its {way} is {width}")
    return _SIMPLE
