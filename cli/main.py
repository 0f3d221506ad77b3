"""An open LiteX system-on-chip for isogeny arithmetic.

SIKE was broken in 2022 and protects nothing: this is for research and teaching.

examples:
  litesike demo                       boot the SoC in Verilator, and agree a key
  litesike sim                        type at its console
  litesike bench --port auto          count cycles on a board
  litesike keygen --help              the options and examples of one command
"""

from __future__ import annotations

import argparse
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from .. import __version__
from ..errors import LiteSikeError, UsageError
from ..schemes import options
from ..schemes.registry import schemes
from . import bench, build, core, explore, export, kat, leak, report, schedule, sim, test


def commands() -> list[ModuleType]:
    """The first scheme's come first, since `demo` is one of them."""
    first, *others = (scheme.commands for scheme in schemes())
    own = export, sim, kat, bench, leak, schedule, explore, report, build, core
    return [*first, *own, *(command for its in others for command in its), test]


def _add(parser: argparse.ArgumentParser, listed: Sequence[options.Option]) -> None:
    targets = parser.add_argument_group("target")
    for name, settings, of_target in {each.name: each for each in listed}.values():
        given = dict(settings)
        if given.get("action") == options.EITHER:
            given["action"] = argparse.BooleanOptionalAction
        required = given.pop("required", None)  # which argparse lets no operand state
        action = (targets if of_target else parser).add_argument(name, **given)
        action.required = action.required if required is None else required


def _describe(docstring: str | None) -> dict[str, Any]:
    description, marker, examples = (docstring or "").partition("examples:")
    return {
        "description": description,
        "epilog": marker + examples,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="litesike", **_describe(__doc__))
    parser.add_argument("--version", action="version", version=f"litesike {__version__}")
    parsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in commands():
        summary = (module.__doc__ or "").partition("\n")[0]
        command = parsers.add_parser(module.NAME, help=summary, **_describe(module.__doc__))
        command.set_defaults(
            run=module.run, parser=command, failure_status=getattr(module, "FAILURE_STATUS", 1)
        )
        _add(command, module.OPTIONS)
    return parser


def _open_standard_streams() -> None:
    """A closed stdin reads as empty, a closed stderr drops all, and a closed stdout fails when written."""
    for name, access, mode in (
        ("stdin", os.O_RDONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


@contextmanager
def _tidy_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP first unwind the command, as Ctrl-C does, and then end the process."""
    received = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    ending = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP"))
    ours = threading.current_thread() is threading.main_thread()
    caught = [number for number in ending if ours and signal.getsignal(number) is signal.SIG_DFL]
    for number in caught:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _say(message: object) -> None:
    print(f"litesike: error: {message}", file=sys.stderr)


def _stdout_works() -> bool:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return False
    return True


def main(argv: Sequence[str] | None = None) -> int:
    _open_standard_streams()
    parser = make_parser()
    args, rest = parser.parse_known_args(argv, options.Arguments())
    if getattr(args, "run", None) is test.run:
        args.passed_on = rest
    elif rest:
        getattr(args, "parser", parser).error(f"unrecognized arguments: {' '.join(rest)}")
    if not hasattr(args, "run"):
        parser.print_help(sys.stderr)
        return 2
    try:
        with _tidy_on_signals():
            options.check(args)
            status = args.run(args)
            sys.stdout.flush()
        return status
    except BrokenPipeError:
        _stdout_works()
        return 141
    except (LiteSikeError, OSError) as error:
        _say(error if _stdout_works() else f"cannot write to stdout: {error}")
        return 2 if isinstance(error, UsageError) else args.failure_status
    except MemoryError:
        _say("there is not enough memory")
        return args.failure_status
    except KeyboardInterrupt:
        print("\nlitesike: interrupted", file=sys.stderr)
        return 130
    except Exception:
        if args.failure_status == 1:  # which Python gives too
            raise
        traceback.print_exc()
        return args.failure_status
