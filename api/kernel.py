"""A formula for one prime: what it computes on plain integers, and what it costs on a build."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape
from ..gateware.fp_alu.isa import SUMS, Op
from ..kernels.field import Residues
from ..kernels.field.fields import RUNNING
from ..kernels.field.signature import Signature, conform
from ..kernels.ir.modulus import Modulus
from ..kernels.mistakes import FormulaError, return_line
from ..kernels.routine import Routine, compile_routine
from ..kernels.schedule import chart
from ..soc.boards import DEFAULT_BOARD
from ..soc.builds import Hardware, require_fit, select
from ..soc.fits import Asked
from ..soc.limits import Limits
from . import operands
from .operands import Slots


@dataclass(frozen=True)
class Cost:
    """Instructions that one run of a kernel executes, and its cycles on an engine with nothing else to do."""

    build: str
    products: int  # in Fp, with the squarings and any that only keep a range in bounds
    squarings: int
    sums: int
    instructions: int  # with the tests and the choices
    calls: int
    latency: int  # from the call's arrival until the engine is idle
    period: float  # of runs back to back, each output overwriting an input of its type
    bound: int  # a period that no order of the instructions can beat
    engine_mhz: float
    clock_found: str  # "routed" or "assumed"

    @property
    def microseconds(self) -> float:
        """The latency, at that clock."""
        return self.latency / self.engine_mhz

    def __str__(self) -> str:
        return (
            f"{self.products} products ({self.squarings} squarings), {self.sums} sums, "
            f"{self.instructions} instructions; on {self.build}: "
            f"latency {self.latency}, period {self.period:.10g}, bound {self.bound} cycles; "
            f"{self.microseconds:,.2f} µs at {self.engine_mhz:.4g} MHz, {self.clock_found}"
        )


def build_for(p: int, board: str | None, fit: Asked, limits: Limits) -> Hardware:
    """The build, if its engine takes `p`."""
    hardware = select(board or DEFAULT_BOARD, fit, **limits)
    require_fit(p, hardware)
    return hardware


class Kernel:
    """What `Prime.kernel` makes of a formula."""

    __name__: str

    def __init__(self, formula: Callable[..., Any], field: Residues, hot: bool = False) -> None:
        if not inspect.isfunction(formula):
            raise FormulaError(f"a kernel is made from a function, not from {type(formula).__name__}")
        functools.update_wrapper(self, formula)
        self._formula, self._field, self._signature = formula, field, Signature.of(formula)
        self._hot = hot

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """Inside another kernel, part of its formula. Elsewhere, plain values to plain values."""
        signature, field = self._signature, RUNNING.get()
        if field is None:
            slots = (slot for given in self._inputs(arguments, named, None) for slot in given)
            result = signature.run(self._formula, self._field, slots, lambda leaf, n: leaf(self._field, n))
            return self._result([list(map(int, result))])
        if field.residues is not self._field:
            raise FormulaError(f"mixed fields: {self.__name__} is a kernel of another prime")
        try:
            given = operands.bind(self._formula, arguments, named)
        except LiteSikeError as error:
            raise FormulaError(str(error)) from None
        values = [conform(kind, x, field) for kind, x in zip(signature.inputs.values(), given, strict=True)]
        return conform(signature.result, self._formula(*values), field, return_line(self._formula))

    def cost(self, board: str | None = None, fit: Asked = None, **limits: Unpack[Limits]) -> Cost:
        """For the build that --board and --fit would name. It needs no toolchain."""
        hardware = build_for(self._field.p, board, fit, limits)
        routine = self._routine(hardware.shape)
        timing, runs = routine.modulus.timing, routine.runs

        def executed(counts: Callable[[Any], int]) -> int:
            return sum(runs[n] * sum(map(counts, part.order)) for n, part in enumerate(routine.parts))

        latency = routine.cycles()
        return Cost(
            hardware.build,
            products=executed(lambda node: node.turns),
            squarings=executed(lambda node: node.op is Op.MUL and node.operands[0] is node.operands[1]),
            sums=executed(lambda node: len(node.values) * (node.op in SUMS)),
            instructions=executed(lambda _: True),
            calls=len(routine.calls),
            latency=latency,
            period=routine.parts[0].period(timing) if len(routine.calls) == 1 else latency,
            bound=sum(runs[n] * part.bound(timing) for n, part in enumerate(routine.parts)),
            engine_mhz=hardware.own_clock.mhz,
            clock_found=hardware.own_clock.found,
        )

    def chart(
        self,
        path: str | Path,
        board: str | None = None,
        fit: Asked = None,
        *,
        force: bool = False,
        **limits: Unpack[Limits],
    ) -> None:
        """Draws its schedule as SVG; with loops, that of the part in which it spends the most cycles."""
        routine = self._routine(build_for(self._field.p, board, fit, limits).shape)
        chart.save(path, routine, force)

    def _routine(self, shape: Shape) -> Routine:
        return compile_routine(self._formula, Modulus(self._field, shape), self._hot, None)

    def _inputs(self, arguments: Any, named: dict[str, Any], integer_bits: int | None) -> list[Slots]:
        given = operands.bind(self._formula, arguments, named)
        return operands.checked(self.__name__, self._signature, given, self._field, integer_bits)

    def _result(self, outputs: list[Slots]) -> Any:
        return operands.plain_value(self._signature.result, (slot for output in outputs for slot in output))
