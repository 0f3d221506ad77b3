"""The generated header: on the SoC, and against the C compiler."""

from pathlib import Path
from runpy import run_path
from typing import NamedTuple

import pytest
from support.soc import PROGRAMS

from litesike.api import Fp, Fp2, LiteSikeError, Prime
from litesike.drivers import Target
from litesike.kernels.c.engine import engine_headers
from litesike.kernels.library import read_library
from litesike.soc.builds import select
from litesike.soc.firmware import Sources
from litesike.soc.image import TARGET, explained, includes
from litesike.software.processors import RV32IM
from litesike.toolchain import tools

FOLDER = PROGRAMS / "own" / "field"


def prime_in(path):
    return run_path(str(path))["F"]


@pytest.mark.parametrize(
    "where", [{"board": "arty-a7-35"}, {"backend": "portable"}], ids=["engine", "portable"]
)
def test_firmware_calls_kernels_in_every_way(where):
    with Target(firmware=FOLDER, **where).start() as program:
        reply = program.request("go")
    names = run_path(str(FOLDER / "field.py"))
    found = {
        name: int.from_bytes(bytes.fromhex(reply[name]), "little") for name in ("p", "power", "first", "last")
    }
    p = found["p"]
    assert found == {
        "p": names["F"].p,
        "power": pow(1000, 0x2D3 >> 1 & 0xFF, p),
        "first": pow(1000, -1, p),
        "last": pow(5, -1, p),
    }
    assert (reply.number("y"), reply.number("z")) == (0, 1)
    if "board" in where:
        assert reply.number("products") == 3 * names["invert"].cost("arty-a7-35").products


def build(folder, board, files, *options):
    for name, text in (engine_headers(select(board).shape) | files).items():
        (folder / name).write_text(text)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", *includes(Sources()), *options]
    tools.run(tools.RISCV_GCC, *TARGET, *flags, *(name for name in files if name.endswith(".c")), cwd=folder)


def compiles(folder, header, board, program=""):
    build(folder, board, {"curve.h": header, "main.c": f'#include "curve.h"\n{program}'}, "-fsyntax-only")


def test_whole_headers_link_once_each_and_two_primes_keep_their_own_tables(tmp_path):
    files = {}
    for p, users in ((7, "ab"), (11, "c")):
        F = Prime(p)
        F.table("inputs", [p] * p)
        files[f"p{p}.h"] = F.header()
        for user in users:
            files[f"{user}.c"] = f'#include "p{p}.h"\nconst void *{user}[] = {{inputs, field_all}};'
    build(tmp_path, "arty-a7-100", files, "-c")
    tools.run(RV32IM.utility("ld"), "-melf32lriscv", "-r", "a.o", "b.o", "c.o", "-o", "all.o", cwd=tmp_path)
    listing = tools.run(tools.RISCV_NM, "--portability", tmp_path / "all.o").splitlines()
    assert sorted(int(line.split()[3], 16) for line in listing if line.startswith("inputs_")) == [28, 44]


def test_the_manuals_c_compiles_for_its_own_engine_alone(tmp_path):
    page = (Path(__file__).parents[2] / "docs/kernels.md").read_text("utf-8")
    python, c = (page.split(f"```{language}\n")[1].split("```")[0] for language in ("python", "c"))
    (tmp_path / "curve.py").write_text(python.split("\n\n(y, on_curve)")[0])
    header = prime_in(tmp_path / "curve.py").header("arty-a7-35")
    compiles(tmp_path, header, "arty-a7-35", c)
    with pytest.raises(LiteSikeError, match="these kernels are for another engine"):
        compiles(tmp_path, header, "arty-a7-100")


def test_names_that_would_clash_in_c_are_refused():
    def holding(kind):
        def hold(x: kind) -> kind:
            return x

        return hold

    F = Prime(7)
    for kind in (Fp, tuple[Fp, Fp]):
        F.kernel(holding(kind))
    with pytest.raises(LiteSikeError, match="a name of its own, unlike hold"):
        F.header()

    F = Prime(7)
    F.kernel(holding(tuple[NamedTuple("Point", [("x", Fp)]), NamedTuple("POINT", [("y", Fp)])]))
    with pytest.raises(LiteSikeError, match="both called point"):
        F.header()


@pytest.mark.parametrize("name, values", [("a b", [1]), ("t", []), ("t", [2**32]), ("t", [-1]), ("t", [1.5])])
def test_a_bad_table_is_refused(name, values):
    with pytest.raises(LiteSikeError, match="table"):
        Prime(7).table(name, values)


@pytest.mark.parametrize(
    "name", ["int", "while", "size", "uint32_t", "fp", "bit", "field_open", "engine_load", "ON", "PRIMES"]
)
def test_a_table_whose_names_c_has_is_refused(name):
    F = Prime(7)
    F.table("primes", [1])
    F.table("primes", [2])
    with pytest.raises(LiteSikeError, match="table"):
        F.table(name, [1])


@pytest.mark.parametrize("name", ["fp2", "kernel_stay", "field_store"])
def test_a_table_that_meets_a_generated_name_is_refused(name):
    F = Prime(7)

    @F.kernel
    def stay(x: Fp2) -> Fp2:
        return x

    with pytest.raises(LiteSikeError, match=f"in C, the name {name} is taken"):
        F.table(name, [1])
        F.header()


def test_a_workspace_that_is_too_large_does_not_compile(tmp_path):
    header = prime_in(FOLDER / "field.py").header("arty-a7-35")
    program = (
        "typedef struct { fp x[FIELD_WORKSPACE_SIZE + %d]; } all;"
        "\nall *s(void) { return FIELD_WORKSPACE(all); }"
    )
    compiles(tmp_path, header, "arty-a7-35", program % 0)
    with (
        pytest.raises(LiteSikeError, match="main.c:3: the workspace has too many slots, by 12$"),
        explained(),
    ):
        compiles(tmp_path, header, "arty-a7-35", program % 12)


def test_a_file_may_import_its_neighbours_and_be_run_again(tmp_path, capsys):
    (tmp_path / "small_prime.py").write_text("from litesike.api import *\nF = Prime(7)")
    (tmp_path / "curve.py").write_text("""
from __future__ import annotations
from typing import NamedTuple
from small_prime import *
class State(NamedTuple):
    x: Fp
@F.kernel
def stay(x: Fp) -> Fp:
    return repeat(2, lambda state: state, State(x)).x
print("chatter")
""")
    first, second = (read_library(tmp_path / "curve.py") for _ in range(2))
    assert len(first.formulas) == 1 and select().kernels(first, "curve") == select().kernels(second, "curve")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "text, message",
    [
        ("from litesike.api import Prime\nF = Prime(7)", "has no Prime with kernels"),
        ("def (", "curve.py:1: SyntaxError"),
        ("x = 1\nx.y", "curve.py:2: .*no attribute"),
    ],
)
def test_a_file_that_gives_no_kernels_is_refused(tmp_path, text, message):
    (tmp_path / "curve.py").write_text(text)
    with pytest.raises(LiteSikeError, match=message):
        read_library(tmp_path / "curve.py")
