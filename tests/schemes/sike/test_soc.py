"""End to end: the real firmware on the simulated SoC, through its UART."""

import contextlib
import json
import os
import random
import re
import select
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from support import nist, oracle
from support.cases import ALL_RECORDS, SMALL_PRIME, bad_public_keys, edge_cases, slow
from support.json_keys import lacking
from support.transcript import answers, upper

from litesike.bench import figures
from litesike.drivers import CommandError, Console, KeyEncapsulation, ProcessLink, Target
from litesike.schemes.sike.catalogue import KNOWN_ANSWERS
from litesike.schemes.sike.params import ROUND3, SETS, parameter_set

P434, SMALL = SETS["SIKEp434"], parameter_set(SMALL_PRIME)
EXAMPLES = Path(__file__).parents[3] / "examples"
LITESIKE = [sys.executable, "-m", "litesike"]


@pytest.fixture(scope="module")
def soc(sim_argv):
    """One boot, which the tests share."""
    with Console(ProcessLink(sim_argv)) as console:
        yield console


@pytest.mark.parametrize(
    ("records", "digests"), [(1, KNOWN_ANSWERS), slow(100, ALL_RECORDS)], ids=["1", "100"]
)
@pytest.mark.parametrize(
    "params",
    [
        SETS["SIKEp503-r1"],  # SIKEp434's first is also part of `bench`
        *(slow(SETS[f"SIKEp{name}"]) for name in ("434", "503", "610", "751", "751-r1")),
    ],
    ids=lambda params: params.name,
)
def test_known_answers(soc, params, records, digests):
    assert nist.replayed(soc, params, records) == digests[params.name]


@pytest.mark.slow
def test_the_largest_set_runs_on_its_own_build():
    with Target(fit="SIKEp964-r1").connect() as console:
        assert console.request("selftest")["SIKEp964-r1"] == "pass"


def test_keygen_after_kat_on_one_boot_is_fresh(soc):
    soc.use(P434)
    keys = set()
    for leave in ("wipe", "seed random"):
        soc.assign("seed", nist.seed(0))
        soc.request(leave)
        keys.add(soc.request("keygen")["pk"])
    assert len(keys - {upper(nist.record(P434).results["pk"])}) == 2


@pytest.mark.slow
@pytest.mark.parametrize("params", ROUND3, ids=lambda params: params.name)
def test_edge_cases_agree_with_the_model(soc, params):
    """test_own_sets.py has quick ones."""
    soc.use(params)
    for name, (sk, ct, valid) in edge_cases(params).items():
        soc.assign("sk", sk)
        soc.assign("ct", ct)
        assert oracle.validate(params, ct) == valid, name
        assert soc.request("validate")["valid"] == ("yes" if valid else "no"), name
        assert soc.request("decaps")["ss"] == upper(oracle.decaps(params, sk, ct)), name


@pytest.mark.slow
def test_encapsulation_to_a_malformed_key_is_refused(soc):
    """test_keys.py does so at a small prime."""
    soc.use(P434)
    for name in ("all zero", "p added at 275", "P and Q swapped"):
        soc.assign("pk", bad_public_keys(P434)[name])
        with pytest.raises(CommandError, match="pk is no valid public key"):
            soc.request("encaps")


@pytest.mark.slow
def test_selftest(soc):
    assert soc.request("selftest") == dict.fromkeys(["keccak", "drbg", *soc.sets], "pass")


@pytest.fixture(scope="module")
def small_argv():
    return Target().command(SMALL)


@pytest.fixture
def small_soc(small_argv):
    with Console(ProcessLink(small_argv)) as console:
        yield console


