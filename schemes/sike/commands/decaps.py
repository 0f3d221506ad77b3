"""Recover the shared secret from a ciphertext.

A forged or damaged ciphertext is no error: by design, it gives an unrelated secret.
A secret key that does not match its public part is refused.

examples:
  litesike decaps --sk alice.sk --ct message.ct --ss alice.ss
  litesike decaps --sk alice.sk --ss - --hex < message.ct
"""

from __future__ import annotations

import argparse

from ... import options
from . import files, open_kem


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_set(parser, "the key's own")
    # The ciphertext is read first: in a pipeline, the secret key's file exists only once it has come.
    files.add_arguments(parser, inputs=("ct", "sk"), outputs=("ss",))
    options.add_target(parser)


def run(args: argparse.Namespace) -> int:
    files.check_outputs(args)
    params, given = files.read_inputs(args)
    with open_kem(args, params, given["sk"]) as kem:
        shared_secret = kem.decap_secret(given["ct"])
    files.write_outputs(args, {"ss": shared_secret})
    return 0
