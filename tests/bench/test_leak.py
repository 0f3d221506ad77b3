"""The laboratory: its page's commands, the test's statistics, and what `leak` refuses."""

import json
import random
import re
import runpy
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from litesike.drivers import Target
from litesike.drivers.scope import Scope
from litesike.lab import instructions, subjects, welch
from litesike.schemes.sike import model, traced
from litesike.schemes.sike.params import ROUND3
from litesike.sim import signals
from litesike.toolchain.package import ROOT

PAGE = (ROOT / "docs/lab.md").read_text(encoding="utf-8")
COMMANDS = [line for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL) for line in block.splitlines()]
FEW, PLAIN = 40, Target(protect=False)
# By a part of the command: what it must print, and whether it is too dear for every run.
EXPECTED = {
    "walk --set toy": (r"j = 234", True),
    "./run break": (r"Eve has Bob's secret", True),
    "demo --set": (r"The secrets match", True),
    "MIKE-p308 --no-protect": (r"It leaks.* in ladder_step", True),
    "MIKE-p308 --traces": (r"No leak found: \|t\| reaches [1-9]", False),
    "--plot leak.svg": (
        r"It leaks.*\n  instruction  [A-Z2]+ slot .* in ladder_step.*\n  signal +engine_datapath",
        False,
    ),
    "--against fixed": (r"No leak found: \|t\| reaches [1-9]", False),
    "correlation.py --no-protect": (r"recovered ([01]{4,})\nthe key's \1", False),
    "--plot protected.svg": (r"No leak found: \|t\| reaches [1-9]", False),
    "--phase walk": (r"No leak found: \|t\| reaches [1-9]", True),
    "correlation.py --traces": (r"recovered nothing", True),
    "swaps.py --no-protect": (r"swap bits: [6-9]\d\.", True),
    "swaps.py": (r"share 1: [89].*swap bits: (4[5-9]|5[0-4])\.", True),
    "bench": (r"SIKEp434", True),
    "--phase timer": (r"It leaks.*none of the engine's", True),
    "--firmware": (r"It leaks.* in step, step \d+, at power.py:8\)", False),
}


def expected(command):
    return next(found for part, found in EXPECTED.items() if part in command)


@pytest.fixture
def run(cli, capfdbinary, monkeypatch):
    """One of the page's commands, in a folder that holds the page's files."""
    for name, language in (("power.py", "python"), ("main.c", "c")):
        Path(name).write_text(re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1], encoding="utf-8")

    def run(command):
        program, first, *rest = command.split()
        if program == "./run":
            outcome = cli(" ".join([first, *rest]))
            assert outcome.status == 0, outcome.err
            return outcome.out
        monkeypatch.setattr(sys, "argv", [first, *rest])
        runpy.run_path(str(ROOT / first))
        return capfdbinary.readouterr().out.decode()

    return run


def check(run, command):
    assert re.search(expected(command)[0], printed := run(command), re.DOTALL), printed
    for picture in re.findall(r"--plot (\S+)", command):
        assert "the engine's cycles" in ElementTree.parse(picture).getroot().itertext()


@pytest.mark.parametrize("command", [command for command in COMMANDS if not expected(command)[1]])
def test_the_page_with_few_traces(run, command):
    check(run, command if "correlation" in command else re.sub(r"--traces \d+", f"--traces {FEW}", command))


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_the_page_as_it_stands(run, command):
    check(run, command)


def test_saved_traces_give_the_reported_t(cli):
    found = json.loads(cli("leak --traces 21 --window 50 --skip 400 --noise 30 --json --save t.npz").out)
    saved = np.load("t.npz")
    fixed, other = (saved["traces"][saved["groups"] == group] for group in (0, 1))
    t = (fixed.mean(0) - other.mean(0)) / np.sqrt(fixed.var(0) / 11 + other.var(0) / 10)
    assert (found["traces"], found["samples"]) == saved["traces"].shape == (21, 50)
    assert found["max_t"] == pytest.approx(abs(t).max()) and found["peak"] == abs(t).argmax()
    assert found["leaks"] == (found["max_t"] > found["threshold"])
    assert [len({*map(bytes, saved["secrets"][group::2])}) for group in (0, 1)] == [1, 10]
    assert {path.name for path in Path().iterdir()} == {"t.npz"}


