"""Write a static library, its headers and its sources, for one set on a software back end.

The headers give NIST's interface to C and C++. SIKE is broken: this library protects nothing.

examples:
  litesike export --set SIKEp434
  litesike export --backend cortex-m4 --set SIKEp751 --no-table --folder firmware/sike
"""

from __future__ import annotations

from pathlib import Path

from ....errors import UsageError
from ....software.backends import BACKENDS
from ... import options
from ...options import Arguments, flag, option
from ..dispatch import prefix_of
from ..export import export
from ..params import parameter_set
from . import DEFAULT_SET

NAME = "export"
OPTIONS = (
    options.set_option(DEFAULT_SET.name),
    option("--backend", f"{', '.join(BACKENDS)} (default: %(default)s)", metavar="NAME", default="portable"),
    option("--technique", "how it multiplies (default: the best for the set)", metavar="NAME"),
    flag("--no-table", "leave out the ladder's table: smaller, and a little slower"),
    option("--folder", "where to write (default: build/SET-BACKEND)", type=Path, metavar="FOLDER"),
    options.FORCE,
)


def run(args: Arguments) -> int:
    if args.backend not in BACKENDS:
        raise UsageError(
            f"cannot export {args.backend!r}; the back ends with a library are {', '.join(BACKENDS)}"
        )
    params = DEFAULT_SET if args.set is None else parameter_set(args.set)
    folder = args.folder or Path("build", f"{prefix_of(params)}-{args.backend}")
    print(export(folder, BACKENDS[args.backend], params, args.technique, not args.no_table, args.force))
    return 0
