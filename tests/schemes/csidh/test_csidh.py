"""CSIDH in simulation and in software. A bound of zero on most primes keeps a case short."""

import json
import random
import re
from pathlib import Path

import pytest
from support.csidh_oracle import PRIMES, P, action
from support.soc import audit, holders, register_file, snapshot

from litesike.drivers import CommandError, LiteSikeError, Target
from litesike.schemes.csidh import command, host
from litesike.schemes.csidh.params import CSIDH512

SEED = "5A" * 48
ZEROS = ",".join("0" * len(PRIMES))


def vector(entries):
    return [entries.get(prime, 0) for prime in PRIMES]


def listed(entries):
    return ",".join(map(str, vector(entries)))


def line(exponents, bounds):
    return f"public = {host.encode_key(vector(exponents), vector(bounds)).hex()}\n"


@pytest.fixture(scope="module")
def argv():
    return Target().command(CSIDH512)


@pytest.fixture(scope="module")
def console():
    with Target().connect(CSIDH512) as opened:
        opened.assign("seed", bytes.fromhex(SEED))
        yield opened


@pytest.fixture(scope="module")
def in_software():
    with Target(backend="portable").connect(CSIDH512) as opened:
        yield opened


@pytest.mark.parametrize("backend", ["engine", "portable"])
def test_a_short_exchange_agrees_with_the_oracle(cli, backend):
    """Both directions, dummies, and degrees with and without giant steps and multiples left over."""
    ours = {3: -1, 7: 1, 11: 0, 37: -1, 101: 1, 587: -2}
    bounds = f"--backend {backend} --seed {SEED} --bound {listed(dict.fromkeys(ours, 1) | {587: 2})}"
    theirs = listed({79: 1})
    peer = cli(f"csidh public --backend {backend} --bound {theirs} --sk -", theirs.encode()).out
    assert peer == f"{action(vector({79: 1})):#x}\n"
    Path("ours").write_text(listed(ours))
    shared = cli(f"csidh shared {bounds} --sk ours {peer}")
    assert (shared.status, shared.out) == (0, f"{action(vector(ours | {79: 1})):#x}\n")


@pytest.mark.parametrize("montgomery, order", [(True, "big"), (False, "little"), (True, "little")])
def test_a_curve_as_other_libraries_store_it_is_recognised(in_software, montgomery, order):
    curve = action(vector({3: 1}))
    stored = int((curve * 2 ** (512 * montgomery) % P).to_bytes(64, order).hex(), 16)
    with pytest.raises(LiteSikeError, match=f"it seems to be the curve {curve:#x}") as refusal:
        host.validate(in_software, host.encode_curve(stored))
    assert ("Montgomery" in str(refusal.value), "lowest byte" in str(refusal.value)) == (
        montgomery,
        order == "little",
    )


@pytest.mark.parametrize(
    "given", ["1,-2,3", "[1, \u22122, 3]", "\ufeff1 -2\r\n3\r\n", "{1,\u00a0-2, +3,}", "# mine\nsk = 1;-2\n3"]
)
def test_exponents_read_the_same_however_they_were_printed(given):
    assert command._integers("exponent", given) == [1, -2, 3]


def test_an_ordinary_peer_is_refused(cli):
    outcome = cli(f"csidh shared --sk - {P - 7:#x}", ZEROS.encode())
    assert (outcome.status, outcome.out) == (1, "")
    assert "not supersingular: it has a point whose order does not divide p + 1" in outcome.err


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (f"validate = {(2).to_bytes(64, 'little').hex()}", "singular$"),
        (f"validate = {(P - 2).to_bytes(64, 'little').hex()}", "singular$"),
        (f"validate = {P.to_bytes(64, 'little').hex()}", "not below p"),
        (f"validate = {'FF' * 64}", "not below p"),
        (f"validate = 05{'00' * 63}", "does not divide p \\+ 1"),
        ("validate = 06", "64"),
        (f"public = {'01' * 74}{'00' * 73}FE", "beyond its bound"),
    ],
    ids=["2", "-2", "p", "ones", "ordinary", "short", "exponent"],
)
def test_the_firmware_checks_what_it_is_sent(console, request_, cause):
    with pytest.raises(CommandError, match=cause):
        console.request(request_)


