"""MIKE as a `Scheme`."""

from __future__ import annotations

from ..party import MODEL
from ..published import Design
from ..scheme import Scheme
from . import command, demo, firmware, host
from .params import SETS


class Mike(Scheme):
    name, sets = "MIKE", SETS
    legend = "shared includes the validation of the other party's key"
    commands, exports, backends = (command,), (host.KeyExchange,), (MODEL,)
    has_masks = has_profile = True
    in_ms, phases, seconds = ("keygen",), firmware.PHASES, 3600
    published = [
        Design(
            "The authors' x64 assembly", "EPYC 7763", {"MIKE-p308": 4.2, "MIKE-p474": 13.8, "MIKE-p628": 27}
        )
    ]

    measure, demo = staticmethod(host.measure), staticmethod(demo.demo)
    traced, exported = staticmethod(firmware.traced), staticmethod(firmware.exported)
    firmware = staticmethod(firmware.firmware)


SCHEME = Mike()
