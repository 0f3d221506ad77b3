"""The solver's orders, kept in a file so that no build needs the solver."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...errors import LiteSikeError
from ...gateware.fp_alu.isa import Timing
from ...toolchain.cache import digest
from ..ir.graph import Graph
from ..ir.trace import Node


class Entry(NamedTuple):
    label: str  # for people alone
    bound: int  # on the period, proven
    order: list[int]  # places in the graph's own order


def key(graph: Graph, timing: Timing) -> str:
    """A digest of all that an order and its bound depend on."""
    place = {node: number for number, node in enumerate(graph.before)}

    def names(*nodes: Node | None) -> list[object]:
        return [node and (place.get(node.maker, node.home), node is node.maker) for node in nodes]

    instructions = [
        [node.op and node.op.name, names(*node.operands, node.test), names(*earlier)]
        for node, earlier in graph.before.items()
    ]
    outputs = [names(*pair) for pair in graph.carried.items()] + [[node.home for node in graph.before]]
    engine = [*astuple(timing), timing.interval, timing.add_latency]
    return digest([json.dumps([instructions, outputs, engine])])


class Schedules:
    """A file of orders."""

    def __init__(self, file: Path) -> None:
        self.file = file

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        try:
            return {
                name: Entry(label, int(bound), [int(place) for place in order])
                for name, (label, bound, order) in json.loads(self.file.read_text()).items()
            }
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, AttributeError) as error:
            raise LiteSikeError(
                f"{self.file} is damaged ({error}); restore it, or delete it and solve"
            ) from error

    def save(self, new: Mapping[str, Entry]) -> None:
        lines = [
            f'"{name}":{json.dumps(entry, separators=(",", ":"))}'
            for name, entry in sorted(new.items(), key=lambda item: item[1].label)
        ]
        partial = self.file.with_suffix(".partial")
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        partial.replace(self.file)
        self.entries = new

    def find(self, graph: Graph, timing: Timing) -> tuple[list[Node], int] | None:
        """The order and its bound, if there is one for this very graph and it keeps the graph's rules."""
        entry, nodes = self.entries.get(key(graph, timing)), graph.nodes
        if entry is None or sorted(entry.order) != list(range(len(nodes))):
            return None
        order = [nodes[place] for place in entry.order]
        return (order, entry.bound) if graph.allows(order) else None
