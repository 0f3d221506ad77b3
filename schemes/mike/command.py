"""Agree a secret by MIKE, the key exchange that follows SIKE.

  keygen   writes --pk and --sk. The secret key's file is readable by you alone.
  shared   reads your --sk and the other party's --pk, which it validates, and prints `ss = HEX`.

The cycles go to stderr. MIKE is months old, this code is unaudited, and no security is claimed for either.

examples:
  litesike mike keygen --set MIKE-p308 --pk alice.pk --sk alice.sk
  litesike mike keygen --set MIKE-p308 --pk bob.pk --sk bob.sk
  litesike mike shared --sk alice.sk --pk bob.pk
  litesike mike shared --sk bob.sk --pk alice.pk --backend portable
"""

from __future__ import annotations

import sys

from ...errors import UsageError
from ...soc.fits import set_in
from ...toolchain.cache import progress
from .. import files, options
from ..options import Arguments, option
from ..party import MODEL, arguments
from .host import KeyExchange
from .params import MEANINGS, SETS, parameter_set, set_of

NAME = "mike"
_FILES = {"keygen": ((), ("pk", "sk")), "shared": (("sk", "pk"), ("ss",))}  # read, and written
OPTIONS = (
    option("operation", choices=_FILES),
    *files.read_or_written(*MEANINGS),
    option("--ss", "write the shared secret; - is stdout (default: print `ss = HEX`)", metavar="FILE"),
    option("--set", f"the parameter set (default: that of the files, or else {SETS[0].name})"),
    files.HEX,
    *options.SEED,
    *options.device(MODEL),
    options.PROTECT,
)


def run(args: Arguments) -> int:
    inputs, outputs = _FILES[args.operation]
    for name in ("seed", "seed_file") if inputs else ("ss",):
        if getattr(args, name):
            raise UsageError(f"{args.operation} takes no --{name.replace('_', '-')}")
    files.check_outputs(args, inputs, outputs)
    params, given = files.read_values(
        args, inputs, None if args.set is None else parameter_set(args.set), SETS, set_of
    )
    params = params or next((each for each in SETS if each.name == set_in(args.fit)), SETS[0])
    doing = ("Finding the secret" if inputs else "Making a key") * (args.backend != MODEL)
    with KeyExchange(params.name, given.get("sk"), **arguments(args)) as party, progress(doing):
        if inputs:
            made = {"ss": party.shared_secret(given["pk"])}
        else:
            made = {"pk": party.generate_keypair(), "sk": party.export_secret_key()}
    files.write_outputs(args, made)
    if party.duration:
        print(f"{params.name}: {party.duration}", file=sys.stderr)
    return 0
