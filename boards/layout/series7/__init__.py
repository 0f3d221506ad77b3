"""From a synthesised netlist to a routed design and its FASM, on the 7 series.

nextpnr packs; we place, route and time; and nextpnr checks the result and writes it.
Each stage is kept in the cache.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ....soc.clocks import MOST_MHZ
from ....toolchain import cache
from ...netlist import Cell, Pin
from ...rings import lut_names
from ...timing import ENGINE, SYSTEM, Graph, TimedPath, Timing
from ...xilinx import delays
from .. import placer, router
from ..placer import Effort, Spot
from ..programs import shared_sources
from ..signoff import LaidWires, Signoff, sign_off
from ..slacks import Goals
from . import nextpnr
from .database import Database
from .fabric import fabric
from .packed import Packed
from .slices import Slices
from .wiring import Wiring

ROUNDS = 6
_LAYOUT, _SIGNOFF = "layout.json", "signoff.json"


@dataclass(frozen=True)
class Routed:
    fasm: Path  # as nextpnr wrote it, uncorrected
    netlist: Path  # nextpnr's JSON, with each cell's bel and each net's pips
    signoff: Signoff


class Layout:
    """A design on its way through the stages. The system must reach `system_mhz`, and the engine all it can.

    `blocks` gives the block of each named register, for the report's paths. `name` is for progress lines.
    """

    def __init__(
        self,
        source: nextpnr.Source,
        system_mhz: float,
        name: str,
        blocks: Mapping[str, str] | None = None,
        effort: Effort | None = None,
    ) -> None:
        self.source, self._name, self._blocks = source, name, blocks or {}
        self._effort, self._mhz = effort or Effort(), {ENGINE: MOST_MHZ, SYSTEM: system_mhz}
        self._packed_file = source.pack(f"Packing {name} with nextpnr")

    @cached_property
    def database(self) -> Database:
        return Database(self.source.chip)

    @cached_property
    def packed(self) -> Packed:
        packed = Packed(self._packed_file)
        packed.assign_blocks(self._blocks)
        return packed

    @cached_property
    def goals(self) -> Goals:
        return Goals(Graph(self.packed, delays, lut_names()), delays, self._mhz)

    @cached_property
    def slices(self) -> Slices:
        return Slices(self.packed, self.database)

    @cached_property
    def spots(self) -> list[Spot]:
        return placer.place(
            self.slices.problem, self.slices.floor(), self.goals, self._effort, f"Placing {self._name}"
        )

    @cached_property
    def modelled(self) -> dict[tuple[Cell, Pin], int]:
        return dict(self.slices.problem.modelled(self.slices.floor(), self.spots))

    @cached_property
    def wiring(self) -> Wiring:
        return Wiring(self.packed, self.database, self.slices.sites(self.spots), self.modelled)

    @cached_property
    def routes(self) -> router.Routes:
        return router.route(
            self.wiring.problem, fabric(self.database), self.goals, ROUNDS, f"Routing {self._name}"
        )

    def placed_paths(self) -> list[TimedPath]:
        """The slowest paths by the placer's model of the wires, with no route."""
        latest = defaultdict[Any, float](float, {pin: ps / 1000 for pin, ps in self.modelled.items()})
        regions = {
            cell: self.database.region(site.tile) for cell, site in self.slices.sites(self.spots).items()
        }
        return Timing(self.goals.graph, LaidWires(delays, latest, {}, regions)).worst_paths()

    @cached_property
    def _signed_off(self) -> Path:
        def make(folder: Path) -> None:
            wiring, routes = self.wiring, self.routes
            with cache.progress(f"Timing {self._name}"):
                (folder / _SIGNOFF).write_text(sign_off(self.goals.graph, wiring.wires(routes)).to_json())
                (folder / _LAYOUT).write_text(json.dumps(wiring.layout(routes)))

        settings = repr((self._mhz, self._effort, sorted(self._blocks.items())))
        return cache.build("layout", [self._packed_file.parent.name, settings, *_sources()], make)

    def signoff(self) -> Signoff:
        return Signoff.from_json((self._signed_off / _SIGNOFF).read_text())

    def routed(self) -> Routed:
        written = self.source.write(self._signed_off / _LAYOUT, f"Checking {self._name} with nextpnr")
        return Routed(written / nextpnr.FASM, written / nextpnr.ROUTED, self.signoff())


def _sources() -> list[Path]:
    return [*sorted(Path(__file__).parent.rglob("*.py")), *shared_sources(), Path(delays.__file__)]
