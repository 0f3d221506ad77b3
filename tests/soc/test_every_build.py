"""Each build that the figures show: its answers, its traces, what it leaves behind, and its steady speed."""

import json
from dataclasses import replace

import pytest
from support import oracle
from support.cases import edge_cases
from support.soc import SIKE, audit, differences, differing, register_file, snapshot

from litesike.bench import figures
from litesike.drivers import Console, ProcessLink
from litesike.schemes.scheme import Choices
from litesike.schemes.sike.params import ROUND3
from litesike.sim import simulator
from litesike.soc import image
from litesike.soc.builds import select
from litesike.soc.shipped import SHIPPED

BUILDS = [select(board, fit) for board, fit, _ in SHIPPED]
each_build_and_set = pytest.mark.parametrize(
    ("build", "params"),
    [
        pytest.param(build, params, marks=pytest.mark.slow, id=f"{build.name}-{params.name}")
        for build in BUILDS
        for params in ROUND3
        if params.name in (fit.name for fit in build.sized_for)
    ],
)
EXTREMES = "the least scalar", "the greatest scalar"


def script(params, cases):
    lines = (f"sk = {sk.hex()}\nct = {ct.hex()}\ndecaps\n" for sk, ct, _ in cases)
    return f"echo off\nuse {params.name}\n{''.join(lines)}"


def check_secrets(output, params, cases):
    printed = [line.split()[-1] for line in output.decode().splitlines() if line.startswith("ss = ")]
    assert list(map(bytes.fromhex, printed)) == [oracle.decaps(params, sk, ct) for sk, ct, _ in cases]


@each_build_and_set
def test_two_keys_run_alike_and_leave_the_same_memories(build, params, tmp_path):
    runs, traces = [], []
    for case in map(edge_cases(params).get, EXTREMES):
        lines = script(params, [case]) + "wipe\n"
        output, memories = snapshot(simulator(build), lines, "--audit", tmp_path / "audit", "--force")
        check_secrets(output, params, [case])
        runs.append(memories)
        traces.append(json.loads((tmp_path / "audit").read_text().splitlines()[-1]))
    assert differences(traces) == differing(*runs) == set()
    assert not any(register_file(runs[0]))


@each_build_and_set
def test_bad_ciphertexts_are_rejected_as_the_model_rejects_them(build, params):
    cases = [case for name, case in edge_cases(params).items() if name not in EXTREMES]
    output, operations, _ = audit(simulator(build), script(params, cases))
    check_secrets(output, params, cases)
    assert differences([span for span, (*_, valid) in zip(operations, cases, strict=True) if valid]) == set()


@pytest.mark.slow
@pytest.mark.parametrize("alignment", [32, 256])
def test_the_speed_does_not_depend_on_where_the_code_lies(alignment, monkeypatch):
    """The fastest build, with its functions in another order and spread over the CPU's cache."""
    build, flags = select(fit="SIKEp434"), (f"-falign-functions={alignment}", "-Wl,--sort-section=name")
    monkeypatch.setattr(image, "FAST", (*image.FAST, *flags))
    firmware = SIKE.firmware(None, build, Choices(protect=False))
    moved = replace(firmware, key=(firmware.key, flags))  # so that the cache keeps it apart
    with Console(ProcessLink(simulator(build, program=moved))) as console:
        total = SIKE.measure(console, ROUND3[0], False).counts["total"]
    usual = figures.load()["cycles"][build.name]["SIKEp434"]["total"]
    assert total != usual and total == pytest.approx(usual, rel=0.005)
