"""A configured chip: which features each tile has set, and what drives each wire."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from .circuit import HIGH, LOW, Circuit, Mismatch, number
from .database import CONFIGURATION, CONTENTS, TILE_BITS, Database, Feature, Pip, TileType, position

_CONSTANTS = {"HARD0": LOW, "HARD1": HIGH}  # the outputs of a TIEOFF site


class Tile:
    """Each set bit that a reading rests on is noted in `explained`."""

    def __init__(self, name: str, described: Mapping[str, Any], fabric: Fabric) -> None:
        self.name, self.kind, self.described, self.fabric = name, described["type"], described, fabric
        self.position = position(described["grid_x"], described["grid_y"])
        self._alias = described["bits"].get(CONFIGURATION, {}).get("alias", {})
        self.first_word = self._alias.get("start_offset", 0)  # of its type's bits, where it has only some
        self.joins = fabric.database.joins[self.kind]
        self.bits = self._bits(CONFIGURATION)
        self.explained: set[int] = set()
        self.nets: dict[str, int] = {}  # of the wires that have been traced

    @cached_property
    def type(self) -> TileType:
        return self.fabric.database.tile_type(self.kind, self._alias.get("type", self.kind))

    @cached_property
    def switches(self) -> dict[str, list[Pip]]:
        """The pips that are on, by their sinks."""
        found = defaultdict(list)
        for bit in self.bits:
            for pip in self.type.pips.get(bit, ()):
                if self._holds(pip.feature):
                    found[pip.sink].append(pip)
        return dict(found)

    def has(self, feature: str) -> bool:
        return feature in self.type.features and self._holds(self.type.features[feature])

    def word(self, name: str) -> int:
        places = self.type.words[name]
        if not (ones := self.bits.intersection(places)):
            return 0
        self.explained |= ones
        return number([place in ones for place in places])

    def contents(self) -> dict[str, int]:
        """The words of a block RAM's contents."""
        bits, words = self._bits(CONTENTS), self.type.contents
        self.fabric.explain(self.described["bits"][CONTENTS], bits.intersection(chain(*words.values())), 0)
        return {name: number([place in bits for place in places]) for name, places in words.items()}

    def source(self, wire: str) -> str | None:
        """The wire of this tile that a pip joins to `wire`."""
        if pips := self.switches.get(wire):
            if len(pips) > 1:
                raise Mismatch(f"{self.name}.{wire} is driven by {' and '.join(p.source for p in pips)}")
            return pips[0].source
        resting = self.type.resting.get(wire)
        return resting.source if resting and self._holds(resting.feature) else None

    def _holds(self, feature: Feature) -> bool:
        if holds := feature.ones <= self.bits and self.bits.isdisjoint(feature.zeros):
            self.explained |= feature.ones
        return holds

    def _bits(self, bus: str) -> set[int]:
        found: set[int] = set()
        if span := self.described["bits"].get(bus):
            first, mask = int(span["baseaddr"], 16), (1 << 32 * span["words"]) - 1
            frames, shift = self.fabric.frames, 32 * span["offset"]
            for frame in range(span["frames"]):
                if bits := frames.get(first + frame, 0) >> shift & mask:
                    found.update(_ones(bits, frame * TILE_BITS + 32 * self.first_word))
        return found


class Site:
    """One site of a tile. `prefix` begins the names of its features."""

    def __init__(self, tile: Tile, prefix: str, wires: Mapping[str, str]) -> None:
        self.tile, self.prefix, self.wires = tile, prefix, wires
        self.name, self.circuit = f"{tile.name}.{prefix}", tile.fabric.circuit

    def __getitem__(self, pin: str) -> int:
        """The net at an input or an output."""
        return self.tile.fabric.net(self.tile, self.wires[pin])

    def has(self, feature: str) -> bool:
        return self.tile.has(f"{self.prefix}.{feature}")

    def word(self, name: str) -> int:
        return self.tile.word(f"{self.prefix}.{name}")

    def choice(self, group: str, *options: str) -> str | None:
        """The first of `options` that is set, each of which ends a feature's name."""
        return next((option for option in options if self.has(group + option)), None)


