"""Turns a target into the files that synthesis reads."""

from __future__ import annotations

import json
import re
import struct
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from migen.fhdl.tools import list_special_ios, list_targets

from .. import __version__
from ..soc.builds import Hardware
from ..soc.libraries import libraries
from ..soc.memory_map import banks
from ..soc.names import stable_names
from ..toolchain import cache
from ..toolchain.package import source_files
from .family import family_of

TOP = "litesike"
CPU = "VexRiscv"
_SPLIT_BLOCKS = ("engine", "engine.datapath", "engine.datapath.multiplier")


@dataclass(frozen=True)
class Design:
    """Everything but the firmware, which changes only the images of main memory."""

    files: dict[str, str]  # Verilog, constraints and memory images, by name
    software: dict[str, str]  # the generated files that the firmware is compiled against
    registers: dict[str, str]  # the block that each register belongs to


def design(target: Hardware) -> Design:
    def make(folder: Path) -> None:
        (folder / "design.json").write_text(json.dumps(asdict(_elaborate(target))))

    sources = source_files("boards", "gateware", "soc")
    folder = cache.build(
        "design",
        [repr((target, target.engine_hz)), __version__, libraries(), *sources],
        make,
        f"Generating the Verilog for {target.name}",
    )
    return Design(**json.loads((folder / "design.json").read_text()))


def images(memory: bytes, target: Hardware) -> dict[str, str]:
    """The files that give main memory those contents, by name."""
    parts = {f"{TOP}_{bank.name}.init": bank.part_of(memory) for bank in banks(target.ram_bytes)}
    return {
        name: "".join(f"{word:08x}\n" for (word,) in struct.iter_unpack("<I", part))
        for name, part in parts.items()
    }


@stable_names
def _elaborate(target: Hardware) -> Design:
    family = family_of(target.board)
    soc = family.soc(target)
    software = soc.software()
    platform, fragment = soc.platform, soc.get_fragment()
    owners = _owners(soc)
    platform.finalize(fragment)
    output = platform.get_verilog(fragment, name=TOP)

    # LiteX's comments hold the date, and a drawing of the hierarchy that is not ASCII.
    verilog = re.sub(r"^//.*\n|^/\*(?s:.*?)\*/\n", "", output.main_source, flags=re.M)
    files = {f"{TOP}.v": verilog, **output.data_files}
    files |= {Path(path).name: Path(path).read_text() for path, *_ in platform.sources}
    files |= family.constraints(platform.resolve_signals(output.ns)[0], target)
    registers = {output.ns.get_name(signal): block for signal, block in owners.items()}
    return Design(files, software, registers | {f"{CPU}.": "cpu"})


def _owners(module: Any, prefix: str = "") -> dict[Any, str]:
    """The block of each signal that a register, a memory or a primitive drives."""
    owners: dict[Any, str] = {}
    for name, child in module._submodules:
        block = prefix + re.sub(r"\d+$", "", name or type(child).__name__.lower())
        if block.startswith(("bus", "cpu", "csr", "irq")):
            continue
        fragment = child._fragment
        driven = list_special_ios(fragment, ins=False, outs=True, inouts=False)
        driven |= list_targets(list(fragment.sync.values()))
        owners |= dict.fromkeys(sorted(driven, key=lambda signal: signal.duid), block)
        if block in _SPLIT_BLOCKS:
            owners |= _owners(child, f"{block}.")
    return owners
