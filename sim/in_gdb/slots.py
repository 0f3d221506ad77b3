"""A script for GDB, which makes `print` show the engine's slots by their values. It needs `sim --gdb`."""

import gdb

# What each type of slot shows, of the lines that `monitor slot` prints.
SHOWN = {"fp": "element", "residue": "element", "integer": "integer", "bit": "integer"}
NAMES = 256  # ENGINE_WORKSPACE lies at this many times the number of slots


class Slot:
    def __init__(self, address: int, line: str) -> None:
        self.number, self.line = address % ((1 << address.bit_length() - 1) // NAMES), line

    def to_string(self) -> str:
        answer = gdb.execute(f"monitor slot {self.number}", to_string=True)
        return dict(line.split(" = ") for line in answer.splitlines())[self.line]


def printer_for(value: gdb.Value) -> Slot | None:
    line = SHOWN.get(value.type.unqualified().name)
    named = line and value.address is not None and NAMES << 9 <= int(value.address) < NAMES << 12
    return Slot(int(value.address), line) if line and named else None


gdb.pretty_printers.append(printer_for)
