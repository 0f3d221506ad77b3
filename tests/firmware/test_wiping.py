"""What the simulated memories hold after an operation, a `wipe` and a reset.

Searching finds only the forms that one thinks of. So two runs with different secrets must also leave
identical memories, which rules out Montgomery forms and every intermediate value too.
"""

import random

import pytest
from support.cases import slow
from support.soc import (
    HUNG,
    SIKE,
    SMALL_SET,
    argv_for,
    audit,
    differing,
    holders,
    image_of,
    keccak_is_clear,
    register_file,
    snapshot,
    symbols,
)

from litesike.schemes.sike import model
from litesike.schemes.sike.params import parameter_set

P434 = parameter_set("p434")
MID_OPERATION = 520_000  # cycles: after SIKEp434's walks are recorded, and before a decapsulation ends
each_set = pytest.mark.parametrize("params", [SMALL_SET, slow(P434)], ids=["small", "p434"])


class Secrets:
    def __init__(self, params, seed):
        rng = random.Random(seed)
        self.seed, self.s, self.m = rng.randbytes(48), rng.randbytes(16), rng.randbytes(16)
        pk, sk = model.keygen(params, self.s, rng.randbytes(params.scalar3_bytes))
        ct, self.ss = model.encaps(params, pk, self.m)
        self.key = sk[: -len(pk)]
        self.script = f"echo off\nseed = {self.seed.hex()}\nsk = {sk.hex()}\nct = {ct.hex()}\n"

    def found_in(self, memories):
        return {name for name in ("seed", "key", "m", "ss") if holders(memories, getattr(self, name))}


def pair_of(params):
    return Secrets(params, 1), Secrets(params, 2)


def places(params, build):
    """Where the console keeps pk, sk and ct; and the masks' entropy.

    The tests that run without any entropy show that no secret gets into that.
    """
    found = symbols(image_of(build, SIKE.firmware(params, build)))
    return found["stored"], found["protect_pool"]


def test_the_search_finds_what_an_unfinished_operation_holds(sim_argv):
    pair = pair_of(P434)
    first, second = (
        snapshot(sim_argv, secrets.script + "decaps\n", "--hang", MID_OPERATION, status=HUNG)[1]
        for secrets in pair
    )
    assert "key" in pair[0].found_in(first)
    assert any(register_file(first))
    assert any(name.startswith("slots") for name in differing(first, second))


@each_set
@pytest.mark.parametrize("lines", ["keygen\n", "{pk}\nencaps\n"], ids=["keygen", "encaps"])
def test_an_operation_leaves_nothing_but_the_stored_values(build, params, lines):
    key_store, entropy_pool = places(params, build)
    pk, _ = model.keygen(params, bytes(16), b"\x55" * params.scalar3_bytes)
    script = "echo off\n" + lines.format(pk=f"pk = {pk.hex()}")
    first, second = (snapshot(argv_for(params, build), script, "--noise", "host")[1] for _ in range(2))
    assert differing(first, second, entropy_pool)
    assert differing(first, second, {*key_store, *entropy_pool}) == set()
    assert keccak_is_clear(first) and not any(register_file(first))


def test_decapsulation_leaves_nothing_but_the_stored_values(build, sim_argv):
    pair = pair_of(P434)
    (output, first), (_, second) = (snapshot(sim_argv, s.script + "seed random\ndecaps\n") for s in pair)
    assert pair[0].ss.hex().upper().encode() in output
    assert pair[0].found_in(first) == {"key"}
    assert differing(first, second, places(P434, build)[0]) == set()
    assert keccak_is_clear(first) and not any(register_file(first))


@each_set
def test_wipe_leaves_nothing(build, params):
    argv, pair = argv_for(params, build), pair_of(params)
    first, second = (snapshot(argv, secrets.script + "encaps\nshow sk\nwipe\n")[1] for secrets in pair)
    assert pair[0].found_in(first) == set()
    assert differing(first, second) == set()


@each_set
def test_a_reset_in_mid_operation_leaves_nothing(build, params):
    """In the second decapsulation, which has no walks to record first."""
    argv, pair = argv_for(params, build), pair_of(params)
    _, (operation,), whole = audit(argv, pair[0].script + "decaps\n")
    reset_at = whole["cycles"] + operation["cycles"] // 2
    (output, first), (_, second) = (
        snapshot(argv, secrets.script + 2 * "decaps\n" + secrets.script, "--reset-at", reset_at)
        for secrets in pair
    )
    assert [output.count(text) for text in (b"# LiteSIKE", b"ok\r\n", b"ss =")] == [2, 5, 1]
    assert pair[0].found_in(first) == set()
    assert differing(first, second) == set()
    assert keccak_is_clear(first) and not any(register_file(first))
