"""Signing and verification as a Python object, in the manner of liboqs-python."""

from __future__ import annotations

import base64
import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, Protocol

from ...drivers.console import SEED_BYTES, Console, Reply
from ...drivers.errors import CommandError, LinkError
from ...errors import LiteSikeError
from ..generator import Generator
from ..party import Party
from .params import CHECKS, parameter_set, set_of

if TYPE_CHECKING:
    from .signer.model import Signer


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


Message = bytes | bytearray | memoryview | BinaryFile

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


class Signature(Party):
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
        super().__init__(params, secret_key, seed, target)
        self._gave_key = False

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
        values, self.failed_check = (bytes(signature), bytes(public_key)), None
        with self._using() as console:
            if console:
                reply = ask(console, message, *values)
                check, self.cycles = failed_check(reply), reply.number("cycles")
            else:
                from . import model

                check = model.failed_check(iter(partial(read, _MODEL_BYTES), b""), *values)
            self.failed_check = check and f"{check}: {CHECKS[check]}"
        return check is None
