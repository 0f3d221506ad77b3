"""Makes each part of a trace a call of its own. Values pass between calls in scratch slots, or spilled."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ...gateware.fp_alu.isa import Base
from ..compiler import too_many_values
from ..field.signature import Signature, layout
from ..spill import MOST_VALUES
from .loops import LoopTrace, Part, State
from .modulus import PrimeTrace
from .trace import Node, Output, Traced, given


@dataclass
class _Lease:
    """A scratch slot, held from the part `first` to the part numbered `last`."""

    first: Part
    last: int
    slot: int = -1

    def extend(self, reader: Part) -> None:
        """A loop that began since will come round to the reader again."""
        loops = [loop.last for loop in reader.within if loop not in self.first.within]
        self.last = max(self.last, reader.number, *loops)


def _live(trace: LoopTrace, outputs: list[Output]) -> dict[Node, None]:
    live: dict[Node, None] = {}
    stack = [output.node for output in outputs]
    while stack:
        if (node := stack.pop()) not in live:
            live[node] = None
            stack += [*node.operands, node.test] if node.test else [*node.operands, node.maker]
            if state := trace.states.get(node):
                stack += [state.first, state.next, state.inside]
    return live


def _leases(trace: LoopTrace, live: dict[Node, None]) -> dict[Node | State, _Lease]:
    """For each loop's state, and each result that a later part reads."""
    leases: dict[Node | State, _Lease] = {}

    def read(key: Node | State, source: Node, reader: Part) -> None:
        leases.setdefault(key, _Lease(trace.owners[source], 0)).extend(reader)

    for node in live:
        if state := trace.states.get(node):
            read(state, state.first, trace.owners[state.inside])
        for operand in node.operands:
            if state := trace.states.get(operand):
                read(state, state.first, trace.owners[node])
            elif operand.op and trace.owners[operand] is not trace.owners[node]:
                read(operand, operand, trace.owners[node])
    made = {node: number for number, node in enumerate(trace.owners)}  # this order keeps a pair together

    def rank(key: Node | State) -> tuple[int, int]:
        return leases[key].first.number, made[key.inside if isinstance(key, State) else key]

    return {key: leases[key] for key in sorted(leases, key=rank)}


def _outputs(formula: Callable[..., Any], trace: PrimeTrace) -> Iterator[Output]:
    signature = Signature.of(formula)
    slots = [
        [(stored, (Base.ARGUMENT + argument, offset)) for offset, stored in enumerate(layout(kind), first)]
        for kind, (argument, first) in zip(signature.arguments, signature.places, strict=True)
    ]
    inputs = [[given(*slot) for slot in argument] for argument in slots[len(signature.outputs) :]]
    values = signature.run(formula, trace, chain(*inputs), trace.fetch)
    for number in range(len(signature.outputs)):
        fed = signature.feedback.get(number)
        for offset, (stored, home) in enumerate(slots[number]):
            twins = [inputs[twin][offset] for twin in signature.twins(number)]
            carried = None if fed is None else inputs[fed][offset]
            yield Output(trace.store(next(values), stored), home, twins, carried)


def divide(formula: Callable[..., Any], trace: PrimeTrace) -> dict[Part, Traced]:
    """Runs it on `trace`, and gives the parts that its outputs depend on."""
    name, results = formula.__name__, list(_outputs(formula, trace))
    live = _live(trace, results)
    leases = _leases(trace, live)
    outputs = {part: results if part is trace.parts[-1] else [] for part in trace.parts}
    passed: dict[Node, Node] = {}
    held_until = [-1] * MOST_VALUES

    for key, lease in leases.items():
        source = key.first if isinstance(key, State) else key
        if min(held_until) >= lease.first.number:
            raise too_many_values(name, MOST_VALUES, source.line)
        lease.slot = next(slot for slot, last in enumerate(held_until) if last < lease.first.number)
        held_until[lease.slot], home = lease.last, (Base.SCRATCH, lease.slot)
        outputs[lease.first].append(Output(source, home, [], None))
        if isinstance(key, State):
            key.inside.home = key.after.home = home
            if key.next is not key.inside:
                outputs[trace.owners[key.next]].append(Output(key.next, home, [key.inside], key.inside))
        else:
            passed[key] = Node(None, (), key.span, home=home)

    for node in live:
        node.operands = tuple(
            passed[a] if a in passed and trace.owners[a] is not trace.owners[node] else a
            for a in node.operands
        )

    def reserved(part: Part) -> frozenset[int]:
        return frozenset(x.slot for x in leases.values() if x.first.number <= part.number <= x.last)

    return {
        part: Traced(name, list(part.nodes.values()), written, trace.zero(), reserved(part))
        for part, written in outputs.items()
        if written
    }
