"""The serial path and its failures, on pseudo-terminals. test_soc.py runs it on the simulated SoC."""

import contextlib
import errno
import os
import threading
from pathlib import Path

import pytest
import serial
from serial.tools.list_ports_common import ListPortInfo
from support import nist
from support.serial_board import Board

from litesike.drivers import (
    HeldKeyError,
    KeyEncapsulation,
    LinkError,
    LiteSikeError,
    ResetError,
    Target,
    console,
    serial_link,
)
from litesike.schemes.sike.params import SETS

RECORD = nist.record(SETS["SIKEp434"]).results
BANNER = b"\r\n# LiteSIKE. SIKE was broken in 2022 and protects nothing.\r\n"


@pytest.fixture
def board(native):
    board = Board(native)
    yield board
    board.unplug()


def test_two_objects_take_turns_on_one_port_without_sharing_a_seed(board):
    board.reset()
    with (
        KeyEncapsulation("p434", seed=nist.seed(0), port=board.port) as seeded,
        KeyEncapsulation("p434", port=board.port) as other,
    ):
        public_key = seeded.generate_keypair()
        ciphertext, secret = other.encap_secret(public_key)
        assert public_key == RECORD["pk"] and ciphertext != RECORD["ct"]
        assert seeded.decap_secret(ciphertext) == secret
        with pytest.raises(LiteSikeError, match="seeded generator was lost"):
            seeded.generate_keypair()


def test_the_handshake_drops_a_half_typed_line_and_a_stale_seed(board):
    board.reset()
    os.write(board.far_end, f"seed = {nist.seed(0).hex()}\npk = {RECORD['pk'].hex()}\nwipe".encode())
    with Target(port=board.port).connect() as connection:
        assert connection.info["random"] == "entropy"
        assert connection.request("show pk").data("pk", 330) == RECORD["pk"]


def test_the_handshake_outlasts_a_reset_that_eats_the_greeting(board):
    def boot_late():
        os.read(board.cable, 4096)
        board.reset()

    threading.Thread(target=boot_late).start()
    with Target(port=board.port).connect() as connection:
        assert connection.clock_hz == 100_000_000


def test_the_first_request_outlasts_a_reset_at_opening_but_a_later_reset_is_reported(board, monkeypatch):
    """As jumper JP2 does: what is sent before the firmware has started again is lost."""
    opened = serial.Serial.open

    def restart():
        os.set_blocking(board.cable, False)
        with contextlib.suppress(BlockingIOError):
            os.read(board.cable, 4096)
        os.write(board.cable, BANNER)
        os.set_blocking(board.cable, True)
        for answer in (b"lines = 1\r\nok\r\n", BANNER):
            os.read(board.cable, 4096)
            os.write(board.cable, answer)

    def open_and_reset(port):
        opened(port)
        (timer := threading.Timer(0.05, restart)).daemon = True
        timer.start()

    monkeypatch.setattr(serial.Serial, "open", open_and_reset)
    monkeypatch.setattr("litesike.drivers.target._RESET_SECONDS", 1.5)
    with Target(port=board.port, timeout=5).start() as program:
        assert program.request("anything") == {"lines": "1"}
        with pytest.raises(ResetError):
            program.request("more")


def test_closing_leaves_no_key_and_gives_the_next_person_echo(board):
    board.reset()
    with KeyEncapsulation("p434", seed=nist.seed(0), port=board.port) as kem:
        kem.generate_keypair()
    with serial.Serial(board.port, timeout=10) as terminal:
        terminal.write(b"show sk\r")
        assert b"show sk\r\nerror: no sk yet" in terminal.read_until(b"HEX")


