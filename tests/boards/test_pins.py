"""The files that go to Vivado, booted in Verilator and spoken to over the UART's pins, bit by bit."""

import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from litesike.boards.wiring import BAUD
from litesike.boards.xilinx import mmcm, project
from litesike.boards.xilinx.family import FAMILY
from litesike.drivers import Target
from litesike.gateware.uart import RECEIVE_BYTES
from litesike.schemes.sike import model, validity
from litesike.schemes.sike.params import ROUND3
from litesike.sim.launch import HERE
from litesike.sim.verilate import verilate
from litesike.toolchain import cache

SET = ROUND3[0]
RESET_BUTTON, PAUSE = "\0", "\1"
# The busy LED is dark while a walk is recorded, and while the self-test draws its keys.
LONG_QUIET = 2_000_000


def talk(target, script, noise="jitter", baud=BAUD, quiet=400_000):
    """What the board prints for `script`, sent at full line rate; and the cycles that each LED was lit."""
    files = project.files(target, Target().wanted()(target))
    sources = {name: text for name, text in files.items() if name.endswith(".v")}
    sources |= {name: Path(__file__).with_name(name).read_text() for name in ("primitives.v", "pins.cpp")}
    sources["dsp48e1.v"] = FAMILY.dsp_model.read_text()
    sources["clocks.h"], clocks = (HERE / "harness/clocks.h").read_text(), mmcm.settings(target)
    rates = [f"-DSYSTEM_MHZ={target.clock_mhz}", f"-DENGINE_HZ={clocks.engine_hz}"]
    board = verilate(f"the {target.name} board", "board", sources, rates)
    with cache.scratch() as folder:
        for name, text in files.items():
            (folder / name).write_text(text)
        command = [
            board,
            str(target.clock_mhz * 1e6 / baud),
            noise,
            str(8 * clocks.system_divide),
            str(int(8 * clocks.engine_divide)),
            str(quiet),
        ]
        result = subprocess.run(
            command, input=script, cwd=folder, capture_output=True, text=True, timeout=1800
        )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout, {name: int(count) for name, count in re.findall(r"(\w+) (\d+)", result.stderr)}


def printed(name, output):
    return [bytes.fromhex(value) for value in re.findall(rf"^{name} = ([0-9A-F]+)$", output, flags=re.M)]


def errors(output):
    return re.findall(r"error: (.*)", output)


@pytest.fixture(scope="module")
def record():
    """A record's lines, as a known-answer file has them, and its shared secret."""
    draw = random.Random(1).randbytes
    pk, sk = model.keygen(SET, draw(SET.message_bytes), bytes([7]) * (SET.scalar3_bytes - 1) + b"\0")
    ct, ss = model.encaps(SET, pk, draw(SET.message_bytes))
    fields = {"seed": draw(48), "pk": pk, "sk": sk, "ct": ct, "ss": ss}
    return "count = 0\r\n" + "".join(
        f"{name} = {value.hex().upper()}\r\n" for name, value in fields.items()
    ), ss


@pytest.fixture(scope="module")
def slow_clock(target):
    """The same design at 10 MHz, where a byte takes a tenth as many cycles, with a slow engine too."""
    return replace(target, clock_mhz=10, engine_mhz=12)


def test_a_key_from_the_rings_while_a_ciphertext_is_pasted(slow_clock):
    pasted = random.Random(1).randbytes(SET.ciphertext_bytes)
    output, lit = talk(slow_clock, f"echo off\rinfo\rkeygen\rct = {pasted.hex()}\rshow ct\r")
    assert int(re.search(r"engine_hz = (\d+)", output)[1]) == pytest.approx(slow_clock.engine_hz, rel=0.001)
    assert output.count("# LiteSIKE") == 1 and not errors(output) and printed("ct", output) == [pasted]
    (pk,), (cycles,) = printed("pk", output), map(int, re.findall(r"^cycles = (\d+)", output, flags=re.M))
    assert validity.flaw(SET, pk) is None
    assert cycles <= lit["busy"] < 1.2 * cycles and lit["error"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("clocks", ["slow_clock", "target"])
def test_an_exchange_on_the_rings_while_a_record_is_pasted(request, record, clocks):
    target, (lines, secret) = request.getfixturevalue(clocks), record
    output, lit = talk(target, f"echo off\rinfo\rkeygen\rencaps\rdecaps\r{lines}decaps\r")
    assert int(re.search(r"engine_hz = (\d+)", output)[1]) == pytest.approx(target.engine_hz, rel=0.001)
    assert output.count("# LiteSIKE") == 1 and not errors(output)
    sent, received, pasted = printed("ss", output)
    assert sent == received and pasted == secret
    keygen, *others = map(int, re.findall(r"^cycles = (\d+)", output, flags=re.M))
    counted, key_check = keygen + sum(others), keygen  # the pasted key's check prints no count
    assert counted <= lit["busy"] < 1.1 * (counted + key_check) and lit["error"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("skew", [0.98, 1.02])
def test_a_paste_with_echo_on_from_a_host_whose_clock_is_off(slow_clock, record, skew):
    lines, secret = record
    output, _ = talk(slow_clock, f"keygen\r{lines}decaps\r", baud=BAUD * skew)
    assert not errors(output) and printed("ss", output)[-1] == secret


@pytest.mark.slow
def test_an_overrun_is_reported_and_the_earlier_value_stands(slow_clock, record):
    lines, secret = record
    wrong = f"ct = {'00' * SET.ciphertext_bytes}\r"
    # The queue fills while these run, half-way through the wrong ciphertext.
    backlog = "decaps\r" * 4 + f"{'count = 0':99}\r" * ((RECEIVE_BYTES - len(wrong) // 2) // 100)
    output, lit = talk(slow_clock, f"echo off\r{lines}{PAUSE}{backlog}{wrong}{PAUSE}decaps\r")
    (error,) = errors(output)
    assert error.startswith("input overrun") and lit["error"] > 0
    assert printed("ss", output) == [secret] * 5
    assert 0 < lit["alive"] < lit["cycles"]


@pytest.mark.slow
def test_keys_differ_from_one_reset_to_the_next(slow_clock):
    output, _ = talk(slow_clock, RESET_BUTTON.join(["echo off\rkeygen\r"] * 2))
    first, second = printed("pk", output)
    assert output.count("# LiteSIKE") == 2 and first != second


@pytest.mark.parametrize("seeded", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_dead_rings_refuse_to_make_keys_but_a_seed_works(slow_clock, seeded):
    output, lit = talk(slow_clock, "echo off\rkeygen\r" + f"seed = {'01' * 48}\rkeygen\r" * seeded, "dead")
    (error,) = errors(output)
    assert "repetition test" in error and lit["error"] > 0 and len(printed("pk", output)) == seeded


@pytest.mark.slow
def test_without_rings_a_seed_and_the_selftest_work(slow_clock):
    script = f"echo off\rkeygen\rselftest\rseed = {'01' * 48}\rkeygen\r"
    output, _ = talk(replace(slow_clock, rings=False), script, quiet=LONG_QUIET)
    (error,) = errors(output)
    assert "no entropy source" in error and len(printed("pk", output)) == 1


@pytest.mark.slow
def test_the_large_board(build):
    output, _ = talk(build, "echo off\rkeygen\rencaps\rdecaps\r", quiet=LONG_QUIET)
    sent, received = printed("ss", output)
    assert sent == received
