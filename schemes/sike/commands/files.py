"""The files and pipes of keygen, encaps and decaps."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence

from ....drivers import text
from ....drivers.text import STANDARD, read_file, source_name
from ....errors import LiteSikeError, UsageError
from ....outputs import ORDINARY, PRIVATE, Outputs, is_stream
from ... import options
from ...options import Arguments, flag, option
from .. import fields, validity
from ..params import ALL_SETS, ParameterSet
from . import chosen_set

_SECRET = ("sk", "ss")
_MEANING = {"pk": "public key", "sk": "secret key", "ct": "ciphertext", "ss": "shared secret"}


def options_for(inputs: Sequence[str], outputs: Sequence[str]) -> Iterator[options.Option]:
    for field in inputs:
        description = f"read the {_MEANING[field]}: raw, hex, or `{field} = HEX` (default: stdin)"
        yield option(f"--{field}", description, metavar="FILE", default=STANDARD)
    for field in outputs:
        description = f"write the {_MEANING[field]}; - is stdout (default: print `{field} = HEX`)"
        yield option(f"--{field}", description, metavar="FILE")
    yield flag("--hex", "write hex, not raw bytes")


def _read_value(data: bytes, field: str, source: str, params: ParameterSet | None) -> bytes:
    """A value that has a misfit's length is returned too, so that its refusal can name the cause."""
    lengths = [fields.length(one, field) for one in ([params] if params else ALL_SETS.values())]
    try:
        return text.read_value(data, field, source, lengths)
    except LiteSikeError:
        misfits = fields.misfits(field, params)
        with contextlib.suppress(LiteSikeError):
            if len(value := text.read_value(data, field, source, misfits)) in misfits:
                return value
        if len(data) in misfits and not data.isascii():  # too short to be told from text
            return data
        raise


def read_inputs(args: Arguments, inputs: Sequence[str]) -> tuple[ParameterSet, dict[str, bytes]]:
    """The command's inputs, and their set: the chosen one, or the one that the lengths and the key show."""
    chosen = chosen_set(args)
    params, contents, values = chosen, {}, {}
    for field in inputs:
        path = getattr(args, field)
        source = source_name(path)
        if path == STANDARD and sys.stdin.isatty():
            raise UsageError(f"give the {_MEANING[field]} with --{field} FILE, or through a pipe")
        if path not in contents:
            contents[path] = read_file(path, text.LARGEST_KEY_FILE)
        value = _read_value(contents[path], field, source, params)
        params = params or fields.set_for(field, value, f"{source}: ")
        values[field] = fields.checked(params, field, value, f"{source}: ")
        if field != "ct":
            params = chosen or validity.set_of(params, validity.public_part(params, field, value)) or params
            validity.check(params, field, value, f"{source}: ")
    assert params
    return params, values


def check_outputs(args: Arguments, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Refuses, before any work is done, whatever would lose a file or garble stdout."""
    paths = {field: getattr(args, field) for field in outputs}
    printed = [field for field, path in paths.items() if path in (None, STANDARD)]
    if STANDARD in paths.values() and len(printed) > 1:
        raise UsageError(f"a bare value must have stdout to itself; give --{' or --'.join(printed)} a file")
    taken = {os.path.realpath(getattr(args, field)): field for field in inputs}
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
