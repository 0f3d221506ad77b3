import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from litesike.toolchain import install, tools

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder in which a wheel of this checkout has been installed."""
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    settings = (ROOT / "pyproject.toml").read_text()
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-build-isolation"] * (f'"setuptools=={version("setuptools")}"' in settings)
    subprocess.run([*pip, "wheel", "--no-deps", *offline, "./source"], cwd=folder, check=True)
    wheels = folder.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", "-t", folder / "site", *wheels], check=True)
    return folder / "site"


@pytest.fixture(scope="session")
def checkouts(pytestconfig):
    """What --litex names: LiteX's checkout, or a folder that has it beside those of Migen and the boards."""
    if not (given := pytestconfig.getoption("--litex")):
        return []
    folder = Path(given).absolute()
    marks = ("litex/gen", "litex_boards/platforms", "migen/fhdl")
    found = [path for path in (folder, *folder.glob("*")) if any((path / mark).is_dir() for mark in marks)]
    assert any((path / "litex/gen").is_dir() for path in found), f"{folder} holds no checkout of LiteX"
    return found


@pytest.fixture
def shell(site, checkouts, tmp_path):
    """Runs commands in an empty folder, as a user of the wheel would, and gives their output."""
    for tool in (tools.VERILATOR, tools.MAKE, tools.CXX, tools.CC):
        tools.find(tool)
    path = [site / "bin", Path(sys.executable).parent, os.environ["PATH"], install.launchers()]
    lists = {"PATH": path, "PYTHONPATH": [site, *checkouts]}
    settings = os.environ | {name: os.pathsep.join(map(str, items)) for name, items in lists.items()}

    def run(commands):
        result = subprocess.run(
            ["sh", "-ec", commands], cwd=tmp_path, env=settings, capture_output=True, text=True
        )
        assert result.returncode == 0, (result.stdout + result.stderr)[-4000:]
        return result.stdout

    return run
