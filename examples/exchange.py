"""The SoC and the software back end agree a key with each other, once in each direction.

python examples/exchange.py          on the simulator
python examples/exchange.py auto     on a board
"""

import sys

from litesike.drivers import KeyEncapsulation

with (
    KeyEncapsulation("SIKEp434", port=sys.argv[1] if sys.argv[1:] else None) as soc,
    KeyEncapsulation("SIKEp434", backend="portable") as software,
):
    for title, sender, owner in (("software -> SoC", software, soc), ("SoC -> software", soc, software)):
        ciphertext, sent = sender.encap_secret(owner.generate_keypair())
        received = owner.decap_secret(ciphertext)
        print(f"{title}: sent {sent.hex()}, received {received.hex()}; the SoC took {soc.cycles:,} cycles")
        assert received == sent
