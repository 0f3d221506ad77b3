"""SQIsign's signer: the C against the model and the known answers, and what keeps it safe."""

import hashlib
import io
import json
import random
import re
import stat
from pathlib import Path

import pytest
from support.cases import slow
from support.soc import (
    PROGRAMS,
    audit,
    differences,
    holders,
    image_of,
    keccak_is_clear,
    main_ram,
    on_pty,
    register_file,
    run,
    snapshot,
    symbols,
)

from litesike.bench import figures, signing
from litesike.drivers import CommandError, LiteSikeError, Signature, Target
from litesike.schemes.generator import FIRST_SEED, Generator
from litesike.schemes.sqisign import firmware, host
from litesike.schemes.sqisign.params import SETS
from litesike.schemes.sqisign.scheme import SCHEME
from litesike.schemes.sqisign.signer import searches
from litesike.schemes.sqisign.signer.model import Signer
from litesike.sim import simulator

SMALL, SEED = SETS[0], bytes(48)
PK, SIZE = SMALL.lengths["pk"], SMALL.element_bytes
by_name = {"ids": lambda params: params.short_name}

# Of `sk` and `sm`, in the first record of the SQIsign team's files.
FIRST_RECORDS = {"p324_3": "3b826e6441f36ed2", "p500_27": "6cae2961b679b64d", "p664_17": "a4da1e5f642f9fe5"}


def first_request():
    draw = Generator(FIRST_SEED).draw
    return draw(48), draw(33)


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


@pytest.fixture(scope="module")
def key():
    with Signature(SMALL.name, backend="portable", seed=SEED) as signer:
        signer.generate_keypair()
        return signer.export_secret_key()


@pytest.mark.parametrize(
    ("params", "backend"),
    [
        *((SMALL, backend) for backend in ("portable", "model")),
        *(slow(params, backend) for params in SETS[1:] for backend in ("portable", "model")),
        *(slow(SMALL, backend) for backend in ("aarch64", "cortex-m4")),
        *(slow(params, "engine") for params in SETS),
    ],
    ids=lambda value: getattr(value, "short_name", value),
)
def test_the_first_known_answer(params, backend):
    seed, message = first_request()
    with Signature(params.name, backend=backend) as signer:
        assert (
            digest(b"".join(signer.known_answer(seed, message)) + message) == FIRST_RECORDS[params.short_name]
        )


@pytest.mark.parametrize("number", [0, *map(slow, range(1, 6))])
def test_the_c_and_the_model_make_the_same_key_and_signature(number):
    rng, made = random.Random(number), []
    seed, message = rng.randbytes(48), rng.randbytes(host.HELD_BYTES + 1 - number)
    for backend in ("portable", "model"):
        with Signature(SMALL.name, backend=backend, seed=seed) as signer:
            made.append(
                (signer.generate_keypair(), signer.export_secret_key(), signer.sign(io.BytesIO(message)))
            )
            assert signer.verify(message, made[-1][2], made[-1][0])
    assert made[0] == made[1]


def test_fresh_signatures_verify_and_differ(key):
    with Signature(SMALL.name, key, backend="portable") as signer:
        signatures = {signer.sign(b"") for _ in range(4)}
        assert len(signatures) == 4 and all(signer.verify(b"", each, key[:PK]) for each in signatures)
        assert signer.generate_keypair() != signer.generate_keypair()


def test_one_seed_never_gives_two_messages_one_commitment(key, console):
    def commitment(message, line):
        for name, value in (("seed", SEED), ("sk", key), ("msg", message)):
            console.assign(name, value)
        return Signer(SMALL).commitment(console.request(line).data("signature", 200), key[:PK])

    assert commitment(b"a", "sign") != commitment(b"b", "sign")
    assert commitment(b"a", "sign_known_answer") == commitment(b"b", "sign_known_answer")
    console.request("seed random")
    with pytest.raises(CommandError, match="needs its seed"):
        console.request("sign_known_answer")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("sign begin,more = 01,sign again,more = 02,sign", "two readings differ"),
        ("sign begin,more = 01,sign", "two readings differ"),
        ("sign begin,sign again,more = 0G,sign", "two readings differ"),
        ("sign begin,sign again,sign again", "comes once"),
        ("sign again", "comes once"),
        ("wipe,sign", "no sk yet"),
        ("sk = 00,sign", "no sk yet"),
    ],
)
def test_a_commitment_answers_only_the_message_that_made_it(key, console, lines, cause):
    *before, last = [f"sk = {key.hex()}", "msg = 00", *lines.split(",")]
    for line in before:
        try:
            console.request(line)
        except CommandError:
            assert line in ("more = 0G", "sk = 00")
    with pytest.raises(CommandError, match=cause):
        console.request(last)