@pytest.mark.parametrize(("boot", "usual", "operations"), [("small_soc", SMALL, 4), slow("soc", P434, 200)])
def test_operations_mixed_with_bad_input_on_one_boot(request, boot, usual, operations):
    soc = request.getfixturevalue(boot)
    rng, counts = random.Random(operations), {}
    bad_lines = [
        "nonsense",
        "use p1",
        "sk = 00",
        "ct = " + "zz" * 346,
        "pk = " + "11" * 331,
        "seed = 1",
        "é" * 3000,
    ]
    for done in range(operations):
        step = ("keygen", "encaps", "decaps", "forged")[done % 4]
        if step == "keygen":
            params = rng.choice(ROUND3) if done % 20 == 4 else usual
            seed = rng.randbytes(48)
            generator = nist.Generator(seed)
            soc.use(params)
            soc.assign("seed", seed)
            pk, sk = oracle.keygen(
                params, generator.draw(params.message_bytes), generator.draw(params.scalar3_bytes)
            )
            expected = {"pk": pk}
        elif step == "encaps":
            ct, ss = oracle.encaps(params, pk, generator.draw(params.message_bytes))
            expected = {"ct": ct, "ss": ss}
        elif step == "decaps":
            expected = {"ss": ss}
        else:
            step, ct = "decaps", oracle.flipped(ct, -1)
            soc.assign("ct", ct)
            expected = {"ss": oracle.decaps(params, sk, ct)}
        for line in rng.sample(bad_lines, 2):
            with pytest.raises(CommandError):
                soc.request(line)
        reply = soc.request(step)
        cycles = reply.pop("cycles")
        assert reply == {name: upper(value) for name, value in expected.items()}
        assert counts.setdefault((params, step), cycles) == cycles


def run_script(sim_argv, folder, script, option):
    """What the simulator's `option` writes. Input from a file arrives on the same cycles in each run."""
    (folder / "script").write_text(script)
    with (folder / "script").open() as stdin:
        output = subprocess.check_output([*sim_argv, option, folder / "out", "--force"], stdin=stdin)
    assert b"error" not in output
    return (folder / "out").read_text()


def test_no_secret_steers_the_console_or_the_generator(small_argv, tmp_path):
    """The whole run's program counters and addresses, through parsing, echo, AES and printing."""

    def trace(script):
        return run_script(small_argv, tmp_path, script, "--audit")

    def session(digits, case):
        seed = "".join(random.Random(digits).choices(digits, k=96))
        drawn = bytes.fromhex(seed)
        sk = oracle.keygen(SMALL, drawn[:16], drawn[16:][: SMALL.scalar_bytes])[1]
        return trace(f"seed = {seed}\nsk = {case(sk.hex())}\nshow sk\n")

    assert session("0", str.lower) == session("0123456789abcdefABCDEF", str.upper)
    # The trace does see one branch go the other way.
    assert trace(f"seed = {'0' * 96} \n") != trace(f"seed = {'0' * 96}\t\n")


def test_the_console_keeps_no_copy_of_a_wiped_key_or_seed(small_argv, tmp_path):
    seed, sk = nist.seed(0), nist.record(SMALL).results["sk"]
    secrets = [sk[:8], sk[16:][: SMALL.scalar_bytes], nist.Generator(seed).key[:8]]
    typed = [seed[:8], upper(seed[:8]).encode(), upper(sk[:8]).encode()]

    def found(ending):
        script = f"seed = {upper(seed)}\nsk = {upper(sk)}\n{ending}"
        memories = run_script(small_argv, tmp_path, script, "--snapshot")
        return [secret for secret in secrets + typed if secret.hex() in memories]

    assert found("") == secrets
    assert found("wipe\n") == []


