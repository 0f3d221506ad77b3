"""Which formula each of a scheme's kernels is compiled from."""

from __future__ import annotations

from dataclasses import dataclass

from .library import Formula


@dataclass(frozen=True)
class Formulas:
    """The scheme's own, but for `replacements`, which bear the names of the `originals`.

    A replacement is always ordered by the list scheduler, even where the solver's order would suit it.
    """

    replacements: tuple[Formula, ...] = ()
    originals: tuple[Formula, ...] = ()
    fingerprint: str = ""  # of the replacements' instructions, so whatever their file imports counts too

    @property
    def names(self) -> list[str]:
        return [formula.__name__ for formula in self.replacements]

    @property
    def baseline(self) -> Formulas:
        """What to compare with: the originals, under the scheduler that their replacements get."""
        return Formulas(self.originals, self.originals, repr(self.names))

    def in_place_of(self, original: Formula) -> Formula:
        return next((f for f in self.replacements if f.__name__ == original.__name__), original)


STOCK = Formulas()
