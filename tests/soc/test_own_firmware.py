"""A user's own C: in the simulator, and loaded over the UART into a simulator that stands in for a board."""

import dataclasses
import os
import signal
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import nist
from support.soc import HUNG, PROGRAMS, holders, image_of, main_ram, on_pty, run, snapshot

from litesike.api import Fp, Prime
from litesike.boards.design import design
from litesike.drivers import CommandError, HeldKeyError, LinkError, LiteSikeError, ProcessLink, Target, upload
from litesike.drivers.serial_link import SerialLink
from litesike.schemes.sike.params import ROUND3
from litesike.sim import launch, simulator
from litesike.soc import boot, image
from litesike.soc.builds import select
from litesike.soc.own_firmware import own_firmware
from litesike.toolchain import tools

BOARD = "arty-a7-35"
BUILD = select(BOARD)
HOSTED, SMALL = PROGRAMS / "own" / "hosted.c", PROGRAMS / "own" / "small.c"
SIM = [sys.executable, "-m", "litesike", "sim", "--board", BOARD]


def generated_for(path):
    return own_firmware(path, BUILD, {}).sources(0).generated


@pytest.fixture(scope="module")
def small():
    return image_of(BUILD, own_firmware(SMALL, BUILD, {})).read_bytes()


@contextmanager
def powered():
    with on_pty("--board", BOARD) as process:
        process.target = Target(BOARD, port=process.port, firmware=SMALL)
        yield process


@pytest.fixture(scope="module")
def board():
    """Each test starts from whatever the last one left, as with a real board."""
    with powered() as process:
        yield process


def runs_small(target):
    with target.start() as program:
        return program.read_line() == "small" and program.request("anything") == {"lines": "1"}


def test_the_c_library_the_timer_and_entropy_work():
    with Target(BOARD, firmware=HOSTED).start() as program:
        first, second = program.request("0x7fffffff"), program.request("0x7fffffff")
        assert first.number("square") == (2**31 - 1) ** 2
        assert first.number("cycles") == second.number("cycles") > 100
        assert first.data("noise", 8) != second.data("noise", 8)
        with pytest.raises(CommandError, match="out of range"):
            program.request("9" * 20)
        program.write(b".\r")
        assert program.read_line() == "error: the program ended with status 7"


@pytest.mark.slow
def test_own_kernels_and_the_kem_share_the_console():
    with Target(BOARD, firmware=PROGRAMS / "own" / "served").connect() as console:
        x = 3**70
        cube = console.request(f"cube = {x.to_bytes(16, 'little').hex()}").data("cube", 16)
        assert int.from_bytes(cube, "little") == pow(x, 3, 2**127 - 1)
        console.assign("ct", nist.record(ROUND3[0]).results["ct"])
        assert console.request("validate")["valid"] == "yes"


@pytest.mark.slow
def test_sim_relays_to_a_board(board):
    relay = [*SIM, "--firmware", SMALL, "--port", board.target.port, "--timeout", 5]
    assert run(list(map(str, relay)), "a\n").stdout == b"small\nlines = 1\nok\n"


@pytest.mark.slow
def test_a_board_with_a_lower_clock_gets_firmware_for_that(monkeypatch):
    hardware, slower = (
        launch._elaborated(BUILD, True)[0],
        design(dataclasses.replace(BUILD, clock_mhz=80)).software,
    )
    monkeypatch.setattr(launch, "_elaborated", lambda *_: (hardware, slower))
    monkeypatch.setattr(upload, "SerialLink", lambda _: ProcessLink([*simulator(BUILD), "--survive-traps"]))
    assert runs_small(Target(BOARD, port="any", firmware=SMALL))


@pytest.mark.slow
def test_sim_passes_a_pipe_straight_to_the_firmware():
    assert run([*SIM, "--firmware", SMALL], "a\nb\n").stdout == b"small\nlines = 1\nok\nlines = 2\nok\n"


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("absent.c", None, "there is no firmware at"),
        ("main.py", "", "neither a .c file nor a folder"),
        ("main.c", "volatile char big[81920]; int main(void) { return big[1]; }", "main RAM is too small"),
    ],
)
def test_bad_firmware_is_refused_before_the_port_is_opened(tmp_path, name, text, cause):
    if text is not None:
        (tmp_path / name).write_text(text)
    with pytest.raises(LiteSikeError, match=cause):
        Target(BOARD, port=str(tmp_path / "no port"), firmware=tmp_path / name).start()


def test_firmware_without_a_console_is_not_waited_for():
    with pytest.raises(LiteSikeError, match="never calls program_serve"):
        Target(BOARD, firmware=SMALL).connect()


