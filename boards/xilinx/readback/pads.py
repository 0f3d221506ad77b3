"""The pins (AMD UG471): plain inputs and outputs at 3.3 V, with no register or delay in their way."""

from __future__ import annotations

import re
from collections.abc import Hashable

from .circuit import BUFFER, INPUT, LOW, OUTPUT, Cell, Mismatch
from .fabric import Site, Tile

_STANDARD = "LVCMOS33"
_SINGLE_ENDED = "LVCMOS12_LVCMOS15_LVCMOS18_LVCMOS25_LVCMOS33"
_RECEIVER = "LVCMOS25_LVCMOS33_LVTTL.IN"
_NO_DRIVER = f"{_SINGLE_ENDED}_LVDS_25_LVTTL_SSTL135_SSTL15_TMDS_33.IN_ONLY"
_SLOW, _FAST = f"{_SINGLE_ENDED}_LVTTL_SSTL135_SSTL15.SLEW.SLOW", f"{_SINGLE_ENDED}_LVTTL.SLEW.FAST"
# In milliamperes. Two of the names cover LVTTL too, and do not say which figure is whose; but Vivado's own
# bitstreams set I12_I16 for LVCMOS33's default of 12.
_DRIVES = {
    "LVCMOS33_LVTTL.DRIVE.I4": "4",
    "LVCMOS33_LVTTL.DRIVE.I12_I8": "8",
    "LVCMOS33_LVTTL.DRIVE.I12_I16": "12",
    "LVCMOS33.DRIVE.I16": "16",
}
_PULLS = ("NONE", "PULLUP", "PULLDOWN", "KEEPER")


def properties(port: str, xdc: str) -> dict[str, str]:
    """What the XDC's `set_property -dict` lines say of a port."""
    lines = re.findall(
        rf"^set_property -dict \{{(.*)\}} \[get_ports \{{{re.escape(port)}\}}\]", xdc, flags=re.M
    )
    words = " ".join(lines).split()
    return dict(zip(words[::2], words[1::2], strict=True))


def designed(port: str, direction: str, net: int, xdc: str) -> Cell:
    given = properties(port, xdc)
    if given.get("IOSTANDARD") != _STANDARD or "PACKAGE_PIN" not in given or direction == "inout":
        raise Mismatch(f"the design's {port} is not an input or an output with a ball and {_STANDARD}")
    pulled = (pull for pull in _PULLS if given.get(pull, "").upper() == "TRUE")
    settings = {"ball": given["PACKAGE_PIN"], "pull": next(pulled, given.get("PULLTYPE", "NONE"))}
    if direction == "input":
        return Cell(INPUT, port, settings, {}, {"O": net})
    settings |= {"drive": given.get("DRIVE", "12"), "slew": given.get("SLEW", "SLOW")}
    return Cell(OUTPUT, port, settings, {"I": net, "T": LOW}, {})


def decode(tile: Tile) -> None:
    for kind, wires in tile.type.sites:
        if kind.startswith("IOB"):
            _decode_pad(Site(tile, f"IOB_Y{_half(tile, wires['I'])}", wires))
        elif kind == "ILOGICE3":
            site = Site(tile, f"ILOGIC_Y{_half(tile, wires['O'])}", wires)
            site.circuit.drive(site["O"], BUFFER, site.circuit.inverted(site["D"], not site.has("ZINV_D")))
        elif kind == "OLOGICE3":
            site = Site(tile, f"OLOGIC_Y{_half(tile, wires['OQ'])}", wires)
            if all(map(site.has, ("OMUX.D1", "OQUSED", "OSERDES.DATA_RATE_TQ.BUF"))):
                site.circuit.drive(site["OQ"], BUFFER, site["D1"])
                site.circuit.drive(
                    site["TQ"], BUFFER, site.circuit.inverted(site["T1"], not site.has("ZINV_T1"))
                )


def _half(tile: Tile, wire: str) -> int:
    """Features number a tile's two pins as its wires do: 0 is the upper. Its bits begin with the lower's."""
    return int(tile.first_word == 0 if tile.kind.endswith("_SING") else "1" in wire)


def _decode_pad(site: Site) -> None:
    drive, receives = site.choice("", *_DRIVES), site.has(_RECEIVER) and site.has(_NO_DRIVER)
    if not (drive or receives):
        return
    lower, *upper = sorted(site.tile.described["sites"], key=lambda name: int(name.rpartition("Y")[2]))
    ball = site.tile.fabric.database.balls.get(upper[0] if upper and site.prefix == "IOB_Y0" else lower)
    settings: dict[str, Hashable] = {"ball": ball, "pull": site.choice("PULLTYPE.", *_PULLS)}
    if drive:
        slew = site.choice("", _SLOW, _FAST)
        settings |= {"drive": _DRIVES[drive], "slew": slew and slew.rpartition(".")[2]}
        site.circuit.cells.append(Cell(OUTPUT, site.name, settings, {"I": site["O"], "T": site["T"]}, {}))
    else:
        site.circuit.cells.append(Cell(INPUT, site.name, settings, {}, {"O": site["I"]}))
