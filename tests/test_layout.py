"""Imports run one way, and only a few places know a scheme."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from litesike import reexports
from litesike.schemes import SCHEMES
from litesike.toolchain.package import FIRMWARE, ROOT, source_files

# From the top down. A folder may import those on its own line, and those below.
ORDER = [
    "examples",
    "cli",
    "embed",
    "bench",
    "schemes",
    "api",
    "drivers",
    "sim boards software",
    "soc",
    "kernels",
    "gateware",
]
LEVEL = {folder: level for level, line in enumerate(ORDER) for folder in line.split()}
KNOW_SCHEMES = {"schemes", "software", "bench", "embed", "cli", "examples"}
SOURCES = [path.relative_to(ROOT) for path in source_files(*LEVEL, "firmware") if path.suffix == ".py"]


def imported(path):
    """The top-level names in the package that a file imports, anywhere in its text."""
    package = ".".join(["litesike", *path.parts[:-1]])
    for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = (
                resolve_name("." * node.level + (node.module or ""), package)
                if hasattr(node, "level")
                else ""
            )
            names = (f"{base}.{alias.name}".strip(".").split(".") for alias in node.names)
            yield from (parts[1] for parts in names if parts[0] == "litesike" and parts[1:])


def edges():
    return {
        (path.as_posix(), name)
        for path in SOURCES
        for name in imported(path)
        if path.as_posix() not in reexports.FILES
    }


def test_imports_run_one_way():
    upward = {
        (file, name)
        for file, name in edges()
        if name in LEVEL and LEVEL[name] < LEVEL.get(file.split("/")[0], len(ORDER))
    }
    assert {
        (file, name) for file, name in upward if (file.split("/")[0], name) != ("software", "schemes")
    } == set()


def test_the_shared_files_at_the_root_import_no_folder():
    for path in set(ROOT.glob("*.py")) - {ROOT / "__main__.py", ROOT / "reexports.py"}:
        assert not LEVEL.keys() & set(imported(path.relative_to(ROOT))), path


def test_only_the_listed_places_reach_a_scheme():
    assert {file.split("/")[0] for file, name in edges() if name == "schemes"} <= KNOW_SCHEMES
    assert {file for file, name in edges() if name == "reexports"} == set(reexports.CALLERS)
    for file in reexports.FILES:
        assert all(
            isinstance(node, ast.ImportFrom | ast.Expr) for node in ast.parse((ROOT / file).read_bytes()).body
        )


def test_no_c_outside_a_schemes_folder_includes_its_headers():
    folders = {scheme.firmware for scheme in SCHEMES}
    shared = [path for path in FIRMWARE.rglob("*.[chS]") if not folders & set(path.parents)]
    theirs = {path.name for folder in folders for path in folder.rglob("*.h")} - {
        path.name for path in shared
    }
    for path in shared:
        assert not theirs & set(re.findall(r'#include "(?:\w+/)*(.*)"', path.read_text(encoding="utf-8"))), (
            path
        )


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


def test_a_missing_source_folder_is_an_error():
    from litesike.errors import LiteSikeError

    with pytest.raises(LiteSikeError, match="nowhere is missing"):
        source_files("firmware", "nowhere")
