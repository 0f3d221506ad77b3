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

from litesike.cli.report import _question
from litesike.drivers import (
    HeldKeyError,
    KeyEncapsulation,
    LinkError,
    LiteSikeError,
    Program,
    ResetError,
    Signature,
    Target,
    console,
    device,
    serial_link,
)
from litesike.drivers.device import Device
from litesike.schemes.csidh.params import CSIDH512
from litesike.schemes.sike.params import SETS
from litesike.soc.builds import select

P434 = SETS["SIKEp434"]
RECORD = nist.record(P434).results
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
    monkeypatch.setattr("litesike.drivers.device._RESET_SECONDS", 1.5)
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


@pytest.fixture
def left_key(board):
    """Leaves a key on the board, and gives a function that says whether it is still there."""
    board.reset()
    board.typed(f"sk = {RECORD['sk'].hex()}")
    return lambda: f"sk = {RECORD['sk'].hex().upper()}" in board.typed("show sk")


@pytest.mark.parametrize(
    "line", ["demo", "keygen", "encaps --pk rsp", "decaps --sk rsp --ct rsp", "kat rsp", "bench"]
)
def test_a_command_needs_force_to_replace_a_key_that_was_left(board, left_key, cli, line):
    Path("rsp").write_text(str(nist.record(SETS["SIKEp434"])))
    outcome = cli(f"{line} --port {board.port}")
    assert outcome.status == 1 and "holds a key" in outcome.err and "--force" in outcome.err
    assert left_key()
    assert cli(f"{line} --port {board.port} --force").status == 0
    assert "no sk yet" in board.typed("show sk")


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


@pytest.fixture
def loads(board, native, monkeypatch):
    """Stands in for the upload, which tests/soc tries. Lists the hardware and the firmware of each."""
    made = []

    def load(port, hardware, firmware, timeout, force):
        made.append((hardware, firmware.name))
        native.info["firmware"] = firmware.identity
        board.reset()
        return Program(serial_link.SerialLink(port()), timeout)

    monkeypatch.setattr(device, "load_firmware", load)
    return made


def test_connecting_loads_firmware_only_if_its_identity_differs(board, native, loads, build):
    board.reset()
    for needs, names in ((P434, []), (CSIDH512, ["CSIDH"]), (CSIDH512, []), (None, []), (P434, ["SIKE"])):
        Target(port=board.port).connect(needs).close()
        assert loads == [(build, name) for name in names]
        loads.clear()
    Target(port=board.port).connect(SETS["SIKEp751"]).close()
    assert not loads
    Target(port=board.port, protect=False).connect(P434).close()
    assert loads == [(build, "SIKE")]


@pytest.mark.parametrize(
    "connect",
    [
        lambda **target: Target(**target).connect(CSIDH512).close(),
        lambda **target: Target(**target, protect=False).connect().close(),
        lambda **target: Signature("p324_3", **target).free(),
    ],
    ids=["another scheme", "no masks", "a host class"],
)
def test_connecting_loads_nothing_over_a_key_without_force(board, left_key, loads, connect):
    with pytest.raises(HeldKeyError, match="other firmware"):
        connect(port=board.port)
    assert left_key() and not loads
    connect(port=board.port, force=True)
    assert len(loads) == 1


def test_an_object_is_refused_other_firmware_on_a_port_that_is_in_use(board, loads):
    board.reset()
    with KeyEncapsulation("p434", RECORD["sk"], port=board.port) as kem:
        with pytest.raises(LiteSikeError, match="is in use"):
            KeyEncapsulation("p434", port=board.port, protect=False, force=True)
        assert kem.decap_secret(RECORD["ct"]) == RECORD["ss"] and not loads


def test_an_older_bitstream_is_told_to_load_again_and_keeps_its_key(board, native, loads, cli):
    native.info = {"version": "0.1.0", "board": "arty-a7-100", "clock_hz": 10**8, "backend": "engine"}
    board.reset()
    board.typed(f"sk = {RECORD['sk'].hex()}")
    outcome = cli(f"demo --port {board.port}")
    assert outcome.status == 1 and "version 0.1.0; run `litesike build --load`" in outcome.err and not loads
    with Target(port=board.port).connect() as connection:  # which is how its key can be saved
        assert connection.request("show sk").data("sk", len(RECORD["sk"])) == RECORD["sk"]


def test_a_users_board_needs_its_file_only_for_other_firmware(board, native, loads, tmp_path):
    file = tmp_path / "board.py"
    file.write_text(
        "from litesike.boards.own import litex_board\n"
        'BOARD = litex_board("mine", "digilent_arty", variant="a7-100")\n'
    )
    native.info["board"] = "mine"
    board.reset()
    Target(port=board.port).connect(P434).close()
    with pytest.raises(LiteSikeError, match="is a mine: give its --board file"):
        Target(port=board.port).connect(CSIDH512)
    assert not loads
    Target(str(file), port=board.port).connect(CSIDH512).close()
    assert loads == [(select(str(file)), "CSIDH")]


def test_what_new_firmware_printed_during_its_load_is_not_lost(board, monkeypatch):
    def load(port, hardware, firmware, timeout, force):
        return Program(serial_link.SerialLink(port()), timeout, b"Hello there\r\n")

    monkeypatch.setattr(device, "load_firmware", load)
    target = Target(port=board.port, firmware="console", timeout=0.3)
    with target.start() as program:
        assert program.read_line() == "Hello there"
    with pytest.raises(LinkError, match="it says 'Hello there'"):
        target.connect()


def test_a_report_questions_a_board_beside_its_key(board, left_key, build):
    answers = _question(build, board.port)
    assert answers.get("SIKEp434") == "pass" and "keygen_cycles" not in answers and left_key(), answers
    answers = _question(select("arty-a7-35"), board.port)
    assert answers["board"] == build.board.name and "not for arty-a7-35" in answers["error"] and left_key()
    board.typed("wipe")
    assert _question(build, board.port)["keygen_cycles"] == "300000"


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


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"board": "arty-a7-35"}, "holds a build for arty-a7-100, not for arty-a7-35"),
        ({"fit": "p434"}, "holds the build arty-a7-100, not that of --fit p434"),
    ],
)
def test_a_board_with_another_build_is_refused(board, options, cause):
    board.reset()
    with pytest.raises(LiteSikeError, match=cause):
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
    assert Device(port="auto").device() == expected


def test_auto_takes_a_nexys_videos_ft232r_and_never_its_jtag(monkeypatch):
    uart = usb("/dev/ttyUSB2", 0x6001, location="1-3", manufacturer="FTDI")
    jtag = [
        usb(f"/dev/ttyUSB{i}", location=f"1-2:1.{i}", manufacturer="Digilent", serial_number="210276AEF6A5")
        for i in (0, 1)
    ]
    for board, ports in ((None, [*jtag, uart]), ("nexys-video", [uart]), ("nexys-video", [*LINUX, uart])):
        monkeypatch.setattr(serial_link.list_ports, "comports", ports.copy)
        assert Device(board=board, port="auto").device() == uart.device
    for ports in (jtag, [uart]):
        monkeypatch.setattr(serial_link.list_ports, "comports", ports.copy)
        with pytest.raises(LinkError, match="a Nexys Video needs"):
            Device(port="auto").device()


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
