"""Whether the engine's DMA and the CPU of a LiteX SoC see the same memory."""

from __future__ import annotations

from typing import Any

from ..errors import LiteSikeError

# LiteX's CPUs, by name. These have no data cache, and some would trap on a fence.
PLAIN_CPUS = ("picorv32", "serv", "femtorv", "fazyrv", "firev", "kianv", "sentinel", "urv")
# These have no data cache either, or one that LiteX's flush_cpu_dcache brings into step with the bus.
_FLUSHED_CPUS = (
    *("cv32e40p", "cv32e41p", "ibex", "neorv32", "cortex_m1", "cortex_m3", "eos_s3"),
    *("vexriscv", "lm32", "mor1kx", "marocchino", "openc906", "zynq7000", "zynqmp"),
)
_REMEDY = "give the CPU a coherent DMA port, as LiteX's --with-coherent-dma does"


def require_shared_memory(soc: Any, vouched: bool) -> None:
    """`vouched` is the user's word for a CPU's cache that is not known here."""
    if not soc.cpu_type or hasattr(soc, "dma_bus"):
        return  # the host is elsewhere, or the CPU keeps the DMA coherent
    cpu = getattr(soc.cpu, "human_name", soc.cpu.name)
    if soc.cpu.memory_buses and "main_ram" in soc.bus.regions:
        raise LiteSikeError(
            f"{cpu} has its own port to main RAM, so it and the engine's DMA would see different memory; "
            f"{_REMEDY}, or put its memory on the main bus, as --with-wishbone-memory does"
        )
    if not vouched and soc.cpu.name not in (*PLAIN_CPUS, *_FLUSHED_CPUS):
        raise LiteSikeError(
            f"{cpu} may have a data cache that flush_cpu_dcache leaves stale, so it and the engine's DMA "
            f"could see different memory; {_REMEDY}, or pass trust_flush=True if that function writes back "
            "and invalidates every cache of the CPU's"
        )
