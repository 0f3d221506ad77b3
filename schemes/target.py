"""A device, and the choice of its firmware."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from ..drivers.console import Console
from ..drivers.device import ENGINE, Device, Wanted
from ..drivers.program import Program
from ..errors import LiteSikeError, UsageError
from ..kernels.formulas import STOCK, Formulas
from ..soc.builds import Hardware
from ..soc.firmware import Firmware
from ..soc.fits import Asked, NamedSet, fitted, set_in
from ..soc.own_firmware import OURS, has_console, own_firmware
from ..software.program import Software
from ..toolchain.package import ROOT
from .registry import first_scheme, named, schemes
from .scheme import DEFAULTS, Choices, Scheme

Needs = NamedSet | Scheme | None  # a set; or a scheme, for the sets that the hardware is meant for


@dataclass(frozen=True)
class Target:
    """Each field is the command line's option of that name."""

    board: str | None = None
    fit: Asked = None
    port: str | None = None
    backend: str = ENGINE
    timeout: float | None = None
    formulas: Formulas = STOCK
    technique: str | None = None
    firmware: Path | str | None = None
    engine_clock: float | None = None
    protect: bool | None = None  # by default, wherever there are masks
    force: bool = False  # a key that the user has left on the board may be lost
    fit_bits: int | None = None
    max_dsps: int | None = None
    max_luts: int | None = None
    shape: str | Mapping[str, int] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.fit, str | None):
            object.__setattr__(self, "fit", fitted(self.fit))
        if isinstance(self.shape, Mapping):  # a Target is a key
            object.__setattr__(
                self, "shape", ",".join(f"{name}={x}" for name, x in self.shape.items()) or None
            )
        for name in ("board", "fit", "port", "firmware"):
            if not isinstance(value := getattr(self, name), str | Path | None) or value == "":
                raise LiteSikeError(f"{name} cannot be {value!r}; leave it out, or give it a name")
        for name, given in (("formulas", self.formulas != STOCK), ("protect", self.protect)):
            if self.device.software and given:
                raise LiteSikeError(f"--{name} is for the {ENGINE} back end, not for {self.backend}")

    @property
    def device(self) -> Device:
        return Device(**{field.name: getattr(self, field.name) for field in fields(Device)})

    @property
    def choices(self) -> Choices:
        return Choices(self.formulas, self.protect)

    def subject(self, needs: Needs = None) -> tuple[Scheme, NamedSet | None]:
        """Failing `needs`, that is the first scheme, with the set of its that `fit` names."""
        if needs is not None and not isinstance(needs, Scheme):
            return named(needs.name)[0], needs
        scheme = needs or first_scheme()
        return scheme, scheme.find(name) if (name := set_in(self.fit)) else None

    def wanted(self, needs: Needs = None) -> Wanted:
        """The firmware, given what it is to run on."""
        scheme, params = self.subject(needs)
        if self.protect and not scheme.has_masks:
            raise UsageError(f"--protect insists on masks, and {scheme.name} has none")
        if self.formulas != STOCK and not scheme.has_formulas:
            raise UsageError(f"{scheme.name} takes no --formulas")

        def firmware(host: Hardware | Software) -> Firmware:
            if self.firmware in (None, OURS):
                return scheme.firmware(params, host, self.choices)
            linkable: dict[str, Callable[[], Firmware]] = {}
            for each in schemes():
                its = params if each is scheme else None
                if self._program in each.programs:
                    return each.programs[self._program](its, host, self.choices)
                linkable |= dict.fromkeys(each.headers, partial(each.linked, its, host, self.choices))
            return own_firmware(str(self.firmware), host, linkable)

        return firmware

    @property
    def _program(self) -> str:
        """`firmware`, as a scheme would name it. A user's own file of that name comes first."""
        path = Path(self.firmware or OURS)
        if path.resolve().is_relative_to(ROOT / "firmware"):
            return path.resolve().relative_to(ROOT).as_posix()
        return "" if path.exists() else path.as_posix()

    @property
    def _is_users(self) -> bool:
        return self.firmware not in (None, OURS) and all(self._program not in s.programs for s in schemes())

    @property
    def is_own_console(self) -> bool:
        """Whether `firmware` is a user's C that serves the console's lines."""
        return self._is_users and has_console(str(self.firmware))

    @property
    def is_own_program(self) -> bool:
        """Whether `firmware` is a user's C, other than a scheme's console with lines added."""
        return self._is_users and not (self.is_own_console and self.wanted()(self.device.host).sets)

    def command(self, needs: Needs = None, waveform: Path | None = None, window: bool = False) -> list[str]:
        return self.device.command(self.wanted(needs), waveform, window)

    def connect(self, needs: Needs = None) -> Console:
        """Opens the console. A board is given the firmware that is needed, unless it runs that already."""
        if self._is_users and not self.is_own_console:
            raise LiteSikeError(
                f"{self.firmware} never calls program_serve, so it has no console; "
                "use `sim`, or Target.start()"
            )
        device = self.device
        if self.port is None and self.timeout is None:
            device = replace(device, timeout=max(device.seconds, self.subject(needs)[0].seconds))
        elif self.port is not None and (needs, self.firmware, self.choices) == (None, None, DEFAULTS):
            return device.attach()  # nothing has been said of its firmware
        return device.connect(self.wanted(needs), afresh=self.firmware is not None)

    def start(self, needs: Needs = None) -> Program:
        """Reaches the firmware without a handshake. A board is first given `firmware`, if that is named."""
        if self.port is not None and self.firmware is None:
            return self.device.listen()
        return self.device.start(self.wanted(needs))