def damaged_keys(key):
    places = 0, PK - 1, PK, PK + SIZE, PK + 2 * SIZE, PK + 3 * SIZE, len(key) - 1
    yield from (key[:at] + bytes([key[at] ^ 2]) + key[at + 1 :] for at in places)
    yield from (bytes([fill]) * len(key) for fill in (0, 255))
    yield (
        key[:PK] + (1).to_bytes(3 * SIZE, "little") + key[PK + 3 * SIZE :]
    )  # the whole order is an ideal too


@pytest.mark.parametrize("backend", ["portable", slow("model")])
def test_a_key_that_does_not_match_is_refused(key, backend):
    for damaged in damaged_keys(key):
        with pytest.raises(LiteSikeError, match="sk does not match its public key"):
            Signature(SMALL.name, damaged, backend=backend)


def test_the_console_checks_a_key_before_its_first_signature(key, console):
    console.assign("sk", key[:-1] + bytes([key[-1] ^ 1]))
    console.assign("msg", b"")
    with pytest.raises(CommandError, match="sk does not match"):
        console.request("sign")


def test_the_class_has_no_key_until_it_is_given_one(key):
    for mistake, cause in (
        (lambda: Signature(SMALL.name, backend="model").sign(b""), "there is no secret key"),
        (lambda: Signature(SETS[1].name, key, backend="model"), "a secret key of SQIsign-p324_3"),
        (lambda: Signature(SMALL.name, seed=b"short", backend="model"), "a seed is 48 bytes"),
    ):
        with pytest.raises(LiteSikeError, match=cause):
            mistake()


def test_the_commands_make_a_key_sign_and_verify(cli):
    def succeeds(line):
        outcome = cli(f"sqisign {line} --backend portable")
        assert outcome.status == 0, outcome.err
        return outcome.out

    Path("m").write_bytes(bytes(range(256)) * 40)
    succeeds("keygen --set p324_3 --pk k --sk s --hex")
    assert stat.S_IMODE(Path("s").stat().st_mode) == 0o600
    succeeds("sign --sk s --message m --signature g")
    assert succeeds("verify --pk k --signature g --message m") == "valid\n"
    seeded = f"sign --sk s --message m --seed {SEED.hex()}"
    assert re.fullmatch(r"signature = [0-9A-F]{400}\n", printed := succeeds(seeded)) and printed == succeeds(
        seeded
    )

    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line, cause in (
        ("keygen --pk new --sk s", "--force"),
        ("sign --sk s --message m --signature g", "--force"),
        ("sign --sk s --message m --signature m --force", "--message and --signature both name m"),
        ("sign --sk k --message m", "a public key of SQIsign-p324_3"),
        ("sign --sk s", "sign needs --message"),
        ("sign --sk - --message -", "cannot share stdin"),
        ("verify --pk k --signature g --message m --sk s", "verify takes no --sk"),
    ):
        outcome = cli(f"sqisign {line} --backend portable")
        assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err, line
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_kat_answers_a_request_and_checks_the_answer(cli):
    seed, message = first_request()
    Path("PQCsignKAT_270.req").write_text(
        f"count = 0\nseed = {seed.hex()}\nmlen = 33\nmsg = {message.hex()}\npk =\nsk =\nsmlen =\nsm =\n"
    )
    answer = cli("kat PQCsignKAT_270.req --backend portable").out
    found = dict(re.findall(r"(\w+) = (\w+)", answer))
    assert digest(bytes.fromhex(found["sk"] + found["sm"])) == FIRST_RECORDS["p324_3"]
    assert cli("kat - --sign --backend portable", answer.encode()).out.endswith("1 of 1 records match\n")
    wrong = cli(
        "kat - --sign --backend portable", answer.replace(found["sk"], found["sk"][:-2] + "00").encode()
    )
    assert wrong.status == 1 and "sk" in wrong.err


def test_bench_gives_a_mean_and_its_spread(cli):
    (found,) = json.loads(cli("bench --set p324_3 --sign --seeds 2 --backend portable --json").out)
    for name in ("keygen", "sign"):
        assert 0 < found[f"{name}_spread"]["least"] <= found[name] <= found[f"{name}_spread"]["most"]
    assert "does not" in cli("bench --set p434 --sign --backend portable").err


