"""SIKE as a `Scheme`."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...kernels.formulas import Formulas
from ...kernels.store import Store
from ...soc.builds import Hardware
from ...soc.fits import NamedSet
from ..scheme import KnownAnswerFormat, Scheme, Steps
from . import firmware, in_software, on_engine, operations, published, sources, traced
from .commands import decaps, demo, encaps, keygen, recover, replay, walk
from .formula_file import read_formulas
from .kem import KeyEncapsulation
from .library import library
from .own_sets import own_set
from .params import ALL_SETS, ParameterSet
from .tuning import Tuner


class Sike(Scheme):
    name, sets = "SIKE", tuple(ALL_SETS.values())
    legend = "total = encaps + decaps - validation"
    commands, exports = (demo, walk, recover, keygen, encaps, decaps), (KeyEncapsulation, read_formulas)
    known_answers = KnownAnswerFormat(("pk", "sk", "ct", "ss"), replay.replay)
    published, published_software = published.DESIGNS, published.SOFTWARE
    steps = Steps(operations.STEPS, operations.counts, tuple(operations.IN_TOTAL.values()))
    programs = dict.fromkeys(
        ("simpleserial", "firmware/sike/simpleserial"), partial(firmware.with_main, sources.SIMPLESERIAL)
    )
    headers, phases = ("sike.h", "nist.h"), tuple(traced.PHASES)
    has_masks = has_formulas = has_profile = True

    linked, embedded = staticmethod(firmware.linked), staticmethod(firmware.embedded)
    firmware = staticmethod(firmware.firmware)
    exported = staticmethod(in_software.exported)
    measure = staticmethod(operations.measure)
    read_formulas = staticmethod(read_formulas)
    traced = staticmethod(traced.decapsulation)

    def find(self, name: str) -> NamedSet | None:
        """Or the set of a user's prime."""
        return super().find(name) or own_set(name)

    def costs(self, params: ParameterSet, hardware: Hardware, formulas: Formulas) -> dict[str, Any]:
        kernels, costs = library(on_engine.sets_for(params, hardware), formulas, shape=hardware.shape), {}
        for routine in Store(kernels, hardware.shape).routines[params.p]:
            if routine.name in formulas.names:
                part = routine.busiest
                counts = {"products": part.products, "instructions": len(part.order)}
                costs[routine.name] = counts | {"period": part.period(routine.modulus.timing)}
        walks = Tuner(params, kernels, hardware.shape).strategies
        return {"formulas": costs, "multiplications": {str(side): sum(walks[side]) for side in walks}}


SCHEME = Sike()