def test_a_file_saved_on_windows_gets_its_kernels(tmp_path):
    (tmp_path / "main.c").write_bytes(b'\xef\xbb\xbf#include "field.h"\r\n/* caf\xe9 */\r\n')
    kernel = "@F.kernel\ndef cube(x: Fp) -> Fp: return x**3\n"
    (tmp_path / "field.py").write_text(f"from litesike.api import Fp, Prime\nF = Prime(7)\n{kernel}")
    assert "kernel_cube" in generated_for(tmp_path)["own/field.h"]


@pytest.mark.slow
def test_a_changed_header_is_compiled_again(tmp_path):
    (tmp_path / "main.c").write_text('#include "a.h"\nint main(void) { return B; }')
    (tmp_path / "a.h").write_text('#include "b.h"\n')
    for status in (1, 2):
        (tmp_path / "b.h").write_text(f"#define B {status}\n")
        with Target(BOARD, firmware=tmp_path).start() as program:
            assert program.read_line().endswith(f"status {status}")


def test_a_change_to_any_of_a_users_files_gives_a_new_image(tmp_path, monkeypatch):
    """Without the slow part: each image here is empty, and has only its place in the cache."""
    software, folder = launch._elaborated(BUILD, True)[1], tmp_path / "mine"
    monkeypatch.setattr(image._Compiler, "link", lambda *_: 0)
    monkeypatch.setattr(image._Compiler, "finish", lambda _: None)
    monkeypatch.setenv("PATH", str(Path(tools.find(tools.RISCV_GCC)).parent), prepend=os.pathsep)
    monkeypatch.setenv("LITESIKE_HOME", str(tmp_path))
    files = {
        "main.c": '#define TEXT(name) #name\n#include TEXT(n.h)\n#include "k.h"\nint n = N + 5;',
        "n.h": "#define N 5\n",
        "k.py": "from limits import *\n@F.kernel\ndef more(x: Fp) -> Fp: return x + 5\n",
        "limits.py": "from litesike.api import *\nF = Prime(7)\nF.table('limits', [5])\n",
    }
    folder.mkdir()
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def built(changed=None):
        for name, text in files.items():
            (folder / name).write_text(text.replace("5", "6") if name == changed else text)
        firmware = own_firmware(folder, BUILD, {})
        return image.build_image(BUILD, software, firmware), firmware.identity

    first, changes = built(), {name: built(name) for name in files}
    assert built() == first
    assert len({first[0], *(path for path, _ in changes.values())}) == 1 + len(files)
    assert first[1] not in (changes[name][1] for name in ("main.c", "k.py", "limits.py"))


def test_a_changed_header_is_compiled_again_in_software(tmp_path):
    (tmp_path / "main.c").write_text(
        "#define TEXT(name) #name\n#include TEXT(n.h)\nint main(void) { return N; }"
    )
    for status in (3, 4):
        (tmp_path / "n.h").write_text(f"#define N {status}\n")
        run(Target(backend="portable", firmware=tmp_path).command(), "", status=status)


def test_kernels_that_a_macro_names_are_generated_even_from_utf_16(tmp_path):
    (tmp_path / "main.c").write_text('#define KERNELS "field.h"\n#include KERNELS\n')
    (tmp_path / "field.py").write_text((PROGRAMS / "own/served/kernels.py").read_text(), encoding="utf-16")
    assert "kernel_cube" in generated_for(tmp_path)["own/field.h"]
    (tmp_path / "main.c").write_text("int main(void) {}", encoding="utf-16")
    with pytest.raises(LiteSikeError, match="is in UTF-16, which GCC cannot read"):
        generated_for(tmp_path)


def test_keys_are_erased_before_any_of_an_image_is_taken(small):
    key = nist.record(ROUND3[0]).results["pk"]  # which is kept beside an sk, and takes no time to check
    secret = key[:48]
    script = f"echo off\npk = {key.hex()}\nseed = {secret.hex()}\n".encode()
    assert secret in main_ram(snapshot(simulator(BUILD), script)[1])
    output, memories = snapshot(simulator(BUILD), script + boot.offer_frame(small, "tag"), "--survive-traps")
    assert output.endswith(b"# boot: tag accepted\r\n") and not holders(memories, secret)
    assert not any(main_ram(memories)[boot.BOOT_BYTES : -1024])


def test_a_refused_offer_leaves_the_keys(small):
    key = nist.record(ROUND3[0]).results["pk"].hex().upper()
    other_soc, too_large = small[:12] + bytes(4) + small[16:], small.ljust(BUILD.ram_bytes)
    damaged = boot.offer_frame(small, "tag")[:-1] + bytes([0, boot.KNOCK])
    offers = boot.offer_frame(other_soc, "tag") + boot.offer_frame(too_large, "tag") + damaged
    offers += b"\n" + 2 * boot.offer_after_reset(small, "tag")
    output = run(
        simulator(BUILD), f"echo off\npk = {key}\n".encode() + offers + b"\nshow pk\n"
    ).stdout.decode()
    assert f"this is {BOARD} at 100 MHz\r" in output and "too large" in output and f"pk = {key}" in output
    assert "input overrun" in output  # the firmware is told that the boot block took some of its input


