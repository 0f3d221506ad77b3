"""The masks are there by default, and each source of their randomness changes them by itself."""

import pytest
from support.cases import slow
from support.soc import PROGRAMS, SIKE, SMALL_SET, argv_for, run

from litesike.drivers import Target
from litesike.drivers.scope import Scope, Window
from litesike.errors import LiteSikeError
from litesike.schemes.scheme import Choices
from litesike.schemes.sike import model
from litesike.schemes.sike.params import parameter_set
from litesike.sim import simulator


def exchange():
    pk, sk = model.keygen(SMALL_SET, bytes(16), b"\x55" * SMALL_SET.scalar3_bytes)
    return sk, *model.encaps(SMALL_SET, pk, bytes(16))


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
    sk, ct, ss = exchange()
    script = f"echo off\ninfo\nsk = {sk.hex()}\nct = {ct.hex()}\ndecaps\n"
    output = run(argv_for(SMALL_SET, build), script, "--noise", "stuck").stdout.decode()
    assert "protect = yes" in output and f"ss = {ss.hex().upper()}" in output


SEED = f"seed = {'00' * 48}\n"


@pytest.mark.parametrize(
    "lines, protect",
    [
        ("decaps\n", True),
        slow(f"{SEED}encaps\n", True),
        slow(f"{SEED}keygen\n", True),
        slow("decaps\n", False),
    ],
    ids=["decaps", "encaps", "keygen", "the control"],
)
def test_each_operation_has_new_masks(build, lines, protect):
    """The same operation, twice from one reset: the lanes do not hold the same factors in its ladder."""
    argv = simulator(build, program=SIKE.firmware(SMALL_SET, build, Choices(protect=protect)))
    sk, ct, _ = exchange()
    setup = f"echo off\nsk = {sk.hex()}\nct = {ct.hex()}\ntrigger ladder_step\n".encode()
    with Scope([*argv, "--noise", "stuck"], setup) as scope:
        length = int(scope.control(Window(10**6), lines.encode())["sampled"].sum())
        (trace,) = scope.traces(Window(length + 700), [2 * lines.encode()], by_signal=True)
        factors = trace[:, scope.signals.index("engine_datapath_multiplier_factors_limb")]
    first, second = factors[200:700], factors[length + 200 :]
    assert first.any() and (first != second).any() == protect


def test_software_has_no_masks_to_ask_for():
    with Target(backend="portable").connect(parameter_set("p434")) as console:
        assert "protect" not in console.info
    with pytest.raises(LiteSikeError, match="--protect is for the engine"):
        Target(backend="portable", protect=True)
