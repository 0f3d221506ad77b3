"""Turns Verilog and a C++ harness into a program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..toolchain import cache, tools

# Generated Verilog is not written to please a linter. Unknown values become zero, so runs repeat.
FLAGS = (
    *("-O3", "--x-assign", "0", "--x-initial", "0", "--no-timing"),
    *("--output-split", "20000", "--output-split-cfuncs", "2000"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-COMBDLY", "-Wno-INITIALDLY", "-Wno-TIMESCALEMOD"),
    *("-Werror-MULTIDRIVEN", "-CFLAGS", "-std=c++17"),
)


def verilate(
    name: str, top: str, files: Mapping[str, str], flags: Sequence[str] = (), trace: bool = False
) -> Path:
    """The executable made from `files` (name to text: .v, .vlt, .cpp, and what they include), cached.

    The harness finds the model `V<top>` in "V<top>.h". `name` says what is being built, in the progress
    message. `$readmemh` reads from the working directory, at run time.
    """
    arguments = [*FLAGS, *flags, *(["--trace"] if trace else [])]
    arguments += [file for suffix in (".vlt", ".v", ".cpp") for file in files if file.endswith(suffix)]

    def make(folder: Path) -> None:
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        tools.verilate(folder, top, arguments)

    inputs = [tools.version(tools.VERILATOR), top, *arguments, *files, *files.values()]
    return cache.build("verilator", inputs, make, f"Compiling {name} with Verilator") / top
