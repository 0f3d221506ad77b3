"""A formula for one prime as a sequence of the engine's calls, and several laid out in its store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, islice
from typing import Any, NamedTuple

from ..errors import LiteSikeError
from ..gateware.fp_alu import isa
from ..gateware.fp_alu.isa import Base, Op, Timing
from .compiler import Compiled, compile_calls, too_long
from .field.signature import OFFSETS, Signature
from .ir.loops import Loop, Part
from .ir.modulus import Modulus, PrimeTrace
from .ir.pairs import PairTrace, paired
from .ir.parts import divide
from .ir.trace import Constant
from .mistakes import FormulaError, def_line
from .schedule import clock
from .schedule.stored import Schedules

MOST_REPEATS = 1 << isa.INDEX_BITS
MOST_CALLS = 1 << 14
MODULUS_SLOT = len(Constant)  # (M + 1) / 2^z follows the field's constants
_MULTIPLE = isa.OPERAND.pack(base=Base.SCRATCH)  # zero after a wipe
SET_MODULUS = (
    isa.INSTRUCTION.pack(op=Op.MODULUS.code, a=_MULTIPLE),
    isa.INSTRUCTION.pack(op=Op.ADD.code, d=_MULTIPLE, a=_MULTIPLE, b=isa.OPERAND.pack(offset=MODULUS_SLOT)),
)


class PartCall(NamedTuple):
    """One of a routine's `parts`, run `times` times from the index `start`. None is the caller's own."""

    part: int
    times: int
    start: int | None


@dataclass(frozen=True, eq=False)
class Routine:
    """`pool` is what the words expect in the slots from 0 up."""

    name: str
    signature: Signature
    modulus: Modulus
    parts: tuple[Compiled, ...]
    calls: tuple[PartCall, ...]
    pool: tuple[int, ...]

    @cached_property
    def reads_index(self) -> bool:
        return any(call.start is None for call in self.calls)

    @property
    def spilled(self) -> int:
        return max((part.spilled for part in self.parts), default=0)

    @property
    def instructions(self) -> int:
        return sum(len(part.words) for part in self.parts)

    @cached_property
    def runs(self) -> Counter[int]:
        """How many times each part runs."""
        runs = Counter[int]()
        for call in self.calls:
            runs[call.part] += call.times
        return runs

    @property
    def products(self) -> int:
        return sum(times * self.parts[part].products for part, times in self.runs.items())

    @cached_property
    def busiest(self) -> Compiled:
        """The part in which it spends the most cycles."""
        timing = self.modulus.timing
        return self.parts[max(self.runs, key=lambda part: self.runs[part] * self.parts[part].period(timing))]

    def repeated(self, times: int) -> list[PartCall]:
        """The calls that run it `times` times, with the index counting from 0."""
        if len(self.calls) == 1:
            return list(_repeats(0, self.parts[0], times, 0))
        return [c._replace(start=n) if c.start is None else c for n in range(times) for c in self.calls]

    def cycles(self, times: int = 1) -> int:
        """The sum over those calls, each on an idle engine."""
        calls, total = self.repeated(times), 0
        for number, part in enumerate(self.parts):
            counts = [call.times for call in calls if call.part == number]
            series = clock.busy_cycles(part.order, self.modulus.timing, part.graph.carried)
            lengths = list(islice(series, max(counts, default=0)))
            total += sum(lengths[count - 1] for count in counts)
        return total


def _reads_index(part: Compiled) -> bool:
    return any(node.op is Op.BIT for node in part.order)


def _repeats(number: int, part: Compiled, times: int, start: int) -> Iterator[PartCall]:
    for done in range(0, times, MOST_REPEATS):
        yield PartCall(number, min(times - done, MOST_REPEATS), start + done if _reads_index(part) else 0)


@cache
def compile_routine(
    formula: Callable[..., Any],
    modulus: Modulus,
    hot: bool = False,
    schedules: Schedules | None = None,
    timing: Timing | None = None,
) -> Routine:
    """Its order comes from `schedules` if they have one, and otherwise from a search, a longer one if `hot`.

    `timing` is what it is tuned for, if not for this modulus. The words are right for any.
    """
    name, tuned = formula.__name__, timing or modulus.timing

    trace = PairTrace(modulus) if modulus.shape.pairs else PrimeTrace(modulus)
    divided = divide(formula, trace)
    if modulus.shape.pairs:
        divided = {part: paired(traced) for part, traced in divided.items()}
    pieces = {part: compile_calls(traced, tuned, schedules, hot) for part, traced in divided.items()}
    parts, counter = tuple(piece for cut in pieces.values() for piece in cut), count()
    numbers = {part: [next(counter) for _ in cut] for part, cut in pieces.items()}
    if len(SET_MODULUS) + sum(len(part.words) for part in parts) > isa.KERNEL_WORDS:
        raise too_long(name, def_line(formula))

    def alive(body: list[Part | Loop]) -> list[Part | Loop]:
        return [item for item in body if (item in pieces if isinstance(item, Part) else alive(item.body))]

    def calls(body: list[Part | Loop], index: int | None, to_come: int) -> Iterator[PartCall]:
        for item in alive(body):
            if isinstance(item, Part):
                yield from (PartCall(n, 1, index if _reads_index(parts[n]) else 0) for n in numbers[item])
                continue
            times, inner = to_come if item.times is None else item.times, alive(item.body)
            if len(inner) == 1 and isinstance(only := inner[0], Part) and len(pieces[only]) == 1:
                yield from _repeats(numbers[only][0], pieces[only][0], times, item.start)
            else:
                for done in range(times):
                    yield from calls(inner, item.start + done, times - 1 - done)

    sequence = tuple(islice(calls(trace.body, None, 0), MOST_CALLS + 1))
    if len(sequence) > MOST_CALLS:
        cause = f"{name} makes over {MOST_CALLS} calls of the engine; move its outer loop to the caller"
        raise FormulaError(cause, def_line(formula))
    return Routine(name, Signature.of(formula), modulus, parts, sequence, tuple(trace.pool))


class Image:
    """`words` for the store and `pool` for the slots from 0 up. Routines share equal parts and constants.

    Each of `overlays` has more words, and they take turns in the store after `words`. Routines of other
    moduli have `pools` of their own.
    """

    def __init__(
        self, modulus: Modulus, routines: Sequence[Routine], overlays: Mapping[str, Sequence[Routine]] = {}
    ) -> None:
        self.words, self.pool = list(SET_MODULUS), modulus.constants
        self.shape, self.pools = modulus.shape, {modulus: self.pool}
        self.spans: dict[Routine, list[tuple[int, int]]] = {}  # each part's first and last address
        placed: dict[tuple[int, ...], int] = {}
        self.words += self._lay_out(routines, placed)
        self.overlays = {name: self._lay_out(own, dict(placed)) for name, own in overlays.items()}

    @property
    def size(self) -> int:
        """The most words that are in the store at once, which may be more than it has."""
        return len(self.words) + max(map(len, self.overlays.values()), default=0)

    @property
    def constants(self) -> int:
        return max(map(len, self.pools.values()))

    @property
    def spilled(self) -> int:
        return max((routine.spilled for routine in self.spans), default=0)

    def _lay_out(self, routines: Sequence[Routine], placed: dict[tuple[int, ...], int]) -> list[int]:
        added: list[int] = []
        for routine in routines:
            self.spans[routine] = []
            for part in routine.parts:
                words = tuple(self._moved(word, routine) for word in part.words)
                if words not in placed:
                    placed[words] = len(self.words) + len(added)
                    added += words
                self.spans[routine].append((placed[words], placed[words] + len(words) - 1))
        return added

    def _moved(self, word: int, routine: Routine) -> int:
        fields = isa.INSTRUCTION.unpack(word)
        pool = self.pools.setdefault(routine.modulus, routine.modulus.constants)
        for name in "ab":
            operand = isa.OPERAND.unpack(fields[name])
            if operand["base"] == Base.CONSTANT:
                if (constant := routine.pool[operand["offset"]]) not in pool:
                    pool.append(constant)
                if len(pool) > OFFSETS:
                    raise LiteSikeError(f"the kernels' constants need more than the engine's {OFFSETS} slots")
                fields[name] = isa.OPERAND.pack(base=Base.CONSTANT, offset=pool.index(constant))
        return isa.INSTRUCTION.pack(**fields)
