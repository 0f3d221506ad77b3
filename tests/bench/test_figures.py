"""The recorded figures against the simulator and the docs; the profile and the tables on made-up counters."""

import copy
from xml.etree import ElementTree

import pytest

from litesike.bench import figures, measure, profile
from litesike.bench.figures import hardware, masks, software
from litesike.bench.figures.__main__ import SECTIONS, main, pages
from litesike.drivers import Target
from litesike.drivers.program import Reply
from litesike.gateware.fp_alu import Shape
from litesike.kernels.store import Store
from litesike.schemes.scheme import Counters
from litesike.schemes.sike import operations
from litesike.schemes.sike.library import library
from litesike.schemes.sike.params import SETS
from litesike.toolchain.package import ROOT

P434 = SETS["SIKEp434"]


@pytest.fixture
def found():
    shape = Shape(434, 216, limb=24, rows=2, lanes=2)
    kernels = Store(library([P434]), shape).routines[P434.p]
    tags = {kernel.name: tag for tag, kernel in enumerate(kernels, 1)}
    counters = {
        "encaps_unvalidated": "600",
        "encaps_unvalidated_transfers": "10",
        f"encaps_unvalidated_tag{tags['double']}": "500 60",
        "decaps_unvalidated": "400",
        "decaps_unvalidated_transfers": "20",
        f"decaps_unvalidated_tag{tags['triple']}": "200 30",
        f"decaps_unvalidated_tag{tags['evaluate3']}": "100 10",
    }
    return profile.interpret(Counters(Reply(counters), operations.IN_TOTAL, operations.PHASES), kernels)


def test_the_profile_accounts_for_every_cycle(found):
    assert found["phases"]["multiplication"] == {"encaps": 500, "decaps": 200, "cycles": 700}
    assert found["phases"]["evaluation"]["cycles"] == 100
    assert found["waits"]["cpu"] == {"encaps": 90, "decaps": 80, "cycles": 170}
    assert (found["lane_limit"], found["multipliers_busy"]) == (100 * 13 / 2, 0.65)


@pytest.mark.slow
@pytest.mark.parametrize(("board", "fit"), hardware.MEASURED)
def test_the_simulator_counts_the_recorded_cycles(board, fit):
    """The firmware also checks each result against the set's first known answer.

    By default, tests/schemes/sike/test_soc.py holds one set to its record.
    """
    target = Target(board, fit, protect=False)
    found = {result["set"]: hardware.summary(result) for result in measure.results(target, None, True)}
    recorded = figures.load()["cycles"][target.device.hardware.name]
    assert found == recorded, "if this is meant, run `python -m litesike.bench.figures cycles`"


def test_the_generator_measures_what_it_is_asked_for(monkeypatch):
    stored = []
    monkeypatch.setitem(SECTIONS, "csidh", lambda board: {"measured": board})
    monkeypatch.setattr(figures, "store", lambda section, found: stored.append((section, found["measured"])))
    monkeypatch.setattr("litesike.bench.figures.__main__.pages", lambda root: {})
    main(["csidh", "--board", "arty-a7-35"])
    assert stored == [("csidh", "arty-a7-35")]
    main(["csidh"])
    assert {board for _, board in stored[1:]} == {board for board, _ in hardware.MEASURED}
    for words in (["cycle"], ["csidh", "--board", "arty"], ["csidh", "--board"], ["--help"]):
        with pytest.raises(SystemExit, match="usage: .*\nThe sections are cycles"):
            main(words)


def test_masks_add_no_more_than_the_changelog_says():
    for name, fit in masks.MEASURED:
        most = 0.18 if fit else 0.15
        assert all(0 < share <= most for share in masks.added(figures.load(), name, fit).values()), name


@pytest.mark.slow
def test_the_default_firmware_takes_the_recorded_cycles(build):
    (result,) = measure.results(Target(), P434)
    assert result["protect"] and figures.load()["masks"][build.name][P434.name].items() <= result.items()


def test_the_docs_show_the_recorded_figures():
    stale = [page.name for page, text in pages(ROOT).items() if page.read_text(encoding="utf-8") != text]
    assert not stale, "run `python -m litesike.bench.figures`"
    assert figures.methods().keys() == SECTIONS.keys() and all(figures.methods().values())


def test_a_page_is_filled_and_can_be_filled_again(found):
    result = {**dict.fromkeys(operations.COUNTS, 1000), "total_ms": 5.0, "profile": found}
    made_up = copy.deepcopy(figures.load())
    made_up["cycles"]["arty-a7-35-SIKEp434"][P434.name] = hardware.summary(result)
    made_up["area"]["arty-a7-35-SIKEp434"] |= {"lut": 10_400, "dsp": 80}
    tables = hardware.tables(made_up)
    page = figures.filled("before\n<!-- headline -->\nstale\n<!-- /headline -->\nafter\n", tables)
    assert page == figures.filled(page, tables)
    assert "**routed** | 5.0 |" in page and "stale" not in page
    assert page.endswith("<!-- /headline -->\nafter\n")
    for cell in ("| 80 (0.40) |", "| 10,400 (52) |", "| 12,999 (143) |", "| 70% | 0% | 10% |"):
        assert cell in tables["dsps"] + tables["luts"] + tables["profile"]
    assert "| 50% | 89% |" in tables["builds"]
    assert "5.0" in list(ElementTree.fromstring(hardware.plot(made_up)).itertext())


def test_the_software_tables_name_each_core():
    sizes = {"stack": 15_900, "static": 208, "code": 20_000, "tables": 30_000}
    result = {"technique": "best", "unit": "instructions", "total": 10**8, **sizes}
    kem = software.summary(result | {"estimates": {"A core": {"total": 150_000_000}}})
    costs = {t: dict.fromkeys(software.PRIMES, [500, 500]) for t in software.BACKENDS["aarch64"].techniques}
    tables = software.tables({"software": {"cortex-m4": {P434.name: kem}}, "techniques": {"aarch64": costs}})
    for cells in (
        "| SIKEp434 | best |  | 100.0 | 150.0 (A core) | 139 (Cortex-M4) | 16.1 | 20.0 | 30.0 |",
        "| published `fp_mul` | 461 | 552 | 927 | 1,233 |  |",
        "**500 / 500**",
        "| `aarch64` | stock llvm-mca |",
    ):
        assert cells in "".join(tables.values())
