"""SQIsign's verifier, on the model and on the SoC, with the signatures that the project keeps."""

import base64
import hashlib
import io
import json
import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from support.cases import slow
from support.soc import audit, on_pty

from litesike.bench import figures, measure
from litesike.bench.figures import sqisign as recorded
from litesike.drivers import CommandError, LiteSikeError, Signature, Target
from litesike.schemes import montgomery
from litesike.schemes.sqisign import bases, host, kat, model
from litesike.schemes.sqisign.library import library
from litesike.schemes.sqisign.params import CHECKS, SETS
from litesike.soc.builds import select

SMALL = SETS[0]
KEPT = Path(kat.__file__).with_name("signatures") / "p324_3.rsp"
GOOD = kat.kept(SMALL)[9]
SIZE, ENTRY = SMALL.element_bytes, SMALL.entry_bytes
MATRIX = 2 * SIZE
by_name = {"ids": lambda params: params.short_name}


def patched(data, at, value, length=1):
    return data[:at] + value.to_bytes(length, "little") + data[at + length :]


def signed(at, value, length=1):
    return GOOD._replace(signature=patched(GOOD.signature, at % len(GOOD.signature), value, length))


def keyed(at, value, length=1):
    return GOOD._replace(public_key=patched(GOOD.public_key, at, value, length))


def with_matrix(change):
    entries = [int.from_bytes(GOOD.signature[MATRIX + i * ENTRY :][:ENTRY], "little") for i in range(4)]
    packed = sum(entry << 8 * ENTRY * i for i, entry in enumerate(change(*entries)))
    return signed(MATRIX, packed, 4 * ENTRY)


def flipped(bit):
    return with_matrix(lambda a, b, c, d: (a, b, c, d ^ 1 << bit))


def twice_the_challenges_curve():
    """With that as A_aux too, this matrix leaves the product no theta coordinates."""
    re = 0x17714305C1FA5E52FBB812E4D7116E24501C468221A6D9C5E7C9A7589A3F26E8BA70CB15341486AA93
    im = 0x2B128B56F719A660E4C599768BF0636C090EB52D4335C268029D8EB3F9C6A948D366BF92352D512325
    signature = patched(with_matrix(lambda *_: (1, 2, 2, 1)).signature, 0, re | im << 8 * SIZE, 2 * SIZE)
    return GOOD._replace(signature=signature[:-2] + 2 * signature[-1:])


DAMAGED = {
    "p as a key's part": ("range", keyed(SIZE, SMALL.p, SIZE)),
    "A_aux = -2": ("singular", signed(0, SMALL.p - 2, 2 * SIZE)),
    "an entry too large": ("matrix", flipped(198)),
    "the negative": ("matrix", with_matrix(lambda *entries: [-entry % 2**198 for entry in entries])),
    "an ordinary key": ("kernel", keyed(0, 12345, 2 * SIZE)),
    "A_pk = 0": ("order", keyed(0, 0, 2 * SIZE)),
    "equal columns": ("order", with_matrix(lambda a, b, c, d: (a, a, c, c))),
    "one curve twice": ("gluing", twice_the_challenges_curve()),
    "a middle bit": ("chain", flipped(9)),
    "a high bit": ("splitting", flipped(195)),
    "another message": ("challenge", GOOD._replace(message=GOOD.message + b"\0")),
}


@pytest.fixture(scope="module")
def soc():
    with Target(firmware="firmware/sqisign/p324_3").connect() as opened:
        yield opened


def test_software_verifies_the_kept_signatures():
    with Signature(SMALL.name, backend="portable") as verifier:
        assert all(verifier.verify(*signed) for signed in kat.kept(SMALL))
        assert verifier.cycles and verifier.seconds is None
        assert not verifier.verify(*DAMAGED["another message"][1])


@pytest.mark.parametrize("params", SETS, **by_name)
def test_the_model_verifies(params):
    assert Signature(params.name, backend="model").verify(*kat.kept(params)[0])


@pytest.mark.parametrize(("check", "values"), DAMAGED.values(), ids=DAMAGED)
def test_the_model_and_the_software_fail_the_same_check(console, check, values):
    assert (model.failed_check(*values), host.failed_check(host.ask(console, *values))) == (check, check)


# The later checks each take most of a verification.
@pytest.mark.parametrize("name", [*list(DAMAGED)[:8], *map(slow, list(DAMAGED)[8:])])
def test_the_soc_fails_that_check_too(soc, name):
    check, values = DAMAGED[name]
    assert host.failed_check(host.ask(soc, *values)) == check


