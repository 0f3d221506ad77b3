"""The numbers that formulas are written in. A `Field` gives them meaning: plain integers, or a trace."""

from .fields import Field, Residues, Value
from .fp import Bit, Fp, Integer, Range
from .fp2 import Fp2, Integer2

__all__ = ["Bit", "Field", "Fp", "Fp2", "Integer", "Integer2", "Range", "Residues", "Value"]