def test_a_trace_is_the_sum_of_its_signals_and_repeats():
    subject = subjects.phase_of(PLAIN)
    one, other = (subject.secret(random.Random(seed)) for seed in (1, 2))
    with Scope(subject.command, subject.setup) as scope:
        window = welch.fitted(scope, subject)
        first, second, again = scope.traces(window, [one, other, one])
        (parts,) = scope.traces(window._replace(skip=300, length=100), [one], by_signal=True)
        control = scope.control(window, one)
    assert (first == again).all() and (first != second).any()
    assert (parts.sum(axis=1) == first[300:400]).all()

    # The sequencer's own register, recounted from its values.
    ops = control["op"][control["sampled"].argmax() - 1 :][300:401].tolist()
    counted = parts[:, scope.signals.index("engine_sequencer_operation_op")]
    assert counted.tolist() == [(a ^ b).bit_count() for a, b in zip(ops, ops[1:], strict=False)]


def test_a_signal_is_laid_to_an_instruction_from_the_cycle_that_it_gets_there():
    """The inversion starts with a lone pair of products, so a signal's next toggle is the first one's."""
    subject = subjects.phase_of(PLAIN, phase="inversion")
    with Scope(subject.command, subject.setup) as scope:
        window = welch.fitted(scope, subject, 80)
        control, (trace,) = scope.control(window, b"\5"), scope.traces(window, [b"\5"], by_signal=True)
    start = control["sampled"].argmax()
    for part, after in (
        ("multiplier_lanes1_waiting", 0),
        ("multiplier_lanes1_held", 0),
        ("multiplier_products_final", 0),
        ("slots_dat_w", 20),
    ):
        signal = f"engine_datapath_{part}"
        cycle = start + after + np.flatnonzero(trace[after:, scope.signals.index(signal)])[0]
        before, at = (instructions.responsible(control[:end], signal, subject) for end in (cycle, cycle + 1))
        assert at.startswith("MUL") and "in inverse" in at and at != before, signal


def test_registers_and_ports_are_watched_and_wires_are_not():
    verilog = """\
reg [7:0] store[0:3];
always @(*) begin
	wire0 <= a;
end
always @(posedge clk) begin
	if (count <= 3)
		store[address] <= data0;
	{high, lanes1_low2} <= wire0;
	store_dat0 <= store[address];
	store_dat1 <= store[other];
end
wire [7:0] unread, read1;
assign unread = store_dat0;
assign read1 = store_dat1;
assign out = read1;
"""
    watched = {"data0": "data", "high": "high", "lanes1_low2": "lanes1_low", "store_dat1": "read"}
    assert signals.watched(verilog) == watched


@pytest.mark.parametrize("traces", [20, 80, 10_000])
def test_the_threshold_gives_one_false_alarm_in_100_000(traces):
    """By integrating Student's density."""
    freedom, limit, samples = traces // 2 - 1, welch.threshold(700, traces), 700
    t = np.linspace(0, 400, 400_001)
    density = (1 + t * t / freedom) ** (-(freedom + 1) / 2)
    assert 0.5e-5 < samples * density[t > limit].sum() / density.sum() < 1.1e-5


def test_the_attacked_ciphertexts_are_valid_and_differ():
    params = ROUND3[0]
    first, _, third = (c0 for c0, _ in zip(traced.ciphertexts(params), range(3), strict=False))
    assert first != third and model.validate(params, third)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--traces 3", "--traces must be from 20"),
        ("--noise nan", "--noise must be from 0"),
        ("--phase lader", "choose from ladder, walk"),
        ("--plot t.gif", ".svg or .png"),
        ("--save nowhere/t.npz", "folder does not exist"),
        ("--bytes 4", "give --firmware too"),
        ("--set CSIDH-512", "no phases of CSIDH-512"),
        ("--set SIKEp964-r1", "--fit SIKEp964-r1"),
        ("--phase table_step --set p434 --firmware x.c", "cannot go with --firmware"),
    ],
)
def test_a_mistake_is_named(cli, options, cause):
    outcome = cli(f"leak {options}")
    assert outcome.status and cause in outcome.err and not outcome.out


def test_firmware_that_marks_nothing_is_told_so(run, cli):
    assert "marked no window" in cli("leak --firmware main.c --bytes 1 --phase timer").err


@pytest.mark.slow
@pytest.mark.parametrize("phase", traced.PHASES)
def test_every_phase_that_touches_the_key_leaks(cli, phase):
    assert json.loads(cli(f"leak --no-protect --phase {phase} --traces 200 --json").out)["leaks"] == (
        phase != "validation"
    )


@pytest.mark.slow
def test_masks_alone_are_no_leak_and_repeat(cli):
    first, again = (cli("leak --phase timer --against fixed --traces 40 --json").out for _ in range(2))
    assert first == again and json.loads(first)["max_t"] > 1 and not json.loads(first)["leaks"]
