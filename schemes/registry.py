"""Finds the schemes that soc/fits.py lists, and their sets."""

from __future__ import annotations

from importlib import import_module

from ..errors import LiteSikeError
from ..soc.fits import BY_NAME, FITS, NamedSet
from .scheme import Scheme


def schemes() -> list[Scheme]:
    return [import_module(f"{__package__}.{name.lower()}.scheme").SCHEME for name in FITS]


def first_scheme() -> Scheme:
    """The one that a bitstream boots, and that a command takes unless a set names another."""
    return schemes()[0]


def named(name: str) -> tuple[Scheme, NamedSet]:
    """What `--set` names."""
    for scheme in schemes():
        if found := scheme.find(name):
            return scheme, found
    raise LiteSikeError(f"unknown parameter set {name!r}; the sets are {', '.join(BY_NAME)}")