# By flag: a kept signature, and its matrix for the basis that a search finds on the challenge's curve.
SEARCHING = {
    0: (
        1,
        0x9502CBEE6DC7EEF29989D125CE3A35C515B30D18BF8F16E70,
        0xE52BE8800245504DBD745610411662FB2F479FE125058EDC3,
        0x3EFB43F10EDB22293B0BDADF9745B26EE982BED5D0AE7D40C3,
        0x3B0B5A2C62D908769D41112F42FCA321345C801A2BF0FD0195,
    ),
    1: (
        0,
        0x1D33A8B8350A14C073E99385104D6CEEFC9D9473A950F7E343,
        0x230E4C1AC39B1924F204AC46DCB37A069293E50CE08713DC4B,
        0x1D625DCE160D0EB35A0C8F0D7A0C463B023430AF75C3BB6156,
        0x123E238FACC430B01DEFD9BDEB1966B9A908132424A22DAA13,
    ),
}


@pytest.mark.parametrize("where", ["console", slow("soc")])
@pytest.mark.parametrize("flag", SEARCHING)
def test_a_hint_may_ask_for_a_search(request, monkeypatch, flag, where):
    console, (number, *matrix) = request.getfixturevalue(where), SEARCHING[flag]
    message, signature, key = kat.kept(SMALL)[number]
    packed = b"".join(entry.to_bytes(ENTRY, "little") for entry in matrix)
    values = message, signature[:MATRIX] + packed + signature[MATRIX + 4 * ENTRY : -1] + bytes([flag]), key
    assert model.failed_check(*values) is host.failed_check(host.ask(console, *values)) is None
    monkeypatch.setattr(model, "SEARCHED", (0, 0))
    assert model.failed_check(*values) == "basis"


def test_the_bases_on_the_curve_a_0_are_the_specifications():
    """The digest is of the constants that other implementations of version 3.0 hold."""
    points = [bases.points_on_zero(library(params).prime, params) for params in SETS]
    assert hashlib.sha256(repr(points).encode()).hexdigest()[:16] == "ee2e194457c8eb2c"


def test_the_ladders_digits_lead_to_the_scalars():
    for m in range(16):
        for n in range(16):
            from_odd, along_p, from_mixed, across = montgomery.digits(m, n, 4)
            even, mixed, odd = 0, 1 if along_p & 1 else 1j, 1 + 1j
            for step in range(5):
                end = odd if from_odd >> step & 1 else even
                assert (end - mixed) ** 2 == (1 if along_p >> step & 1 else -1)
                assert (odd - even) ** 2 == (-2j if across >> step & 1 else 2j)
                even, mixed, odd = 2 * (mixed if from_mixed >> step & 1 else end), end + mixed, even + odd
            assert (even, mixed, odd)[m % 2 + n % 2] == complex(m, n)


@pytest.mark.parametrize("params", SETS, **by_name)
def test_a_fitted_engine_multiplies_faster_than_the_default(params):
    def rate(build):
        return build.engine_hz * build.shape.lanes / build.shape.steps(params.p)

    assert rate(select(fit=params.name)) > 1.15 * rate(select())


def test_hot_kernels_keep_the_lanes_busy():
    build, image = select(), library(SMALL).kernels["theta_image"].cost()
    assert image.period < 1.5 * image.products * build.shape.steps(SMALL.p) / build.shape.lanes


@pytest.mark.parametrize("where", ["console", slow("soc")])
@pytest.mark.parametrize("longest", [32, 3300])
def test_a_pasted_record_verifies_once(request, longest, where):
    console, (message, signature, key) = request.getfixturevalue(where), GOOD
    record = {
        "count": 9,
        "seed": "00" * 48,
        "mlen": 32,
        "msg": "FF" * longest,
        "pk": key.hex(),
        "sk": "00" * 270,
    }
    for name, value in (record | {"smlen": 232, "sm": (signature + message).hex()}).items():
        console.request(f"{name} = {value}")
    assert console.request("verify")["verdict"] == "valid"
    with pytest.raises(CommandError, match="no pk"):
        console.request("verify")


@pytest.mark.parametrize(
    ("line", "cause", "lost"),
    [
        ("pk = 00", "pk has 1 bytes, expected 83", "no pk"),
        ("sm = 0011", "its signature alone needs 200", "no sm"),
        ("msg = 0", "has 0.5 bytes", "no msg"),
        ("more = 0G", "bad hex digit 'G'", "no msg"),
    ],
)
def test_a_bad_line_leaves_no_older_value_in_force(console, line, cause, lost):
    with pytest.raises(CommandError, match=cause):
        host.ask(console, *GOOD, line)
    with pytest.raises(CommandError, match=lost):
        console.request("verify")


