"""The commands and the Python API with --backend."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from support.json_keys import lacking

from litesike.cli.main import main
from litesike.drivers import KeyEncapsulation
from litesike.toolchain import tools


def test_bench_on_an_emulator(capsys):
    line = "bench --backend cortex-m4 --set p434 --profile --technique karatsuba --json"
    assert main(line.split()) == 0
    (found,) = json.loads(capsys.readouterr().out)
    assert not lacking("bench of software", found)
    assert (found["set"], found["backend"], found["unit"]) == ("SIKEp434", "cortex-m4", "instructions")
    assert found["total"] == found["encaps"] + found["decaps"] - found["validation"]
    assert 0.09 < found["validation"] / found["total"] < 0.16  # of the key and of the ciphertext
    assert found["published"][0]["total"] == 139_000_000
    assert found["stack"] == max(found["stacks"].values()) and found["code"] > 5000

    # The program's own count, the plugin's blocks and the probe must agree.
    profile, routines = found["profile"].values(), found["techniques"]["karatsuba"]
    assert routines["fp2_mul"]["instructions"] > routines["fp_mul"]["instructions"]
    assert sum(cost["instructions"] for cost in profile) == found["total"]
    ((model, estimate),) = found["estimates"].items()
    assert estimate.keys() == {"keygen", "encaps", "decaps", "validation", "total", "method"}
    assert sum(cost["cycles"][model] for cost in profile) == estimate["total"] > found["total"]
    assert 0.5 < 31_000 * routines["fp2_mul"]["cycles"][model] / estimate["total"] < 0.8


def test_bench_on_the_host_says_what_it_counts(capsys):
    assert main(["bench", "--backend", "portable", "--set", "p503-r1", "--technique", "c-redundant-64"]) == 0
    out = capsys.readouterr().out
    assert re.match(r"portable: (cycles of the CPU|.*cycle counter is not available)", out)
    assert re.search(r"Cortex-A72, in C +505\n", out) and re.search(r"\n +c-redundant-64 .* \d+\n", out)
    assert "estimate" not in out and "measured cycles" in out


def test_demo_claims_no_soc(capsys):
    assert main(["demo", "--backend", "cortex-m4"]) == 0
    out = capsys.readouterr().out
    assert "The secrets match" in out and " instructions\n" in out
    assert not re.search("Verilator|MHz|SoC|cycles", out)


def test_a_qemu_without_plugins_runs_the_kem_and_counts_nothing(capsys, tmp_path, monkeypatch):
    real = shlex.quote(tools.find(tools.Tool("qemu-arm", ("qemu-user",))))
    (tmp_path / "qemu-arm").write_text(f'#!/bin/sh\n[ "$1" = -h ] || exec {real} "$@"\n')
    (tmp_path / "qemu-arm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with KeyEncapsulation("p434", backend="cortex-m4") as kem:
        assert len(kem.generate_keypair()) == 330
        assert kem.cycles == 0 and "no plugins" in kem.info["counter"]
    assert main(["bench", "--backend", "cortex-m4", "--set", "p434"]) == 1
    assert "no plugins to count instructions with" in capsys.readouterr().err


def test_the_console_ends_with_its_input():
    done = subprocess.run(
        [sys.executable, "-m", "litesike", "sim", "--backend", "portable"],
        input="use p964-r1\ninfo\ntrigger ladder",
        capture_output=True,
        text=True,
        check=True,
    )
    assert "set = SIKEp964-r1\n" in done.stdout and "clock_hz" not in done.stdout
    assert done.stdout.endswith("ok\nerror: only the engine has a trigger\n")


@pytest.mark.parametrize("backend", ["portable", "cortex-m4"])
def test_keys_come_from_the_system_and_have_no_seconds(backend):
    with KeyEncapsulation("p434", backend=backend) as alice, KeyEncapsulation("p434", backend=backend) as bob:
        assert alice.generate_keypair() != bob.generate_keypair()
        assert alice.cycles > 1_000_000 and alice.seconds is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("demo --backend portable --port auto", "--port is for the SoC"),
        ("keygen --backend cortex-m4 --fit p434", "--fit is for the SoC"),
        ("bench --backend portable --board arty-a7-35", "--board is for the SoC"),
        ("sim --backend portable --waveform a.vcd", "--waveform is for the SoC"),
        ("bench --backend portable --technique fast", "no technique 'fast'; it has c-"),
        ("keygen --technique c-comba-32", "give --backend too"),
        ("bench --part field", "for the software back ends"),
        ("bench --backend portable --part field --profile", "--part field leaves out"),
    ],
)
def test_what_has_no_meaning_is_refused(capsys, line, cause):
    assert main(line.split()) == 2
    assert cause in capsys.readouterr().err
