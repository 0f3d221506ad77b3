"""SIKE, the key encapsulation that every bitstream boots. It was broken in 2022 and protects nothing."""

from ...soc.scheme import KnownAnswerFormat, Resident, Scheme, deferred
from . import emit, tables
from .own_sets import own_set
from .params import ALL_SETS, COMPRESSED, ROUND3

SCHEME = Scheme(
    "SIKE",
    tuple(ALL_SETS.values()),
    emit.FOLDER,
    measure=deferred(f"{__name__}.operations:measure"),
    legend="total = encaps + decaps - validation",
    commands={name: f"{__name__}.commands.{name}" for name in ("keygen", "encaps", "decaps")},
    exports={"KeyEncapsulation": f"{__name__}.kem", "read_formulas": f"{__name__}.formula_file"},
    known_answers=KnownAnswerFormat(("pk", "sk", "ct", "ss"), deferred(f"{__name__}.commands.replay:replay")),
    resident=Resident(
        ROUND3,
        tables.full_table_bytes,
        emit.list_bytes,
        emit.firmware,
        frozenset({"sike.h", "nist.h"}),
        frozenset({"simpleserial"}),
        deferred(f"{__name__}.formula_file:read_formulas"),
        tuple(COMPRESSED.values()),
        own_set,
    ),
)