def test_the_host_sends_all_of_a_long_message(console, monkeypatch):
    monkeypatch.setattr(host, "_BLOCK_BYTES", 101)
    assert host.failed_check(host.ask(console, *kat.kept(SMALL)[5])) is None


@pytest.mark.parametrize("block", [b"AA!A", b"AAAAA", b"AA==AA", b"A" * 2732], ids=range(4))
def test_a_bad_block_spoils_the_message(console, block):
    host.ask(console, *GOOD, "ping here")
    with pytest.raises(CommandError, match="must be base64"):
        console.request("block", block + b"\n")
    with pytest.raises(CommandError, match="no msg"):
        console.request("verify")


def test_a_byte_of_a_long_message_costs_few_cycles():
    """The console's own `more` takes 666."""
    argv = Target().command(SMALL)
    start = f"pk = {'FF' * 83}\nsignature = {GOOD.signature.hex()}\nmsg =\n".encode()
    block = b"block\n" + base64.b64encode(bytes(range(204)) * 10) + b"\n"
    (_, _, without), (output, _, with_block) = audit(argv, start), audit(argv, start + block)
    assert b"error" not in output and (with_block["cycles"] - without["cycles"]) / 2040 < 100


@pytest.mark.slow
def test_a_message_larger_than_memory_is_streamed(files):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    os.truncate("m", 600 << 20)
    command = [sys.executable, "-m", "litesike", *files.split(), "--backend", "model"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert result.stdout == "invalid\n" and CHECKS["challenge"] in result.stderr, result.stderr


def test_the_model_hashes_every_piece(monkeypatch):
    monkeypatch.setattr(host, "_MODEL_BYTES", 5)
    assert Signature(SMALL.name, backend="model").verify(io.BytesIO(GOOD.message), *GOOD[1:])


@pytest.mark.parametrize("failure", [MemoryError, OSError, LiteSikeError, ZeroDivisionError])
def test_no_failure_has_the_status_of_a_verdict(cli, files, monkeypatch, failure):
    monkeypatch.setattr(model, "failed_check", Mock(side_effect=failure))
    outcome = cli(f"{files} --backend model")
    assert (outcome.status, outcome.out) == (2, "")


@pytest.fixture
def files(cli):
    """The command line for GOOD, with the signature in hex."""
    Path("m").write_bytes(GOOD.message)
    Path("s").write_text(GOOD.signature.hex())
    Path("k").write_bytes(GOOD.public_key)
    return "sqisign verify --pk k --signature s --message m"


@pytest.mark.parametrize("backend", ["portable", slow("engine")])
def test_the_command_gives_each_verdict(cli, files, backend):
    valid = cli(f"{files} --backend {backend}")
    assert (valid.status, valid.out) == (0, "valid\n")
    assert re.search(r"SQIsign-p324_3: [\d,]+ cycles", valid.err) and "Verifying ..." in valid.err
    invalid = cli(f"{files} --backend model --message -", GOOD.message + b"\n")
    assert (invalid.status, invalid.out) == (1, "invalid\n") and CHECKS["challenge"] in invalid.err


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("s", GOOD.signature[:148], "148 bytes.*SQIsign 2.0"),
        ("k", GOOD.public_key[:65], "not 83 for SQIsign-p324_3.*SQIsign 2.0"),
        ("k", GOOD.signature[:169], "a public key of SQIsign-p664_17"),
        ("s", GOOD.signature[:-1], "cut short"),
        ("s", GOOD.signature + GOOD.message, "does the message follow"),
    ],
    ids=range(5),
)
def test_a_wrong_length_is_an_error_that_names_its_cause(cli, files, name, data, cause):
    Path(name).write_bytes(data)
    outcome = cli(files)
    assert (outcome.status, outcome.out) == (2, "") and re.search(cause, outcome.err)


def test_the_class_refuses_what_it_cannot_do():
    verifier = Signature("sqisign_p324_3", backend="model")
    for mistake, cause in (
        (lambda: Signature("SIKEp434"), "not a set of SQIsign"),
        (lambda: Signature(SMALL.name, backend="gpu"), "unknown back end"),
        (lambda: Signature(SMALL.name, protect=True), "SQIsign has none"),
        (lambda: Signature(SMALL.name, backend="model", port="auto"), "has no SoC"),
        (lambda: verifier.verify("text", *GOOD[1:]), "message must be bytes"),
        (lambda: verifier.verify(*kat.kept(SETS[1])[0]), "a signature of SQIsign-p500_27"),
        (lambda: verifier.free() or verifier.verify(*GOOD), "has been freed"),
    ):
        with pytest.raises(LiteSikeError, match=cause):
            mistake()


