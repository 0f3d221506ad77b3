"""Traces a formula for one prime on one engine, which works modulo a multiple M = k · p."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape
from ...gateware.fp_alu.isa import SLOT_HEADROOM, Base, Op, Timing
from ...gateware.fp_alu.shape import WORD
from ..field import Integer, Residues, Value
from ..field.signature import OFFSETS
from ..mistakes import FormulaError
from ..primes import scaled
from .loops import LoopTrace
from .trace import CANONICAL, Constant, Node, field_constants


@dataclass(frozen=True)
class Modulus:
    residues: Residues
    shape: Shape

    def __post_init__(self) -> None:
        if not self.shape.takes(self.value):
            raise LiteSikeError(f"a modulus of {self.value.bit_length()} bits does not fit {self.shape}")

    @cached_property
    def value(self) -> int:
        return scaled(self.residues.p, self.shape.z)

    @property
    def radix(self) -> int:
        return self.shape.radix(self.value)

    @property
    def timing(self) -> Timing:
        return self.shape.timing(self.value)

    @property
    def integer_bits(self) -> int:
        """The most that an Integer may have."""
        return self.value.bit_length() + SLOT_HEADROOM

    @property
    def words(self) -> int:
        """Of an Integer in memory."""
        return -(-self.integer_bits // WORD)

    @property
    def constants(self) -> list[int]:
        """The slots that `engine_open` fills. A kernel's own constants follow."""
        return field_constants(self.value, self.shape)

    def to_slot(self, element: int) -> int:
        return element % self.residues.p * self.radix % self.value

    def from_slot(self, held: int) -> int:
        return held * pow(self.radix, -1, self.residues.p) % self.residues.p


class PrimeTrace(LoopTrace):
    """A `Field` that records. `pool` is what the slots from 0 up must hold."""

    def __init__(self, modulus: Modulus) -> None:
        super().__init__(modulus.integer_bits)
        self.modulus, self.residues, self.pool = modulus, modulus.residues, modulus.constants
        self._scale = modulus.value // modulus.residues.p
        self._slots = dict(zip(reversed(self.pool[: len(Constant)]), reversed(self._constants), strict=True))

    def integer(self, n: int) -> Node:
        if n.bit_length() > self.bits:
            raise FormulaError(f"an Integer has only {self.bits} bits on this engine")
        if n not in self._slots:
            span = CANONICAL[0], CANONICAL[1] * -(-n // self.modulus.value)
            self._slots[n] = Node(None, (), span, home=(Base.CONSTANT, len(self.pool)))
            self.pool.append(n)
            if len(self.pool) > OFFSETS:
                room = OFFSETS - len(self.modulus.constants)
                raise FormulaError(f"the engine holds {room} constants; pass some as operands")
        return self._slots[n]

    def constant(self, n: int) -> Node:
        return self.integer(self.modulus.to_slot(n))

    def append_bit(self, integer: Node, bit: Node) -> Node:
        doubled = self._emit(Op.ADD, (integer, integer))
        return self._emit(Op.CADD, (doubled, self.integer(1)), test=bit)

    def is_canonical(self, integer: Node) -> Node:
        return self._emit(Op.LT, (integer, self.integer(self.residues.p)))

    def _least(self, a: Node, factor: Node) -> Node:
        """a · factor / R, which must lie in [0, M], with M taken to zero."""
        value, modulus = self._emit(Op.MUL, (a, factor)), self._constants[Constant.MODULUS]
        return self._emit(Op.CSUB, (value, modulus), test=self._emit(Op.EQ, (value, modulus)))

    def is_zero(self, a: Node) -> Node:
        """x ≡ 0 mod p exactly when k · x ≡ 0 mod M."""
        residue = a if a in self._exact else self._least(a, self.integer(self._scale))
        test = self._emit(Op.EQ, (residue, self.zero()))
        if a.test and a.op is Op.CADD and a.operands == (self.zero(), self.one()):
            self._opposite[test] = a.test
        return test

    def encode(self, a: Node) -> Node:
        """The engine's arithmetic is all modulo M, so it takes long division to get from there to [0, p)."""
        least = self._least(a, self._constants[Constant.UNIT])
        if self._scale == 1:
            return least
        modulus, shift = self.modulus.value, self._scale.bit_length()
        divisor = self.integer(self.residues.p << shift - 1)

        def step(state: list[Value]) -> list[Value]:
            operands = state[0].value, divisor
            rest = self._emit(
                Op.CADD, (self._emit(Op.SUB, operands), divisor), test=self._emit(Op.LT, operands)
            )
            return [Integer(self, self._emit(Op.ADD, (rest, rest)))]

        (shifted,) = self.loop(shift, step, [Integer(self, least)])  # (x mod p) · 2^shift
        # The factor is at most R / 2^shift, so the product is below (x mod p) + M, and needs no correction.
        return self._emit(Op.MUL, (shifted.value, self.integer((self.modulus.radix >> shift) % modulus)))
