"""`build --load` and `--flash`, with a stand-in that prints what openFPGALoader prints."""

import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from serial.tools.list_ports_common import ListPortInfo
from support.serial_board import Board

from litesike import __version__
from litesike.boards import loader
from litesike.cli import build
from litesike.drivers import serial_link
from litesike.errors import LiteSikeError
from litesike.soc.boards import BOARDS

SMALL, LARGE = (f"printf 'index 0:\\n\\tidcode {code}\\n'" for code in ("0x362d093", "0x13631093"))


@pytest.fixture
def board(stand_in, vivado, monkeypatch):
    monkeypatch.setattr(serial_link.list_ports, "comports", list)  # never a real board's

    def attach(detect=SMALL, program="echo Done"):
        stand_in(
            "openFPGALoader", f'echo "$*" >>calls; case "$*" in *--detect) {detect};; *) {program};; esac'
        )

    return attach


def ftdi(cause):
    return f"echo 'unable to open ftdi device: {cause}' >&2; exit 1"


def test_load_and_flash(litesike, board):
    board()
    status, out, _ = litesike("build", "--flash", "--load")
    assert status == 0 and "Self-test: not run, since no board with an FT2232 found" in out
    bitstream = Path("build/arty-a7-35/litesike.bit").absolute()
    calls = ["--detect", f"--write-flash --verify {bitstream}", "--detect", bitstream]
    assert Path("calls").read_text().splitlines() == [f"--board arty_a7_35t {call}" for call in calls]


@pytest.mark.parametrize(
    ("detect", "advice"),
    [
        (ftdi("-3 (device not found)"), "no board found"),
        ("true", "no board found"),
        (ftdi("-4 (usb_open() failed)"), "udev rules"),
        (ftdi("-5 (unable to claim usb device)"), "another program"),
        (ftdi("-6 (ftdi_usb_reset failed)"), "ftdi_usb_reset failed"),
        (LARGE, "use --board arty-a7-100"),
        ("echo idcode 0x3651093", "not the arty-a7-35's xc7a35t"),
    ],
)
def test_each_trouble_gets_its_advice_and_a_retry_does_not_rebuild(litesike, board, vivado, detect, advice):
    board(detect)
    status, _, err = litesike("build", "--load")
    assert status == 1 and advice in err
    assert ".bit" not in Path("calls").read_text()
    board()
    assert litesike("build", "--load")[0] == 0 and vivado() == 1


