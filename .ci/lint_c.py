"""Checks the format of all C and C++, and runs clang-tidy on each file as the SoC or the host compiles it."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from litesike.boards.bitstream import Bitstream
from litesike.boards.design import design
from litesike.errors import LiteSikeError
from litesike.schemes import SCHEMES
from litesike.schemes.sike.params import COMPRESSED, ROUND3
from litesike.schemes.sike.watch import library as watched
from litesike.soc.builds import select
from litesike.soc.firmware import OWN_HEADERS, TARGET, build_firmware
from litesike.soc.own_firmware import own_firmware
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.emulators import console
from litesike.software.emulators.machine import PROGRAMS
from litesike.toolchain import cache, tools
from litesike.toolchain.package import FIRMWARE, ROOT

CLANG_FORMAT = tools.Tool("clang-format", ("clang-format",))
CLANG_TIDY = tools.Tool("clang-tidy", ("clang-tidy",))
CONFIG = f"--config-file={ROOT / '.clang-tidy'}"  # for copies of our C outside the checkout


def complaint(tool: tools.Tool, *arguments: str | Path) -> str:
    try:
        tools.run(tool, *arguments, cwd=ROOT)
    except LiteSikeError as error:
        return f"{error}\n"
    return ""


def c_library_headers() -> str:
    with cache.scratch() as folder:
        (folder / "probe.c").write_text("#include <string.h>\n")
        listing = tools.run(tools.RISCV_GCC, *TARGET, "-E", folder / "probe.c")
    return next(line.split('"')[1] for line in listing.splitlines() if '/string.h"' in line).removesuffix(
        "string.h"
    )


def host_files(folder: Path) -> dict[str, Path]:
    """By name, copies of the software back ends' C, each among the generated headers that it needs."""
    backend, params = BACKENDS["portable"], ROUND3[0]
    shared = console.sources(backend, [params], None)
    shared |= {path.name: path.read_text() for path in PROGRAMS.iterdir()}
    shared["routines.h"] = "#define ROUTINES (void (*)(void))fp_add\n#define OPERAND_LIMBS 50\n"
    copies = {}
    for technique in backend.techniques:
        (folder / technique).mkdir(parents=True)
        for name, text in (shared | unit.sources(params, backend.arithmetic(params.p, technique))).items():
            (folder / technique / name).write_text(text)
            copies.setdefault(name, folder / technique / name)
    return copies


def main(scratch: Path) -> str | None:
    folders = ("boards", "firmware", "embed", "software", "sim", "tests", "examples")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    build = select()
    software = design(Bitstream(build)).software
    generated = build_firmware(build, software).parent
    flags = ["--target=riscv32", "-march=rv32im", "-std=c11", "-isystem", c_library_headers()]
    flags += [f"-I{folder}" for folder in (generated, FIRMWARE, FIRMWARE / "sike", FIRMWARE / "runtime")]

    jobs = [
        (CLANG_FORMAT, "--dry-run", "-Werror", path)
        for path in sources
        if path.suffix in (".c", ".h", ".cpp")
    ]
    # One file a run: given several, clang-tidy's va_list check reports errors that are not there.
    on_host = {*ROOT.glob("software/**/*.c")}
    in_schemes = {path for scheme in SCHEMES if not scheme.resident for path in scheme.firmware.rglob("*.c")}
    in_schemes.add(watched.SOURCE)
    compressed = {*FIRMWARE.glob("sike/compressed/*.c")}
    guest = build_firmware(replace(build, guest=COMPRESSED["SIKEp434_compressed"]), software).parent
    jobs += [
        (CLANG_TIDY, "--quiet", path, "--", *[f"-I{guest}"] * (path in compressed), *flags)
        for path in sorted({*FIRMWARE.rglob("*.c")} - in_schemes)
    ]
    programs = [watched.program(4, 3), *(s.program(s.sets[0]) for s in SCHEMES if not s.resident)]
    for program in (own_firmware(folder, build) for folder in programs):
        own = [
            f"-I{build_firmware(build, software, program).parent / OWN_HEADERS}",
            f"-I{FIRMWARE / 'program'}",
        ]
        jobs += [(CLANG_TIDY, "--quiet", CONFIG, path, "--", *own, *flags) for path in program.sources]
    copies = host_files(scratch / "firmware")  # where .clang-tidy's filter takes in the headers
    options = ["--quiet", CONFIG]
    host_flags = ["-std=c11", "-DPLUGIN_VERSION=1"]
    jobs += [(CLANG_TIDY, *options, copies[path.name], "--", *host_flags) for path in sorted(on_host)]
    for tool in (CLANG_FORMAT, CLANG_TIDY):
        tools.find(tool)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return "".join(pool.map(lambda job: complaint(*job), jobs)) or None


if __name__ == "__main__":
    with cache.scratch() as scratch:
        sys.exit(main(scratch))
