"""Verification as a Python object, in the manner of liboqs-python."""

from __future__ import annotations

import base64
import io
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from ...drivers.console import Console, Reply
from ...drivers.errors import LinkError
from ...errors import LiteSikeError, UsageError
from ..target import Target
from .params import CHECKS, parameter_set, set_of


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


Message = bytes | bytearray | memoryview | BinaryFile

MODEL = "model"
_MODEL_IGNORES = "backend", "timeout", "force", "formulas", "protect"
_FIRST_BYTES, _BLOCK_BYTES = 64, 2040  # of a message: in hex, and in each `block` after that
_MODEL_BYTES = 1 << 20


def _reader(message: Message) -> Callable[[int], bytes]:
    if isinstance(message, bytes | bytearray | memoryview):
        return io.BytesIO(message).read
    if not hasattr(message, "read") or isinstance(message, io.TextIOBase):
        raise LiteSikeError(f"the message must be bytes or a binary file, not {type(message).__name__}")
    return message.read


def ask(
    console: Console, message: Message, signature: bytes, public_key: bytes, line: str = "verify"
) -> Reply:
    """Sends the three values, the message in as many lines as it needs, and then `line`."""
    read = _reader(message)
    console.assign("pk", public_key)
    console.assign("signature", signature)
    console.assign("msg", read(_FIRST_BYTES))
    while block := read(_BLOCK_BYTES):
        console.request("block", base64.b64encode(block) + b"\n")
    return console.request(line)


def failed_check(reply: Reply) -> str | None:
    if (reply["verdict"], reply.get("check") in CHECKS) not in (("valid", False), ("invalid", True)):
        raise LinkError("the verdict arrived damaged")
    return reply.get("check")


class Signature:
    """Verifies SQIsign 3.0's signatures. It cannot sign, is unaudited, and takes all its data to be public.

    `target` is any of Target's arguments. So it runs on the simulator, on the board at `port`, which gets
    this set's firmware, or on a software `backend`. With `backend="model"` it runs on Python's integers.
    """

    def __init__(self, alg_name: str, **target: Any) -> None:
        params = self._params = parameter_set(alg_name)
        self._console, self._turn = None, threading.Lock()
        if target.get("backend") != MODEL:
            self._console = Target(**target).connect(params)
        elif any(value is not None for name, value in target.items() if name not in _MODEL_IGNORES):
            raise UsageError(f"the {MODEL} has no SoC, so it takes no board, fit, port, firmware or clock")
        self._close = weakref.finalize(self, self._console.close if self._console else lambda: None)

        self.cycles: int | None = None
        """Of the last verification. The model counts none."""
        self.failed_check: str | None = None
        """Why the last signature was invalid: a short name, a colon and a sentence."""
        self.details: dict[str, str | int] = {
            "name": params.name,
            "version": "3.0",
            "length_public_key": params.lengths["pk"],
            "length_signature": params.lengths["signature"],
        }

    def __enter__(self) -> Signature:
        return self

    def __exit__(self, *exception: object) -> None:
        self.free()

    def __repr__(self) -> str:
        where = self._console.link.name if self._console else f"the {MODEL}"
        return f"<Signature {self._params.name} on {where}>"

    @property
    def seconds(self) -> float | None:
        """The last verification's time at the SoC's clock."""
        return self._console.seconds(self.cycles) if self._console else None

    @property
    def duration(self) -> str | None:
        """The same in words, with the cycles."""
        return self._console.duration(self.cycles) if self._console and self.cycles else None

    def verify(self, message: Message, signature: bytes, public_key: bytes) -> bool:
        """A key or a signature of the wrong length is an error, and not just invalid.

        A message that is a binary file is read piece by piece, so it may be larger than memory.
        """
        read = _reader(message)
        set_of("signature", signature, self._params)
        set_of("pk", public_key, self._params)
        values = bytes(signature), bytes(public_key)
        with self._turn:
            if not self._close.alive:
                raise LinkError("this Signature has been freed")
            self.cycles = self.failed_check = None
            if self._console:
                reply = ask(self._console, message, *values)
                check, self.cycles = failed_check(reply), reply.number("cycles")
            else:
                from . import model

                check = model.failed_check(iter(partial(read, _MODEL_BYTES), b""), *values)
            self.failed_check = check and f"{check}: {CHECKS[check]}"
        return check is None

    def free(self) -> None:
        """Ends the simulator, or frees the port."""
        self._close()
