"""Synthesis for the ECP5 with Yosys."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ...toolchain import cache, tools
from ..netlist import KEEP_COPIES

_ADDERS = Path(__file__).parents[1] / "xilinx" / "adders.v"
# No memory's reader needs a word in the cycle in which another port writes it. Unless told so, Yosys builds
# main memory from flip-flops.
_SYNTH = "synth_ecp5 -nowidelut -no-rw-check"
_LUT_MAPPING = "&get -n; &st; &dch; &if -K 4 -t; &mfs; &st; &synch2; &if -K 4 -t; &mfs; &put"


def synthesise(top: str, files: Mapping[str, str]) -> Path:
    """The flattened JSON netlist of `top`, from the text of each file by its name."""
    script = [
        *(f"read_verilog {name}" for name in files if name.endswith(".v")),
        KEEP_COPIES,
        f"{_SYNTH} -top {top} -run :coarse",
        f"techmap -map {_ADDERS.name}",
        "scratchpad -set abc.script luts.abc",
        f"{_SYNTH} -top {top} -run coarse:check",
        "blackbox =A:whitebox",
        "setattr -unset src",
        "write_json netlist.json",
    ]
    sources = {**files, _ADDERS.name: _ADDERS.read_text(), "luts.abc": _LUT_MAPPING}
    sources["script.ys"] = "\n".join(script)

    def make(folder: Path) -> None:
        for name, text in sources.items():
            (folder / name).write_text(text)
        tools.run(tools.YOSYS, "-q", "script.ys", cwd=folder)

    inputs = [tools.version(tools.YOSYS), repr(sorted(sources.items()))]
    return cache.build("netlist", inputs, make, f"Synthesising {top} with Yosys") / "netlist.json"
