"""MIKE: the authors' vectors, the validation, and what keeps a secret."""

import hashlib
import json
import random
import re
import stat
import subprocess
from pathlib import Path

import pytest
from support.cases import slow
from support.soc import (
    audit,
    differences,
    differing,
    holders,
    keccak_is_clear,
    on_pty,
    register_file,
    snapshot,
)

from litesike.bench import figures
from litesike.bench.figures import mike as recorded
from litesike.drivers import CommandError, KeyExchange, LiteSikeError, Target
from litesike.schemes import strategies
from litesike.schemes.mike import params as causes
from litesike.schemes.mike.model import Model
from litesike.schemes.mike.params import SETS
from litesike.toolchain import tools

SMALL = SETS[0]
SIZE, MODEL = SMALL.element_bytes, Model(SMALL)
ALICE, BOB = (SMALL.clamped(random.Random(number).randbytes(29)) for number in (1, 2))
PEER = MODEL.public_key(BOB)
named = {"ids": lambda value: getattr(value, "short_name", value)}

# Of Alice's pk and sk, Bob's, and their secret, in the authors' vectors (tensor-MIKE/mike_py, at 2152a84).
VECTORS = {
    "p308": "d7df50052919e1b5",
    "p474": "159766e7fb8998b5",
    "p628": "09e6856305cecf7d",
    "p374": "e0d68190de63d132",
    "p566": "09619a02f7eb4164",
    "p758": "0d5ccd03299288c2",
}


@pytest.mark.parametrize(
    ("params", "target"),
    [
        (SMALL, "model"),
        (SMALL, "portable"),
        *(slow(params, backend) for params in SETS[1:] for backend in ("model", "portable")),
        *(slow(params, "engine") for params in SETS),
        *(slow(SMALL, other) for other in ("arty-a7-35", "ulx3s-85", "aarch64", "cortex-m4")),
    ],
    **named,
)
def test_the_authors_vector(params, target):
    options = {"board" if target in recorded.MEASURED else "backend": target}
    options |= {"fit": params.name} if (params, target) == (SETS[-1], "engine") else {}
    with (
        KeyExchange(params.name, seed=bytes(48), **options) as alice,
        KeyExchange(params.name, seed=b"\1" * 48, **options) as bob,
    ):
        first, second = alice.generate_keypair(), bob.generate_keypair()
        assert (secret := alice.shared_secret(second)) == bob.shared_secret(first)
        made = first + alice.export_secret_key() + second + bob.export_secret_key() + secret
    assert hashlib.sha256(made).hexdigest()[:16] == VECTORS[params.short_name]


@pytest.fixture(scope="module")
def console():
    with Target(backend="portable").connect(SMALL) as opened:
        yield opened


def shared(console, sk, pk):
    console.assign("sk", sk)
    console.assign("pk", pk)
    return console.request("shared").data("ss", 32)


def test_every_key_agrees_the_least_and_the_greatest_too(console):
    """Their low bits decide which sums of points would be doublings."""
    for number in (*range(3, 128, 8), 2**SMALL.steps - 5, 2 ** (SMALL.steps - 1) + 3):
        sk = number.to_bytes(29, "little")
        console.assign("sk", sk)
        pk = console.request("show pk").data("pk", 2 * SIZE)
        assert shared(console, sk, PEER) == shared(console, BOB, pk), number


def key(re, im):
    return re.to_bytes(SIZE, "little") + im.to_bytes(SIZE, "little")


RE, IM = (int.from_bytes(part, "little") for part in (PEER[:SIZE], PEER[SIZE:]))
INVALID = {
    "unreduced": (key(RE + SMALL.p, IM), causes.RANGE),
    "p as its imaginary part": (key(RE, SMALL.p), causes.RANGE),
    "zero": (key(0, 0), causes.REAL),
    "singular": (key(2, 0), causes.REAL),
    "ordinary": (key(RE ^ 1, IM), causes.ORDINARY),
    "imaginary": (key(0, 2), causes.ORDINARY),
    "conjugate": (key(RE, SMALL.p - IM), causes.NOT_GREATEST),
    "negative conjugate": (key(min(RE, SMALL.p - RE), IM), causes.NOT_GREATEST),
}


