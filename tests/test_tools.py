"""Finding, installing and running tools; and what a wheel holds."""

import os
import platform
import shlex
import shutil
import subprocess
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from litesike.errors import LiteSikeError
from litesike.toolchain import install, tools

ROOT = Path(__file__).parents[1]
GREETER = tools.Tool("litesike-greeter", ("greeter",))


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def apt(tmp_path, monkeypatch):
    """A stand-in for apt-get that records its calls, and downloads one package. The user is not root."""
    if not shutil.which("dpkg-deb"):
        pytest.skip("needs dpkg-deb")
    package = tmp_path / "package"
    script(package / "usr/libexec/greeter", 'echo "hello $1"')
    (package / "usr/bin").mkdir()
    (package / "usr/bin" / GREETER.command).symlink_to("/usr/libexec/greeter")
    (package / "DEBIAN").mkdir(mode=0o755)
    (package / "DEBIAN/control").write_text("Package: greeter\nVersion: 1\nArchitecture: all\n")
    subprocess.run(["dpkg-deb", "-b", package, tmp_path / "greeter.deb"], check=True, capture_output=True)
    script(
        tmp_path / "bin/apt-get",
        f"""cd {shlex.quote(str(tmp_path))}; echo "$*" >>calls
        for word; do case $word in -oDir::Cache=*) cp greeter.deb "${{word#*=}}/archives";; esac; done""",
    )
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LITESIKE_HOME", str(tmp_path / "user's folder"))
    monkeypatch.setenv("LITESIKE_INSTALL", "1")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return tmp_path / "calls"


def test_a_missing_tool_gives_one_line_that_says_how_to_install_it(apt, monkeypatch):
    monkeypatch.delenv("LITESIKE_INSTALL")
    with pytest.raises(LiteSikeError, match="^litesike-greeter is missing: .*apt install greeter.*$"):
        tools.find(GREETER)
    assert not apt.exists()


def test_a_compiler_without_its_c_library_counts_as_missing(apt, monkeypatch):
    monkeypatch.delenv("LITESIKE_INSTALL")
    script(apt.parent / "bin" / tools.RISCV_GCC.command, "echo picolibc.specs")
    with pytest.raises(LiteSikeError, match="picolibc.specs is missing"):
        tools.find(tools.RISCV_GCC)


def test_without_root_a_tool_is_unpacked_once_into_the_user_folder(apt):
    for _ in range(2):
        assert tools.run(GREETER, "you two") == "hello you two\n"
    assert Path(tools.find(GREETER)).parent == install.launchers()
    update, download = apt.read_text().splitlines()
    assert update.endswith("update") and "Download-Only=true" in download


def test_as_root_apt_installs_it(apt, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    install.packages(GREETER.packages)
    assert apt.read_text().splitlines() == ["update", "--yes --no-install-recommends install greeter"]


def test_a_failure_shows_the_tools_own_words():
    with pytest.raises(LiteSikeError, match="sh failed with status 3:\nno luck"):
        tools.run(tools.Tool("sh", ()), "-c", "echo no luck >&2; exit 3")


def test_run_refuses_an_old_python(tmp_path):
    shutil.copy(ROOT / "run", tmp_path)
    script(tmp_path / "bin/python3", "exit 1")
    for name in ("cat", "dirname"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    result = subprocess.run(
        [tmp_path / "run", "demo"], env={"PATH": str(tmp_path / "bin")}, capture_output=True
    )
    assert result.returncode == 1 and b"Python 3.11 or later" in result.stderr


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_wheel_would_hold_every_source_file():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    shipped = set()
    for package in settings["packages"]:
        for pattern in ["*.py", *settings["package-data"].get(package, [])]:
            shipped |= set(ROOT.joinpath(*package.split(".")[1:]).glob(pattern))
    folders = {package.split(".")[1] for package in settings["packages"] if "." in package}
    tracked = subprocess.run(
        ["git", "ls-files", *folders], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert {ROOT / name for name in tracked.stdout.splitlines()} <= shipped


@pytest.fixture
def testing(apt, monkeypatch):
    """A mirror whose testing suite has the package, and a loader that says how it was started."""
    folder = apt.parent
    script(folder / "package/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2", 'echo "$PYTHONHOME" "$@"')
    (folder / "package/usr/bin" / GREETER.command).unlink()
    script(folder / "package/usr/bin" / GREETER.command, "")
    subprocess.run(["dpkg-deb", "-b", "package", "greeter.deb"], cwd=folder, check=True, capture_output=True)
    with (folder / "bin/apt-get").open("a") as apt_get:
        apt_get.write(
            """[ "$1" != indextargets ] || printf '%s\\n' 'node main file:/other' 'hazel main file:/mirror'
            for word; do case $word in -oDir::Etc::SourceList=*) cp "${word#*=}" sources;; esac; done\n"""
        )
    release = {"ID": "debian", "VERSION_CODENAME": "hazel", "PRETTY_NAME": "Hazel"}
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    return release


@pytest.mark.parametrize("user", [0, 1000])
def test_a_program_of_the_testing_suite_is_unpacked_apart_even_by_root(apt, testing, monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    usr, tool = install.unpacked_testing() / "usr", replace(GREETER, in_testing=True)
    started = f"{usr} --library-path {usr}/lib/x86_64-linux-gnu {usr}/bin/{tool.command} you\n"
    for _ in range(2):
        assert tools.run(tool, "you") == started
    assert (apt.parent / "sources").read_text().endswith("] file:/mirror testing main\n")
    _, update, download = apt.read_text().splitlines()
    assert "Dir::State::Lists=" in update and "Download-Only=true" in download
    assert tools.shared_files(tool) == usr / "share" and not install.unpacked().exists()


def test_without_a_debian_mirror_the_testing_suite_is_not_tried(apt, testing, monkeypatch):
    testing["ID"] = "ubuntu"
    with pytest.raises(LiteSikeError, match="Hazel has no Debian mirror"):
        tools.find(replace(GREETER, in_testing=True))
    monkeypatch.delenv("LITESIKE_INSTALL")
    with pytest.raises(LiteSikeError, match="set LITESIKE_INSTALL=1 .* testing suite"):
        tools.find(replace(GREETER, in_testing=True))
    assert "update" not in apt.read_text()


def test_a_failed_install_says_why_the_update_failed(apt):
    script(
        apt.parent / "bin/apt-get",
        'case "$*" in *update) echo "E: not signed";; *) echo "E: unknown";; esac >&2; exit 1',
    )
    with pytest.raises(LiteSikeError, match="apt-get failed: E: unknown\nE: not signed"):
        tools.find(GREETER)
