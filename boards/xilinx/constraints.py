"""The XDC file. It names only ports, cells and nets that our own Verilog names, each in full."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from litex.build.generic_platform import Drive, IOStandard, Misc

from ...soc.builds import Hardware
from ..rings import stage_names
from ..wiring import is_reset
from . import mmcm

_DERIVED = ("engine", "system")  # in the order of the MMCM's outputs

# A one-bit flash bus works with the flash chip of every board revision; a wider one needs that chip set up.
_CONFIGURATION = {
    "BITSTREAM.CONFIG.SPI_BUSWIDTH": "1",
    "BITSTREAM.CONFIG.CONFIGRATE": "33",
    "BITSTREAM.GENERAL.COMPRESS": "TRUE",
}


def _property(constraint: Any) -> str | None:
    match constraint:
        case IOStandard():
            return f"IOSTANDARD {constraint.name}"
        case Drive():
            return f"DRIVE {constraint.strength}"
        case Misc():
            return constraint.misc.replace("=", " ")
    return None


def xdc(ports: Sequence[Any], target: Hardware) -> str:
    """`ports` are LiteX's resolved signals: a name, its package pins and its other constraints."""
    wiring = target.board.wiring
    volts, oscillator = wiring.configuration_volts, wiring.oscillator
    configuration = {"CFGBVS": "VCCO" if volts > 2 else "GND", "CONFIG_VOLTAGE": volts, **_CONFIGURATION}
    lines = [f"set_property {name} {value} [current_design]" for name, value in configuration.items()]
    (source,) = (name for name, _, _, (resource, _, pin) in ports if resource == oscillator and pin != "n")
    lines += ["", "# Vivado derives both clocks from this one. No other pin is related to any of them."]
    period = mmcm.period_ns(wiring.oscillator_mhz)
    lines += [f"create_clock -name {source} -period {period:.3f} [get_ports {{{source}}}]"]
    for output, clock in enumerate(_DERIVED):
        lines.append(f"create_generated_clock -name {clock} [get_pins {{{mmcm.NAME}/CLKOUT{output}}}]")
    for name, (pin,), others, (resource, number, part) in ports:
        port = f"[get_ports {{{name}}}]"
        properties = " ".join([f"PACKAGE_PIN {pin}", *filter(None, map(_property, others))])
        lines.append(f"set_property -dict {{{properties}}} {port}")
        if resource != oscillator:
            read = part == "rx" if part else is_reset(wiring, resource, number)
            lines.append(f"set_false_path {'-from' if read else '-to'} {port}")
    lines += [
        "",
        "# Every crossing is synchronised. A Gray counter's bits must still arrive within one period.",
    ]
    period = 1e9 / max(mmcm.settings(target).engine_hz, target.clock_mhz * 10**6)
    for source, sink in (_DERIVED, _DERIVED[::-1]):
        lines.append(
            f"set_max_delay -datapath_only -from [get_clocks {source}] -to [get_clocks {sink}] {period:.3f}"
        )
    for nets in stage_names() if target.rings else ():
        lines += [
            "",
            "# A ring oscillator: a loop on purpose, and unrelated to the clock that samples it.",
            f"set_property ALLOW_COMBINATORIAL_LOOPS TRUE [get_nets {{{' '.join(nets)}}}]",
            f"set_disable_timing -from I0 -to O [get_cells {{{nets[0]}_lut}}]",
            f"set_false_path -to [get_cells {{{nets[0]}_sample}}]",
        ]
    return "\n".join(lines) + "\n"
