"""Reads a .bit file as the chip's configuration logic would (AMD UG470, chapter 5), down to its frames."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cache
from typing import Any

from .circuit import Mismatch

WORDS = 101  # in a frame
FRAME_BYTES = 4 * WORDS

_SYNC = bytes.fromhex("aa995566")
_NOTHING, _WRITE = 0, 2
_CASTAGNOLI = 0x82F63B78
_BUSES = ("CLB_IO_CLK", "BLOCK_RAM")
_PADDING = 2  # frames after each row, which configure nothing
_ECC_AT, _ECC_BITS = 32 * 50, 13


class Register(IntEnum):
    CRC, FAR, FDRI, CMD, CTL0, MASK, COR0, IDCODE = 0, 1, 2, 4, 5, 6, 9, 12
    COR1, WBSTAR, TIMER, RBCRC_SW, CTL1 = 14, 16, 17, 19, 24


class Command(IntEnum):
    NULL, WCFG, LFRM, START, RCRC, SWITCH, GRESTORE, DESYNC = 0, 1, 3, 5, 7, 9, 10, 13


# What must happen, in this order, for the chip to start, and for it to refuse a damaged copy.
_SEQUENCE = ["IDCODE", "WCFG", "FDRI", "CRC", "GRESTORE", "LFRM", "START", "CRC", "DESYNC"]
# The values that Vivado writes by default. COR0's six bits for the rate of the flash's clock are free.
_OPTIONS = {Register.COR0: 0x02003FE5, Register.CTL0: 0x501} | dict.fromkeys(
    (Register.COR1, Register.WBSTAR, Register.TIMER, Register.RBCRC_SW, Register.CTL1), 0
)
_FLASH_RATE = 0x3F << 17


def read(bitstream: bytes, part: Mapping[str, Any]) -> dict[int, int]:
    """Each frame's bits by its address, without its check bits. `part` is X-Ray's part.json."""
    frames: dict[int, int] = {}
    steps, crc, address = [], 0, None
    for register, words in _writes(bitstream):
        if register == Register.CRC and words[0] != crc:
            raise Mismatch("its CRC is wrong")
        crc = 0 if register == Register.CRC else _crc(crc, register, words)
        if register == Register.CMD:
            steps.append(_known(Command, words[0]).name)
            crc = 0 if words[0] == Command.RCRC else crc
        elif register == Register.IDCODE and words[0] != part["idcode"]:
            raise Mismatch(f"it is for another chip, whose code is {words[0]:#010x}")
        elif register == Register.FAR:
            address = words[0]
        elif register == Register.FDRI:
            frames = _frames(words, address, part)
        elif (
            register in _OPTIONS
            and words[0] & ~(_FLASH_RATE * (register == Register.COR0)) != _OPTIONS[register]
        ):
            raise Mismatch(f"it writes {words[0]:#010x} to {register.name}, which is not the usual value")
        steps.append(register.name)
    if (found := [step for step in steps if step in _SEQUENCE]) != _SEQUENCE:
        raise Mismatch(f"its steps are {', '.join(found)}, where the chip needs {', '.join(_SEQUENCE)}")
    return frames


def _known(kind: type[IntEnum], value: int) -> Any:
    try:
        return kind(value)
    except ValueError:
        raise Mismatch(f"it uses {kind.__name__.lower()} {value}, which has no model here") from None


def _writes(bitstream: bytes) -> Iterator[tuple[Register, Sequence[int]]]:
    _, synchronised, body = bitstream.partition(_SYNC)
    if not synchronised or len(body) % 4:
        raise Mismatch("it is cut short, or is no bitstream for the 7 series")
    words, at, register = struct.unpack(f">{len(body) // 4}I", body), 0, 0
    while at < len(words):
        header, at = words[at], at + 1
        kind, operation = header >> 29, header >> 27 & 3
        if kind not in (1, 2) or operation not in (_NOTHING, _WRITE):
            raise Mismatch(f"{header:#010x} begins no packet that writes")
        # A packet of type 2 has a longer count, and the register of the packet before it.
        register, count = (
            (header >> 13 & 0x3FFF, header & 0x7FF) if kind == 1 else (register, header & 2**27 - 1)
        )
        if at + count > len(words):
            raise Mismatch("it is cut short")
        if count > 1 and register != Register.FDRI:
            raise Mismatch(f"it writes {count} words to a register of one")
        if operation == _WRITE and count:
            yield _known(Register, register), words[at : at + count]
        at += count


def _shifted(crc: int, bits: int) -> int:
    for _ in range(bits):
        crc = crc >> 1 ^ _CASTAGNOLI * (crc & 1)
    return crc


@cache
def _crc_table(first: int) -> list[int]:
    """What each value of sixteen bits from `first` up becomes, after a word and its register's five bits."""
    table = [0]
    for bit in range(first, first + 16):
        image = _shifted(1 << bit, 32 + 5)
        table += [entry ^ image for entry in table]
    return table


def _crc(crc: int, register: int, words: Sequence[int]) -> int:
    low, high, address = _crc_table(0), _crc_table(16), _shifted(register, 5)
    for word in words:
        crc ^= word
        crc = low[crc & 0xFFFF] ^ high[crc >> 16] ^ address
    return crc


def _addresses(part: Mapping[str, Any]) -> Iterator[int | None]:
    """The frames in the order that the address register counts through them, with None for padding."""
    for bus_number, bus in enumerate(_BUSES):
        for bottom, half in enumerate(("top", "bottom")):
            rows = part["global_clock_regions"][half]["rows"]
            for row in range(len(rows)):
                columns = rows[str(row)]["configuration_buses"][bus]["configuration_columns"]
                for column in range(len(columns)):
                    first = bus_number << 23 | bottom << 22 | row << 17 | column << 7
                    yield from range(first, first + columns[str(column)]["frame_count"])
                yield from [None] * _PADDING


def _frames(words: Sequence[int], first: int | None, part: Mapping[str, Any]) -> dict[int, int]:
    addresses = list(_addresses(part))
    if first != 0 or len(words) != WORDS * len(addresses):
        raise Mismatch("it does not write every frame of the chip, in one run from the first")
    frames = {}
    for number, address in enumerate(addresses):
        bits = int.from_bytes(
            struct.pack(f"<{WORDS}I", *words[WORDS * number : WORDS * (number + 1)]), "little"
        )
        check = bits >> _ECC_AT & 2**_ECC_BITS - 1
        bits ^= check << _ECC_AT
        if address is None:
            if bits:
                raise Mismatch("it has data in the padding after a row")
        elif check != (bits and _ecc(bits)):
            raise Mismatch(f"the check bits of frame {address:#010x} are wrong")
        else:
            frames[address] = bits
    return frames


@cache
def _ecc_masks() -> list[int]:
    """A Hamming code, as X-Ray found it. Each bit has a number, and the numbers avoid the powers of two."""
    numbers = [n for n in range(0x1320, 0x2000) if n // 32 * 32 not in (0x1400, 0x1800)]
    return [sum((n >> check & 1) << bit for bit, n in enumerate(numbers)) for check in range(_ECC_BITS)]


def _ecc(bits: int) -> int:
    code = sum(((bits & mask).bit_count() & 1) << check for check, mask in enumerate(_ecc_masks()))
    return code ^ ((code & 0xFFF).bit_count() & 1) << _ECC_BITS - 1
