"""Adds the engine and Keccak to a LiteX SoC of your own, and writes its Vivado project and C headers.

python examples/own_soc.py FOLDER [--force]

This is the bare gateware, with LiteX's own registers. For a driver too, see litex_soc/.
"""

import sys
import tempfile
from pathlib import Path

from litex.build.io import CRG
from litex.soc.integration import export
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from litex_boards.platforms import digilent_arty

from litesike.gateware.fp_alu import Engine
from litesike.gateware.keccak import Keccak
from litesike.outputs import Folder, encoded
from litesike.soc.builds import select

platform = digilent_arty.Platform(variant="a7-35")
soc = SoCCore(platform, clk_freq=100e6, cpu_type="vexriscv", integrated_rom_size=0x8000)
soc.crg = CRG(platform.request("clk100"))

# These four lines are all that LiteSIKE adds.
soc.engine = Engine(select("arty-a7-35", fit="SIKEp434").shape, vendor_dsp=True)
soc.bus.add_master("engine", soc.engine.bus)
soc.keccak = Keccak()
soc.bus.add_slave("keccak", soc.keccak.bus, SoCRegion(size=Keccak.SIZE, cached=False))

# LiteX overwrites without asking, so it builds elsewhere. Folder spares the files that you have changed.
force, named = "--force" in sys.argv, [word for word in sys.argv[1:] if word != "--force"]
folder = Path(named[0] if named else "build/own_soc").absolute()
with tempfile.TemporaryDirectory() as scratch:
    soc.build(build_dir=scratch, build_name="own_soc", run=False)
    files = {path.name: path.read_text().replace(scratch, str(folder)) for path in Path(scratch).iterdir()}
files["csr.h"] = export.get_csr_header(soc.csr_regions, soc.constants, csr_base=soc.mem_map["csr"])
files["mem.h"] = export.get_mem_header(soc.bus.regions)
Folder(folder, "example", force).write(encoded(files))
print(f"Wrote {folder}")
