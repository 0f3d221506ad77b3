"""The boards beside the Artys, and a user's own."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from litex.build.io import CRG
from migen import Module
from support.engine_rig import SMALL

from litesike.boards import loader
from litesike.boards.design import design
from litesike.boards.ecp5.primitives import mult18x18d
from litesike.boards.wiring import platform_of
from litesike.boards.xilinx import mmcm, project
from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu import Engine, Shape
from litesike.gateware.fp_alu.shape import TILE_18_17
from litesike.soc.boards import BOARDS
from litesike.soc.builds import select


def described(folder, arguments):
    path = folder / "board.py"
    path.write_text(f"from litesike.boards.own import litex_board\nBOARD = litex_board({arguments})\n")
    return str(path)


def pins(xdc):
    return {port: pin for pin, port in re.findall(r"PACKAGE_PIN (\w+) .*get_ports \{(\w+)\}", xdc)}


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_the_part_and_the_oscillator_are_those_of_litex_boards(board):
    platform = platform_of(board.wiring)
    assert platform.device.lower().replace("-", "") == board.part.lower().replace("-", "")
    platform.request("trigger")
    assert platform.constraint_manager.get_sig_constraints()
    assert platform.default_clk_period * board.wiring.oscillator_mhz == 1000


@pytest.mark.parametrize(
    ("board", "clock", "reset", "rx", "tx"),  # from Digilent's master constraint files
    [
        ("basys3", "W5", "U18", "B18", "A18"),
        pytest.param("nexys-a7-100", "E3", "C12", "C4", "D4", marks=pytest.mark.slow),
        pytest.param("nexys-video", "R4", "G4", "V18", "AA19", marks=pytest.mark.slow),
    ],
)
def test_a_lab_boards_pins(board, clock, reset, rx, tx):
    files = design(select(board, "SIKEp434")).files
    found = pins(files["litesike.xdc"])
    inputs = re.findall(r"set_false_path -from \[get_ports \{(\w+)", files["litesike.xdc"])
    assert {found[port] for port in inputs} == {reset, rx}
    assert (found["clk100"], found["serial_tx"]) == (clock, tx)
    assert ("(~user_btnc)" in files["litesike.v"]) == (board == "basys3")


def test_the_same_chip_gets_the_same_engine_and_clock():
    for board, arty in (("basys3", "arty-a7-35"), ("nexys-a7-100", "arty-a7-100")):
        assert (select(board).shape, select(board).engine_hz) == (select(arty).shape, select(arty).engine_hz)


def test_a_nexys_video_is_flashed_through_its_own_bridge(stand_in, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    stand_in("openFPGALoader", 'echo "$*" >>calls; echo idcode 0x13636093')
    monkeypatch.setattr(loader.install, "launchers", lambda: tmp_path / "stand-ins")
    loader.program(BOARDS["nexys-video"], tmp_path / "a.bit", flash=True)
    call = Path("calls").read_text().splitlines()[1]
    assert call.startswith("--board nexysVideo --write-flash") and "spiOverJtag_xc7a200tsbg484.bit.gz" in call


def test_a_users_board_with_a_12_mhz_oscillator(booted, tmp_path):
    file = described(tmp_path, '"sixteen-letters0", "digilent_cmod_a7", reset="cpu_reset"')
    target = replace(select(file, "2^255-19"), rings=False)  # the longest name that the boot block holds
    assert target.board.clocks_mhz == (100, 75, 60, 50, 25, 10)
    files = project.files(target, booted(target))
    given = dict(re.findall(r"\.(CLK\w+|DIVCLK_DIVIDE) *\(([\d.]+)\)", files["litesike.v"]))
    vco = 12 * float(given["CLKFBOUT_MULT_F"]) / int(given["DIVCLK_DIVIDE"])
    assert vco == mmcm.settings(target).vco_mhz == 100 * int(given["CLKOUT1_DIVIDE"])
    assert "create_clock -name clk12 -period 83.333" in files["litesike.xdc"]
    assert "set part {xc7a35tcpg236-1}" in files["settings.tcl"]
    with pytest.raises(LiteSikeError, match="board.py gives no loader="):
        loader.program(target.board, tmp_path / "a.bit", flash=False)


@pytest.mark.slow
def test_a_differential_clock_and_a_port_with_handshakes(tmp_path):
    file = described(tmp_path, '"kc705", "xilinx_kc705", oscillator=("clk200", 200)')
    files = design(select(file, "SIKEp434")).files
    assert "IBUFDS" in files["litesike.v"] and "create_clock -name clk200_p" in files["litesike.xdc"]


@pytest.mark.slow
def test_a_users_ecp5(tmp_path):
    file = described(tmp_path, '"ulx3s-45", "radiona_ulx3s", device="LFE5U-45F", reset="user_btn:1"')
    build = select(file, "SIKEp434")
    files = design(build).files
    assert files["litesike.v"].count("\nMULT18X18D #(") == build.shape.dsps <= 72 - 4
    assert 'FREQUENCY PORT "clk25" 25 MHZ' in files["litesike.lpf"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('"My Board", "digilent_arty"', "a board's name is up to 16"),
        ('"basys3", "digilent_basys3"', "one of LiteSIKE's own"),
        ('"a", "digilent_basys"', "no platform 'digilent_basys'; try .*digilent_basys3"),
        ('"a", "icebreaker"', "not a supported chip"),
        ('"a", "digilent_basys3", reset="cpu_reset"', "no 'cpu_reset' that is free; it has .*user_btnc"),
        ('"a", "digilent_basys3", serial="vga"', "lacks a tx or an rx"),
        ('"a", "digilent_basys3", trigger="pmodz:0"', "no pin 'pmodz:0'"),
        ('"a", "digilent_basys3", trigger="W5"', "W5 is given two jobs"),
        ('"a", "digilent_basys3", leds="user_led"', "are lists"),
        ('"a", "digilent_basys3", rest="user_btnc"', "takes no rest=; it takes toolchain"),
        ('"a", "xilinx_kc705", oscillator=("clk156", 156.5)', "exactly from 156.5 MHz"),
        ('"a" "b" c', "SyntaxError"),
    ],
)
def test_a_mistake_is_told_at_its_line(tmp_path, arguments, cause):
    with pytest.raises(LiteSikeError, match=f"board.py:2: .*{cause}"):
        select(described(tmp_path, arguments))


def test_a_file_without_a_board(litesike):
    Path("empty.py").touch()
    for file, cause in (("empty.py", "describes no board"), ("absent.py", "No such file")):
        status, _, err = litesike("build", board=file)
        assert status == 2 and cause in err


@pytest.mark.parametrize(
    ("board", "shape", "dsp", "cause"),
    [
        ("ulx3s-85", SMALL, True, "LFE5U-85F-6BG381C has no DSP48E1"),
        ("basys3", Shape(bits=102, z=90, limb=18, rows=1, tile=TILE_18_17), mult18x18d, "has no MULT18X18D"),
        ("ulx3s-85", SMALL, mult18x18d, "too wide for an ECP5"),
    ],
)
def test_one_familys_dsp_on_another_is_an_error(board, shape, dsp, cause):
    platform, top = platform_of(BOARDS[board].wiring), Module()
    with pytest.raises(LiteSikeError, match=cause):
        top.submodules += CRG(platform.request(platform.default_clk_name)), Engine(shape, dsp)
        platform.get_verilog(top)
