"""The 7 series's wires for the router: which of nextpnr's pips it may use, and their delays.

nextpnr's database has Project X-Ray's delays between sites, and none inside them. Those are added here.
"""

from __future__ import annotations

import json
import re
from array import array
from itertools import accumulate
from pathlib import Path
from typing import Any

from ....toolchain import cache
from .. import router
from ..programs import thousandths
from ..router import Pip, Traffic
from .database import Database, Switch

_BETWEEN_SITES, _ENTRY, _EXIT, _IN_SITE, _TO_LUT = range(
    5
)  # nextpnr's kinds of pip; a LUT as a wire is left out
_SWITCH_BOXES = ("INT_L", "INT_R")
_LOGIC = re.compile("CLBL|DSP_|BRAM_[LR]")
_CLOCK_TILES = re.compile(r"CLK_(BUFG|HROW)|HCLK_[LR]($|_BOT)|BRAM_INT|INT_INTERFACE|" + _LOGIC.pattern)
# The only pips through a whole site that nextpnr configures for us: a pad's two, and a region's clock buffer.
_THROUGH_SITES = re.compile(r"ILOGIC\d?_D>\w+_O$|OLOGIC\d?_D1>\w+_OQ$|CK_MUX_OUT_\w+>CLK_HROW_CK_HCLK_OUT")

# Picoseconds through a slice's multiplexers, at the slow corner and the fast one, by multiplexer and input.
# O5 also is 30 later than O6, and the second flip-flop 37 earlier than the first.
_IN_SLICE = {
    "OUTMUX": {"O6": (209, 71), "O5": (210, 60), "XOR": (180, 60), "5Q": (143, 45)},
    "FFMUX": {"O6": (109, 0), "O5": (125, 0), "XOR": (77, 0), "X": (215, 53)},
    "5FFMUX": {"IN_A": (98, 0), "IN_B": (200, 53)},
    "CY0": {"O5": (58, 0)},
    "DI1MUX": {"I": (0, 0)},
}
_SLICEM_PINS = {"Q": 62, "MUX": 20, "SR": 95}  # how much slower than a SLICEL's


def pips(database: Database, of_type: int) -> list[Pip]:
    kind, wires = database.kinds[of_type], database.wires(of_type)
    site_pins = _site_pins(database.chip.xray / f"tile_type_{kind}.json") if _LOGIC.match(kind) else {}
    found: dict[
        tuple[int, int], Pip
    ] = {}  # nextpnr names a pip by its wires, so only the first of two counts
    for switch in database.switches(of_type):
        source, sink = wires[switch.source].name, wires[switch.sink].name
        if switch.kind == _BETWEEN_SITES:
            early, late, attofarads, ohms, buffered = database.switch_timings[switch.timing]
            timing = bool(buffered), late, early, attofarads, ohms
        elif switch.kind == _IN_SITE:
            if (delays := _in_slice(database, switch) if kind.startswith("CLBL") else (0, 0)) is None:
                continue
            timing = True, *delays, 0, 0
        else:
            timing = True, *site_pins.get(sink if switch.kind == _EXIT else source, (0, 0, 0, 0))
        if traffic := _traffic(kind, switch, source, sink):
            found.setdefault((switch.source, switch.sink), Pip(switch.source, switch.sink, traffic, *timing))
    return list(found.values())


def _traffic(kind: str, switch: Switch, source: str, sink: str) -> int:
    permutes = switch.kind == _TO_LUT and source[-1] != sink[-1]  # the router chooses a LUT's pins by itself
    if permutes or switch.kind > _TO_LUT or "CASC" in source + sink:
        return 0
    if switch.kind == _BETWEEN_SITES and switch.setting and not _THROUGH_SITES.search(f"{source}>{sink}"):
        return 0
    if switch.kind != _BETWEEN_SITES and "IOI" in kind:
        return 0
    if kind in _SWITCH_BOXES and source.startswith("GCLK"):
        return Traffic.CLOCK if "CLK" in sink else 0
    return Traffic.DATA | Traffic.CLOCK if _CLOCK_TILES.match(kind) else Traffic.DATA


def _in_slice(database: Database, switch: Switch) -> tuple[int, int] | None:
    """None for a multiplexer's input that our packing never needs."""
    place, multiplexer, chosen = switch.bel[0], switch.bel[1:], database.names[switch.setting]
    if multiplexer in _IN_SLICE:
        return _IN_SLICE[multiplexer].get(chosen.removeprefix(place))
    return None if (switch.bel, chosen) == ("WEMUX", "CE") else (0, 0)


def _site_pins(path: Path) -> dict[str, tuple[int, int, int, int]]:
    """By the tile's wire, a pin's part of a `Pip`: its two delays, its load and its resistance."""

    def timing(site: Any, name: str, pin: Any) -> tuple[int, int, int, int]:
        early, *_, late = (thousandths(float(ns)) for ns in pin["delay"])
        if site["type"] == "SLICEM":
            late += _SLICEM_PINS.get(name.lstrip("ABCD"), 0)
        return late, early, 0, int(float(pin.get("res", 0)))

    sites = json.loads(path.read_bytes())["sites"]
    return {
        pin["wire"]: timing(site, name, pin)
        for site in sites
        for name, pin in site["site_pins"].items()
        if pin
    }


def fabric(database: Database) -> Path:
    """The router's file for the chip."""

    def tile_type(index: int) -> router.TileType:
        wires = database.wires(index)
        zeros, ones = ([at for at, wire in enumerate(wires) if wire.constant == to] for to in ("GND", "VCC"))
        return router.TileType(
            database.kinds[index] in _SWITCH_BOXES, len(wires), pips(database, index), zeros, ones
        )

    def make(folder: Path) -> None:
        types = [tile_type(index) for index in range(len(database.kinds))]
        firsts = [0, *accumulate(types[tile.type].wires for tile in database.tiles)]
        tiles = [
            router.Tile(tile.type, *((tile.x, tile.y) if types[tile.type].is_switch_box else (0, 0)), first)
            for tile, first in zip(database.tiles, firsts, strict=False)
        ]
        joins, metals = array("i"), list[router.Metal]()
        for roots, own in database.nodes(firsts):
            joins.extend(roots)
            metals += map(router.Metal._make, own)
        (folder / "fabric").write_bytes(router.fabric(types, tiles, joins, metals).values)

    sources = [Path(__file__), Path(__file__).with_name("database.py"), Path(router.__file__)]
    label = f"Reading the wires of the {database.chip.fabric}"
    return cache.build("fabric", [database.chip.versions, *sources], make, label) / "fabric"
