"""SQIsign as a `Scheme`."""

from __future__ import annotations

from functools import partial

from ...drivers.console import Console
from ...soc.builds import Hardware
from ...soc.firmware import Firmware
from ...software.program import Software
from ..party import MODEL
from ..published import Design
from ..scheme import DEFAULTS, Choices, KnownAnswerFormat, Scheme, Timed
from . import command, firmware, kat, operations
from .host import Signature
from .params import SETS, ParameterSet


def _firmware(params: ParameterSet, _: object, host: Hardware | Software, __: object = None) -> Firmware:
    return firmware.firmware(params, host)


class SqiSign(Scheme):
    name, sets = "SQIsign", SETS
    legend = "verify is the mean over ten signatures, from entry to verdict"
    commands, exports, backends = (command,), (Signature,), (MODEL,)
    has_profile, seconds = True, 3600
    measure_signing, exported = staticmethod(operations.signing), staticmethod(firmware.exported)
    known_answers = KnownAnswerFormat(("pk", "sk", "mlen", "msg", "smlen", "sm"), kat.replay)
    programs = {f"firmware/sqisign/{params.short_name}": partial(_firmware, params) for params in SETS}
    # A verification: the cycles that the authors of sqisign-rs measured for the SQIsign team's code.
    published = [
        Design(
            f"The SQIsign team's {code}",
            "Xeon at 2.8 GHz",
            {params.name: round(n / 2.8, 1) for params, n in zip(SETS, millions, strict=True)},
        )
        for code, millions in (("x64 assembly", (11.3, 28.7, 79.3)), ("portable C", (18.9, 53.3, 101.8)))
    ]

    def firmware(
        self, params: ParameterSet | None, host: Hardware | Software, choices: Choices = DEFAULTS
    ) -> Firmware:
        return _firmware(params or SETS[0], None, host)

    def measure(self, console: Console, params: ParameterSet, profiled: bool) -> Timed:
        return operations.mean_over(kat.kept(params), console, profiled)


SCHEME = SqiSign()