def test_no_firmware_is_loaded_over_a_key_without_force():
    key = nist.record(ROUND3[0]).results["pk"]
    with powered() as board:
        with closing(SerialLink(board.port)) as terminal:
            terminal.write(f"echo off\npk = {key.hex()}\n".encode())
        patient = dataclasses.replace(board.target, timeout=300)
        with pytest.raises(HeldKeyError, match="other firmware"):
            patient.start()
        with Prime(2**127 - 1).board(board.port, timeout=300):
            pass
        with dataclasses.replace(patient, firmware=None).connect() as console:
            assert console.request("show pk").data("pk", len(key)) == key
        assert runs_small(dataclasses.replace(patient, force=True))


@pytest.mark.slow
def test_a_prime_gives_a_board_the_firmware_that_takes_its_kernels():
    field = Prime(2**127 - 1)

    @field.kernel
    def square(x: Fp) -> Fp:
        return x * x

    with on_pty("--board", BOARD, "--set", "CSIDH-512") as board, field.board(board.port, 300) as engine:
        assert engine.call(square, 3).value == 9


def test_sim_stops_firmware_that_is_silent_for_the_timeout():
    result = run([*SIM, "--firmware", SMALL, "--timeout", "0.2"], "!", status=HUNG)
    assert b"within the timeout of 0.2 s" in result.stderr


@pytest.mark.slow
def test_one_program_follows_another(board):
    assert runs_small(board.target) and runs_small(board.target)
    with pytest.raises(LinkError, match="--firmware console"):
        dataclasses.replace(board.target, firmware=None, timeout=2).connect()


@pytest.mark.slow
def test_firmware_for_another_build_is_refused_with_its_name(board):
    with pytest.raises(
        LiteSikeError, match=f"holds the build {BOARD}, not arty-a7-100, so nothing was loaded"
    ):
        dataclasses.replace(board.target, board=None).start()


@pytest.mark.parametrize(
    "accident",
    ["flipped bit", *(pytest.param(a, marks=pytest.mark.slow) for a in ("cut cable", "lost byte", "reset"))],
)
def test_a_load_that_goes_wrong_starts_nothing_and_can_be_repeated(board, small, monkeypatch, accident):
    frame = boot.image_frame(small)
    at = frame.index(b"small")
    with closing(SerialLink(board.target.port)) as link, monkeypatch.context() as patch:

        def spoiled(_):
            if accident == "cut cable":
                link.write(frame[:at])
                link.write = lambda data: link._port.close() or SerialLink.write(link, data)
            if accident == "reset":
                link.write(frame[:at] + b"\n")
                heard = b""
                while b"no firmware" not in heard:  # so all before it has been stored
                    heard += link.read(1)
                board.send_signal(signal.SIGUSR1)
                return frame[at:]
            return frame[:at] + (b"r" if accident == "flipped bit" else b"") + frame[at + 1 :]

        patch.setattr(boot, "image_frame", spoiled)
        with pytest.raises(LinkError, match="lost|load it again"):
            upload.upload(link, small, 60)
    if accident == "flipped bit":
        with pytest.raises(LinkError, match="has no firmware"):
            dataclasses.replace(board.target, firmware=None).connect()
    assert runs_small(board.target)


@pytest.mark.slow
@pytest.mark.parametrize("force", [False, True])
def test_firmware_that_never_reads_is_replaced_after_a_reset(board, monkeypatch, capsys, force):
    with board.target.start() as program:
        program.write(b"!")
        assert [program.read_line(), program.read_line()] == ["small", "deaf"]
    monkeypatch.setattr(upload, "_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(upload, "_reads_its_input", lambda *_: False)  # without the wait
    monkeypatch.setattr("litesike.drivers.serial_link._WRITE_SECONDS", 600)  # a simulator drains slowly
    threading.Timer(0.6, board.send_signal, [signal.SIGUSR1]).start()
    assert runs_small(dataclasses.replace(board.target, timeout=900, force=force))
    assert "press the board's RESET" in capsys.readouterr().err


@pytest.mark.slow
def test_our_console_comes_back_and_a_reset_keeps_it():
    with powered() as board:
        assert runs_small(board.target)
        with dataclasses.replace(board.target, firmware="console", timeout=300).connect() as console:
            cycles = console.request("keygen")["cycles"]
        board.send_signal(signal.SIGUSR1)
        with dataclasses.replace(board.target, firmware=None).connect() as console:
            assert console.request("keygen")["cycles"] == cycles
