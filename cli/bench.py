"""Count the cycles of each operation, beside the published figures.

`validation` is what encaps and decaps spend on checking the public key and the ciphertext, as measured.
`total` is encaps + decaps - validation, which is what the papers count. Their designs have no masks, so
compare them with --no-protect.

A software back end also gets its memory, and its techniques side by side. Under an emulator the counts are of
instructions, and the cycles are estimates.

examples:
  litesike bench
  litesike bench --set SIKEp434 --fit SIKEp434 --no-protect
  litesike bench --set SIKEp751 --profile
  litesike bench --board arty-a7-35 --json
  litesike bench --set SIKEp434 --formulas examples/formulas.py
  litesike bench --backend cortex-m4 --set SIKEp434 --profile
  litesike bench --backend aarch64 --part field
"""

from __future__ import annotations

import argparse
import json

from ..bench import compare, measure, report, software_report
from ..drivers.target import BACKENDS
from ..schemes import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_set(parser, "every set of the build")
    parser.add_argument("--json", action="store_true", help="print a list of objects, one for each set")
    parser.add_argument("--profile", action="store_true", help="show where the total's cycles go")
    parser.add_argument(
        "--part",
        choices=("kem", "field"),
        help="of a software back end: only the whole KEM, or the techniques",
    )
    options.add_target(parser)


def run(args: argparse.Namespace) -> int:
    target = options.target(args)
    results = measure.results(target, options.chosen_set(args), args.profile, args.part)
    runner, where = (
        BACKENDS[target.backend],
        "in simulation" if args.port is None else f"at {target.device()}",
    )
    if args.json:
        parts = [json.dumps(results, indent=2)]
    elif not runner.arithmetic:
        parts = (
            [compare.report(results, where)] if "before" in results[0] else [*report.engine(results, where)]
        )
        parts += [report.profile(result) for result in results if "profile" in result]
    elif runner.on_soc:
        parts = [*report.without_engine(results)]
    else:
        parts = [*software_report.report(runner.arithmetic, results)]
        if runner.arithmetic.own and not (args.part or target.technique):
            parts.append("`--part field` also measures the techniques in C.")
    print("\n\n".join(parts))
    return 0
