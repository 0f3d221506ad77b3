"""The host's side of the firmware's console: one line out, `name = value` lines and a verdict back."""

from __future__ import annotations

import contextlib
import secrets
import time

from ..errors import LiteSikeError
from ..soc.scheme import NamedSet
from .errors import LinkError
from .link import Link
from .program import Program
from .program import Reply as Reply
from .serial_link import BAUD

_HANDSHAKE_SECONDS = (0.5, 1.0, 2.0, 4.0)  # opening a port can reset the board, which then misses a greeting


class Console(Program):
    """A conversation with the firmware, which starts on the entropy source and ends with a wipe.

    `timeout` is the longest wait for a line of an answer, in seconds. After a LinkError or an interrupt, the
    next request shakes hands again, so it never takes an earlier request's answer for its own.
    """

    def __init__(self, link: Link, timeout: float = 600) -> None:
        super().__init__(link, timeout)
        self.seeded_by: object = None
        """Whoever gave the seed that the generator is running on."""
        self.kernels: object = None
        """The kernels that a `Loader` last sent."""
        self._in_use: NamedSet | None = None
        self._greeted = self._closed = False
        try:
            self.info = self.request("info")
        except BaseException:
            link.close()
            raise

    @property
    def sets(self) -> list[str]:
        return self.info["sets"].split()

    @property
    def clock_hz(self) -> int:
        return self.info.number("clock_hz")

    @property
    def engine_hz(self) -> int:
        """Firmware that does not measure it has the engine on the system's clock."""
        return self.info.number("engine_hz") if "engine_hz" in self.info else self.clock_hz

    def use(self, params: NamedSet) -> None:
        self.request(f"use {params.name}")
        self._in_use = params

    def stay_on(self, params: NamedSet) -> None:
        """`use`, unless that was the last one sent: then the firmware keeps its keys."""
        self._synchronise()
        if self._in_use != params:
            self.use(params)

    def assign(self, name: str, value: bytes) -> None:
        self.request(f"{name} = {value.hex().upper()}")

    def close(self) -> None:
        """Leaves a board without keys or seed, and with echo for the next person."""
        try:
            if self._in_step and not self._closed:
                with contextlib.suppress(LiteSikeError):
                    self._exchange("wipe")
                    self._exchange("echo on")
            elif self.link.lossy and not self._closed:
                with contextlib.suppress(LiteSikeError):
                    self.link.write(b"\x03\nwipe\necho on\n")  # obeyed once the operation under way ends
        finally:
            self._closed = True
            self.link.close()

    def _synchronise(self) -> None:
        """Shakes hands, unless both ends are known to be in step."""
        if self._closed:
            raise LinkError(f"the connection to {self.link.name} is closed")
        if not self._in_step:
            self._shake_hands()
            self._greeted, self.seeded_by, self.kernels = True, None, None
            self._in_use = None
            self._exchange("seed random")

    def _shake_hands(self) -> None:
        """Spoils any half-typed line, turns echo off, and skips everything up to the answer to a new ping."""
        waits = list(_HANDSHAKE_SECONDS) if self.link.lossy else []
        if self._greeted or not self.link.lossy:
            waits.append(self.timeout)  # the firmware is known to be there, and may still be working
        heard: list[str] = []
        for wait in waits:
            token = secrets.token_hex(6)
            self.link.write(f"\x03\necho off\nping {token}\n".encode())
            deadline = time.monotonic() + min(wait, self.timeout)
            while (text := self._read_line(deadline)) is not None:
                heard.append(text)
                if text.endswith(f"> ping {token}"):
                    break  # a reset came between the two lines, so echo is on
                if heard[-2:] == [f"ping = {token}", "ok"]:
                    return
        raise LinkError(self._diagnose("".join(heard) + self._pending.decode("ascii", errors="replace")))

    def _diagnose(self, heard: str) -> str:
        if not self.link.lossy:
            return f"{self.link.name} did not answer within {self.timeout:g} s"
        remedy = "`--firmware console` puts ours back"
        if "# boot: no firmware" in heard:
            return f"{self.link.name} has no firmware, since a load was cut short; {remedy}"
        if not heard:
            return (
                f"{self.link.name} does not answer; is the LiteSIKE bitstream loaded, and is this its UART? "
                f"If it runs firmware of your own, {remedy}"
            )
        if sum(c.isascii() and c.isprintable() for c in heard) < 0.8 * len(heard):
            return f"{self.link.name} sends garbage: its baud rate is not {BAUD}; check the build's clock"
        return f"{self.link.name} is not a LiteSIKE console; it says {heard[-60:]!r}; {remedy}"
