"""The KEM as a Python object, in the manner of liboqs-python."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...drivers.console import Console, Reply
from ...drivers.errors import LinkError
from ...errors import LiteSikeError
from ...soc.own_firmware import OURS
from ..target import Target
from . import fields, validity
from .params import ParameterSet, parameter_set


class _Session:
    """A console and its users. A port opens only once, so the objects that name it take turns on it."""

    on_port: dict[str, _Session] = {}
    registry_lock = threading.RLock()

    def __init__(self, console: Console, firmware: Path | str | None = None) -> None:
        self.console, self.firmware = console, firmware
        self.users = 0
        self.turn = threading.RLock()

    @classmethod
    def join(cls, target: Target, params: ParameterSet) -> _Session:
        with cls.registry_lock:
            if target.port is None:
                session = cls(target.connect(params))
            elif (device := target.device.device()) in cls.on_port and cls.on_port[device].still_answers():
                session = cls.on_port[device]
                if session.lacks(target, params):
                    raise LiteSikeError(f"{device} is in use, and other firmware would wipe its keys")
                session.console.leaves_keys &= not target.force
            else:
                session = cls.on_port[device] = cls(target.connect(params), target.firmware)
            session.users += 1
            return session

    def lacks(self, target: Target, params: ParameterSet) -> bool:
        if self.firmware is not None and self.firmware != OURS:  # a user's own serves whoever comes
            return Path(target.firmware or self.firmware) != Path(self.firmware)
        return target.device.lacking(self.console, target.wanted(params)) is not None

    def still_answers(self) -> bool:
        """Reads `info` again, as the board may have been reloaded. If it was unplugged, frees the port."""
        with self.turn:
            for _ in range(2):  # the first request after a reset fails
                with suppress(LinkError):
                    self.console.info = self.console.request("info")
                    return True
            self.console.close()
            return False

    def leave(self) -> None:
        with self.registry_lock:
            self.users -= 1
            if not self.users:
                if self.on_port.get(self.console.link.name) is self:
                    del self.on_port[self.console.link.name]
                self.console.close()


class KeyEncapsulation:
    """One party to a SIKE exchange. SIKE was broken in 2022 and protects nothing.

    `target` is any of Target's arguments. So it runs on the simulator, on the board at `port` (a device, or
    "auto"), or on a software `backend`.
    Randomness comes from the SoC's entropy source or the operating system, unless `seed` gives the 48 bytes
    that start NIST's deterministic generator.
    """

    def __init__(
        self, alg_name: str, secret_key: bytes | None = None, *, seed: bytes | None = None, **target: Any
    ) -> None:
        params = self._params = parameter_set(alg_name)
        self._secret_key = None if secret_key is None else fields.checked(params, "sk", secret_key)
        if self._secret_key is not None:
            validity.check(params, "sk", self._secret_key)
        self._seed = None if seed is None else fields.checked(params, "seed", seed)
        self._seeding: object = None
        self._session = _Session.join(Target(**target), params)
        self._leave = weakref.finalize(self, self._session.leave)

        self.cycles: int | None = None
        """Of the last operation. Under an emulator they are instructions, and `info["unit"]` says so."""
        self.info: dict[str, str] = {
            name: value for name, value in self._session.console.info.items() if name not in ("set", "random")
        }
        """From the firmware: version, backend, sets, and on the SoC board, clock_hz and engine shape."""
        self.details: dict[str, str | int] = {
            "name": params.name,
            "length_public_key": params.public_key_bytes,
            "length_secret_key": params.secret_key_bytes,
            "length_ciphertext": params.ciphertext_bytes,
            "length_shared_secret": params.shared_secret_bytes,
        }
        if self._secret_key is not None:
            self._check_secret_key()

    def __enter__(self) -> KeyEncapsulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.free()

    def __repr__(self) -> str:
        return f"<KeyEncapsulation {self._params.name} on {self._session.console.link.name}>"

    @property
    def seconds(self) -> float | None:
        """The last operation's time at the SoC's clock. Without the SoC there is none."""
        return self._session.console.seconds(self.cycles)

    def generate_keypair(self) -> bytes:
        """Makes a key pair, keeps the secret key, and returns the public key."""
        with self._turn(draws=True) as console:
            public_key = self._take(self._run(console, "keygen"), "pk")
            self._secret_key = self._take(console.request("show sk"), "sk")
        return public_key

    def export_secret_key(self) -> bytes:
        if self._secret_key is None:
            raise LiteSikeError("there is no secret key: call generate_keypair, or pass secret_key")
        return self._secret_key

    def encap_secret(self, public_key: bytes) -> tuple[bytes, bytes]:
        """Returns the ciphertext and the shared secret. A key that is not valid is refused."""
        public_key = fields.checked(self._params, "pk", public_key)
        validity.check(self._params, "pk", public_key)
        with self._turn(draws=True) as console:
            console.assign("pk", public_key)
            reply = self._run(console, "encaps")
        return self._take(reply, "ct"), self._take(reply, "ss")

    def decap_secret(self, ciphertext: bytes) -> bytes:
        """Returns the shared secret. A forged ciphertext raises nothing, and gives an unrelated secret."""
        ciphertext = fields.checked(self._params, "ct", ciphertext)
        with self._turn() as console:
            console.assign("sk", self.export_secret_key())
            console.assign("ct", ciphertext)
            return self._take(self._run(console, "decaps"), "ss")

    def free(self) -> None:
        """Drops the secret key. A SoC's last user also wipes it, and ends the simulator or frees the port."""
        self._secret_key = self._seed = None
        self._leave()

    @contextmanager
    def _turn(self, draws: bool = False) -> Iterator[Console]:
        """The console, on this object's set and, if it `draws`, on this object's source of randomness."""
        if not self._leave.alive:
            raise LinkError("this KeyEncapsulation has been freed")
        with self._session.turn:
            console = self._session.console
            console.stay_on(self._params)
            if draws:
                self._choose_randomness(console)
            yield console

    def _check_secret_key(self) -> None:
        """The firmware checks a key when it gets it, and not again while it holds that key."""
        try:
            with self._turn() as console:
                console.assign("sk", self.export_secret_key())
        except BaseException:
            self.free()
            raise

    def _choose_randomness(self, console: Console) -> None:
        if self._seed is None:
            console.seeded_by = None
            console.request("seed random")
        elif self._seeding is None:
            console.assign("seed", self._seed)
            self._seeding = console.seeded_by = object()
        elif console.seeded_by is not self._seeding:
            raise LiteSikeError(
                "the seeded generator was lost, to an interruption or to another user of the port"
            )

    def _run(self, console: Console, operation: str) -> Reply:
        reply = console.request(operation)
        self.cycles = reply.number("cycles")
        return reply

    def _take(self, reply: Reply, field: str) -> bytes:
        return reply.data(field, fields.length(self._params, field))
