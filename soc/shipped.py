"""The builds that LiteSIKE stands behind. Their kernels are solved, and the docs' figures are theirs."""

from __future__ import annotations

from typing import NamedTuple

ROUTED, PLACED, ESTIMATED, ASSUMED = "routed", "placed", "estimated", "assumed"


class Clock(NamedTuple):
    mhz: float
    found: str  # docs/timing.md has the rule for each way

    @property
    def stage(self) -> str:
        """How far its build is taken for the docs' figures."""
        return ESTIMATED if self.found == ASSUMED else self.found


class Shipped(NamedTuple):
    board: str
    fit: str | None
    clock: Clock | None  # the engine's: the VCO's rate over its divider. None if it is assumed.


SHIPPED = [
    Shipped("arty-a7-100", "SIKEp434", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-100", "SIKEp503", Clock(1200 / 6.5, ROUTED)),
    Shipped("arty-a7-100", "SIKEp610", Clock(1200 / 6.125, ROUTED)),
    Shipped("arty-a7-100", "SIKEp751", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-100", None, Clock(1200 / 6.5, ROUTED)),
    Shipped("arty-a7-100", "SQIsign-p324_3", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-100", "SQIsign-p500_27", Clock(1200 / 6.125, ROUTED)),
    Shipped("arty-a7-100", "SQIsign-p664_17", Clock(1200 / 7.25, ROUTED)),
    Shipped("arty-a7-35", "SIKEp434", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-35", "SIKEp503", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-35", "SIKEp610", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-35", "SIKEp751", Clock(1200 / 6, ROUTED)),
    Shipped("arty-a7-35", None, Clock(1200 / 6, ROUTED)),
    Shipped("nexys-video", "SIKEp751", None),
    Shipped("ulx3s-85", "SIKEp434", Clock(750 / 7, ROUTED)),
    Shipped("ulx3s-85", "SIKEp503", Clock(750 / 8, ROUTED)),
    Shipped("ulx3s-85", "SIKEp610", Clock(750 / 8, ROUTED)),
    Shipped("ulx3s-85", "SIKEp751", Clock(750 / 7, ROUTED)),
    Shipped("ulx3s-85", None, Clock(750 / 8, ROUTED)),
]
