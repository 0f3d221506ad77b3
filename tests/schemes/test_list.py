"""soc/fits.py, the one list of schemes: it agrees with each of them, and a new one needs no other."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from litesike.schemes.registry import named, schemes
from litesike.schemes.sike import on_engine, tables
from litesike.schemes.sike.params import SETS
from litesike.soc.fits import BY_NAME, FITS
from litesike.toolchain.package import ROOT


@pytest.mark.parametrize("scheme", schemes(), ids=FITS)
def test_it_has_each_schemes_sets_and_primes(scheme):
    listed = {name: fit.p for fit in FITS[scheme.name] for name in (fit.name, *fit.also)}
    assert listed == {params.name: params.p for params in scheme.sets}
    assert all(named(params.name) == (scheme, params) for params in scheme.sets)


@pytest.mark.parametrize("params", SETS.values(), ids=SETS)
def test_it_has_the_bytes_of_sikes_tables_and_lists(params):
    fit, plenty = BY_NAME[params.name], 1 << 30
    assert fit.table_bytes == plenty - tables.table_bits([params], plenty)[1]
    # An exchange has three walks of 4-isogenies, and two of 3-isogenies.
    assert fit.list_bytes == on_engine._LIST_STEP_BYTES * (3 * (params.e2 // 2) + 2 * params.e3)


TOY = {
    "firmware/toy/main.c": """
#include "kernels.h"
#include "program.h"

static bool play(void) {
    uint32_t words[FIELD_WORDS] = {5};
    fp *x = FIELD_WORKSPACE(fp);
    field_open();
    field_write(0, x, words);
    kernel_cube(ON(0), x, x);
    field_read(0, words, x);
    print_count("cube", words[0]);
    return succeeded(engine_close());
}

int main(void) {
    static const command commands[] = {{"play", "", .run = play, "cube five"}, {0}};
    program_serve(commands);
}
""",
    "schemes/toy/__init__.py": "",
    "schemes/toy/command.py": """
"Play."
from .. import options

NAME, OPTIONS = "play", options.device()

def run(args):
    with options.target(args).connect(options.named("toy-127")[1]) as console:
        return console.request("play").number("cube")
""",
    "schemes/toy/scheme.py": """
from ...api import Fp, Prime
from ...soc.firmware import program
from ...soc.fits import FITS
from ...toolchain.package import c_files
from ..scheme import DEFAULTS, KnownAnswerFormat, Scheme, Timed
from . import command

F = Prime(2**127 - 1)

@F.kernel
def cube(x: Fp) -> Fp:
    return x.square() * x

class Player: ...

class Toy(Scheme):
    name, sets, legend = "Toy", FITS["Toy"], "play is one game"
    commands, exports = (command,), (Player,)
    known_answers = KnownAnswerFormat(("pk", "move"), lambda args, data, source: len(data))

    def firmware(self, params, host, choices=DEFAULTS):
        return program("Toy", c_files("toy", "main.c"), {"kernels": F.library}, host, sets=["Toy-127"])

    def measure(self, console, params, profiled):
        return Timed({"warm_up": 1, "play": console.request("play").number("cube")})

SCHEME = Toy()
""",
}
TRY_IT = """
import contextlib, io, json, sys
from litesike.cli.main import main
from litesike.drivers import Player
from litesike.soc.builds import select

assert select(fit="toy-127") == select(fit="2^127-1") and select(fit="toy-127").takes(2**127 - 1)
for line in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main(line.split())
    print(json.dumps([status, printed.getvalue()]))
"""


def test_a_new_scheme_needs_its_two_folders_and_a_line_there(tmp_path):
    """It then has its command, its host class, --fit, `kat` and `bench`."""
    package, unwanted = tmp_path / "litesike", shutil.ignore_patterns(".*", "tests", "docs", "build")
    shutil.copytree(ROOT, package, ignore=unwanted)
    for name, text in TOY.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(text)
    fits = package / "soc/fits.py"
    listed = fits.read_text("utf-8").replace("}\nUSUAL", '"Toy": (Fit("Toy-127", 2**127 - 1),)}\nUSUAL')
    fits.write_text(listed, "utf-8")
    (tmp_path / "its").write_text("count = 0\npk = 00\nmove = 00\n")
    (tmp_path / "another").write_text("count = 0\npk = 00\nct = 00\n")

    bench = "bench --set Toy-127 --backend portable --part kem"
    lines = "play --backend portable", "kat its", "kat another", bench, f"{bench} --json"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-c", TRY_IT, *lines]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and "has no seed" in result.stderr, result.stderr
    statuses, (*_, shown, objects) = zip(*map(json.loads, result.stdout.splitlines()), strict=True)
    assert statuses == (125, 28, 1, 0, 0), result.stderr
    assert all(text in shown for text in ("play is one game", "warm_up", "125"))
    assert [(found["set"], found["play"]) for found in json.loads(objects)] == [("Toy-127", 125)]
