"""Delays in nanoseconds for an ECP5 of speed grade 6, from Project Trellis's timing database.

The allowance for routing is the 7 series's, unchanged: the router's result is there to test it.
They hold for Yosys's primitives, and for nextpnr's packed ones.
"""

from __future__ import annotations

from math import log2

from ..netlist import Cell, Pin
from ..xilinx.delays import CLOCK_UNCERTAINTY as CLOCK_UNCERTAINTY
from ..xilinx.delays import ROUTE_BASE, ROUTE_PER_DOUBLING

_LOGIC = ("LUT4", "CCU2C", "EHXPLLL")
_UNCLOCKED = ("EHXPLLL", "DCCA")
_CARRY = 0.071  # for each bit, as nextpnr counts it
_PACKED_CARRY = {"FCI": {"F": 0.44, "FCO": _CARRY}, "LUT": {"F": 0.24, "FCO": 0.45}}

# Our placer and router allow nothing for these, nor for hold times. The sign-off is nextpnr's.
JITTER = HOLD_MARGIN = 0.0
SETUP_SKEW = HOLD_SKEW = (0.0, 0.0)


def hold(cell: Cell, pin: Pin) -> float:
    return 0.0


def earliest_output(cell: Cell) -> float:
    return 0.0


earliest_through = earliest_output


def route(source: Cell, sink: Cell, pin: Pin, fanout: int) -> float:
    """The allowance for a net. A carry is free, and so is a net that can stay inside one slice."""
    in_slice = sink.kind == "TRELLIS_FF" and pin.port == "DI" and source.kind in _LOGIC
    if pin.port == "CIN" or (in_slice and fanout <= 2):
        return 0.0
    return ROUTE_BASE + ROUTE_PER_DOUBLING * log2(fanout)


def is_clock(cell: Cell, pin: Pin) -> bool:
    return cell.kind not in _UNCLOCKED and pin.port.startswith(("CLK", "WCK"))


def _is_registered(cell: Cell) -> bool:
    return cell.parameters.get("REG_INPUTA_CLK", "NONE") != "NONE"


def least_period(cell: Cell) -> float:
    return 6.47 if cell.kind == "DP16KD" else 0.0


def clock_to_output(cell: Cell, output: Pin) -> float:
    """When `output` settles after the clock, if no input is late."""
    if cell.kind == "MULT18X18D":
        return 3.86
    return {"TRELLIS_FF": 0.53, "TRELLIS_DPR16X4": 0.93, "TRELLIS_COMB": 0.93, "DP16KD": 5.83}.get(
        cell.kind, 0.0
    )


def through(cell: Cell, pin: Pin, output: Pin) -> float | None:
    """The combinational delay from `pin` to `output`, if there is such a path."""
    if cell.kind == "CCU2C":
        if pin.port == "CIN":
            return 2 * _CARRY if output.port == "COUT" else 0.47
        return (
            0.45
            if output.port == "COUT"
            else {"00": 0.24, "11": 0.24, "01": 0.71}.get(pin.port[1] + output.port[1])
        )
    if cell.kind == "TRELLIS_COMB":
        return (
            None if pin.port[0] == "W" else _PACKED_CARRY["FCI" if pin.port == "FCI" else "LUT"][output.port]
        )
    if cell.kind == "TRELLIS_RAMW":
        return 0.0
    if cell.kind == "MULT18X18D":
        return None if _is_registered(cell) else 3.93
    return 0.24 if cell.kind == "LUT4" or pin.port == "RAD" else None


def setup(cell: Cell, pin: Pin) -> float | None:
    """How long before the clock `pin` must settle, if a path ends there."""
    if cell.kind in _LOGIC or pin.port == "RAD" or (cell.kind == "TRELLIS_COMB" and pin.port[0] != "W"):
        return None
    if cell.kind == "MULT18X18D":
        return (0.25 if pin.port.startswith("CE") else 0.08) if _is_registered(cell) else None
    return 0.34 if cell.kind == "DP16KD" else {"LSR": 0.42, "WRE": 0.39}.get(pin.port, 0.0)
