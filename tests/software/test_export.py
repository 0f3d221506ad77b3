"""`export`, used as someone else's project would."""

import ctypes
import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from litesike.cli.main import main
from litesike.errors import LiteSikeError
from litesike.schemes.sike import model
from litesike.schemes.sike.params import SETS
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.emulators.machine import Machine, program_files
from litesike.software.processors import ARMV7
from litesike.toolchain import cache, tools

P434 = SETS["SIKEp434"]
EXAMPLE = Path(__file__).parents[2] / "examples/library.c"
STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")


def exported(folder, *options):
    assert main(["export", "--folder", str(folder), *options]) == 0
    (library,) = folder.glob("*.a")
    return library


def example_says(folder, library, *options):
    tools.run(tools.CC, *STRICT, *options, f"-I{library.parent}", EXAMPLE, library, "-o", folder / "exchange")
    return subprocess.check_output(folder / "exchange", text=True)


def test_the_example_links_and_agrees(tmp_path):
    assert example_says(tmp_path, exported(tmp_path / "my sike")) == "SIKEp434: the secrets agree\n"


def test_two_sets_share_a_threaded_cxx_program(tmp_path):
    sets = [SETS["SIKEp434"], SETS["SIKEp503-r1"]]
    libraries = [exported(tmp_path / params.name, "--set", params.name) for params in sets]
    includes = [f"-I{library.parent}" for library in libraries]
    source = Path(__file__).with_name("two_sets.cpp")
    tools.run(tools.CXX, *STRICT, "-pthread", *includes, source, *libraries, "-o", tmp_path / "two")
    found = subprocess.check_output(tmp_path / "two", text=True).split()
    for fill, (params, line) in enumerate(zip(2 * sets, found, strict=True), 1):
        drawn = bytes([fill]) * params.message_bytes
        pk, _ = model.keygen(params, drawn, bytes([fill]) * params.scalar3_bytes)
        assert line == model.encaps(params, pk, drawn)[1].hex()


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("portable"))


def calling(folder, library, header, body, *options, compiler=tools.CC):
    """A program with `header` as its randombytes.h, which fills with 7s. It prints a shared secret."""
    (folder / "randombytes.h").write_text(header)
    (folder / "main.c").write_text(f"""
        #include <stdint.h>
        #include <stdio.h>
        #include <string.h>
        {body}
        static unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
        static unsigned char ct[CRYPTO_CIPHERTEXTBYTES], ss[CRYPTO_BYTES];
        int main(void) {{
            if (crypto_kem_keypair(pk, sk) || crypto_kem_enc(ct, ss, pk)) return 1;
            for (unsigned i = 0; i < sizeof ss; i++) printf("%02x", ss[i]);
        }}""")
    includes = (f"-I{library.parent}", *options)
    tools.run(compiler, *STRICT, *includes, "main.c", library, "-o", "main", cwd=folder)
    return folder / "main"


@pytest.fixture(scope="module")
def secret():
    """Of an exchange whose random bytes are all 7."""
    pk, _ = model.keygen(P434, b"\7" * 16, b"\7" * P434.scalar3_bytes)
    return model.encaps(P434, pk, b"\7" * 16)[1].hex()


@pytest.mark.parametrize(
    "result, length, compiler",
    [
        ("int", "size_t", tools.CC),
        ("void", "size_t", tools.CC),
        ("void", "unsigned long long", tools.CXX),
    ],
)
def test_the_header_calls_randombytes_as_the_project_declares_it(
    tmp_path, portable, secret, result, length, compiler
):
    prototype = f"{result} randombytes(uint8_t *x, {length} n)"
    end = "return 0;" * (result == "int")  # without it, memset's result is left in the register
    body = f'#include "api.h"\n#include "randombytes.h"\n{prototype} {{ memset(x, 7, n); {end} }}'
    header = f"#pragma once\n{prototype};"
    program = calling(tmp_path, portable, header, body, "-I.", compiler=compiler)
    assert subprocess.check_output(program, text=True) == secret


@pytest.mark.parametrize("options", [["-I."], []])
def test_a_randombytes_that_would_be_misread_does_not_build(tmp_path, portable, options):
    header, body = (
        "#pragma once\nsize_t randombytes(uint8_t *, size_t);",
        '#include "api.h"\n#include "randombytes.h"',
    )
    with pytest.raises(LiteSikeError, match="_Generic|See README"):
        calling(tmp_path, portable, header, body, *options)


def test_any_other_source_of_randomness_needs_no_randombytes(tmp_path, portable, secret):
    body = '#define LITESIKE_RANDOM(x, n) (memset(x, 7, n) == NULL)\n#include "api.h"'
    assert subprocess.check_output(calling(tmp_path, portable, "", body), text=True) == secret


def test_the_archive_makes_a_shared_library_that_takes_its_random_bytes(tmp_path, portable, secret):
    (tmp_path / "unused.c").write_text("int randombytes(void) { return 1; }")
    whole = ("-Wl,--whole-archive", portable, "-Wl,--no-whole-archive")
    tools.run(tools.CC, "-shared", "-fPIC", *whole, "unused.c", "-o", "sike.so", cwd=tmp_path)
    library = ctypes.CDLL(tmp_path / "sike.so")
    pk, sk, ct, ss = (ctypes.create_string_buffer(size) for size in (330, 374, 346, 16))
    assert library.sikep434_crypto_kem_keypair_derand(pk, sk, b"\7" * 44) == 0
    assert library.sikep434_crypto_kem_enc_derand(ct, ss, pk, b"\7" * 16) == 0
    assert ss.raw.hex() == secret
    assert library.sikep434_crypto_kem_check_sk(sk) == 0
    assert library.sikep434_crypto_kem_check_sk(sk.raw[:16] + b"\6" + sk.raw[17:]) == -1
    assert library.sikep434_crypto_kem_enc_derand(ct, ss, bytes(330), b"\7" * 16) == -1
    assert (ct.raw, ss.raw) == (bytes(346), hashlib.shake_256(b"\7" * 16 + bytes(346)).digest(16))


