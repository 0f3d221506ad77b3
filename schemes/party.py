"""What a scheme's Python class has, if it keeps one secret key and has a console or a model to itself."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from ..drivers.console import SEED_BYTES, Console
from ..drivers.device import ENGINE
from ..drivers.errors import LinkError
from ..errors import LiteSikeError, UsageError
from ..soc.fits import NamedSet
from . import options
from .generator import Generator
from .target import Target

MODEL = "model"
_MODEL_IGNORES = "backend", "timeout", "force", "formulas", "protect"


def arguments(args: options.Arguments) -> dict[str, Any]:
    """A Party's keywords, from a command's options."""
    target = options.target(args, backend=ENGINE) if args.backend == MODEL else options.target(args)
    return vars(target) | {"backend": args.backend, "seed": options.seed(args)}


class Party:
    def __init__(
        self, params: NamedSet, secret_key: bytes | None, seed: bytes | None, target: dict[str, Any]
    ) -> None:
        if seed is not None and (not isinstance(seed, bytes | bytearray) or len(seed) != SEED_BYTES):
            raise LiteSikeError(f"a seed is {SEED_BYTES} bytes")
        self._name, self._secret_key = params.name, None if secret_key is None else bytes(secret_key)
        self._seed, self._draw = seed, os.urandom if seed is None else Generator(seed).draw
        self._holding: object = None  # the console has the seed while this is its `seeded_by`
        self._console, self._turn = None, threading.Lock()
        if target.get("backend") != MODEL:
            self._console = Target(**target).connect(params)
        elif any(value is not None for name, value in target.items() if name not in _MODEL_IGNORES):
            raise UsageError(f"the {MODEL} has no SoC, so it takes no board, fit, port, firmware or clock")
        self._close = weakref.finalize(self, self._console.close if self._console else lambda: None)

        self.cycles: int | None = None
        """Of the last operation. The model counts none."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.free()

    def __repr__(self) -> str:
        where = self._console.link.name if self._console else f"the {MODEL}"
        return f"<{type(self).__name__} {self._name} on {where}>"

    @property
    def seconds(self) -> float | None:
        """The last operation's time at the SoC's clock."""
        return self._console.seconds(self.cycles) if self._console else None

    @property
    def duration(self) -> str | None:
        """The same in words, with the cycles."""
        return self._console.duration(self.cycles) if self._console and self.cycles else None

    def export_secret_key(self) -> bytes:
        if self._secret_key is None:
            raise LiteSikeError("there is no secret key: call generate_keypair, or pass secret_key")
        return self._secret_key

    def free(self) -> None:
        """Drops the secret key, wipes the SoC, and ends the simulator or frees the port."""
        self._secret_key = self._seed = None
        self._close()

    @contextmanager
    def _using(self, draws: bool = False) -> Iterator[Console | None]:
        with self._turn:
            if not self._close.alive:
                raise LinkError(f"this {type(self).__name__} has been freed")
            self.cycles = None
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
