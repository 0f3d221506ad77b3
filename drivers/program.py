"""Talks to whatever firmware is running: bytes, lines, or requests in the console's grammar."""

from __future__ import annotations

import re
import time
from pathlib import Path
from typing import Self

from ..errors import LiteSikeError
from .errors import CommandError, LinkError, ResetError
from .link import Link

_BANNER = "# LiteSIKE"
_ENDING_SECONDS = 2
_VALUE = re.compile(r"([\w-]+) = ?(.*)")


class Reply(dict[str, str]):
    """The `name = value` lines of one answer."""

    def __missing__(self, name: str) -> str:
        raise LinkError(f"the firmware's answer has no {name}")

    def number(self, name: str) -> int:
        if not re.fullmatch("[0-9]+", self[name]):
            raise LinkError(f"the {name} arrived damaged")
        return int(self[name])

    def data(self, name: str, length: int) -> bytes:
        if not re.fullmatch(f"[0-9A-F]{{{2 * length}}}", self[name]):
            raise LinkError(f"the {name} arrived damaged")
        return bytes.fromhex(self[name])


class Program:
    """`timeout` is the longest wait for a line, in seconds. `heard` is output that was read already."""

    def __init__(self, link: Link, timeout: float = 600, heard: bytes = b"") -> None:
        self.link = link
        self.timeout = timeout
        self.image: Path | None = None  # of the firmware, if we have just loaded a board with it
        self._pending = heard
        self._in_step = self._asked = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def write(self, data: bytes) -> None:
        self.link.write(data)

    def read(self, timeout: float) -> bytes:
        """Whatever has arrived, or nothing after `timeout` seconds."""
        data, self._pending = self._pending, b""
        return data or self.link.read(timeout)

    def read_line(self) -> str:
        """The next line, without its end."""
        if (text := self._read_line(time.monotonic() + self.timeout)) is None:
            raise LinkError(f"{self.link.name} sent no line within {self.timeout:g} s")
        return text

    def request(self, line: str, sequel: bytes = b"") -> Reply:
        """Sends one line and returns its answer, or raises CommandError with the firmware's cause.

        `sequel` follows the line, for a command that reads more input itself.
        """
        if not line.strip() or line.lstrip().startswith("#") or not line.isprintable():
            raise LiteSikeError("a request is one line of text, and neither blank nor a comment")
        self._synchronise()
        return self._exchange(line, sequel)

    def listen(self, seconds: float) -> None:
        """Waits that long, and keeps what arrives for the next read."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._pending += self.link.read(left)

    def close(self) -> None:
        self.link.close()

    def _synchronise(self) -> None:
        """Firmware of unknown habits is taken to be in step."""

    def _exchange(self, line: str, sequel: bytes = b"") -> Reply:
        command = line.split()[0]
        greetings = 0 if self._asked else self._pending.count(_BANNER.encode())  # from before any request
        self._in_step, self._asked = False, True
        self.link.write(line.encode() + b"\n" + sequel)
        reply, damaged = Reply(), False
        while (text := self._read_line(time.monotonic() + self.timeout)) != "ok":
            if text is None:
                raise LinkError(f"{self.link.name} did not answer `{command}` within {self.timeout:g} s")
            if _BANNER in text and (greetings := greetings - 1) < 0:
                raise ResetError(f"{self.link.name} was reset, so `{command}` was not completed")
            if text.startswith("error: "):
                cause = text.removeprefix("error: ")
                if cause.startswith("CPU trap"):
                    raise ResetError(
                        f"{self.link.name} restarted during `{command}`: {cause}{self._last_words()}"
                    )
                self._in_step = not cause.startswith("input overrun")  # the line's tail gets an answer too
                raise CommandError(cause)
            if value := _VALUE.fullmatch(text):
                reply[value[1]] = value[2]
            elif text and not text.startswith("#"):
                damaged = True  # read on: a reset also cuts a line short
        if damaged:
            raise LinkError(f"the answer to `{command}` arrived damaged")
        self._in_step = True
        return reply

    def _last_words(self) -> str:
        """After a trap, the simulator ends, and says where that was."""
        try:
            while not self.link.lossy and self.link.read(_ENDING_SECONDS):
                pass
        except LinkError as end:
            return "".join(str(end).partition("\n")[1:])
        return ""

    def _read_line(self, deadline: float) -> str | None:
        while b"\n" not in self._pending:
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                return None
            self._pending += self.link.read(remaining)
        line, _, self._pending = self._pending.partition(b"\n")
        return line.decode("ascii", errors="replace").rstrip("\r")
