"""What the routines need of a radix: the steps of a strip, and of an addition.

A strip adds A · B to a double-length sum T, where A has a few limbs that stay in registers. Each limb of B
makes a row, which finishes one column of the product and leaves the next ones in registers too. A row moves
every column down a register as it adds to it, so all rows are the same code.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from ...errors import LiteSikeError
from ..arithmetic import Layout

Code = Iterator[str]
Term = tuple[str, str]
"""Either "add" or "sub", and the register that points to the operand."""

T, B = "a0", "a1"  # point into the sum, and into the operand that makes the rows
SPARE = "a2"  # holds nothing from one row to the next
LIMB = "a3"  # this row's limb of B
SAVED = tuple(f"s{i}" for i in range(12))
SCRATCH = ("a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3", "t4", "t5", "t6")
WIDEST = 8
A, WORK = SAVED[:WIDEST], (*SAVED[WIDEST:], *SCRATCH, "ra")


class Radix(ABC):
    """`at` is an offset in bytes from T and B, and `width` is the number of limbs in A."""

    limb_bits: int

    def __init__(self, p: int) -> None:
        least = Layout.of(p, 32, self.limb_bits)
        self.p, self.zeros = p, least.zero_limbs(p)
        self.filled = least.limbs  # any above are zero
        # A reduction's A is the next limbs of the quotient, and all but the last must be known beforehand.
        strips = -(-self.filled // min(WIDEST, self.zeros + 1))
        # One more limb costs less than the room in the cache for a second width of strip.
        limbs = self.filled + (strips > 2 and self.filled % strips == strips - 1)
        self.widths = [(limbs + i) // strips for i in reversed(range(strips))]
        self.layout = Layout(32, self.limb_bits, limbs)
        if self.widths[-1] < 2 or len(self.modulus()) < 3:
            raise LiteSikeError("p + 1 needs more limbs that are zero, or more that are not, to make a strip")

    @abstractmethod
    def modulus(self) -> list[int]:
        """The limbs of p + 1 above its zeros: a reduction's B."""

    @abstractmethod
    def wide_bias(self) -> list[int]:
        """p · R as a double-length sum, from which one product can be subtracted."""

    def before_strips(self) -> Code:
        yield from ()

    @abstractmethod
    def quotient(self, width: int, at: int) -> Code:
        """Takes A from the limbs of T that end `zeros` before `at`, so that adding A · p clears them."""

    @abstractmethod
    def fetch(self, at: int) -> Code:
        """Begins a row, in the shadow of the one before."""

    @abstractmethod
    def row(self, width: int, at: int, first: bool = False) -> Code: ...

    @abstractmethod
    def drain(self, width: int, at: int) -> Code:
        """Adds the columns that the last row left to T."""

    @abstractmethod
    def before_sum(self, wide: bool) -> Code: ...

    @abstractmethod
    def sum(self, limb: int, terms: Sequence[Term], wide: bool) -> Code:
        """One limb of a sum of up to three terms, of which the first is added, stored through a0.

        `wide` is for a double-length sum. Uses SCRATCH, but for its last register.
        """
