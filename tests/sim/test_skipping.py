"""The simulator stops the clocks of what is at rest, and nothing that can be seen depends on that."""

import re

import pytest
from support.soc import PROGRAMS, SMALL_SET, argv_for, run

from litesike.sim import signals, simulator

PAUSES = bytes([0, 1, 2, 5, 12, 17, 40, 201])  # in turns of a loop: either side of both gates' delays


def evidence(argv, script, folder, *options):
    """All that a run shows, and the share of each gated clock's cycles that it skipped."""
    files = {name: folder / name for name in ("audit", "snapshot")}
    outputs = [part for name, path in files.items() for part in (f"--{name}", path)]
    result = run(argv, script, "--noise", "biased", "--counts", "--force", *outputs, *options)
    counts = re.findall(r"(\w+): skipped (\d+) of (\d+)", result.stderr.decode())
    seen = {name: path.read_text().splitlines() for name, path in files.items()}
    seen |= {"output": result.stdout, "cycles": [cycles for *_, cycles in counts]}
    return seen, {name: int(skipped) / int(cycles) for name, skipped, cycles in counts}


def compare(argv, script, folder, *options):
    """Requires the same with and without skipping. Gives the output and the shares that were skipped."""
    expected, nothing = evidence(argv, script, folder, *options, "--no-skip")
    seen, skipped = evidence(argv, script, folder, *options)
    assert nothing == {"engine": 0, "peripherals": 0}
    assert [name for name in expected if seen[name] != expected[name]] == []
    return seen["output"], skipped


@pytest.fixture(scope="module")
def resting(build):
    return simulator(build, program=[PROGRAMS / "resting.c"])


@pytest.mark.parametrize(
    ("beat", "phase"), [("48:48", 0), ("171:90", 77), ("55:50", 359), ("12:50", 200), ("768:48", 1)]
)
def test_skipping_changes_nothing_at_any_ratio(resting, tmp_path, beat, phase):
    output, skipped = compare(resting, PAUSES, tmp_path, "--beat", beat, "--phase", phase)
    assert [output[at + 8] for at in range(0, len(output), 32)] == [turns % 2 for turns in PAUSES]  # faults
    assert min(skipped.values()) > 0.05


def test_a_reset_reaches_what_is_at_rest(resting, tmp_path):
    _, skipped = compare(resting, b"\xfe" * 3, tmp_path, "--reset-at", 40_000)
    assert min(skipped.values()) > 0.3


def test_skipping_changes_nothing_in_an_exchange(build, tmp_path):
    script = f"seed = {'5A' * 48}\nkeygen\nencaps\ndecaps\nprofile\n"
    output, skipped = compare(argv_for(SMALL_SET, build), script, tmp_path)
    assert b"error" not in output and output.count(b"ss = ") == 2
    assert min(skipped.values()) > 0.05


def test_crossings_are_followed_through_wires():
    verilog = """
reg [7:0] store[0:3];
assign wire_a = (far_a & own);
assign wire_c = unread;
always @(*) begin
    wire_b <= 1'd0;
    if (wire_a) begin
        wire_b <= far_b[0];
    end
end
always @(posedge slow) begin
    {far_a, far_b} <= behind;
    behind <= own;
    unread <= own;
    store[address] <= behind;
end
always @(posedge fast) begin
    own <= wire_b + store[address];
end
"""
    assert signals.crossing_to(verilog, "fast") == {"far_a", "far_b", "store"}
    assert signals.crossing_to(verilog, "slow") == {"own"}
