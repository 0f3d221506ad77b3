"""What a program executed under QEMU, from the plugin's report and the program's disassembly."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import LiteSikeError
from ...toolchain import cache, tools
from .machine import Machine

_GAP, _LONGEST = 1 << 14, 16  # bytes: of unused code worth another objdump, and of an instruction
_FUNCTION = re.compile(r"[0-9a-f]+ <([^+]+).*>:")
_INSTRUCTION = re.compile(r" *([0-9a-f]+):\t([0-9a-f ]+)\t(\S+)\s*(.*?)\s*(?:(?:@|;|//|# ).*)?")


@dataclass(frozen=True)
class Instruction:
    """In objdump's words."""

    address: int
    size: int
    mnemonic: str
    operands: str
    function: str = ""
    thumb: bool = False


@dataclass(frozen=True)
class Block:
    """Straight-line code that ran `count` times. `taken` times, it went on elsewhere than at its end.

    It includes the instructions that a condition skips.
    """

    instructions: tuple[Instruction, ...]
    count: int
    taken: int

    @property
    def function(self) -> str:
        return self.instructions[0].function

    @property
    def executed(self) -> int:
        return self.count * len(self.instructions)


@dataclass
class Period:
    """What ran between a counter_start and its counter_stop."""

    blocks: list[Block] = field(default_factory=list)
    trace: list[Instruction] = field(default_factory=list)
    digest: int = 0
    """Of every block's address, in order."""

    def by_function(self, cost: Callable[[Block], int] = lambda block: block.executed) -> Counter[str]:
        """The instructions, or another cost, of each function without its callees."""
        spent: Counter[str] = Counter()
        for block in self.blocks:
            spent[block.function] += cost(block)
        return spent


@dataclass(frozen=True)
class Recording:
    """Run `command`, and then read `periods`."""

    command: list[str]
    objdump: tools.Tool
    program: Path
    report: Path

    def periods(self) -> list[Period]:
        words = map(str.split, self.report.read_text().splitlines())
        lines = [(kind, [int(word) for word in rest]) for kind, *rest in words]
        code = self._disassemble(sorted({tuple(numbers[:2]) for kind, numbers in lines if kind == "block"}))
        index = {instruction.address: i for i, instruction in enumerate(code)}

        def at(address: int, length: int) -> tuple[Instruction, ...]:
            if address not in index:
                raise LiteSikeError(f"the program ran code at {address:#x}, where its disassembly has none")
            return code[index[address] : index[address] + length]

        periods = [Period()]
        for kind, numbers in lines:
            if kind == "ran":
                periods[-1].trace += at(*numbers)
            elif kind == "block":
                periods[-1].blocks.append(Block(at(*numbers[:2]), *numbers[2:]))
            else:
                (periods[-1].digest,) = numbers
                periods.append(Period())
        return periods[:-1]

    def _disassemble(self, blocks: list[tuple[int, ...]]) -> tuple[Instruction, ...]:
        """Only around `blocks`, since a C library is large."""
        spans: list[list[int]] = []
        for start, length in blocks:
            if not spans or start > spans[-1][1] + _GAP:
                spans.append([start, start])
            spans[-1][1] = max(spans[-1][1], start + length * _LONGEST)
        code, function = [], ""
        for start, stop in spans:
            options = [f"--insn-width={_LONGEST}", f"--start-address={start}", f"--stop-address={stop}"]
            for line in tools.run(self.objdump, "-d", *options, self.program).splitlines():
                if found := _INSTRUCTION.fullmatch(line):
                    address, encoding, mnemonic, operands = found.groups()
                    units = encoding.split()
                    size, thumb = len("".join(units)) // 2, len(units[0]) == 4
                    code.append(Instruction(int(address, 16), size, mnemonic, operands, function, thumb))
                elif found := _FUNCTION.fullmatch(line):
                    function = found[1]
        return tuple(code)


@contextmanager
def record(
    machine: Machine, program: Path, trace: int = 0, by_function: bool = False, data: bool = False
) -> Iterator[Recording]:
    """Each period's trace has about its first `trace` instructions, or so many of each function's.

    With `data`, its digest covers the addresses of loads and stores too.
    """
    symbols = tools.run(machine.processor.utility("nm"), program) if by_function else ""
    starts = sorted(
        {int(address, 16) & ~1 for address in re.findall(r"^(\w+) [TtWw] ", symbols, re.MULTILINE)}
    )
    with cache.scratch() as folder:
        report, functions = folder / "report", folder / "functions"
        functions.write_bytes(struct.pack(f"{len(starts)}Q", *starts))
        command = machine.command(program, report=report, functions=functions, trace=trace, data=int(data))
        yield Recording(command, machine.processor.utility("objdump"), program, report)
