"""List the engines that no other beats in both area and time.

The figures are quick estimates, which need no toolchain. Give a row's shape to --shape, with the same --fit,
and `bench` and `report` measure that engine. docs/sizing.md says how far the estimates can be trusted.

examples:
  litesike explore --fit SIKEp434
  litesike explore --fit 2^255-19 --max-dsps 100 --csv
  litesike explore --kernels examples/ecdsa/p256.py --plot engines.svg
  litesike explore --board ulx3s-85 --fit CSIDH-512 --latex
"""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ..bench import explore
from ..bench.explore import Row
from ..errors import LiteSikeError, UsageError
from ..kernels.library import read_library
from ..outputs import Outputs
from ..schemes import options
from ..schemes.options import Arguments, flag, option
from ..soc.boards import DEFAULT_BOARD
from ..soc.builds import asked_for
from ..soc.fits import fits_of
from ..tables import latex, table

_FORMATS, _PLOTS = ("json", "csv", "latex"), (".svg", ".png", ".pdf")
_HEADING = ["", "shape", "LUTs", "DSPs", "BRAM36", "MHz", "µs"]

NAME = "explore"
OPTIONS = (
    *options.HARDWARE,
    option(
        "--kernels",
        "time one run of each kernel in this file; --fit is then its primes",
        type=Path,
        metavar="FILE",
    ),
    flag("--json", "print a list of objects"),
    flag("--csv", "print comma-separated values"),
    flag("--latex", "print a LaTeX tabular"),
    option("--plot", "also draw them: .svg, .png or .pdf", type=Path, metavar="FILE"),
    options.FORCE,
)


def _check(args: Arguments) -> None:
    if sum(getattr(args, name) for name in _FORMATS) > 1:
        raise UsageError("give only one of --json, --csv and --latex")
    if args.plot:
        if args.plot.suffix.lower() not in _PLOTS:
            raise UsageError(f"--plot takes a file that ends in {' or '.join(_PLOTS)}, not {args.plot}")
        Outputs(args.force).check(args.plot)
        if not find_spec("matplotlib"):
            raise LiteSikeError("--plot needs the `lab` extra: use ./run, or pip install 'litesike[lab]'")


def run(args: Arguments) -> int:
    _check(args)
    library = args.kernels and read_library(args.kernels)
    asked = args.fit or (None if args.fit_bits or not library else [field.p for field in library.fields])
    board, fit, budget = asked_for(args.board or DEFAULT_BOARD, asked, **options.target(args).device.limits)
    if not (rows := explore.frontier(board, fit, budget, library)):
        raise LiteSikeError(f"no engine for that --fit takes the primes of {args.kernels}; leave --fit out")
    title = f"Engines on the {board.name}, with the time for {explore.workload(fits_of(fit), library)}"
    if args.plot:
        _plot(rows, title, args.plot, args.force)
    cells = [
        [str(number), row.shape, *(f"{x:,g}" for x in row[1:-1]), f"{row.microseconds:,.2f}"]
        for number, row in enumerate(rows, 1)
    ]
    if args.json:
        print(json.dumps([row._asdict() for row in rows], indent=2))
    elif args.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows([Row._fields, *rows])
    elif args.latex:
        print(latex([_HEADING, *cells], 2), end="")
    else:
        note = f"Estimates, for the whole SoC. In its area, a DSP counts as {explore.luts_a_dsp(board)} LUTs."
        print(title, table([_HEADING, *cells], 2), note, sep="\n\n")
    return 0


def _plot(rows: Sequence[Row], title: str, path: Path, force: bool) -> None:
    from ..lab.pictures import scatter

    areas = {"LUTs": [row.luts for row in rows], "DSPs": [row.dsps for row in rows]}
    times, groups = [row.microseconds for row in rows], [row.shape.partition(",")[0] for row in rows]
    key = "Estimates for the whole SoC, numbered as in the list"
    scatter(f"{title}\n{key}", areas, ("microseconds", times), groups, path, force)
