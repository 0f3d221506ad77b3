"""The portable back end neither steers by a secret nor leaves one behind."""

import subprocess
from pathlib import Path

import pytest
from support.cases import slow

from litesike.schemes.sike import model
from litesike.schemes.sike.in_software import unit_files
from litesike.schemes.sike.params import ALL_SETS, COMPRESSED, SETS
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.toolchain import tools

PORTABLE = BACKENDS["portable"]
VALGRIND = tools.Tool("valgrind", ("valgrind",))
CASES = [*((name, None) for name in ALL_SETS), *(("SIKEp434", t) for t in PORTABLE.techniques)]


def cases(*quick):
    return [case if case in [(name, None) for name in quick] else slow(*case) for case in CASES]


def program(folder, params, technique, marked=False):
    """If `marked`, Valgrind is told of each value that a compressed set declares public."""
    headers = Path(tools.find(VALGRIND)).parents[1]
    includes = [headers / "include", headers / "root/usr/include"]
    files = unit_files(params, PORTABLE.arithmetic(params.p, technique))
    if marked and params.name in COMPRESSED:
        memcheck = next(filter(Path.exists, (path / "valgrind/memcheck.h" for path in includes)))
        marking = f'#include "{memcheck}"\n#define SIKE_PUBLISH VALGRIND_MAKE_MEM_DEFINED\n'
        files["sike_compressed_state.h"] = marking + files["sike_compressed_state.h"]
    objects = [path for path in unit.compiled(PORTABLE.processor, files) if path.name != "drawn.c.o"]
    source = Path(__file__).with_name("secrets.c")
    options = ["-O1", "-Wl,-z,now", *(f"-I{path}" for path in (objects[0].parent, *includes))]
    tools.run(tools.CC, *options, source, *objects, "-o", folder / "secrets")
    return folder / "secrets"


def under_valgrind(*command):
    return subprocess.run([tools.find(VALGRIND), "-q", "--error-exitcode=9", *command], capture_output=True)


@pytest.mark.parametrize("name, technique", cases("SIKEp434"))
def test_valgrind_finds_no_dependence_on_a_secret(tmp_path, name, technique):
    params = ALL_SETS[name]
    result = under_valgrind(program(tmp_path, params, technique, marked=True), "a")
    assert result.returncode == 0, result.stderr.decode()
    pk, _ = model.keygen(params, b"a" * params.message_bytes, b"a" * params.scalar_bytes)
    assert result.stdout.startswith(model.encaps(params, pk, b"a" * params.message_bytes)[1])


def test_valgrind_finds_a_planted_branch(tmp_path):
    result = under_valgrind(program(tmp_path, SETS["SIKEp434"], None), "a", "leak")
    assert result.returncode == 9
    assert b"Conditional jump" in result.stderr


@pytest.mark.parametrize("name, technique", cases("SIKEp434", "SIKEp434_compressed"))
def test_different_secrets_leave_the_same_dead_stack(tmp_path, name, technique):
    """Addresses change from run to run, so a word that may be one is not compared."""
    params = ALL_SETS[name]
    command = program(tmp_path, params, technique)
    first, second = (
        memoryview(subprocess.check_output([command, secret])[params.shared_secret_bytes :]).cast("Q")
        for secret in "ab"
    )
    assert any(first)
    differing = [at for at, words in enumerate(zip(first, second, strict=True)) if words[0] != words[1]]
    assert [at for at in differing if not (first[at] >> 40 and first[at] < 2**48 > second[at])] == []
