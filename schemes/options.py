"""What a command is, and the options that commands share.

A command is a module with a docstring, NAME, OPTIONS and `run(args)`, and perhaps FAILURE_STATUS.
cli/main.py makes its parser.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple

from ..drivers import text
from ..drivers.console import SEED_BYTES
from ..drivers.device import BACKENDS, ENGINE
from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK
from ..soc.boards import BOARDS, DEFAULT_BOARD, board_named
from ..soc.fits import NamedSet, fitted, set_in
from ..soc.limits import bound, fixed
from ..soc.own_firmware import OURS
from .registry import first_scheme, named, schemes
from .scheme import Arguments as Arguments
from .target import Target

EITHER = "either"  # as an action: a flag that also has a --no- form


class Option(NamedTuple):
    name: str
    settings: dict[str, Any]  # as for argparse's add_argument
    of_target: bool = False  # `--help` lists these apart


def option(name: str, help: str | None = None, **settings: Any) -> Option:
    return Option(name, {"help": help, **settings})


def flag(name: str, help: str) -> Option:
    return option(name, help, action="store_true")


def of_target(*options: Option) -> tuple[Option, ...]:
    return tuple(each._replace(of_target=True) for each in options)


FORCE = flag("--force", "go on even if a file or a key is lost by it")
HARDWARE = of_target(
    option(
        "--board",
        f"whose engine: {', '.join(BOARDS)}, or a FILE.py of yours (default: {DEFAULT_BOARD})",
        metavar="BOARD",
    ),
    option(
        "--fit",
        "the fastest engine for a set or a prime such as 2^255-19, or for several with commas between",
        metavar="SET|PRIME",
    ),
    option("--fit-bits", "the fastest engine for any odd modulus of that length", type=int, metavar="N"),
    option("--max-dsps", "the most DSPs that the SoC may take", type=int, metavar="N"),
    option("--max-luts", "the most LUTs, by our estimate", type=int, metavar="N"),
    option("--shape", "parts of the engine's shape, such as lanes=2,rows=3", metavar="NAME=VALUE,..."),
)
(PROTECT,) = of_target(
    option(
        "--protect",
        "mask points and swaps against power analysis (default: on the engine, yes)",
        action=EITHER,
    )
)
CHOICES = (
    *of_target(option("--formulas", "Python functions that replace some of SIKE's formulas", metavar="FILE")),
    PROTECT,
)
ENGINE_CLOCK = of_target(
    option("--engine-clock", "the engine's clock (default: the build's own)", type=float, metavar="MHZ")
)
PORT = of_target(
    option("--port", "a board's serial port, or 'auto', in place of the simulator"),
    option("--timeout", "how long an answer may take", type=float, metavar="SECONDS"),
    FORCE,
)
SEED = (
    option("--seed", "48 public bytes for NIST's deterministic generator, to repeat a test", metavar="HEX"),
    option("--seed-file", "the same from a file or -, for a secret seed", metavar="FILE"),
)


def device(*own_backends: str) -> tuple[Option, ...]:
    """Where a command's firmware runs."""
    backends = ", ".join([*BACKENDS, *own_backends])
    more = of_target(
        option(
            "--backend",
            f"what does the arithmetic: {backends} (default: {ENGINE})",
            metavar="NAME",
            default=ENGINE,
        ),
        option(
            "--technique",
            "a software back end's arithmetic (default: its best for the prime)",
            metavar="NAME",
        ),
        option(
            "--firmware",
            f"a .c file, or a folder of them, to boot in place of ours; `{OURS}` gives a board ours again",
            metavar="PATH",
        ),
    )
    return (*HARDWARE, *more, *ENGINE_CLOCK, *PORT)


TARGET = (*device(), *CHOICES)


def set_option(default: str) -> Option:
    return option(
        "--set", f"the parameter set, such as SIKEp434 or p751, or 2^91*3^57-1 (default: {default})"
    )


def _target(args: Arguments, overriding: dict[str, Any]) -> Target:
    given = {field.name: getattr(args, field.name) for field in fields(Target) if hasattr(args, field.name)}
    return Target(**given | overriding)


_READERS: dict[str, Callable[[Any], object]] = {
    "board": board_named,
    "fit": fitted,
    "fit_bits": partial(fitted, None),
    "max_dsps": partial(bound, "dsps"),
    "max_luts": partial(bound, "luts"),
    "shape": fixed,
    "set": named,
}


def check(args: Arguments) -> None:
    """Refuses whatever is wrong with these options alone, before any file is read."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    try:
        for name in (name for name, value in given.items() if value == ""):
            raise LiteSikeError(f"--{name.replace('_', '-')} is empty")
        for name, find in _READERS.items():
            if name in given:
                find(given[name])
        if {"seed", "seed_file"} <= given.keys():
            raise LiteSikeError("give --seed or --seed-file, not both")
        if (start := _typed_seed(args)) is not None and len(start) != SEED_BYTES:
            raise LiteSikeError(f"seed has {len(start)} bytes, expected {SEED_BYTES}")
        if hasattr(args, "timeout"):  # the command talks to a console
            own = any(given.get("backend") in scheme.backends for scheme in schemes())
            _target(args, {"formulas": STOCK} | ({"backend": ENGINE} if own else {}))
    except LiteSikeError as error:
        raise UsageError(str(error)) from error


def target(args: Arguments, **overriding: Any) -> Target:
    """From whichever of its options the command has."""
    file = getattr(args, "formulas", None)
    formulas = STOCK if file is None else first_scheme().read_formulas(file)
    return _target(args, {"formulas": formulas} | overriding)


def chosen_set(args: Arguments) -> NamedSet | None:
    """The set, of any scheme, that --set names, or failing that --fit."""
    if getattr(args, "set", None) is not None:
        return named(args.set)[1]
    return named(name)[1] if (name := set_in(args.fit)) else None


def seed(args: Arguments) -> bytes | None:
    if (path := getattr(args, "seed_file", None)) is None:
        return _typed_seed(args)
    source = text.source_name(path)
    value = text.read_value(text.read_file(path, text.LARGEST_KEY_FILE), "seed", source, [SEED_BYTES])
    if len(value) != SEED_BYTES:
        raise LiteSikeError(f"{source}: seed has {len(value)} bytes, expected {SEED_BYTES}")
    return value


def _typed_seed(args: Arguments) -> bytes | None:
    given = getattr(args, "seed", None)
    return None if given is None else text.Entry("seed", "--seed", [(1, 1, given)]).data()
