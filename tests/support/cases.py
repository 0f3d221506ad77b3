"""The cases that every back end must answer alike."""

import json
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from support import nist, oracle

from litesike.schemes.sike import walks
from litesike.schemes.sike.compressed import model as compressed
from litesike.schemes.sike.params import COMPRESSED
from litesike.soc.shipped import SHIPPED

ALL_RECORDS = json.loads(Path(__file__).with_name("known_answers.json").read_text())["digests"]
# Each board and --fit of the 7 series whose figures the docs show.
ESTIMATED = [(board, fit) for board, fit, _ in SHIPPED if board != "ulx3s-85"]
SMALL_PRIME = "2^41*3^22-1"  # of three words, with an odd power of two. Its operations take under a second.


def slow(*values, **named):
    return pytest.param(*values, marks=pytest.mark.slow, **named)


def _forged(params, sk, ct):
    size, c1 = params.fp_bytes, ct[params.public_key_bytes :]
    p, q, r = (ct[at : at + 2 * size] for at in range(0, 6 * size, 2 * size))
    unreduced = (int.from_bytes(p[:size], "little") + params.p).to_bytes(size, "little")
    return {
        "c1 altered": (sk, oracle.flipped(ct, -1), True),
        "c0 altered": (sk, oracle.flipped(ct), False),
        "an element plus p": (sk, unreduced + ct[size:], True),
        "P and Q swapped": (sk, q + p + r + c1, True),
        "P twice": (sk, p + p + r + c1, False),
        "all zero": (sk, bytes(len(ct)), False),
        "all ones": (sk, b"\xff" * len(ct), False),
        "the wrong torsion": (sk, sk[-params.public_key_bytes :] + c1, False),
    }


def _on_an_ordinary_curve(params, ct):
    """Only the order of its points is wrong."""
    at, size = 4 * params.scalar2_bytes, params.fp_bytes

    def moved(n):
        curve = n.to_bytes(size, "little") + (1).to_bytes(size, "little")
        name = compressed._name2(params, walks.element(params, (n, 1)))
        return ct[:at] + curve + bytes(name) + ct[-params.message_bytes :]

    with mock.patch.object(compressed, "_are_basis", return_value=True):
        return next(forged for forged in map(moved, count(3)) if compressed.validate(params, forged))


def _forged_compressed(params, sk, ct):
    size, flag = params.scalar2_bytes, len(ct) - params.message_bytes - 2

    def added(at, length, term):
        value = int.from_bytes(ct[at : at + length], "little") + term
        return ct[:at] + value.to_bytes(length, "little") + ct[at + length :]

    cases = {
        "c1 altered": (oracle.flipped(ct, -1), True),
        "b1 altered": (oracle.flipped(ct, 3 * size + 1), True),
        "b1 even": (oracle.flipped(ct, 3 * size), False),
        "b1 changed modulo 4": (added(3 * size, size, 2 - (ct[3 * size] & 2) * 2), False),
        "A altered": (oracle.flipped(ct, 4 * size), False),
        "A zero": (ct[: 4 * size] + bytes(2 * params.fp_bytes) + ct[flag:], False),
        "an ordinary curve": (_on_an_ordinary_curve(params, ct), False),
        "the flag flipped": (oracle.flipped(ct, flag), False),
        "the last index": (added(flag + 1, 1, 255 - ct[flag + 1]), False),
        "a spare bit of the flag": (added(flag, 1, 128), False),
        "A plus p": (added(4 * size, params.fp_bytes, params.p), False),
        "all zero": (bytes(len(ct)), False),
        "all ones": (b"\xff" * len(ct), False),
    }
    if params.e2 % 8:
        cases["b0 plus 2^e2"] = (added(size, size, 2**params.e2), False)
    return {name: (sk, *case) for name, case in cases.items()}


def edge_cases(params):
    """name: (sk, ct, whether the ciphertext passes validation)."""
    _, sk, ct, _ = nist.record(params).results.values()
    cases = (_forged_compressed if params.name in COMPRESSED else _forged)(params, sk, ct)
    c1 = ct[-params.message_bytes :]
    for name, byte in (("the least scalar", b"\0"), ("the greatest scalar", b"\xff")):
        pk, extreme = oracle.keygen(params, sk[: params.message_bytes], byte * params.scalar_bytes)
        cases[name] = (extreme, oracle.encaps(params, pk, c1)[0], True)
    return cases


def bad_secret_keys(params):
    sk, other = (nist.record(params, count).results["sk"] for count in range(2))
    start = params.message_bytes + params.scalar_bytes
    return {
        "a bit of the scalar": oracle.flipped(sk, params.message_bytes + 1),
        "its lowest bit": oracle.flipped(sk, params.message_bytes),  # which a compressed set clears
        "another key's public part": sk[:start] + other[start:],
        "its last byte": oracle.flipped(sk, -1),  # of pk, or of a compressed key's x(K)
    }


def bad_public_keys(params):
    pk, _, ct, _ = nist.record(params).results.values()
    cases = {"all zero": bytes(len(pk)), "all ones": b"\xff" * len(pk)}
    if params.name in COMPRESSED:
        return cases | {"A altered": oracle.flipped(pk, 3 * params.scalar3_bytes)}
    size = params.fp_bytes
    p, q, r = (pk[at : at + 2 * size] for at in range(0, 6 * size, 2 * size))
    for at in range(0, len(pk), size):
        if (unreduced := int.from_bytes(pk[at : at + size], "little") + params.p) < 256**size:
            cases[f"p added at {at}"] = pk[:at] + unreduced.to_bytes(size, "little") + pk[at + size :]
    return cases | {
        "one bit": oracle.flipped(pk),
        "P twice": p + p + r,
        "P and Q swapped": q + p + r,
        "Q not above (0, 0)": p + r + q,
        "the wrong torsion": ct[: len(pk)],
    }
