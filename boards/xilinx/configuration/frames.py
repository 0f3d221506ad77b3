"""Assembles FASM into configuration frames with Project X-Ray's database, and those into a .bit file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache as remembered
from pathlib import Path

from ....errors import LiteSikeError
from ....toolchain import cache, tools
from ..chip import FRAMES2BIT, Chip
from . import packets

_FRAME_WORDS = 101
_BUSES = {"CLB_IO_CLK": "", "BLOCK_RAM": ".block_ram"}  # and the ending of each one's files
_LINE = re.compile(r"(\w+)\.([\w.]+)(?:\[(?:\d+:)?(\d+)\])?(?: = \d+'b([01]+))?")

Bit = tuple[int, int, bool]  # a frame, a place in it, and whether the bit is set or must be clear


@dataclass(frozen=True)
class _Features:
    """Those of one type of tile. A frame and a place count from the tile's first, on the feature's bus."""

    bits: dict[tuple[str, int], tuple[str, list[Bit]]]  # by name and index: the bus, and the bits
    free: set[str]  # connections that need no bit


class Database:
    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self._tiles = json.loads((chip.xray / chip.fabric / "tilegrid.json").read_bytes())
        self._names = {f"X{tile['grid_x']}Y{tile['grid_y']}": name for name, tile in self._tiles.items()}

    def tile_at(self, bel: str) -> str:
        """X-Ray's name for the tile that nextpnr names by its place in the grid."""
        return self._names[bel.partition("/")[0]]

    def bits(self, name: str, feature: str, index: int) -> list[Bit]:
        """With their frames' addresses, and their places in a whole frame."""
        tile, skipped_words = self._tiles[name], 0
        features = _features(self.chip.xray, tile["type"])
        # A tile at the end of a bank is half of another type of tile.
        if feature not in features.free and (alias := tile["bits"].get("CLB_IO_CLK", {}).get("alias")):
            site, dot, rest = feature.partition(".")
            feature, skipped_words = alias["sites"].get(site, site) + dot + rest, alias["start_offset"]
            features = _features(self.chip.xray, alias["type"])
        if feature in features.free:
            return []
        bus, bits = features.bits[feature, index]
        first_frame = int(tile["bits"][bus]["baseaddr"], 16)
        first_place = 32 * (tile["bits"][bus]["offset"] - skipped_words)
        return [(first_frame + frame, first_place + place, value) for frame, place, value in bits]


@remembered
def _features(xray: Path, kind: str) -> _Features:
    def rows(name: str) -> list[list[str]]:
        path = xray / name.lower()
        return (
            [line.partition(".")[2].split() for line in path.read_text().splitlines()]
            if path.exists()
            else []
        )

    found = {}
    for bus, ending in _BUSES.items():
        for name, *bits in rows(f"segbits_{kind}{ending}.db"):
            feature, _, index = name.removesuffix("]").partition("[")
            found[feature, int(index or 0)] = bus, [_bit(text) for text in bits]
    return _Features(found, {name for name, _ in rows(f"ppips_{kind}.db")})


def _bit(text: str) -> Bit:
    frame, place = text.removeprefix("!").split("_")
    return int(frame), int(place), not text.startswith("!")


def _enabled(fasm: str) -> Iterator[tuple[str, str, int]]:
    """The tile, the name and the index of each feature that is switched on."""
    for line in filter(None, (line.partition("#")[0].strip() for line in fasm.splitlines())):
        if not (match := _LINE.fullmatch(line)):
            raise LiteSikeError(f"cannot read this line of nextpnr's FASM: {line}")
        tile, feature, lowest, digits = match.groups()
        for index, digit in enumerate(reversed(digits or "1"), int(lowest or 0)):
            if digit == "1":
                yield tile, feature, index


def frames(fasm: str, database: Database) -> dict[int, list[int]]:
    """The words of each frame that has a bit set, by its address."""
    decided: dict[tuple[int, int], bool] = {}
    for tile, feature, index in _enabled(fasm):
        try:
            bits = database.bits(tile, feature, index)
        except KeyError:
            raise LiteSikeError(
                f"Project X-Ray's database has no bits for {tile}.{feature}[{index}]"
            ) from None
        for frame, place, value in bits:
            if not 0 <= place < 32 * _FRAME_WORDS:
                raise LiteSikeError(f"{tile}.{feature}[{index}] lies outside its frame")
            if decided.setdefault((frame, place), value) != value:
                raise LiteSikeError(f"{tile}.{feature}[{index}] contradicts another feature of the design")
    words: dict[int, list[int]] = {}
    for (frame, place), value in decided.items():
        if value:
            if frame not in words:
                words[frame] = [0] * _FRAME_WORDS
            words[frame][place // 32] |= 1 << place % 32
    return words


def bitstream(fasm: str, database: Database) -> bytes:
    chip = database.chip
    lines = (
        f"{address:#010x} {','.join(f'{word:#010x}' for word in words)}\n"
        for address, words in sorted(frames(fasm, database).items())
    )
    with cache.scratch() as folder:
        (folder / "litesike").write_text("".join(lines))  # the header takes this name
        part = ["--part_name", chip.part, "--part_file", str(chip.xray / chip.part / "part.yaml")]
        tools.run(FRAMES2BIT, *part, "--frm_file", "litesike", "--output_file", "out.bit", cwd=folder)
        return packets.with_checksums(packets.undated((folder / "out.bit").read_bytes()))
