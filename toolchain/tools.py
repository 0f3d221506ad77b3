"""Finds and runs the programs that LiteSIKE builds with."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import LiteSikeError
from . import install


@dataclass(frozen=True)
class Tool:
    """A program, and the Debian packages that provide it."""

    command: str
    packages: tuple[str, ...]
    version_option: str = "--version"
    needs_file: str = ""  # for a GCC: a file that it must find, which comes in a package of its own
    in_testing: bool = False  # only Debian's testing suite has the packages


_RISCV_BINUTILS = ("binutils-riscv64-unknown-elf",)

CC = Tool("gcc", ("gcc", "libc6-dev"))
CXX = Tool("g++", ("g++",))
MAKE = Tool("make", ("make",))
VERILATOR = Tool("verilator", ("verilator",))
RISCV_GCC = Tool(
    "riscv64-unknown-elf-gcc",
    ("gcc-riscv64-unknown-elf", "picolibc-riscv64-unknown-elf", *_RISCV_BINUTILS),
    needs_file="picolibc.specs",
)
RISCV_OBJCOPY = Tool("riscv64-unknown-elf-objcopy", _RISCV_BINUTILS)
RISCV_NM = Tool("riscv64-unknown-elf-nm", _RISCV_BINUTILS)
RISCV_ADDR2LINE = Tool("riscv64-unknown-elf-addr2line", _RISCV_BINUTILS)
YOSYS = Tool("yosys", ("yosys", "berkeley-abc"), "-V")
OPENFPGALOADER = Tool("openFPGALoader", ("openfpgaloader",), "--Version")


def _folders() -> list[str]:
    return [os.environ.get("PATH", os.defpath), str(install.launchers())]


def _locate(tool: Tool) -> str | None:
    for path in filter(None, (shutil.which(tool.command, path=folders) for folders in _folders())):
        if not tool.needs_file:
            return path
        found = subprocess.run([path, f"-print-file-name={tool.needs_file}"], capture_output=True, text=True)
        if os.path.isabs(found.stdout):
            return path
    return None


def find(tool: Tool) -> str:
    """The path of `tool`. With LITESIKE_INSTALL=1, which `./run` sets, a missing tool is installed first."""
    path = _locate(tool)
    if not path and os.environ.get("LITESIKE_INSTALL") == "1" and install.available():
        if tool.in_testing:
            install.from_testing(tool.command, tool.packages)
        else:
            install.packages(tool.packages)
        path = _locate(tool)
    if path:
        return path
    names = " ".join(tool.packages)
    if install.available() and tool.in_testing:
        remedy = f"set LITESIKE_INSTALL=1 to have it fetched from Debian's testing suite ({names})"
    elif install.available():
        remedy = f"run `sudo apt install {names}`, or set LITESIKE_INSTALL=1 to have it fetched without root"
    else:
        remedy = f"install it and put it on the PATH (Debian's packages are: {names})"
    what = f"{tool.command} or its {tool.needs_file}" if tool.needs_file else tool.command
    raise LiteSikeError(f"{what} is missing: {remedy}")


def shared_files(tool: Tool) -> Path:
    """The folder `share` beside the `bin` that `tool` really lies in."""
    path = Path(find(tool))
    if path.parent != install.launchers():
        return path.resolve().parents[1] / "share"
    return (install.unpacked_testing() if tool.in_testing else install.unpacked()) / "usr/share"


def run(tool: Tool, *arguments: str | Path, cwd: Path | None = None) -> str:
    """Runs `tool` and returns its stdout. A failure is reported with the end of what it printed."""
    return _outputs(tool, arguments, cwd)[0]


def _outputs(tool: Tool, arguments: Sequence[str | Path], cwd: Path | None = None) -> tuple[str, str]:
    with subprocess.Popen(
        [find(tool), *arguments],
        cwd=cwd,
        env={**os.environ, "PATH": os.pathsep.join(_folders())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
    ) as process:
        try:
            stdout, stderr = process.communicate()
        except BaseException:
            process.terminate()  # unlike a kill, this lets it stop its children and remove its own files
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()
            raise
    if process.returncode:
        tail = "\n".join((stdout + stderr).splitlines()[-40:])
        raise LiteSikeError(f"{tool.command} failed with status {process.returncode}:\n{tail}")
    return stdout, stderr


@cache
def version(tool: Tool) -> str:
    """The line that names the tool's version, for cache keys and reports."""
    stdout, stderr = _outputs(tool, [tool.version_option])
    return (stdout or stderr).partition("\n")[0]


def verilate(folder: Path, top: str, arguments: Sequence[str], optimise: bool = True) -> Path:
    """Compiles a simulator to `folder / top`, and leaves no object files behind.

    `folder` comes from `cache.build` or `cache.scratch`. `arguments` are Verilator's options and the Verilog
    and C++ files, which must lie in `folder` and be named relative to it, since make splits paths at spaces.
    """
    objects = folder / "obj_dir"
    find(CXX)
    run(
        VERILATOR, "--cc", "--exe", "--no-MMD", "--top-module", top, "-o", f"../{top}", *arguments, cwd=folder
    )
    (objects / "root").symlink_to(run(VERILATOR, "--getenv", "VERILATOR_ROOT").strip())
    (makefile,) = (path.name.replace("_classes", "") for path in objects.glob("*_classes.mk"))
    settings = ["VERILATOR_ROOT=root", f"PYTHON3={shlex.quote(sys.executable)}", "OBJCACHE="]
    settings += ["OPT_FAST=-O2", "OPT_GLOBAL=-O1"] if optimise else ["OPT_FAST=-O0", "OPT_GLOBAL=-O0"]
    run(MAKE, f"-j{os.cpu_count() or 1}", "-f", makefile, *settings, cwd=objects)
    shutil.rmtree(objects)
    return folder / top
