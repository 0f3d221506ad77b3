"""Cycles of an executed trace on a Cortex-A core, by llvm-mca."""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import mul
from pathlib import Path

from ...errors import LiteSikeError
from ...toolchain import cache, tools
from .trace import Instruction

LLVM_MCA = tools.Tool("llvm-mca", ("llvm",))

_ITERATIONS = 2
_ENOUGH = 1500  # instructions an iteration, over which the pipeline's filling hardly shows
_TARGET = re.compile(r"\b[0-9a-f]+ <.*>")
_CALLS = {"bl": "b", "blr": "br", "blx": "bx"}  # llvm-mca would charge a call 100 cycles for its callee


def cycles(triple: str, cpu: str, traces: Sequence[Sequence[Instruction]]) -> list[float]:
    """For each trace, the cycles of one pass when it runs over and over."""
    copies = [-(-_ENOUGH // len(trace)) for trace in traces]
    text = "".join(
        f"# LLVM-MCA-BEGIN\n{_assembly(trace, triple) * count}# LLVM-MCA-END\n"
        for trace, count in zip(traces, copies, strict=True)
    )
    options = [f"-mtriple={triple}", f"-mcpu={cpu}", f"-iterations={_ITERATIONS}"]
    options += ["-instruction-info=0", "-resource-pressure=0"]

    def make(folder: Path) -> None:
        (folder / "trace.s").write_text(text)
        tools.run(LLVM_MCA, *options, "trace.s", "-o", "report", cwd=folder)
        (folder / "trace.s").unlink()

    folder = cache.build("mca", [tools.run(LLVM_MCA, "--version"), *options, text], make)
    report = (folder / "report").read_text()
    # LLVM 14 goes on without a line that it cannot parse.
    if sum(map(int, re.findall(r"Instructions: *(\d+)", report))) != _ITERATIONS * sum(
        map(mul, copies, map(len, traces))
    ):
        raise LiteSikeError("llvm-mca did not understand every instruction of the trace")
    totals = re.findall(r"Total Cycles: *(\d+)", report)
    return [int(total) / count / _ITERATIONS for total, count in zip(totals, copies, strict=True)]


def _assembly(trace: Sequence[Instruction], triple: str) -> str:
    lines, thumb = [], None
    for instruction in trace:
        if triple.startswith("arm") and instruction.thumb != thumb:
            thumb = instruction.thumb
            lines.append(".thumb\n" if thumb else ".arm\n")
        operands, direct = _TARGET.subn(".", instruction.operands)
        mnemonic = re.sub(r"\.[nw]$", "", instruction.mnemonic)  # LLVM refuses some that objdump prints
        if mnemonic.endswith(".i32"):  # and wants these constants unsigned
            operands = re.sub(r"(?<=#)-\d+", lambda found: str(int(found[0]) % 2**32), operands)
        if mnemonic in _CALLS:
            mnemonic = "b" if direct else _CALLS[mnemonic]
        lines.append(f"{mnemonic} {operands}\n")
    return "".join(lines)
