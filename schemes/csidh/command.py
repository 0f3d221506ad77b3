"""Run CSIDH-512 on the same gateware.

The secret key is a file of 74 exponents, for the primes 3, 5, 7, ... 373, 587. PEER and CURVE are the A of
y^2 = x^3 + Ax^2 + x, as 0x and hex digits.

  keygen --sk FILE        makes a secret key
  public --sk FILE        prints its action on A = 0
  shared --sk FILE PEER   validates PEER, and prints the action on it
  validate CURVE          succeeds if CURVE is supersingular

examples:
  litesike csidh keygen --sk alice.sk
  litesike csidh public --sk alice.sk
  litesike csidh shared --sk alice.sk "$(cat bob.curve)"
  litesike csidh validate --port auto 0x0
"""

from __future__ import annotations

import json
import re
import sys

from ...drivers import text
from ...errors import LiteSikeError, UsageError
from ...outputs import PRIVATE, Outputs
from ...toolchain import cache
from .. import options
from ..options import Arguments, option
from . import host
from .forms import CURVE_BYTES, hint
from .params import CSIDH512

_FORMS = {"keygen": "--sk FILE", "public": "--sk FILE", "shared": "--sk FILE PEER", "validate": "CURVE"}
_TAKE_A_CURVE = ("shared", "validate")
NAME = "csidh"
OPTIONS = (
    option("operation", choices=_FORMS),
    # With nargs="*", no operand could follow an option.
    option("operands", "as above", nargs="+", default=[], metavar="CURVE", required=False),
    option("--sk", "the secret key; - is stdin, or for keygen stdout", metavar="FILE"),
    option(
        "--bound",
        f"the public limit on the exponents, or one for each prime (default: {host.USUAL_BOUND})",
        metavar="N",
    ),
    *options.SEED,
    *options.device(),
)


def _integers(what: str, given: str) -> list[int]:
    """A list as people and programs write one. A message repeats none of its digits, which may be secret."""
    listed = re.sub("[\u2010-\u2015\u2212\uff0d]", "-", given)
    listed = re.sub('#[^\r\n]*|[\ufeff\x1a"]', "", listed).strip()
    listed = re.sub(r"^\w+\s*=\s*", "", listed).removesuffix(";")
    listed = listed[1:-1] if listed[:1] + listed[-1:] in ("[]", "{}", "()") else listed
    parts = re.split(r"\s*+[,;]\s*+|\s++", listed.strip().removesuffix(",").rstrip()) if listed else []
    for place, part in enumerate(parts, 1):
        if not re.fullmatch("[-+]?[0-9]{1,9}", part):
            stray = re.search("[^-+0-9]", part)
            cause = f": it has a {stray[0]!r}" if stray else "" if part else ": it is empty"
            raise LiteSikeError(f"{what} {place} is not a small integer{cause}")
    return list(map(int, parts))


def _read_key(path: str, bounds: list[int] | None) -> bytes:
    data = text.read_file(path, text.LARGEST_KEY_FILE)
    # Not text.decode, which keeps only ASCII and so would drop a typeset minus.
    written = data.decode(json.detect_encoding(data), "replace")
    try:
        return host.encode_key(_integers("exponent", written), bounds)
    except LiteSikeError as error:
        raise LiteSikeError(f"{text.source_name(path)}: {error}") from None


def _curve(given: str) -> int:
    digits = "".join(text.decode(given.encode(errors="replace")).split())
    if re.fullmatch("0[xX][0-9a-fA-F]+", digits):
        return int(digits, 16)
    if "," in given:
        raise LiteSikeError("a curve is 0x and hex digits, not a list")
    advice = ""
    if re.fullmatch(f"[0-9a-fA-F]{{{2 * CURVE_BYTES}}}", digits):
        advice = hint(int(digits, 16))
    elif re.fullmatch("[0-9]{1,200}", digits):
        advice = f"; if this is decimal, give {int(digits):#x}"
    raise LiteSikeError(f"a curve is 0x and hex digits, not {given[:20]!r}{advice}")


def _check(args: Arguments) -> None:
    operation = args.operation
    takes_key, curves = operation != "validate", int(operation in _TAKE_A_CURVE)
    if (args.sk is not None, len(args.operands)) != (takes_key, curves):
        exposed = takes_key and len(args.operands) > curves
        reason = "; other users can read a command line, so the exponents go in that file" * exposed
        raise UsageError(f"{operation} takes {_FORMS[operation]}{reason}")
    if operation == "keygen" and (args.seed or args.seed_file or args.port):
        raise UsageError("keygen draws from this machine's own randomness, so it takes no seed and no --port")


def _make_key(args: Arguments, bounds: list[int] | None) -> None:
    listed = ",".join(map(str, host.random_exponents(bounds)))
    with Outputs(args.force, precious=True) as outputs:
        outputs.write(None if args.sk == text.STANDARD else args.sk, f"{listed}\n".encode(), PRIVATE)


def run(args: Arguments) -> int:
    _check(args)
    bounds = None if args.bound is None else _integers("bound", args.bound)
    if args.operation == "keygen":
        _make_key(args, bounds)
        return 0
    key = b"" if args.sk is None else _read_key(args.sk, bounds)
    curve = host.encode_curve(_curve(args.operands[0])) if args.operands else b""
    seed = options.seed(args)

    with options.target(args).connect(CSIDH512) as console:
        if seed is not None:
            console.assign("seed", seed)
        with cache.progress("Running the group action" if key else ""):
            outcome = host.act(console, key, curve) if key else None
        cycles = outcome.cycles if outcome else host.validate(console, curve)
    print(console.duration(cycles), file=sys.stderr)
    print(hex(outcome.curve) if outcome else "supersingular")
    return 0
