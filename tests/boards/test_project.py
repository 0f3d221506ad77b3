"""The Vivado project, with its own TCL run under a stand-in for Vivado."""

import re
import shutil
import subprocess
from dataclasses import astuple, replace
from pathlib import Path

import pytest

from litesike.boards import design
from litesike.boards.xilinx import project
from litesike.boards.xilinx import vivado as vivado_tool
from litesike.cli.build import chosen
from litesike.cli.main import make_parser
from litesike.errors import LiteSikeError

FOLDER = Path("build/arty-a7-35")
BITSTREAM = FOLDER / project.BITSTREAM


def launch(folder, step):
    return subprocess.run([folder.absolute() / f"{step}.sh"], cwd="/", capture_output=True, text=True)


def test_without_vivado_the_project_is_written_and_the_next_step_named(litesike, monkeypatch):
    monkeypatch.setattr(vivado_tool, "find", lambda: None)
    status, out, _ = litesike("build", "--toolchain", "vivado")
    assert status == 0 and "build.sh" in out and "build.bat" in out
    assert (FOLDER / "litesike.v").is_file() and not BITSTREAM.exists()
    status, _, err = litesike("build", "--toolchain", "vivado", "--load")
    assert status == 1 and "nothing was loaded" in err


def test_the_project_is_self_contained(target, booted):
    files = project.files(target, booted(target))
    for name, text in files.items():
        assert text and text.isascii(), name
        assert not re.search(r"""["{ ](/home|/root|/tmp|/usr)/""", text), name
    images = re.findall(r'\$readmem[hb]\("(.*?)"', files["litesike.v"] + files["VexRiscv.v"])
    listed = re.search(r"set images \{(.*)\}", files["settings.tcl"])[1]
    assert sorted(images) == listed.split() and set(images) <= set(files)
    assert all(files[name].count("\n") == files[name].count("\r\n") for name in ("build.bat", "load.bat"))


@pytest.mark.parametrize("rings", [True, False])
def test_every_name_in_the_constraints_is_in_the_verilog(target, rings):
    files = design.design(replace(target, rings=rings)).files
    verilog, xdc = files["litesike.v"], files["litesike.xdc"]
    ports = set(re.findall(r"^ +(?:input|output) +(?:wire|reg) +(\w+)", verilog, flags=re.M))
    declared = {
        "ports": ports,
        "nets": set(re.findall(r'\(\* dont_touch = "true" \*\)\nwire +(\w+);', verilog)),
        "cells": set(re.findall(r"^\S+ (\w+) ?\($", verilog, flags=re.M)),
        "pins": {f"mmcm/{pin}" for pin in re.findall(r"\.(\w+) +\(", verilog.partition(") mmcm (")[2][:500])},
    }
    queries = re.findall(r"\[get_(\w+) \{(.*?)\}\]", xdc)
    assert len(queries) == xdc.count("get_") - xdc.count("get_clocks")
    for kind, names in queries:
        assert set(names.split()) <= declared[kind]
    assert set(re.findall(r"PACKAGE_PIN \w+ IOSTANDARD LVCMOS33\} \[get_ports \{(\w+)", xdc)) == ports
    assert ("ALLOW_COMBINATORIAL_LOOPS" in xdc) == ("LUT1" in verilog) == rings


def test_memories_have_the_shapes_of_amds_templates(target):
    """Block RAM reads into a register, on at most two ports; distributed RAM has one write port."""
    verilog = design.design(target).files["litesike.v"]
    memories = re.findall(r"^reg \[\d+:0\] (\w+)\[0:\d+\];", verilog, flags=re.M)
    assert memories
    for name in memories:
        ports = [
            block
            for block in re.findall(r"^always.*?^end", verilog, flags=re.M | re.S)
            if f"{name}[" in block
        ]
        writers = [block for block in ports if re.search(rf"\t{name}\[\w+\]\S* <=", block)]
        asynchronous = re.search(rf"^assign \w+ = {name}\[", verilog, flags=re.M)
        assert len(writers) <= 1 if asynchronous else len(ports) <= 2, name
        assert not re.search(rf"\b{name}_adr\d+ <=", verilog), f"{name} needs a bypass between its ports"


