"""Netlists small enough to time by hand."""

import json

from litesike.boards.netlist import Netlist


def netlist_of(folder, *cells, engine_clock=9):
    """A netlist from cells of the form (kind, inputs, outputs), whose ports map to lists of nets."""

    def described(kind, inputs, outputs):
        directions = dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output")
        return {
            "type": kind,
            "parameters": {},
            "port_directions": directions,
            "connections": inputs | outputs,
        }

    cells = {f"cell{number}": described(*cell) for number, cell in enumerate(cells)}
    path = folder / "netlist.json"
    names = {"engine_clk": {"hide_name": 0, "bits": [engine_clock]}}
    path.write_text(
        json.dumps({"modules": {"top": {"attributes": {"top": "1"}, "cells": cells, "netnames": names}}})
    )
    return Netlist(path)


def flip_flop(clock, output, **inputs):
    return "FDRE", {"C": [clock], **{port: [net] for port, net in inputs.items()}}, {"Q": [output]}


def lut(output, *inputs):
    return f"LUT{len(inputs)}", {f"I{n}": [net] for n, net in enumerate(inputs)}, {"O": [output]}
