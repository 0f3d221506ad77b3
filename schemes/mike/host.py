"""MIKE as a Python object, and as `bench` times it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...drivers.console import SEED_BYTES, Console, Reply
from ...errors import LiteSikeError
from ..party import Party
from ..scheme import Counters, Timed
from .params import SECRET_BYTES, VERSION, ParameterSet, parameter_set, set_of

if TYPE_CHECKING:
    from .model import Model

PHASES = {
    "ladder": ("ladder", "mask"),
    "curves": ("double_jacobian", "sum_of"),
    "gluing": ("descen", "diagonal", "product", "glue", "negative"),
    "doubling": ("double_rows", "double_columns"),
    "images": ("image",),
    "steps": ("step",),
    "powers": ("",),
}


class KeyExchange(Party):
    """One party to MIKE, a non-interactive key exchange. It is new, and no security is claimed for it.

    `target` is any of Target's arguments, and `backend="model"` runs on Python's integers. Randomness comes
    from the SoC's entropy source or the operating system, unless `seed` gives the 48 bytes that start NIST's
    deterministic generator.
    """

    def __init__(
        self, alg_name: str, secret_key: bytes | None = None, *, seed: bytes | None = None, **target: Any
    ) -> None:
        params = self._params = parameter_set(alg_name)
        if secret_key is not None:
            set_of("sk", secret_key, params)
        super().__init__(params, secret_key, seed, target)
        self.details: dict[str, str | int] = {
            "name": params.name,
            "version": VERSION,
            "length_public_key": params.lengths["pk"],
            "length_secret_key": params.lengths["sk"],
            "length_shared_secret": SECRET_BYTES,
        }

    def generate_keypair(self) -> bytes:
        """Makes a key pair, keeps the secret key, and returns the public key."""
        lengths = self._params.lengths
        with self._using(draws=True) as console:
            if not console:
                self._secret_key = self._params.clamped(self._draw(lengths["sk"]))
                return self._model.public_key(self._secret_key)
            reply = console.request("keygen")
            self._secret_key = console.request("show sk").data("sk", lengths["sk"])
            self.cycles = reply.number("cycles")
            return reply.data("pk", lengths["pk"])

    def shared_secret(self, public_key: bytes) -> bytes:
        """The other party's key is refused unless it is valid. Hash the secret with both keys before use."""
        set_of("pk", public_key, self._params)
        with self._using() as console:
            if not console:
                return self._model.shared(self.export_secret_key(), bytes(public_key))
            console.assign("sk", self.export_secret_key())
            console.assign("pk", bytes(public_key))
            reply = console.request("shared")
            self.cycles = reply.number("cycles")
            return reply.data("ss", SECRET_BYTES)

    @cached_property
    def _model(self) -> Model:
        from .model import Model

        return Model(self._params)


def measure(console: Console, params: ParameterSet, profiled: bool) -> Timed:
    """The exchange of the authors' vector, whose secret it checks."""

    def keygen(fill: int) -> Reply:
        console.assign("seed", bytes([fill]) * SEED_BYTES)
        return console.request("keygen")

    console.assign("pk", keygen(1).data("pk", params.lengths["pk"]))
    made, reply = keygen(0), console.request("profile" if profiled else "shared")
    if not reply["ss"].lower().startswith(params.known_secret):
        raise LiteSikeError(f"{console.link.name} gave a wrong shared secret for {params.name}")
    counts = {"keygen": made.number("cycles"), "shared": reply.number("cycles")}
    read = Counters(Reply(reply, shared=reply["cycles"]), {"shared": "shared"}, PHASES)
    return Timed(counts, read if profiled else None)