@pytest.mark.parametrize(("pk", "cause"), INVALID.values(), ids=INVALID)
def test_the_model_and_the_c_refuse_a_key_for_the_same_cause(console, pk, cause):
    with pytest.raises(LiteSikeError, match=cause):
        MODEL.shared(ALICE, pk)
    with pytest.raises(CommandError, match=cause):
        shared(console, ALICE, pk)


@pytest.mark.parametrize(
    ("line", "cause", "lost"),
    [
        ("pk = 00", "expected 80", "no pk"),
        (f"sk = {'00' * 29}", "3 modulo 8", "no sk"),
        ("sk = 03", "expected 29", "no sk"),
    ],
    ids=range(3),
)
def test_a_bad_line_leaves_no_older_value_in_force(console, line, cause, lost):
    shared(console, ALICE, PEER)
    for request, error in ((line, cause), ("shared", lost)):
        with pytest.raises(CommandError, match=error):
            console.request(request)


@pytest.mark.parametrize(("steps", "room", "first_room"), [(2, 2, 2), (30, 3, 2), (40, 12, 12), (60, 5, 3)])
def test_a_bounded_strategy_keeps_to_its_room_and_reaches_each_step(steps, room, first_room):
    costs = strategies.Costs(5, 4, 3, 2, 30)
    found, stack = strategies.bounded(steps, costs, room, first_room), [steps]
    assert strategies.depth(found) <= room and len(found[0]) < first_room
    for descents in found:
        for count in descents:
            stack.append(stack[-1] - count)
        assert stack.pop() == 1
        stack = [order - 1 for order in stack]
    assert not stack and (room < 12 or found == strategies.optimal(steps, costs))


def session(sk):
    return f"sk = {sk.hex()}\nshow pk\npk = {PEER.hex()}\nshared\n"


def test_the_soc_runs_alike_for_all_secrets_and_in_the_recorded_cycles():
    keys = ALICE, SMALL.clamped(b"\xff" * 29)
    runs = [audit(Target().command(SMALL), session(sk)) for sk in keys]
    for sk, (output, _, _) in zip(keys, runs, strict=True):
        assert MODEL.shared(
            BOB, bytes.fromhex(re.search(rb"pk = (\w+)", output)[1].decode())
        ) == MODEL.shared(sk, PEER)
        assert MODEL.shared(sk, PEER).hex().upper().encode() in output
    first, second = ([*spans, whole] for _, spans, whole in runs)
    assert [differences(pair) for pair in zip(first, second, strict=True)] == 3 * [set()]
    wanted = figures.load()["mike"]["arty-a7-100"][SMALL.name]["shared"]
    assert first[1]["cycles"] == pytest.approx(wanted, rel=0.02)  # the search for a basis depends on the peer


@pytest.mark.slow
def test_a_secret_and_a_wipe_leave_nothing():
    argv = Target().command(SMALL)
    (_, first), (_, second) = (snapshot(argv, session(sk) + "wipe\n") for sk in (ALICE, BOB))
    assert holders(first, ALICE) == differing(first, second) == set()
    assert keccak_is_clear(first) and not any(register_file(first))


def test_the_recorded_times_meet_their_targets():
    found = figures.load()["mike"]["arty-a7-100"]
    assert all(
        found[params.name]["shared_ms"] < most for params, most in zip(SETS, (11, 22, 35), strict=False)
    )


