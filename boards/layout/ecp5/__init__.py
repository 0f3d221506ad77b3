"""From nextpnr's packed netlist to a placed and routed one, on the ECP5.

nextpnr then routes the clocks, and times the result.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...ecp5 import delays
from ...rings import lut_names
from ...timing import Graph
from .. import placer, router
from ..slacks import Goals
from .database import Database
from .packed import Packed
from .slices import Slices
from .wiring import Wiring

ROUNDS = 4
_EFFORT = placer.Effort(sweeps=8, density=0.6)  # the tiles have few wires for their logic


def laid_out(
    packed: Packed, database: Path, part: str, mhz: Mapping[str, float], name: str
) -> dict[str, Any]:
    """nextpnr's JSON for `packed`, with each cell's bel and each net's pips.

    `database` is Project Trellis's, and `mhz` is fast enough for each clock.
    """
    chip = Database(database, part)
    goals = Goals(Graph(packed, delays, lut_names()), delays, mhz)  # this refuses any loop but the rings
    slices = Slices(packed, chip)
    spots = placer.place(slices.problem, slices.floor, goals, _EFFORT, f"Placing {name}")
    wiring = Wiring(packed, chip, slices.sites(spots), dict(slices.problem.modelled(slices.floor, spots)))
    return wiring.design(router.route(wiring.problem, chip.fabric(), goals, ROUNDS, f"Routing {name}"))