@pytest.mark.parametrize(
    ("command", "key", "status", "message"),
    [
        ("public --sk -", "-1,2", 1, "stdin: CSIDH-512 takes 74 exponents, not 2"),
        ("public --sk -", f"{ZEROS},x", 1, "exponent 75 is not a small integer"),
        ("public --sk -", f"1,,{ZEROS[2:]}", 1, "exponent 2 is not a small integer: it is empty"),
        ("public --sk -", f"\x96{listed({3: 1})}", 1, "exponent 1 is not a small integer"),
        ("public --sk -", listed({5: -6}), 1, "prime 5 is beyond the bound of 5"),
        ("public --sk - --bound 1", listed({7: 2}), 1, "prime 7 is beyond the bound of 1"),
        ("public --sk - --bound 1,2", ZEROS, 1, "give one bound or 74"),
        ("shared --sk -", ZEROS, 2, "shared takes --sk FILE PEER"),
        (f"public -- {ZEROS}", "", 2, "other users can read a command line"),
        (f"shared -- {ZEROS} 0x0", "", 2, "other users can read a command line"),
        (f"keygen --sk new --seed {SEED}", "", 2, "takes no seed"),
        ("validate 6", "", 1, "a curve is 0x and hex digits"),
        (f"validate {P:#x}", "", 1, "not in the range 0 to p - 1"),
    ],
    ids=range(13),
)
def test_bad_input_is_refused_before_anything_is_built(cli, monkeypatch, command, key, status, message):
    monkeypatch.delattr(Target, "connect")
    outcome = cli(f"csidh {command}", key.encode("latin-1"))
    assert (outcome.status, outcome.out) == (status, "") and message in outcome.err


def test_keygen_writes_a_private_key_within_the_bound_and_never_over_another(cli):
    assert cli("csidh keygen --sk sk").status == 0
    first = Path("sk").read_text()
    assert Path("sk").stat().st_mode & 0o777 == 0o600
    assert command._read_key("sk", None) == host.encode_key(list(map(int, first.split(","))), [5])
    assert "sk exists; give --force" in cli("csidh keygen --sk sk").err and Path("sk").read_text() == first
    assert cli("csidh keygen --sk sk --force").status == 0 and Path("sk").read_text() != first
    assert set(cli("csidh keygen --sk - --bound 1").out.strip().split(",")) == {"-1", "0", "1"}


def traces(argv, keys, bounds):
    """For each key, the points that missed, and digests of every instruction and address."""
    script = f"echo off\nseed = {SEED}\n" + "".join(line(key, bounds) for key in keys)
    output, spans, _ = audit(argv, script)
    misses = map(int, re.findall(rb"misses = (\d+)", output))
    return [(n, {k: v for k, v in s.items() if k != "span"}) for n, s in zip(misses, spans, strict=True)]


def test_keys_whose_points_do_not_miss_run_alike(argv):
    first, second = traces(argv, [{}, {359: 1, 367: -1}], {359: 1, 367: 1})
    assert first == second and first[0] == 0


@pytest.mark.slow
def test_misses_alone_change_the_trace_and_are_as_common_for_any_key(argv):
    """With one prime and one isogeny, the misses before each hit have mean 1/2 and variance 3/4."""
    runs = 40
    found = traces(argv, [{3: e} for e in (-1, 0, 1) for _ in range(runs)], {3: 1})
    by_misses = dict(found)
    assert len(by_misses) > 2 and all(trace == by_misses[misses] for misses, trace in found)
    for start in range(0, len(found), runs):
        mean = sum(misses for misses, _ in found[start : start + runs]) / runs
        assert abs(mean - 1 / 2) < 3 * (3 / 4 / runs) ** 0.5


def test_no_key_or_curve_is_left_in_memory(argv):
    key = dict(zip(PRIMES[20:26], (1, -1, -1, 1, -1, 1), strict=True))
    script = "echo off\n" + line(key, dict.fromkeys(key, 1)) + "#" * 5000 + "\nwipe\n"
    output, memories = snapshot(argv, script, "--noise", "host")
    curve = action(vector(key)).to_bytes(64, "little")
    assert curve.hex().upper().encode() in output
    assert holders(memories, curve) | holders(memories, bytes(e % 256 for e in key.values())) == set()
    assert not any(register_file(memories))  # whose values are in Montgomery's form, which no search finds


@pytest.mark.slow
def test_a_whole_key_agrees_with_the_oracle_in_software(in_software):
    exponents = random.Random(1).choices((-1, 0, 1), k=len(PRIMES))
    key = host.encode_key(exponents, [1])
    assert host.act(in_software, key, host.encode_curve(6)).curve == action(exponents, 6)


@pytest.mark.slow
@pytest.mark.parametrize(("board", "bound"), [("arty-a7-100", 5), ("arty-a7-35", 1)])
def test_a_whole_key_agrees_with_the_oracle(board, bound):
    rng = random.Random(1)
    exponents = [rng.choice((-1, 1)) * rng.randint(1, bound) for _ in PRIMES]
    with Target(board).connect(CSIDH512) as console:
        outcome = host.act(console, host.encode_key(exponents, [bound]), host.encode_curve(6))
    assert outcome.curve == action(exponents, 6)


@pytest.mark.slow
def test_the_largest_exponent(console):
    exponents = vector({13: -host.MAX_BOUND})
    key = host.encode_key(exponents, list(map(abs, exponents)))
    assert host.act(console, key).curve == action(exponents)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["engine", "portable"])
def test_bench_times_an_action(cli, backend):
    part = "--part kem" * (backend != "engine")
    (result,) = json.loads(cli(f"bench --set CSIDH-512 --backend {backend} {part} --json").out)
    assert 0 < result["validation"] < result["least"] <= result["action"] <= result["most"]
