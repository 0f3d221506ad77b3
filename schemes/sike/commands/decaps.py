"""Recover the shared secret from a ciphertext.

A forged or damaged ciphertext is no error: by design, it gives an unrelated secret.
A secret key that does not match its public part is refused.

examples:
  litesike decaps --sk alice.sk --ct message.ct --ss alice.ss
  litesike decaps --sk alice.sk --ss - --hex < message.ct
"""

from __future__ import annotations

from ... import files, options
from ...options import Arguments
from . import open_kem
from .inputs import read_inputs

# The ciphertext is read first: in a pipeline, the secret key's file exists only once it has come.
INPUTS, OUTPUTS = ("ct", "sk"), ("ss",)
NAME = "decaps"
OPTIONS = (options.set_option("the key's own"), *files.options_for(INPUTS, OUTPUTS), *options.TARGET)


def run(args: Arguments) -> int:
    files.check_outputs(args, INPUTS, OUTPUTS)
    params, given = read_inputs(args, INPUTS)
    with open_kem(args, params, given["sk"]) as kem:
        shared_secret = kem.decap_secret(given["ct"])
    files.write_outputs(args, {"ss": shared_secret})
    return 0
