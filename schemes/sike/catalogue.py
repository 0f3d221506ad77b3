"""Generates what the console knows of every set, in this build or not: its lengths and a known answer."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ...kernels.c.text import GENERATED, braced, header
from .own_sets import first_answer
from .params import COMPRESSED, SETS, OwnSet, ParameterSet

DIGEST_BYTES = 16
_FILE = Path(__file__).with_name("known_answers.json")
KNOWN_ANSWERS: dict[str, str] = json.loads(_FILE.read_bytes())["digests"]

_KECCAK_TEST = b"\xa3" * 200  # NIST's example message, which is longer than the rate


def digest(data: bytes) -> bytes:
    """The form in which a known answer is held."""
    return hashlib.shake_256(data).digest(DIGEST_BYTES)


def _entry(params: ParameterSet) -> str:
    own = isinstance(params, OwnSet)
    answer = digest(first_answer(params)) if own else bytes.fromhex(KNOWN_ANSWERS[params.name])
    lengths = params.public_key_bytes, params.secret_key_bytes, params.ciphertext_bytes
    return braced([f'"{params.name}"', braced(lengths), braced(answer)])


def sources(held: Iterable[ParameterSet] = ()) -> dict[str, str]:
    """The generated files, by name. Any but the plain sets is listed only where it is `held`."""
    sets = SETS | {params.name: params for params in held}
    declarations = f"""\
#include <stdint.h>

enum {{ CATALOGUE_COUNT = {len(sets)}, CATALOGUE_COMPRESSED = {len(sets.keys() & COMPRESSED)} }};
enum {{ DIGEST_BYTES = {DIGEST_BYTES} }};
enum {{ KECCAK_TEST_BYTE = {_KECCAK_TEST[0]}, KECCAK_TEST_LENGTH = {len(_KECCAK_TEST)} }};

typedef struct {{
    char name[{max(map(len, sets)) + 1}];
    uint16_t lengths[3]; /* of pk, sk and ct */
    uint8_t digest[DIGEST_BYTES];
}} catalogue_entry;

extern const catalogue_entry catalogue[CATALOGUE_COUNT];
extern const uint8_t keccak_digest[DIGEST_BYTES], drbg_digest[DIGEST_BYTES];"""
    source = f"""{GENERATED}#include "catalogue.h"
const catalogue_entry catalogue[CATALOGUE_COUNT] = {braced(map(_entry, sets.values()))};
const uint8_t keccak_digest[DIGEST_BYTES] = {braced(digest(_KECCAK_TEST))};
const uint8_t drbg_digest[DIGEST_BYTES] = {braced(bytes.fromhex(KNOWN_ANSWERS["seed"]))};
"""
    return {"catalogue.h": header("catalogue.h", [declarations]), "catalogue.c": source}