def test_a_passing_build_is_not_repeated_until_the_design_changes(litesike, vivado):
    assert litesike("build")[0] == 0 and BITSTREAM.is_file()
    assert litesike("build")[0] == 0 and vivado() == 1
    assert astuple(vivado_tool.results(FOLDER))[:6] == (11111, 9999, 77, 33.5, 0.125, 0.125)
    assert litesike("build", "--no-rings", "--project", str(FOLDER))[0] == 0 and vivado() == 2
    assert Path(f"{BITSTREAM}.old").is_file()


@pytest.mark.parametrize(
    ("finding", "value", "message"),
    [
        ("SYSTEM_NS", "101", "missed timing: the system's setup slack is -1.000 ns"),
        ("ENGINE_NS", "101", "the engine would need a clock under 10 MHz"),
        ("UNTIMED", "engine", "no path from system to engine is timed"),
        ("HOLD", "-0.01", "missed timing: hold slack is -0.010 ns"),
        ("OTHER_DSPS", "5", "unexpected DSP count"),
        ("OTHER_DSPS", "-1", "unexpected DSP count"),
        ("CRASH", "1", "even the free edition needs a licence file"),
    ],
)
def test_a_failed_build_names_its_cause_and_leaves_no_bitstream(
    litesike, vivado, monkeypatch, finding, value, message
):
    monkeypatch.setenv(f"STAND_IN_{finding}", value)
    status, _, err = litesike("build", *["--clock", "10"] * (finding == "SYSTEM_NS"))
    assert status == 1 and message in err and not BITSTREAM.exists()


def made():
    """The stand-in's bitstream: the system's period, the engine's, and the implementations that it took."""
    return tuple(map(float, BITSTREAM.read_text().split()[2:]))


@pytest.mark.parametrize(
    ("findings", "needed", "implementations"),
    [
        ({"ENGINE_NS": "12.3"}, 12.3, 1),
        ({"PULSE_NS": "13.1"}, 13.1, 1),
        ({"ENGINE_NS": "12.3", "RETIMING": "ignored"}, 12.3, 2),
        ({"ENGINE_NS": "12.3", "RETIMING": "refused"}, 12.3, 2),
        ({"ENGINE_NS": "12.3", "HOLD": "-0.01 0.1"}, 12.3, 2),
        ({"CROSSING_NS": "7.5"}, 7.5, 1),
        ({"CROSSING_NS": "7.5", "RETIMING": "refused"}, 7.5, 2),
        ({"ENGINE_NS": "12.3", "SYSTEM_NS": "10.5 9.9"}, 12.3, 2),
    ],
    ids=str,
)
def test_an_engine_that_misses_timing_gets_a_lower_clock(
    litesike, vivado, monkeypatch, findings, needed, implementations
):
    for name, value in findings.items():
        monkeypatch.setenv(f"STAND_IN_{name}", value)
    status, out, _ = litesike("build")
    system, engine, runs = made()
    assert (status, vivado(), system, runs) == (0, 1, 10, implementations)
    assert needed <= engine < (needed + 0.25) * 1.05 ** (implementations - 1)
    found = vivado_tool.results(FOLDER)
    assert min(found.setup_slack_ns, found.hold_slack_ns, found.pulse_width_slack_ns) >= 0
    assert found.engine_mhz == round(1000 / engine, 2) and f"engine at {found.engine_mhz:g} MHz" in out
    assert float((FOLDER / project.POWER).read_text().split()[3]) == pytest.approx(engine)


@pytest.mark.parametrize(
    "findings", [{"ENGINE_NS": "7", "SYSTEM_NS": "10.5"}, {"CROSSING_NS": "10.5"}], ids=str
)
def test_the_system_is_lowered_when_a_slower_engine_has_not_helped(litesike, vivado, monkeypatch, findings):
    for name, value in findings.items():
        monkeypatch.setenv(f"STAND_IN_{name}", value)
    assert (litesike("build")[0], vivado()) == (0, 2) and made()[0] == pytest.approx(1000 / 90)


