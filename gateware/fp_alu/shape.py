"""The parameters of one engine, and the sizes that follow from them."""

from __future__ import annotations

from dataclasses import dataclass

from . import isa
from .isa import MAX_QUEUES, MIN_STEPS, RADIX_HEADROOM, SLOT_HEADROOM, Op, Timing

WORD = 32  # the register file, the adder and the DMA all cut an element into words of this width
MOST_SHIFT = 54  # with its guard bits, a column stays one machine word for the simulator
MOST_TRACKED = 8
MOST_BITS = 84 * WORD - SLOT_HEADROOM - 1  # one line of the console must carry a field's six constants

# A tile multiplies a limb by a digit, and is named by their bits together. The digit's sign comes on top.
TILE_24_17, TILE_18_17 = 24 + 17, 18 + 17  # a DSP48E1 is 25 × 18 with both signs; a MULT18X18D is 18 × 18
LIMBS = {TILE_24_17: (17, 24), TILE_18_17: (18,)}
LUT_INPUTS, BLOCK_INPUTS = 6, 9  # the address of a table in LUT RAM, and of one in block RAM
LUT_BANK, BLOCK_BANK = 52, 36  # the bits of its entries that one memory holds


def _ceil(a: int, b: int) -> int:
    return -(-a // b)


def tree(rows: int, stages: int) -> list[int] | None:
    """The levels of adders in each stage that sum `rows` into an accumulator, which is the last.

    As few stages as possible have two levels, and none has more.
    """
    for doubled in range(stages + 1):
        levels = [1] * (stages - doubled) + [2] * doubled
        if levels and rows <= 2 ** sum(levels[:-1]) * (2 ** levels[-1] - 1):
            return levels
    return None


def least_stages(rows: int, levels: int) -> int:
    """For a `tree` with no more than so many levels in a stage."""
    return next(n for n in range(1, rows + 1) if max(tree(rows, n) or [3]) <= levels)


@dataclass(frozen=True)
class Shape:
    """An engine for any modulus M < 2^`bits` with M ≡ −1 mod 2^`z`."""

    bits: int
    z: int
    limb: int  # of the operand that stands still: its bits in each DSP
    rows: int  # digits of the other operand that a lane takes each cycle
    lanes: int = 1
    pairs: bool = False  # it has the instructions on pairs of slots, for Fp2
    queues: int = 2
    tables: bool = False  # reduce by stored multiples of M′, which leaves every DSP for a · b
    tile: int = TILE_24_17
    digit: int = 0  # its bits, with the sign. By default, all that the tile takes
    # From a quotient digit to the first that its multiple of M can change. By default, all that are of use.
    quotient_cycles: int = 0
    slots: int = isa.SLOT_COUNTS[0]

    def __post_init__(self) -> None:
        limbs, widest = LIMBS.get(self.tile, ()), self.tile + 1 - self.limb
        object.__setattr__(self, "digit", self.digit or widest)
        self._require(bool(limbs), f"tile is {' or '.join(map(str, LIMBS))}")
        self._require(self.limb in limbs, f"limb is {' or '.join(map(str, limbs))}")
        self._require(0 < self.digit <= widest, f"a digit has at most {widest} bits")
        self._require(self.rows >= 1 and self.lanes >= 1, "there is at least one row and one lane")
        self._require(self.shift <= MOST_SHIFT, f"the rows' digits have at most {MOST_SHIFT} bits together")
        self._require(1 <= self.queues <= MAX_QUEUES, f"there are 1 to {MAX_QUEUES} queues")
        self._require(self.z < self.bits <= MOST_BITS, f"z < bits ≤ {MOST_BITS}")
        self._require(self.slots in isa.SLOT_COUNTS, f"slots is one of {isa.SLOT_COUNTS}")
        self._require(self.signed_limbs or not self.pairs, "pairs need a tile with room for a limb's sign")
        least, most = (self.quotient_cycles_for(levels) for levels in (2, 1))
        cycles = self.quotient_cycles or max(least, min(most, self.z // self.shift))
        object.__setattr__(self, "quotient_cycles", cycles)
        self._require(least <= cycles <= most, f"quotient_cycles is {least} to {most}")
        self._require(self.z >= cycles * self.shift, f"z covers {cycles} cycles of digits")

    def _require(self, holds: bool, rule: str) -> None:
        if not holds:
            raise ValueError(f"{self} breaks a rule: {rule}")

    # Sizes.

    @property
    def shift(self) -> int:
        """Bits that a lane retires each cycle."""
        return self.rows * self.digit

    @property
    def width(self) -> int:
        """Bits in a slot, the sign included."""
        return self.bits + SLOT_HEADROOM + 1

    @property
    def words(self) -> int:
        return _ceil(self.width, WORD)

    @property
    def slot_bits(self) -> int:
        return self.slots.bit_length() - 1

    @property
    def first_scratch(self) -> int:
        """The queues' scratch slots are the last."""
        return self.slots - MAX_QUEUES * isa.SCRATCH_SLOTS

    @property
    def index_bits(self) -> int:
        """Enough to name any bit of a slot."""
        return max(isa.INDEX_BITS, (WORD * self.words - 1).bit_length())

    @property
    def has_high(self) -> bool:
        """Whether its calls have a HIGH word."""
        return (self.slot_bits, self.index_bits) != (isa.SLOT_BITS, isa.INDEX_BITS)

    @property
    def signed_limbs(self) -> bool:
        """Whether a tile has a bit to spare for a limb's sign."""
        return self.tile == TILE_24_17

    @property
    def product_tiles(self) -> int:
        """DSPs in a row of a · b. The top one's spare bit takes the sign, unless a pair's sum needs it."""
        return _ceil(self.width - (self.signed_limbs and not self.pairs), self.limb)

    @property
    def table_inputs(self) -> int:
        return BLOCK_INPUTS if self.tile == TILE_18_17 else LUT_INPUTS

    @property
    def multiples(self) -> int:
        """How many times `MODULUS` must run."""
        return 1 << (self.table_inputs if self.tables else LUT_INPUTS)

    @property
    def reduction_tile(self) -> tuple[int, int]:
        """Without tables: the bits of M′ and of the quotient in each DSP. Neither has a sign."""
        cuts = [(limb, self.tile - limb + (not self.signed_limbs)) for limb in LIMBS[self.tile]]
        return min(cuts, key=lambda cut: _ceil(self.bits - self.z, cut[0]) * _ceil(self.shift, cut[1]))

    @property
    def reduction_tiles(self) -> int:
        """In a lane."""
        limb, digit = self.reduction_tile
        return 0 if self.tables else _ceil(self.bits - self.z, limb) * _ceil(self.shift, digit)

    @property
    def dsps(self) -> int:
        return self.lanes * (self.rows * self.product_tiles + self.reduction_tiles)

    # A lane's pipeline, which lane.py draws.

    @property
    def lookup_cycles(self) -> int:
        """From a quotient digit to its multiples of M′. A block RAM or a DSP has a register of its own."""
        return 1 if self.tables and self.table_inputs == LUT_INPUTS else 2

    @property
    def _reduction_rows(self) -> int:
        limb, digit = self.reduction_tile
        if self.tables:
            return _ceil(self.shift, self.table_inputs)
        return _ceil(self.shift, digit) * _ceil(limb + digit, limb)

    def quotient_cycles_for(self, levels: int) -> int:
        """The fewest that leave no more than so many levels of adders between two registers."""
        return 1 + self.lookup_cycles + least_stages(self._reduction_rows, levels)

    @property
    def reduction_tree(self) -> list[int]:
        return tree(self._reduction_rows, self.quotient_cycles - 1 - self.lookup_cycles) or []

    @property
    def levels(self) -> int:
        """The most carry chains between two registers: 1, or 2 where z is too short for that."""
        return max(self.reduction_tree)

    @property
    def product_tree(self) -> list[int]:
        rows = self.rows * _ceil(self.limb + self.digit, self.limb)
        return tree(rows, least_stages(rows, self.levels)) or []

    @property
    def lane_cycles(self) -> int:
        """From a lane's `last` until its columns hold the product."""
        return 6 + len(self.product_tree) + self.quotient_cycles

    # For one modulus.

    @property
    def max_steps(self) -> int:
        return self.steps(2**self.bits - 1)

    def takes(self, modulus: int) -> bool:
        return 0 < modulus < 2**self.bits - 1 and (modulus + 1) % 2**self.z == 0

    def runs(self, op: Op) -> bool:
        return self.pairs or not op.paired

    def steps(self, modulus: int) -> int:
        """Cycles of a lane that one product takes."""
        return max(MIN_STEPS, _ceil(modulus.bit_length() + RADIX_HEADROOM, self.shift))

    def radix(self, modulus: int) -> int:
        """Montgomery's R."""
        return 1 << self.shift * self.steps(modulus)

    def timing(self, modulus: int) -> Timing:
        """Pairs add a stage before the lanes and one after them, and several lanes add one to join them."""
        drain = 5 + self.lane_cycles + 2 * self.pairs + (self.lanes > 1)
        tracked = min(MOST_TRACKED, self.lanes * (1 + _ceil(drain, self.steps(1 << self.z))))
        return Timing(self.lanes, self.steps(modulus), drain, tracked)
