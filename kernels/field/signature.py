"""Kernels: formulas whose type annotations say how their operands lie in slots."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from ...gateware.fp_alu.isa import ARGUMENTS, OPERAND
from ..mistakes import FormulaError, def_line, located, return_line
from . import Bit, Field, Fp, Fp2, Integer, Range, Value
from .fields import RUNNING, setting
from .fp import lift
from .fp2 import nonresidue
from .powers import flatten as flatten

STORED = Range(6)  # what an element may reach between kernels, unless it is annotated
LEAVES = (Fp, Integer, Bit)  # each takes a slot
OFFSETS = 1 << OPERAND.fields["offset"].stop  # slots that an instruction reaches from one base
Formula = TypeVar("Formula", bound=Callable[..., Any])


def kernel(formula: Formula) -> Formula:
    """Marks a formula as one that the firmware calls. It stays an ordinary function."""
    formula.__dict__["is_kernel"] = True
    return formula


def kernels_in(*modules: Any) -> list[Callable[..., Any]]:
    found = [item for module in modules for item in vars(module).values() if hasattr(item, "is_kernel")]
    return list(dict.fromkeys(found))


def plain(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind


@cache
def members(kind: Any) -> dict[str, Any]:
    kind = plain(kind)
    if get_origin(kind) is tuple and get_args(kind) and ... not in get_args(kind):
        return {f"item{number}": member for number, member in enumerate(get_args(kind))}
    if hasattr(kind, "_fields") and (hints := get_type_hints(kind, include_extras=True)):
        return hints
    name = kind.__name__ if isinstance(kind, type) else kind
    raise TypeError(f"{name} is not Fp, Fp2, Integer, Bit, or a NamedTuple or tuple[X, Y] of them")


def layout(kind: Any, stored: Range = STORED) -> list[Range | None]:
    """One entry a slot: an element's range, or None for an Integer or a Bit."""
    if get_origin(kind) is Annotated:
        return layout(*get_args(kind))
    if kind in LEAVES:
        return [stored if kind is Fp else None]
    return [slot for member in members(kind).values() for slot in layout(member, stored)]


def group(kind: Any, parts: list[Any]) -> Any:
    return tuple(parts) if get_origin(plain(kind)) else plain(kind)(*parts)


def assemble(kind: Any, make: Callable[[type[Value]], Value]) -> Any:
    """A value of `kind`, with `make` called for each slot in turn."""
    kind = plain(kind)
    return make(kind) if kind in LEAVES else group(kind, [assemble(m, make) for m in members(kind).values()])


def conform(kind: Any, item: Any, field: Field, line: str | None = None) -> Any:
    """`item` as a `kind` of `field`: ints become constants, and plain and named tuples may swap."""
    kind = plain(kind)
    if kind in LEAVES:
        return lift(field, item, kind, line)
    if kind is Fp2:
        nonresidue(field, line)
        item = (item, 0) if isinstance(item, Fp | int) else item
    kinds = members(kind).values()
    own: Any = type(item)
    named = hasattr(own, "_fields") and own is not Fp2
    if get_origin(kind) and named and list(members(own).values()) == list(kinds):
        item = tuple(item)
    if type(item) not in (kind, tuple, list) or len(item) != len(kinds):
        found = f"{len(item)} values" if type(item) in (tuple, list) else type(item).__name__
        raise FormulaError(f"expected {kind.__name__} of {len(kinds)} values, not {found}", line)
    return group(kind, [conform(k, member, field, line) for k, member in zip(kinds, item, strict=True)])


@dataclass(frozen=True)
class Signature:
    """A call's arguments are the outputs and then the inputs. If they are too many, each lot is one.

    An output may be given the very slots of an input of its type. No other overlap is allowed.
    """

    result: Any
    inputs: dict[str, Any]

    @staticmethod
    def of(formula: Callable[..., Any]) -> Signature:
        try:
            hints = get_type_hints(formula, include_extras=True)
            parameters = inspect.signature(formula).parameters
            for name, parameter in parameters.items():
                if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
                    raise TypeError(f"`{name}` must be an ordinary parameter")
            for name in (*parameters, "return"):
                if name not in hints:
                    raise TypeError(f"`{name}` needs an annotation, such as Fp or Fp2")
            signature = Signature(hints["return"], {name: hints[name] for name in parameters})
            for kind, (_, offset) in zip(signature.arguments, signature.places, strict=True):
                if offset + len(layout(kind)) > OFFSETS:
                    raise TypeError(f"an argument of a call holds at most {OFFSETS} values")
        except (TypeError, NameError) as error:
            raise FormulaError(f"{formula.__name__}: {error}", def_line(formula)) from None
        return signature

    def run(
        self, formula: Callable[..., Any], field: Field, slots: Iterable[Any], fetch: Callable[..., Value]
    ) -> Iterator[Value]:
        """The result's values, one a slot. `fetch` makes a value of a type and one of the inputs' `slots`."""
        remaining, line = iter(slots), def_line(formula)

        def operand(kind: Any) -> Any:
            return conform(kind, assemble(kind, lambda leaf: fetch(leaf, next(remaining))), field, line)

        with setting(RUNNING, field), located():
            result = formula(*map(operand, self.inputs.values()))
        return flatten(conform(self.result, result, field, return_line(formula)))

    @property
    def outputs(self) -> list[Any]:
        return list(members(self.result).values()) if get_origin(self.result) is tuple else [self.result]

    @property
    def arguments(self) -> list[Any]:
        return [*self.outputs, *self.inputs.values()]

    @property
    def grouped(self) -> bool:
        return len(self.arguments) > ARGUMENTS

    @property
    def places(self) -> list[tuple[int, int]]:
        """For each of `arguments`, the call's argument that holds it, and its offset there."""
        if not self.grouped:
            return [(number, 0) for number in range(len(self.arguments))]
        return [
            (number, offset)
            for number, kinds in enumerate((self.outputs, list(self.inputs.values())))
            for offset in accumulate((len(layout(kind)) for kind in kinds[:-1]), initial=0)
            if kinds
        ]

    def twins(self, output: int) -> Iterator[int]:
        """The inputs whose slots that output may be given."""
        kind = plain(self.outputs[output])
        return (number for number, other in enumerate(self.inputs.values()) if plain(other) == kind)

    @property
    def feedback(self) -> dict[int, int]:
        """The input that each output overwrites when a call is repeated: the first of its type left."""
        taken: dict[int, int] = {}
        for output in range(len(self.outputs)):
            if left := [twin for twin in self.twins(output) if twin not in taken.values()]:
                taken[output] = left[0]
        return taken
