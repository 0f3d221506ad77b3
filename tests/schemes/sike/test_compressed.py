"""The compressed sets: the model, the SoC and the exported library, and how a board gets their firmware."""

import contextlib
import ctypes
import random
import re
import warnings
from dataclasses import replace
from unittest import mock

import pytest
from support import nist, oracle
from support.cases import ALL_RECORDS, edge_cases, slow
from support.soc import (
    audit,
    differences,
    differing,
    image_of,
    keccak_is_clear,
    on_pty,
    register_file,
    snapshot,
)
from support.transcript import upper

from litesike.bench import figures, measure
from litesike.bench.figures import compressed as measured
from litesike.bench.figures.hardware import summary
from litesike.drivers import CommandError, KeyEncapsulation, LiteSikeError, Target
from litesike.schemes import torsion
from litesike.schemes.sike import in_software, model, walks
from litesike.schemes.sike.catalogue import KNOWN_ANSWERS, digest
from litesike.schemes.sike.compressed import model as compressed
from litesike.schemes.sike.compressed import tables
from litesike.schemes.sike.hashes import shake256
from litesike.schemes.sike.params import COMPRESSED, parameter_set
from litesike.schemes.sike.validity import flaw
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.program import Software
from litesike.toolchain import tools

P434, *LARGER = COMPRESSED.values()
each_set = pytest.mark.parametrize("params", [P434, *map(slow, LARGER)], ids=lambda params: params.name)

# About one ciphertext in 2^17 has an index past the list. With this scalar and message, it is 24.
RARE_SCALAR = bytes.fromhex("96d6f88ff23617987ff0b5aae0d3f639cf5c5604b72b49b6f978a1")
RARE_MESSAGE = bytes.fromhex("67eee5949986622d76ccd5aed8551f74")


@pytest.mark.parametrize("name", ["SIKE-p434-compressed", "sikep434_COMPRESSED", "p434_compressed"])
def test_each_spelling_names_the_set(name):
    assert parameter_set(name) == P434


@each_set
def test_the_model_gives_the_first_known_answer(params):
    pk, sk, ct, ss = nist.record(params).results.values()
    assert digest(pk + sk + ct + ss).hex() == KNOWN_ANSWERS[params.name]
    assert oracle.decaps(params, sk, ct) == ss


def test_the_soc_gives_the_first_known_answer_in_a_time_that_no_key_or_verdict_changes():
    """Another key rejects that ciphertext. The slow tests vary the key and the verdict apart."""
    record = nist.record(P434).results
    _, other = oracle.keygen(P434, bytes(P434.message_bytes), b"\xff" * P434.scalar_bytes)
    script = f"echo off\nseed = {nist.seed(0).hex()}\nkeygen\nencaps\ndecaps\nsk = {other.hex()}\ndecaps\n"
    output, (_, _, accepted, rejected), _ = audit(Target().command(P434), script)
    rejection = shake256(other[: P434.message_bytes] + record["ct"], P434.shared_secret_bytes)
    printed = [bytes.fromhex(value) for value in re.findall(r"(?:pk|ct|ss) = (\w+)", output.decode())]
    assert printed == [record["pk"], record["ct"], record["ss"], record["ss"], rejection]
    assert differences([accepted, rejected]) == set()


@pytest.mark.slow
@pytest.mark.parametrize(("records", "digests"), [(1, KNOWN_ANSWERS), (100, ALL_RECORDS)], ids=["1", "100"])
@each_set
def test_known_answers_on_the_soc(params, records, digests):
    with Target().connect(params) as console:
        assert "protect" in console.info
        assert nist.replayed(console, params, records) == digests[params.name]


