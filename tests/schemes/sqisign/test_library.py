"""The library that `export` writes for SQIsign."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.cases import slow

from litesike.cli.main import main
from litesike.schemes.sqisign.params import SETS
from litesike.schemes.sqisign.signer.model import Signer
from litesike.toolchain import tools

SMALL, COINS = SETS[0], b"\7" * 48
CALLER = Path(__file__).with_name("caller.c")
STRICT = "-Wall", "-Wextra", "-Werror", "-pedantic", "-pthread"


def exported(folder, params=SMALL):
    assert main(["export", "--set", params.name, "--folder", str(folder)]) == 0
    return folder / f"libsqisign{params.short_name}.a"


def called(library, *options, keys=b"", compiler=tools.CC):
    tools.run(compiler, *STRICT, "-I.", CALLER, *options, library, "-o", "caller", cwd=library.parent)
    return subprocess.check_output(library.with_name("caller"), input=keys, timeout=300).decode().strip()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("sqisign"))


@pytest.mark.parametrize("params", [SMALL, *map(slow, SETS[1:])], ids=lambda params: params.short_name)
def test_it_signs_as_the_model_does(tmp_path, library, params):
    """Beside another set, and from two threads."""
    model = Signer(params)
    wanted = model.sign(model.keygen(COINS), lambda: [b"abc"], COINS)
    whole = ("-Wl,--whole-archive", library, "-Wl,--no-whole-archive", "-Wl,--defsym,randombytes=main")
    assert called(exported(tmp_path, params), *whole * (params != SMALL), compiler=tools.CXX) == wanted.hex()


def test_it_defines_only_its_own_names_and_needs_no_heap(library):
    defined, needed = (
        set(
            subprocess.check_output(
                ["nm", "--extern-only", "--just-symbols", which, library], text=True
            ).split()
        )
        for which in ("--defined-only", "--undefined-only")
    )
    assert {symbol for symbol in defined if not symbol.startswith("sqisignp324_3_")} == set()
    outside = {symbol for symbol in needed - defined if not symbol.startswith("_")}
    assert outside <= {"randombytes", "memcmp", "memcpy", "memmove", "memset", "strlen"}


def test_a_wrong_signature_never_leaves(tmp_path, library):
    shutil.copytree(library.parent, tmp_path, dirs_exist_ok=True)
    source, line = tmp_path / "src/sqisign_signer_signer.c", "memcpy(sig->a, ends[0].a, sizeof sig->a);"
    source.write_text(source.read_text("utf-8").replace(line, f"{line} found[1].a[0] ^= 64;"), "utf-8")
    assert "own == NULL" in called(tmp_path / library.name, source)


@pytest.mark.slow
def test_no_key_makes_it_leave_its_memory_or_hang(tmp_path):
    """Among them are forms of true ideals, of every length, which get past the first check."""
    library, size, first = exported(tmp_path), SMALL.element_bytes, SMALL.lengths["pk"]
    checks = "-fsanitize=address,undefined", "-fno-sanitize-recover=all"
    library.unlink()
    tools.run(tools.MAKE, f"CFLAGS=-std=c11 -O1 {' '.join(STRICT + checks)}", cwd=tmp_path)

    def ideals():
        for bits in range(0, 8 * size - 1, 7):
            for x, y in ((0, 1), (2 << bits // 2, 1), (2 << bits // 2, (2 << bits // 3) + 1)):
                whole = (x * x + y * y + SMALL.p) // 4
                odd = whole // (whole & -whole)
                yield from ((n, x // 2, y // 2) for n in (odd, 3, 2**bits + 1) if n < 256**size)

    keys = (
        bytes(first) + b"".join(x.to_bytes(size, "little") for x in ideal) + bytes(64) for ideal in ideals()
    )
    assert len(called(library, *checks, keys=b"".join(keys))) == 2 * SMALL.lengths["signature"]
