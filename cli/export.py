"""Write a static library, its headers and its sources, for one set on a software back end.

The headers give NIST's interface to C and C++. SIKE is broken: this library protects nothing.

examples:
  litesike export --set SIKEp434
  litesike export --backend cortex-m4 --set SIKEp751 --no-table --folder firmware/sike
"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import UsageError
from ..schemes import options
from ..schemes.sike.commands import DEFAULT_SET
from ..schemes.sike.params import parameter_set
from ..software import unit
from ..software.backends import BACKENDS
from ..software.export import export


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_set(parser, DEFAULT_SET.name)
    parser.add_argument(
        "--backend", metavar="NAME", default="portable", help=f"{', '.join(BACKENDS)} (default: %(default)s)"
    )
    parser.add_argument(
        "--technique", metavar="NAME", help="how it multiplies (default: the best for the set)"
    )
    parser.add_argument(
        "--no-table", action="store_true", help="leave out the ladder's table: smaller, and a little slower"
    )
    parser.add_argument("--folder", type=Path, help="where to write (default: build/SET-BACKEND)")
    options.add_force(parser)


def run(args: argparse.Namespace) -> int:
    if args.backend not in BACKENDS:
        raise UsageError(
            f"cannot export {args.backend!r}; the back ends with a library are {', '.join(BACKENDS)}"
        )
    params = DEFAULT_SET if args.set is None else parameter_set(args.set)
    folder = args.folder or Path("build", f"{unit.prefix_of(params)}-{args.backend}")
    print(export(folder, BACKENDS[args.backend], params, args.technique, not args.no_table, args.force))
    return 0
