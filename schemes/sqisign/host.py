"""Signing and verification as a Python object, in the manner of liboqs-python."""

from __future__ import annotations

import base64
import io
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, Protocol

from ...drivers.console import SEED_BYTES, Console, Reply
from ...drivers.errors import CommandError, LinkError
from ...errors import LiteSikeError, UsageError
from ..generator import Generator
from ..target import Target
from .params import CHECKS, parameter_set, set_of

if TYPE_CHECKING:
    from .signer.model import Signer


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


Message = bytes | bytearray | memoryview | BinaryFile

MODEL = "model"
_MODEL_IGNORES = "backend", "timeout", "force", "formulas", "protect"
_FIRST_BYTES, _BLOCK_BYTES = 64, 2040  # of a message: in hex, and in each `block` after that
HELD_BYTES = 4000  # that a `msg` line can hold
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
    _send_rest(console, read)
    return console.request(line)


def _send_rest(console: Console, read: Callable[[int], bytes]) -> None:
    while block := read(_BLOCK_BYTES):
        console.request("block", base64.b64encode(block) + b"\n")


@contextmanager
def _kept(message: Message) -> Iterator[IO[bytes]]:
    """A copy, since a signature reads its message twice, and a file might change."""
    read = _reader(message)
    with tempfile.SpooledTemporaryFile(_MODEL_BYTES) as copy:
        shutil.copyfileobj(SimpleNamespace(read=read), copy)
        yield copy


def _ask_to_sign(console: Console, message: IO[bytes]) -> Reply:
    is_long = message.tell() > HELD_BYTES
    message.seek(0)
    console.assign("msg", message.read(_FIRST_BYTES if is_long else HELD_BYTES))
    for line in ("sign begin", "sign again") * is_long:
        console.request(line)
        message.seek(_FIRST_BYTES)
        _send_rest(console, message.read)
    return console.request("sign")


def failed_check(reply: Reply) -> str | None:
    if (reply["verdict"], reply.get("check") in CHECKS) not in (("valid", False), ("invalid", True)):
        raise LinkError("the verdict arrived damaged")
    return reply.get("check")