def test_the_handshake_greets_for_as_long_as_the_timeout(board, monkeypatch):
    def boot_after_ten_greetings():
        heard = b""
        while heard.count(b"ping") < 10:
            heard += os.read(board.cable, 4096)
        board.reset()

    monkeypatch.setattr(console, "_FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(console, "_LONGEST_WAIT_SECONDS", 0.01)
    threading.Thread(target=boot_after_ten_greetings, daemon=True).start()
    with Target(port=board.port, timeout=60).connect() as connection:
        assert connection.clock_hz == 100_000_000


def typed(board, line):
    """The answer that a person gets at a terminal."""
    with serial.Serial(board.port, timeout=30) as terminal:
        terminal.write(f"{line}\rping done\r".encode())
        return terminal.read_until(b"ping = done").decode()


@pytest.fixture
def left_key(board):
    """Leaves a key on the board, and gives a function that says whether it is still there."""
    board.reset()
    typed(board, f"sk = {RECORD['sk'].hex()}")
    return lambda: f"sk = {RECORD['sk'].hex().upper()}" in typed(board, "show sk")


@pytest.mark.parametrize(
    "line", ["demo", "keygen", "encaps --pk rsp", "decaps --sk rsp --ct rsp", "kat rsp", "bench"]
)
def test_a_command_needs_force_to_replace_a_key_that_was_left(board, left_key, cli, line):
    Path("rsp").write_text(str(nist.record(SETS["SIKEp434"])))
    outcome = cli(f"{line} --port {board.port}")
    assert outcome.status == 1 and "holds a key" in outcome.err and "--force" in outcome.err
    assert left_key()
    assert cli(f"{line} --port {board.port} --force").status == 0
    assert "no sk yet" in typed(board, "show sk")


def test_python_leaves_a_key_that_was_left(board, left_key):
    with Target(port=board.port).connect() as connection:
        connection.request("selftest")
        for line in ("keygen", "USE p503", f"sk={RECORD['sk'].hex()}"):
            with pytest.raises(HeldKeyError):
                connection.request(line)
    with KeyEncapsulation("p434", port=board.port) as kem, pytest.raises(HeldKeyError, match="force=True"):
        kem.generate_keypair()
    with pytest.raises(HeldKeyError, match="other firmware"):
        KeyEncapsulation("p434_compressed", port=board.port)
    assert left_key()
    with KeyEncapsulation("p434", port=board.port, force=True) as kem:
        kem.generate_keypair()
    assert not left_key()


def test_a_reset_in_mid_operation_is_reported_and_the_next_call_works(board, native):
    board.reset()
    with KeyEncapsulation("p434", RECORD["sk"], port=board.port) as kem:
        native.functions["decaps"] = lambda *arguments: board.reset() or b""
        with pytest.raises(ResetError, match="was reset, so `decaps` was not completed"):
            kem.decap_secret(RECORD["ct"])
        native.restore()
        assert kem.decap_secret(RECORD["ct"]) == RECORD["ss"]


def test_a_trap_is_reported_with_its_cause(board, native):
    board.reset()
    native.fail("entropy", "CPU trap: illegal instruction")
    with (
        KeyEncapsulation("p434", port=board.port) as kem,
        pytest.raises(ResetError, match="illegal instruction"),
    ):
        kem.generate_keypair()


def test_unplugging_in_mid_operation_is_reported(board, native):
    board.reset()
    native.functions["entropy"] = lambda length: board.unplug() or b""
    with KeyEncapsulation("p434", port=board.port) as kem, pytest.raises(LinkError, match="unplugged"):
        kem.generate_keypair()


def test_a_replugged_board_opens_while_an_old_object_still_names_it(board, native, tmp_path):
    """As when a notebook's cell is run again."""
    port = tmp_path / "ttyUSB1"
    port.symlink_to(board.port)
    board.reset()
    with KeyEncapsulation("p434", port=str(port)):
        board.unplug()
        board.plug()
        port.unlink()
        port.symlink_to(board.port)
        board.reset()
        with KeyEncapsulation("p434", RECORD["sk"], port=str(port)) as kem:
            assert kem.decap_secret(RECORD["ct"]) == RECORD["ss"]


@pytest.mark.parametrize("noise", [b"\xf8", b"ss = 0"])
def test_a_damaged_answer_is_never_returned(board, native, noise):
    board.reset()
    native.functions["decaps"] = lambda *arguments: os.write(board.cable, noise) and RECORD["ss"]
    with (
        KeyEncapsulation("p434", RECORD["sk"], port=board.port) as kem,
        pytest.raises(LinkError, match="damaged"),
    ):
        kem.decap_secret(RECORD["ct"])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"", "does not answer; is the LiteSIKE bitstream loaded"),
        (b"\x80\x00\xf8x\x80\xfe\x00", "baud rate is not 115200"),
        (b"Command not found\r\nlitex> ", "not a LiteSIKE console.*litex>"),
        (b"?\r\nec", "within 0.5 s. If its console is slow"),
        (b"C0FFEE\r\ncycles = 12", "within 0.5 s. If its console is slow"),
    ],
)
def test_a_port_with_something_else_behind_it(board, answer, cause):
    threading.Thread(target=lambda: os.read(board.cable, 4096) and os.write(board.cable, answer)).start()
    with pytest.raises(LinkError, match=cause):
        Target(port=board.port, timeout=0.5).connect()


