"""Installs Debian packages: with apt as root, and otherwise by unpacking them into the user folder.

A package that only Debian's testing suite has is always unpacked, with the newer libraries that it needs.
"""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import LiteSikeError
from . import cache

# The bare-metal libraries come for every variant of RISC-V and ARM, 1.6 GB in all. These patterns leave
# rv32im's, the Cortex-M4's with its FPU, and the defaults.
_UNUSED = (
    *("share/doc", "share/man", "lib/release", "rv64*", "rv32e*", "rv32i*[af]*"),
    *(
        "arm/v5te",
        "thumb/nofp",
        "thumb/v[68]*",
        "thumb/v7",
        "thumb/v7[-+v]*",
        "thumb/v7e-m",
        "thumb/v7e-m+dp",
    ),
)
# Of Project X-Ray's and nextpnr's 900 MB, these leave the Artix-7 parts up to the 100T.
_UNUSED_IN_TESTING = (
    *("share/doc", "share/man", "share/zoneinfo", "gconv"),
    *("kintex7", "spartan7", "zynq7", "*xc7a200t*", "*xc7[sz]*", "*.origin_info.db", "mask_*.db"),
)
_SUITES = ("oldoldstable", "oldstable", "stable", "testing", "unstable", "sid")
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# The links that a package's own script would have made, which unpacking does not run.
_ALTERNATIVES = {
    "usr/lib/arm-none-eabi/include": "usr/include/newlib",
    "usr/lib/arm-none-eabi/lib": "usr/lib/arm-none-eabi/newlib",
}


def launchers() -> Path:
    """The folder of scripts that start the unpacked programs."""
    return cache.home() / "tools" / "bin"


def unpacked() -> Path:
    """The folder that stands in for / when packages are unpacked."""
    return cache.home() / "tools" / "root"


def unpacked_testing() -> Path:
    """The same for Debian's testing suite, whose libraries no other program may see."""
    return cache.home() / "tools" / "testing"


def available() -> bool:
    return shutil.which("apt-get") is not None


def packages(names: Sequence[str]) -> None:
    """Makes the programs in the packages `names` available on the PATH or in `launchers()`."""
    with cache.lock(unpacked()):
        _obtain(names)


def _obtain(names: Sequence[str]) -> None:
    if os.geteuid() == 0 and not all(map(_installed, names)):
        with cache.progress(f"Installing {', '.join(names)} with apt"):
            _apt_install(names)
    else:
        with cache.progress(f"Unpacking {', '.join(names)} into {unpacked().parent}"):
            _unpack(names)


def _call(*command: str | Path) -> str:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment
    )
    if result.returncode:
        raise LiteSikeError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def _installed(name: str) -> bool:
    query = subprocess.run(["dpkg-query", "-Wf", "${db:Status-Status}", name], capture_output=True, text=True)
    return query.stdout == "installed"


