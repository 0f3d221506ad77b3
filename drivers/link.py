"""A byte stream to a console, and the kind that leads to a child process."""

from __future__ import annotations

import contextlib
import os
import queue
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import IO, Protocol

from .errors import LinkError

BAUD = 115200  # of a board's UART


class Link(Protocol):
    """Both transfers raise LinkError once the other end has gone."""

    name: str
    lossy: bool
    """Whether what is sent can vanish, as it does while a board resets."""

    def write(self, data: bytes) -> None: ...

    def read(self, timeout: float) -> bytes:
        """Whatever has arrived, or nothing after `timeout` seconds."""

    def close(self) -> None: ...


def _forward(stream: IO[bytes], chunks: queue.SimpleQueue[bytes]) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 65536):
            chunks.put(chunk)
    chunks.put(b"")


def _stop(process: subprocess.Popen[bytes], messages: IO[bytes]) -> None:
    process.kill()
    process.wait()
    messages.close()
    if process.stdin:
        with contextlib.suppress(OSError):
            process.stdin.close()


class ProcessLink:
    """A program whose stdin and stdout are the console. It must exit when its stdin ends."""

    lossy = False

    def __init__(self, command: Sequence[str], name: str = "the simulator") -> None:
        self.name = name
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115 (closed by _stop)
        try:
            # In a session of its own, so that interrupting a notebook's cell does not end it.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._messages,
                start_new_session=True,
            )
        except OSError as error:
            self._messages.close()
            raise LinkError(f"cannot start {command[0]}: {error.strerror}") from error
        self._stop = weakref.finalize(self, _stop, self.process, self._messages)
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=_forward, args=(self.process.stdout, self._chunks), daemon=True).start()

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(data)
            self.process.stdin.flush()
        except OSError:
            raise self._death() from None

    def read(self, timeout: float) -> bytes:
        try:
            chunk = self._chunks.get(timeout=timeout)
        except queue.Empty:
            return b""
        if not chunk:
            self._chunks.put(b"")
            raise self._death()
        return chunk

    def close(self) -> None:
        self._stop()

    def _death(self) -> LinkError:
        try:
            status = self.process.wait(5)
        except subprocess.TimeoutExpired:
            return LinkError(f"{self.name} closed its console")
        self._messages.seek(0)
        message = self._messages.read().decode(errors="replace").strip()
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return LinkError(f"{self.name} {how}" + (f": {message}" if message else ""))
