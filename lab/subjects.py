"""What can be traced: a phase of a scheme, or a user's firmware."""

from __future__ import annotations

from ..drivers.subject import TIMER, Subject
from ..errors import UsageError
from ..kernels.store import Store
from ..schemes.target import Target
from ..sim import launch
from ..soc.fits import NamedSet

_OWN_CYCLES = 4096


def phase_of(
    target: Target,
    params: NamedSet | None = None,
    phase: str | None = None,
    whole: bool = False,
    varied: bool = False,
) -> Subject:
    """By default, the first phase of the first set. With `varied`, each trace takes one of its `publics`."""
    scheme, params = target.subject(params)
    phase = phase or next(iter(scheme.phases), TIMER)
    return scheme.traced(params, target.device.hardware, target.choices, phase, whole, varied)


def own(target: Target, phase: str | None, secret_bytes: int) -> Subject:
    if phase not in (None, TIMER):
        raise UsageError(f"your firmware marks its own window, so --phase can only be {TIMER}")
    firmware = target.wanted()(hardware := target.device.hardware)
    if target.protect and not firmware.sets:
        raise UsageError(f"--protect masks SIKE's ladders, and {target.firmware} does not use SIKE")
    tagged = [Store(library, hardware.shape).tagged for library in firmware.libraries] or [[]]
    return Subject(
        hardware,
        str(target.firmware),
        launch.command(hardware, firmware),
        8 * secret_bytes,
        _OWN_CYCLES,
        hardware.shape.timing(2**hardware.shape.bits - 1).mul_latency,
        phase == TIMER,
        masked=bool(firmware.sets) and target.protect is not False,
        kernels=tagged[0],
        others=tagged[1:],
    )
