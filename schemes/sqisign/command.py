"""Make keys of SQIsign 3.0, sign with them, and verify.

  keygen   writes --pk and --sk. The secret key's file is readable by you alone.
  sign     reads --sk and --message, and writes --signature.
  verify   reads --pk, --signature and --message. It prints `valid` and exits with 0, or prints
           `invalid` and exits with 1.

Any error exits with 2. The cycles, and any failed check, go to stderr.
It is unaudited, and the time of keygen and sign depends on secrets.

examples:
  litesike sqisign keygen --set SQIsign-p324_3 --pk alice.pk --sk alice.sk
  litesike sqisign sign --sk alice.sk --message letter.txt --signature letter.sig
  litesike sqisign verify --pk alice.pk --signature letter.sig --message letter.txt
  litesike sqisign verify --pk alice.pk --signature letter.sig --message - --port auto < letter.txt
  litesike sqisign sign --sk alice.sk --message letter.txt --backend portable
"""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack
from typing import BinaryIO

from ...drivers import text
from ...errors import UsageError
from ...soc.fits import set_in
from ...toolchain.cache import progress
from .. import files, options
from ..options import Arguments, option
from ..party import MODEL, arguments
from .host import Signature
from .params import MEANINGS, SETS, ParameterSet, parameter_set, set_of

NAME, FAILURE_STATUS = "sqisign", 2  # since 1 is a verdict
# What each operation reads beside the message, and what it writes.
_FILES = {
    "keygen": ((), ("pk", "sk")),
    "sign": (("sk",), ("signature",)),
    "verify": (("signature", "pk"), ()),
}
OPTIONS = (
    option("operation", choices=_FILES),
    *files.read_or_written(*MEANINGS),
    option("--message", "raw bytes, of any length; - is stdin", metavar="FILE"),
    option("--set", f"the parameter set (default: that of the files, or else {SETS[0].name})"),
    files.HEX,
    *options.SEED,
    *options.device(MODEL),
)


def chosen_set(args: Arguments) -> ParameterSet | None:
    """--fit names only the engine, which may well take other sets."""
    return None if args.set is None else parameter_set(args.set)


def open_signature(args: Arguments, params: ParameterSet, secret_key: bytes | None = None) -> Signature:
    return Signature(params.name, secret_key, **arguments(args))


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


def _check(args: Arguments) -> None:
    operation, (inputs, outputs) = args.operation, _FILES[args.operation]
    read = [*inputs, *["message"] * bool(inputs)]
    taken = {*read, *outputs, *["hex", "seed", "seed_file"] * bool(outputs)}
    for name in (*MEANINGS, "message", "hex", "seed", "seed_file"):
        if getattr(args, name) and name not in taken:
            raise UsageError(f"{operation} takes no --{name.replace('_', '-')}")
        if name in read and not getattr(args, name):
            raise UsageError(f"{operation} needs --{name} FILE")
    if args.message == text.STANDARD and text.STANDARD in (
        args.seed_file,
        *(getattr(args, f) for f in inputs),
    ):
        raise UsageError(
            "the message is raw bytes, so it cannot share stdin with a key, a seed or the signature"
        )
    files.check_outputs(args, read, outputs)


def _read(args: Arguments) -> tuple[ParameterSet, dict[str, bytes]]:
    params, values = files.read_values(args, _FILES[args.operation][0], chosen_set(args), SETS, set_of)
    fitted = (each for each in SETS if each.name == set_in(args.fit))
    return params or next(fitted, SETS[0]), values


def run(args: Arguments) -> int:
    _check(args)
    (params, values), valid = _read(args), True
    doing = {"keygen": "Making a key", "sign": "Signing", "verify": "Verifying"}[args.operation] * (
        args.backend != MODEL
    )
    with ExitStack() as stack:
        file = stack.enter_context(text.opened(args.message)) if args.message else None
        with progress("Checking the key" * bool(doing and "sk" in values)):
            party = stack.enter_context(open_signature(args, params, values.get("sk")))
        message = _Message(file, args.message) if file else None
        with progress(doing, message.so_far) if message else progress(doing):
            if not message:
                made = {"pk": party.generate_keypair(), "sk": party.export_secret_key()}
            elif "sk" in values:
                made = {"signature": party.sign(message)}
            else:
                made, valid = {}, party.verify(message, values["signature"], values["pk"])
    files.write_outputs(args, made)
    if not valid:
        print(f"failed check: {party.failed_check}", file=sys.stderr)
    if party.duration:
        print(f"{params.name}: {party.duration}", file=sys.stderr)
    if not made:
        print("valid" if valid else "invalid")
    return 0 if valid else 1
