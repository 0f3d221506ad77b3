"""Verify a signature of SQIsign 3.0.

Prints `valid` and exits with 0, or prints `invalid` and exits with 1. Any error exits with 2. The
failed check and the cycles go to stderr.
It only verifies, takes all its data to be public, and is unaudited.

examples:
  litesike sqisign verify --pk alice.pk --signature letter.sig --message letter.txt
  litesike sqisign verify --pk alice.pk --signature letter.sig --message - --port auto < letter.txt
  litesike sqisign verify --pk alice.pk --signature letter.sig --message letter.txt --backend model
"""

from __future__ import annotations

import os
import sys
from functools import cache
from typing import BinaryIO

from ...drivers import text
from ...drivers.device import ENGINE
from ...errors import UsageError
from ...toolchain.cache import progress
from .. import options
from ..options import Arguments, option
from .host import MODEL, Signature
from .params import MEANINGS, SETS, ParameterSet, parameter_set, set_of

NAME, FAILURE_STATUS = "sqisign", 2  # since 1 is a verdict
OPTIONS = (
    option("operation", choices=["verify"]),
    *(
        option(
            f"--{field}",
            f"the {meaning}: raw, hex, or `{field} = HEX`; - is stdin",
            metavar="FILE",
            required=True,
        )
        for field, meaning in MEANINGS.items()
    ),
    option("--message", "raw bytes, of any length; - is stdin", metavar="FILE", required=True),
    option("--set", "such as SQIsign-p324_3 (default: the signature's own)"),
    *options.device(MODEL),
)


def chosen_set(args: Arguments) -> ParameterSet | None:
    """--fit names only the engine, which may well take other sets."""
    return None if args.set is None else parameter_set(args.set)


def open_verifier(args: Arguments, params: ParameterSet) -> Signature:
    target = options.target(args, backend=ENGINE) if args.backend == MODEL else options.target(args)
    return Signature(params.name, **vars(target) | {"backend": args.backend})


class _Message:
    """A file that counts what has been read of it."""

    def __init__(self, file: BinaryIO, path: str) -> None:
        self._file, self._path, self._count = file, path, 0
        self._size = os.path.getsize(path) if path != text.STANDARD else 0

    def read(self, size: int) -> bytes:
        with text.reading(self._path):
            piece = self._file.read(size)
        self._count += len(piece)
        return piece

    def so_far(self) -> str:
        return f"({self._count:,}{f' of {self._size:,}' if self._size else ''} bytes of the message)"


def run(args: Arguments) -> int:
    if args.message == text.STANDARD and text.STANDARD in (args.pk, args.signature):
        raise UsageError("the message is raw bytes, so it cannot share stdin with the key or the signature")
    params, values, read = chosen_set(args), {}, cache(text.read_file)
    for field in ("signature", "pk"):
        source = text.source_name(path := getattr(args, field))
        lengths = [one.lengths[field] for one in ([params] if params else SETS)]
        values[field] = text.read_value(read(path, text.LARGEST_KEY_FILE), field, source, lengths)
        params = set_of(field, values[field], params, f"{source}: ")
    assert params

    with text.opened(args.message) as file, open_verifier(args, params) as verifier:
        message = _Message(file, args.message)
        with progress("Verifying" if args.backend != MODEL else "", message.so_far):
            valid = verifier.verify(message, values["signature"], values["pk"])
    if not valid:
        print(f"failed check: {verifier.failed_check}", file=sys.stderr)
    if verifier.duration:
        print(f"{params.name}: {verifier.duration}", file=sys.stderr)
    print("valid" if valid else "invalid")
    return 0 if valid else 1
