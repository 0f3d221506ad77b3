"""Count the cycles of each operation, beside the published figures.

`validation` is what encaps and decaps spend on checking the public key and the ciphertext, as measured.
`total` is encaps + decaps - validation, which is what the papers count. Their designs have no masks, so
compare them with --no-protect.

A software back end also gets its memory, and its techniques side by side. Under an emulator the counts are of
instructions, and the cycles are estimates.

With --firmware it runs your own program, which reads stdin, and counts what that times, or else all of it.

examples:
  litesike bench
  litesike bench --set SIKEp434 --fit SIKEp434 --no-protect
  litesike bench --set SIKEp751 --profile
  litesike bench --set SQIsign-p324_3 --sign
  litesike bench --board arty-a7-35 --json
  litesike bench --set SIKEp434 --formulas examples/formulas.py
  litesike bench --firmware examples/ecdsa --profile
  litesike bench --backend cortex-m4 --set SIKEp434 --profile
  litesike bench --backend aarch64 --part field
"""

from __future__ import annotations

import json

from ..bench import compare, measure, own, report, signing, software_report
from ..errors import UsageError
from ..schemes import options
from ..schemes.options import Arguments, flag, option

NAME = "bench"
OPTIONS = (
    options.set_option("every set of the build"),
    flag("--json", "print a list of objects, one for each set"),
    flag("--profile", "show where the total's cycles go"),
    flag("--sign", "also time SQIsign's key generation and signing"),
    option(
        "--seeds",
        f"how many keys and signatures that takes (default: {signing.SEEDS})",
        type=int,
        metavar="N",
    ),
    option(
        "--part", "of a software back end: only the whole KEM, or the techniques", choices=("kem", "field")
    ),
    *options.TARGET,
)


def run(args: Arguments) -> int:
    target = options.target(args)
    device, is_own = target.device, not (args.part or target.device.software) and target.is_own_program
    chosen, signed = options.chosen_set(args), {}
    if args.seeds is not None and not args.sign or args.sign and (args.part or not chosen):
        raise UsageError(
            "--seeds goes with --sign, which needs a --set, such as SQIsign-p324_3, and no --part"
        )
    if args.sign and chosen:
        signed = signing.measure(
            target, chosen, signing.SEEDS if args.seeds is None else args.seeds, args.profile
        )
    if is_own:
        results = [own.measure(target, args.profile)]
    else:
        results = measure.results(target, chosen, args.profile, args.part)
    where = "in simulation" if args.port is None else f"at {device.device()}"
    if args.json:
        parts = [json.dumps([result | signed for result in results], indent=2)]
    elif is_own:
        parts = [*own.report(results[0])]
    elif not device.software:
        parts = [*(compare.report if "before" in results[0] else report.engine)(results, where)]
        parts += [report.profile(result) for result in results if "profile" in result]
    elif device.on_soc:
        parts = [*report.without_engine(results)]
    else:
        parts = [*software_report.report(device.software, results)]
        if device.software.own and not (args.part or target.technique):
            parts.append("`--part field` also measures the techniques in C.")
    if signed and not args.json:
        parts += signing.report(results[0] | signed)
    print("\n\n".join(parts))
    return 0
