"""What the simulated memories hold after an operation, a `wipe` and a reset.

Searching finds only the forms that one thinks of. So two runs with different secrets must also leave
identical memories, which rules out Montgomery forms and every intermediate value too.
"""

import random

import pytest
from support.soc import (
    HUNG,
    audit,
    differing,
    holders,
    keccak_is_clear,
    register_file,
    snapshot,
    software_of,
    symbols,
)

from litesike.schemes.sike import model
from litesike.schemes.sike.params import parameter_set
from litesike.soc.firmware import build_firmware

P434 = parameter_set("p434")
MID_OPERATION = 520_000  # cycles: after the walks are recorded, and before a decapsulation ends


class Secrets:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.seed, self.s, self.m = rng.randbytes(48), rng.randbytes(16), rng.randbytes(16)
        pk, sk = model.keygen(P434, self.s, rng.randbytes(P434.scalar3_bytes))
        ct, self.ss = model.encaps(P434, pk, self.m)
        self.key = sk[: -len(pk)]
        self.script = f"echo off\nseed = {self.seed.hex()}\nsk = {sk.hex()}\nct = {ct.hex()}\n"

    def found_in(self, memories):
        return {name for name in ("seed", "key", "m", "ss") if holders(memories, getattr(self, name))}


@pytest.fixture(scope="module")
def pair():
    return Secrets(1), Secrets(2)


def place_of(name, build):
    return symbols(build_firmware(build, software_of(build)))[name]


@pytest.fixture(scope="module")
def key_store(build):
    """Where the console keeps pk, sk and ct."""
    return place_of("stored", build)


@pytest.fixture(scope="module")
def entropy_pool(build):
    """The masks' entropy. The tests that run without any show that no secret gets into it."""
    return place_of("protect_pool", build)


def test_the_search_finds_what_an_unfinished_operation_holds(sim_argv, pair):
    first, second = (
        snapshot(sim_argv, secrets.script + "decaps\n", "--hang", MID_OPERATION, status=HUNG)[1]
        for secrets in pair
    )
    assert "key" in pair[0].found_in(first)
    assert any(register_file(first))
    assert any(name.startswith("slots") for name in differing(first, second))


@pytest.mark.parametrize("lines", ["keygen\n", "{pk}\nencaps\n"], ids=["keygen", "encaps"])
def test_an_operation_leaves_nothing_but_the_stored_values(sim_argv, key_store, entropy_pool, lines):
    pk, _ = model.keygen(P434, bytes(16), b"\x55" * P434.scalar3_bytes)
    script = "echo off\n" + lines.format(pk=f"pk = {pk.hex()}")
    first, second = (snapshot(sim_argv, script, "--noise", "host")[1] for _ in range(2))
    assert differing(first, second, entropy_pool)
    assert differing(first, second, {*key_store, *entropy_pool}) == set()
    assert keccak_is_clear(first) and not any(register_file(first))


def test_decapsulation_leaves_nothing_but_the_stored_values(sim_argv, key_store, pair):
    (output, first), (_, second) = (snapshot(sim_argv, s.script + "seed random\ndecaps\n") for s in pair)
    assert pair[0].ss.hex().upper().encode() in output
    assert pair[0].found_in(first) == {"key"}
    assert differing(first, second, key_store) == set()
    assert keccak_is_clear(first) and not any(register_file(first))


def test_wipe_leaves_nothing(sim_argv, pair):
    first, second = (snapshot(sim_argv, secrets.script + "encaps\nshow sk\nwipe\n")[1] for secrets in pair)
    assert pair[0].found_in(first) == set()
    assert differing(first, second) == set()


def test_a_reset_in_mid_operation_leaves_nothing(sim_argv, pair):
    reset_at = audit(sim_argv, pair[0].script)[2]["cycles"] + MID_OPERATION
    (output, first), (_, second) = (
        snapshot(sim_argv, secrets.script + "decaps\n" + secrets.script, "--reset-at", reset_at)
        for secrets in pair
    )
    assert output.count(b"# LiteSIKE") == 2 and output.count(b"ok\r\n") == 4 and b"ss =" not in output
    assert pair[0].found_in(first) == set()
    assert differing(first, second) == set()
    assert keccak_is_clear(first) and not any(register_file(first))
