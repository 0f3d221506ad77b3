"""Show each kernel's cycles beside a proven lower bound, or draw its schedule.

`length` runs from a call's first instruction to its last result. `period` is the cycles of a call when
calls follow one another. No order of the instructions has a period below `bound`.

examples:
  litesike schedule --fit SIKEp434
  litesike schedule --chart ladder_step ladder.svg
  litesike schedule --formulas examples/formulas.py
  litesike schedule --solve           after changing a formula or an engine
"""

from __future__ import annotations

from ..errors import LiteSikeError, UsageError
from ..gateware.fp_alu.isa import Timing
from ..kernels.library import Library
from ..kernels.routine import Routine, compile_routine
from ..kernels.schedule import chart, stored
from ..kernels.store import Store
from ..outputs import Outputs
from ..schemes import options
from ..schemes.options import Arguments, flag, option
from ..schemes.registry import first_scheme, named
from ..schemes.scheme import no_set
from ..schemes.target import Target
from ..soc.builds import Hardware
from ..soc.fits import NamedSet
from ..soc.shipped import SHIPPED
from ..tables import table
from ..toolchain import cache

NAME = "schedule"
OPTIONS = (
    option("--set", "whose kernels, of any scheme (default: those that the build boots)"),
    option("--chart", "draw that kernel's schedule as SVG", nargs=2, metavar=("KERNEL", "FILE")),
    flag("--solve", "first bring every shipped build's stored schedules up to date (OR-Tools)"),
    options.FORCE,
    *options.HARDWARE,
    *options.CHOICES,
)


def run(args: Arguments) -> int:
    if args.solve and args.formulas is not None:
        raise UsageError("--solve stores orders for SIKE's own formulas alone, so leave --formulas out")
    target, params = options.target(args), options.chosen_set(args)
    library, hardware = library_of(target, params)
    if args.chart and args.chart[0] not in (names := [formula.__name__ for formula in library.kernels]):
        raise UsageError(f"unknown kernel {args.chart[0]!r}; the kernels are {', '.join(names)}")
    if args.solve:
        if args.chart:
            Outputs(args.force).check(args.chart[1])
        _refresh([*shipped(), library_of(options.target(args, protect=False), params)])
    routines = _routines(library, hardware)
    if args.chart:
        chart.save(args.chart[1], next(r for r in routines if r.name == args.chart[0]), args.force)
    else:
        print(_report(hardware, routines))
    return 0


def library_of(target: Target, params: NamedSet | None = None) -> tuple[Library, Hardware]:
    hardware = target.device.hardware
    if not (library := target.wanted(params)(hardware).library):
        raise no_set(first_scheme().name, hardware.build)
    return library, hardware


def shipped() -> list[tuple[Library, Hardware]]:
    """Each shipped build, with the kernels that it was chosen for: without masks, and with any."""
    return [
        library_of(Target(board, fit, protect=protect), named(fit)[1] if fit else None)
        for protect in (False, None)
        for board, fit, _ in SHIPPED
    ]


def _routines(library: Library, hardware: Hardware) -> list[Routine]:
    """At the prime that they are ordered for."""
    store = Store(library, hardware.shape)
    return store.routines[store.smallest.residues.p]


def _describe(timing: Timing) -> str:
    return f"lanes={timing.lanes} steps={timing.steps} drain={timing.drain}"


def _refresh(builds: list[tuple[Library, Hardware]]) -> None:
    """Solves what is missing, saving as it goes, and then drops what none of these uses."""
    try:
        from ..kernels.schedule.solver import solve
    except ImportError as error:
        raise LiteSikeError(
            f"--solve needs OR-Tools ({error}): use ./run, or install the package's `solve` extra"
        ) from error

    used: dict[stored.Schedules, set[str]] = {}
    for library, hardware in builds:
        for formula, routine in zip(library.kernels, _routines(library, hardware), strict=True):
            if not (schedules := library.schedules.get(formula)):
                continue
            graph, timing = routine.busiest.graph, routine.modulus.timing
            label = f"{routine.name} {_describe(timing)}"
            used.setdefault(schedules, set()).add(key := stored.key(graph, timing))
            if not schedules.find(graph, timing):
                with cache.progress(f"Solving {label}"):
                    order, bound = solve(graph, timing)
                entry = stored.Entry(label, bound, [graph.nodes.index(node) for node in order])
                schedules.save({**schedules.entries, key: entry})
    for schedules, keys in used.items():
        schedules.save({key: entry for key, entry in schedules.entries.items() if key in keys})
    compile_routine.cache_clear()


def _report(hardware: Hardware, routines: list[Routine]) -> str:
    """A kernel with loops is shown by the part in which it spends the most cycles."""
    modulus, timing = routines[0].modulus, routines[0].modulus.timing
    rows = [["kernel", "products", "instructions", "length", "period", "bound", "order"]]
    for routine in routines:
        part = routine.busiest
        period, bound = part.period(timing), part.bound(timing)
        figures = part.products, len(part.order), part.latency(timing), period, bound
        order = ("solved" if part.solved else "list") + (", optimal" if period == bound else "")
        name = routine.name + " (loop)" * (len(routine.calls) > 1)
        rows.append([name, *(f"{n:g}" for n in figures), order])
    return f"{hardware.build} at p{modulus.residues.p.bit_length()}: {_describe(timing)}\n{table(rows)}"
