"""The whole SoC and its real firmware, in Verilator.

This file is a face for users. It lies above the schemes, so nothing else in the package imports from it.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import LiteSikeError
from ..soc.builds import Hardware
from ..soc.firmware import Firmware, bare
from . import launch


def simulator(
    hardware: Hardware, *, program: Sequence[Path] | Firmware = (), with_engine: bool = True, **options: Any
) -> list[str]:
    """`launch.command`, by default with the firmware that a bitstream boots.

    `program` is other firmware, or C to run in place of main.c.
    """
    from ..schemes.registry import first_scheme

    if isinstance(program, Firmware):
        firmware = program
    elif program:
        firmware = bare(program, first_scheme().linked(None, hardware) if with_engine else None)
    elif with_engine:
        firmware = first_scheme().firmware(None, hardware)
    else:
        raise LiteSikeError("the console needs the engine, so a SoC without it needs a program of its own")
    return launch.command(hardware, firmware, with_engine=with_engine, **options)
