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

import argparse
from dataclasses import replace

from .. import cache
from ..bench.figures import routed
from ..bench.tables import table
from ..errors import LiteSikeError, UsageError
from ..gateware.fp_alu.isa import Timing
from ..kernels.compiler import Compiled, compile_kernel
from ..kernels.schedule import chart, stored
from ..outputs import Outputs
from ..schemes import options
from ..schemes.sike import emit
from ..soc import released
from ..soc.builds import MEASURED, Build, select


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--chart", nargs=2, metavar=("KERNEL", "FILE"), help="draw that kernel's schedule as SVG"
    )
    parser.add_argument(
        "--solve",
        action="store_true",
        help="first bring every build's stored schedules up to date (OR-Tools)",
    )
    options.add_force(parser)
    options.add_build(parser)


def run(args: argparse.Namespace) -> int:
    if args.solve and args.formulas is not None:
        raise UsageError("--solve stores orders for SIKE's own formulas alone, so leave --formulas out")
    build = options.build(args)
    options.require_sets(build)
    if args.chart and args.chart[0] not in (names := list(_kernels(build))):
        raise UsageError(f"unknown kernel {args.chart[0]!r}; the kernels are {', '.join(names)}")
    if args.solve:
        if args.chart:
            Outputs(args.force).check(args.chart[1])
        _refresh([*shipped(), build])
    if args.chart:
        name, file = args.chart
        chart.save(file, _kernels(build)[name], _timing(build), args.force)
    else:
        print(_report(build))
    return 0


def shipped() -> list[Build]:
    """With those of version 0.1.0, for which firmware is still compiled."""
    builds = {select(board, fit): fit for board, fit in [*MEASURED, (routed.BOARD, routed.SET)]}
    return [*builds, *filter(None, (released.counterpart(*pair) for pair in builds.items()))]


def _timing(build: Build) -> Timing:
    return build.shape.timing(min(params.p for params in build.sets))


def _kernels(build: Build) -> dict[str, Compiled]:
    return {
        kernel.name: kernel
        for kernel in emit.sike_library(build.sets, build.shape, build.formulas, build.protect).kernels
    }


def _describe(timing: Timing) -> str:
    return f"lanes={timing.lanes} steps={timing.steps} ports={timing.ports}" + " deep" * timing.deep


def _refresh(builds: list[Build]) -> None:
    """Solves what is missing, saving as it goes, and then drops what no build uses."""
    try:
        from ..kernels.schedule.solver import solve
    except ImportError as error:
        raise LiteSikeError(
            f"--solve needs OR-Tools ({error}): use ./run, or install the package's `solve` extra"
        ) from error

    used, schedules = set(), emit.SCHEDULES
    for build in builds:
        timing, kernels = _timing(build), _kernels(replace(build, protect=False))
        for name in schedules.hot:
            graph, label = kernels[name].graph, f"{name} {_describe(timing)}"
            used.add(key := stored.key(graph, timing))
            if not schedules.find(graph, timing):
                with cache.progress(f"Solving {label}"):
                    order, bound = solve(graph, timing)
                entry = stored.Entry(label, bound, [graph.nodes.index(node) for node in order])
                schedules.save({**schedules.entries, key: entry})
    schedules.save({key: entry for key, entry in schedules.entries.items() if key in used})
    compile_kernel.cache_clear()


def _report(build: Build) -> str:
    timing = _timing(build)
    rows = [["kernel", "products", "instructions", "length", "period", "bound", "order"]]
    for name, kernel in _kernels(build).items():
        period, bound = kernel.period(timing), kernel.bound(timing)
        figures = kernel.products, len(kernel.order), kernel.latency(timing), period, bound
        order = ("solved" if kernel.solved else "list") + (", optimal" if period == bound else "")
        rows.append([name, *(f"{figure:g}" for figure in figures), order])
    smallest = min(build.sets, key=lambda params: params.p)
    return f"{build.name} at {smallest.name}: {_describe(timing)}\n{table(rows)}"
