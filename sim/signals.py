"""Finds, in Verilog, the variables whose toggles make a power trace, and those that cross between clocks."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

_CLOCKED = re.compile(r"^( *)always @\(posedge .*?^\1end$", re.MULTILINE | re.DOTALL)
_COMBINATIONAL = re.compile(r"^always @\(\*\) .*?^end$", re.MULTILINE | re.DOTALL)
_ASSIGNED = re.compile(r"^\s*([\w{][\w\[\]:{}, ]*) <= (.*);$", re.MULTILINE)
_NAME = re.compile(r"\b[A-Za-z_]\w*")


def memories(verilog: str) -> set[str]:
    return set(re.findall(r"\breg +(?:\[\d+:0\])? *(\w+) *\[0:\d+\]", verilog))


def watched(verilog: str) -> dict[str, str]:
    """Every register, and the data on every memory's ports, with the signal that each is a word of."""
    stores, mentions = memories(verilog), Counter(_NAME.findall(verilog))
    wires = {source: wire for wire, source in re.findall(r"^assign (\w+) = (\w+);", verilog, re.MULTILINE)}
    in_luts = {
        store: wire
        for wire, store in re.findall(r"^assign (\w+) = (\w+)\[\w+\];", verilog, re.MULTILINE)
        if store in stores
    }
    found = {wire: wire for wire in in_luts.values()}
    for block in _CLOCKED.finditer(verilog):
        for left, right in _ASSIGNED.findall(block[0]):
            targets, sources = _NAME.findall(left), _NAME.findall(right)
            if targets[0] in stores:
                found |= {name: name for name in sources if targets[0] not in in_luts}
            elif sources and sources[0] in stores and targets[0] in wires:
                if mentions[wire := wires[targets[0]]] > 2:  # synthesis drops a port that nothing reads
                    found[targets[0]] = wire
            else:
                found |= {name: name for name in targets}
    # Words are numbered, and so are rows. Lanes keep their numbers.
    return {name: re.sub(r"(?<!lanes)_?\d+", "", signal) for name, signal in found.items()}


def crossing_to(verilog: str, clock: str) -> set[str]:
    """In one flat module: the registers and memories of other clocks that the logic on `clock` reads."""
    others: set[str] = set()
    read: set[str] = set()
    for block in (found[0] for found in _CLOCKED.finditer(verilog)):
        if block.startswith(f"always @(posedge {clock})"):
            read.update(_NAME.findall(block))
        else:
            others |= _targets(block)

    drivers: defaultdict[str, list[str]] = defaultdict(list)
    for left, right in re.findall(r"^assign (.*?) = (.*);$", verilog, re.MULTILINE):
        for wire in _NAME.findall(left):
            drivers[wire].append(right)
    for block in _COMBINATIONAL.findall(verilog):
        for wire in _targets(block):
            drivers[wire].append(block)
    fresh = read
    while fresh := {name for wire in fresh for text in drivers[wire] for name in _NAME.findall(text)} - read:
        read |= fresh
    return others & read


def _targets(block: str) -> set[str]:
    """What a block assigns to, without the addresses at which it does."""
    lefts = (re.sub(r"\[.*?\]", "", left) for left, _ in _ASSIGNED.findall(block))
    return {name for left in lefts for name in _NAME.findall(left)}