def test_the_commands_agree_a_secret_and_lose_no_file(cli):
    def succeeds(line, stdin=b""):
        outcome = cli(f"mike {line} --backend portable", stdin)
        assert outcome.status == 0, outcome.err
        return outcome.out

    succeeds("keygen --pk a.pk --sk a.sk")
    succeeds("keygen --set p308 --pk b.pk --sk b.sk --hex")
    assert stat.S_IMODE(Path("a.sk").stat().st_mode) == 0o600
    assert re.fullmatch(r"ss = [0-9A-F]{64}\n", secret := succeeds("shared --sk a.sk --pk b.pk"))
    assert succeeds("shared --sk b.sk", Path("a.pk").read_bytes()) == secret
    Path("zero.sk").write_text("00" * 29)
    Path("long.pk").write_bytes(bytes(range(122)))
    Path("bad.pk").write_bytes(INVALID["ordinary"][0])

    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line, cause in (
        ("keygen --pk new --sk a.sk", "--force"),
        ("shared --sk a.sk --pk b.pk --ss a.sk --force", "--sk and --ss both name a.sk"),
        ("shared --sk a.pk --pk b.pk", "a public key of MIKE-p308"),
        ("shared --sk a.sk --pk long.pk", "a public key of MIKE-p474"),
        ("shared --sk zero.sk --pk b.pk", "no secret key of MIKE-p308"),
        ("shared --sk a.sk --pk bad.pk --ss new", "not supersingular"),
        ("keygen --set SIKEp434", "not a set of MIKE"),
    ):
        outcome = cli(f"mike {line} --backend portable")
        assert outcome.status != 0 and outcome.out == "" and cause in outcome.err, line
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("first", [b"#", b"3", b"k"])
@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_raw_key_that_looks_like_text_is_read(cli, first, end):
    Path("sk").write_bytes((sk := first + b"\xe9tre" * 6 + b"abc\0") + end)
    Path("pk").write_bytes(PEER)
    with KeyExchange(SMALL.name, sk, backend="portable") as party:
        assert (
            party.shared_secret(PEER).hex().upper()
            in cli("mike shared --sk sk --pk pk --backend portable").out
        )


def test_demo_and_bench(cli):
    assert "The secrets match." in cli("demo --set MIKE-p308 --backend portable").out
    (found,) = json.loads(cli("bench --set MIKE-p308 --backend portable --part kem --json").out)
    assert 0 < found["keygen"] < found["shared"]


@pytest.mark.slow
@pytest.mark.parametrize("label", recorded.MEASURED)
def test_bench_counts_the_recorded_cycles(label):
    assert recorded.exchange(label, SMALL) == figures.load()["mike"][label][SMALL.name]


@pytest.mark.slow
def test_a_board_is_given_the_firmware(cli):
    with on_pty() as board:
        assert "The secrets match." in cli(f"demo --set MIKE-p308 --port {board.port}").out


CALLER = """
#include <stdio.h>
#include <string.h>
#include "api.h"
int randombytes(unsigned char *x, unsigned long long length) { return memset(x, 7, length) == NULL; }
int main(void) {
    unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], ss[CRYPTO_BYTES];
    if (crypto_dh_keypair(pk, sk) != 0) return 1;
    while (fread(pk, sizeof pk, 1, stdin) == 1) {
        printf("%d ", crypto_dh(ss, pk, sk));
        for (unsigned i = 0; i < sizeof ss; i++) printf("%02x%s", ss[i], i + 1 < sizeof ss ? "" : "\\n");
    }
}
"""


@pytest.mark.parametrize(
    "checks",
    [(), slow(("-fsanitize=address,undefined", "-fno-sanitize-recover=all"))],
    ids=["plain", "checked"],
)
def test_the_exported_library(cli, checks):
    assert cli("export --set MIKE-p308 --folder .").status == 0
    flags = "-std=c11", "-Wall", "-Wextra", "-Werror", "-pedantic", *checks
    if checks:
        Path("libmikep308.a").unlink()
        tools.run(tools.MAKE, f"CFLAGS=-O1 {' '.join(flags)}")
    Path("main.c").write_text(CALLER)
    tools.run(tools.CC, *flags, "main.c", "libmikep308.a", "-o", "main")
    printed = subprocess.check_output("./main", input=PEER + INVALID["conjugate"][0], timeout=300).decode()
    assert printed == f"0 {MODEL.shared(SMALL.clamped(29 * bytes([7])), PEER).hex()}\n-1 {'00' * 32}\n"
