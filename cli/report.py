"""Find a build's area and highest clocks: estimated, placed or routed.

A Xilinx part's clocks are estimated from Yosys's netlist. With --placed the design is placed first, and with
--toolchain open it is routed too. An ECP5's is always routed.
Vivado's own figures are added when the build's project holds its reports. With --port, so are the board's
answers to `info` and `selftest`: that is the output for a board report.

examples:
  litesike report --board arty-a7-35
  litesike report --board arty-a7-35 --fit SIKEp434 --toolchain open --json
  litesike report --board arty-a7-100 --port auto
"""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator
from typing import Any

from ..bench.area import figures
from ..boards.family import OPEN, VIVADO
from ..drivers.device import Device
from ..errors import LiteSikeError, UsageError
from ..schemes.options import Arguments, flag, option
from ..soc.board import Board
from ..soc.builds import Hardware
from ..soc.shipped import ESTIMATED, PLACED, ROUTED
from ..tables import table
from .build import BITSTREAM, chosen

_RESOURCES = ("lut", "ff", "dsp", "bram36")

NAME = "report"
OPTIONS = (
    *BITSTREAM,
    option("--paths", "how many slow paths each clock shows (default: 8)", type=int, default=8, metavar="N"),
    flag("--placed", "time a placement by the open tools, with no route"),
    option("--port", "also question the board on this serial port, or 'auto'"),
    flag("--json", "print one JSON object"),
)


def run(args: Arguments) -> int:
    if args.placed and args.toolchain == VIVADO:
        raise UsageError(f"--placed uses the open tools, so it cannot go with --toolchain {VIVADO}")
    target, firmware, folder = chosen(args)
    stage = PLACED if args.placed else ROUTED if args.toolchain == OPEN else ESTIMATED
    report = figures(target, firmware, folder, stage)
    for paths in ("paths", "engine_paths"):
        del report[paths][max(args.paths, 0) :]
    report["hardware"] = args.port and _question(target, args.port)
    print(json.dumps(report, indent=2) if args.json else "\n".join(_text(report, target.board)))
    return 1 if args.port and "error" in report["hardware"] else 0


def _question(target: Hardware, port: str) -> dict[str, str]:
    """What the board says of itself. A failure is part of the answer."""
    answers: dict[str, str] = {}
    asked = Device.holding(target, port)
    try:
        with Device(port=asked.device()).attach() as console:
            answers |= console.info
            asked.behind(console)
            if "set" in console.info:  # which only the firmware that a bitstream boots has
                answers |= console.request("selftest")
                if not console.leaves_keys:
                    answers["keygen_cycles"] = console.request("keygen")["cycles"]
    except LiteSikeError as error:
        answers["error"] = str(error)
    return answers


def _text(report: dict[str, Any], board: Board) -> Iterator[str]:
    def area(label: str, of: dict[str, Any]) -> list[str]:
        return [label, *(f"{of[resource]:,g}" for resource in _RESOURCES)]

    flip_flops = board.fabric.flip_flops_a_lut * board.luts
    capacities, placed = (board.luts, flip_flops, board.dsps, board.bram36), report["vivado"]
    shares = (f"{report[resource] / n:.0%}" for resource, n in zip(_RESOURCES, capacities, strict=True))
    rows = [[report["build"], "LUTs", "FFs", "DSPs", "BRAM36"]]
    rows += [area(f"  {name}", block) for name, block in report["blocks"].items()]
    rows += [area("total", report), [f"of the {board.part}", *shares]]
    yield table([*rows, area("Vivado, placed and routed", placed)] if placed else rows)
    how = "Routed" if report["routed"] else "Placed" if report["placed"] else "Estimated"
    yield f"\nClock: {report['clock_mhz']} MHz. {how} highest: {report['fmax_mhz']} MHz."
    yield f"The engine's clock: {report['engine_mhz']:g} MHz. {how} highest: {report['engine_fmax_mhz']} MHz."
    if report["placed"]:
        yield "Our estimate of those two: {fmax_mhz} and {engine_fmax_mhz} MHz.".format(**report["estimate"])
    if "hold_slack_ns" in report:
        yield f"Every hold time is met, with {report['hold_slack_ns']} ns to spare."
    for heading, paths in (("Slowest paths", "paths"), ("Slowest paths in the engine", "engine_paths")):
        yield f"\n{heading}:"
        for path in report[paths]:
            yield "  {ns:5.2f} ns  {block}: {start} -> {end}\n            {cells}".format(**path)
    for crossing in report["unsynchronised"]:
        yield f"No synchroniser: {crossing}"
    yield "\n" + textwrap.fill(f"Method: {report['method']}.", 100)
    yield f"Netlist: {report['netlist']}"
    if placed:
        slacks = "setup {setup_slack_ns} ns, hold {hold_slack_ns} ns, pulse width {pulse_width_slack_ns} ns"
        yield f"\nVivado's slack: {slacks.format(**placed)}."
        if placed["engine_mhz"]:
            yield f"In its bitstream, the engine runs at {placed['engine_mhz']:g} MHz."
        if not placed["current"]:
            yield "Vivado's figures are for an earlier version of this build."
    if answers := report["hardware"]:
        yield "\nThe board says:"
        yield from (f"  {name} = {value}" for name, value in answers.items())
