"""A prime, and the ways to run its kernels."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Unpack

from ..errors import LiteSikeError
from ..kernels.c import header
from ..kernels.c.names import require_free
from ..kernels.c.on_engine import on_engine
from ..kernels.c.usage import Usage
from ..kernels.field import Fp, Fp2, Residues
from ..kernels.field.fp import lift
from ..kernels.field.powers import is_residue
from ..kernels.field.signature import conform
from ..kernels.ir.modulus import Modulus
from ..kernels.library import Library
from ..kernels.primes import require_prime
from ..kernels.store import Store
from ..soc.builds import require_fit
from ..soc.firmware import console_firmware
from ..soc.fits import Asked
from ..soc.limits import Limits
from .engines import Engine
from .kernel import Kernel, build_for
from .model import MachineLoader


class Prime:
    """The field of `p` elements. Fp2 has i² = `nonresidue`, which is −1 by default where that will do.

    `board`, `fit` and `limits` name a build throughout, as the command line's options do. `fit` may be a
    prime, or a list of them.
    """

    def __init__(self, p: int, nonresidue: int | None = None) -> None:
        require_prime(p)
        if nonresidue is None:
            nonresidue = -1 if p % 4 == 3 else None
        elif not isinstance(nonresidue, int):
            raise LiteSikeError(f"a non-residue is an int, not a {type(nonresidue).__name__}")
        elif is_residue(nonresidue, p):
            raise LiteSikeError(f"{nonresidue} is a square modulo this prime, so it cannot be i² in Fp2")
        else:
            nonresidue = (nonresidue + p // 2) % p - p // 2  # a small one of either sign costs only sums
        self.p, self._residues = p, Residues(p, nonresidue)
        self.library = Library((self._residues,))

    def __call__(self, re: int, im: int | None = None) -> Any:
        """A constant: an Fp, or with `im` an Fp2."""
        return lift(self._residues, re, Fp) if im is None else conform(Fp2, (re, im), self._residues)

    def kernel(self, formula: Callable[..., Any]) -> Kernel:
        """A decorator for a formula whose parameters and result are annotated."""
        plain = formula._formula if isinstance(formula, Kernel) else formula
        kernel = Kernel(plain, self._residues, callable(plain) and plain in self.library.hot)
        if plain not in self.library.formulas:
            self.library.formulas.append(plain)
        return kernel

    def hot_kernel(self, formula: Callable[..., Any]) -> Kernel:
        """The same, with a longer search for the order that gives it the shortest period."""
        self.library.hot.add(self.kernel(formula)._formula)
        return self.kernel(formula)

    def overlay(self, name: str, *kernels: Kernel) -> None:
        """In C, these share their part of the store with other overlays' kernels. A call brings them in."""
        if not (isinstance(name, str) and name.isidentifier()):
            raise LiteSikeError(f"{name!r} cannot name an overlay in C")
        for kernel in kernels:
            if not isinstance(kernel, Kernel) or kernel._formula not in self.library.formulas:
                raise LiteSikeError(f"{getattr(kernel, '__name__', kernel)!r} is not a kernel of this Prime")
            if (held := self.library.overlays.setdefault(kernel._formula, name)) != name:
                raise LiteSikeError(f"{kernel.__name__} is in the overlay {held} already")

    def define(self, **values: int) -> None:
        """Puts each in the header as a macro, with its name in capitals."""
        for name, value in values.items():
            if not name.isidentifier() or name.lower().startswith(("field_", "engine_", "kernel_")):
                raise LiteSikeError(f"{name!r} cannot name a macro of your own in C")
            if not (isinstance(value, int) and 0 <= value < 2**32):
                raise LiteSikeError(f"the macro {name} must be an int from 0 to 2^32 − 1")
        self.library.defines.update({name: int(value) for name, value in values.items()})

    def table(self, name: str, values: Iterable[int]) -> None:
        """Puts `uint32_t name[]`, NAME_COUNT and NAME_MAX in the header, for C to read."""
        words = list(values)
        if not (isinstance(name, str) and name.isidentifier()):
            raise LiteSikeError(f"{name!r} cannot name a table in C")
        if not words or not all(isinstance(word, int) and 0 <= word < 2**32 for word in words):
            raise LiteSikeError(f"the table {name} must have one or more ints, each from 0 to 2^32 − 1")
        require_free({*self.library.tables, name})
        self.library.tables[name] = words

    def header(self, board: str | None = None, fit: Asked = None, **limits: Unpack[Limits]) -> str:
        """The C through which firmware for that build runs all of this prime's kernels."""
        return header.whole(
            self.library, on_engine(self.library, build_for(self.p, board, fit, limits).shape)
        )

    def usage(self, board: str | None = None, fit: Asked = None, **limits: Unpack[Limits]) -> Usage:
        """What that header takes of the store and the slots, even if it is too much."""
        return Usage.of(Store(self.library, build_for(self.p, board, fit, limits).shape).images[0])

    def model(self, board: str | None = None, fit: Asked = None, **limits: Unpack[Limits]) -> Engine:
        """Runs the compiled instructions on Python's integers. It needs no toolchain."""
        return Engine(Modulus(self._residues, build_for(self.p, board, fit, limits).shape), MachineLoader())

    def simulator(self, board: str | None = None, fit: Asked = None, **limits: Unpack[Limits]) -> Engine:
        """Builds the SoC in Verilator if need be, and boots it."""
        build_for(self.p, board, fit, limits)
        return self._connect(board=board, fit=fit, **limits)

    def board(self, port: str = "auto", timeout: float | None = None) -> Engine:
        """Whichever build is behind that serial port. Firmware that takes no kernels is replaced."""
        return self._connect(port=port, timeout=timeout)

    def _connect(self, **options: Any) -> Engine:
        from ..drivers.device import Device
        from ..drivers.loading import Loader, takes_kernels

        device = Device(**options)
        console = device.connect(console_firmware, enough=takes_kernels)
        try:
            loader = Loader(console)
            require_fit(self.p, device.behind(console), console.link.name)
            return Engine(Modulus(self._residues, loader.shape), loader)
        except BaseException:
            console.close()
            raise