def test_a_ulx3s_is_loaded_and_told_from_an_arty(board, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    board("echo idcode 0x41113043")
    loader.program(BOARDS["ulx3s-85"], tmp_path / "a.bit", flash=True)
    assert (
        Path("calls").read_text().splitlines()[1] == f"--board ulx3s --write-flash --verify {tmp_path}/a.bit"
    )
    with pytest.raises(LiteSikeError, match="use --board ulx3s-85"):
        loader.program(BOARDS["arty-a7-35"], tmp_path / "a.bit", flash=False)
    board("echo idcode 0x41112043")
    with pytest.raises(LiteSikeError, match="not the ulx3s-85's LFE5U-85F$"):
        loader.program(BOARDS["ulx3s-85"], tmp_path / "a.bit", flash=False)


@pytest.mark.parametrize(
    ("system", "stand_ins", "advice"),
    [
        ("linux", {"program": "echo 'Verification failed at 4096'"}, "--load needs no flash"),
        ("win32", {"detect": ftdi("-4 (usb_open() failed)")}, "WinUSB: install it with Zadig"),
    ],
)
def test_a_bad_flash_and_a_missing_driver(board, monkeypatch, tmp_path, system, stand_ins, advice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loader, "sys", SimpleNamespace(platform=system))
    board(**stand_ins)
    with pytest.raises(LiteSikeError, match=advice):
        loader.program(BOARDS["arty-a7-35"], tmp_path / "a.bit", flash=True)


@pytest.mark.parametrize("flash", [False, True])
@pytest.mark.parametrize(
    "said", ["problem -1 written", "mpsse_write: fail to write with error -1 (usb bulk write failed)"]
)
def test_a_failed_usb_write_is_a_failed_load_whatever_the_status(board, monkeypatch, tmp_path, said, flash):
    monkeypatch.chdir(tmp_path)
    board(program=f"echo '{said}'; echo Done")
    with pytest.raises(LiteSikeError, match="a USB transfer to the board failed"):
        loader.program(BOARDS["arty-a7-35"], tmp_path / "a.bit", flash)


@pytest.mark.parametrize("program", ["exec sleep 60", "echo 'timeout: 3 3 0'; echo 'wait: Error'"])
def test_a_stalled_flash(litesike, board, monkeypatch, program):
    monkeypatch.setattr(loader, "FLASH_SECONDS", 0.5)
    board(program=program)
    status, _, err = litesike("build", "--flash")
    assert status == 1 and "the flash stalled" in err


@pytest.fixture
def uart(board, native, monkeypatch):
    """The second port of an attached A7-100T, with the native console behind it once it is reset."""
    board(LARGE)
    uart = Board(native)
    listed = ListPortInfo(uart.port, skip_link_detection=True)
    listed.vid, listed.pid, listed.location = 0x0403, 0x6010, "1-2:1.1"
    monkeypatch.setattr(serial_link.list_ports, "comports", lambda: [listed])
    yield uart
    uart.unplug()


def test_a_loaded_board_is_tested(litesike, uart, native):
    uart.reset()
    status, out, _ = litesike("build", "--load", board="arty-a7-100")
    assert status == 0 and "Self-test: passed (keccak, drbg, SIKEp434, " in out
    native.corrupt("decaps")
    status, out, err = litesike("build", "--load", "--port", uart.port, board="arty-a7-100")
    assert status == 1 and "Loaded." in out and "the self-test failed: SIKEp434: the secrets" in err


@pytest.mark.parametrize("version", [__version__, "0.1.0"])
def test_a_key_on_the_board_stops_a_new_bitstream(litesike, uart, native, version):
    native.info["version"] = version
    uart.reset()
    uart.typed("keygen")
    status, _, err = litesike("build", "--load", board="arty-a7-100")
    assert status == 1 and "holds a key that a new bitstream would erase" in err
    assert not Path("calls").exists()
    assert "Loaded." in litesike("build", "--load", "--force", board="arty-a7-100")[1]


def test_the_test_waits_for_a_board_that_starts_from_its_flash(litesike, uart, monkeypatch):
    litesike("build", board="arty-a7-100")
    with monkeypatch.context() as impatient:
        impatient.setattr(build, "_ANSWER_SECONDS", 0.1)
        status, _, err = litesike("build", "--flash", board="arty-a7-100")
    assert status == 1 and "does not answer" in err and "while jumper JP1" in err
    threading.Timer(2, uart.reset).start()
    status, out, _ = litesike("build", "--flash", board="arty-a7-100")
    assert status == 0 and "Self-test: passed" in out


def test_a_board_that_still_runs_an_older_bitstream_is_no_pass(litesike, uart, native):
    native.info["version"] = "0.1.0"
    uart.reset()
    status, _, err = litesike("build", "--flash", board="arty-a7-100")
    assert status == 1 and "the self-test failed" in err and "version 0.1.0" in err


def test_the_wrong_port_is_no_pass(litesike, board, uart):
    uart.reset()
    board(SMALL)
    status, _, err = litesike("build", "--load")
    assert status == 1 and "holds a build for arty-a7-100, not for arty-a7-35" in err
    status, _, err = litesike("build", "--load", "--port", "nowhere")
    assert status == 1 and "the self-test was not run: there is no serial port nowhere" in err
    assert litesike("build", "--port", uart.port)[0] == 2
