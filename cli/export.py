"""Write a static library, its headers and its sources, for one set on a software back end.

The headers give NIST's interface to C and C++. SIKE is broken: its library protects nothing.

examples:
  litesike export --set SIKEp434
  litesike export --set SQIsign-p324_3
  litesike export --set MIKE-p308
  litesike export --backend cortex-m4 --set SIKEp751 --no-table --folder firmware/sike
"""

from __future__ import annotations

from pathlib import Path

from ..errors import UsageError
from ..schemes import options
from ..schemes.export import export
from ..schemes.options import Arguments, flag, option
from ..schemes.registry import first_scheme, named
from ..software.backends import BACKENDS

_DEFAULT_SET = first_scheme().sets[0].name

NAME = "export"
OPTIONS = (
    options.set_option(_DEFAULT_SET),
    option("--backend", f"{', '.join(BACKENDS)} (default: %(default)s)", metavar="NAME", default="portable"),
    option("--technique", "how it multiplies (default: the best for the set)", metavar="NAME"),
    flag("--no-table", "leave out the table of SIKE's ladder: smaller, and a little slower"),
    option("--folder", "where to write (default: build/SET-BACKEND)", type=Path, metavar="FOLDER"),
    options.FORCE,
)


def run(args: Arguments) -> int:
    if args.backend not in BACKENDS:
        raise UsageError(
            f"cannot export {args.backend!r}; the back ends with a library are {', '.join(BACKENDS)}"
        )
    scheme, params = named(args.set or _DEFAULT_SET)
    its = scheme.exported(params, not args.no_table)
    folder = args.folder or Path("build", f"{its.prefix}-{args.backend}")
    print(export(folder, BACKENDS[args.backend], params, its, args.technique, args.force))
    return 0