@pytest.mark.parametrize("length", ["size_t", "unsigned long long"])
def test_the_cortex_m4_archive_suits_either_length_unseen(tmp_path, length):
    """As in pqm4, where randombytes lies in a file that never meets our header."""
    m4, library = BACKENDS["cortex-m4"].processor, exported(tmp_path, "--backend", "cortex-m4")
    source = f"""
        #include <stddef.h>
        #include "system.h"
        int sikep434_crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
        static unsigned char pk[330], sk[374];
        static unsigned long long total;
        int randombytes(unsigned char *x, {length} n) {{ total = 100 * total + n; return x != sk; }}
        int main(void) {{ return sikep434_crypto_kem_keypair(pk, sk) == -1 && total == 1628 ? 0 : 1; }}
    """
    machine = Machine.of(m4)
    objects = unit.compiled(m4, {"main.c": source, **program_files("system.h")})
    assert subprocess.run(machine.command(machine.link([*objects, library]))).returncode == 0


@pytest.mark.parametrize("name", ["armv7-neon", "aarch64", "aarch64-mixed"])
def test_a_hosted_archive_goes_whole_into_a_shared_library(tmp_path, name):
    processor, library = BACKENDS[name].processor, exported(tmp_path, "--backend", name)
    whole = ("-Wl,-z,text,--whole-archive", library, "-Wl,--no-whole-archive")
    tools.run(processor.compiler, "-shared", "-nostdlib", *whole, "-o", tmp_path / "sike.so")
    listing = tools.run(processor.utility("readelf"), "--segments", "--notes", tmp_path / "sike.so")
    assert "TLS" not in listing
    assert ("feature: BTI" in listing) == name.startswith("aarch64")


def test_make_follows_its_flags_and_cleans(portable):
    with cache.scratch() as folder:
        shutil.copytree(portable.parent, folder, dirs_exist_ok=True)

        def compiles(*settings):
            return " -c " in tools.run(tools.MAKE, "src/sponge.c.o", *settings, cwd=folder)

        assert [compiles(), compiles(), compiles("CFLAGS=-O0"), compiles("CFLAGS=-O0")] == [1, 0, 1, 0]
        assert "-Werror" not in (folder / "Makefile").read_text()
        tools.run(tools.MAKE, "clean", cwd=folder)
        assert not [*folder.glob("*.a"), *folder.rglob("*.o")]


def test_the_portable_sources_build_for_a_32_bit_machine(secret):
    with cache.scratch() as folder:
        library = exported(folder / "sike", "--no-table")
        settings = (f"CC={ARMV7.compiler.command}", f"AR={ARMV7.archiver.command}", "CFLAGS=-O1")
        tools.find(ARMV7.compiler)
        tools.run(tools.MAKE, *settings, cwd=library.parent)
        body = (
            '#include "api.h"\nint randombytes(uint8_t *x, unsigned long long n) { return !memset(x, 7, n); }'
        )
        program = calling(folder, library, "", body, "-static", compiler=ARMV7.compiler)
        assert subprocess.check_output(Machine.of(ARMV7).command(program), text=True) == secret


def test_the_sources_build_alone_and_run_under_the_sanitizers():
    checks = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    with cache.scratch() as folder:
        library = exported(folder, "--no-table")
        library.unlink()
        tools.run(tools.MAKE, f"CFLAGS=-std=c11 -O0 {' '.join((*STRICT, *checks))}", cwd=folder)
        assert "agree" in example_says(folder, library, *checks)


@pytest.mark.parametrize("name", BACKENDS)
def test_a_library_defines_only_its_own_names_and_needs_next_to_nothing(tmp_path, name):
    library, nm = exported(tmp_path, "--backend", name), BACKENDS[name].processor.utility("nm")
    defined, needed = (
        set(tools.run(nm, "--extern-only", "--just-symbols", which, library).split())
        for which in ("--defined-only", "--undefined-only")
    )
    assert "sikep434_crypto_kem_dec" in defined
    assert {symbol for symbol in defined if not symbol.startswith("sikep434_")} == set()
    outside = {symbol for symbol in needed - defined if not symbol.startswith("_")}
    assert outside <= {"randombytes", "memcpy", "memmove", "memset"}
    sections = tools.run(BACKENDS[name].processor.utility("size"), "-A", library)
    assert not re.search(r"^\.[st]?(bss|data)(?!\.rel\.ro)\S* +[1-9]", sections, re.M), "it has hidden state"


def test_an_edited_export_is_not_overwritten(tmp_path, capsys):
    exported(tmp_path)
    exported(tmp_path)
    (tmp_path / "src/sike_kem.c").write_text("mine")
    assert main(["export", "--folder", str(tmp_path)]) == 1
    assert "kem.c is not as LiteSIKE wrote it" in capsys.readouterr().err
    assert (tmp_path / "src/sike_kem.c").read_text() == "mine"


@pytest.mark.parametrize(
    "option, value, cause",
    [("--backend", "engine", "portable"), ("--technique", "fft", "c-comba-64"), ("--set", "p1", "SIKEp434")],
)
def test_a_bad_choice_names_the_good_ones_and_writes_nothing(tmp_path, capsys, option, value, cause):
    assert main(["export", "--folder", str(tmp_path / "out"), option, value]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