def record(**changed):
    message, signature, key = (value.hex() for value in GOOD)
    fields = {"count": 7, "mlen": 32, "msg": message, "pk": key, "smlen": 232, "sm": signature + message}
    return "".join(f"{name} = {value}\n" for name, value in (fields | changed).items() if value is not None)


def test_kat_replays_a_file_of_signatures(cli):
    outcome = cli("kat - --backend model", record().encode())
    assert (outcome.status, outcome.out) == (0, "SQIsign-p324_3: 1 of 1 records verify\n")


def test_nists_00_for_an_empty_message(cli):
    (empty,) = (signed for signed in kat.kept(SMALL) if not signed.message)
    text = record(mlen=0, msg="00", pk=empty.public_key.hex(), smlen=200, sm=empty.signature.hex())
    assert cli("kat - --backend model", text.encode()).status == 0


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"pk": DAMAGED["p as a key's part"][1].public_key.hex()}, "record 7 (stdin, line 1) is invalid"),
        ({"msg": "00" * 32}, "sm does not end in this record's msg"),
        ({"smlen": 233}, "smlen should be 232"),
        ({"sm": None}, "this record has no sm"),
        ({"pk": "", "sm": ""}, "`kat --sign` answers a request file"),
        ({"pk": "00" * 129, "sm": "00" * 292 + GOOD.message.hex()}, "a signature of SQIsign 2.0"),
    ],
    ids=range(6),
)
def test_kat_names_what_is_wrong(cli, changed, cause):
    outcome = cli("kat - --backend model", record(**changed).encode())
    assert outcome.status == 1 and cause in outcome.err


def test_bench_counts_the_recorded_cycles(monkeypatch):
    """Another signature is within a hundredth of the one recorded. Its message takes two lines to send."""
    (signed,) = (each for each in kat.kept(SMALL) if len(each[0]) == 100)
    monkeypatch.setattr(kat, "kept", lambda params: [signed])
    found = recorded.summary(*measure.results(Target(), SMALL, profiled=True))
    wanted = figures.load()["sqisign"]["arty-a7-100"][SMALL.name]
    assert found["verify"] == pytest.approx(wanted["verify"], rel=0.01)
    assert found["lane_limit"] == pytest.approx(wanted["lane_limit"], rel=0.001)


@pytest.mark.slow
@pytest.mark.parametrize("params", SETS[1:], **by_name)
def test_a_larger_set_verifies_in_software(params):
    with Signature(params.name, backend="portable") as verifier:
        assert all(verifier.verify(*signed) for signed in kat.kept(params))


@pytest.mark.slow
@pytest.mark.parametrize("params", SETS[1:], **by_name)
def test_a_larger_set_verifies_on_the_soc(params):
    with Signature(params.name) as verifier:
        assert verifier.verify(*kat.kept(params)[9])
    wanted = figures.load()["sqisign"]["arty-a7-100"][params.name]["verify"]
    assert verifier.cycles == pytest.approx(wanted, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("params", SETS, **by_name)
@pytest.mark.parametrize("label", [recorded.SMALL_BOARD, recorded.FITTED], ids=["small", "fitted"])
def test_the_other_builds_verify(params, label):
    target = {"fit": params.name} if label == recorded.FITTED else {"board": label}
    with Signature(params.name, **target) as verifier:
        assert verifier.verify(*kat.kept(params)[9])
    assert verifier.cycles == pytest.approx(figures.load()["sqisign"][label][params.name]["verify"], rel=0.01)


@pytest.mark.slow
def test_a_board_is_given_the_firmware(cli):
    with on_pty() as board:
        assert cli(f"kat {KEPT} --count 1 --port {board.port}").status == 0


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["model", "engine"])
@pytest.mark.parametrize("params", SETS, **by_name)
def test_every_known_answer_verifies(folder, cli, params, backend):
    (file,) = folder.glob(f"*{params.short_name}.rsp")
    assert cli(f"kat - --backend {backend}", file.read_bytes()).out.endswith(": 100 of 100 records verify\n")


@pytest.mark.slow
@pytest.mark.parametrize("params", SETS, **by_name)
def test_every_edge_case_gets_the_references_verdict(folder, params):
    if not (file := folder / "edge-cases.json").is_file():
        pytest.skip(f"there is no {file}")
    with Signature(params.name) as soc, Signature(params.name, backend="model") as integers:
        for case in json.loads(file.read_bytes())[params.short_name]:
            values = [bytes.fromhex(case[name]) for name in ("message", "signature", "pk")]
            assert soc.verify(*values) == integers.verify(*values) == case["valid"], case["case"]
            assert soc.failed_check == integers.failed_check, case["case"]
