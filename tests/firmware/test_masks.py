"""The masks are there by default, and each source of their randomness changes them by itself."""

import pytest
from support.soc import PROGRAMS, run

from litesike.drivers import Target
from litesike.drivers.scope import Scope, Window
from litesike.errors import LiteSikeError
from litesike.schemes.sike import model
from litesike.schemes.sike.params import parameter_set
from litesike.sim import simulator

P434 = parameter_set("p434")


@pytest.fixture(scope="module")
def drawn(build):
    """The first mask of each operation, from one reset. An operation is a secret's byte and an input's."""
    argv = simulator(build, program=[PROGRAMS / "masks.c"])
    return lambda operations, noise: run(argv, operations, "--noise", noise).stdout.splitlines()


def test_without_entropy_the_secret_the_input_and_the_count_each_give_new_masks(drawn):
    first, again = drawn("kckc", "stuck")
    assert drawn("kc", "stuck") == [first]
    assert len({first, again, *drawn("Kc", "stuck"), *drawn("kC", "stuck")}) == 4


def test_entropy_gives_new_masks_after_each_reset(drawn):
    assert drawn("kc", "host") != drawn("kc", "host")


def test_a_failed_source_still_decapsulates_with_masks(build):
    pk, sk = model.keygen(P434, bytes(16), b"\x55" * P434.scalar3_bytes)
    ct, ss = model.encaps(P434, pk, bytes(16))
    script = f"echo off\ninfo\nsk = {sk.hex()}\nct = {ct.hex()}\ndecaps\n"
    output = run(simulator(build, noise="stuck"), script).stdout.decode()
    assert "protect = yes" in output and f"ss = {ss.hex().upper()}" in output


@pytest.mark.slow
def test_each_ladder_has_new_masks(sim_argv):
    """One key, after two resets and twice after the second: the lanes never hold the same factors."""
    keygen = f"seed = {'00' * 48}\nkeygen\n".encode()

    def factors(scope, skip):
        (trace,) = scope.traces(Window(100, skip + 300), [2 * keygen], by_signal=True)
        return trace[:, scope.signals.index("engine_datapath_lanes_tiles_limb")].tobytes()

    with Scope(sim_argv, b"trigger ladder\n") as one, Scope(sim_argv, b"trigger ladder\n") as other:
        ladder = int(other.control(Window(10**6), keygen)["sampled"].sum())
        assert len({factors(one, 0), factors(other, 0), factors(other, ladder)}) == 3
        assert factors(one, 0) == factors(one, 0)


def test_software_has_no_masks_to_ask_for():
    assert not Target(backend="portable").build.protect
    with pytest.raises(LiteSikeError, match="--protect is for the engine"):
        Target(backend="portable", protect=True)