class Signature:
    """SQIsign 3.0. It is unaudited, and the time of key generation and signing depends on secrets.

    `target` is any of Target's arguments. So it runs on the simulator, on the board at `port`, which gets
    this set's firmware, or on a software `backend`. With `backend="model"` it runs on Python's integers.
    Randomness comes from the SoC's entropy source or the operating system, unless `seed` gives the 48 bytes
    that start NIST's deterministic generator. A `secret_key` is checked at once.
    """

    def __init__(
        self, alg_name: str, secret_key: bytes | None = None, *, seed: bytes | None = None, **target: Any
    ) -> None:
        params = self._params = parameter_set(alg_name)
        if secret_key is not None:
            set_of("sk", secret_key, params)
        if seed is not None and (not isinstance(seed, bytes | bytearray) or len(seed) != SEED_BYTES):
            raise LiteSikeError(f"a seed is {SEED_BYTES} bytes")
        self._secret_key = None if secret_key is None else bytes(secret_key)
        self._seed, self._draw = seed, os.urandom if seed is None else Generator(seed).draw
        self._holding: object = None  # the console has the seed while this is its `seeded_by`
        self._gave_key = False
        self._console, self._turn = None, threading.Lock()
        if target.get("backend") != MODEL:
            self._console = Target(**target).connect(params)
        elif any(value is not None for name, value in target.items() if name not in _MODEL_IGNORES):
            raise UsageError(f"the {MODEL} has no SoC, so it takes no board, fit, port, firmware or clock")
        self._close = weakref.finalize(self, self._console.close if self._console else lambda: None)

        self.cycles: int | None = None
        """Of the last operation. The model counts none."""
        self.failed_check: str | None = None
        """Why the last signature was invalid: a short name, a colon and a sentence."""
        self.details: dict[str, str | int] = {
            "name": params.name,
            "version": "3.0",
            "length_public_key": params.lengths["pk"],
            "length_secret_key": params.lengths["sk"],
            "length_signature": params.lengths["signature"],
        }
        try:
            if self._secret_key is not None:
                self._check_key(self._secret_key)
        except BaseException:
            self.free()
            raise

    def __enter__(self) -> Signature:
        return self

    def __exit__(self, *exception: object) -> None:
        self.free()

    def __repr__(self) -> str:
        where = self._console.link.name if self._console else f"the {MODEL}"
        return f"<Signature {self._params.name} on {where}>"

    @property
    def seconds(self) -> float | None:
        """The last operation's time at the SoC's clock."""
        return self._console.seconds(self.cycles) if self._console else None

    @property
    def duration(self) -> str | None:
        """The same in words, with the cycles."""
        return self._console.duration(self.cycles) if self._console and self.cycles else None

    def generate_keypair(self) -> bytes:
        """Makes a key pair, keeps the secret key, and returns the public key."""
        with self._using(draws=True) as console:
            if console:
                self.cycles = console.request("keygen").number("cycles")
                self._secret_key = console.request("show sk").data("sk", self._params.lengths["sk"])
                self._gave_key = True
            else:
                self._secret_key = self._model.keygen(self._draw(SEED_BYTES))
        return self._secret_key[: self._params.lengths["pk"]]

    def export_secret_key(self) -> bytes:
        if self._secret_key is None:
            raise LiteSikeError("there is no secret key: call generate_keypair, or pass secret_key")
        return self._secret_key

    def sign(self, message: Message) -> bytes:
        """Its random bytes are hashed with the key and the message, so a `seed` may sign many messages."""
        key = self.export_secret_key()
        with _kept(message) as copy, self._using(draws=True) as console:
            if console:
                return self._signature_in(_ask_to_sign(self._give_key(console), copy))

            def pieces() -> Iterator[bytes]:
                copy.seek(0)
                return iter(partial(copy.read, _MODEL_BYTES), b"")

            return self._model.sign(key, pieces, self._draw(SEED_BYTES))

    def known_answer(self, seed: bytes, message: bytes) -> tuple[bytes, bytes]:
        """The secret key and the signature of a record of NIST's. They are as public as its seed."""
        with self._using() as console:
            if not console:
                draw = Generator(seed).draw
                key = self._model.keygen(draw(SEED_BYTES))
                return key, self._model.sign_known_answer(key, lambda: [message], draw(SEED_BYTES))
            console.seeded_by = None
            console.assign("seed", seed)
            console.request("keygen")
            key = console.request("show sk").data("sk", self._params.lengths["sk"])
            console.assign("msg", message)
            signature = self._signature_in(console.request("sign_known_answer"))
            console.request("wipe")
            return key, signature

    @cached_property
    def _model(self) -> Signer:
        from .signer.model import Signer

        return Signer(self._params)

    @contextmanager
    def _using(self, draws: bool = False) -> Iterator[Console | None]:
        with self._turn:
            if not self._close.alive:
                raise LinkError("this Signature has been freed")
            self.cycles = self.failed_check = None
            if draws and self._console and self._seed is not None:
                self._console.request("ping seed")  # after which a lost link shows
                if self._holding is None:
                    self._console.assign("seed", self._seed)
                    self._holding = self._console.seeded_by = object()
                elif self._console.seeded_by is not self._holding:
                    raise LiteSikeError(
                        "the seeded generator was lost, to an interruption or to a known answer"
                    )
            yield self._console

    def _check_key(self, key: bytes) -> None:
        if self._console:
            self._give_key(self._console).request("check")
        else:
            self._model.check_key(key)

    def _give_key(self, console: Console) -> Console:
        """Unless it has that key still, which spares it another check."""
        key = self.export_secret_key()
        with suppress(CommandError):
            if (
                self._gave_key
                and console.request("show pk")["pk"] == key[: self._params.lengths["pk"]].hex().upper()
            ):
                return console
        console.assign("sk", key)
        self._gave_key = True
        return console

    def _signature_in(self, reply: Reply) -> bytes:
        self.cycles = reply.number("cycles")
        return reply.data("signature", self._params.lengths["signature"])

    def verify(self, message: Message, signature: bytes, public_key: bytes) -> bool:
        """A key or a signature of the wrong length is an error, and not just invalid.

        A message that is a binary file is read piece by piece, so it may be larger than memory.
        """
        read = _reader(message)
        set_of("signature", signature, self._params)
        set_of("pk", public_key, self._params)
        values = bytes(signature), bytes(public_key)
        with self._using() as console:
            if console:
                reply = ask(console, message, *values)
                check, self.cycles = failed_check(reply), reply.number("cycles")
            else:
                from . import model

                check = model.failed_check(iter(partial(read, _MODEL_BYTES), b""), *values)
            self.failed_check = check and f"{check}: {CHECKS[check]}"
        return check is None

    def free(self) -> None:
        """Drops the secret key, wipes the SoC, and ends the simulator or frees the port."""
        self._secret_key = self._seed = None
        self._close()
