"""Imports run one way, only a scheme's own folders know it, and only the command line parses arguments."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest
from support.groups import GROUPS, group_of

from litesike.errors import LiteSikeError
from litesike.soc.fits import FITS
from litesike.toolchain.package import FIRMWARE, ROOT, source_files

FACES = "drivers/__init__.py sim/__init__.py kernels/curves.py"  # for users to import
# From the top down. A file may import its own layer, and those below. The longest name that starts it counts.
LAYERS = [
    "__main__.py bench/figures",
    "cli",
    FACES,
    "embed",
    "bench lab",
    "schemes",
    "api",
    "drivers",
    "sim boards software",
    "soc",
    "kernels",
    "gateware",
    "outputs.py",
    "toolchain",
    "__init__.py errors.py tables.py",
]
LEVEL = {name: level for level, line in enumerate(LAYERS) for name in line.split()}
SCHEME_FOLDERS = [name.lower() for name in FITS]


def files_in(*folders):
    return [path.relative_to(ROOT).as_posix() for path in source_files(*folders) if path.suffix == ".py"]


# The examples are users' programs, and the tests are no part of the package.
PACKAGE = [path.name for path in ROOT.glob("*.py")] + files_in(
    *(path.parent.name for path in ROOT.glob("*/__init__.py") if path.parent.name != "examples")
)


def level_of(file):
    return LEVEL[max((name for name in LEVEL if f"{file}/".startswith(f"{name}/")), key=len)]


def modules(file):
    """Each dotted name that it imports, anywhere in its text."""
    package = ".".join(["litesike", *file.split("/")[:-1]])
    for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def imported(file):
    """The package's files that those names are in."""
    for top, *parts in (name.split(".") for name in modules(file)):
        stems = ("/".join(parts[:length]) for length in range(len(parts), -1, -1))
        paths = (path for stem in stems for path in (f"{stem}.py", f"{stem}/__init__.py".lstrip("/")))
        if top == "litesike":
            yield next(path for path in paths if path in PACKAGE)


@pytest.fixture(scope="module")
def edges():
    return {(file, other) for file in PACKAGE for other in imported(file)}


def test_imports_run_one_way(edges):
    assert ("cli/bench.py", "bench/measure.py") in edges
    assert {(file, other) for file, other in edges if level_of(other) < level_of(file)} == set()


def test_nothing_imports_a_face(edges):
    assert {(file, other) for file, other in edges if other in FACES.split()} == set()


def test_only_the_docs_generator_and_a_face_name_a_scheme(edges):
    for name in SCHEME_FOLDERS:
        users = {file for file, other in edges if other.startswith(f"schemes/{name}/")}
        allowed = f"schemes/{name}/", "bench/figures/", *FACES.split()
        assert users and {file for file in users if not file.startswith(allowed)} == set()


def test_argparse_is_in_the_command_line_alone():
    parsing = {file for file in PACKAGE if any(name.split(".")[0] == "argparse" for name in modules(file))}
    assert parsing == {"cli/main.py"}


@pytest.mark.parametrize("example", ["correlation", "swaps", "exchange"])
def test_an_example_imports_only_documented_names(example):
    assert {*imported(f"examples/{example}.py")} <= {"lab/__init__.py", "drivers/__init__.py"}


def test_no_c_outside_a_schemes_folder_includes_its_headers():
    for folder in (FIRMWARE / name for name in SCHEME_FOLDERS):
        others = [path for path in FIRMWARE.rglob("*.[chS]") if folder not in path.parents]
        its = {path.name for path in folder.rglob("*.h")} - {path.name for path in others}
        assert its
        for path in others:
            assert not its & set(re.findall(r'#include "(?:\w+/)*(.*)"', path.read_text("utf-8"))), path


def test_the_api_costs_a_kernel_without_litex_or_the_drivers():
    program = """
import sys
from litesike.api import Fp, Prime
@Prime(2**127 - 1).kernel
def square(x: Fp) -> Fp:
    return x.square()
square.cost(fit="SIKEp434")
print(*(name for name in ("litex", "migen", "serial", "litesike.drivers") if name in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_the_drivers_face_gives_a_type_checker_all_that_it_gives_a_program():
    given = {}
    exec("from litesike.drivers import *", given)
    del given["__builtins__"]
    tree = ast.parse((ROOT / "drivers/__init__.py").read_bytes())
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    assert {"Target", "KeyEncapsulation", "Signature", "read_formulas", "Console"} <= declared <= given.keys()
    assert all(item.__name__ == name for name, item in given.items())
    with pytest.raises(ImportError):
        exec("from litesike.drivers import Absent")


def test_a_missing_source_folder_is_an_error():
    with pytest.raises(LiteSikeError, match="nowhere is missing"):
        source_files("firmware", "nowhere")


def test_the_scheduled_workflow_runs_every_group_of_slow_tests():
    workflow = (ROOT / ".github/workflows/slow.yml").read_text("utf-8")
    assert re.findall(r"^ {10}- (\S+)$", workflow, re.MULTILINE) == list(GROUPS)
    assert group_of("tests/proofs/test_queues.py::test") == "proofs" and not group_of("tests/new/test_a.py")


def test_a_group_may_have_the_name_of_a_folder(cli):
    outcome = cli("test --group soc --collect-only -q")
    assert outcome.status == 0 and "tests/soc/" in outcome.out and "tests/api/" not in outcome.out
