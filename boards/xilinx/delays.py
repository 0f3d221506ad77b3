"""Delays in nanoseconds for an Artix-7 of speed grade -1. docs/timing.md says where they come from.

They hold for Yosys's primitives and for nextpnr's packed ones. The multiplexers in a slice count as wire.
"""

from __future__ import annotations

from math import log2

from ..netlist import Cell, Pin

# Before placement: the clock's skew and jitter together, and the allowance for a net.
CLOCK_UNCERTAINTY = 0.2
ROUTE_BASE = 0.8
ROUTE_PER_DOUBLING = 0.1

# After placement. A skew is between two registers in different clock regions, and then in the same one.
JITTER = 0.1
SETUP_SKEW = (0.2, 0.07)
HOLD_SKEW = (0.28, 0.08)
HOLD_MARGIN = 0.005  # against rounding

_SLICE_LOGIC = ("LUT", "MUXF", "CARRY4")
_CASCADES = ("CI", "ACIN", "BCIN", "PCIN")
_CLOCKING = ("IBUF", "OBUF", "BUFG", "MMCM")
_READ_ADDRESSES = ("DPRA", "RADR", "ADDRA", "ADDRB", "ADDRC")  # of LUT RAM; its last address also writes
_ADDER_CONTROLS = ("OPMODE", "ALUMODE", "CARRYIN", "CARRYINSEL")

# To a CARRY4's four sums and its last carry, from each bit of each input.
_CARRY = {
    ("CI", 0): (0.235, 0.348, 0.256, 0.331, 0.117),
    ("CYINIT", 0): (0.520, 0.644, 0.614, 0.678, 0.595),
    ("S", 0): (0.252, 0.427, 0.547, 0.608, 0.532),
    ("S", 1): (None, 0.234, 0.582, 0.647, 0.552),
    ("S", 2): (None, None, 0.252, 0.354, 0.400),
    ("S", 3): (None, None, None, 0.257, 0.404),
    ("DI", 0): (None, 0.337, 0.488, 0.550, 0.456),
    ("DI", 1): (None, None, 0.471, 0.532, 0.443),
    ("DI", 2): (None, None, None, 0.372, 0.324),
    ("DI", 3): (None, None, None, None, 0.327),
}
# From a DSP's input to its own register, to the M register, to the P register, and to the P port.
_MULTIPLIER = {"A": (0.362, 1.928, 3.722, 3.841), "B": (0.450, 1.743, 3.722, 3.656)}
_MULTIPLIER |= {"ACIN": _MULTIPLIER["A"], "BCIN": _MULTIPLIER["B"]}
_WRITE_ADDRESS_HOLD = (0.364, 0.373, 0.290, 0.254, 0.166, 0.122)


def route(source: Cell, sink: Cell, pin: Pin, fanout: int) -> float:
    """The allowance for a net. Cascades are free, and so is a net that can stay inside one slice."""
    to_flip_flop = sink.kind.startswith("FD") and pin.port == "D"
    in_slice = (
        (sink.kind == "CARRY4" and pin.port == "S" and source.kind.startswith("LUT"))
        or (sink.kind.startswith("MUXF") and pin.port != "S" and source.kind.startswith(("LUT", "MUXF7")))
        or (to_flip_flop and source.kind.startswith(_SLICE_LOGIC))
    )
    multiplexer = 0.24 * to_flip_flop
    if pin.port in _CASCADES or (in_slice and fanout <= 2):
        return multiplexer
    return multiplexer + ROUTE_BASE + ROUTE_PER_DOUBLING * log2(fanout)


def is_clock(cell: Cell, pin: Pin) -> bool:
    """Whether `pin` clocks registers in `cell`."""
    if cell.kind.startswith(_CLOCKING):
        return False
    return "CLK" in pin.port.upper() or (cell.kind.startswith("FD") and pin.port == "C")


def least_period(cell: Cell) -> float:
    """Of a primitive's own clock, however short the paths around it. Zero if it is too short to matter."""
    if cell.kind == "DSP48E1" and not cell.uses("MREG"):
        return 3.884
    return 1000 / 340 if cell.kind.startswith("RAMB") else 0.0


