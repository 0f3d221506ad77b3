"""One set's firmware: the verifier, and the signer where there is room for it."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

from ...kernels.c.text import braced, defines, header, in_words
from ...kernels.library import Library, read_library
from ...soc.builds import Hardware
from ...soc.firmware import OWN, Firmware, Sources, program
from ...software.arithmetic import Arithmetic
from ...software.program import Software
from ...toolchain.package import FIRMWARE, c_files
from .. import export
from . import bases
from .library import library
from .params import ParameterSet
from .signer.constants import HEDGE, SEED_BYTES, constants

VERIFIER = c_files("", "sqisign/basis.c theta/chain.c sqisign/challenge.c sqisign/verify.c")
SIGNER = c_files(
    "sqisign/signer",
    "big.c classes.c curves.c endomorphisms.c lattice.c powers.c primes.c quaternions.c response.c scalars.c "
    "signer.c stream.c words.c",
)
_MAIN, _LINES, ROOTS_SINGLY, _ROOTS_TOGETHER = c_files(
    "sqisign", "main.c signer/lines.c signer/roots_singly.c signer/roots_together.c"
)
_KERNELS_STACK = 16 << 10  # in software
_SIGNER_RAM_KB = {324: 160, 500: 176, 664: 192}  # by the set's power of two


def stack_bytes(params: ParameterSet) -> int:
    """The signer's deepest frames hold about a hundred numbers, each with room for D²."""
    return 3072 + 110 * (2 * -(-constants(params).class_prime.bit_length() // 32) + 5) * 4 // 16 * 16


def _root_bits(params: ParameterSet) -> int:
    """Of the longest prime that the auxiliary ideal may need."""
    return params.response_bits + constants(params).cofactor.bit_length()


def sizes(params: ParameterSet, on_engine: bool) -> str:
    """signer_sizes.h"""
    found, words = constants(params), params.twos // 32 + 1
    twos = found.cofactor.bit_length() - 1
    values = {
        "prime_cofactor": params.cofactor,
        "prime_twos": params.twos,
        "lambda": params.challenge_bits,
        "response_bits": params.response_bits,
        "class_bits": found.class_prime.bit_length(),
        "class_offset": found.class_prime % 2**32,
        "box": found.box,
        "auxiliary_twos": twos,
        "auxiliary_offset": found.cofactor - 2**twos,
        "root_bits": _root_bits(params),
        "scalar_words": words,
    }
    parts = (x for point in bases.basis_on_zero(library(params).prime, params) for z in point for x in z)
    basis = braced(braced(int(x).to_bytes(params.element_bytes, "little")) for x in parts)
    tables = {
        "SMALL_PRIMES": braced([*(n for n in range(3, 256, 2) if all(n % k for k in range(3, n))), 0]),
        "ACTIONS": braced(braced(braced(in_words([x], words)) for x in matrix) for matrix in found.actions),
        "STARTING_CURVE": f"{{.basis = {basis}}}",
        "HEDGE": f'"{HEDGE.decode()}"',
    }
    return header(
        "signer_sizes.h",
        [
            *['#include "modular.h"'] * on_engine,
            *defines(values),
            *(f"#define {k} {v}" for k, v in tables.items()),
        ],
    )


@cache
def _roots() -> Library:
    return read_library(Path(__file__).parent / "signer/roots.py")


def signs(params: ParameterSet, host: Hardware | Software) -> bool:
    return not host.soc if isinstance(host, Software) else host.ram_bytes >= _SIGNER_RAM_KB[params.twos] << 10


def firmware(params: ParameterSet, host: Hardware | Software) -> Firmware:
    if signs(params, host):
        return with_signer(params, host, _MAIN, _LINES)
    kernels = {"kernels": library(params, False).prime.library}
    return program("SQIsign", [*VERIFIER, _MAIN], kernels, host, sets=[params.name])


def with_signer(params: ParameterSet, host: Hardware | Software, main: Path, *more: Path) -> Firmware:
    together = (
        isinstance(host, Hardware)
        and _root_bits(params) > host.shape.bits - host.shape.z
        and all(host.takes(field.p) for field in _roots().fields)
    )
    files = [*VERIFIER, main, *SIGNER, *more, _ROOTS_TOGETHER if together else ROOTS_SINGLY]
    kernels = {"kernels": library(params, True).prime.library} | ({"roots": _roots()} if together else {})
    made = program("SQIsign", files, kernels, host, sets=[params.name])

    def sources(table_bytes: int) -> Sources:
        generated = {f"{OWN}/signer_sizes.h": sizes(params, isinstance(host, Hardware))}
        return made.sources(table_bytes) + Sources(generated=generated, stack_bytes=stack_bytes(params))

    return replace(made, sources=sources)


def exported(params: ParameterSet, tables: bool) -> export.Exported:
    prefix, lengths, stack = (
        f"sqisign{params.short_name}",
        params.lengths,
        stack_bytes(params) + _KERNELS_STACK,
    )
    words = {"@STACK@": str(-(-stack // 1024) + 1), "SQIsign-pXXX": params.name}
    words |= {"sqisignpxxx": prefix, "SQISIGNPXXX": prefix.upper()}
    public: dict[str, object] = {
        "CRYPTO_ALGNAME": f'"{params.name}"',
        "CRYPTO_BYTES": lengths["signature"],
        "CRYPTO_COINBYTES": SEED_BYTES,
    }
    public |= {"CRYPTO_PUBLICKEYBYTES": lengths["pk"], "CRYPTO_SECRETKEYBYTES": lengths["sk"]}
    endings = (
        "",
        "_keypair",
        "_open",
        "_signature",
        "_verify",
        "_keypair_derand",
        "_signature_derand",
        "_known_answer",
    )

    def files(*names: str) -> dict[str, str]:
        return export.filled(Path(__file__).with_name("exported"), names, words, public)

    def sources(arithmetic: Arithmetic) -> dict[str, str]:
        own = Sources(
            fast=(*VERIFIER, *SIGNER, ROOTS_SINGLY), folders=(FIRMWARE / "sqisign",), stack_bytes=stack
        )
        more = files("sqisignpxxx.h", "drawn.c", "given.c") | {"signer_sizes.h": sizes(params, False)}
        return export.hosted(library(params).prime.library, arithmetic, prefix, own, more)

    functions = [f"crypto_sign{ending}" for ending in endings]
    return export.Exported(prefix, public, functions, files("sqisignpxxx.h", "README.md"), sources)
