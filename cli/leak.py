"""Record simulated power traces, and test whether they depend on the secret.

A trace counts the bits that toggle in each cycle of the real RTL. Half of the traces have one fixed key and
half a random one; Welch's t says where the halves differ. docs/lab.md is a tour.

examples:
  litesike leak --no-protect                 the ladder that uses the secret key, without masks
  litesike leak --traces 10000               and with them
  litesike leak --no-protect --phase walk --plot walk.svg
  litesike leak --against fixed --noise 50   a test that must find nothing
  litesike leak --set MIKE-p308
  litesike leak --firmware main.c --bytes 32
"""

from __future__ import annotations

import json
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..drivers.subject import Subject
from ..errors import LiteSikeError, UsageError
from ..outputs import Outputs
from ..schemes import options
from ..schemes.options import Arguments, flag, option
from ..schemes.registry import first_scheme
from ..soc.own_firmware import OURS

if TYPE_CHECKING:
    from ..lab.welch import Verdict

_LIMITS = {
    "traces": (20, 10**9),
    "noise": (0, 10**4),
    "window": (1, 10**7),
    "skip": (0, 10**7),
    "bytes": (1, 4096),
    "draw": (0, 2**63),
}
_SUFFIXES = {"plot": (".svg", ".png", ".pdf"), "save": (".npz", ".cwp")}

NAME = "leak"
OPTIONS = (
    options.set_option("the build's first"),
    option("--phase", f"{', '.join(first_scheme().phases)} (default: the first)", metavar="NAME"),
    option("--traces", "of both halves together (default: %(default)s)", type=int, default=200, metavar="N"),
    option("--noise", "add noise with this standard deviation", type=float, default=0, metavar="TOGGLES"),
    option("--against", "the second half's key", choices=("random", "fixed"), default="random"),
    option("--draw", "another number draws other keys, masks and noise", type=int, default=0, metavar="N"),
    option("--window", "the most that a trace holds (default: a few steps)", type=int, metavar="CYCLES"),
    option("--skip", "of the phase, before the trace starts", type=int, default=0, metavar="CYCLES"),
    flag("--whole", "reach a late phase with a full key and walk, which is slow"),
    option("--plot", "draw the traces and t: .svg, .png or .pdf", type=Path, metavar="FILE"),
    option("--save", "keep the traces: .npz for NumPy, .cwp for ChipWhisperer", type=Path, metavar="FILE"),
    flag("--json", "print JSON"),
    options.FORCE,
    *options.HARDWARE,
    *options.CHOICES,
    *options.of_target(
        option("--firmware", "trace your own C, which marks its own window", metavar="PATH"),
        option("--bytes", "of secret that it reads (default: 16)", type=int, metavar="N"),
    ),
)


def _check(args: Arguments) -> None:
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


def _subject(args: Arguments) -> Subject:
    from ..lab import subjects

    target = options.target(args)
    if args.firmware not in (None, OURS):
        if args.set or args.whole:
            raise UsageError("--set and --whole choose a part of SIKE, so they cannot go with --firmware")
        return subjects.own(target, args.phase, args.bytes or 16)
    if args.bytes:
        raise UsageError("--bytes is the length of your own firmware's secret; give --firmware too")
    return subjects.phase_of(target, options.chosen_set(args), args.phase, args.whole)


def _conclusion(verdict: Verdict) -> str:
    found = f"|t| reaches {verdict.max_t:.1f} at cycle {verdict.peak}; "
    found += f"the threshold is {verdict.threshold:.1f}."
    if not verdict.leaks:
        return f"No leak found: {found}"
    instruction = verdict.instruction or "none of the engine's"
    return f"It leaks: {found}\n  instruction  {instruction}\n  signal       {verdict.signal}"


def run(args: Arguments) -> int:
    _check(args)
    from ..drivers.scope import Scope
    from ..lab import pictures, saving, welch

    if args.save:
        saving.check(args.save, args.force)
    subject = _subject(args)
    with ExitStack() as stack:
        scope = stack.enter_context(Scope(subject.command, subject.setup))
        window = welch.fitted(scope, subject, args.window, args.skip)
        keep = stack.enter_context(saving.to(args.save, args.traces, args.force)) if args.save else None
        draws = {"noise": args.noise, "seed": args.draw, "both_fixed": args.against == "fixed"}
        verdict = welch.test(scope, subject, window, args.traces, keep=keep, **draws)

    protected = ", protected" * subject.masked
    title = f"{subject.title}{protected}: {args.traces:,} simulated traces, fixed against {args.against}"
    if args.plot:
        pictures.plot(verdict, title, ("fixed key", f"{args.against} key"), args.plot, args.force)
    if args.json:
        keys = "traces", "max_t", "threshold", "leaks", "peak", "instruction", "signal"
        about = {"build": subject.hardware.build, "subject": subject.title, "protect": subject.masked}
        found = {"samples": window.length} | {key: getattr(verdict, key) for key in keys}
        print(json.dumps(about | found, indent=2))
    else:
        print(title, pictures.chart(verdict), _conclusion(verdict), sep="\n\n")
    return 0
