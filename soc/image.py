"""Compiles firmware into the image of a SoC's RAM."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from ..errors import LiteSikeError
from ..gateware.fp_alu import isa
from ..kernels.c.engine import engine_headers
from ..toolchain import cache, tools
from ..toolchain.package import FIRMWARE, c_files
from ..toolchain.tools import Tool
from . import boot
from .builds import Hardware
from .firmware import CONSOLE, ENGINE, MODULAR, OWN, Firmware, NoRoomError, Sources
from .symbols import symbols

RUNTIME = c_files("runtime", "boot.c entropy.c platform.c sponge.c trap.c boot_vectors.S start.S")
_COUNTERS, _LOADING = c_files("", "console/counters.c loading/loading.c")
CONSOLE_STACK = 8 << 10  # as in link.ld
_C_LIBRARY = FIRMWARE / "program" / "library.c"

TARGET = ("-march=rv32im", "-misa-spec=2.2", "-mabi=ilp32", "--specs=picolibc.specs")
# With DWARF 5, addr2line loses the lines of whatever the linker has optimised.
C_FLAGS = ("-std=c11", "-gdwarf-4", "-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-fdata-sections")
_UNCHECKED = "ENGINE_UNCHECKED"  # see engine.h: our own counts and slots are fixed by tables that fit
SMALL: tuple[str, ...] = ("-Os", f"-D{_UNCHECKED}")
FAST = ("-O2", "-flto", f"-D{_UNCHECKED}")  # so that the driver can be inlined into its callers
# Of the warnings, only those that mean a wrong call stop a user's C.
_MISTAKES = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion", "return-type")
MILD = ("-std=gnu11", "-Wno-error", *(f"-Werror={name}" for name in _MISTAKES), f"-U{_UNCHECKED}")
MILD += (f"-iquote{OWN}", f"-I{FIRMWARE / 'program'}")
# For a debugger: every line and variable is there, and the engine's commands end before the next line.
_PLAIN, _IN_STEP = ("-O0", "-fno-lto", "-g3", "-gdwarf-4"), "-DENGINE_IN_STEP"


def includes(sources: Sources, *more: Path) -> list[str]:
    return [f"-I{path}" for path in (".", FIRMWARE, FIRMWARE / "engine", *sources.folders, *more)]


def write_all(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@contextmanager
def explained(remedy: str = "") -> Iterator[None]:
    """Puts into words the error that FIELD_WORKSPACE makes the compiler give."""
    try:
        yield
    except LiteSikeError as error:
        if not (found := re.search(r"too_many_slots \* ?\(\*\)\[(\d+)\]", str(error))):
            raise
        places = re.findall(r"(?m)^(\S.*?:\d+):\d+: note: in expansion of macro .FIELD_WORKSPACE", str(error))
        where, excess = "".join(f"{place}: " for place in places[:1]), int(found[1]) - 1
        raise LiteSikeError(f"{where}the workspace has too many slots, by {excess}{remedy}") from None


def foreign_inputs(
    compiler: Tool, flags: Sequence[str], generated: Mapping[str, str], paths: Iterable[Path]
) -> list[cache.Input]:
    """For a cache key, those of `paths` that are not the package's, and all that they include.

    Their places count too, since the image tells a debugger each line's file.
    """
    if not (theirs := [path for path in paths if not path.is_relative_to(FIRMWARE)]):
        return []
    if missing := [path for path in theirs if not path.is_file()]:
        raise LiteSikeError(f"there is no source file {missing[0]}")
    if not (c := [path for path in theirs if path.suffix == ".c"]):
        return [*theirs]
    headers = {name: text for name, text in generated.items() if name.endswith(".h")}
    folder = cache.build("headers", [*headers, *headers.values()], lambda to: write_all(to, headers))
    return [*theirs, tools.run(compiler, *flags, "-E", *c, cwd=folder)]


def options_by_file(sources: Sources, with_engine: bool) -> dict[Path, tuple[str, ...]]:
    small = [*sources.small, *RUNTIME, *[_C_LIBRARY] * bool(sources.own)]
    if CONSOLE[0] in sources.small:  # else it has none, or one that was compiled already
        for_engine = [_COUNTERS] if sources.own else [_COUNTERS, _LOADING]
        small += [Path("firmware_info.c"), *for_engine * with_engine]
    generated = [Path(name) for name in sources.generated if name.endswith(".c")]
    return {
        **dict.fromkeys(sources.own, (*FAST, *MILD)),
        **dict.fromkeys([*small, *generated], SMALL),
        **dict.fromkeys(
            [*ENGINE * with_engine, *[MODULAR] * (with_engine and bool(sources.own)), *sources.fast], FAST
        ),
        **dict.fromkeys((path for path in generated if path.parts[0] == OWN), FAST),
    }


def build_image(hardware: Hardware, software: Mapping[str, str], firmware: Firmware) -> Path:
    """`firmware.bin`, with `firmware.elf` beside it. `software` comes from `LiteSikeSoC.software`."""
    with_engine = "CSR_ENGINE_BASE" in software["generated/csr.h"]
    common = {**software, "boot_settings.h": boot.settings(hardware.build, software)}
    common |= engine_headers(hardware.shape) if with_engine else {}

    def shortfall(compiler: _Compiler, *overriding: str) -> int:
        """Takes from the tables what the linker lacks, for as long as that helps."""
        table_bytes, before = firmware.table_bytes, None
        while (sources := firmware.sources(table_bytes)).generated != before:
            write_all(compiler.folder, common | firmware.generated(table_bytes))
            flags = [*includes(sources, FIRMWARE / "runtime"), *overriding, *[_IN_STEP] * firmware.debugged]
            options = options_by_file(sources, with_engine)
            options |= {path: (*options[path], *_PLAIN) for path in sources.own if firmware.debugged}
            if not (short := compiler.link(options, flags, sources.stack_bytes)):
                break
            table_bytes, before = table_bytes - short - sources.unspent, sources.generated
        return short

    def make(folder: Path) -> None:
        compiler = _Compiler(folder)
        try:
            short = shortfall(compiler)
        except NoRoomError:
            short = 1
        if short := short and shortfall(compiler, "-Os"):
            raise LiteSikeError(
                f"main RAM is too small for the firmware and its stack, by {short:,} bytes; "
                f"the build {hardware.build} has {hardware.ram_bytes // 1024} KB"
            )
        compiler.finish()

    inputs = [tools.version(tools.RISCV_GCC), *firmware.inputs, *common.values()]
    inputs += [str(FIRMWARE)] * firmware.debugged  # where GDB will look for our own C
    if firmware.is_foreign:
        first = firmware.sources(firmware.table_bytes)
        flags = [*TARGET, *C_FLAGS, *FAST, *MILD, *includes(first, FIRMWARE / "runtime")]
        inputs += foreign_inputs(
            tools.RISCV_GCC, flags, common | {**first.generated}, first.own + first.small
        )
    more = [count for count in isa.SLOT_COUNTS if count > hardware.shape.slots]
    with explained("".join(f"; --shape slots={count} has {count // 2} more" for count in more[:1])):
        return cache.build("firmware", inputs, make, "Compiling the firmware") / "firmware.bin"


class _Compiler:
    """Compiles and links in `folder`, which holds the generated files, as often as those change."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.compiled_from: dict[str, str] = {}  # for each object, a digest of the generated files it may use

    def _gcc(self, *arguments: str | Path) -> None:
        tools.run(tools.RISCV_GCC, *TARGET, *C_FLAGS, *arguments, cwd=self.folder)

    def link(self, options: Mapping[Path, Sequence[str]], flags: Sequence[str], more_stack: int) -> int:
        """Writes firmware.elf, and returns how many bytes of RAM it lacks."""
        headers = sorted(self.folder.glob("*.h"))

        def compile_one(number: int, source: Path) -> str:
            output = f"{number}-{source.parent.name}-{source.stem}.o"  # link.ld finds the boot block by this
            digest = cache.digest([*headers, self.folder / source, *flags])
            if source.suffix == ".o":
                (self.folder / output).write_bytes(source.read_bytes())
            elif self.compiled_from.get(output) != digest:
                self._gcc(*options[source], *flags, "-c", source, "-o", output)
            self.compiled_from[output] = digest
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, range(len(options)), options))
        (self.folder / "link.ld").write_bytes((FIRMWARE / "runtime" / "link.ld").read_bytes())
        link = ["-nostartfiles", f"-Wl,--gc-sections,--defsym=BOOT_BYTES={boot.BOOT_BYTES}", "-Tlink.ld"]
        link[:0] = [f"-Wl,--defsym=STACK_BYTES={CONSOLE_STACK + more_stack}"] * bool(more_stack)
        strictness = ["-Wno-error"] * any("-Wno-error" in its for its in options.values())
        self._gcc(*FAST, *flags, *strictness, *link, *objects, "-o", "firmware.elf")
        return symbols(self.folder / "firmware.bin")["_ram_short"]

    def finish(self) -> None:
        tools.run(tools.RISCV_OBJCOPY, "-O", "binary", "firmware.elf", "firmware.bin", cwd=self.folder)
        for name in self.compiled_from:
            (self.folder / name).unlink()
