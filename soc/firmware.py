"""Compiles the firmware for a SoC."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from .. import cache, tools
from ..errors import LiteSikeError
from ..kernels.c.identity import shape_header
from ..kernels.c.library import isa_header
from . import boot
from .builds import Build, resident
from .own_firmware import OwnFirmware
from .scheme import Sources

ROOT = Path(__file__).parents[1]
FIRMWARE = ROOT / "firmware"

CONSOLE = ("console/*.c", "random/*.c")
LOADING = ("loading/*.c",)  # the console's extension in our firmware,
PROGRAM = ("program/*.c",)  # and in a user's
ENGINE = ("engine.c",)
RUNTIME = ("runtime/*.c", "runtime/*.S")

TARGET = ("-march=rv32im", "-misa-spec=2.2", "-mabi=ilp32", "--specs=picolibc.specs")
OWN_HEADERS = "own"
C_FLAGS = ("-std=c11", "-g", "-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-fdata-sections")
_UNCHECKED = "ENGINE_UNCHECKED"  # see engine.h: our own counts and slots are fixed by tables that fit
SMALL: tuple[str, ...] = ("-Os", f"-D{_UNCHECKED}")
FAST = ("-O2", "-flto", f"-D{_UNCHECKED}")  # so that the driver can be inlined into its callers
# Of the warnings, only those that mean a wrong call stop a user's C.
_MISTAKES = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion", "return-type")
OWN: tuple[str, ...] = (*FAST, "-std=gnu11", "-Wno-error", *(f"-Werror={name}" for name in _MISTAKES))
OWN += (f"-U{_UNCHECKED}", f"-iquote{OWN_HEADERS}", f"-I{FIRMWARE / 'program'}")


def build_firmware(
    build: Build, software: Mapping[str, str], program: Sequence[Path] | OwnFirmware = ()
) -> Path:
    """The memory image `firmware.bin`, with `firmware.elf` beside it.

    `software` comes from `LiteSikeSoC.software`. `program` is C to run in place of main.c: a user's firmware,
    or bare files. Those are linked with the runtime and, where the SoC has an engine, with the console
    and the build's scheme. Objects (.o) are linked with the runtime alone.
    """
    own = program if isinstance(program, OwnFirmware) else None
    files = program.sources if isinstance(program, OwnFirmware) else program
    for path in files:
        if not path.is_file():
            raise LiteSikeError(f"there is no source file {path}")
    compiled = any(path.suffix == ".o" for path in files)
    with_engine = "CSR_ENGINE_BASE" in software["generated/csr.h"] and not compiled
    if not with_engine and not files:
        raise LiteSikeError("the console needs the engine, so a SoC without it needs a program of its own")
    if own and not own.uses_scheme:
        build = replace(build, sets=(), guest=None)
    headers = {f"{OWN_HEADERS}/{name}": text for name, text in own.headers.items()} if own else {}

    common = {**software, "boot_settings.h": boot.settings(build.name, software), **headers}
    common |= engine_headers(build) if with_engine else {}
    own_flags, theirs = OWN if own else SMALL, [path.absolute() for path in files if path.suffix == ".c"]

    def generate(folder: Path, table_bytes: int = build.table_bytes) -> Sources | None:
        made = resident()[1].sources(replace(build, table_bytes=table_bytes)) if with_engine else None
        for name, text in (common | dict(made.generated if made else {})).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return made

    def options_by_source(made: Sources | None) -> dict[Path, tuple[str, ...]]:
        flags = dict.fromkeys([path.absolute() for path in files] or [FIRMWARE / "main.c"], own_flags)
        flags |= dict.fromkeys(_find(RUNTIME), SMALL)
        if made:
            flags |= dict.fromkeys([*_find(CONSOLE + (PROGRAM if own else LOADING)), *made.small], SMALL)
            flags |= dict.fromkeys((Path(name) for name in made.generated if name.endswith(".c")), SMALL)
            flags |= dict.fromkeys([*_find(ENGINE), *made.fast], FAST)
        return flags

    def make(folder: Path) -> None:
        """Offers the tables all of RAM, and takes back what the linker lacks. A program keeps its heap."""
        table_bytes = build.table_bytes if files else build.ram_bytes
        compiler = _Compiler(folder, build.scheme.firmware)
        made = generate(folder, table_bytes)
        while short := compiler.link(options_by_source(made)):
            table_bytes -= short + (made.unspent if made else 0)
            before, made = made, generate(folder, table_bytes)
            if not made or not before or made.generated == before.generated:
                break
        if short and own:
            short = compiler.link(options_by_source(made), "-Os")
        if short:
            raise LiteSikeError(
                f"main RAM is too small for the firmware and its stack, by {short:,} bytes; "
                f"the build {build.name} has {build.ram_bytes // 1024} KB"
            )
        compiler.finish()

    inputs: list[cache.Input] = [tools.version(tools.RISCV_GCC), repr(build), build.formulas.fingerprint()]
    inputs += [
        *software.values(),
        repr((bool(own), with_engine, headers)),
        repr((build.protect, build.guest)),
        Path(__file__),
        Path(boot.__file__),
    ]
    inputs += source_files("firmware", "schemes", "kernels", "gateware/fp_alu")
    if theirs:  # only the compiler knows what they include
        options = [*TARGET, *C_FLAGS, *own_flags, *_includes(build.scheme.firmware), "-E", "-P"]
        inputs.append(
            tools.run(tools.RISCV_GCC, *options, *theirs, cwd=cache.build("headers", inputs, generate))
        )
    return cache.build("firmware", [*inputs, *files], make, "Compiling the firmware") / "firmware.bin"


def source_files(*folders: str) -> list[Path]:
    """Every source file under those folders of the package, for a cache key."""
    suffixes = {".py", ".json", ".c", ".h", ".S", ".ld"}
    if missing := [folder for folder in folders if not (ROOT / folder).is_dir()]:
        raise LiteSikeError(f"{ROOT / missing[0]} is missing from the package; install it again")
    return sorted(
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in suffixes
    )


def _find(patterns: Sequence[str]) -> list[Path]:
    found = {pattern: sorted(FIRMWARE.glob(pattern)) for pattern in patterns}
    if missing := [pattern for pattern, paths in found.items() if not paths]:
        raise LiteSikeError(f"{FIRMWARE / missing[0]} is missing from the package; install it again")
    return [path for paths in found.values() for path in paths]


def engine_headers(build: Build) -> dict[str, str]:
    return {"engine_isa.h": isa_header(build.shape.queues), "engine_shape.h": shape_header(build.shape)}


def _includes(scheme: Path) -> list[str]:
    return [f"-I{path}" for path in (".", FIRMWARE, scheme, FIRMWARE / "runtime")]


class _Compiler:
    """Compiles and links in `folder`, which holds the generated files, as often as those change."""

    def __init__(self, folder: Path, scheme: Path) -> None:
        self.folder, self.scheme = folder, scheme
        self.compiled_from: dict[str, str] = {}  # for each object, a digest of the generated files it may use

    def _gcc(self, *arguments: str | Path) -> None:
        tools.run(tools.RISCV_GCC, *TARGET, *C_FLAGS, *arguments, cwd=self.folder)

    def link(self, options: Mapping[Path, Sequence[str]], *overriding: str) -> int:
        """Writes firmware.elf, and returns how many bytes of RAM it lacks."""
        headers = sorted(self.folder.glob("*.h"))

        def compile_one(number: int, source: Path) -> str:
            output = f"{number}-{source.parent.name}-{source.stem}.o"  # link.ld finds the boot block by this
            digest = cache.digest([*headers, self.folder / source, *overriding])
            if source.suffix == ".o":
                (self.folder / output).write_bytes(source.read_bytes())
            elif self.compiled_from.get(output) != digest:
                self._gcc(*options[source], *overriding, *_includes(self.scheme), "-c", source, "-o", output)
            self.compiled_from[output] = digest
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, range(len(options)), options))
        (self.folder / "link.ld").write_bytes((FIRMWARE / "runtime" / "link.ld").read_bytes())
        link = ["-nostartfiles", f"-Wl,--gc-sections,--defsym=BOOT_BYTES={boot.BOOT_BYTES}", "-Tlink.ld"]
        strictness = ["-Wno-error"] * (OWN in options.values())
        self._gcc(*FAST, *overriding, *strictness, *link, *objects, "-o", "firmware.elf")
        symbols = tools.run(tools.RISCV_NM, "firmware.elf", cwd=self.folder)
        return next(int(line.split()[0], 16) for line in symbols.splitlines() if line.endswith(" _ram_short"))

    def finish(self) -> None:
        tools.run(tools.RISCV_OBJCOPY, "-O", "binary", "firmware.elf", "firmware.bin", cwd=self.folder)
        for name in self.compiled_from:
            (self.folder / name).unlink()
