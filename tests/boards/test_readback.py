"""The check of a finished 7-series bitstream: what it passes and refuses, and the decoded design at work."""

import json
import random
import re
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import islice
from operator import xor
from types import SimpleNamespace

import pytest
from migen import run_simulation
from support import small_board
from support.gates import talk
from support.lane import LaneUnderTest
from support.series7_gates import Series7Gates, eighths

from litesike.boards.design import TOP
from litesike.boards.rings import LENGTHS
from litesike.boards.xilinx import flow, readback
from litesike.boards.xilinx.chip import chip
from litesike.boards.xilinx.configuration import frames as writer
from litesike.boards.xilinx.readback import clocks, comparison, design, frames
from litesike.boards.xilinx.readback.circuit import OUTPUT, STAGE, Mismatch
from litesike.boards.xilinx.readback.database import Database
from litesike.boards.xilinx.synthesis import synthesised
from litesike.soc.builds import select

OSCILLATOR_MHZ = 100


@pytest.fixture(scope="module")
def small():
    """The small design, as the flow finishes it."""
    source, folder = small_board.synthesised(), small_board.assembled()
    return SimpleNamespace(
        netlist=source.netlist,
        xdc=source.xdc.read_text(),
        contents=json.loads((folder / flow.CONTENTS).read_text()),
        fasm=(folder / flow.FASM).read_text(),
        bitstream=(folder / flow.BITSTREAM).read_bytes(),
    )


@pytest.fixture(scope="module")
def part():
    return chip(small_board.SMALL.board.part)


@pytest.fixture(scope="module")
def database(part):
    return Database(part.xray, part.part)


@pytest.fixture(scope="module")
def decoded(small, database):
    return readback.decode(small.bitstream, database)


def levels(gates, clock, pins, count):
    """Each pin's level after each edge, as a string."""
    seen = []
    for _ in range(count):
        gates.edge(clock)
        seen.append([str(gates.get(pin)) for pin in pins])
    return ["".join(column) for column in zip(*seen, strict=True)]


def test_the_decoded_design_has_its_clocks_and_its_rings(small, decoded):
    gates = Series7Gates(decoded, small.xdc, ["clk100"])
    with small_board.in_the_flow():
        met, _ = flow.close_timing(small_board.SMALL)
    system, engine = (OSCILLATOR_MHZ * gates.vco / gates.periods[net] for net in (gates.system, gates.engine))
    assert gates.pins["clk100"] == [gates.oscillator] and (system, engine) == pytest.approx(
        (met.clock_mhz, met.engine_mhz)
    )
    assert sum(cell.kind == STAGE for cell in decoded.cells) == sum(LENGTHS)


def test_the_decoded_lane_does_what_its_source_does(small, decoded):
    gates = Series7Gates(decoded, small.xdc, ["serial_rx", "serial_tx"])
    lane, draw, seen, wanted = LaneUnderTest(small_board.SHAPE, False), random.Random(1), [], []

    def both():
        stimulus = stirred = 0
        for _ in range(400):
            gates.set("serial_rx", level := draw.getrandbits(1))
            gates.edge(gates.engine)
            seen.append(gates.get("serial_tx"))
            stirred = (yield lane.response) ^ stirred >> 1
            wanted.append(stirred & 1)
            stimulus ^= (stimulus << 1 | level) % 2 ** len(lane.stimulus)
            yield lane.stimulus.eq(stimulus)
            yield

    run_simulation(lane, both())
    assert seen == wanted and sum(seen) > 50


def parities():
    """What the small design's memories and its product fold to, in each cycle."""
    noise, late = small_board.FIRST_NOISE, 0
    memories = {shape: {} for shape in small_board.BLOCK_RAMS + small_board.LUT_RAMS}
    while True:
        read = {shape: words.get((noise >> 3) % shape[1], 0) for shape, words in memories.items()}
        in_luts = reduce(xor, (read[shape] for shape in small_board.LUT_RAMS))
        yield (in_luts ^ late).bit_count() & 1, ((noise & 0xFFFF) * (noise >> 16 & 0xFFFF)).bit_count() & 1
        late = reduce(xor, (read[shape] for shape in small_board.BLOCK_RAMS))
        for (width, depth), words in memories.items() if noise >> 40 else ():
            words[noise % depth] = (noise >> 4) % 2**width
        noise = (noise << 1 | (noise >> 40 ^ noise >> 37) & 1) % 2**41


def test_the_decoded_memories_and_multiplier_work_and_hold_the_firmware(small, decoded):
    pins = ["user_led1", "user_led2", "trigger"]
    gates = Series7Gates(decoded, small.xdc, ["cpu_reset", *pins])
    gates.set("cpu_reset", 1)
    memories, products, image = levels(gates, gates.system, pins, 8 * len(small_board.IMAGE) + 200)
    wanted_memories, wanted_products = zip(*islice(parities(), 10, 2000), strict=True)
    assert "".join(map(str, wanted_memories)) in memories and "".join(map(str, wanted_products)) in products
    assert "".join(f"{byte:08b}"[::-1] for byte in small_board.IMAGE) in image


