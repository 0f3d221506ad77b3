"""Watch an SIDH key exchange on the SoC, one small isogeny at a time.

It prints each curve y^2 = x^3 + Ax^2 + x and its j-invariant, and draws the strategies' trees. For a prime
below 3,000 it also draws the whole isogeny graph, with the walks on it.

examples:
  litesike walk                       the example of Costello's ePrint 2019/1321, with p = 431
  litesike walk --alice 5 --bob 20
  litesike walk --set '2^91*3^57-1'
  litesike walk --set SIKEp434 --whole --port auto
"""

from __future__ import annotations

import secrets
import sys
from pathlib import Path

from ....errors import LiteSikeError, UsageError
from ....outputs import Folder
from ....tables import table
from ... import options
from ...options import Arguments, flag, option
from ..bases import Pair
from ..params import ParameterSet, parameter_set
from ..watch.exchange import PARTIES, TOY, TOY_SECRETS, Walk, check_secret, exchange, written
from ..watch.graph import picture_files

_DIGITS = 10  # of a long number, that a table shows

NAME = "walk"
OPTIONS = (
    option(
        "--set",
        "toy, a set such as SIKEp434, or a prime such as 2^91*3^57-1 (default: toy)",
        dest="walked",
        metavar="SET|PRIME",
    ),
    *(
        option(
            f"--{party.lower()}",
            f"{party}'s secret (default: the example's, or else a random one)",
            type=int,
            metavar="K",
        )
        for party in PARTIES.values()
    ),
    flag("--whole", "print every digit of long numbers"),
    option("--folder", "where the pictures go (default: build/walk-SET)", type=Path),
    *options.HARDWARE,
    *options.PORT,
)


def _chosen(args: Arguments) -> tuple[ParameterSet, dict[int, int]]:
    name = args.walked or TOY.name
    params = TOY if name.strip().lower() == TOY.name else parameter_set(name)
    chosen = {}
    for degree, secret in ((2, args.alice), (3, args.bob)):
        usual = TOY_SECRETS[degree] if params == TOY else secrets.randbelow(degree ** params.exponent(degree))
        chosen[degree] = usual if secret is None else secret
        check_secret(params, degree, chosen[degree])
    return params, chosen


def _show(walk: Walk, secret: int, whole: bool) -> None:
    def cell(x: Pair) -> str:
        return written(x, None if whole else _DIGITS)

    ours, theirs = PARTIES[walk.degree], PARTIES[5 - walk.degree]
    if walk.public_key:
        print(f"{ours}'s secret is k = {secret}. The kernel P + [k]Q leads by {walk.degree}-isogenies to:")
    else:
        print(f"{ours} walks again with the same k, from the curve and the points of {theirs}'s public key:")
    curves = enumerate(zip(walk.coefficients, walk.invariants, strict=True))
    print(table([["step", "A", "j"], *([str(step), cell(a), cell(j)] for step, (a, j) in curves)], 0))
    if walk.public_key:
        print(f"{ours}'s public key is where that takes the x of {theirs}'s P, Q and P - Q:")
        print("  " + ",  ".join(map(cell, walk.public_key)))
    print(flush=True)


def _draw(params: ParameterSet, walks: list[Walk], folder: Folder) -> None:
    try:
        from ..watch.pictures import draw
    except ImportError as error:
        advice = f"pictures need Matplotlib ({error}): use ./run, or install the package's `lab` extra"
        print(f"litesike: warning: {advice}", file=sys.stderr)
    else:
        folder.write(pictures := draw(params, walks))
        print("Pictures:", *(folder.path / name for name in pictures))


def run(args: Arguments) -> int:
    try:
        params, chosen = _chosen(args)
    except LiteSikeError as error:
        raise UsageError(str(error)) from error
    folder = Folder(args.folder or Path("build", f"walk-{params.name}"), "walk", args.force)
    folder.check(later=picture_files(params))

    device = options.target(args).device
    print(f"SIDH on {device.place}, with p = 2^{params.e2} * 3^{params.e3} - 1 and i^2 = -1.")
    print("Each step is a curve y^2 = x^3 + Ax^2 + x. SIDH was broken in 2022.\n", flush=True)
    walks = []
    for walk in exchange(device, params, chosen):
        _show(walk, chosen[walk.degree], args.whole)
        walks.append(walk)
    _draw(params, walks, folder)
    print(f"Both arrive at the same invariant, their shared secret:\nj = {written(walks[-1].invariants[-1])}")
    return 0
