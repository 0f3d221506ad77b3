"""CSIDH as a `Scheme`."""

from __future__ import annotations

from ...drivers.console import Console
from ...soc.firmware import Firmware, Host, program
from ...toolchain.package import c_files
from ..scheme import DEFAULTS, Choices, Scheme, Timed
from . import command
from .formulas import F
from .host import measure
from .params import CSIDH512

_SOURCES = c_files("csidh", "action.c isogeny.c ladder.c main.c validate.c")
# As a row of docs/csidh.md's table.
PUBLISHED = ["Bagheri and others, 2025", "Zynq UltraScale+", "", "103,000,000", "", "", "200", "515"]


class Csidh(Scheme):
    name, sets = "CSIDH", (CSIDH512,)
    legend = "action is the mean over seeded keys in ±5"
    commands = (command,)
    seconds = 4 * 3600  # enough for the largest bound on the smallest engine

    def firmware(self, params: object, host: Host, choices: Choices = DEFAULTS) -> Firmware:
        return program(self.name, _SOURCES, {"csidh512": F.library}, host, sets=[CSIDH512.name])

    def measure(self, console: Console, params: object, profiled: bool) -> Timed:
        found = measure(console, keys=4)
        return Timed({name: round(found[name]) for name in ("validation", "least", "most", "action")})


SCHEME = Csidh()
SCHEME.programs = {"firmware/csidh": SCHEME.firmware}
