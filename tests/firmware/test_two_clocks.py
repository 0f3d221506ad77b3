"""The whole SoC, with the engine's clock faster and slower than the system's. One build serves all."""

import re
from dataclasses import replace

import pytest
from support.cases import slow
from support.soc import SMALL_SET, argv_for, audit, run

from litesike.bench import measure
from litesike.drivers import Target
from litesike.errors import LiteSikeError
from litesike.schemes.sike import model
from litesike.schemes.sike.params import parameter_set
from litesike.sim import simulator

P434 = parameter_set("p434")
CLOCKS = [
    (SMALL_SET, 137, 77),
    (SMALL_SET, 62.5, 200),
    *(slow(P434, *clocks) for clocks in ((137, 77), (62.5, 200), (10, 0), (100, 180), (160, 1), (99, 359))),
]


def printed(name, output):
    return re.findall(rf"^{name} = (\w+)", output.decode(), flags=re.M)


@pytest.mark.parametrize("mhz", [None, 10, 33.3, 100, 160])
def test_the_firmware_measures_the_engines_clock(build, mhz):
    build = replace(build, engine_mhz=mhz)
    output = run(simulator(build), "info\n").stdout
    assert printed("engine_hz", output) == [str(build.engine_hz)]
    assert printed("clock_hz", output) == ["100000000"]


@pytest.mark.parametrize(("params", "mhz", "phase"), CLOCKS, ids=lambda value: getattr(value, "name", None))
def test_an_operation_runs_alike_whatever_its_secret_and_whenever_it_is_asked_for(build, params, mhz, phase):
    seeds = [bytes([n]) * 48 for n in (1, 2)]
    script = "".join(f"{'#' * 3 * seed[0]}\nseed = {seed.hex()}\nkeygen\nshow sk\n" for seed in seeds)
    argv = argv_for(params, replace(build, engine_mhz=mhz))
    output, (first, second), _ = audit(argv, "echo off\n" + script, "--phase", phase)
    assert first == second
    keys = [bytes.fromhex(sk) for sk in printed("sk", output)]
    assert len(set(keys)) == 2
    for sk in keys:
        s, scalar = sk[: params.message_bytes], sk[params.message_bytes :][: params.scalar3_bytes]
        assert model.keygen(params, s, scalar)[1] == sk


@pytest.mark.slow
@pytest.mark.parametrize("mhz", [50, 160])
def test_the_profile_is_in_system_clocks(mhz):
    (result,) = measure.results(Target(engine_clock=mhz), P434, profiled=True)
    assert result["engine_hz"] == mhz * 10**6
    assert 0 < result["profile"]["waits"]["cpu"]["cycles"] < 0.25 * result["total"]
    assert 0.3 < result["profile"]["multipliers_busy"] < 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"engine_clock": 0}, "10 to 200 MHz, not 0"),
        ({"engine_clock": float("nan")}, "10 to 200 MHz"),
        ({"engine_clock": 90, "port": "auto"}, "set by `build`"),
        ({"engine_clock": 90, "backend": "portable"}, "simulated engine"),
    ],
)
def test_a_clock_that_cannot_be_had_is_refused(options, cause):
    with pytest.raises(LiteSikeError, match=cause):
        Target(**options)
