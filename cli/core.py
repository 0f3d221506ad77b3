"""Write the engine and Keccak as a stand-alone Verilog core, with its C driver and a test bench.

The folder needs neither LiteX nor Python afterwards. `make` in it runs the test bench under Verilator.

examples:
  litesike core --fit SIKEp434 --folder core
  litesike core --board arty-a7-35 --fit 2^255-19 --bus axi-lite --kernels x25519.py --folder core
"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..drivers import Target
from ..outputs import Folder, encoded
from ..schemes import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_engine_clock(options.add_engine(parser))
    parser.add_argument(
        "--bus",
        choices=("wishbone", "axi-lite"),
        default="wishbone",
        help="of the registers and of the DMA (default: %(default)s)",
    )
    parser.add_argument(
        "--no-primitives", action="store_true", help="take only the engine's size from --board, not its DSPs"
    )
    parser.add_argument(
        "--kernels",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a Python file of kernels, whose header joins the driver; may be repeated",
    )
    parser.add_argument("--folder", type=Path, required=True, help="where to write")
    options.add_force(parser)


def run(args: argparse.Namespace) -> int:
    from ..embed import standalone

    build = Target(args.board, args.fit, engine_clock=args.engine_clock).build
    primitives = args.board is not None and not args.no_primitives
    folder = Folder(args.folder, force=args.force)
    folder.check()
    folder.write(encoded(standalone.files(build, args.fit, args.bus, primitives, args.kernels)))
    print(f"Wrote {args.folder}. Its README.md says what each file is, and `make` there runs the test bench.")
    return 0
