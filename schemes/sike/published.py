"""Published hardware and software. Times are for encaps + decaps, without validation."""

from __future__ import annotations

from typing import TypeVar

from ..published import Design, Implementation
from .params import ROUND3, SETS

Figure = TypeVar("Figure")


def _by_set(*figures: Figure | None) -> dict[str, Figure]:
    return {s.name: figure for s, figure in zip(ROUND3, figures, strict=True) if figure is not None}


ARTIX7 = Design(
    "El Khatib, Azarderakhsh, Mozaffari-Kermani 2022",
    "Artix-7 200T",
    _by_set(11.0, 15.7, 25.2, 33.8),
    dsps=_by_set(195, 225, 270, 452),
    luts=_by_set(12_999, 13_552, 16_502, 20_154),
    mhz=(155, 185),
)

DESIGNS = (
    ARTIX7,
    Design(ARTIX7.source, "Virtex-7", _by_set(8.0, 10.9, 17.8, 22.5)),
    Design(
        "SIKE round-3 specification",
        "Artix-7 200T",
        _by_set(14.4, None, None, 35.8),
        dsps=_by_set(240, None, None, 512),
    ),
    Design(
        "Massolino, Longa, Renes, Batina 2020",
        "Virtex-7",
        _by_set(24.3, 28.7, 51.8, 60.8),
        dsps=_by_set(162, 162, 162, 162),
    ),
    Design("Tian, Wu, Wang 2020", "Virtex-7", _by_set(None, None, None, 9.3)),
)


def _round1(*figures: int) -> dict[str, int]:
    return dict(zip((name for name, s in SETS.items() if s.round == 1), figures, strict=True))


_JALALI = "Jalali, Azarderakhsh, Mozaffari-Kermani, Campagna, Jao 2019"

# By back end.
SOFTWARE = {
    "portable": (Implementation(_JALALI, "Cortex-A72, in C", _round1(505, 1728, 4010)),),
    "cortex-m4": (
        Implementation(
            "Anastasova, Azarderakhsh, Mozaffari-Kermani",
            "Cortex-M4",
            _by_set(139, 197, 391, 613),
            {
                "fp_add": _by_set(181, 199, 237, 277),
                "fp_sub": _by_set(172, 190, 228, 257),
                "fp_mul": _by_set(769, 952, 1506, 2103),
                "fp_sqr": _by_set(594, 734, 1171, 1543),
            },
        ),
    ),
    "armv7-neon": (
        Implementation(
            "Seo and others", "Cortex-A15, a full key exchange", {"SIKEp503": 109, "SIKEp503-r1": 109}
        ),
    ),
    "aarch64": (
        Implementation(_JALALI, "Cortex-A72", _round1(105, 337, 766)),
        Implementation(
            "Matsumine and others", "Cortex-A72", routines={"fp_mul": _by_set(461, 552, 927, 1233)}
        ),
    ),
    "aarch64-mixed": (Implementation(_JALALI, "Cortex-A72", _round1(113, 334, 742)),),
}
