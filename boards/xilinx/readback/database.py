"""Project X-Ray's description of one part: its tiles, their wires, and the bits of each feature."""

from __future__ import annotations

import csv
import json
import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from .circuit import Mismatch

TILE_BITS = 1 << 12  # a bit's place in a tile is its frame times this, plus its place in the frame
CONFIGURATION, CONTENTS = "CLB_IO_CLK", "BLOCK_RAM"  # the two buses of frames

# What a wire goes on as: by the step to a neighbouring tile, and that tile's type.
Joins = dict[int, dict[str, list[str]]]


def position(x: int, y: int) -> int:
    """A place in the grid, or a step between two."""
    return x * 1024 + y


class Feature(NamedTuple):
    ones: frozenset[int]
    zeros: frozenset[int]


class Pip(NamedTuple):
    """A switch, which joins `source` to `sink` when its feature is set."""

    sink: str
    source: str
    feature: Feature


class TileType:
    """`like` is the type whose bits this one has, which is its own but for the tiles at a row's end."""

    def __init__(self, folder: Path, name: str, like: str) -> None:
        self._folder, self._like = folder, like
        described = json.loads((folder / f"tile_type_{name}.json").read_bytes())
        self.sites = [
            (site["type"], {pin: to["wire"] for pin, to in site["site_pins"].items() if to})
            for site in described["sites"]
        ]
        self.outputs = {
            wire for kind, pins in self.sites for pin, wire in pins.items() if pin in _outputs(folder, kind)
        }
        self.features, self.words = _bits(folder / f"segbits_{like.lower()}.db")

        self.pips: dict[int, list[Pip]] = defaultdict(list)  # by the first bit that each needs set
        self.resting: dict[str, Pip] = {}  # by sink: the way that is open while no bit is set
        for feature_name, feature in self.features.items():
            sink, _, source = feature_name.partition(".")
            if sink in described["wires"] and source in described["wires"]:
                if feature.ones:
                    self.pips[min(feature.ones)].append(Pip(sink, source, feature))
                else:
                    self.resting[sink] = Pip(sink, source, feature)
        for pip, kind in _rows(folder / f"ppips_{name.lower()}.db") or _rows(
            folder / f"ppips_{like.lower()}.db"
        ):
            _, sink, source = pip.split(".")
            # A hint is a way through a site. A block RAM's three sites share their outputs: the widest stands
            # for them all.
            if kind != "hint" and not source.startswith(("BRAM_FIFO18_", "BRAM_RAMB18_")):
                self.resting[sink] = Pip(sink, source, Feature(frozenset(), frozenset()))

    @cached_property
    def contents(self) -> dict[str, list[int]]:
        return _bits(self._folder / f"segbits_{self._like.lower()}.block_ram.db")[1]


class Database:
    """`folder` is X-Ray's for the family, and `part` such as xc7a35tcsg324-1."""

    def __init__(self, folder: Path, part: str) -> None:
        devices = re.findall(r'"(\w+)":\s+fabric: "(\w+)"', (folder / "mapping/devices.yaml").read_text())
        fabrics = [fabric for device, fabric in devices if part.startswith(device)]
        if not fabrics or not (folder / part).is_dir():
            raise Mismatch(f"X-Ray's database in {folder} does not have the {part}")
        self._folder, self._types = folder, dict[str, TileType]()
        self.part = json.loads((folder / part / "part.json").read_bytes())
        with (folder / part / "package_pins.csv").open(newline="") as file:
            self.balls = {row["site"]: row["pin"] for row in csv.DictReader(file)}
        self.grid: dict[str, Any] = json.loads((folder / fabrics[0] / "tilegrid.json").read_bytes())

        self.joins: dict[str, dict[str, Joins]] = defaultdict(lambda: defaultdict(dict))  # by type and wire
        for join in json.loads((folder / fabrics[0] / "tileconn.json").read_bytes()):
            step, (here, there) = position(*join["grid_deltas"]), join["tile_types"]
            for near, far in join["wire_pairs"]:
                self.joins[here][near].setdefault(step, {}).setdefault(there, []).append(far)
                self.joins[there][far].setdefault(-step, {}).setdefault(here, []).append(near)

    def tile_type(self, name: str, like: str) -> TileType:
        if name not in self._types:
            self._types[name] = TileType(self._folder, name, like)
        return self._types[name]


@cache
def _outputs(folder: Path, site_type: str) -> set[str]:
    pins = json.loads((folder / f"site_type_{site_type}.json").read_bytes())["site_pins"]
    return {pin for pin, described in pins.items() if described["direction"] == "OUT"}


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def _bits(path: Path) -> tuple[dict[str, Feature], dict[str, list[int]]]:
    """The features by name; and the places of each word's bits, from its lowest."""
    features, words = {}, defaultdict[str, dict[int, int]](dict)
    for name, *bits in _rows(path):
        name = name.partition(".")[2]
        word, _, index = name.partition("[")
        if index and len(bits) == 1:
            words[word][int(index[:-1])] = _place(bits[0])
        else:
            ones, zeros = (
                {_place(bit) for bit in bits if bit.startswith("!") == clear} for clear in (False, True)
            )
            features[name] = Feature(frozenset(ones), frozenset(zeros))
    return features, {
        name: [places.get(i, -1) for i in range(max(places) + 1)] for name, places in words.items()
    }


def _place(bit: str) -> int:
    frame, place = bit.lstrip("!").split("_")
    return int(frame) * TILE_BITS + int(place)
