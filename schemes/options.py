"""The options that the commands of cli/ and those of the schemes share."""

from __future__ import annotations

import argparse
from dataclasses import fields

from ..drivers import Target, text
from ..drivers.target import BACKENDS, DEFAULT_BACKEND, require_engine
from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK, Formulas
from ..kernels.primes import is_name
from ..soc.builds import BOARDS, DEFAULT_BOARD, Build, board_named, fitted, named, resident
from ..soc.own_firmware import OURS
from ..soc.scheme import NamedSet
from . import SCHEMES
from .sike.fields import SEED_BYTES


def add_engine(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("target")
    group.add_argument(
        "--board",
        metavar="BOARD",
        help=f"whose engine: {', '.join(BOARDS)}, or a FILE.py of yours (default: {DEFAULT_BOARD})",
    )
    group.add_argument(
        "--fit", metavar="SET|PRIME", help="the fastest engine for one set, or for a prime such as 2^255-19"
    )
    return group


def add_build(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = add_engine(parser)
    group.add_argument(
        "--formulas", metavar="FILE", help="Python functions that replace some of SIKE's formulas"
    )
    group.add_argument(
        "--protect",
        action=argparse.BooleanOptionalAction,
        help="mask SIKE's points and swaps against power analysis (default: on the engine, yes)",
    )
    return group


def add_target(parser: argparse.ArgumentParser) -> None:
    group = add_build(parser)
    group.add_argument(
        "--backend",
        metavar="NAME",
        default=DEFAULT_BACKEND,
        help=f"what does the arithmetic: {', '.join(BACKENDS)} (default: %(default)s)",
    )
    group.add_argument(
        "--technique",
        metavar="NAME",
        help="a software back end's arithmetic (default: its best for the prime)",
    )
    group.add_argument(
        "--firmware",
        metavar="PATH",
        help=f"a .c file, or a folder of them, to boot in place of ours; `{OURS}` gives a board ours again",
    )
    add_engine_clock(group)
    add_port(group)


def add_engine_clock(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--engine-clock", type=float, metavar="MHZ", help="the engine's clock (default: the build's own)"
    )


def add_port(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--port", help="a board's serial port, or 'auto', in place of the simulator")
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="how long an answer may take")
    add_force(group)


def add_force(parser: argparse._ActionsContainer) -> None:
    if parser.get_default("force") is None:  # a command may have two reasons for it
        parser.add_argument(
            "--force", action="store_true", help="go on even if a file or a key is lost by it"
        )


def add_set(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--set", help=f"the parameter set, such as SIKEp434 or p751, or 2^91*3^57-1 (default: {default})"
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--seed", metavar="HEX", help="48 public bytes for NIST's deterministic generator, to repeat a test"
    )
    either.add_argument("--seed-file", metavar="FILE", help="the same from a file or -, for a secret seed")


def check(args: argparse.Namespace) -> None:
    """Refuses whatever is wrong with these options alone, before any file is read."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    try:
        for name in (name for name, value in given.items() if value == ""):
            raise LiteSikeError(f"--{name.replace('_', '-')} is empty")
        if "board" in given:
            board_named(args.board)
        if "fit" in given:
            fitted(args.fit)
        if "set" in given:
            require_engine(named(args.set)[1], given.get("backend", DEFAULT_BACKEND))
        if (start := _typed_seed(args)) is not None and len(start) != SEED_BYTES:
            raise LiteSikeError(f"seed has {len(start)} bytes, expected {SEED_BYTES}")
        if any(given.get("backend") in scheme.backends for scheme in SCHEMES):
            del given["backend"]
        if "timeout" in args:  # the command talks to a console
            Target(
                **{
                    field.name: given[field.name]
                    for field in fields(Target)
                    if field.name in given.keys() - {"formulas"}
                }
            )
    except LiteSikeError as error:
        raise UsageError(str(error)) from error


def _formulas(args: argparse.Namespace) -> Formulas:
    return STOCK if args.formulas is None else resident()[1].read_formulas(args.formulas)


def build(args: argparse.Namespace) -> Build:
    return Target(args.board, args.fit, formulas=_formulas(args), protect=args.protect).build


def target(args: argparse.Namespace) -> Target:
    return Target(
        args.board,
        args.fit,
        args.port,
        args.backend,
        args.timeout,
        _formulas(args),
        args.technique,
        args.firmware,
        args.engine_clock,
        args.protect,
        args.force,
    )


def chosen_set(args: argparse.Namespace) -> NamedSet | None:
    """The set, of any scheme, that --set names, or failing that --fit."""
    if args.set is not None:
        return named(args.set)[1]
    if not args.fit:
        return None
    if is_name(args.fit):
        return named(args.fit)[1]
    if not isinstance(chosen := fitted(args.fit), int):
        return chosen
    require_sets(build(args))
    return None


def require_sets(build: Build) -> None:
    if not build.sets:
        raise LiteSikeError(
            f"the build {build.name} has no {build.scheme.name} set; leave --fit out, or give it a set"
        )


def seed(args: argparse.Namespace) -> bytes | None:
    if (path := getattr(args, "seed_file", None)) is None:
        return _typed_seed(args)
    source = text.source_name(path)
    value = text.read_value(text.read_file(path, text.LARGEST_KEY_FILE), "seed", source, [SEED_BYTES])
    if len(value) != SEED_BYTES:
        raise LiteSikeError(f"{source}: seed has {len(value)} bytes, expected {SEED_BYTES}")
    return value


def _typed_seed(args: argparse.Namespace) -> bytes | None:
    given = getattr(args, "seed", None)
    return None if given is None else text.Entry("seed", "--seed", [(1, 1, given)]).data()