def test_benchs_profile_reaches_the_cpus_functions(monkeypatch):
    def briefly(console, params, seeds):
        host.ask(console, b"", bytes(200), b"\xff" * PK)
        return {"keygen": [10**5, 3 * 10**5], "sign": [1, 1]}

    monkeypatch.setattr(SCHEME, "measure_signing", briefly)
    found = signing.measure(Target(), SMALL, 2, profiled=True)
    assert found["keygen_ms"] == 2 and "field_unpack" in "".join(signing.report(found))


def test_the_recorded_means_meet_their_targets():
    for found, (keygen, sign) in zip(
        figures.load()["signing"].values(), ((0.5, 1), (1.5, 3), (5, 10)), strict=True
    ):
        assert found["keygen_ms"] < 1000 * keygen and found["sign_ms"] < 1000 * sign


def engine_work(*rounds):
    """programs/signer.c's input, for each key's number and mask's."""

    def one(number, mask):
        signer, stream = Signer(SMALL), searches.Stream(bytes([number]) * 48, "key")
        ideal, _ = searches.of_prime_norm(SMALL, searches.random_ideal(SMALL, stream), stream)
        theta, _, degree = searches.endomorphisms(SMALL, ideal)
        matrix = signer.action(theta).over(degree, signer.order)
        masks = random.Random(mask).randbytes(SIZE - 1) + b"\0"
        return b"".join(x.to_bytes(SMALL.twos // 32 * 4 + 4, "little") for x in matrix) + 2 * masks

    return b"".join(one(*each) for each in rounds)


@pytest.fixture(scope="module")
def bare_signer(build):
    return simulator(build, program=firmware.with_signer(SMALL, build, PROGRAMS / "signer.c"))


def printed(output, name):
    return re.findall(rf"{name} = (\w+)", output.decode())


def test_the_ladders_chains_and_logarithms_run_alike_for_all_secrets(bare_signer):
    output, spans, _ = audit(bare_signer, engine_work((1, 1), (2, 2)))
    assert printed(output, "failed") == ["no", "no"] and len(set(printed(output, "curve"))) == 2
    assert differences(spans[::2]) == differences(spans[1::2]) == set()


@pytest.mark.slow
def test_another_mask_gives_other_coordinates(bare_signer):
    output = run(bare_signer, engine_work((1, 1), (1, 2))).stdout
    assert [len(set(printed(output, name))) for name in ("curve", "basis")] == [1, 2]


@pytest.mark.slow
def test_a_signature_and_a_wipe_leave_nothing(build):
    """The searches' time differs, and with it the counters and the caches' tags. So this compares RAM."""
    argv = Target().command(SMALL)
    seeds = [random.Random(number).randbytes(48) for number in (1, 2)]
    (output, first), (_, second) = (
        snapshot(argv, f"seed = {seed.hex()}\nkeygen\nshow sk\nmsg = 00\nsign\nverify\nwipe\n")
        for seed in seeds
    )
    assert b"verdict = valid" in output and keccak_is_clear(first) and not any(register_file(first))
    assert holders(first, seeds[0] + bytes.fromhex(*printed(output, "sk"))[PK:][:20]) == set()
    names = symbols(image_of(build, firmware.firmware(SMALL, build)))
    public = ("held_key", "held_signature", "challenge", "m", "n", "recoded", "hints")  # the verifier's
    ignored = {at for name, places in names.items() if name.split(".")[0] in public for at in places}
    changed = {at for at, (a, b) in enumerate(zip(*map(main_ram, (first, second)), strict=True)) if a != b}
    assert {next((n for n, its in names.items() if at in its), at) for at in changed - ignored} == set()


@pytest.mark.slow
def test_a_build_without_room_says_that_it_only_verifies():
    with (
        Signature(SMALL.name, board="arty-a7-35") as party,
        pytest.raises(CommandError, match="only verifies"),
    ):
        party.generate_keypair()


@pytest.mark.slow
def test_a_board_signs(cli, key):
    Path("s").write_bytes(key)
    with on_pty() as board:
        signed = cli(f"sqisign sign --sk s --message s --signature g --port {board.port} --timeout 900")
    assert signed.status == 0, signed.err
    assert Signature(SMALL.name, backend="model").verify(key, Path("g").read_bytes(), key[:PK])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "backend", "count"),
    [*((params, "portable", 100) for params in SETS), (SMALL, "engine", 10)],
    ids=lambda value: getattr(value, "short_name", value),
)
def test_the_known_answers_match(folder, cli, params, backend, count):
    (file,) = folder.glob(f"*{params.short_name}.rsp")
    outcome = cli(f"kat {file} --sign --backend {backend} --count {count}")
    assert outcome.out.endswith(f": {count} of {count} records match\n"), outcome.err