@pytest.mark.usefixtures("sim_argv")
class TestCommands:
    @pytest.mark.parametrize("options", [f"--set {SMALL_PRIME}", slow("")])
    def test_demo(self, cli, options):
        outcome = cli(f"demo {options}")
        bobs, alices = re.findall(r"'s secret +([0-9A-F]{32})\n", outcome.out)
        assert outcome.status == 0 and bobs == alices
        assert "SIKE was broken" in outcome.out and "ms at 100 MHz" in outcome.out
        if not options:
            readme = (EXAMPLES.parent / "README.md").read_text("utf-8")
            shown = re.findall(r"(?m)^.*\d (?:simulated )?cycles.*", readme)
            assert len(shown) == 4 and all(line in outcome.out for line in shown)

    def test_bench(self, cli):
        (result,) = json.loads(cli("bench --set SIKEp434 --json --profile").out)
        assert not lacking("bench", result)
        assert 0 < result["validation"] < result["keygen"] < result["decaps"]
        recorded = figures.load()["masks"][result["board"]]["SIKEp434"]["total"]
        assert result["protect"] and result["total"] == pytest.approx(recorded, rel=0.001)
        profile = result["profile"]
        assert profile["dsp_limit"] <= profile["lane_limit"] < result["total"]
        assert all(0 < wait["cycles"] < result["total"] / 2 for wait in profile["waits"].values())
        # Three walks of 108 4-isogenies and one of 137 3-isogenies: the tags have the right names.
        runs = {name: kernel["runs"] for name, kernel in profile["kernels"].items()}
        assert (runs["isogeny4"], runs["isogeny3"]) == (3 * 108, 137)

    def test_sim_answers_a_pipe_and_ends(self):
        output = subprocess.check_output([*LITESIKE, "sim"], input=b"\n# note\nuse p503\r\nlaunch\nping last")
        assert b"\r" not in output
        assert answers(output.replace(b"\n", b"\r\n")) == [
            {},
            "unknown command 'launch'; try help",
            {"ping": "last"},
        ]

    def test_sim_at_a_terminal_echoes_and_restores_it(self):
        keyboard, terminal = os.openpty()
        before = termios.tcgetattr(terminal)
        with subprocess.Popen([*LITESIKE, "sim"], stdin=terminal, stdout=subprocess.PIPE) as process:
            while b"Type help" not in process.stdout.readline():
                assert process.poll() is None
            os.write(keyboard, b"ping ab\x7f\r\x04")
            assert process.stdout.read() == b"sike> ping ab\b \b\nping = a\nok\nsike> \n"
        assert (process.returncode, termios.tcgetattr(terminal)) == (0, before)
        os.close(keyboard)
        os.close(terminal)

    def test_the_serial_path_over_sim_pty(self, cli):
        """The host finds the identity that it expects there, and so loads nothing."""
        record = nist.record(SMALL).results
        with running([*LITESIKE, "sim", "--pty", "--set", SMALL_PRIME]) as process:
            port = process.stdout.readline().decode().strip()
            with KeyEncapsulation(SMALL_PRIME, seed=nist.seed(0), port=port) as kem:
                assert kem.generate_keypair() == record["pk"]
                assert "is busy" in cli(f"bench --port {port}").err
            line = f"decaps --set {SMALL_PRIME} --port {port} --ss -"
            outcome = cli(line, stdin=str(nist.record(SMALL)).encode())
            assert outcome.raw == record["ss"] and "Loading" not in outcome.err

    def test_a_simulator_does_not_outlive_a_killed_parent(self, sim_argv):
        """The simulator inherits a pipe, which ends only when its last holder has gone."""
        script = (
            "import functools, os, subprocess, sys; from litesike.drivers import *;"
            "subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(1)]);"
            "console = Console(ProcessLink(sys.argv[1:])); console.link.write(b'selftest\\n' * 100);"
            "print(flush=True); console.link.process.wait()"
        )
        with running([sys.executable, "-c", script, *sim_argv]) as parent:
            assert parent.stdout.readline() == b"\n"
            parent.send_signal(signal.SIGKILL)
            assert select.select([parent.stdout], [], [], 20)[0] and parent.stdout.read() == b""

    @pytest.mark.slow
    def test_the_exchange_example(self):
        output = subprocess.check_output([sys.executable, EXAMPLES / "exchange.py"], text=True)
        assert len(re.findall(r"sent (\w{32}), received \1;", output)) == 2


@contextlib.contextmanager
def running(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()
