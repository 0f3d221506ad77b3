"""The three ways into someone else's design, by their pages' own commands, from an installed wheel."""

import re
from pathlib import Path

import pytest
from support import nist

from litesike.schemes.sike.params import ROUND3
from litesike.soc.builds import select

DOCS = Path(__file__).parents[2] / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def assert_known_answer(output):
    printed, record = dict(re.findall(r"^(\w+) = ([0-9A-F]+)$", output, re.M)), nist.record(ROUND3[0])
    for name in ("pk", "sk", "ct", "ss"):
        assert bytes.fromhex(printed[name]) == record.results[name]
    assert "\nPASS" in output


def assert_example(output):
    assert_known_answer(output)
    assert f"cube = {pow(2**64 + 3, 3, 2**127 - 1).to_bytes(16, 'little').hex().upper()}\n" in output


def test_the_wheel_and_the_named_litex_are_those_in_use(shell, site, checkouts):
    where = (f"python -c 'import {name}; print({name}.__file__)'" for name in ("litesike", "litex"))
    ours, litex = shell("\n".join(where)).splitlines()
    assert Path(ours).is_relative_to(site)
    assert not checkouts or any(map(Path(litex).is_relative_to, checkouts))
    (metadata,) = site.glob("litesike-*/METADATA")
    assert not re.findall(r"^Requires-Dist: [^;\n]*==[^;\n]*$", metadata.read_text("utf-8"), re.M)


@pytest.mark.slow
def test_in_a_litex_soc(shell):
    assert_example(shell(block("litex.md", "sh")))


@pytest.mark.slow
@pytest.mark.parametrize("options", ["vexriscv", "picorv32 axi-lite"])
def test_with_a_cache_or_another_bus(shell, options):
    assert_example(shell(f"{block('litex.md', 'sh').strip()} {options}"))


def test_the_stand_alone_core(shell, tmp_path):
    assert_known_answer(shell(block("core.md", "sh")))
    verilog = (tmp_path / "core/litesike_core.v").read_text()
    assert verilog.count("\nDSP48E1 #(") == select("arty-a7-35", "SIKEp434").shape.dsps


@pytest.mark.slow
@pytest.mark.parametrize("board", ["", "--board ulx3s-85"])  # the first replays its walks
def test_the_core_on_wishbone_at_any_ratio_of_clocks(shell, board):
    assert_known_answer(shell(f"litesike core {board} --fit SIKEp434 --folder core; make -C core lint test"))
    for mhz in (7, 700):
        assert_known_answer(shell(f"core/build/bench {mhz}"))


@pytest.mark.slow
def test_a_board_of_your_own(shell, tmp_path):
    (tmp_path / "cmod.py").write_text(block("own-board.md", "python"))
    shell(block("own-board.md", "sh"))
    assert "PACKAGE_PIN L17" in (tmp_path / "build/cmod-a7-35-SIKEp434/litesike.xdc").read_text()


def test_the_demo_and_an_arty_on_another_litex(shell, checkouts):
    if not checkouts:
        pytest.skip("needs --litex")
    build = "--board arty-a7-35 --fit SIKEp434"
    shell(f"litesike demo {build}; litesike build {build}")
    info = shell(f"printf 'info\\nbench\\n' | litesike sim {build}")
    assert "\nboard = arty-a7-35\n" in info.replace("\r", "")
    assert 10**5 < int(re.search(r"^encaps = (\d+)", info, re.M)[1]) < 2**32
