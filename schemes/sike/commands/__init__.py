"""The KEM on files and pipes."""

from __future__ import annotations

from ... import options
from ...options import Arguments
from ..kem import KeyEncapsulation
from ..params import ROUND3, ParameterSet, parameter_set

DEFAULT_SET = ROUND3[0]


def chosen_set(args: Arguments) -> ParameterSet | None:
    chosen = options.chosen_set(args)
    return parameter_set(chosen.name) if chosen else None


def open_kem(args: Arguments, params: ParameterSet, secret_key: bytes | None = None) -> KeyEncapsulation:
    return KeyEncapsulation(params.name, secret_key, seed=options.seed(args), **vars(options.target(args)))
