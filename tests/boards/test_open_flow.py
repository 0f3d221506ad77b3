"""`build` with the open tools for the 7 series, on a small design."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import small_board
from support.small_board import IMAGE, SMALL

from litesike.boards.layout.signoff import Signoff
from litesike.boards.timing import ENGINE, SYSTEM
from litesike.boards.xilinx import flow, vivado
from litesike.boards.xilinx.chip import FRAMES2BIT
from litesike.boards.xilinx.configuration import frames
from litesike.errors import LiteSikeError
from litesike.toolchain import cache, tools

FOLDER = Path("build", "here")
BITSTREAM = FOLDER / "litesike.bit"
BUILD = ("build", "--project", str(FOLDER), "--engine-clock", "139.13")


@pytest.fixture(scope="module")
def routed():
    with small_board.in_the_flow():
        return flow.route(SMALL)


@pytest.fixture
def small(routed, monkeypatch):
    """The command line builds the small design. Vivado is not there unless a test installs its stand-in."""
    monkeypatch.setattr("litesike.drivers.device.select", lambda board, fit: SMALL)
    with small_board.in_the_flow():
        yield


@pytest.fixture
def no_vivado(monkeypatch):
    monkeypatch.setattr(vivado, "find", lambda: None)


@pytest.fixture
def afresh(small, routed, monkeypatch):
    """The route is kept, and the steps after it run each time."""
    build = cache.build

    def uncached(kind, inputs, make, label=""):
        if kind != "bitstream":
            return build(kind, inputs, make, label)
        (folder := Path("fresh").absolute()).mkdir(exist_ok=True)
        make(folder)
        return folder

    monkeypatch.setattr(cache, "build", uncached)


def test_without_vivado_the_open_tools_build_and_an_earlier_result_is_kept(
    small, no_vivado, litesike, monkeypatch
):
    status, out, _ = litesike(*BUILD)
    assert status == 0 and "System clock: 100 MHz." in out and "Engine clock: 139.1 MHz." in out
    assert BITSTREAM.read_bytes() == (small_board.assembled() / BITSTREAM.name).read_bytes()
    monkeypatch.setattr(tools, "run", None)
    assert litesike(*BUILD) == (0, out, "")
    assert sorted(path.name for path in FOLDER.glob("litesike*")) == ["litesike.bit"]


def test_new_firmware_and_another_clock_need_no_route(afresh, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    FOLDER.mkdir(parents=True)
    run, ran = tools.run, []
    monkeypatch.setattr(
        tools, "run", lambda tool, *rest, **where: ran.append(tool) or run(tool, *rest, **where)
    )
    with small_board.in_the_flow(IMAGE[::-1]):
        flow.build(replace(SMALL, engine_mhz=50), None, FOLDER)
    held = json.loads(Path("fresh", flow.CONTENTS).read_text())
    assert held.pop("mmcm") == {"CLKOUT0_DIVIDE_F": "24.000000"} and ran == [FRAMES2BIT]
    assert (
        sum(row.count("1") for rows in held.values() for row in rows.values())
        == int.from_bytes(IMAGE).bit_count()
    )


@pytest.mark.slow
def test_an_empty_cache_gives_the_same_bitstream(small, monkeypatch, tmp_path):
    kept = small_board.assembled() / BITSTREAM.name
    (tmp_path / "home").mkdir()
    if (unpacked := cache.home() / "tools").exists():
        (tmp_path / "home/tools").symlink_to(unpacked)
    monkeypatch.setenv("LITESIKE_HOME", str(tmp_path / "home"))
    again = small_board.assembled() / BITSTREAM.name
    assert again != kept and again.read_bytes() == kept.read_bytes()


def test_a_bitstream_that_fails_its_check_is_not_written(afresh, litesike, monkeypatch):
    monkeypatch.setattr(frames, "bitstream", lambda *_: b"")
    status, _, err = litesike(*BUILD, "--toolchain", "open")
    assert status == 1 and "the bitstream failed its check" in err and not BITSTREAM.exists()


@pytest.fixture
def reaching(small, routed, monkeypatch):
    """Makes the sign-off find those clocks, on the one route. Gives the system clocks that are routed for."""
    asked = []

    def reach(system, engine, **findings):
        signoff = replace(routed.signoff, **findings)
        monkeypatch.setattr(Signoff, "highest_mhz", lambda _, clock: {SYSTEM: system, ENGINE: engine}[clock])
        monkeypatch.setattr(
            flow, "route", lambda target: asked.append(target.clock_mhz) or replace(routed, signoff=signoff)
        )
        return asked

    return reach


@pytest.mark.parametrize(
    ("system", "engine", "clocks", "engine_mhz"),
    [(100, 200, [100], 1200 / 8.625), (100, 139.12, [100], 1200 / 8.75), (99.9, 139, [100, 90], 900 / 6.5)]
    + [(79, 100, [100, 75], 100)],
)
def test_a_clock_that_misses_is_lowered(reaching, system, engine, clocks, engine_mhz):
    asked = reaching(system, engine)
    target, _ = flow.close_timing(SMALL)
    assert asked == clocks and target.clock_mhz == clocks[-1]
    assert target.engine_hz == flow._clocks(target).engine_hz == round(engine_mhz * 10**6)


@pytest.mark.parametrize(
    ("system", "engine", "findings", "cause"),
    [
        (9, 150, {}, "the system reaches only 9.0 MHz"),
        (100, 9, {}, "cannot give the engine 9 MHz"),
        (100, 150, {"hold_ns": -0.01}, "misses its hold time"),
        (100, 150, {"unsynchronised": ["a -> b"]}, "no synchroniser guards a -> b"),
    ],
)
def test_no_bitstream_that_misses_is_written(reaching, tmp_path, system, engine, findings, cause):
    reaching(system, engine, **findings)
    with pytest.raises(LiteSikeError, match=cause):
        flow.build(SMALL, None, tmp_path)
    assert not any(tmp_path.iterdir())


def test_each_toolchain_knows_its_own_bitstream(litesike, vivado, monkeypatch):
    """The design is the SoC's here, with a stand-in for each toolchain."""
    opened = []

    def build(target, firmware, folder, force):
        opened.append(target)
        return flow.Built(flow.Delivery(folder, force).write(b"open"), target)

    monkeypatch.setattr(flow, "build", build)
    bitstream = Path("build/arty-a7-35/litesike.bit")
    assert litesike("build", "--toolchain", "open")[0] == 0 and (len(opened), vivado()) == (1, 0)
    assert litesike("build")[0] == 0 and (len(opened), vivado()) == (1, 1)
    assert bitstream.read_bytes() != b"open" == Path(f"{bitstream}.old").read_bytes()

    # Vivado's bitstream, copied to a machine without it, is used and never replaced unasked.
    monkeypatch.setattr(
        shutil,
        "which",
        lambda name, which=shutil.which, **where: name != "vivado" and which(name, **where) or None,
    )
    status, out, _ = litesike("build")
    assert status == 0 and "Timing is met" in out and len(opened) == 1
    status, _, err = litesike("build", "--toolchain", "open")
    assert status == 1 and "--force" in err
    assert litesike("build", "--toolchain", "open", "--force")[0] == 0
    assert litesike("build")[0] == 0 and bitstream.read_bytes() == b"open"
    status, _, err = litesike("build", "--toolchain", "vivado", "--load")
    assert status == 1 and "nothing was loaded" in err and not bitstream.exists()


def test_a_toolchain_that_does_not_know_the_part_is_refused(litesike):
    status, _, err = litesike("build", "--toolchain", "open", board="nexys-video")
    assert status == 1 and "the xc7a200t needs Vivado" in err
    status, _, err = litesike("build", "--toolchain", "vivado", board="ulx3s-85")
    assert status == 2 and "--toolchain open alone" in err
