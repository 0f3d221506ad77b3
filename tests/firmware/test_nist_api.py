"""crypto_kem_keypair, crypto_kem_enc and crypto_kem_dec, from a user's firmware."""

import struct

import pytest
from support import nist
from support.cases import slow
from support.soc import PROGRAMS, run

from litesike.drivers import Target
from litesike.schemes.sike.params import SETS


@pytest.mark.parametrize("backend", ["portable", slow("engine")])
def test_nists_interface_gives_the_known_answer_and_refuses_damaged_keys(backend):
    argv = Target(backend=backend, firmware=PROGRAMS / "nist_api.c").command()
    output = run(argv, struct.pack("<I", 1) + nist.seed(0)).stdout
    pk, sk, ct, ss = nist.record(SETS["SIKEp503"]).results.values()
    assert output == bytes(12) + pk + sk + ct + ss + ss + struct.pack("<2i", -1, -1)
