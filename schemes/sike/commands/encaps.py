"""Make a shared secret, and the ciphertext that carries it to a public key's owner.

The shared secret's file is readable by you alone. SIKE is broken: it protects nothing.

examples:
  litesike encaps --pk alice.pk --ct message.ct --ss bob.ss
  litesike encaps --set SIKEp434 < alice.pk
"""

from __future__ import annotations

from ... import files, options
from ...options import Arguments
from . import open_kem
from .inputs import read_inputs

INPUTS, OUTPUTS = ("pk",), ("ct", "ss")
NAME = "encaps"
OPTIONS = (
    options.set_option("the key's own"),
    *files.options_for(INPUTS, OUTPUTS),
    *options.SEED,
    *options.TARGET,
)


def run(args: Arguments) -> int:
    files.check_outputs(args, INPUTS, OUTPUTS)
    params, given = read_inputs(args, INPUTS)
    with open_kem(args, params) as kem:
        ciphertext, shared_secret = kem.encap_secret(given["pk"])
    files.write_outputs(args, {"ct": ciphertext, "ss": shared_secret})
    return 0
