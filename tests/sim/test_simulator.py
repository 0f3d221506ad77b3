"""The simulator as a process, and its build cache."""

import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.soc import HUNG, PROGRAMS, run, words

from litesike.errors import LiteSikeError
from litesike.sim import design, simulator
from litesike.toolchain import tools

FIRST_ANSWER = words(0x600DDA7A, 0)


@pytest.fixture
def process(bare_argv):
    with subprocess.Popen(bare_argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        yield process
        process.kill()


def ask(process):
    process.stdin.write(b"d")
    answer = b""
    while len(answer) < 8 and select.select([process.stdout], [], [], 30)[0]:
        answer += process.stdout.read(1) or pytest.fail("the simulator ended")
    return answer


def test_it_answers_all_input_however_long_and_then_ends(bare_argv):
    count = 6000
    assert run(bare_argv, b"d" * count).stdout[-8:] == words(0x600DDA7A + count - 1, count - 1)


def test_a_hang_ends_with_a_message(bare_argv):
    result = run(bare_argv, b"l", "--hang", 100_000, status=HUNG)
    assert b"hangs" in result.stderr and b"the CPU is at 0x4000" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_sleeps_while_the_firmware_waits(process):
    def ticks():
        return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))

    ask(process)
    before = ticks()
    time.sleep(1)
    assert ticks() - before <= 3


def test_sigusr1_is_the_reset_button(process):
    assert ask(process) == FIRST_ANSWER != ask(process)
    process.send_signal(signal.SIGUSR1)
    assert ask(process) == FIRST_ANSWER


@pytest.mark.parametrize("script", [b"d", b"dl"], ids=["idle", "busy"])
def test_it_ends_with_its_parent(bare_argv, script):
    launcher = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    command = [*launcher, *bare_argv, "--hang", str(10**9)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as parent:
        ask(parent)
        parent.stdin.write(script[1:])
        parent.kill()
        parent.wait()
        assert select.select([parent.stdout], [], [], 30)[0]  # input is still open, yet output has closed
        assert parent.stdout.read(1) == b""


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--hang", "soon"], b"not a number"), (["--noise"], b"needs a value"), (["--what"], b"usage")],
)
def test_a_bad_option_is_named(bare_argv, options, cause):
    assert cause in run(bare_argv, b"", *options, status=2).stderr


def test_missing_firmware_is_an_error(bare_argv, tmp_path):
    assert b"cannot find the firmware" in run([bare_argv[0], tmp_path / "gone"], b"", status=1).stderr


def test_a_window_needs_a_waveform(build):
    with pytest.raises(LiteSikeError, match="needs a waveform"):
        simulator(build, window=True)


def test_a_second_launch_builds_nothing(bare_build, bare_argv, monkeypatch):
    monkeypatch.delattr(design, "elaborate")
    monkeypatch.delattr(tools, "verilate")
    monkeypatch.delattr("litesike.soc.image._Compiler")
    assert simulator(bare_build, program=[PROGRAMS / "runtime.c"], with_engine=False) == bare_argv


def test_new_firmware_reuses_the_model_even_from_a_path_with_spaces(bare_build, bare_argv, tmp_path):
    folder = shutil.copytree(PROGRAMS, tmp_path / "My Projects")
    source = folder / "runtime.c"
    source.write_text(source.read_text().replace("0x600DDA7A", "7"))
    argv = simulator(bare_build, program=[source], with_engine=False)
    assert argv[0] == bare_argv[0]
    assert run(argv, b"d").stdout == words(7, 0)
