"""Synthesis for the 7 series with Yosys. The script is fixed, since the figures depend on it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ... import cache, tools

_ADDERS = Path(__file__).with_name("adders.v")
_SYNTH = "synth_xilinx -family xc7 -flatten -nowidelut -noiopad -noclkbuf"

# ABC sees no carry chains, and by default lets all logic grow as deep as the deepest. With -t it keeps each
# output as shallow as it can be, which here also takes fewer LUTs.
LUT_MAPPING = "&get -n; &st; &dch; &if -K 6 -t; &mfs; &st; &synch2; &if -K 6 -t; &mfs; &put"


def synthesise(top: str, files: Mapping[str, str], black_boxes: Mapping[str, str] | None = None) -> Path:
    """The flattened JSON netlist of `top`. Both mappings go from a file's name to its text."""
    black_boxes = black_boxes or {}
    sources = {**files, **black_boxes, _ADDERS.name: _ADDERS.read_text(), "luts.abc": LUT_MAPPING}
    script = [
        *(f"read_verilog -lib {name}" for name in black_boxes),
        *(f"read_verilog {name}" for name in files if name.endswith(".v")),
        f"{_SYNTH} -top {top} -run :coarse",
        f"techmap -map {_ADDERS.name}",
        "scratchpad -set abc.script luts.abc",
        f"{_SYNTH} -top {top} -run coarse:",
        "setattr -mod -unset keep_hierarchy",
        "setattr -unset keep_hierarchy",
        "flatten",
        "setattr -unset src",
        "write_json netlist.json",
    ]

    def make(folder: Path) -> None:
        for name, text in sources.items():
            (folder / name).write_text(text)
        tools.run(tools.YOSYS, "-q", "-p", "; ".join(script), cwd=folder)

    inputs = [
        tools.version(tools.YOSYS),
        *script,
        *(part for item in sorted(sources.items()) for part in item),
    ]
    return cache.build("netlist", inputs, make, f"Synthesising {top} with Yosys") / "netlist.json"
