"""No secret changes the cycle count, nor any instruction or address trace of the CPU or the engine."""

import json
import random
import select
import subprocess

import pytest
from support.soc import PROGRAMS, SIKE, SMALL_SET, argv_for, audit, differences, words

from litesike.gateware.fp_alu import isa
from litesike.schemes.scheme import Choices
from litesike.schemes.sike import model
from litesike.schemes.sike.params import ROUND3, parameter_set
from litesike.sim import simulator
from litesike.soc import builds
from litesike.soc.boards import BOARDS

P434 = parameter_set("p434")


def exchange(params, seed, scalar=None):
    """A secret key, a ciphertext for it, and their shared secret."""
    rng = random.Random(seed)
    s, m = rng.randbytes(params.message_bytes), rng.randbytes(params.message_bytes)
    pk, sk = model.keygen(params, s, scalar or rng.randbytes(params.scalar3_bytes))
    return sk, *model.encaps(params, pk, m)


def decapsulation(sk, ct):
    return f"sk = {sk.hex()}\nct = {ct.hex()}\ndecaps\n"


def check_whole_sessions(argv, params):
    """Everything from reset on: parsing, the generator, the entropy source, the KEM and printing."""

    def session(seed):
        lines = ["echo off", f"use {params.name}", f"seed = {random.Random(seed).randbytes(48).hex()}"]
        lines += ["keygen", "show sk", "seed random", "encaps", "decaps", ""]
        output, operations, whole = audit(argv, "\n".join(lines))
        assert b"error" not in output and len(operations) == 3
        return output, [*operations, whole]

    (first_output, first), (second_output, second) = session(1), session(2)
    assert first_output != second_output
    assert [differences(pair) for pair in zip(first, second, strict=True)] == 4 * [set()]


def check_decapsulations(argv, params):
    sk, ct, _ = exchange(params, 1)
    cases = [
        exchange(params, 2, scalar=bytes(params.scalar3_bytes))[:2],
        exchange(params, 3, scalar=b"\xff" * params.scalar3_bytes)[:2],
        (sk, ct[:-1] + bytes([ct[-1] ^ 1])),
        (sk, exchange(params, 4)[1]),
    ]
    assert all(model.validate(params, ct) for _, ct in cases)
    script = f"echo off\nuse {params.name}\n" + "".join(decapsulation(*case) for case in cases)
    output, operations, _ = audit(argv, script)
    for sk, ct in cases:
        assert model.decaps(params, sk, ct).hex().upper().encode() in output
    assert len(operations) == len(cases)
    assert differences(operations) == set()


def test_sessions_with_different_secrets_run_alike(sim_argv):
    check_whole_sessions(sim_argv, P434)


def test_extreme_keys_and_rejected_ciphertexts_run_alike(build):
    check_decapsulations(argv_for(SMALL_SET, build), SMALL_SET)


def test_parsing_and_refusing_a_secret_key_run_alike(build):
    """One key is wrong from its first byte on, and the other only in its last."""
    sk = exchange(SMALL_SET, 1)[0]
    keys = ["FF" * len(sk), (sk[:-1] + bytes([sk[-1] ^ 1])).hex()]
    runs = [audit(argv_for(SMALL_SET, build), f"sk = {key}\n") for key in keys]
    assert all(b"error: sk does not match" in output for output, _, _ in runs)
    assert differences([whole for _, _, whole in runs]) == set()


def test_input_arriving_during_an_operation_changes_nothing(sim_argv, tmp_path):
    command, sent = [*sim_argv, "--audit", tmp_path / "audit", "--force"], 0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for noisy in (False, True):
            process.stdin.write(b"echo off\nkeygen\n")
            output = b""
            while b"cycles" not in output:
                if select.select([process.stdout], [], [], 0.02)[0]:
                    output += process.stdout.read(4096) or pytest.fail("the simulator ended")
                elif noisy:
                    sent += process.stdin.write(b"#\n")
        process.communicate()
    assert sent
    assert differences(list(map(json.loads, (tmp_path / "audit").read_text().splitlines()[:-1]))) == set()


@pytest.mark.parametrize(
    ("leak", "caught"),
    [("none", set()), ("table", {"cpu_address"}), ("slot", {"engine_address"}), ("dma", {"dma_address"})],
)
def test_a_planted_leak_shows_in_its_own_trace_alone(build, leak, caught):
    assert planted(build, leak) == caught


def test_a_planted_branch_is_caught(build):
    assert "cpu_pc" in planted(build, "branch")


def planted(build, leak):
    argv = simulator(build, program=[PROGRAMS / "planted.c"])
    load = isa.TRANSFER.pack(kind=isa.Transfer.LOAD, words=1), isa.TRANSFER.pack(target=1)
    return differences([audit(argv, leak[0].encode() + words(secret, *load))[1][0] for secret in (0, 1)])


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("params", ROUND3, ids=lambda params: params.name)
def test_every_set_on_every_board(board, params):
    argv = simulator(builds.select(board))
    check_whole_sessions(argv, params)
    check_decapsulations(argv, params)


@pytest.mark.slow
def test_the_hundredth_run_is_like_the_first(sim_argv):
    _, operations, _ = audit(sim_argv, "echo off\nkeygen\n" + 100 * "encaps\ndecaps\n")
    assert len(operations) == 201
    assert differences(operations[1::2]) == differences(operations[2::2]) == set()


@pytest.mark.slow
@pytest.mark.parametrize("params", ROUND3, ids=lambda params: params.name)
def test_every_set_without_masks(build, params):
    argv = simulator(build, program=SIKE.firmware(params, build, Choices(protect=False)))
    check_whole_sessions(argv, params)
    check_decapsulations(argv, params)
