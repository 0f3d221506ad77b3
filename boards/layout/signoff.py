"""Whether a routed design meets its clocks: setup, hold, skew, jitter and the crossings."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from ..crossings import unsynchronised
from ..netlist import Cell, Pin
from ..timing import CROSSING, ENGINE, SYSTEM, Graph, TimedPath, Timing
from .slacks import PlacedDelays


@dataclass(frozen=True)
class LaidWires:
    """The wires of a placed design, as the placer's model or the router gives them."""

    delays: PlacedDelays
    latest: Mapping[tuple[Cell, Pin], float]
    earliest: Mapping[tuple[Cell, Pin], float]
    regions: Mapping[Cell, int]

    def late(self, cell: Cell, pin: Pin) -> float:
        return self.latest[cell, pin]

    def region(self, cell: Cell) -> int:
        return self.regions[cell]

    def uncertainty(self, in_one_region: bool) -> float:
        return self.delays.JITTER + self.delays.SETUP_SKEW[in_one_region]


@dataclass(frozen=True)
class Signoff:
    paths: list[TimedPath]  # slowest first
    hold_ns: float  # the least slack,
    hold_end: str  # and the pin that has it
    unsynchronised: list[str]

    def highest_mhz(self, clock: str) -> float:
        """Of SYSTEM or ENGINE. A crossing must take less than a period of either."""
        return min((path.mhz for path in self.paths if path.clock in (clock, CROSSING)), default=float("inf"))

    def faults(self, system_mhz: float, engine_mhz: float) -> list[str]:
        """Why no bitstream may be written for those clocks."""
        found = [f"no synchroniser guards {crossing}" for crossing in self.unsynchronised]
        if self.hold_ns < 0:
            found.append(f"{self.hold_end} misses its hold time by {-self.hold_ns:.3f} ns")
        for clock, mhz in ((SYSTEM, system_mhz), (ENGINE, engine_mhz)):
            if (highest := self.highest_mhz(clock)) < mhz:
                found.append(f"the {clock} reaches {highest:.1f} MHz, not {mhz:.5g}")
        return found

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    @classmethod
    def from_json(cls, text: str) -> Signoff:
        fields = json.loads(text)
        return cls(**fields | {"paths": [TimedPath(**path) for path in fields["paths"]]})


def sign_off(graph: Graph, wires: LaidWires) -> Signoff:
    timing = Timing(graph, wires)
    return Signoff(timing.worst_paths(), *_least_hold_slack(graph, wires), unsynchronised(timing))


def _least_hold_slack(graph: Graph, wires: LaidWires) -> tuple[float, str]:
    """The shortest paths are the longest ones, once every delay is negated. A crossing has no hold time."""
    delays, least = wires.delays, (float("inf"), "")
    arrivals = graph.latest(
        wires.region,
        lambda cell, _: -delays.earliest_output(cell),
        lambda cell, pin, _: -wires.earliest[cell, pin] - delays.earliest_through(cell),
    )
    for cell, pin, _ in graph.setups:
        for start, (negated, _) in arrivals[pin.net].items():
            needed = delays.hold(cell, pin) + delays.HOLD_SKEW[start.region == wires.region(cell)]
            slack = round(wires.earliest[cell, pin] - negated - needed, 3)
            if start.clock == graph.clocks[cell] and slack < least[0]:
                least = slack, f"{pin.port} of {graph.name(cell)}"
    return least
