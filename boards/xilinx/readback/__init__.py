"""Judges a finished bitstream: decodes it with Project X-Ray's database, and compares it with the design.

Nothing here is shared with the code that writes a bitstream, and nothing is taken from the placer or the
router. A primitive or a mode that has no model here is refused, in the design and in the bitstream alike.

    .bit -> frames -> fabric -> sites --+
                                        +-> two circuits -> comparison
    Yosys's netlist ---------> design --+
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from . import clocks, comparison, design, dsp, frames, pads, ram, slices
from .circuit import Circuit, Mismatch
from .database import Database
from .fabric import Fabric

_DECODERS = {
    "CLBL": slices.decode,
    "DSP_": dsp.decode,
    "BRAM_L": ram.decode,
    "BRAM_R": ram.decode,
    "CLK_": clocks.decode_buffers,
    "CMT_TOP_": clocks.decode_mmcm,
    "LIO": pads.decode,
    "RIO": pads.decode,
}


def decode(bitstream: bytes, database: Database) -> Circuit:
    """What the chip would do with `bitstream`: all that bears on its output pins."""
    fabric = Fabric(database, frames.read(bitstream, database.part))
    for tile in fabric.tiles:
        for start, decoder in _DECODERS.items():
            if tile.kind.startswith(start) and tile.bits:
                decoder(tile)
    clocks.check_enables(fabric)
    if unexplained := list(islice(fabric.unexplained(), 5)):
        raise Mismatch(f"it sets bits that have no model here, such as those of {', '.join(unexplained)}")
    return fabric.circuit.live()


def verify(
    bitstream: Path,
    netlist: Path,
    xdc: str,
    database: Path,
    part: str,
    contents: Mapping[str, Mapping[str, str]] | None = None,
) -> Circuit:
    """The decoded `bitstream`, if it is the design in Yosys's flat `netlist`, on the pins that `xdc` gives.

    `database` is X-Ray's folder for the family. `contents` replaces parameters of the netlist's cells, by
    their names: the firmware and the MMCM's dividers, where those were put in after routing.
    """
    try:
        designed = design.read(netlist, xdc, contents or {})
        decoded = decode(bitstream.read_bytes(), Database(database, part))
        comparison.compare(designed, decoded)
    except Mismatch as cause:
        raise Mismatch(f"the bitstream failed its check: {cause}") from None
    return decoded
