"""crypto_kem_keypair, crypto_kem_enc and crypto_kem_dec, on the SoC."""

import struct
import subprocess
from pathlib import Path

from support import nist

from litesike.sim import simulator


def test_nists_interface_gives_the_known_answer_and_refuses_damaged_keys(build):
    argv = simulator(build, program=[Path(__file__).parents[1] / "programs/nist_api.c"])
    output = subprocess.check_output(argv, input=struct.pack("<I", 1) + nist.seed(0))
    pk, sk, ct, ss = nist.record(build.sets[1]).results.values()
    assert output == bytes(12) + pk + sk + ct + ss + ss + struct.pack("<2i", -1, -1)
