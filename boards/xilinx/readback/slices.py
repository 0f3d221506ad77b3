"""LUTs, carry chains, flip-flops and LUT RAM (AMD UG474): in a configured slice, and in the design."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from .circuit import BUFFER, FLIP_FLOP, HIGH, LOW, LUT_RAM, OR, Cell, number
from .fabric import Site, Tile
from .primitive import Primitive

# The pin that sets or resets each, the value that it gives, and whether it waits for the clock.
FLIP_FLOPS = {
    "FDRE": ("R", 0, True),
    "FDSE": ("S", 1, True),
    "FDCE": ("CLR", 0, False),
    "FDPE": ("PRE", 1, False),
}
_LETTERS = "ABCD"
_HALF = 32  # O5 reads the lower half of a LUT


def _flip_flop(
    name: str, initial: int, reset_to: int, synchronous: bool, pins: Sequence[int], q: int
) -> Cell:
    settings = {"initial value": initial, "value on reset": reset_to, "synchronous": synchronous}
    return Cell(FLIP_FLOP, name, settings, dict(zip(("C", "CE", "SR", "D"), pins, strict=True)), {"Q": q})


def _lut_ram(
    name: str, words: int, contents: int, pins: Sequence[int], write: list[int], read: list[int], out: int
) -> Cell:
    """One bit wide. One of 32 words has the top bit of each address high."""
    inputs = dict(zip(("C", "WE", "D"), pins, strict=True))
    for port, address in (("WA", write), ("RA", read)):
        inputs |= {f"{port}{bit}": net for bit, net in enumerate([*address, HIGH][:6])}
    return Cell(LUT_RAM, name, {"words": words, "contents": contents}, inputs, {"O": out})


def lut(cell: Primitive) -> None:
    inputs = (cell.pin(f"I{pin}") for pin in range(int(cell.kind[-1])))
    cell.circuit.drive(cell.output("O"), cell.number("INIT"), *inputs)


def carry_chain(cell: Primitive) -> None:
    circuit = cell.circuit
    carry = circuit.gate(cell.name, OR, cell.pin("CI"), cell.pin("CYINIT"))
    for bit in range(4):
        total, carry = circuit.carry(f"{cell.name}[{bit}]", carry, cell.pin("S", bit), cell.pin("DI", bit))
        circuit.drive(cell.output("O", bit), BUFFER, total)
        circuit.drive(cell.output("CO", bit), BUFFER, carry)


def flip_flop(cell: Primitive) -> None:
    reset, value, synchronous = FLIP_FLOPS[cell.kind]
    pins, q = [cell.pin(port) for port in ("C", "CE", reset, "D")], cell.output("Q")
    made = _flip_flop(cell.circuit.names[q], cell.number("INIT", value), value, synchronous, pins, q)
    cell.circuit.cells.append(made)


def four_port_ram(cell: Primitive) -> None:
    """Port D's address is the one that all four are written at."""
    width, address_bits = (2, 5) if cell.kind == "RAM32M" else (1, 6)
    write = cell.bus("ADDRD", address_bits)
    for letter in _LETTERS:
        words, read = cell.number(f"INIT_{letter}"), cell.bus(f"ADDR{letter}", address_bits)
        for bit in range(width):
            contents = number([words >> place & 1 for place in range(bit, 64, width)])
            pins = cell.pin("WCLK"), cell.pin("WE"), cell.pin(f"DI{letter}", bit)
            out = cell.output(f"DO{letter}", bit)
            cell.circuit.cells.append(
                _lut_ram(f"{cell.name}.{letter}{bit}", 64 // width, contents, pins, write, read, out)
            )


def decode(tile: Tile) -> None:
    for column, (kind, wires) in enumerate(tile.type.sites):
        _decode_slice(Site(tile, f"{kind}_X{column}", wires))


def _decode_slice(site: Site) -> None:
    circuit = site.circuit

    @cache
    def inside(letter: str, signal: str) -> int:
        """A signal of one quarter of the slice, by the name that a multiplexer's features give it."""
        if signal in ("O6", "O5"):
            return _lut_output(site, letter, signal)
        if signal in ("XOR", "CY"):
            return carry(letter)[signal == "CY"]
        return site[f"{letter}X"]

    @cache
    def carry(letter: str) -> tuple[int, int]:
        if letter != "A":
            incoming = carry(chr(ord(letter) - 1))[1]
        else:
            first = site.choice("PRECYINIT.", "AX", "CIN", "C1")
            incoming = LOW if first is None else HIGH if first == "C1" else site[first]
        generate = inside(letter, "O5" if site.has(f"CARRY4.{letter}CY0") else "X")
        return circuit.carry(f"{site.name}.{letter}", incoming, inside(letter, "O6"), generate)

    for letter in _LETTERS:
        circuit.drive(site[letter], BUFFER, inside(letter, "O6"))
        if chosen := site.choice(f"{letter}FFMUX.", "O6", "O5", "XOR", "CY", f"{letter}X"):
            _decode_flip_flop(site, f"{letter}FF", inside(letter, chosen), site[f"{letter}Q"])
        second = site.choice(f"{letter}5FFMUX.", "IN_A", "IN_B")
        if second and site.has(f"{letter}OUTMUX.{letter}5Q"):
            data = inside(letter, "O5" if second == "IN_A" else "X")
            _decode_flip_flop(site, f"{letter}5FF", data, site[f"{letter}MUX"])
        elif chosen := site.choice(f"{letter}OUTMUX.", "O6", "O5", "XOR", "CY"):
            circuit.drive(site[f"{letter}MUX"], BUFFER, inside(letter, chosen))
    circuit.drive(site["COUT"], BUFFER, inside("D", "CY"))


def _clock(site: Site) -> int:
    return site.circuit.inverted(site["CLK"], site.has("CLKINV"))


def _decode_flip_flop(site: Site, name: str, data: int, q: int) -> None:
    enable = site["CE"] if site.has("CEUSEDMUX") else HIGH
    reset = site["SR"] if site.has("SRUSEDMUX") else LOW
    initial, reset_to = (int(not site.has(f"{name}.{feature}")) for feature in ("ZINI", "ZRST"))
    pins = _clock(site), enable, reset, data
    site.circuit.cells.append(
        _flip_flop(f"{site.name}.{name}", initial, reset_to, site.has("FFSYNC"), pins, q)
    )


def _lut_output(site: Site, letter: str, output: str) -> int:
    name, table = f"{site.name}.{letter}{output}", site.word(f"{letter}LUT.INIT")
    is_ram = site.has(f"{letter}LUT.RAM")
    if not (table or is_ram):
        return LOW
    read = [site[f"{letter}{pin}"] for pin in range(1, 7 if output == "O6" else 6)]
    if not is_ram:
        return site.circuit.gate(name, table, *read)

    out, data, words = site.circuit.net(name), _written(site, letter), 64
    if site.has(f"{letter}LUT.SMALL"):  # two RAMs of 32 words, of which the upper takes its data from pin X
        data, table = (site[f"{letter}X"], table >> _HALF) if output == "O6" else (data, table % 2**_HALF)
        words = _HALF
    elif output == "O5":
        return out
    pins = _clock(site), site["CE" if site.has("WEMUX.CE") else "WE"], data
    write = [site[f"D{pin}"] for pin in range(1, 7)]
    site.circuit.cells.append(_lut_ram(name, words, table, pins, write, read, out))
    return out


def _written(site: Site, letter: str) -> int:
    """A LUT without a data pin of its own shares another's."""
    if letter == "D" or site.has(f"{letter}LUT.DI1MUX.{letter}I"):
        return site[f"{letter}I"]
    return _written(site, "B" if letter == "A" else "D")