def test_a_system_that_misses_timing_goes_on_at_a_lower_clock_that_later_commands_find(
    litesike, vivado, monkeypatch
):
    monkeypatch.setenv("STAND_IN_SYSTEM_NS", "10.5")
    status, out, _ = litesike("build")
    assert (
        (status, vivado()) == (0, 2) and "Going on at 90 MHz" in out and made()[0] == pytest.approx(1000 / 90)
    )
    status, out, _ = litesike("build")
    assert (status, vivado()) == (0, 2) and "system at 90 MHz" in out
    target, _, folder = chosen(make_parser().parse_args(["report", "--board", "arty-a7-35"]))
    assert (target.clock_mhz, folder) == (90, FOLDER)

    monkeypatch.delenv("STAND_IN_SYSTEM_NS")
    (FOLDER / "litesike.v").write_text("module older; endmodule")
    assert litesike("build", "--force")[0] == 0 and made()[0] == 10


def test_the_engines_clock_goes_into_the_build_whichever_port_is_to_test_it():
    words = ["build", "--engine-clock", "80", "--load", "--port", "auto"]
    target, _, folder = chosen(make_parser().parse_args(words))
    assert (target.engine_hz, folder) == (80_000_000, Path("build/arty-a7-100-engine-80mhz"))


def test_a_vivado_for_windows_under_wsl_is_not_run(litesike, vivado, stand_in):
    stand_in("vivado.bat", "")
    assert not vivado_tool.is_usable()
    status, _, err = litesike("build", "--toolchain", "vivado")
    assert (status, vivado()) == (1, 0) and "build.bat" in err and (FOLDER / "build.bat").is_file()


def test_a_tool_that_does_nothing_has_failed(litesike, stand_in, any_image):
    stand_in("vivado", "exit 0")
    status, _, err = litesike("build")
    assert status == 1 and "no bitstream" in err


@pytest.fixture
def moved(target, tmp_path, vivado):
    project.write(target, None, tmp_path / "here")
    return Path(shutil.move(tmp_path / "here", tmp_path / "another [1] machine"))


def test_a_moved_project_builds_and_loads(moved, monkeypatch):
    assert "run build.sh" in launch(moved, "load").stderr
    assert launch(moved, "build").returncode == 0
    assert "xc7a35t_0 got stand-in bitstream" in launch(moved, "load").stdout
    for device, message in (
        ("none", "no board"),
        ("xc7a100t_0", "is for an xc7a35t, but the board has: xc7a100t"),
    ):
        monkeypatch.setenv("STAND_IN_DEVICE", device)
        result = launch(moved, "load")
        assert result.returncode == 1 and message in result.stderr


def test_the_tcl_refuses_a_missing_image(moved):
    (moved / "litesike_main_ram0.init").unlink()
    result = launch(moved, "build")
    assert result.returncode == 1 and "missing memory image: litesike_main_ram0.init" in result.stderr


@pytest.mark.parametrize("name", ["serial_rx", "ring0_1", "ring1_0_sample"])
def test_the_tcl_refuses_an_unmatched_constraint(moved, name):
    verilog = moved / "litesike.v"
    verilog.write_text(re.sub(rf"\b{name}\b", "renamed", verilog.read_text()))
    result = launch(moved, "build")
    assert result.returncode == 1 and re.search(f"unmatched constraint: .* {name}", result.stderr)


def test_a_folder_of_other_files_is_left_alone(target, any_image, tmp_path):
    (tmp_path / "build.sh").write_text("mine")
    with pytest.raises(LiteSikeError, match="holds other files"):
        project.write(target, None, tmp_path)
    assert (tmp_path / "build.sh").read_text() == "mine"


@pytest.mark.parametrize("name", ["litesike.xdc", "build.tcl"])
def test_an_edited_project_and_its_bitstream_are_kept_until_force(litesike, vivado, name):
    assert litesike("build")[0] == 0
    ours = (FOLDER / name).read_text()
    (FOLDER / name).write_text("mine")
    status, _, err = litesike("build")
    assert (status, vivado()) == (1, 1) and f"{name} is not as LiteSIKE wrote it" in err
    assert (FOLDER / name).read_text() == "mine" and BITSTREAM.is_file()
    assert litesike("build", "--force")[0] == 0 and (FOLDER / name).read_text() == ours


def test_another_tools_project_is_not_taken_for_ours(target, any_image, tmp_path):
    for name in ("settings.tcl", "build.tcl"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(LiteSikeError, match="is not as LiteSIKE wrote it"):
        project.write(target, None, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_a_damaged_report_is_named(moved):
    launch(moved, "build")
    (moved / project.TIMING).write_text("WNS(ns)")
    with pytest.raises(LiteSikeError, match="timing.rpt is cut short"):
        vivado_tool.results(moved)