@dataclass
class Bug:
    """`old` in the FASM becomes `new`, `count` times or else everywhere. Or the design asks for what the
    bitstream lacks: its cells of a `kind` get `parameters`."""

    told: str
    old: str = r"\A"
    new: object = ""
    count: int = 0
    kind: str = ""
    parameters: dict = field(default_factory=dict)


def flipped(match):
    return f"{match['before']}{1 - int(match['bit'])}"


def besides(feature):
    return rf"\g<0>\n\1.{feature}"


A_BLOCK_RAM = r"(BRAM_\w+)\.RAMB18_Y\d\.IN_USE"
# A group's bugs are found at one stage, each in a cell of another kind, so one run can tell of them all.
SETTINGS = {
    "filter in another register": Bug(
        "FILTREG1_RESERVED is 8..,", r"(MMCME2_ADV)\.TABLE", r"\1.FILTREG1_RESERVED"
    ),
    "fractional divider": Bug(
        "CLKOUT0 HIGH_TIME is", r"(?P<before>CLKOUT0_CLKOUT1_HIGH_TIME.*)(?P<bit>.)$", flipped
    ),
    "FDSE starts at 0": Bug("initial value is 0, not 1", r"(.*\.[A-D]5?FF)MUX\.\w+", besides("ZINI")),
    "LUT RAM's INIT dropped": Bug(
        "LUT RAM .* the contents differ", kind="RAM64M", parameters={"INIT_C": "1"}
    ),
    "a bit of firmware": Bug(
        "block RAM .* the contents differ", r"(?P<before>\.INIT_00\[.*)(?P<bit>.)$", flipped, 1
    ),
    "DSP's second register": Bug("AREG is 2, not", r".*ZAREG_2_ACASCREG_1.*"),
    "weaker pin": Bug("drive is 8, not 12", r"DRIVE\.I12_I16", "DRIVE.I12_I8"),
}
INPUTS = {
    "DSP's constants not tied": Bug(
        "DSP .* input OPMODE6 depends on", r".*_(INMODE\d|ALUMODE[23]|OPMODE6)\.DSP_GND.*"
    ),
    "write clock not inverted": Bug(
        "LUT RAM .* input C depends", kind="RAM32M", parameters={"IS_WCLK_INVERTED": "1"}
    ),
    "block RAM's clock inverted": Bug("block RAM .* input CLKARDCLK depends on not", r".*ZINV_CLKARDCLK"),
    "MMCM held in reset": Bug("input RST depends on 1, not on 0", r".*MMCME2_ADV\.ZINV_RST"),
}
STRANGE_BITS = {
    "RAMB36's width": Bug("BRAM36_READ_WIDTH_B_1", A_BLOCK_RAM, besides("RAMB36.BRAM36_READ_WIDTH_B_1"), 1),
    "cascade": Bug("RAM_EXTENSION_A_LOWER", A_BLOCK_RAM, besides("RAMB36.RAM_EXTENSION_A_LOWER"), 1),
    "shift register": Bug(r"DLUT\.SRL", r"(.*\.DLUT)\.RAM", besides("SRL"), 1),
}
ONE_ROW = r"^(?P<before>(\S+\.[A-D])LUT\.INIT.*'b)(?P<bit>.)(?=.*\n(.*\n){0,40}\2FFMUX\.O6)"
LUT = {"one row of a LUT": Bug("has no equal", ONE_ROW, flipped, 1)}
OTHERS = {
    "block RAM's width": Bug("READ_WIDTH_B is 4, not 9", "READ_WIDTH_B_9", "READ_WIDTH_B_4"),
    "half a simple dual port": Bug("36 bits wide, but its READ_WIDTH_B is 1", ".*READ_WIDTH_B_18"),
    "output's first value": Bug("do not start at zero", r"(?P<before>\.ZINIT_A\[.*)(?P<bit>.)$", flipped, 1),
    "output register's clock": Bug(
        "input REGCLKARDRCLK depends on",
        r"(.*RAMB18_Y\d)\.IN_USE",
        besides("DOA_REG"),
        0,
        "RAMB18E1",
        {"DOA_REG": "1"},
    ),
    "carry lost": Bug("has no equal", r".*PRECYINIT\.CIN", count=1),
    "wire left out": Bug("has no equal", r"^INT_\w+\.\w+\.LOGIC_OUTS\w+", count=1),
    "two drivers": Bug("is driven by", r"(HCLK_R_\w+\.HCLK_LEAF\w+)\.\w+", besides("HCLK_CK_BUFHCLK7"), 1),
    "leaf's buffer off": Bug("ENABLE_BUFFER.* is not set", r".*ENABLE_BUFFER.*"),
    "row's buffer off": Bug("BUFHCE.* is not always enabled", r".*BUFHCE.*ZINV_CE"),
}
GROUPS = {"settings": SETTINGS, "inputs": INPUTS, "strange bits": STRANGE_BITS, "LUT": LUT}
ALONE = SETTINGS | INPUTS | STRANGE_BITS | OTHERS


