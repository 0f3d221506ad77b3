import os
import shlex
from pathlib import Path

import pytest

from litesike.boards.xilinx import project
from litesike.cli.main import main
from litesike.drivers import Target
from litesike.soc.builds import select
from litesike.toolchain import tools

TCLSH = tools.Tool("tclsh", ("tcl",))


@pytest.fixture(scope="session")
def target():
    return select("arty-a7-35")


@pytest.fixture(scope="session")
def booted():
    """Gives the firmware that `build` puts in some hardware's bitstream."""
    return Target().wanted()


@pytest.fixture
def any_image(tmp_path_factory, monkeypatch):
    """Gives a project some bytes for firmware, which saves compiling it for each clock and board."""
    (image := tmp_path_factory.mktemp("image") / "firmware.bin").write_bytes(bytes(range(256)))
    monkeypatch.setattr(project, "build_image", lambda *_: image)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a shell script on the PATH, in front of any real program of that name."""
    folder = tmp_path / "stand-ins"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install


@pytest.fixture
def vivado(stand_in, any_image, tmp_path):
    """Installs the stand-in for Vivado, and gives a function that counts its runs."""
    runs = tmp_path / "vivado-runs"
    runs.touch()
    command = shlex.join([tools.find(TCLSH), str(Path(__file__).with_name("vivado.tcl"))])
    stand_in("vivado", f'printf x >>{shlex.quote(str(runs))}; exec {command} "$@"')
    return lambda: len(runs.read_text())


@pytest.fixture
def litesike(capfd, monkeypatch, tmp_path):
    """Runs a command for the small board in an empty folder. Gives its status and all that it printed."""
    (tmp_path / "My Projects").mkdir()
    monkeypatch.chdir(tmp_path / "My Projects")

    def run(*arguments, board="arty-a7-35"):
        capfd.readouterr()
        status = main([*arguments, "--board", board])
        return status, *capfd.readouterr()

    return run
