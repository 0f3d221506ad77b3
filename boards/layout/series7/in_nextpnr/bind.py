"""Runs inside nextpnr: packs the design again, and gives it the layout that wiring.py wrote.

nextpnr checks each slice and each arc. It routes only what the layout leaves out: the pads and the MMCM.
"""

import json
from pathlib import Path

ctx, LOCKED = globals()["ctx"], globals()["STRENGTH_LOCKED"]
layout = json.loads(Path("layout.json").read_bytes())
LUT_PINS = [f"A{pin}" for pin in range(1, 7)]


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise RuntimeError(f"nextpnr {complaint}")


def place() -> None:
    for name, port in layout["idle"]:
        ctx.disconnectPort(name, port)
    for name in layout["luts"]:
        for pin in set(LUT_PINS) - {port for port, _ in cells[name].ports}:
            cells[name].addInput(pin)
    for name, bel in layout["bels"].items():
        ctx.bindBel(bel, cells[name], LOCKED)
    require(ctx.place(), "refuses the placement")
    for name, bel in layout["bels"].items():
        require(cells[name].bel == bel and ctx.isBelLocationValid(bel, True), f"refuses {name} at {bel}")


def choose_lut_pins() -> None:
    for name, pins in layout["luts"].items():
        for pin in LUT_PINS:
            ctx.disconnectPort(name, pin)
            cells[name].unsetAttr(f"X_ORIG_PORT_{pin}")
        for pin, (net, inputs) in pins.items():
            ctx.connectPort(net, name, pin)
            cells[name].setAttr(f"X_ORIG_PORT_{pin}", inputs)


def route() -> None:
    for name, (sources, pips) in layout["routes"].items():
        for wire in sources:
            ctx.bindWire(wire, nets[name], LOCKED)
        for pip in pips:
            is_in_site = "." in pip  # only such a pip depends on the cells around it
            require(not is_in_site or ctx.checkPipAvail(pip), f"refuses the pip {pip}")
            ctx.bindPip(pip, nets[name], LOCKED)
    require(ctx.route(), "refuses the routes")
    for name in layout["timed"]:
        require(len(nets[name].wires) == 1 + len(layout["routes"][name][1]), f"changed the route of {name}")


require(ctx.pack(), "could not pack the design")
cells, nets = {name: cell for name, cell in ctx.cells}, {name: net for name, net in ctx.nets}  # noqa: C416
place()
choose_lut_pins()
route()
