"""Write the engine and Keccak as a stand-alone Verilog core, with its C driver and a test bench.

The folder needs neither LiteX nor Python afterwards. `make` in it runs the test bench under Verilator.

examples:
  litesike core --fit SIKEp434 --folder core
  litesike core --board arty-a7-35 --fit 2^255-19 --bus axi-lite --kernels x25519.py --folder core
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
        "of the registers and of the DMA (default: %(default)s)",
        choices=("wishbone", "axi-lite"),
        default="wishbone",
    ),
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
    folder.write(encoded(standalone.files(hardware, args.bus, primitives, args.kernels)))
    print(f"Wrote {args.folder}. Its README.md says what each file is, and `make` there runs the test bench.")
    return 0