@pytest.fixture(scope="module")
def assembled(part):
    return partial(writer.bitstream, database=writer.Database(part))


@pytest.mark.parametrize(
    "bugs",
    [
        *(pytest.param(list(group.values()), id=name) for name, group in GROUPS.items()),
        *(pytest.param([bug], id=name, marks=pytest.mark.slow) for name, bug in ALONE.items()),
    ],
)
def test_a_planted_bug_is_found_and_named(small, database, assembled, bugs):
    fasm, contents = small.fasm, dict(small.contents)
    cells = json.loads(small.netlist.read_bytes())["modules"][TOP]["cells"]
    for bug in bugs:
        fasm, planted = re.subn(bug.old, bug.new, fasm, count=bug.count, flags=re.M)
        assert planted, bug.old
        for name in (name for name, cell in cells.items() if cell["type"] == bug.kind):
            contents[name] = contents.get(name, {}) | bug.parameters
    with pytest.raises(Mismatch) as failure:
        comparison.compare(
            design.read(small.netlist, small.xdc, contents), readback.decode(assembled(fasm), database)
        )
    assert [bug.told for bug in bugs if not re.search(bug.told, str(failure.value))] == [], failure.value


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('"type": "RAMB18E1"', '"type": "RAMB36E1"', "is a RAMB36E1, which has no model"),
        ('"type": "RAM32M"', '"type": "SRL16E"', "is a SRL16E, which has no model"),
        ('"SRVAL_A": "0', '"SRVAL_A": "1', "with this SRVAL_A, which has no model"),
        ('"USE_MULT": "MULTIPLY"', '"USE_MULT": "NONE"', "with this USE_MULT, which has no model"),
    ],
)
def test_a_design_in_a_mode_without_a_model_is_refused(small, tmp_path, old, new, told):
    (changed := tmp_path / "netlist.json").write_text(small.netlist.read_text().replace(old, new))
    with pytest.raises(Mismatch, match=told):
        design.read(changed, small.xdc, {})


def test_other_pins_are_not_the_design(small, decoded):
    swapped = (
        small.xdc.replace("user_led1", "other")
        .replace("user_led2", "user_led1")
        .replace("other", "user_led2")
    )
    with pytest.raises(Mismatch, match="output pin user_led"):
        comparison.compare(design.read(small.netlist, swapped, small.contents), decoded)


@pytest.fixture(scope="module")
def vivados(part):
    """A bitstream that Vivado made, which comes with X-Ray's database."""
    return (part.xray / "harness/arty-a7/uart/design.bit").read_bytes()


def test_every_bit_of_a_bitstream_of_vivados_is_understood(vivados, database):
    pins = [cell.settings for cell in readback.decode(vivados, database).cells if cell.kind == OUTPUT]
    assert sorted((pin["ball"], pin["drive"]) for pin in pins) == [("D10", "12"), ("T10", "12")]


def test_a_damaged_file_is_refused(vivados, database):
    def damaged(at, mask):
        return vivados[:at] + bytes([vivados[at] ^ mask]) + vivados[at + 1 :]

    start = bytes.fromhex("3000800100000005")
    for file, told in (
        (b"", "is no bitstream"),
        (vivados[:-100_000], "cut short"),
        (damaged(1_000_000, 4), "check bits of frame"),
        (damaged(vivados.index(bytes.fromhex("30018001")) + 5, 1), "for another chip"),
        (damaged(vivados.rindex(bytes.fromhex("30000001")) + 5, 1), "CRC is wrong"),
        (vivados[: vivados.rindex(start)], "where the chip needs"),
    ):
        with pytest.raises(Mismatch, match=told):
            frames.read(file, database.part)


def test_each_dividers_fields_read_back_as_that_divider():
    for wanted in (8, *range(16, 8 * 128 + 1)):
        fields = {f"CLKOUT0 {name}": value for name, value in clocks.counter(wanted / 8).items()}
        assert eighths(fields, "CLKOUT0") == wanted


@pytest.mark.slow
def test_the_decoded_soc_gives_a_known_answer_at_its_pins(booted, database):
    target, routed = flow.close_timing(select("arty-a7-35", "SIKEp434"))
    folder = flow.assemble(target, booted(target), routed)
    circuit = readback.decode((folder / flow.BITSTREAM).read_bytes(), database)
    gates = Series7Gates(
        circuit, synthesised(target).xdc.read_text(), ["cpu_reset", "serial_rx", "serial_tx"]
    )
    gates.set("cpu_reset", 1)
    heard = talk(
        gates, gates.system, gates.engine, OSCILLATOR_MHZ * 10**6, ["selftest"], r"error.*\n|SIKEp434 = \w+\s"
    )
    assert "SIKEp434 = pass" in heard and "error" not in heard
