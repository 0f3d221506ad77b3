"""What goes into a design after its route: the firmware, and the engine's clock."""

from __future__ import annotations

from collections.abc import Mapping

from ...placeholder import placeholder, with_image
from .. import mmcm
from .cells import Cell, Parameters

_DATA = [f"INIT_{row:02X}" for row in range(64)]
_PARITY = [f"INITP_{row:02X}" for row in range(8)]
_ROW_BITS = 256


def contents(
    cells: Mapping[str, Cell], ram_bytes: int, image: bytes, engine_divide: float
) -> dict[str, Parameters]:
    """The parameters that replace the synthesised netlist's placeholders, by their cell's name."""
    rams = {name: cell.parameters for name, cell in cells.items() if cell.kind == "RAMB18E1"}
    blocks = with_image([_block(parameters) for parameters in rams.values()], placeholder(ram_bytes), image)
    return {
        **{name: _parameters(block) for name, block in zip(rams, blocks, strict=True)},
        mmcm.NAME: {"CLKOUT0_DIVIDE_F": f"{engine_divide:f}"},
    }


def _block(parameters: Parameters) -> str:
    """A RAM's bits from the lowest address up, with each byte's parity bit after it."""
    data, parity = ("".join(parameters[row][::-1] for row in rows) for rows in (_DATA, _PARITY))
    return "".join(data[8 * byte : 8 * byte + 8] + ninth for byte, ninth in enumerate(parity))


def _parameters(block: str) -> Parameters:
    data, parity = "".join(block[at : at + 8] for at in range(0, len(block), 9)), block[8::9]
    return {
        row: bits[_ROW_BITS * index : _ROW_BITS * (index + 1)][::-1]
        for rows, bits in ((_DATA, data), (_PARITY, parity))
        for index, row in enumerate(rows)
    }
