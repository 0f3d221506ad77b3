"""Make a key pair.

The secret key's file is readable by you alone. SIKE is broken: these keys protect nothing.

examples:
  litesike keygen --set SIKEp434 --pk alice.pk --sk alice.sk
  litesike keygen --set p751 --hex --pk alice.pk --sk alice.sk --port auto
  litesike keygen --sk alice.sk | litesike encaps --ss bob.ss | litesike decaps --sk alice.sk
"""

from __future__ import annotations

from ... import files, options
from ...options import Arguments
from . import DEFAULT_SET, chosen_set, open_kem

OUTPUTS = ("pk", "sk")
NAME = "keygen"
OPTIONS = (
    options.set_option(DEFAULT_SET.name),
    *files.options_for((), OUTPUTS),
    *options.SEED,
    *options.TARGET,
)


def run(args: Arguments) -> int:
    files.check_outputs(args, (), OUTPUTS)
    with open_kem(args, chosen_set(args) or DEFAULT_SET) as kem:
        public_key = kem.generate_keypair()
        secret_key = kem.export_secret_key()
    files.write_outputs(args, {"pk": public_key, "sk": secret_key})
    return 0
