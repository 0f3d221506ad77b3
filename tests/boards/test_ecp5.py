"""The ULX3S's flow: on a small piece by default, and with --slow on the whole SoC."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from migen import Cat, ClockDomainsRenamer, Memory, Module, Signal
from support.ecp5_gates import Ecp5Gates
from support.gates import talk
from support.lane import LaneUnderTest, products

from litesike.boards.delivery import BITSTREAM
from litesike.boards.design import TOP, Design, design
from litesike.boards.ecp5 import configuration, flow, nextpnr
from litesike.boards.ecp5.primitives import RingOscillators, mult18x18d
from litesike.boards.ecp5.top import ClockAndReset, lpf
from litesike.boards.placeholder import placeholder
from litesike.boards.rings import lut_names, stage_names
from litesike.boards.wiring import platform_of
from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu import Shape
from litesike.gateware.fp_alu.shape import TILE_18_17
from litesike.schemes.sike.params import ROUND3
from litesike.soc.builds import select
from litesike.soc.names import stable_names
from litesike.toolchain import cache

BOARD = "ulx3s-85"
FITTED = select(BOARD, "SIKEp434")
# Its slots are just wider than six limbs, so the top limb is as short as it can be.
NARROW = Shape(bits=102, z=90, limb=18, rows=1, tables=True, tile=TILE_18_17)
SMALLER = replace(FITTED.board, part="LFE5U-25F-6BG381C")  # the same board and pins, and quicker to place
OSCILLATOR_HZ = SMALLER.wiring.oscillator_mhz * 10**6
PIECE = replace(FITTED, board=SMALLER, ram_bytes=4096)
IMAGE = random.Random(1).randbytes(3000)


@stable_names
def piece():
    """One lane, the rings and a main memory, on the board's clocks. A shift register stands for the rest."""
    platform, top = platform_of(SMALLER.wiring), Module()
    top.submodules.crg = ClockAndReset(platform, PIECE)
    top.submodules.lane = lane = ClockDomainsRenamer("engine")(LaneUnderTest(NARROW, mult18x18d))
    top.submodules.rings = rings = RingOscillators()
    memory = Memory(32, PIECE.ram_bytes // 4, init=[], name="main_ram0")
    port, serial = memory.get_port(), platform.request("serial")
    address, word = Signal(10, name_override="address"), Signal(32, name_override="word")
    stirred = Signal(NARROW.width, reset_less=True)
    top.specials += memory, port
    top.sync.engine += (
        lane.stimulus.eq(Cat(serial.rx, lane.stimulus) ^ lane.stimulus),
        stirred.eq(lane.response ^ stirred >> 1),
    )
    top.sync += address.eq(address + 1)
    top.comb += port.adr.eq(address), word.eq(port.dat_r), serial.tx.eq(stirred[0])
    top.comb += rings.enable.eq(platform.request("user_btn", 2))
    for number, value in enumerate((rings.bit, rings.valid, word == 1)):
        top.comb += platform.request("user_led", number).eq(value)
    output = platform.get_verilog(top, name=TOP)
    verilog = re.sub(r"^//.*\n", "", output.main_source, flags=re.M)
    return Design(
        {f"{TOP}.v": verilog, f"{TOP}.lpf": lpf(platform.resolve_signals(output.ns)[0], SMALLER.wiring)},
        {},
        {},
    )


@pytest.fixture(scope="module")
def piece_design():
    return piece()


@pytest.fixture
def image(piece_design, monkeypatch, tmp_path):
    """Has the flow build the piece, with the contents of this file for firmware."""
    (tmp_path / "image").write_bytes(IMAGE)
    monkeypatch.setattr(flow, "design", lambda target: piece_design)
    monkeypatch.setattr("litesike.boards.design.design", lambda target: piece_design)
    monkeypatch.setattr(flow, "build_image", lambda *_: tmp_path / "image")
    monkeypatch.setattr("litesike.drivers.device.select", lambda board, fit: PIECE)
    return tmp_path / "image"


def cells_of(routed):
    (top,) = json.loads((routed.folder / nextpnr.DESIGN).read_bytes())["modules"].values()
    return top["cells"]


def configured(routed, bitstream):
    """The synthesised netlist, with the block RAMs' contents and the PLL's dividers from `bitstream`."""
    with cache.scratch() as folder:
        (folder / "in.bit").write_bytes(bitstream.read_bytes())
        nextpnr.run("ecpunpack", "in.bit", "out.config", cwd=folder)
        text = (folder / "out.config").read_text()
    contents = dict(re.findall(r"^\.bram_init (\d+)\n([0-9a-f \n]+\n)", text, flags=re.M))
    blocks = {
        name: [int(word, 16) for word in contents[str(int(cell["attributes"]["WID"], 2))].split()]
        for name, cell in cells_of(routed).items()
        if cell["type"] == "DP16KD"
    }
    dividers = {name: int(bits, 2) + 1 for name, bits in re.findall(r"word: (CLK\w+_DIV) ([01]+)", text)}
    assert "CLKOS_DIV" in dividers
    return Ecp5Gates(routed.netlist, blocks, dividers)


def clock(gates, name):
    """The net of a clock, and its rate in MHz."""
    (net,) = gates.pins[name]
    return net, OSCILLATOR_HZ * gates.vco / gates.periods[net] / 1e6


def check_rings(routed):
    """Each is still a closed chain of placed LUTs, with a wire to its sampler."""
    cells = cells_of(routed)
    for names in stage_names():
        luts = [cells[f"{name}_lut"] for name in names]
        for before, lut in zip([luts[-1], *luts], luts, strict=False):
            assert lut["connections"]["A"] == before["connections"]["F"] != []
            assert "SLICE" in lut["attributes"]["NEXTPNR_BEL"]
        sampler = cells[f"{names[0]}_sample"]["connections"]
        assert luts[0]["connections"]["F"] in (sampler.get("DI"), sampler.get("M"))


def test_the_bitstream_holds_the_firmware_and_the_confirmed_clocks(image, cli):
    outcome = cli(f"build --board {BOARD} --engine-clock 51")
    assert outcome.status == 0 and "Engine clock: 50 MHz." in outcome.out
    routed = flow.route(PIECE)
    (bitstream,) = Path("build").glob("*/litesike.bit")
    gates = configured(routed, bitstream)
    (system, mhz), (_, engine_mhz) = clock(gates, flow.SYSTEM), clock(gates, flow.ENGINE)
    assert (mhz, engine_mhz) == (50, 50) and routed.hold_violations() == 0
    read = {}
    for _ in range(1200):
        address = gates.get("address")
        gates.edge(system)
        read[address] = gates.get("word").to_bytes(4, "little")
    assert b"".join(read[address] for address in range(1024)) == IMAGE.ljust(4096, b"\0")


def test_the_esp32s_gpio0_is_high_on_every_revision(image):
    routed = flow.route(PIECE)
    pad = cells_of(routed)["pulled_up0$tr_io"]
    assert (pad["attributes"]["LOC"], pad["parameters"]["DIR"]) == ("L2", "INPUT")
    assert "PULLMODE UP" in (routed.folder / nextpnr.CONFIGURATION).read_text()
    files = design(FITTED).files
    assert 'COMP "wifi_gpio0" SITE "F1"' in files[f"{TOP}.lpf"] and 'SITE "L2"' in files[f"{TOP}.lpf"]
    assert "assign wifi_gpio0 = 1'd1;" in files[f"{TOP}.v"]


def test_the_report_has_the_routers_figures(image, cli):
    report = json.loads(cli(f"report --board {BOARD} --json").out)
    achieved = sorted(clock["achieved"] for clock in flow.route(PIECE).report["fmax"].values())
    after_jitter = [0.9875 * mhz for mhz in achieved]
    assert [report["engine_fmax_mhz"], report["fmax_mhz"]] == pytest.approx(after_jitter, abs=0.1)
    assert 1000 / report["engine_paths"][0]["ns"] == pytest.approx(achieved[0], rel=0.01)
    assert 0.6 < report["estimate"]["engine_fmax_mhz"] / achieved[0] < 1.4
    assert report["routed"] and report["dsp"] == NARROW.dsps and not report["unsynchronised"]
    assert "Routed highest" in cli(f"report --board {BOARD}").out


def test_the_netlist_multiplies(image):
    gates = Ecp5Gates(flow.route(PIECE).netlist)
    cycles, expected = products(NARROW)
    for cycle, stimulus in enumerate(cycles):
        gates.set("stimulus", stimulus)
        assert cycle not in expected or gates.get("response") == expected[cycle], cycle
        gates.edge(*gates.pins[flow.ENGINE])


def test_the_rings_are_routed_and_run_only_when_enabled(image):
    routed = flow.route(PIECE)
    check_rings(routed)
    gates = Ecp5Gates(routed.netlist)

    def levels(net):
        seen = set()
        for _ in range(2000):
            gates.jitter()
            gates.edge(*gates.pins[flow.SYSTEM])
            seen.add(gates.get(net))
        return seen

    levels("ring0_0")
    assert levels("ring0_0") == {1}
    gates.set("user_btn2", 1)
    assert levels("ring0_0") == levels("user_led0") == {0, 1}


def test_new_firmware_needs_no_router_and_keeps_the_old_bitstream(image, monkeypatch, tmp_path):
    flow.route(PIECE)
    monkeypatch.setattr(nextpnr, "run", None)
    monkeypatch.setattr(nextpnr, "pack", str.encode)
    first = flow.build(PIECE, None, tmp_path).bitstream.read_bytes()
    assert flow.build(PIECE, None, tmp_path).bitstream.read_bytes() == first
    image.write_bytes(IMAGE[::-1])
    assert flow.build(PIECE, None, tmp_path).bitstream.read_bytes() != first
    assert (tmp_path / "litesike.bit.old").read_bytes() == first


def test_an_image_that_is_not_whole_in_the_design_is_refused(image):
    text = (flow.route(PIECE).folder / nextpnr.CONFIGURATION).read_text()
    old = placeholder(4096)
    with pytest.raises(LiteSikeError, match="hold 31,744 of main memory's 32,768 bits"):
        configuration.with_image(text, bytes([old[0] ^ 1]) + old[1:], IMAGE)


@pytest.mark.parametrize(
    ("system", "engine", "said"),
    [
        (70, 62.4, ["System clock: 50 MHz.", "Engine clock: 57.69 MHz, lowered from 62.5."]),
        (39, 70, ["System clock: 30 MHz, lowered from 50.", "Engine clock: 62.5 MHz."]),
    ],
)
def test_a_clock_that_is_not_confirmed_is_lowered(image, monkeypatch, tmp_path, capsys, system, engine, said):
    monkeypatch.setattr(
        nextpnr.Routed, "highest_mhz", lambda _, name: system if name == flow.SYSTEM else engine
    )
    monkeypatch.setattr(nextpnr, "pack", str.encode)
    built = flow.build(replace(PIECE, engine_mhz=62.5), None, tmp_path)
    printed = capsys.readouterr().out
    assert all(line in printed for line in said)
    divider = int(re.search(r"word: CLKOS_DIV (\d+)", built.bitstream.read_text())[1], 2) + 1
    assert built.target.clock_mhz <= system and built.target.engine_mhz == 750 / divider <= engine


@pytest.mark.parametrize(
    ("method", "value", "cause"), [("highest_mhz", 20, "only 20.0 MHz"), ("hold_violations", 1, "hold time")]
)
def test_no_bitstream_misses_timing(image, monkeypatch, tmp_path, method, value, cause):
    monkeypatch.setattr(nextpnr.Routed, method, lambda *_: value)
    with pytest.raises(LiteSikeError, match=cause):
        flow.build(PIECE, None, tmp_path)
    assert not (tmp_path / BITSTREAM).exists()


def test_a_loop_that_is_not_a_ring_is_refused(image, monkeypatch):
    rings = {name for name in lut_names() if "ring3" not in name}
    monkeypatch.setattr("litesike.boards.layout.ecp5.lut_names", lambda: rings)
    monkeypatch.setattr(nextpnr, "shared_sources", list)  # so that the cache has no such route
    with pytest.raises(LiteSikeError, match="combinational loop"):
        flow.route(PIECE)


def test_every_build_fits_its_share_of_the_part():
    for fit in (None, *(params.name for params in ROUND3)):
        build = select(BOARD, fit)
        assert build.shape.tile == TILE_18_17
        assert build.shape.dsps < build.board.budget.dsps
    assert all(select(BOARD).takes(params.p) for params in ROUND3)


@pytest.mark.slow
def test_the_routed_soc_gives_a_known_answer_at_its_pins(booted, tmp_path):
    built = flow.build(FITTED, booted(FITTED), tmp_path)
    assert (
        built.target.clock_mhz == FITTED.clock_mhz and abs(built.target.engine_hz - FITTED.engine_hz) < 1000
    )
    routed = flow.route(FITTED)
    check_rings(routed)
    gates = configured(routed, built.bitstream)
    clocks = *gates.pins[flow.SYSTEM], *gates.pins[flow.ENGINE]
    heard = talk(gates, *clocks, OSCILLATOR_HZ, ["selftest", "keygen"], r"error.*\n|pk = [0-9A-F]{8}")
    assert "SIKEp434 = pass" in heard and "error" not in heard
