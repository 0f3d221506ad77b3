"""The SimpleSerial firmware, under ChipWhisperer's own client."""

import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from support import oracle
from support.soc import audit, on_pty

from litesike.drivers import Target
from litesike.schemes.sike.params import parameter_set
from litesike.toolchain import cache

PAGE = Path(__file__).parents[2] / "docs" / "chipwhisperer.md"
# It asks for a NumPy older than OR-Tools takes, so no extra can hold it. Its serial client works with ours.
CLIENT = ("chipwhisperer==6.0.0", "configobj==5.0.9", "ECpy==1.2.5", "libusb1==3.4.0", "tqdm==4.70.2")
PATIENCE = 600_000  # milliseconds
P434, P503 = parameter_set("p434"), parameter_set("p503")


@pytest.fixture(scope="module")
def client_folder():
    def install(folder):
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--target", folder, *CLIENT], check=True)

    return cache.build("chipwhisperer", CLIENT, install)


@pytest.fixture
def cw(client_folder, monkeypatch):
    monkeypatch.syspath_prepend(client_folder)
    return __import__("chipwhisperer")


@pytest.fixture(scope="module")
def port():
    with on_pty("--firmware", "simpleserial") as board:
        yield board.port


@pytest.fixture
def target(cw, port):
    target = cw.target(None, cw.targets.SimpleSerial2_CDC, dev_path=port)
    yield target
    target.close()


def status(target):
    return target.read_cmd("e", 1, PATIENCE)[3]


def ask(target, command, data=b"", subcommand=0, length=0):
    target.send_cmd(command, subcommand, data)
    reply = target.simpleserial_read_witherrors("r", length, timeout=PATIENCE) if length else None
    assert (reply["valid"] and list(reply["rv"]) == [0]) if reply else status(target) == 0
    return reply and bytes(reply["payload"])


def read(target, command, length):
    blocks = enumerate(range(0, length, 128))
    return b"".join(ask(target, command, b"", block, min(128, length - at)) for block, at in blocks)


def write(target, command, value):
    for block, at in enumerate(range(0, len(value), 128)):
        ask(target, command, value[at : at + 128], block)


def test_the_pages_program_gets_the_models_secret(target, client_folder, port):
    ask(target, "u", b"SIKEp434", length=12)
    (program,) = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)
    environment = os.environ | {"PYTHONPATH": str(client_folder)}
    printed = subprocess.check_output([sys.executable, "-c", program, port], env=environment, text=True)
    pk, sk = oracle.keygen(P434, bytes(16), bytes(range(16)))
    ct, ss = oracle.encaps(P434, pk, b"sixteen bytes in")
    assert printed == f"{ss.hex()}\n"
    assert [read(target, name, len(value)) for name, value in zip("PSC", (pk, sk, ct), strict=True)] == [
        pk,
        sk,
        ct,
    ]


@pytest.mark.slow
def test_each_operation_of_another_set(target):
    sizes = struct.unpack("<6H", ask(target, "u", b"SIKEp503", length=12))
    s, scalar, m = b"s" * 24, bytes(range(32)), bytes(24)
    (pk, sk), other = oracle.keygen(P503, s, scalar), oracle.keygen(P503, s, scalar[::-1])
    ct, ss = oracle.encaps(P503, pk, m)
    assert sizes == tuple(map(len, (pk, sk, ct, ss, m, scalar)))
    ask(target, "G", s + scalar)
    assert ask(target, "E", m, length=24) == ask(target, "D", length=24) == ss
    write(target, "S", other[1])
    assert ask(target, "D", length=24) == oracle.decaps(P503, other[1], ct) != ss


def refusal(target, command, data=b"", subcommand=0):
    target.send_cmd(command, subcommand, data)
    return status(target)


def test_a_value_that_was_never_set_is_an_error(target):
    ask(target, "u", b"SIKEp434", length=12)
    uses = [("E", bytes(16)), ("D",), (1, b"text", 1), ("P",), ("S",), ("C",)]
    assert [refusal(target, *use) for use in uses] == [18] * len(uses)
    write(target, "C", bytes(346))
    write(target, "P", bytes(256))
    write(target, "S", bytes(256))
    assert [refusal(target, *use) for use in (*uses[:3], ("P", b"", 2))] == [18] * 4
    ask(target, "u", length=12)
    assert refusal(target, "C") == 18


def test_bad_keys_are_refused(target):
    ask(target, "u", b"SIKEp434", length=12)
    pk, sk = oracle.keygen(P434, bytes(16), bytes(range(16)))
    ask(target, 1, bytes(range(16)), 2)
    assert read(target, "P", 330) == pk
    write(target, "C", bytes(346))
    write(target, "S", oracle.flipped(sk, 16)[:128])
    assert refusal(target, "D") == 20
    write(target, "P", bytes(330))
    assert (refusal(target, "E", bytes(16)), refusal(target, "C")) == (19, 18)


def test_blocks_come_back_whatever_their_zeros(target):
    ask(target, "u", b"SIKEp434", length=12)
    for ct in (bytes(346), b"\xff" * 346, bytes(n % 7 for n in range(346))):
        write(target, "C", ct)
        assert read(target, "C", 346) == ct


def test_each_bad_frame_gets_its_error_and_the_next_is_obeyed(target):
    assert ask(target, "v", length=1) == b"\x03"
    assert b"".join(found["cmd"] for found in target.get_simpleserial_commands(PATIENCE)) == b"vw\x01utPSCGED"
    for frame, error in [
        (("z", 0, b""), 1),
        ((1, 9, b""), 1),
        (("E", 0, b"short"), 4),
        (("G", 0, b"\x01" * 249), 4),
        ((1, 2, bytes(100)), 4),
        (("P", 200, b""), 4),
        (("C", 0, b"short"), 4),
        (("u", 0, b"SIKEp1"), 16),
        (("t", 0, b"nothing"), 16),
        (b"\x02v\x01\x02\x55\x00", 2),
        (b"\x09v\x01\x00", 5),
        (b"\x02v\x00", 4),
        (b"\x01" * 600 + b"\x00", 4),
    ]:
        target.write(frame) if isinstance(frame, bytes) else target.send_cmd(*frame)
        assert status(target) == error, frame
    target.reset_comms()
    assert ask(target, "v", length=1) == b"\x03"


def test_the_pin_follows_the_chosen_phase_whatever_the_key(cw):
    client, sent = cw.targets.SimpleSerial2_CDC(), bytearray()
    client.write, client.close = sent.extend, sent.clear
    for command, data in [("G", bytes(44)), ("G", b"\xa5" * 44), ("t", b"isogeny3"), ("G", bytes(44))]:
        client.send_cmd(command, 0, data)
    argv = Target(firmware="simpleserial").command()
    zeros, other, kernel = audit(argv, sent)[1]
    assert zeros == other
    assert zeros["cycles"] > zeros["triggered"] > kernel["triggered"] > 0
