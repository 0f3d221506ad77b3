"""Turns a routine into assembly: words go to core registers, then to the FPU's, then to the stack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ..assembly import Body
from .routine import ThumbWriter, Word

SCRATCH = ("r0", "r1", "r2", "r3", "r12")
KEPT = ("r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11")
CORE = (*SCRATCH, "lr", *KEPT)
FPU = 32
FPU_SCRATCH = 16
REACH = 24  # instructions by which a load may move up


@dataclass
class Step:
    """An instruction, and the registers and addresses that it reads and writes."""

    line: str
    reads: set[str]
    writes: set[str]


@dataclass(eq=False)
class Spill:
    """A word that is saved as soon as it is made, and fetched for each use that finds it gone."""

    made: int  # like the fetches, as the number of the step that it goes before
    fetches: list[int] = field(default_factory=list)

    @property
    def span(self) -> slice:
        return slice(self.made, self.fetches[-1] + 1)


class Move(NamedTuple):
    spill: Spill
    register: str
    saving: bool


def assemble(routine: ThumbWriter, core: int = len(CORE), fpu: int = FPU, wipe: bool = False) -> Body:
    """Uses at most `core` and `fpu` registers. With `wipe`, it ends by clearing s0 to s15."""
    steps, moves, spills = _allocate(routine, CORE[:core])
    in_fpu = _slots(_worth_caching(spills, fpu, len(steps)))
    on_stack = _slots(spill for spill in spills if spill not in in_fpu)

    body = []
    for position, step in enumerate(steps):
        for spill, register, saving in moves[position]:
            if spill in in_fpu:
                # The manual gives one cycle to this form of VMOV, and two to the form that names s0 to s31.
                place = "d{}[{}]".format(*divmod(in_fpu[spill], 2))
                line = f"vmov.32 {place}, {register}" if saving else f"vmov.32 {register}, {place}"
            elif spill in on_stack:
                place = f"[sp, #{4 * on_stack[spill]}]"
                line = f"{'str' if saving else 'ldr'}.w {register}, {place}"
            else:
                continue
            body.append(Step(line, {register}, {place}) if saving else Step(line, {place}, {register}))
        body.append(step)
    if wipe:
        body.append(Step("mov.w r0, #0", set(), {"r0"}))
        body += [Step(f"vmov d{pair}, r0, r0", {"r0"}, set()) for pair in range(min(fpu, FPU_SCRATCH) // 2)]
    return _frame(_pair_loads(body), len(set(in_fpu.values())), len(set(on_stack.values())))


def _allocate(
    routine: ThumbWriter, registers: tuple[str, ...]
) -> tuple[list[Step], dict[int, list[Move]], list[Spill]]:
    """Belady's rule: the word whose next use is furthest gives up its register.

    One that is not needed for about a row does so at once, which leaves room for loads to move up.
    """
    horizon = 4 * routine.limbs
    uses: dict[Word, list[int]] = defaultdict(list)
    for time, operation in reversed(list(enumerate(routine.operations))):
        for word in set(operation.operands):
            uses[word].append(time)

    steps: list[Step] = []
    moves: dict[int, list[Move]] = defaultdict(list)
    spills: dict[Word, Spill] = {}
    held: dict[Word, str] = {}
    free = list(registers)  # longest idle first, which lets a load move furthest

    def take() -> str:
        return free.pop(0) if free else held.pop(max(held, key=lambda word: uses[word][-1]))

    def define(word: Word, register: str) -> None:
        spills[word] = Spill(len(steps))
        moves[len(steps)].append(Move(spills[word], register, saving=True))
        held[word] = register

    def release(words: Iterable[Word], time: int) -> None:
        for word in words:
            if word in held and (not uses[word] or uses[word][-1] > time + horizon):
                free.append(held.pop(word))

    for word in routine.arguments:
        define(word, take())
    for time, operation in enumerate(routine.operations):
        for word in operation.operands:
            if word not in held:
                register = held[word] = take()
                if word.immediate is not None:
                    steps.append(Step(f"mov.w {register}, #{word.immediate}", set(), {register}))
                else:
                    spills[word].fetches.append(len(steps))
                    moves[len(steps)].append(Move(spills[word], register, saving=False))
        sources = [held[word] for word in operation.operands]
        for word in set(operation.operands):
            uses[word].pop()
        if operation.in_place:
            targets = [held.pop(word) for word in operation.operands[: len(operation.results)]]
        release(operation.operands, time)
        if not operation.in_place:
            targets = [take() for _ in operation.results]

        reads, writes = set(sources), set(targets)
        if operation.offset is not None:
            (reads if targets else writes).add(f"#{operation.offset}")
        steps += [Step(line.format(*targets, *sources), reads, writes) for line in operation.lines]
        for word, register in zip(operation.results, targets, strict=True):
            define(word, register)
        release(operation.results, time)
    return steps, moves, [spill for spill in spills.values() if spill.fetches]


def _worth_caching(spills: list[Spill], registers: int, length: int) -> list[Spill]:
    """A fetch takes one cycle from the FPU and two from the stack. The most often fetched go first."""
    occupied = [0] * length
    chosen = []
    for spill in sorted(spills, key=lambda spill: (spill.span.stop - spill.span.start) / len(spill.fetches)):
        if max(occupied[spill.span]) < registers:
            occupied[spill.span] = [n + 1 for n in occupied[spill.span]]
            chosen.append(spill)
    return chosen


def _slots(spills: Iterable[Spill]) -> dict[Spill, int]:
    """As few places as the most spills that overlap."""
    slots: dict[Spill, int] = {}
    free_from: dict[int, int] = defaultdict(int)
    for spill in sorted(spills, key=lambda spill: spill.made):
        slot = slots[spill] = next(slot for slot in count() if free_from[slot] <= spill.made)
        free_from[slot] = spill.span.stop
    return slots


def _pair_loads(steps: list[Step]) -> list[Step]:
    """Moves each load up to the one before, where it may: it then takes one cycle, not two."""
    paired: list[Step] = []
    for step in steps:
        position = len(paired)
        if step.line.startswith("ldr"):
            for back, other in enumerate(reversed(paired[-REACH:])):
                if other.line.startswith("ldr"):
                    position -= back
                    break
                if other.writes & (step.reads | step.writes) or other.reads & step.writes:
                    break
        paired.insert(position, step)
    return paired


def _frame(steps: list[Step], fpu: int, stack: int) -> Body:
    written = set().union(*(step.writes for step in steps))
    kept = [register for register in KEPT if register in written]
    frame = [(f"push.w {{{', '.join([*kept, 'lr'])}}}", f"pop.w {{{', '.join([*kept, 'pc'])}}}")]
    if singles := [f"s{number}" for number in range(FPU_SCRATCH, fpu)]:
        frame.append((f"vpush {{{', '.join(singles)}}}", f"vpop {{{', '.join(singles)}}}"))
    if stack:
        frame.append((f"subw sp, sp, #{4 * stack}", f"addw sp, sp, #{4 * stack}"))
    entry, exit = zip(*frame, strict=True)
    lines = [*entry, *(step.line for step in steps), *reversed(exit)]
    return Body(lines, 4 * (len(kept) + 1 + len(singles) + stack))
