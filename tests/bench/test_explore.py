"""`explore`, and `bench` on a user's firmware."""

import csv
import json
import re
from itertools import permutations

import pytest
from support.pages import blocks, shell

from litesike.api import Fp, Prime
from litesike.soc.builds import select
from litesike.soc.fits import BY_NAME
from litesike.toolchain.package import ROOT

KEYS = ["shape", "luts", "dsps", "bram36", "engine_mhz", "microseconds"]
CHAIN = """from litesike.api import Fp, Prime
F = Prime(2**127 - 1)
@F.kernel
def f(x: Fp, y: Fp) -> Fp:
    return x * y * (x + y)
"""


def test_the_page_lists_and_draws_engines(tmp_path):
    listed = shell(blocks("sizing.md", "sh")[0], tmp_path).stdout
    assert len(re.findall("lanes=", listed)) > 10
    labels = (
        re.findall(r">([\w, ]+)</text>", path.read_text())
        for path in (tmp_path / "engines.svg", ROOT / "docs/engines.svg")
    )
    assert next(labels) == next(labels) != [], "draw docs/engines.svg again, with the page's command"


@pytest.mark.parametrize("board", ["arty-a7-100", "ulx3s-85"])
def test_no_row_beats_another_and_each_can_be_built(cli, board):
    rows = json.loads(cli(f"explore --board {board} --fit p503 --max-dsps 130 --json").out)
    assert len(rows) > 5 and all(list(row) == KEYS and row["dsps"] <= 130 for row in rows)
    assert not any(
        all(a[key] <= b[key] for key in ("luts", "dsps", "microseconds")) for a, b in permutations(rows, 2)
    )
    for row in rows[:: len(rows) // 3]:
        build = select(board, "p503", shape=row["shape"])
        assert (build.shape.dsps + 4, round(build.own_clock.mhz, 1)) == (row["dsps"], row["engine_mhz"])


def test_every_format_has_the_same_rows_and_kernels_take_their_cost(cli, tmp_path):
    (tmp_path / "chain.py").write_text(CHAIN)
    rows, plain, typeset = (
        cli(f"explore --kernels chain.py --{form}").out for form in ("json", "csv", "latex")
    )
    rows = json.loads(rows)
    assert list(csv.DictReader(plain.splitlines())) == [{key: str(row[key]) for key in KEYS} for row in rows]
    assert (
        typeset.count(r" \\") == len(rows) + 1 and typeset.isascii() and not re.search(r"(?<!\\)_", typeset)
    )

    @Prime(p := 2**127 - 1).kernel
    def f(x: Fp, y: Fp) -> Fp:
        return x * y * (x + y)

    assert [row["microseconds"] for row in rows] == [
        round(f.cost(fit=p, shape=row["shape"]).microseconds, 2) for row in rows
    ]
    assert "takes the primes of" in cli(f"explore --kernels {ROOT}/examples/ecdsa/p256.py --fit 7").err


def test_bench_accounts_for_every_cycle_that_a_program_times(tmp_path):
    ended = shell(blocks("sizing.md", "sh")[1].replace("--profile", "--profile --json"), tmp_path)
    (result,) = json.loads(ended.stdout)
    assert result["timed"] == [int(count) for count in re.findall(r"cycles = (\d+)", ended.stderr)]
    kernels, waits, functions = result["profile"].values()
    assert (
        sum(part["cycles"] for part in (*kernels.values(), *waits.values()))
        == result["total"]
        == sum(result["timed"])
    )
    assert (kernels["shift_and_add"]["runs"], kernels["has_x"]["runs"]) == (128, 2)
    assert kernels["add"]["products"] == 17 * kernels["add"]["runs"] and functions["unpack"] > 500


def test_bench_times_all_of_a_program_that_times_nothing(tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { for (volatile int i = 0; i < 10000; i++); }")
    out = shell("./run bench --firmware main.c --profile", tmp_path).stdout
    assert "all of main" in out and re.search(r"total +1?\d\d,\d{3} .*\n(?s:.*) main +\S+ +99\.\d%", out)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIKEp434", "SIKEp751", "SIKEp964-r1", "SQIsign-p324_3"])
def test_a_set_has_as_many_products_as_the_estimates_take(cli, name):
    fitted = f"--fit {name}" * (name == "SIKEp964-r1")
    (result,) = json.loads(
        cli(f"bench --set {name} {fitted} --profile --json" + " --no-protect" * ("SIKE" in name)).out
    )
    assert result["profile"]["products"] == pytest.approx(1000 * BY_NAME[name].products, rel=0.05)
