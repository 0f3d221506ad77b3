"""One set's C: as a console, as a subject of `leak`, and as a library."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ...drivers.subject import TIMER, Subject
from ...errors import UsageError
from ...kernels.c.text import defines, header
from ...kernels.store import Store
from ...sim import launch
from ...soc.builds import Hardware
from ...soc.firmware import OWN, Firmware, Sources, program
from ...software.arithmetic import Arithmetic
from ...software.program import Software
from ...toolchain.package import FIRMWARE, c_files
from .. import export
from ..scheme import DEFAULTS, Choices
from .library import library
from .model import Model
from .params import SECRET_BYTES, SETS, ParameterSet

_PARTS, (_MAIN, TRACED) = c_files("mike", "keys.c shared.c"), c_files("mike", "main.c traced.c")
PHASES = "ladder", TIMER
_NOISE_BYTES, _TRACED_STEPS, _STACK_BYTES = 16, 5, 16 << 10


def firmware(
    params: ParameterSet | None, host: Hardware | Software, choices: Choices = DEFAULTS, main: Path = _MAIN
) -> Firmware:
    params, masked = params or SETS[0], choices.protect is not False
    kernels = {"kernels": library(params).prime.library}
    made = program("MIKE", [*_PARTS, main], kernels, host, sets=[params.name], key=masked)
    choice = Sources(generated={f"{OWN}/masked.h": header("masked.h", defines({"masked": int(masked)}))})
    return replace(made, sources=lambda table_bytes: made.sources(table_bytes) + choice)


def traced(
    params: ParameterSet, hardware: Hardware, choices: Choices, phase: str, whole: bool, varied: bool
) -> Subject:
    """The other party's key is always the same."""
    if phase not in PHASES or varied:
        raise UsageError(f"MIKE is traced with one public key, in the phases {' and '.join(PHASES)}")
    command = launch.command(hardware, firmware(params, hardware, choices, TRACED))
    kernels = Store(library(params).prime.library, hardware.shape).routines[params.p]
    timing, masked = hardware.shape.timing(params.p), choices.protect is not False
    step = next(kernel for kernel in kernels if kernel.name == "ladder_step").busiest.period(timing)
    return Subject(
        hardware,
        f"{phase} of {params.name}",
        command,
        params.steps,
        round(_TRACED_STEPS * step * (1 if phase != TIMER else 4)),
        timing.mul_latency,
        phase == TIMER,
        masked,
        Model(params).public_key(params.clamped(b"U" * params.lengths["sk"])),
        _NOISE_BYTES * masked,
        kernels,
    )


def exported(params: ParameterSet, tables: bool) -> export.Exported:
    prefix = f"mike{params.short_name}"
    words = {
        "@STACK@": str(_STACK_BYTES // 1024 + 1),
        "MIKE-pXXX": params.name,
        "mikepxxx": prefix,
        "MIKEPXXX": prefix.upper(),
    }
    public: dict[str, object] = {"CRYPTO_ALGNAME": f'"{params.name}"', "CRYPTO_BYTES": SECRET_BYTES}
    public |= {"CRYPTO_PUBLICKEYBYTES": params.lengths["pk"], "CRYPTO_SECRETKEYBYTES": params.lengths["sk"]}

    def files(*names: str) -> dict[str, str]:
        return export.filled(Path(__file__).with_name("exported"), names, words, public)

    def sources(arithmetic: Arithmetic) -> dict[str, str]:
        own = Sources(fast=_PARTS, folders=(FIRMWARE / "mike",), stack_bytes=_STACK_BYTES)
        return export.hosted(
            library(params).prime.library, arithmetic, prefix, own, files("mikepxxx.h", "drawn.c", "given.c")
        )

    functions = ["crypto_dh", "crypto_dh_keypair", "crypto_dh_keypair_derand"]
    return export.Exported(prefix, public, functions, files("mikepxxx.h", "README.md"), sources)