@pytest.mark.parametrize(
    ("backend", "params"),
    [("portable", P434), *(slow("engine", params) for params in COMPRESSED.values())],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_forged_ciphertext_gives_the_hash_of_s(backend, params):
    with Target(backend=backend).connect(params) as console:
        for name, (sk, ct, valid) in edge_cases(params).items():
            console.assign("sk", sk)
            console.assign("ct", ct)
            assert console.request("validate")["valid"] == ("yes" if valid else "no"), name
            rejected = shake256(sk[: params.message_bytes] + ct, params.shared_secret_bytes)
            ss = oracle.decaps(params, sk, ct)
            assert console.request("decaps")["ss"] == upper(ss), name
            assert (ss == rejected) != name.endswith("scalar"), name


def with_scalars(params, ct, *scalars):
    encoded = b"".join((s % 2**params.e2).to_bytes(params.scalar2_bytes, "little") for s in scalars)
    return encoded + ct[len(encoded) :]


def renamed(params, pk, ct, m):
    """The same two points, in the basis of the next index that gives one."""
    r = model._ephemeral(params, m, pk)
    flag, index = ct[-params.message_bytes - 2 : -params.message_bytes]
    a = walks.element(params, compressed._fields(params, ct)[1])
    for later in range(index + 1, compressed.LISTED):
        s = compressed._basis2(params, a, compressed.rho_at(params, flag, later)).p
        if compressed._is_square(params, torsion.curve_value(s, a)):
            with mock.patch.object(compressed, "_name2", return_value=(flag, later)):
                return compressed.ciphertext(params, r) + ct[-params.message_bytes :]
    raise AssertionError("the list has no later basis")


def keeping_the_kernel(params, k, ct):
    """Ciphertexts that no sender makes, but that give K its true image under the key k."""
    a0, b0, a1, b1 = compressed._fields(params, ct)[0]
    half = 2 ** (params.e2 - 1)

    def moved(by_a, by_b):
        return with_scalars(params, ct, a0 - k * by_a, b0 - k * by_b, a1 + by_a, b1 + by_b)

    # Q2 = (K − (P2 − Q2)) / (k + 1), so this negates the image of P2 − Q2, whose x cannot show that.
    reflection = (2 * (of_p - of_q) * pow(k + 1, -1, 2 * half) for of_p, of_q in ((a0, a1), (b0, b1)))
    return {
        "the top bit of a1": moved(half, 0),
        "the top bit of b1": moved(0, half),
        "a guess of one bit of k": moved(half // 2, 0),
        "a guess of all of k": moved(4, 8),
        "one point's sign": moved(*reflection),
    }


@pytest.mark.parametrize(
    ("backend", "params"),
    [
        slow("model", P434),
        ("portable", P434),
        *(slow(backend, params) for backend in ("model", "portable") for params in LARGER),
        slow("engine", P434),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_no_verdict_depends_on_the_key(backend, params):
    """Each forgery is made for the key at hand, and keeps its kernel. So it decrypts to the true m."""
    size, m = params.message_bytes, bytes(range(params.message_bytes))
    with contextlib.ExitStack() as stack:
        if backend != "model":
            console = stack.enter_context(Target(backend=backend).connect(params))

        def decaps(sk, ct):
            if backend == "model":
                return model.decaps(params, sk, ct)
            console.assign("sk", sk)
            console.assign("ct", ct)
            return bytes.fromhex(console.request("decaps")["ss"])

        for byte in (b"\xfc", b"\x56")[: 1 if backend == "model" else 2]:  # k is 0 and then 2, modulo 4
            pk, sk = oracle.keygen(params, bytes(size), byte * params.scalar_bytes)
            ct, _ = oracle.encaps(params, pk, m)
            forged = keeping_the_kernel(
                params, int.from_bytes(sk[size:][: params.scalar_bytes], "little"), ct
            )
            for name, other in (forged | {"a later index": renamed(params, pk, ct, m)}).items():
                assert decaps(sk, other) == shake256(sk[:size] + other, params.shared_secret_bytes), name
            negated = with_scalars(params, ct, *(-s for s in compressed._fields(params, ct)[0]))
            assert decaps(sk, negated) == shake256(m + negated, params.shared_secret_bytes)


def test_the_library_searches_past_the_list(tmp_path):
    """Only `enc_derand` can be given the message."""
    host = Software(BACKENDS["portable"])
    (its,) = in_software.kem([P434], host).units
    objects = [path for path in unit.objects(host.backend.processor, its) if path.name != "drawn.c.o"]
    tools.run(tools.CC, "-shared", *objects, "-o", tmp_path / "library.so")
    library = ctypes.CDLL(str(tmp_path / "library.so"))
    pk, sk = model.keygen(P434, bytes(16), RARE_SCALAR)
    ct, ss, recovered = (ctypes.create_string_buffer(size) for size in (P434.ciphertext_bytes, 16, 16))
    assert library.sikep434_compressed_crypto_kem_enc_derand(ct, ss, pk, RARE_MESSAGE) == 0
    assert library.sikep434_compressed_crypto_kem_dec(recovered, ct, sk) == 0
    assert (ct.raw, ss.raw) == model.encaps(P434, pk, RARE_MESSAGE)
    assert (ct.raw[-17], recovered.raw) == (24, ss.raw)


@pytest.mark.parametrize("backend", ["portable", slow("engine")])
def test_a_malformed_key_is_refused_with_the_cause(backend):
    pk, size = nist.record(P434).results["pk"], P434.scalar3_bytes
    keys = [
        (bytes(len(pk)), "no basis"),
        (b"\xff" * len(pk), "out of range"),
        (oracle.flipped(pk, 3 * size), "no basis"),
        (pk[:-2] + bytes([pk[-3] % 128, 3 * (pk[-1] % 2)]), "no basis"),
        (bytes(3 * size) + pk[3 * size :], "no basis"),
    ]
    with KeyEncapsulation(P434.name, backend=backend) as kem:
        for key, cause in keys:
            with pytest.raises(LiteSikeError, match=cause):
                kem.encap_secret(key)
    with pytest.raises(LiteSikeError, match="sk is damaged"):
        KeyEncapsulation(P434.name, bytes(P434.secret_key_bytes), backend=backend)
    assert flaw(P434, pk) is None


def test_the_commands_tell_the_set_from_a_keys_length(cli, tmp_path):
    with warnings.catch_warnings(action="error"):
        for line in (
            "keygen --set SIKE-p434-compressed --pk pk --sk sk",
            "encaps --pk pk --ct ct --ss sent",
            "decaps --sk sk --ct ct --ss received",
        ):
            assert cli(f"{line} --backend portable").status == 0
    assert (tmp_path / "sent").read_bytes() == (tmp_path / "received").read_bytes()
    assert [(tmp_path / name).stat().st_size for name in ("pk", "sk", "ct")] == [197, 350, 236]
    outcome = cli("kat - --backend portable", stdin=nist.response(P434, 1).encode())
    assert outcome.out == f"{P434.name}: 1 of 1 records match\n"


def test_a_build_without_room_names_the_one_that_has_it():
    small = replace(Target("arty-a7-35").device.hardware, ram_bytes=64 << 10)
    with pytest.raises(LiteSikeError, match=f"it needs the build --fit {LARGER[-1].name}"):
        image_of(small, Target().wanted(LARGER[-1])(small))
    with pytest.raises(LiteSikeError, match=f"does not fit .* it needs the build --fit {LARGER[0].name}"):
        Target(fit="SIKEp434").connect(LARGER[0])


def test_the_plain_console_says_how_to_get_the_firmware(native):
    with Target().connect() as console, pytest.raises(CommandError, match="give `sim` the --set"):
        console.request("use SIKE-p434-compressed")


def test_its_own_console_takes_either_spelling():
    with Target(backend="portable").connect(P434) as console:
        assert console.request("use SIKE-p434-compressed") == console.request(f"use {P434.name}") == {}


@pytest.mark.slow
@each_set
def test_the_key_and_the_verdict_change_no_trace_of_decapsulation(params):
    """One c0, whose public parts may steer, is accepted and then rejected in two ways."""
    _, sk, ct, ss = nist.record(params).results.values()
    _, other = oracle.keygen(params, bytes(params.message_bytes), b"\xff" * params.scalar_bytes)
    cases = [(sk, ct), (sk, oracle.flipped(ct, -1)), (other, ct)]
    script = "echo off\n" + "".join(f"sk = {sk.hex()}\nct = {ct.hex()}\ndecaps\n" for sk, ct in cases)
    output, operations, _ = audit(Target().command(params), script)
    assert output.count(upper(ss).encode()) == 1 and output.count(b"ss = ") == len(operations) == 3
    assert differences(operations) == set()


@pytest.mark.slow
def test_an_exchange_leaves_only_the_marks_of_its_public_steps():
    """Those vary in length. That shows in the counts of cycles, and in the queues' last commands."""
    argv = Target().command(P434)
    (output, first), (_, second) = (
        snapshot(
            argv, f"echo off\nseed = {random.Random(n).randbytes(48).hex()}\nkeygen\nencaps\ndecaps\nwipe\n"
        )
        for n in range(2)
    )
    cycles = int(re.findall(rb"cycles = (\d+)", output)[-1]).to_bytes(4, "little")
    at = b"".join(first[name] for name in sorted(first) if name.startswith("main_ram")).rindex(cycles)
    found = differing(first, second, range(at, at + 4))
    assert {name for name in found if not re.fullmatch(r"counts(_\d)?|crossing(_[1-4])?", name)} == set()
    assert keccak_is_clear(first) and not any(register_file(first))


@pytest.mark.slow
def test_decapsulation_leaves_no_mark_of_the_key():
    """A key's check takes a time that its public key decides, so each run checks both.

    Their order still shows in the profile's counts. The test of traces covers decapsulation's share of those.
    """
    _, sk, ct, _ = nist.record(P434).results.values()
    _, other = oracle.keygen(P434, bytes(P434.message_bytes), b"\xff" * P434.scalar_bytes)
    argv = Target().command(P434)
    first, second = (
        snapshot(argv, f"echo off\nsk = {idle.hex()}\nsk = {key.hex()}\nct = {ct.hex()}\ndecaps\nwipe\n")[1]
        for idle, key in ((other, sk), (sk, other))
    )
    assert differing(first, second) <= {"counts"}


@pytest.mark.slow
@pytest.mark.parametrize("params", COMPRESSED.values(), ids=lambda params: params.name)
def test_every_window_has_a_table(params):
    """No two units that meet in the table have one fingerprint, whatever RAM a build has."""
    for ell, windows in ((2, range(4, 13)), (3, range(3, 8))):
        for window in windows:
            table = tables.look_up_table(params, ell, window)
            assert {entry % len(table) for entry in table} == set(range(ell**window))


@pytest.mark.slow
@pytest.mark.parametrize("build", ["", "--board arty-a7-35 --fit SIKEp434"], ids=["default", "fitted"])
def test_a_board_is_given_each_sets_firmware(build):
    plain = parameter_set("SIKEp434")
    with on_pty(*build.split()) as board:
        for params, other in ((P434, plain), (plain, P434)):
            with KeyEncapsulation(params.name, seed=nist.seed(0), port=board.port, timeout=900) as kem:
                assert kem.generate_keypair() == nist.record(params).results["pk"]
                with pytest.raises(LiteSikeError, match="is in use"):
                    KeyEncapsulation(other.name, port=board.port)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"), measured.recorded(figures.load()), ids=lambda value: getattr(value, "board", value)
)
def test_the_simulator_counts_the_recorded_cycles(name, target):
    """The firmware also checks each result against the set's first known answer."""
    (result,) = measure.results(target, COMPRESSED[name], True)
    assert summary(result) == figures.load()["compressed"][target.device.hardware.build][name]


def test_the_recorded_cycles_are_within_the_limit():
    assert all(
        1 < measured.ratio(figures.load(), target.device.hardware.build, name) <= 2.3
        for name, target in measured.recorded(figures.load())
    )
