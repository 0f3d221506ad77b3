"""The files and pipes of the commands that take keys."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from ..drivers import text
from ..drivers.text import STANDARD
from ..errors import UsageError
from ..outputs import ORDINARY, PRIVATE, Outputs, is_stream
from . import options
from .lengths import Set
from .options import Arguments, flag, option

_SECRET = ("sk", "ss")
MEANINGS = {
    "pk": "public key",
    "sk": "secret key",
    "ct": "ciphertext",
    "ss": "shared secret",
    "signature": "signature",
}
HEX = flag("--hex", "write hex, not raw bytes")


def options_for(inputs: Sequence[str], outputs: Sequence[str]) -> Iterator[options.Option]:
    for field in inputs:
        description = f"read the {MEANINGS[field]}: raw, hex, or `{field} = HEX` (default: stdin)"
        yield option(f"--{field}", description, metavar="FILE", default=STANDARD)
    for field in outputs:
        description = f"write the {MEANINGS[field]}; - is stdout (default: print `{field} = HEX`)"
        yield option(f"--{field}", description, metavar="FILE")
    yield HEX


def read_or_written(*fields: str) -> Iterator[options.Option]:
    """For a command with several operations."""
    for field in fields:
        description = f"the {MEANINGS[field]}: raw, hex, or `{field} = HEX`; - is stdin or stdout"
        yield option(f"--{field}", description, metavar="FILE")


def contents(args: Arguments, inputs: Sequence[str]) -> Iterator[tuple[str, bytes, str]]:
    """Each input's field, its file's bytes, and that file's name. Two may share stdin."""
    read = cache(text.read_file)
    for field in inputs:
        if (path := getattr(args, field) or STANDARD) == STANDARD and sys.stdin.isatty():
            raise UsageError(f"give the {MEANINGS[field]} with --{field} FILE, or through a pipe")
        yield field, read(path, text.LARGEST_KEY_FILE), text.source_name(path)


def read_values(
    args: Arguments,
    inputs: Sequence[str],
    params: Set | None,
    sets: Sequence[Set],
    set_of: Callable[..., Set],
) -> tuple[Set | None, dict[str, bytes]]:
    """Their values, and their one set. That is `params`, or else what the first value's length tells."""
    values = {}
    for field, data, source in contents(args, inputs):
        lengths = [one.lengths[field] for one in ([params] if params else sets)]
        values[field] = text.read_value(data, field, source, lengths)
        params = set_of(field, values[field], params, f"{source}: ")
    return params, values


def check_outputs(args: Arguments, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Refuses, before any work is done, whatever would lose a file or garble stdout."""
    paths = {field: getattr(args, field) for field in outputs}
    printed = [field for field, path in paths.items() if path in (None, STANDARD)]
    if STANDARD in paths.values() and len(printed) > 1:
        raise UsageError(f"a bare value must have stdout to itself; give --{' or --'.join(printed)} a file")
    taken = {os.path.realpath(getattr(args, field) or STANDARD): field for field in inputs}
    if seed := getattr(args, "seed_file", None):
        taken[os.path.realpath(seed)] = "seed-file"
    for field, path in paths.items():
        if path in (None, STANDARD) or is_stream(path):
            continue
        real = os.path.realpath(path)
        if real in taken:
            raise UsageError(f"--{taken[real]} and --{field} both name {path}")
        taken[real] = field
        Outputs(args.force, precious=True).check(path)


def write_outputs(args: Arguments, values: dict[str, bytes]) -> None:
    with Outputs(args.force, precious=True) as outputs:
        for field, value in values.items():
            path, digits = getattr(args, field), value.hex().upper()
            data = f"{digits}\n".encode() if args.hex or (path == STANDARD and sys.stdout.isatty()) else value
            if path is None:
                data = f"{field} = {digits}\n".encode()
            outputs.write(None if path == STANDARD else path, data, PRIVATE if field in _SECRET else ORDINARY)
