"""The core in a user's LiteX SoC."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from litex.soc.integration.soc import SoCRegion

from ..boards.family import family_of
from ..errors import LiteSikeError
from ..gateware.core import Core
from ..gateware.fp_alu.tiles import VendorDsp
from ..gateware.keccak import Keccak
from ..kernels.c.text import defines, header
from ..outputs import Folder, encoded
from ..schemes.registry import first_scheme
from ..soc.boards import DEFAULT_BOARD
from ..soc.builds import Hardware, select
from ..soc.chips import chip_of
from ..soc.fits import Asked
from ..soc.limits import Limits
from . import driver
from .coherence import PLAIN_CPUS, require_shared_memory

NAME = "litesike"


class _InSoc(Core):
    def __init__(
        self, hardware: Hardware, vendor_dsp: VendorDsp, domain: str, check: Callable[[], None]
    ) -> None:
        super().__init__(hardware.shape, vendor_dsp, domain)
        self.hardware = hardware
        self.check_memory = check

    def do_finalize(self) -> None:
        self.check_memory()  # the SoC may have been given its SDRAM after its engine


def add_engine(
    soc: Any,
    board: str = DEFAULT_BOARD,
    fit: Asked = None,
    *,
    clock_domain: str = "sys",
    origin: int | None = None,
    trust_flush: bool = False,
    **limits: Unpack[Limits],
) -> Core:
    """Adds the engine of `--board` and `--fit`, and Keccak, as `soc.litesike`. See docs/litex.md."""
    if hasattr(soc, NAME):
        raise LiteSikeError("this SoC has an engine already, and the driver serves only one")
    if soc.finalized:
        raise LiteSikeError("add the engine before the SoC is finalized or built")
    if soc.bus.timeout is not None and soc.bus.timeout < Keccak.LONGEST_WAIT + 16:
        raise LiteSikeError(f"Keccak may hold the bus for {Keccak.LONGEST_WAIT} cycles: raise bus_timeout")
    check_memory = partial(require_shared_memory, soc, trust_flush)
    check_memory()
    hardware = select(board, fit, **limits)
    core = _InSoc(hardware, _vendor_dsp(soc.platform, hardware), clock_domain, check_memory)
    setattr(soc.submodules, NAME, core)
    soc.bus.add_slave(NAME, core.bus, SoCRegion(origin, Core.SIZE, cached=False))
    getattr(soc, "dma_bus", soc.bus).add_master(NAME, core.dma)
    return core


def _vendor_dsp(platform: Any, hardware: Hardware) -> VendorDsp:
    """The family's primitive if the platform is of the board's family, and otherwise inference."""
    try:
        same = chip_of(platform.device).fabric == hardware.board.fabric
    except LiteSikeError:
        same = False
    return same and family_of(hardware.board).dsp


def write_driver(
    soc: Any,
    folder: str | os.PathLike[str],
    *,
    kernels: Iterable[str | os.PathLike[str]] = (),
    scheme: bool = False,
    table_bytes: int = 0,
    list_bytes: int = 0,
    force: bool = False,
) -> list[Path]:
    """Writes the C for the engine that `add_engine` put in `soc`, and gives the files to compile."""
    if not isinstance(core := getattr(soc, NAME, None), _InSoc):
        raise LiteSikeError("this SoC has no engine: call add_engine first")
    core.check_memory()
    for name, size in (("table_bytes", table_bytes), ("list_bytes", list_bytes)):
        if not isinstance(size, int) or size < 0:
            raise LiteSikeError(f"{name} is a number of bytes, not {size!r}")
    its = first_scheme().embedded(core.hardware, table_bytes, list_bytes - list_bytes % 4) if scheme else None
    if scheme and not its:
        raise LiteSikeError(f"the build {core.hardware.build} has no {first_scheme().name} set")
    kernels = [kernels] if isinstance(kernels, str | os.PathLike) else kernels
    files = driver.sources(core, core.hardware, driver.libraries(kernels), its)
    cached = soc.cpu.name not in PLAIN_CPUS
    settings = {
        "litesike_origin": soc.bus.regions[NAME].origin,
        "litesike_fence": int(cached),
        "litesike_flush": int(cached and not hasattr(soc, "dma_bus")),  # which is coherent
    }
    if soc.cpu_type:  # without one, the host is elsewhere, and supplies its own
        files["litesike_soc.h"] = header("litesike_soc.h", defines(settings))
        files["litesike_litex.c"] = driver.template("litesike_litex.c")
    Folder(folder, force=force).write(encoded(files))
    return [Path(folder, name) for name in files if name.endswith(".c")]
