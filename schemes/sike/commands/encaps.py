"""Make a shared secret, and the ciphertext that carries it to a public key's owner.

The shared secret's file is readable by you alone. SIKE is broken: it protects nothing.

examples:
  litesike encaps --pk alice.pk --ct message.ct --ss bob.ss
  litesike encaps --set SIKEp434 < alice.pk
"""

from __future__ import annotations

import argparse

from ... import options
from . import files, open_kem


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_set(parser, "the key's own")
    files.add_arguments(parser, inputs=("pk",), outputs=("ct", "ss"))
    options.add_seed(parser)
    options.add_target(parser)


def run(args: argparse.Namespace) -> int:
    files.check_outputs(args)
    params, given = files.read_inputs(args)
    with open_kem(args, params) as kem:
        ciphertext, shared_secret = kem.encap_secret(given["pk"])
    files.write_outputs(args, {"ct": ciphertext, "ss": shared_secret})
    return 0
