"""The figures of builds for other moduli, and how far `explore`'s estimates lie from what is measured."""

from __future__ import annotations

import random
from pathlib import Path
from typing import Any

from ...kernels.library import read_library
from ...schemes.target import Target
from ...soc import sizing
from ...soc.boards import BOARDS, DEFAULT_BOARD
from ...soc.builds import Hardware, most_bits, select
from ...soc.fits import fits_of, fitted
from ...soc.shipped import ROUTED
from ...toolchain.package import ROOT
from .. import area, explore
from . import Figures, hardware, markdown

ECDSA, POWER = ROOT / "examples/ecdsa", ROOT / "examples/power.c"
DEFAULT, BOTH, WIDE, SMALL = "default", "`--fit P,N`", "`--fit-bits 2048`", "`--fit SIKEp434 --max-dsps 90`"


def build_options(label: str) -> dict[str, Any]:
    if label == BOTH:
        return {"fit": fitted([field.p for field in read_library(ECDSA / "p256.py").fields])}
    return (
        {"fit_bits": 2048} if label == WIDE else {"fit": "SIKEp434", "max_dsps": 90} if label == SMALL else {}
    )


def verification(label: str) -> int:
    """The cycles for RFC 6979's first signature."""
    line = next(x for x in (ECDSA / "rfc6979.txt").read_text("utf-8").splitlines() if not x.startswith("#"))
    with Target(firmware=ECDSA, **build_options(label)).connect() as console:
        reply = console.request(line)
    assert reply["verdict"] == "valid"
    return reply.number("cycles")


def power(label: str, bits: int) -> dict[str, int]:
    base, exponent, modulus = (random.Random(n).getrandbits(bits) | 1 << bits - 1 | 1 for n in range(3))
    with Target(firmware=POWER, **build_options(label)).start() as program:
        program.request("1 1 1")  # which also wipes the engine and loads the kernels
        reply = program.request(f"{base:x} {exponent:x} {modulus:x}")
    assert int(reply["power"], 16) == pow(base, exponent, modulus)
    return {name: reply.number(name) for name in ("setting", "raising")}


def _moduli() -> Figures:
    powers = {DEFAULT: 512, WIDE: 2048}
    return {
        "ecdsa": {label: verification(label) for label in (DEFAULT, BOTH)},
        "powers": {label: {"bits": bits} | power(label, bits) for label, bits in powers.items()},
    }


def _sizing() -> Figures:
    found = {}
    for label in (BOTH, WIDE, SMALL):
        build = (target := Target(**build_options(label))).device.hardware
        report = area.figures(build, target.wanted()(build), Path("build", build.name), ROUTED)
        found[label] = {key: report[key] for key in hardware.AREA} | {
            "placed": report["placement"]["engine_fmax_mhz"]
        }
    return found


SECTIONS = {"moduli": _moduli, "sizing": _sizing}


def _estimate(build: Hardware) -> explore.Row:
    chosen = (c for c in sizing.candidates(build.board.budget, fits_of(build.fit)) if c.shape == build.shape)
    return explore.estimated(build.board, build.fit, next(chosen))


def _errors(figures: Figures) -> str:
    """For each board's builds for one set: the least and the greatest."""
    errors: dict[str, list[tuple[float, ...]]] = {}
    for build, fit in hardware.builds():
        if fit and build.own_clock.found == ROUTED:
            row, used = _estimate(build), figures["area"][build.name]
            time = 1000 * figures["cycles"][build.name][fit]["total_ms"]
            ratios = (
                row.luts / used["lut"],
                row.dsps / used["dsp"],
                row.bram36 / used["bram36"],
                row.microseconds / time,
            )
            errors.setdefault(build.board.name, []).append(ratios)

    def spread(ratios: tuple[float, ...]) -> str:
        return "exact" if set(ratios) == {1} else f"{min(ratios) - 1:+.0%} to {max(ratios) - 1:+.0%}"

    rows = ([f"`{board}`", *map(spread, zip(*its, strict=True))] for board, its in errors.items())
    return markdown(["Board"], ["LUTs", "DSPs", "BRAM36", "Time"], rows)


def tables(figures: Figures) -> dict[str, str]:
    builds = {label: select(DEFAULT_BOARD, **build_options(label)) for label in (DEFAULT, BOTH, WIDE, SMALL)}

    def row(work: str, label: str, cycles: int) -> list[str]:
        build = builds[label]
        return [
            work,
            label,
            f"{build.engine_hz / 1e6:.1f}",
            f"{cycles:,}",
            f"{cycles / build.clock_mhz / 1000:.3f}",
        ]

    times = [row("Verifying ECDSA on P-256", *item) for item in figures["moduli"]["ecdsa"].items()]
    for label, found in figures["moduli"]["powers"].items():
        times.append(row(f"Setting a modulus of {found['bits']:,} bits", label, found["setting"]))
        times.append(row("A power under it", label, found["raising"]))
    checked = (
        [
            label,
            f"{(quick := _estimate(builds[label])).luts:,}",
            f"{found['lut']:,}",
            f"{quick.engine_mhz:.1f}",
            f"{found['placed']:.1f}",
            f"{found['engine_fmax_mhz']:.1f}",
        ]
        for label, found in figures["sizing"].items()
    )
    lengths = (
        [f"`{name}`", f"{(usual := select(name).shape).bits - usual.z:,}", f"{most_bits(board):,}"]
        for name, board in BOARDS.items()
    )
    return {
        "moduli": markdown(["Work", "Build"], ["Engine, MHz", "Cycles", "ms"], times),
        "lengths": markdown(["Board"], ["Default build", "Most for `--fit-bits`"], lengths),
        "estimates": _errors(figures),
        "unlisted": markdown(
            ["Build"], ["LUTs, estimated", "LUTs", "MHz, assumed", "MHz, placed", "MHz, routed"], checked
        ),
    }
