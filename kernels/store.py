"""A library, compiled for one engine and laid out in its store."""

from __future__ import annotations

from dataclasses import replace

from ..errors import LiteSikeError
from ..gateware.fp_alu import Shape
from .ir.modulus import Modulus
from .library import Formula, Library
from .mistakes import FormulaError, def_line
from .routine import Image, Routine, compile_routine


class Store:
    """Where the library's primes share their kernels, only constants and counts differ between its `images`.

    The instructions are then ordered for the smallest prime, where order matters most. A library with parts
    has one image, which `routines` lists under its first prime.
    """

    def __init__(self, library: Library, shape: Shape) -> None:
        self.library = library
        self.moduli = [Modulus(field, shape) for field in library.fields]
        self.smallest = min(self.moduli, key=lambda modulus: modulus.value)
        served = self.moduli[:1] if library.parts else self.moduli
        self.routines = {modulus.residues.p: self._routines(modulus) for modulus in served}
        """By prime, in the order of their tags."""
        self.images = [self._image(modulus) for modulus in served]
        if len({repr((image.words, image.overlays, len(image.pool))) for image in self.images}) > 1:
            raise LiteSikeError("these kernels' constants differ too much by the prime to share one table")

    def _routines(self, modulus: Modulus) -> list[Routine]:
        stores = (Store(part, modulus.shape) for part in self.library.parts)
        of_parts = [routine for store in stores for routine in store.tagged]
        return of_parts or [self._routine(formula, modulus) for formula in self.library.kernels]

    @property
    def tagged(self) -> list[Routine]:
        """Those of the first image."""
        return next(iter(self.routines.values()))

    def _routine(self, formula: Formula, modulus: Modulus) -> Routine:
        """A formula is compiled again for another prime only if it has a constant or a loop."""
        options = formula in self.library.hot, self.library.schedules.get(formula)
        first = compile_routine(formula, self.smallest, *options)
        if modulus == self.smallest:
            return first
        # A tiny prime's inverses and roots are unrolled, and a small non-residue is made of sums.
        alike = modulus.residues.nonresidue == self.smallest.residues.nonresidue
        alike &= all(each.value == each.residues.p > 2**16 for each in (modulus, self.smallest))
        if alike and len(first.calls) == 1 and list(first.pool) == self.smallest.constants:
            return replace(first, modulus=modulus, pool=tuple(modulus.constants))
        other = compile_routine(formula, modulus, *options, self.smallest.timing)
        if len({(len(r.calls), *(part.words for part in r.parts)) for r in (first, other)}) > 1:
            cause = f"{first.name} takes other steps for each prime, and one table serves them all"
            raise FormulaError(cause, def_line(formula))
        return other

    def _image(self, modulus: Modulus) -> Image:
        overlays, routines = self.library.overlays, self.routines[modulus.residues.p]

        def held_in(overlay: str | None) -> list[Routine]:
            pairs = zip(self.library.kernels, routines, strict=True)
            return [routine for formula, routine in pairs if overlays.get(formula) == overlay]

        return Image(modulus, held_in(None), {name: held_in(name) for name in overlays.values()})
