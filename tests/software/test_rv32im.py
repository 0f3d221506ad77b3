"""The rv32im back end on the SoC. test_field.py and test_kem.py check the same code under QEMU."""

import json
import random

import pytest
from support.operands import SIKE_PRIMES
from support.soc import run

from litesike.cli.main import main
from litesike.drivers import Target
from litesike.errors import LiteSikeError
from litesike.schemes.sike.in_software import sets_for
from litesike.schemes.sike.params import SETS
from litesike.sim import launch
from litesike.software import rv32
from litesike.software.emulators import rv32im
from litesike.software.emulators.probe import Probe, ProbeCall
from litesike.software.emulators.rv32im_probe import SocProbe
from litesike.software.rv32.pipeline import schedule

P434 = SETS["SIKEp434"]


def test_the_scheduler_fills_a_stall_and_keeps_what_depends_in_order():
    code = ["lw t0, 0(a0)", "add t0, t0, t0", "sw t0, 0(a1)", "lw t1, 0(a2)", "li t2, 1", "1:", "li t3, 1"]
    assert list(schedule(code)) == [code[i] for i in (0, 4, 1, 2, 3, 5, 6)]


def test_the_cpu_multiplies_rightly_in_constant_time_and_as_fast_as_the_model_says(bare_build):
    p, rng = P434.p, random.Random(1)
    arithmetic = rv32im.SOFTWARE.arithmetic(p)
    layout, probe = arithmetic.layout, SocProbe(bare_build, p, arithmetic)
    operands = [[0] * 4, [15 * p] * 4, [rng.randrange(15 * p) for _ in range(4)]]
    calls = [
        ProbeCall(
            "fp2_mul",
            layout.split(a) + layout.split(b),
            layout.split(c) + layout.split(d),
            layout.split(15 * p),
        )
        for a, b, c, d in operands
    ]
    for (a, b, c, d), limbs in zip(operands, probe.run(calls), strict=True):
        real, imaginary = (layout.join(part) * layout.radix for part in (limbs[:16], limbs[16:]))
        assert (real % p, imaginary % p) == ((a * c - b * d) % p, (a * d + b * c) % p)

    (cycles,) = set(probe.cycles(calls))
    cost = Probe(rv32im.SOFTWARE.processor, p, arithmetic).costs(["fp2_mul"])["fp2_mul"]
    assert 0.97 * cycles < cost.cycles["VexRiscv"] <= cycles


def test_the_console_boots_with_the_software_kem(build, monkeypatch):
    """On the simulator that the other tests have built, whose engine this firmware leaves alone."""
    command = launch.command
    monkeypatch.setattr(launch, "command", lambda _, firmware, **__: command(build, firmware))
    monkeypatch.setattr("litesike.soc.image.ENGINE", ())
    output = run(Target(backend="rv32im").command(P434), "echo off\ninfo\nuse SIKEp503\ndecaps\n").stdout
    lines = output.decode().splitlines()
    assert {"backend = rv32im", "technique = reduced-radix", "sets = SIKEp434"} <= set(lines)
    assert [line.split(":")[0] for line in lines[-3:]] == ["ok", "error", "error"]


def test_the_firmware_holds_the_sets_that_fit():
    small = Target("arty-a7-35", backend="rv32im").device.host
    assert list(sets_for(None, small)) == [P434]
    with pytest.raises(
        LiteSikeError, match=r"SIKEp964-r1 in software needs \d+ KB of RAM, and the arty-a7-35"
    ):
        sets_for(SETS["SIKEp964-r1"], small)


def test_what_needs_the_engine_or_a_board_is_refused(tmp_path, capsys):
    with pytest.raises(LiteSikeError, match="takes no --port"):
        Target(backend="rv32im", port=str(tmp_path / "port"))
    with pytest.raises(LiteSikeError, match="has no engine"):
        Target(backend="rv32im").command(None, tmp_path / "waves.vcd", window=True)
    assert main(["bench", "--backend", "rv32im", "--profile"]) != 0
    assert "use --backend rv32im-emulated" in capsys.readouterr().err


@pytest.mark.parametrize(("p", "cause"), [(2**1000 - 2**100 - 1, "would overflow"), (2**521 - 1, "a strip")])
def test_a_modulus_far_from_our_shape_is_refused(p, cause):
    with pytest.raises(LiteSikeError, match=cause):
        rv32.TECHNIQUES["reduced-radix"](p)


@pytest.mark.slow
@pytest.mark.parametrize("prime", SIKE_PRIMES)
def test_the_default_technique_is_the_fastest_or_nearly(bare_build, prime):
    p = SIKE_PRIMES[prime]
    costs = {
        name: SocProbe(bare_build, p, make(p)).routine_cycles() for name, make in rv32.TECHNIQUES.items()
    }
    spent = {name: 2 * cost["fp2_mul"] + cost["fp2_sqr"] for name, cost in costs.items()}
    assert spent[rv32im.SOFTWARE.best(p)] < 1.03 * min(spent.values())


@pytest.mark.slow
@pytest.mark.parametrize("name", SETS)
def test_every_set_boots_without_the_engine(name):
    with Target(backend="rv32im").connect(SETS[name]) as console:
        assert console.sets == [name]


@pytest.mark.slow
def test_bench_compares_the_techniques_in_cycles(capsys):
    assert main(["bench", "--backend", "rv32im", "--set", "p434", "--part", "field", "--json"]) == 0
    (result,) = json.loads(capsys.readouterr().out)
    assert (
        min(result["techniques"], key=lambda name: result["techniques"][name]["fp2_mul"]) == "reduced-radix"
    )
