"""Write the engine and Keccak as a stand-alone Verilog core, with its C driver and a test bench.

The folder needs neither LiteX nor Python afterwards. `make` in it runs the test bench under Verilator.

examples:
  litesike core --fit SIKEp434 --folder core
  litesike core --fit 2^255-19 --bus axi --name curve --kernels x25519.py --folder core
"""

from __future__ import annotations

from pathlib import Path

from ..outputs import Folder, encoded
from ..schemes import options
from ..schemes.options import Arguments, flag, option

NAME = "core"
OPTIONS = (
    *options.HARDWARE,
    *options.ENGINE_CLOCK,
    option(
        "--bus",
        "of the registers and the DMA; axi is axi-lite, with bursts for the DMA (default: %(default)s)",
        choices=("wishbone", "axi-lite", "axi"),
        default="wishbone",
    ),
    option(
        "--name",
        "of the module and its files, and the prefix in C (default: %(default)s)",
        default="litesike_core",
    ),
    flag("--no-keccak", "leave Keccak out of the core, so that the driver hashes in software"),
    flag("--no-primitives", "take only the engine's size from --board, not its DSPs"),
    option(
        "--kernels",
        "a Python file of kernels, whose header joins the driver; may be repeated",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
    ),
    option("--folder", "where to write", type=Path, required=True),
    options.FORCE,
)


def run(args: Arguments) -> int:
    from ..embed import standalone

    hardware = options.target(args).device.hardware
    primitives = args.board is not None and not args.no_primitives
    folder = Folder(args.folder, force=args.force)
    folder.check()
    files = standalone.files(hardware, args.bus, primitives, args.kernels, args.name, not args.no_keccak)
    folder.write(encoded(files))
    print(f"Wrote {args.folder}. Its README.md says what each file is, and `make` there runs the test bench.")
    return 0
