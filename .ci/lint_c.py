"""Checks the format of all C and C++, and runs clang-tidy on each file as the SoC or the host compiles it."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from litesike.boards.design import design
from litesike.errors import LiteSikeError
from litesike.kernels.c import modular
from litesike.kernels.c.engine import engine_headers, isa_header
from litesike.schemes.mike import firmware as mike
from litesike.schemes.registry import named, schemes
from litesike.schemes.sike import firmware as sike
from litesike.schemes.sike import sources as sike_sources
from litesike.schemes.sike.in_software import unit_files
from litesike.schemes.sike.params import ROUND3
from litesike.schemes.sike.recovery import host as recovery
from litesike.schemes.sike.watch.library import watching
from litesike.soc import boot
from litesike.soc.builds import select
from litesike.soc.firmware import OWN
from litesike.soc.image import TARGET, includes, options_by_file, write_all
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.emulators.machine import PROGRAMS
from litesike.toolchain import cache, tools
from litesike.toolchain.package import FIRMWARE, ROOT

CLANG_FORMAT = tools.Tool("clang-format", ("clang-format",))
CLANG_TIDY = tools.Tool("clang-tidy", ("clang-tidy",))
CONFIG = f"--config-file={ROOT / '.clang-tidy'}"  # for copies of our C outside the checkout
# What stands for the generated headers of a software back end's programs.
HOST_HEADERS = {
    "build.h": '#define BUILD_INFO ""\n#define BUFFER_BYTES 1\n#define STACK_WORDS 1024\n',
    "routines.h": "#define ROUTINES (void (*)(void))fp_add\n#define OPERAND_LIMBS 50\n",
    "engine_isa.h": isa_header(),
    "modular_kernels.h": "\n".join([*modular.limit(2048), ""]),
}

Check = tuple[Path, list[str | Path]]  # a file of ours, and clang-tidy's arguments for it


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


def on_the_soc(scratch: Path) -> Iterator[Check]:
    """The files of each firmware that we have, among its generated headers."""
    hardware = select()
    software = design(hardware).software
    common = {**software, "boot_settings.h": boot.settings(hardware.build, software)}
    firmwares = [
        *(scheme.firmware(None, hardware) for scheme in schemes()),
        *(
            scheme.firmware(params, hardware)
            for scheme, params in map(named, ("SIKEp434_compressed", "SQIsign-p664_17"))
        ),
        sike.with_main([*sike_sources.SIMPLESERIAL, sike_sources.TRACED], None, hardware),
        watching(4, 3, hardware),
        recovery.firmware(ROUND3[0], hardware),
        mike.firmware(None, hardware, main=mike.TRACED),
    ]
    target = ["--target=riscv32", "-march=rv32im", "-std=c11", "-isystem", c_library_headers()]
    more = FIRMWARE / "runtime", FIRMWARE / "program", ROOT / "embed/c"
    lists = [*(each.sources(each.table_bytes) for each in firmwares), sike.embedded(hardware, None, None)]
    for number, sources in enumerate(lists):
        write_all(
            folder := scratch / str(number), common | engine_headers(hardware.shape) | sources.generated
        )
        flags = [*target, f"-iquote{folder / OWN}", *includes(sources, folder, *more)]
        yield from ((path, [path, "--", *flags]) for path in options_by_file(sources, True))


def on_the_host(scratch: Path) -> Iterator[Check]:
    """Copies of the software back ends' C, each among the headers that it needs."""
    backend, params = BACKENDS["portable"], ROUND3[0]
    ours = {
        path.read_text(): path for path in (*ROOT.glob("software/**/*.c"), sike_sources.PROFILE_IN_SOFTWARE)
    }
    programs = [*PROGRAMS.iterdir(), *unit.C.glob("hosted/*"), sike_sources.PROFILE_IN_SOFTWARE]
    folders = [unit_files(params, backend.arithmetic(params.p, name)) for name in backend.techniques]
    folders.append(folders[0] | HOST_HEADERS | {path.name: path.read_text() for path in programs})
    del folders[-1]["engine.h"]  # the library's, where a whole program has the firmware's
    searched = FIRMWARE, FIRMWARE / "engine", sike_sources.PROFILE_IN_SOFTWARE.parent
    for number, files in enumerate(folders):
        write_all(folder := scratch / "firmware" / str(number), files)  # where the filter takes in headers
        flags = ["-std=c11", "-DPLUGIN_VERSION=1", *(f"-I{path}" for path in (folder, *searched))]
        yield from (
            (ours[text], [folder / name, "--", *flags]) for name, text in files.items() if text in ours
        )


def main(scratch: Path) -> str | None:
    folders = ("boards", "firmware", "embed", "software", "sim", "schemes", "tests", "examples")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    jobs = [(CLANG_FORMAT, "--dry-run", "-Werror", *(p for p in sources if p.suffix in (".c", ".h", ".cpp")))]
    checks = dict(reversed([*on_the_soc(scratch), *on_the_host(scratch)]))  # the first for each file
    # One file a run: given several, clang-tidy's va_list check reports errors that are not there.
    for path in sorted([*FIRMWARE.rglob("*.c"), *ROOT.glob("software/**/*.c")]):
        if path not in checks:
            return f"{path} is in no list of sources, so nothing compiles it"
        jobs.append((CLANG_TIDY, "--quiet", CONFIG, *checks[path]))
    for tool in (CLANG_FORMAT, CLANG_TIDY):
        tools.find(tool)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return "".join(pool.map(lambda job: complaint(*job), jobs)) or None


if __name__ == "__main__":
    with cache.scratch() as scratch:
        sys.exit(main(scratch))
