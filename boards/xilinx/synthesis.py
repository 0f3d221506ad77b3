"""A board's whole design, CPU and pads included, as one flat netlist of the primitives that nextpnr takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...soc.builds import Hardware
from ...toolchain import cache, tools
from ..design import TOP, design, images
from ..netlist import KEEP_COPIES
from ..placeholder import placeholder
from . import mmcm

_RULES = [Path(__file__).with_name(name) for name in ("adders.v", "lut_ram.v", "memories.txt")]
# nextpnr drops a shift register's first contents. Wide LUTs are slower than the LUTs that they replace.
_SYNTH = "synth_xilinx -family xc7 -flatten -nowidelut -nosrl -noclkbuf"
_MMCM_TIES = {"CLKINSEL": 1, "DEN": 0, "DWE": 0, "PSEN": 0, "PSINCDEC": 0}
# ABC sees no carry chains, and by default lets all logic grow as deep as the deepest. With -t it keeps each
# output as shallow as it can be, which here also takes fewer LUTs.
_LUT_MAPPING = "&get -n; &st; &dch; &if -K 6 -t; &mfs; &st; &synch2; &if -K 6 -t; &mfs; &put"
_NETLIST, _PINS = "netlist.json", "pins.xdc"


@dataclass(frozen=True)
class Synthesised:
    netlist: Path  # Yosys's JSON
    xdc: Path  # the pins and the oscillator, which is all that nextpnr reads


def neutral(target: Hardware) -> Hardware:
    """`target` as it is synthesised: the engine at the system's clock, which takes the highest VCO."""
    return replace(target, engine_mhz=target.clock_mhz)


def synthesised(target: Hardware) -> Synthesised:
    """The result depends on neither the firmware nor the engine's clock, which go in after the route."""
    files = design(neutral(target)).files | images(placeholder(target.ram_bytes), target)
    return synthesise(TOP, files)


def synthesise(top: str, files: Mapping[str, str]) -> Synthesised:
    """`files` has the text of the Verilog, its memories' images and `top`.xdc, by name."""
    sources = {**files, **{path.name: path.read_text() for path in _RULES}, "luts.abc": _LUT_MAPPING}
    constraints = sources.pop(f"{top}.xdc", "").splitlines(keepends=True)
    sources["script.ys"] = "\n".join(
        _script(top, {name: files[name] for name in files if name.endswith(".v")})
    )
    pins = "".join(line for line in constraints if line.startswith(("set_property -dict", "create_clock")))

    def make(folder: Path) -> None:
        for name, text in sources.items():
            (folder / name).write_text(text)
        tools.run(tools.YOSYS, "-q", "script.ys", cwd=folder)
        (folder / _PINS).write_text(pins)

    inputs = [tools.version(tools.YOSYS), repr(sorted(sources.items())), pins]
    folder = cache.build("netlist", inputs, make, f"Synthesising {top} with Yosys")
    return Synthesised(folder / _NETLIST, folder / _PINS)


def _script(top: str, verilog: Mapping[str, str]) -> list[str]:
    ties = _MMCM_TIES if any("MMCME2_BASE" in text for text in verilog.values()) else {}
    synth = f"{_SYNTH} -top {top}"
    return [
        *(f"read_verilog {name}" for name in verilog),
        KEEP_COPIES,
        f"{synth} -run :map_dsp",
        # Yosys would move the registers after our own DSPs into them, as if they had none yet.
        "copy DSP48E1 OUR_DSP",
        "chtype -map DSP48E1 OUR_DSP",
        f"{synth} -run map_dsp:coarse",
        "chtype -map OUR_DSP DSP48E1",
        "techmap -map adders.v",
        f"{synth} -run coarse:map_memory",
        "memory_libmap -logic-cost-rom 0.015625 -lib memories.txt",
        "techmap -map lut_ram.v -map +/xilinx/brams_xc6v_map.v",
        "scratchpad -set abc.script luts.abc",
        f"{synth} -run map_ffram:",
        "setattr -mod -unset keep_hierarchy",
        "setattr -unset keep_hierarchy",
        "flatten",
        # The chip has only the MMCM's full form, whose other ports nextpnr would leave enabled.
        "chtype -map MMCME2_BASE MMCME2_ADV",
        f"cd {top}",
        *(f"connect -port {mmcm.NAME} {port} 1'b{level}" for port, level in ties.items()),
        "cd",
        # Nothing stays undefined: an input with no wire reads 1, and the simulator's state starts at 0.
        "setundef -one -undriven",
        "setundef -zero -params",
        "opt_clean",
        "hierarchy -purge_lib",
        "setattr -unset src",
        f"write_json {_NETLIST}",
    ]