@pytest.mark.parametrize("options", [{"board": "arty-a7-35"}, {"fit": "p434"}])
def test_a_board_with_another_build_is_refused(board, options):
    board.reset()
    with pytest.raises(LiteSikeError, match="holds a build for"):
        Target(port=board.port, **options).connect()


def test_a_port_that_cannot_be_opened(board, tmp_path, monkeypatch):
    with pytest.raises(LinkError, match="there is no serial port"):
        serial_link.SerialLink(str(tmp_path / "ttyUSB9"))
    (tmp_path / "file").touch()
    with pytest.raises(LinkError, match="cannot use .* as a serial port"):
        serial_link.SerialLink(str(tmp_path / "file"))
    with contextlib.closing(serial_link.SerialLink(board.port)), pytest.raises(LinkError, match="is busy"):
        serial_link.SerialLink(board.port)

    def deny(*arguments):  # root can open anything
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(LinkError, match="no permission"):
        patch.setattr(os, "open", deny)
        serial_link.SerialLink(board.port)


def usb(device, pid=0x6010, **attributes):
    port = ListPortInfo(device, skip_link_detection=True)
    vars(port).update(vid=0x0403, pid=pid, **attributes)
    return port


LINUX = [usb(f"/dev/ttyUSB{i}", location=f"1-2.1:1.{i}", manufacturer="Digilent") for i in (0, 1)]
ULX3S = usb("/dev/ttyUSB4", 0x6015, location="1-5", product="ULX3S FPGA 85K v3.0.8")


@pytest.mark.parametrize(
    ("ports", "expected"),
    [
        ([*LINUX, usb("/dev/ttyUSB2", 0x6001, location="1-3")], "/dev/ttyUSB1"),
        ([*LINUX, usb("/dev/ttyUSB3", location="1-4:1.1", manufacturer="Lattice")], "/dev/ttyUSB1"),
        ([ULX3S, usb("/dev/ttyUSB5", 0x6015, product="FT231X USB UART")], "/dev/ttyUSB4"),
        ([usb("COM7", 0x6015)], "COM7"),
        ([usb("COM7", 0x6015), usb("COM4", serial_number="210319B")], "COM4"),
        ([usb("COM3", serial_number="210319A"), usb("COM4", serial_number="210319B")], "COM4"),
        (
            [usb(f"/dev/cu.usbserial-210319B{i}", location="20-1") for i in (0, 1)],
            "/dev/cu.usbserial-210319B1",
        ),
    ],
)
def test_auto_picks_the_second_interface(monkeypatch, ports, expected):
    monkeypatch.setattr(serial_link.list_ports, "comports", lambda: ports)
    assert Target(port="auto").device() == expected


def test_auto_takes_a_nexys_videos_ft232r_and_never_its_jtag(monkeypatch):
    uart = usb("/dev/ttyUSB2", 0x6001, location="1-3", manufacturer="FTDI")
    jtag = [
        usb(f"/dev/ttyUSB{i}", location=f"1-2:1.{i}", manufacturer="Digilent", serial_number="210276AEF6A5")
        for i in (0, 1)
    ]
    for board, ports in ((None, [*jtag, uart]), ("nexys-video", [uart]), ("nexys-video", [*LINUX, uart])):
        monkeypatch.setattr(serial_link.list_ports, "comports", ports.copy)
        assert Target(board, port="auto").device() == uart.device
    for ports in (jtag, [uart]):
        monkeypatch.setattr(serial_link.list_ports, "comports", ports.copy)
        with pytest.raises(LinkError, match="a Nexys Video needs"):
            Target(port="auto").device()


@pytest.mark.parametrize(
    ("ports", "cause"),
    [
        ([], "no Arty found"),
        ([*LINUX, ULX3S], "several boards"),
        ([*LINUX, usb("/dev/ttyUSB3", location="1-4:1.1", manufacturer="Digilent")], "several boards"),
    ],
)
def test_auto_does_not_guess(monkeypatch, ports, cause):
    monkeypatch.setattr(serial_link.list_ports, "comports", lambda: ports)
    with pytest.raises(LinkError, match=cause):
        Target(port="auto").connect()
