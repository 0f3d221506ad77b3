"""Reads the keys and ciphertexts of encaps and decaps."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from ....drivers import text
from ....errors import LiteSikeError
from ... import files
from ...options import Arguments
from .. import fields, validity
from ..params import ALL_SETS, ParameterSet
from . import chosen_set


def _read_value(data: bytes, field: str, source: str, params: ParameterSet | None) -> bytes:
    """A value that has a misfit's length is returned too, so that its refusal can name the cause."""
    lengths = [fields.length(one, field) for one in ([params] if params else ALL_SETS.values())]
    try:
        return text.read_value(data, field, source, lengths)
    except LiteSikeError:
        misfits = fields.misfits(field, params)
        with contextlib.suppress(LiteSikeError):
            if len(value := text.read_value(data, field, source, misfits)) in misfits:
                return value
        raise


def read_inputs(args: Arguments, inputs: Sequence[str]) -> tuple[ParameterSet, dict[str, bytes]]:
    """The command's inputs, and their set: the chosen one, or the one that the lengths and the key show."""
    chosen = chosen_set(args)
    params, values = chosen, {}
    for field, data, source in files.contents(args, inputs):
        value = _read_value(data, field, source, params)
        params = params or fields.set_for(field, value, f"{source}: ")
        values[field] = fields.checked(params, field, value, f"{source}: ")
        if field != "ct":
            params = chosen or validity.set_of(params, validity.public_part(params, field, value)) or params
            validity.check(params, field, value, f"{source}: ")
    assert params
    return params, values