class Fabric:
    def __init__(self, database: Database, frames: Mapping[int, int]) -> None:
        self.database, self.frames, self.circuit = database, frames, Circuit()
        self._unexplained = dict(frames)
        self.tiles = [Tile(name, described, self) for name, described in database.grid.items()]
        self._at = {tile.position: tile for tile in self.tiles}
        for tile in self.tiles:
            if tile.kind.startswith(("INT_L", "INT_R", "DSP_")):
                for kind, pins in tile.type.sites:
                    if kind == "TIEOFF":
                        tile.nets |= {pins[pin]: net for pin, net in _CONSTANTS.items()}

    def net(self, tile: Tile, wire: str) -> int:
        """Follows a wire back through the pips that are on, to a site's output. Without one, it floats."""
        passed: dict[tuple[Tile, str], None] = {}
        while (net := tile.nets.get(wire)) is None:
            node = self.node(tile, wire)
            drivers = [
                (owner, source)
                for owner, name in node
                if name not in owner.type.outputs and (source := owner.source(name))
            ]
            origins = [(owner, name) for owner, name in node if name in owner.type.outputs]
            if len(drivers + origins) > 1:
                names = " and ".join(f"{owner.name}.{name}" for owner, name in drivers + origins)
                raise Mismatch(f"{tile.name}.{wire} is driven by {names}")
            looped = (tile, wire) in passed
            passed |= dict.fromkeys(node)
            if looped or not drivers:
                tile, wire = origins[0] if origins else (tile, wire)
                net = tile.nets.get(wire)
                net = self.circuit.net(f"{tile.name}.{wire}") if net is None else net
                break
            ((tile, wire),) = drivers
        for owner, name in passed:
            owner.nets[name] = net
        return net

    def node(self, tile: Tile, wire: str) -> list[tuple[Tile, str]]:
        """One piece of metal, which has a name in each tile that it crosses."""
        found, seen = [(tile, wire)], {(tile, wire)}
        for owner, name in found:
            for step, by_type in owner.joins[name].items():
                if neighbour := self._at.get(owner.position + step):
                    for far in by_type.get(neighbour.kind, ()):
                        if (neighbour, far) not in seen:
                            seen.add((neighbour, far))
                            found.append((neighbour, far))
        return found

    def explain(self, span: Mapping[str, Any], places: set[int], first_word: int) -> None:
        masks = defaultdict[int, int](int)
        for place in places:
            masks[place // TILE_BITS] |= 1 << place % TILE_BITS - 32 * first_word
        for frame, mask in masks.items():
            self._unexplained[int(span["baseaddr"], 16) + frame] &= ~(mask << 32 * span["offset"])

    def unexplained(self) -> Iterator[str]:
        """Once every site has been read: each set bit that is neither a pip's nor a setting that was read."""
        for tile in self.tiles:
            if tile.bits:
                for sink in tile.switches:
                    self.net(tile, sink)  # which finds two drivers, even of a wire that leads nowhere
        for tile in self.tiles:
            if tile.bits:
                self.explain(tile.described["bits"][CONFIGURATION], tile.explained, tile.first_word)
        for address, bits in self._unexplained.items():
            for bit in _ones(bits, 0):
                yield next(self._features_with(address, bit), f"bit {bit} of frame {address:#010x}")

    def _features_with(self, address: int, bit: int) -> Iterator[str]:
        for tile in self.tiles:
            if tile.bits:
                span = tile.described["bits"][CONFIGURATION]
                frame, place = address - int(span["baseaddr"], 16), bit - 32 * span["offset"]
                if 0 <= frame < span["frames"] and 0 <= place < 32 * span["words"]:
                    place += frame * TILE_BITS + 32 * tile.first_word
                    named = {
                        name: feature.ones for name, feature in tile.type.features.items()
                    } | tile.type.words
                    yield from (f"{tile.name}.{name}" for name, places in named.items() if place in places)


def _ones(bits: int, offset: int) -> Iterator[int]:
    while bits:
        place = bits.bit_length() - 1
        bits ^= 1 << place
        yield offset + place
