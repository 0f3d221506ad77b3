"""KeyEncapsulation and Console, over a child process."""

import gc
import subprocess
import sys
import time

import pytest
from support import nist, oracle

from litesike.drivers import (
    CommandError,
    Console,
    KeyEncapsulation,
    LinkError,
    LiteSikeError,
    ProcessLink,
    Target,
)
from litesike.schemes.sike.params import SETS

P434 = SETS["SIKEp434"]


def known(field):
    return nist.record(P434).results[field]


def test_a_seed_gives_the_known_answers(native):
    with KeyEncapsulation("p434", seed=nist.seed(0)) as kem:
        assert kem.cycles is None
        assert kem.generate_keypair() == known("pk")
        assert kem.export_secret_key() == known("sk")
        assert kem.encap_secret(known("pk")) == (known("ct"), known("ss"))
        assert kem.decap_secret(bytearray(known("ct"))) == known("ss")
        assert (kem.cycles, kem.seconds) == (560_000, 0.0056)
        assert kem.details["length_ciphertext"] == len(known("ct"))
    assert "entropy" not in native.calls


def test_two_parties_agree_on_real_entropy(native):
    with KeyEncapsulation("SIKEp434") as alice, KeyEncapsulation("SIKEp434") as bob:
        ciphertext, secret = bob.encap_secret(alice.generate_keypair())
        assert alice.decap_secret(ciphertext) == secret
    assert native.calls.count("entropy") == 3


def test_encapsulating_to_someone_else_keeps_ones_own_key(native):
    with KeyEncapsulation("SIKEp434", known("sk")) as kem:
        kem.encap_secret(nist.record(P434, 1).results["pk"])
        assert kem.decap_secret(known("ct")) == known("ss")


def test_mistakes_are_named_and_leave_the_object_usable(native):
    with KeyEncapsulation("SIKEp434", seed=nist.seed(0)) as kem:
        with pytest.raises(LiteSikeError, match="no secret key"):
            kem.decap_secret(known("ct"))
        with pytest.raises(LiteSikeError, match="564 bytes, expected 330 for SIKEp434.*pk of SIKEp751"):
            kem.encap_secret(bytes(564))
        with pytest.raises(TypeError, match="bytes.fromhex"):
            kem.encap_secret(known("pk").hex())
        assert kem.generate_keypair() == known("pk")
    with pytest.raises(LinkError, match="freed"):
        kem.generate_keypair()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("Kyber512", {}, "unknown parameter set"),
        ("p503", {"fit": "p434"}, "SIKEp503 does not fit arty-a7-100-SIKEp434.*--fit SIKEp503"),
        ("p434", {"board": "nexys"}, "unknown board"),
        ("p434", {"backend": "gpu"}, "unknown back end"),
        ("p434", {"seed": b"short"}, "seed has 5 bytes, expected 48"),
        ("p434", {"timeout": 0}, "positive number"),
    ],
)
def test_bad_arguments(native, name, options, cause):
    with pytest.raises(LiteSikeError, match=cause):
        KeyEncapsulation(name, **options)


def test_a_failed_entropy_source_is_an_error(native):
    native.fail("entropy", "the source is stuck")
    with KeyEncapsulation("SIKEp434") as kem, pytest.raises(CommandError, match="the source is stuck"):
        kem.generate_keypair()


def test_a_late_answer_is_never_taken_for_the_next_one(native):
    native.functions["decaps"] = lambda *arguments: time.sleep(1) or bytes(16)
    with Target().connect() as console:
        console.assign("sk", known("sk"))
        console.assign("ct", known("ct"))
        console.timeout = 0.1
        with pytest.raises(LinkError, match="did not answer `decaps` within 0.1 s"):
            console.request("decaps")
        console.timeout = 60
        assert console.request("show ct") == {"ct": known("ct").hex().upper()}


@pytest.mark.parametrize("line", ["", "# note", "info\nwipe"])
def test_a_request_that_would_not_get_one_answer_is_refused(native, line):
    with Target().connect() as console, pytest.raises(LiteSikeError, match="one line"):
        console.request(line)


def test_a_simulator_that_dies_is_reported(native):
    with Target().connect() as console:
        native.functions["entropy"] = lambda length: console.link.process.kill() or b""
        for _ in range(2):
            with pytest.raises(LinkError, match="killed by signal 9"):
                console.request("keygen")
    with pytest.raises(LinkError, match="exited with status 1: out of cheese"):
        Console(ProcessLink([sys.executable, "-c", "raise SystemExit('out of cheese')"]))


def test_a_forgotten_object_ends_its_simulator(native):
    kem = KeyEncapsulation("SIKEp434")
    process = kem._session.console.link.process
    del kem
    gc.collect()
    assert process.poll() is not None


def test_a_forged_ciphertext_gives_another_secret_and_no_error(native):
    forged = oracle.flipped(known("ct"))
    with KeyEncapsulation("SIKEp434", known("sk")) as kem:
        assert kem.decap_secret(forged) == oracle.decaps(P434, known("sk"), forged) != known("ss")


def test_the_driver_and_the_command_line_need_no_posix_module():
    script = """
import sys, subprocess, serial.tools.list_ports  # these choose their own system's modules
sys.modules.update(dict.fromkeys(["fcntl", "termios", "tty", "pty", "pwd", "grp", "resource"]))
import litesike.drivers, litesike.cli.main
litesike.cli.main.make_parser()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
