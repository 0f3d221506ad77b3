"""Record simulated power traces, and test whether they depend on the secret.

A trace counts the bits that toggle in each cycle of the real RTL. Half of the traces have one fixed key and
half a random one; Welch's t says where the halves differ. docs/lab.md is a tour.

examples:
  litesike leak --no-protect                 the ladder that uses the secret key, without masks
  litesike leak --traces 10000               and with them
  litesike leak --no-protect --phase walk --plot walk.svg
  litesike leak --against fixed --noise 50   a test that must find nothing
  litesike leak --firmware main.c --bytes 32
"""

from __future__ import annotations

import argparse
import json
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..bench.leak import subjects
from ..errors import LiteSikeError, UsageError
from ..outputs import Outputs
from ..schemes import options
from ..schemes.sike.params import SETS
from ..soc.own_firmware import OURS

if TYPE_CHECKING:
    from ..bench.leak.welch import Verdict

_LIMITS = {
    "traces": (20, 10**9),
    "noise": (0, 10**4),
    "window": (1, 10**7),
    "skip": (0, 10**7),
    "bytes": (1, 4096),
    "draw": (0, 2**63),
}
_SUFFIXES = {"plot": (".svg", ".png", ".pdf"), "save": (".npz", ".cwp")}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_set(parser, "the build's first")
    add("--phase", metavar="NAME", help=f"{', '.join(subjects.PHASES)} (default: ladder)")
    add("--traces", type=int, default=200, metavar="N", help="of both halves together (default: %(default)s)")
    add("--noise", type=float, default=0, metavar="TOGGLES", help="add noise with this standard deviation")
    add("--against", choices=("random", "fixed"), default="random", help="the second half's key")
    add("--draw", type=int, default=0, metavar="N", help="another number draws other keys, masks and noise")
    add("--window", type=int, metavar="CYCLES", help="the most that a trace holds (default: a few steps)")
    add("--skip", type=int, default=0, metavar="CYCLES", help="of the phase, before the trace starts")
    add("--whole", action="store_true", help="reach a late phase with a full key and walk, which is slow")
    add("--plot", type=Path, metavar="FILE", help="draw the traces and t: .svg, .png or .pdf")
    add("--save", type=Path, metavar="FILE", help="keep the traces: .npz for NumPy, .cwp for ChipWhisperer")
    add("--json", action="store_true", help="print JSON")
    options.add_force(parser)
    group = options.add_build(parser)
    group.add_argument("--firmware", metavar="PATH", help="trace your own C, which marks its own window")
    group.add_argument("--bytes", type=int, metavar="N", help="of secret that it reads (default: 16)")


def _check(args: argparse.Namespace) -> None:
    for name, (least, most) in _LIMITS.items():
        if (value := getattr(args, name)) is not None and not least <= value <= most:
            raise UsageError(f"--{name} must be from {least} to {most:,}, not {value}")
    for name, suffixes in _SUFFIXES.items():
        if (path := getattr(args, name)) is None:
            continue
        if path.suffix.lower() not in suffixes:
            raise UsageError(f"--{name} takes a file that ends in {' or '.join(suffixes)}, not {path}")
        Outputs(args.force).check(path)
    if not all(map(find_spec, ("scalib", "matplotlib", "tqdm"))):
        raise LiteSikeError("this needs the `lab` extra: use ./run, or pip install 'litesike[lab]'")


def _subject(args: argparse.Namespace) -> subjects.Subject:
    build = options.build(args)
    if args.firmware not in (None, OURS):
        if args.set or args.whole:
            raise UsageError("--set and --whole choose a part of SIKE, so they cannot go with --firmware")
        own = subjects.own(build, args.firmware, args.phase, args.bytes or 16)
        if args.protect and not own.build.protect:
            raise UsageError(f"--protect masks SIKE's ladders, and {args.firmware} does not use SIKE")
        return own
    if args.bytes:
        raise UsageError("--bytes is the length of your own firmware's secret; give --firmware too")
    options.require_sets(build)
    params = options.chosen_set(args) or build.sets[0]
    if params.name not in SETS:
        raise UsageError(f"there are no phases of {params.name} to trace; --firmware traces any program")
    if params not in build.sets:
        raise LiteSikeError(f"{params.name} is not in this build; it needs the build --fit {params.name}")
    return subjects.decapsulation(build, SETS[params.name], args.phase or "ladder", args.whole)


def _conclusion(verdict: Verdict) -> str:
    found = (
        f"|t| reaches {verdict.max_t:.1f} at cycle {verdict.peak}; the threshold is {verdict.threshold:.1f}."
    )
    if not verdict.leaks:
        return f"No leak found: {found}"
    instruction = verdict.instruction or "none of the engine's"
    return f"It leaks: {found}\n  instruction  {instruction}\n  signal       {verdict.signal}"


def run(args: argparse.Namespace) -> int:
    _check(args)
    from ..bench.leak import pictures, saving, welch
    from ..drivers.scope import Scope

    if args.save:
        saving.check(args.save, args.force)
    subject = _subject(args)
    with ExitStack() as stack:
        scope = stack.enter_context(Scope(subject.command, subject.setup))
        window = welch.fitted(scope, subject, args.window, args.skip)
        keep = stack.enter_context(saving.to(args.save, args.traces, args.force)) if args.save else None
        both_fixed = args.against == "fixed"
        verdict = welch.test(
            scope,
            subject,
            window,
            args.traces,
            noise=args.noise,
            seed=args.draw,
            both_fixed=both_fixed,
            keep=keep,
        )

    protected = ", protected" * subject.build.protect
    title = f"{subject.title}{protected}: {args.traces:,} simulated traces, fixed against {args.against}"
    if args.plot:
        pictures.plot(verdict, title, ("fixed key", f"{args.against} key"), args.plot, args.force)
    if args.json:
        keys = "traces", "max_t", "threshold", "leaks", "peak", "instruction", "signal"
        about = {"build": subject.build.name, "subject": subject.title, "protect": subject.build.protect}
        print(
            json.dumps(
                about | {"samples": window.length} | {key: getattr(verdict, key) for key in keys}, indent=2
            )
        )
    else:
        print(title, pictures.chart(verdict), _conclusion(verdict), sep="\n\n")
    return 0
