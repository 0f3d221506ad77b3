"""The host's side of the firmware's console: one line out, `name = value` lines and a verdict back."""

from __future__ import annotations

import contextlib
import re
import secrets
import sys
import time

from ..errors import LiteSikeError
from ..soc.fits import NamedSet
from .errors import CommandError, HeldKeyError, LinkError
from .link import BAUD, Link
from .program import Program
from .program import Reply as Reply

SEED_BYTES = 48  # of NIST's generator
# Opening a port can reset the board, which then misses a greeting. So we greet again and again.
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 4.0
_GREETING = "\x03\necho off\nping {}\n"
_NO_FIRMWARE = "# boot: no firmware"
_OUR_OUTPUT = re.compile(r"sike>|# LiteSIKE|^error: |^ok$|^[\w-]+ = [0-9A-F]", re.MULTILINE)
_REPLACES_KEYS = re.compile(r"\s*(use\b|keygen\b|[ps]k\s*=)", re.IGNORECASE)


class Console(Program):
    """A conversation with the firmware, which starts on the entropy source and ends with a wipe.

    `timeout` is the longest wait for a line of an answer, in seconds. After a LinkError or an interrupt, the
    next request shakes hands again, so it never takes an earlier request's answer for its own.

    A key that a board holds already is its user's. Unless `force` is given, a request that would replace that
    key is refused, and there is no wipe at the end.
    """

    def __init__(self, link: Link, timeout: float = 600, force: bool = False, heard: bytes = b"") -> None:
        super().__init__(link, timeout, heard)
        self.seeded_by: object = None
        """Whoever gave the seed that the generator is running on."""
        self.kernels: object = None
        """The kernels that a `Loader` last sent."""
        self._in_use: NamedSet | None = None
        self._greeted = self._closed = False
        self.leaves_keys = False
        """Whether the board holds a key of its user's."""
        try:
            self.info = self.request("info")
            self.leaves_keys = link.lossy and not force and self._holds_key()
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
        """Without an engine, the system's."""
        return self.info.number("engine_hz") if "engine_hz" in self.info else self.clock_hz

    @property
    def masked(self) -> bool:
        """Whether the firmware has masks against power analysis."""
        return "protect" in self.info

    def seconds(self, count: int | None) -> float | None:
        """That many cycles at the SoC's clock, if there is one."""
        return count / self.clock_hz if count and "clock_hz" in self.info else None

    def duration(self, count: int) -> str:
        """A count of this console's, in words."""
        if "clock_hz" not in self.info:
            return f"{count:,} {self.info['unit']}"
        return f"{count:,} cycles, {count * 1000 / self.clock_hz:.2f} ms at the SoC's clock"

    def request(self, line: str, sequel: bytes = b"") -> Reply:
        if _REPLACES_KEYS.match(line):
            self.require_no_key("this operation")
        reply = super().request(line, sequel)
        if line.strip().lower() == "wipe":
            self.leaves_keys = False
        return reply

    def require_no_key(self, threat: str) -> None:
        """Refuses while the user's key is there. A reset may have erased it since the handshake."""
        if self.leaves_keys and self._holds_key():
            raise HeldKeyError(self.link.name, threat)
        self.leaves_keys = False

    def _holds_key(self) -> bool:
        """A secret key brings its public key, so the secret need not cross the wire."""
        try:
            return "pk" in self.request("show pk")
        except CommandError:
            return False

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
        """Leaves a board without this conversation's keys and seed, and with echo for the next person."""
        lines = ["seed random" if self.leaves_keys else "wipe", "echo on"]
        try:
            if self._in_step and not self._closed:
                with contextlib.suppress(LiteSikeError):
                    for line in lines:
                        self._exchange(line)
            elif self.link.lossy and not self._closed:
                with contextlib.suppress(LiteSikeError):  # obeyed once the operation under way ends
                    self.link.write("\n".join(["\x03", *lines, ""]).encode())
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
        give_up, wait = time.monotonic() + self.timeout, _FIRST_WAIT_SECONDS
        heard: list[str] = []
        tokens: list[str] = []
        while time.monotonic() < give_up:
            tokens.append(secrets.token_hex(6))
            self.link.write(_GREETING.format(tokens[-1]).encode())
            deadline = min(time.monotonic() + wait, give_up) if self.link.lossy else give_up
            while (text := self._read_line(deadline)) is not None:
                heard.append(text)
                if text == _NO_FIRMWARE:
                    raise LinkError(self._diagnose(text))
                if text.endswith(f"> ping {tokens[-1]}"):
                    break  # a reset came between the two lines, so echo is on
                if heard[-2:] == [f"ping = {tokens[-1]}", "ok"]:
                    return
                if text.removeprefix("ping = ") in tokens:  # it is slow, and the later greetings will follow
                    deadline = give_up = time.monotonic() + self.timeout
            if wait == _LONGEST_WAIT_SECONDS / 2 and time.monotonic() < give_up:
                print(f"Waiting up to {self.timeout:g} s for {self.link.name} to answer.", file=sys.stderr)
            wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
        raise LinkError(self._diagnose("\n".join([*heard, self._pending.decode("ascii", errors="replace")])))

    def _diagnose(self, heard: str) -> str:
        late = f"{self.link.name} did not answer within {self.timeout:g} s"
        if not self.link.lossy:
            return late
        remedy = "`--firmware console` puts ours back"
        if _NO_FIRMWARE in heard:
            return f"{self.link.name} has no firmware, since a load was cut short; {remedy}"
        begun = "?\necho off\n".startswith(heard.lstrip("\n"))  # the start of our greeting's echo
        if _OUR_OUTPUT.search(heard) or (heard and begun):
            return (
                f"{late}. If its console is slow or busy, give a longer --timeout. "
                f"If it runs firmware of your own, {remedy}"
            )
        if not (heard := heard.replace("\n", "")):
            return (
                f"{self.link.name} does not answer; is the LiteSIKE bitstream loaded, and is this its UART? "
                f"If it is slow or busy, give a --timeout over {self.timeout:g} s. "
                f"If it runs firmware of your own, {remedy}"
            )
        if sum(c.isascii() and c.isprintable() for c in heard) < 0.8 * len(heard):
            return f"{self.link.name} sends garbage: its baud rate is not {BAUD}; check the build's clock"
        return f"{self.link.name} is not a LiteSIKE console; it says {heard[-60:]!r}; {remedy}"
