"""Power analysis in simulation. docs/lab.md describes these names. They need the `lab` extra."""

from ..drivers.scope import Scope, Window
from ..gateware.fp_alu.isa import Op, Timing
from .pictures import panels, save
from .subjects import phase_of
from .welch import fitted

__all__ = ["Op", "Scope", "Timing", "Window", "fitted", "panels", "phase_of", "save"]