def _apt_install(names: Sequence[str], *options: str) -> None:
    # One unreachable repository fails the update, yet the others may well have what we need.
    update = subprocess.run(
        ["apt-get", *options, "update"], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    try:
        _call("apt-get", *options, "--yes", "--no-install-recommends", "install", *names)
    except LiteSikeError as error:
        raise LiteSikeError(f"{error}\n{update.stderr}".strip()) from None


def _unpack(names: Sequence[str]) -> None:
    """Fetches `names` and whatever they need that the system lacks, through the system's own apt sources."""
    root = unpacked()
    with cache.scratch() as folder:
        _extract(_download(names, folder, "APT::Get::ReInstall=true"), root, _UNUSED)
    _relocate(root)
    _write_launchers(root)


def _download(names: Sequence[str], folder: Path, *settings: str) -> list[Path]:
    """The packages' files. apt keeps its lists in `folder` too, so the system's stay as they are."""
    for partial in ("lists", "archives"):
        (folder / partial / "partial").mkdir(parents=True)
    private = [f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}", "Debug::NoLocking=true"]
    options = [f"-o{setting}" for setting in (*private, "APT::Get::Download-Only=true", *settings)]
    hooks = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")  # which would update the system's own caches
    (folder / "apt.conf").write_text("".join(f"#clear APT::Update::{hook};\n" for hook in hooks))
    _apt_install(names, f"-c{folder}/apt.conf", *options)
    return sorted((folder / "archives").glob("*.deb"))


def _extract(archives: Sequence[Path], root: Path, unused: Sequence[str]) -> None:
    root.mkdir(parents=True, exist_ok=True)
    script = 'deb=$1; shift; dpkg-deb --fsys-tarfile "$deb" | tar -x --no-wildcards-match-slash "$@"'
    for archive in archives:
        _call("sh", "-c", script, "sh", archive, "-C", root, *(f"--exclude={name}" for name in unused))


def from_testing(program: str, names: Sequence[str]) -> None:
    """Makes `program`, from those packages of Debian's testing suite, available in `launchers()`."""
    root = unpacked_testing()
    with cache.lock(root):
        if not (root / "usr/bin" / program).exists():
            with cache.progress(f"Unpacking {', '.join(names)} from Debian's testing suite into {root}"):
                _unpack_testing(names, root)
        # It needs a newer C library than the system's, so it starts through that library's own loader.
        (loader,) = root.glob("usr/lib/*-linux-*/ld-linux*.so.*")
        command = [loader, "--library-path", loader.parent, root / "usr/bin" / program]
        _write_launcher(
            program, f"export PYTHONHOME={shlex.quote(str(root / 'usr'))}\n", [*map(str, command)]
        )


def _unpack_testing(names: Sequence[str], root: Path) -> None:
    """Replaces `root` in one step, so that it is whole or absent."""
    partial = root.with_suffix(".partial")
    with cache.scratch() as folder:
        sources = (f"deb [signed-by={_KEYRING}] {mirror} testing main\n" for mirror in _mirrors())
        (folder / "sources.list").write_text("".join(sources))
        (folder / "status").touch()  # nothing counts as installed, so every library is fetched too
        (folder / "none").mkdir()
        settings = [f"Dir::Etc::SourceList={folder}/sources.list", f"Dir::State::Status={folder}/status"]
        settings += [f"Dir::Etc::{name}={folder}/none" for name in ("SourceParts", "PreferencesParts")]
        settings += ["Dir::Etc::Preferences=/dev/null", "APT::Default-Release=", "Acquire::Languages=none"]
        settings += ["Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false"]
        shutil.rmtree(partial, ignore_errors=True)
        _extract(_download(names, folder, *settings), partial, _UNUSED_IN_TESTING)
    shutil.rmtree(root, ignore_errors=True)
    partial.rename(root)


def _mirrors() -> list[str]:
    """The sources that could be this system's Debian mirror. apt drops any that Debian has not signed."""
    system = platform.freedesktop_os_release()
    suites = {system.get("VERSION_CODENAME"), *_SUITES} if system["ID"] == "debian" else set()
    fields = "$(RELEASE) $(COMPONENT) $(REPO_URI)"
    listed = _call("apt-get", "indextargets", "--no-release-info", "--format", fields)
    sources = (line.split(" ", 2) for line in listed.splitlines())
    if mirrors := {mirror for suite, component, mirror in sources if suite in suites and component == "main"}:
        return sorted(mirrors)
    raise LiteSikeError(
        f"these programs come from Debian's testing suite, and {system['PRETTY_NAME']} has no Debian "
        "mirror among its apt sources: put them on the PATH, or run this command in a Debian container"
    )


def _relocate(root: Path) -> None:
    """Points links and linker scripts at their target's unpacked copy, or failing that the system's."""

    def located(path: str) -> str:
        inside = root / path.lstrip("/")
        return str(inside) if os.path.lexists(inside) else path

    for name, provider in _ALTERNATIVES.items():
        if (root / provider).is_dir() and not os.path.lexists(root / name):
            (root / name).symlink_to(root / provider)
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        target = os.readlink(link)
        if not target.startswith(str(root)):
            target = os.path.normpath(os.path.join("/", link.parent.relative_to(root), target))
            link.unlink()
            link.symlink_to(located(target))
    for script in [*root.glob("usr/lib/*/lib[cm].so"), *root.glob("usr/*-linux-*/lib/libc.so")]:
        if not script.is_symlink():
            text = re.sub(r"(?<= )/(usr|lib)\S+", lambda match: f'"{located(match[0])}"', script.read_text())
            script.write_text(text)
    for specs in root.glob("usr/lib/picolibc/*/picolibc.specs"):
        escaped = re.sub(r"([^\w/.-])", r"\\\1", str(root))
        text = specs.read_text().replace(":/usr/lib/picolibc", f":{escaped}/usr/lib/picolibc")
        for compiler in root.glob(f"usr/lib/gcc/{specs.parent.name}/*"):
            (compiler / specs.name).write_text(text)


def _write_launchers(root: Path) -> None:
    libraries = [
        str(path) for pattern in ("usr/lib/*-linux-*", "lib/*-linux-*") for path in root.glob(pattern)
    ]
    headers = [root / "usr/include", *root.glob("usr/include/*-linux-*")]
    variables = {
        "LD_LIBRARY_PATH": ":".join([*libraries, str(root / "usr/lib")]),
        "VERILATOR_ROOT": str(root / "usr/share/verilator"),
    }
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    exports += f'export PATH="$PATH":{shlex.quote(str(root / "usr/bin"))}\n'
    for program in (root / "usr/bin").glob("*"):
        command = [str(program)]
        if program.name == "verilator":
            command = [f"{program}_bin"]  # Its Perl front end cannot cope with a space in the path.
        elif program.name in ("gcc", "g++"):
            command += [option for path in libraries for option in (f"-B{path}", f"-Wl,-rpath,{path}")]
            command += [f"-idirafter{path}" for path in headers]
        _write_launcher(program.name, exports, command)


def _write_launcher(name: str, exports: str, command: Sequence[str]) -> None:
    launchers().mkdir(exist_ok=True)
    partial = launchers() / f".{name}.partial"
    partial.write_text(f'#!/bin/sh\n{exports}exec {shlex.join(command)} "$@"\n')
    partial.chmod(0o755)
    partial.replace(launchers() / name)


def pip_wheel() -> Path:
    """A pip that Python can run as it is, for a Debian Python that came without one."""
    for attempt in range(2):
        for root in (Path("/"), unpacked()):
            for wheel in root.glob("usr/share/python-wheels/pip-*.whl"):
                return wheel
        if not attempt and available():
            unpacked().parent.mkdir(parents=True, exist_ok=True)
            _obtain(["python3-pip-whl"])  # without the lock, which pip has to install
    raise LiteSikeError("this Python has no pip: install your system's python3-venv or python3-pip package")


if __name__ == "__main__":
    try:
        print(pip_wheel())
    except LiteSikeError as error:
        sys.exit(f"error: {error}")