def clock_to_output(cell: Cell, output: Pin) -> float:
    """When `output` settles after the clock, if no input is late."""
    if cell.kind == "DSP48E1":
        return 0.434 if cell.uses("PREG") else 2.305 if cell.uses("MREG") else 4.111
    if cell.kind.startswith("RAMB"):
        side = "B" if output.port in ("DOBDO", "DOPBDOP") else "A"
        return 0.882 if cell.uses(f"DO{side}_REG", default=False) else 2.454
    return 1.63 if cell.kind.startswith("SRL") else 1.35 if cell.kind.startswith("RAM") else 0.456


def through(cell: Cell, pin: Pin, output: Pin) -> float | None:
    """The combinational delay from `pin` to `output`, if there is such a path."""
    if cell.kind.startswith(("LUT", "INV")):
        return 0.124
    if cell.kind.startswith("MUXF"):
        return 0.314 if pin.port == "S" else 0.225
    if cell.kind == "CARRY4":
        return _through_carry(pin, output)
    if cell.kind == "DSP48E1":
        delay, registered = _into_dsp(cell, pin)
        return None if registered else delay
    if cell.kind.startswith(("RAM", "SRL")) and not cell.kind.startswith("RAMB"):
        address = "DPRA" if output.port == "DPO" else f"ADDR{output.port[2:]}" if "DO" in output.port else "A"
        return 0.124 if pin.port.startswith((address, "RADR")) else None
    return None


def setup(cell: Cell, pin: Pin) -> float | None:
    """How long before the clock `pin` of a clocked cell must settle, if a path ends there."""
    if cell.kind.startswith("FD"):
        return {"D": -0.14, "CE": 0.205}.get(pin.port, 0.429)
    if cell.kind == "DSP48E1":
        delay, registered = _into_dsp(cell, pin)
        return delay if registered else None
    if cell.kind.startswith("RAMB"):
        data = 0.241 if _reads_first(cell) else 0.737
        return {"AD": 0.566, "WE": 0.532, "DI": data}.get(pin.port[:2], 0.443)
    if pin.port.startswith(_READ_ADDRESSES):
        return None
    return 0.654 if pin.port in ("WE", "CE") else 0.461


def earliest_output(cell: Cell) -> float:
    """How soon after the clock an output can change. This and the next two are for the fast corner."""
    if cell.kind.startswith("RAMB"):
        return 0.204 if cell.uses("DOA_REG", default=False) or cell.uses("DOB_REG", default=False) else 0.585
    return 0.126 if cell.kind == "DSP48E1" else 0.141 if cell.kind.startswith("FD") else 0.34


def earliest_through(cell: Cell) -> float:
    return 0.239 if cell.kind == "DSP48E1" else 0.039 if cell.kind == "CARRY4" else 0.042


def hold(cell: Cell, pin: Pin) -> float:
    """How long after the clock `pin` must keep still."""
    if cell.kind.startswith("FD"):
        return 0.131 if pin.port == "D" else 0.01
    if cell.kind == "DSP48E1":
        return 0.137
    if cell.kind.startswith("RAMB"):
        data = 0.203 if _reads_first(cell) else 0.334
        return {"AD": 0.183, "WE": 0.1, "EN": 0.114, "DI": data}.get(pin.port[:2], 0.227)
    return _WRITE_ADDRESS_HOLD[int(pin.port[-1])] if pin.port.startswith("WADR") else 0.147


def _reads_first(ram: Cell) -> bool:
    return all(ram.parameters.get(f"WRITE_MODE_{side}") == "READ_FIRST" for side in "AB")


def _through_carry(pin: Pin, output: Pin) -> float | None:
    """nextpnr brings an inner carry out as the next bit's sum."""
    is_inner_carry = output.port == "CO" and output.bit < 3
    if is_inner_carry and pin.bit > output.bit:
        return None
    return _CARRY[pin.port, pin.bit][output.bit + (output.port == "CO")]


def _into_dsp(cell: Cell, pin: Pin) -> tuple[float, bool]:
    """The delay from `pin` to the first register on its way, or else to P; and whether it met a register."""
    port = pin.port
    if port in _MULTIPLIER:
        *to_registers, to_port = _MULTIPLIER[port]
        registers = zip(to_registers, (f"{port[0]}REG", "MREG", "PREG"), strict=True)
        return next(((ns, True) for ns, register in registers if cell.uses(register)), (to_port, False))
    if port == "C" and cell.uses("CREG"):
        return 0.233, True
    if port in ("C", "PCIN"):
        return (1.701, True) if cell.uses("PREG") else (1.82, False)
    if port in _ADDER_CONTROLS and not cell.uses(f"{port}REG"):
        return 2.6, cell.uses("PREG")
    return 0.543, True
