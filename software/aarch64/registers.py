"""Gives a program's values registers, and its routine a frame that suits both Linux and macOS."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from ..assembly import Body
from .program import BYTES, ZERO, Instruction, Program, Value
from .schedule import schedule

# Those that cost no saving come first. x18 is the platform's, and x29 stays the caller's frame pointer.
_REGISTERS = {"x": (*range(18), *range(19, 29), 30), "d": (*range(8), *range(16, 32), *range(8, 16))}
_CALLEE_SAVED = {"x": range(19, 31), "d": range(8, 16)}
_BANK = {"w": "x", "x": "x", "d": "d", "q": "d"}
_SOON = 24  # a neighbour that is needed within so many instructions comes along in an ldp


def routine(program: Program, window: int) -> Body:
    """A whole routine, with its constants after it. `window` is the scheduler's."""
    allocator = _Allocator(program, schedule(program.instructions, window))
    body = allocator.run()
    saves, restores, saved = [], [], 0
    for bank, numbers in _CALLEE_SAVED.items():
        names = [f"{bank}{number}" for number in numbers if (bank, number) in allocator.touched]
        for i in range(0, len(names), 2):
            pair = names[i : i + 2]
            operands = f"{', '.join(pair)}, [sp, #{saved}]"
            saves.append(f"{'stp' if len(pair) == 2 else 'str'} {operands}")
            restores.append(f"{'ldp' if len(pair) == 2 else 'ldr'} {operands}")
            saved += 16
    spilled = -(-allocator.spilled // 16) * 16
    lines = [
        *_move_stack("sub", saved),
        *saves,
        *_move_stack("sub", spilled),
        *body,
        *_move_stack("add", spilled),
        *restores,
        *_move_stack("add", saved),
        "ret",
        *_pool(allocator.constants),
    ]
    return Body(lines, saved + spilled)


def _move_stack(mnemonic: str, size: int) -> list[str]:
    return [f"{mnemonic} sp, sp, #{size}"] if size else []


def _pool(constants: dict[int, int]) -> list[str]:
    lines = [".balign 16"] if constants else []
    for constant, label in constants.items():
        words = (f"{constant >> shift & 2**64 - 1:#x}" for shift in (0, 64))
        lines += [f"{label}:", f".quad {', '.join(words)}"]
    return lines


class _Allocator:
    """When registers run out, the value whose next use is furthest gives up its own (Belady's rule)."""

    def __init__(self, program: Program, instructions: list[Instruction]) -> None:
        self.instructions = instructions
        self.uses: defaultdict[Value, list[int]] = defaultdict(list)  # the next one is last
        self.pinned: dict[Value, int] = {}  # a pointer stays until the last use of what it points to
        self.residents: dict[tuple[Value, int], Value] = {}
        for index, instruction in reversed(list(enumerate(instructions))):
            for operand in instruction.operands:
                self.uses[operand].append(index)
                if operand.home:
                    self.pinned.setdefault(operand.home[0], index)
                    self.residents[operand.home] = operand
        arguments = {value: number for number, value in enumerate(program.arguments)}
        self.held: dict[str, dict[Value, int]] = {"x": arguments, "d": {}}
        self.slots: dict[Value, int] = {}
        self.free_slots: defaultdict[int, list[int]] = defaultdict(list)  # by size
        self.spilled = 0
        self.constants: dict[int, int] = {}  # their labels
        self.touched: set[tuple[str, int]] = set()
        self.lines: list[str] = []
        self.now = 0

    def run(self) -> list[str]:
        for now, instruction in enumerate(self.instructions):
            self.now, operands, result = now, instruction.operands, instruction.result
            self._release(*(value for value in self.held["x"] if not self.uses[value]))
            for operand in operands:
                self._fetch(operand, operands)
            numbers = ["zr" if operand is ZERO else self._number(operand) for operand in operands]
            for operand in operands:
                self.uses[operand].pop()
            dead = [operand for operand in operands if not self.uses[operand]]
            if result is None:
                number = None
            elif not instruction.in_place:
                self._release(*dead)
                number = self._claim(result, ())
            elif operands[0] in dead:
                number = self.held["d"][result] = self._number(operands[0])
            else:
                number = self._claim(result, operands)
                self.lines.append(f"mov v{number}.16b, v{numbers[0]}.16b")
            self._release(*dead)
            self.lines.append(instruction.text.format(number, *numbers))
        return self.lines

    def _number(self, value: Value) -> int:
        return self.held[_BANK[value.kind]][value]

    def _is_pinned(self, value: Value) -> bool:
        return self.pinned.get(value, -1) >= self.now

    def _release(self, *values: Value) -> None:
        for value in values:
            if not self._is_pinned(value):
                self.held[_BANK[value.kind]].pop(value, None)
                if value in self.slots:
                    self.free_slots[BYTES[value.kind]].append(self.slots.pop(value))

    def _claim(self, value: Value, keep: Collection[Value]) -> int:
        bank = _BANK[value.kind]
        held = self.held[bank]
        if len(held) == len(_REGISTERS[bank]):
            candidates = (other for other in held if other not in keep and not self._is_pinned(other))
            self._evict(max(candidates, key=lambda other: self.uses[other][-1]))
        taken = set(held.values())
        held[value] = next(number for number in _REGISTERS[bank] if number not in taken)
        self.touched.add((bank, held[value]))
        return held[value]

    def _evict(self, value: Value) -> None:
        number = self.held[_BANK[value.kind]].pop(value)
        if value.home or value.constant is not None or value in self.slots:
            return
        size = BYTES[value.kind]
        if not self.free_slots[size]:
            self.free_slots[size] += range(self.spilled, self.spilled + 16, size)
            self.spilled += 16
        self.slots[value] = self.free_slots[size].pop()
        self.lines.append(f"str {value.kind}{number}, [sp, #{self.slots[value]}]")

    def _fetch(self, value: Value, keep: Collection[Value]) -> None:
        if value is ZERO or value in self.held[_BANK[value.kind]]:
            return
        mnemonic, registers = "ldr", f"{value.kind}{self._claim(value, keep)}"
        if value.constant is not None:
            address = f"{self.constants.setdefault(value.constant, len(self.constants) + 1)}f"
        elif value.home:
            pointer, offset = value.home
            address = f"[x{self._number(pointer)}, #{offset}]"
            if neighbour := self._neighbour(value, pointer, offset):
                mnemonic, registers = "ldp", f"{registers}, {value.kind}{self._claim(neighbour, keep)}"
        else:
            address = f"[sp, #{self.slots[value]}]"
        self.lines.append(f"{mnemonic} {registers}, {address}")

    def _neighbour(self, value: Value, pointer: Value, offset: int) -> Value | None:
        """The value just above this one, if one ldp can and should load both."""
        size = BYTES[value.kind]
        other = self.residents.get((pointer, offset + size))
        if not other or other.kind != value.kind or _BANK[value.kind] != "x" or offset >= 64 * size:
            return None
        wanted = other not in self.held["x"] and self.uses[other] and self.uses[other][-1] < self.now + _SOON
        return other if wanted else None
