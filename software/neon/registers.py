"""Gives a program's vectors registers, spills those that are needed last, and writes the routine."""

from __future__ import annotations

import struct
from collections import defaultdict, deque
from math import inf
from typing import NamedTuple

from ..assembly import Body
from .program import LOAD, POOL, STORE, Address, Instruction, Program, Vector, View

ANY = (*range(8, 16), *range(8))  # q4 to q7 come last, since they have to be saved
SCALARS = tuple(range(8))  # the only ones that a multiplication can take a scalar from
CURSORS = ("r12", "lr", *(f"r{n}" for n in range(4, 12)))
MOST_SAVED = 64 + 4 * len(CURSORS)


class Move(NamedTuple):
    """A load or a store. A place that is a vector stands for its room on the stack."""

    mnemonic: str
    place: Address | Vector
    register: int


def routine(program: Program) -> Body:
    steps, used = _allocate(program.instructions)
    places = {step.place for step in steps if isinstance(step, Move)}
    spilled = sorted((place for place in places if isinstance(place, Vector)), key=lambda v: v.serial)
    body, cursors = _address(steps, {vector: Address("sp", 16 * i) for i, vector in enumerate(spilled)})

    if program.constants:
        body = [f"movw {POOL}, #:lower16:(2f - 1f - 8)", "1:", f"add {POOL}, pc, {POOL}", *body]
    if frame := 16 * len(spilled):
        body = [*_add("sp", "sp", -frame), *body, *_add("sp", "sp", frame)]
    if used & set(range(4, 8)):
        body = ["vpush {d8-d15}", *body, "vpop {d8-d15}"]
    if cursors > 1:  # r12 only keeps the frame 8-byte aligned
        saved = "".join(f"{cursor}, " for cursor in (*CURSORS[2:cursors], *["r12"] * (1 - cursors % 2)))
        body = [f"push {{{saved}lr}}", *body, f"pop {{{saved}pc}}"]
    else:
        body.append("bx lr")
    pool = [".word " + ", ".join(map(hex, struct.unpack("<4I", data))) for data in program.constants]
    return Body(body + ([".balign 16", "2:", *pool] if pool else []), frame + MOST_SAVED)


def _allocate(instructions: list[Instruction]) -> tuple[list[str | Move], set[int]]:
    """Belady's rule. A vector that will be spilled is stored as soon as it is made, so in the same order."""
    uses: dict[Vector, deque[int]] = defaultdict(deque)
    for now, instruction in enumerate(instructions):
        for vector in dict.fromkeys(instruction.vectors):
            uses[vector].append(now)
    views = (operand for each in instructions for operand in each.operands if isinstance(operand, View))
    scalars = {view.vector for view in views if view.words == 1}

    steps: list[list[str | Move]] = []
    held: dict[Vector, int] = {}
    homes: dict[Vector, Address | Vector] = {vector: vector.source for vector in uses if vector.source}
    changed: dict[Vector, int] = {}  # when, if its home is out of date
    used = set()

    def bring(vector: Vector) -> None:
        allowed = SCALARS if vector in scalars else ANY
        register = next((register for register in allowed if register not in held.values()), None)
        if register is None:
            victim = max((other for other in held if held[other] in allowed), key=lambda v: uses[v][0])
            register = held.pop(victim)
            if victim in changed:
                homes[victim] = victim
                steps[changed.pop(victim)].append(Move(STORE, victim, register))
        held[vector] = register
        used.add(register)
        if vector in homes:
            steps[-1].append(Move(LOAD, homes[vector], register))

    for now, instruction in enumerate(instructions):
        steps.append([])
        for vector in instruction.vectors:
            if vector not in held:
                bring(vector)
        if instruction.target:
            steps[now].append(Move(STORE, instruction.target, held[instruction.vectors[0]]))
        elif instruction.mnemonic != LOAD:
            steps[now].append(instruction.spell(held))
        changed.update(dict.fromkeys(instruction.changes, now))
        for vector in set(instruction.vectors):
            uses[vector].popleft()
            if not uses[vector]:
                del held[vector]
    return [step for group in steps for step in group], used


def _address(steps: list[str | Move], frame: dict[Vector, Address]) -> tuple[list[str], int]:
    """The text, and how many CURSORS it uses.

    VLD1 and VST1 take no offset, but can step their pointer, so each run of addresses gets a cursor. No load
    shares one with a store, which would make it wait for the stored value.
    """

    def access(move: Move, further: int = 0) -> tuple[str, Address]:
        base, offset = frame[move.place] if isinstance(move.place, Vector) else move.place
        return move.mnemonic, Address(base, offset + 16 * further)

    wanted: dict[tuple[str, Address] | None, deque[int]] = defaultdict(deque)
    for now, step in enumerate(steps):
        if isinstance(step, Move):
            wanted[access(step)].append(now)
    points = {base: (STORE if base == "r0" else LOAD, Address(base, 0)) for base in ("r0", "r1", "r2", "r3")}

    lines = []
    waiting = deque(steps)
    while waiting:
        step = waiting.popleft()
        if isinstance(step, str):
            lines.append(step)
            continue
        cursor = next((register for register in points if points[register] == access(step)), None)
        if cursor is None:
            cursor = max(CURSORS, key=lambda other: (wanted[points.get(other)] or [inf])[0])
            base, offset = access(step)[1]
            lines += _add(cursor, base, offset - (points[base][1].offset if base in points else 0))
        wanted[access(step)].popleft()

        vectors, after = 1, waiting[0] if waiting else ""
        if isinstance(after, Move) and (access(after), after.register) == (
            access(step, 1),
            step.register + 1,
        ):
            vectors = 2
            wanted[access(after)].popleft()
            waiting.popleft()
        goes_on = bool(wanted[access(step, vectors)])
        points[cursor] = access(step, vectors * goes_on)
        doubles = f"d{2 * step.register}-d{2 * (step.register + vectors) - 1}"
        lines.append(f"{step.mnemonic} {{{doubles}}}, [{cursor}]{'!' * goes_on}")
    return lines, len(points.keys() & CURSORS)


def _add(target: str, source: str, amount: int) -> list[str]:
    """An immediate has eight bits, at an even place, so a large amount takes two."""
    mnemonic, size = "sub" if amount < 0 else "add", abs(amount)
    rest = size & ~(0xFF0 if size % 16 == 0 else 0x3FC)
    lines = [f"{mnemonic} {target}, {source}, #{size - rest}"]
    return [*lines, f"{mnemonic} {target}, {target}, #{rest}"] if rest else lines
