"""The trigger pin, as the waveform shows it."""

import re

from support.soc import HUNG, SIKE, SMALL_SET, audit, run

from litesike.sim import simulator

CYCLE = 10_000  # picoseconds


def record(build, path, script, *options, window=True, status=0):
    """The cycles that the waveform holds, and the (first, past last) cycles of each pulse of the pin."""
    argv = simulator(build, program=SIKE.firmware(SMALL_SET, build), waveform=path, window=window)
    run(argv, "echo off\n" + script, *options, status=status)
    text = path.read_text()
    path.unlink()
    code = re.search(r"\$var wire +1 (\S+) trigger \$end", text)[1]
    cycles, edges, cycle = set(), [], None
    for time, level in re.findall(rf"\n(?:#(\d+)|([01]){re.escape(code)})(?=\n)", text):
        if time:
            cycles.add(cycle := int(time) // CYCLE)
        elif int(level) != len(edges) % 2:
            edges.append(cycle)
    return cycles, list(zip(edges[::2], edges[1::2], strict=False))


def test_the_window_holds_the_pulses_of_a_kernel_and_nothing_else(build, tmp_path):
    cycles, pulses = record(build, tmp_path / "my trace.vcd", "trigger isogeny3\nkeygen\n")
    assert len(pulses) == SMALL_SET.e3
    assert cycles == {cycle for first, past in pulses for cycle in range(first, past + 1)}


def test_each_phase_raises_the_pin_for_its_part_of_an_operation(sim_argv):
    phases = ["ladder", "walk", "inversion", "off"]
    script = "".join(f"trigger {phase}\nkeygen\n" for phase in phases)
    ladder, walk, inversion, off = keygens = audit(sim_argv, script)[1]
    assert walk["triggered"] > ladder["triggered"] > inversion["triggered"] > off["triggered"] == 0
    assert 0.8 < sum(keygen["triggered"] for keygen in keygens) / off["cycles"] < 1.1


def test_a_kernels_name_takes_in_its_variants(sim_argv):
    script = "".join(f"trigger {name}\nkeygen\n" for name in ("walk", "triple", "isogeny3", "evaluate3"))
    walk, *kernels = (keygen["triggered"] for keygen in audit(sim_argv, script)[1])
    assert sum(kernels) > 0.95 * walk


def test_without_a_window_every_cycle_is_recorded(build, tmp_path):
    cycles, pulses = record(build, tmp_path / "trace.vcd", "", "--hang", 3000, window=False, status=HUNG)
    assert cycles == set(range(3001)) and not pulses
