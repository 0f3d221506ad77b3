"""One set's firmware for the recovery, and the other end of its console."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from ....api import Prime
from ....drivers.device import Device
from ....errors import LiteSikeError
from ....soc.firmware import Firmware, Host, program
from ....toolchain.package import c_files
from ... import curves, montgomery
from ...strategies import as_bytes
from ...theta import kernels as theta
from .. import model
from ..params import ParameterSet
from . import formulas as f
from .plans import plan_of, turned_points

_SOURCES = c_files("", "theta/chain.c sike/recovery/main.c")


@cache
def library(params: ParameterSet) -> Prime:
    F, plan = Prime(params.p), plan_of(params)
    on_curves = (
        *(curves.double, curves.triple, curves.isogeny3, curves.evaluate3, f.digit_values, f.curve_through),
        *(
            f.first_curve,
            f.affine_curve,
            f.first_model,
            f.next_guess,
            f.is_infinity,
            f.nearby_of,
            f.append_digit,
        ),
    )
    ending = f.step_squares, f.step_before_last, f.step_root, f.step_inverse
    overlays: theta.Overlays = [
        (None, [f.copy]),
        ("curves", [*on_curves, *theta.DESCENTS]),
        ("gluing", theta.GLUING),
        ("chain", [*theta.STEPS, *theta.CARRYING]),
        ("ending", [*ending, montgomery.models]),
    ]
    theta.add_kernels(F, overlays, (*theta.HOT, curves.triple))
    theta.add_chains(F, {"chain_strategy": plan.steps - 2}, carries=True)
    parts = (int(part) for x in turned_points(params) for part in x)
    F.table("turned_points", as_bytes(parts, params.fp_bytes))
    F.define(
        twos=params.e2, threes=params.e3, chain_twos=plan.steps, guessed=plan.digits, guesses=plan.guesses
    )
    return F


def firmware(params: ParameterSet, host: Host) -> Firmware:
    return program("break", _SOURCES, {"kernels": library(params).library}, host, key=params.name)


class Recovered(NamedTuple):
    scalar: bytes  # as a secret key has it
    guesses: list[int]  # the cycles of each; the last was right
    rest: int  # the cycles of all else
    duration: str  # of the whole, in words


def recover(
    device: Device, params: ParameterSet, public_key: bytes, tried: Callable[[int], None] = lambda _: None
) -> Recovered:
    """`tried` is told how many guesses have been made. The scalar is checked by making the key again."""
    guesses: list[int] = []
    with device.connect(partial(firmware, params)) as console:
        rest = console.request(f"pk = {public_key.hex()}").number("cycles")
        while len(guesses) < plan_of(params).guesses:
            guesses.append((reply := console.request("guess")).number("cycles"))
            tried(len(guesses))
            if reply["splits"] == "yes":
                rest += (reply := console.request("solve")).number("cycles")
                scalar = reply.data("scalar", params.fp_bytes)[: params.scalar_bytes]
                if model.keygen(params, bytes(params.message_bytes), scalar)[0] == public_key:
                    return Recovered(scalar, guesses, rest, console.duration(sum(guesses) + rest))
                break
    raise LiteSikeError(
        f"no secret key of {params.name} gives this public key, though its points are a basis"
    )
