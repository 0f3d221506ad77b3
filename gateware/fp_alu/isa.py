"""The engine as a programmer sees it: instructions, commands, slots and timing.

The decoder, the kernel compiler, the firmware's header and the manual are all made from these tables.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, Flag, IntEnum, auto
from typing import Any, ClassVar


class Unit(Enum):
    """What an instruction occupies, apart from the issue port."""

    ADDER = auto()  # takes a new instruction whenever the port does
    LANE = auto()


class Trait(Flag):
    NONE = 0
    SETS_FLAG = auto()
    READS_FLAG = auto()
    COMMUTES = auto()
    PAIRED = auto()  # each operand is a slot and the next, and only an engine with `pairs` has it


class Op(Enum):
    """An instruction: its code, its operands, its turns at a lane and its traits.

    Slots hold signed integers.
    """

    ADD = 1, "dab", 0, Trait.COMMUTES
    SUB = 2, "dab", 0, Trait.NONE
    CADD = 3, "dab", 0, Trait.READS_FLAG
    CSUB = 4, "dab", 0, Trait.READS_FLAG
    MUL = 5, "dab", 1, Trait.COMMUTES
    EQ = 6, "ab", 0, Trait.SETS_FLAG
    LT = 7, "ab", 0, Trait.SETS_FLAG
    BIT = 8, "a", 0, Trait.SETS_FLAG
    MODULUS = 9, "a", 0, Trait.NONE
    ADD2 = 17, "dab", 0, Trait.PAIRED
    SUB2 = 18, "dab", 0, Trait.PAIRED
    CADD2 = 19, "dab", 0, Trait.PAIRED | Trait.READS_FLAG
    CSUB2 = 20, "dab", 0, Trait.PAIRED | Trait.READS_FLAG
    MUL2 = 21, "dab", 3, Trait.PAIRED
    SQR2 = 22, "da", 2, Trait.PAIRED

    def __init__(self, code: int, operands: str, turns: int, traits: Trait) -> None:
        self.code, self.operands, self.turns = code, operands, turns
        self.unit = Unit.LANE if turns else Unit.ADDER
        self.sets_flag, self.reads_flag = Trait.SETS_FLAG in traits, Trait.READS_FLAG in traits
        self.commutes, self.paired = Trait.COMMUTES in traits, Trait.PAIRED in traits

    @property
    def effect(self) -> str:
        """For people. No tool reads it."""
        return _EFFECTS[self]


ON_PAIRS = {Op.ADD: Op.ADD2, Op.SUB: Op.SUB2, Op.CADD: Op.CADD2, Op.CSUB: Op.CSUB2}
SUMS = (Op.ADD, Op.SUB, Op.ADD2, Op.SUB2)  # those that need no flag
_EFFECTS = {
    Op.ADD: "d = a + b",
    Op.SUB: "d = a − b",
    Op.CADD: "d = a + flag · b",
    Op.CSUB: "d = a − flag · b",
    Op.MUL: "d = a ⊗ b = (a · b + q · M) / R, for the one q in [0, R) that makes this an integer",
    Op.EQ: "flag = (a = b)",
    Op.LT: "flag = (a − b < 0)",
    Op.BIT: "flag = the bit of a that the call's index names",
    Op.MODULUS: "takes a as index · (M + 1) / 2^z; sets M once it has run for each index below `multiples`",
    **{paired: f"{single.name} on d, a and b, and on d′, a′ and b′" for single, paired in ON_PAIRS.items()},
    Op.MUL2: "d = k + (a − a′) ⊗ b and d′ = k + (a + a′) ⊗ b′, where k = a′ ⊗ (b − b′)",
    Op.SQR2: "d = (a + a′) ⊗ (a − a′) and d′ = a′ ⊗ 2a",
}


class Base(IntEnum):
    """What an operand's offset counts from. The call's four arguments follow from `ARGUMENT`."""

    CONSTANT = 0
    SCRATCH = 1
    ARGUMENT = 2


class Transfer(IntEnum):
    LOAD = 0
    STORE = 1
    KERNELS = 2


class Fault(IntEnum):
    """Bit numbers of the sticky errors. Any of them empties the queues until the next wipe."""

    OPCODE = 0
    SLOT = 1
    BUS = 2
    OVERFLOW = 3
    STEPS = 4


class Word:
    """A 32-bit format: named fields, from bit 0 up."""

    def __init__(self, **widths: int) -> None:
        self.fields: dict[str, slice] = {}
        self.width = 0
        for name, width in widths.items():
            self.fields[name] = slice(self.width, self.width + width)
            self.width += width
        assert self.width <= 32

    def pack(self, **values: int) -> int:
        word = 0
        for name, value in values.items():
            field = self.fields[name]
            if not 0 <= value < 2 ** (field.stop - field.start):
                raise ValueError(f"{name} = {value} does not fit in {field.stop - field.start} bits")
            word |= value << field.start
        return word

    def unpack(self, word: int) -> dict[str, int]:
        return {name: word % (1 << field.stop) >> field.start for name, field in self.fields.items()}

    def split(self, signal: Any) -> dict[str, Any]:
        """The fields of a Migen signal."""
        return {name: signal[field] for name, field in self.fields.items()}


SLOT_BITS, ADDRESS_BITS, INDEX_BITS, TICKET_BITS = 9, 11, 10, 16
SLOT_COUNTS, KERNEL_WORDS = (512, 1024, 2048), 1 << ADDRESS_BITS
ARGUMENTS = 4
MAX_QUEUES = 4
TRANSFER_QUEUE = MAX_QUEUES
QUEUE_DEPTH = 32
SCRATCH_SLOTS = 32
MIN_STEPS = 5
TAG_BITS = 5
MOST_RATIO = 16  # of the engine's clock to the system's, or the other way
SLOT_HEADROOM = 6  # a slot holds at least ±2^6 · M
RADIX_HEADROOM = 10  # R ≥ 2^10 · M, so a product of two sums comes back close to [0, M)

OPERAND = Word(offset=6, base=3)
INSTRUCTION = Word(d=OPERAND.width, a=OPERAND.width, b=OPERAND.width, op=5)

# A write to a queue's register pushes one command: WAIT if bit 0 is set, else CALL or TRANSFER.
WAIT = Word(wait=1, queue=3, ticket=TICKET_BITS)
CALL = Word(wait=1, first=ADDRESS_BITS, last=ADDRESS_BITS, argument3=SLOT_BITS)
TRANSFER = Word(wait=1, kind=2, target=ADDRESS_BITS, words=12, more=6)
# A call also takes these two registers along. LOOP returns to zero after each push.
# The profile files a call's cycles under its tag.
SLOT_LIST = Word(argument0=SLOT_BITS, argument1=SLOT_BITS, argument2=SLOT_BITS, tag=TAG_BITS)
LOOP = Word(more=INDEX_BITS, index=INDEX_BITS, stride=5, strided=ARGUMENTS, trigger=1)
# An engine with more slots, or more bits in one, than those can name has a third, which also returns to zero.
HIGH = Word(argument0=2, argument1=2, argument2=2, argument3=2, index=2)

# A list in memory holds each CALL with its SLOT_LIST after it, and these two, which have bit 0 set.
# A LIST_LOOP goes with the next call. LIST_TURN says where the calls go from now on: first it ends the list,
# or has that queue wait for the list's call number `ticket` on `other`, if that is another. If not, `high`
# says that `ticket` is the next call's HIGH.
LIST_LOOP = Word(wait=1, turn=1, loop=LOOP.width)
LIST_TURN = Word(wait=1, turn=1, end=1, queue=2, other=2, ticket=TICKET_BITS, high=1)


@dataclass(frozen=True)
class Timing:
    """Cycles from one instruction's issue to that of another. None depends on data."""

    lanes: int
    steps: int
    drain: int  # of a product's latency, what lies beyond its steps
    tracked: int  # the most instructions that the lanes can have under way
    interval: ClassVar[int] = 2  # to any instruction; and from a product's last turn to the next product
    add_latency: ClassVar[int] = 7  # to one that reads its sum, or its flag
    flag_latency: ClassVar[int] = 8  # from a test until its flag shows in the datapath

    @property
    def mul_latency(self) -> int:
        """From a product's last turn to one that reads it. The lane itself is free again after `steps`."""
        return self.steps + self.drain
