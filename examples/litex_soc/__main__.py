"""A stock LiteX SoC with a PicoRV32, and the engine in it, in Verilator.

python -m litesike.examples.litex_soc FOLDER [CPU [BUS]] [--force]

It reproduces SIKEp434's first known answer, and runs the kernel of cube.py.
"""

import argparse
import inspect
import logging
import subprocess
import sys
from pathlib import Path

from litex.build.generic_platform import GenericPlatform, Pins, Subsignal
from litex.build.io import CRG
from litex.soc.integration import builder, common, export
from litex.soc.integration.soc_core import SoCCore

from litesike.embed import add_engine, write_driver
from litesike.outputs import Folder, encoded
from litesike.sim.verilate import verilate
from litesike.soc.core import without_comments
from litesike.soc.image import TARGET
from litesike.toolchain import cache, tools

HERE = Path(__file__).parent
parser = argparse.ArgumentParser()
parser.add_argument("folder", nargs="?", default="build/litex_soc")
parser.add_argument("cpu", nargs="?", default="picorv32")
parser.add_argument("bus", nargs="?", default="wishbone")
parser.add_argument("--force", action="store_true", help="overwrite files that you have changed")
args = parser.parse_args()
folder, cpu, bus = Path(args.folder).absolute(), args.cpu, args.bus
output = Folder(folder, "example", args.force)
output.check(later=["firmware.elf", "firmware.bin", "soc.v", "sim.cpp"])
logging.basicConfig(level=logging.WARNING)

# An ordinary SoC, whose UART is a stream of bytes.
stream = {"valid": 1, "ready": 1, "data": 8}
serial = [Subsignal(f"{end}_{name}", Pins(n)) for end in ("source", "sink") for name, n in stream.items()]
platform = GenericPlatform("simulation", [("clk", 0, Pins(1)), ("serial", 0, *serial)], name="soc")
soc = SoCCore(
    platform,
    50e6,
    cpu_type=cpu,
    bus_standard=bus,
    uart_name="sim",
    integrated_rom_size=0x10000,
    integrated_sram_size=0x20000,
)
soc.crg = CRG(platform.request("clk"))

# These two calls are all that LiteSIKE adds.
add_engine(soc, "arty-a7-35", "SIKEp434")
sources = write_driver(
    soc, folder / "driver", kernels=[HERE / "cube.py"], scheme=True, list_bytes=57408, force=args.force
)

# The firmware, with picolibc's start-up code and linker script. LiteX's headers serve its UART and its cache.
soc.finalize()
csr = export.get_csr_header(soc.csr_regions, soc.constants, csr_base=soc.mem_regions["csr"].origin)
output.write(
    encoded({"generated/soc.h": export.get_soc_header(soc.constants), "generated/csr.h": csr}), whole=False
)
includes = [
    ".",
    "driver",
    Path(inspect.getfile(type(soc.cpu))).parent,
    f"{builder.soc_directory}/software/include",
]
rom, ram = soc.mem_regions["rom"], soc.mem_regions["sram"]
layout = {"flash": rom.origin, "flash_size": rom.size, "ram": ram.origin, "ram_size": ram.size}
with cache.scratch() as scratch:
    tools.run(
        tools.RISCV_GCC,
        *(*TARGET, "-O2", "-flto", "-Wall"),
        *(f"-I{path}" for path in includes),
        *(f"-Wl,--defsym=__{name}={value}" for name, value in layout.items()),
        *(HERE / "main.c", *sources, "-o", scratch / "firmware.elf"),
        cwd=folder,
    )
    tools.run(tools.RISCV_OBJCOPY, "-O", "binary", "firmware.elf", "firmware.bin", cwd=scratch)
    output.write({path.name: path.read_bytes() for path in scratch.iterdir()}, whole=False)
soc.rom.mem.init = common.get_mem_data(str(folder / "firmware.bin"), endianness="little")

# The simulator. Without its comments, which hold the date, the same Verilog is compiled only once.
verilog = platform.get_verilog(soc, name="soc")
files = {"soc.v": without_comments(verilog.main_source), "sim.cpp": (HERE / "sim.cpp").read_text()}
files |= {Path(path).name: Path(path).read_text() for path, *_ in platform.sources}
output.write(encoded(files | verilog.data_files), whole=False)
sys.exit(subprocess.run([verilate("the SoC", "soc", files)], cwd=folder).returncode)
