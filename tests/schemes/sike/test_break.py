"""`break`, on keys that are made for the purpose."""

import random
import re
from pathlib import Path

import pytest
from support.cases import slow

from litesike.bench import figures
from litesike.bench.figures import mike as recorded
from litesike.drivers import CommandError, KeyEncapsulation
from litesike.drivers.device import Device
from litesike.schemes.sike import model
from litesike.schemes.sike.params import ROUND3, parameter_set
from litesike.schemes.sike.recovery import host
from litesike.schemes.sike.recovery.plans import plan_of

P434 = ROUND3[0]
by_name = {"ids": lambda params: params.name}


@pytest.mark.parametrize("params", ROUND3, **by_name)
def test_each_plan_solves_its_equation(params):
    plan = plan_of(params)
    assert 2**plan.steps == 3 ** (params.e3 - plan.digits) + plan.u(params) ** 2 + 4 * plan.v**2
    assert plan.steps <= params.e2


@pytest.mark.parametrize("params", [P434, *map(slow, ROUND3[1:])], **by_name)
def test_a_fresh_key_is_recovered(cli, params):
    with KeyEncapsulation(params.name, backend="portable") as kem:
        Path("pk").write_bytes(kem.generate_keypair())
        scalar = kem.export_secret_key()[params.message_bytes :][: params.scalar_bytes]
    assert cli("break --pk pk --backend portable").out == f"scalar = {scalar.hex().upper()}\n"


# The logarithm's sums divide by zero where its digits run out, or turn to a run of twos.
EDGES = {"zero": 0, "one": 1, "two": 2, "twos": 3**136 - 1, "ones": 3**137 // 2, "greatest": 2**217 - 1}
RANDOM = {f"random{n}": random.Random(n).getrandbits(217) for n in range(20)}


@pytest.mark.parametrize("name", [*EDGES, *map(slow, RANDOM)])
def test_each_guess_and_each_kind_of_scalar(name):
    scalar = (number := (EDGES | RANDOM)[name]).to_bytes(P434.scalar_bytes, "little")
    found = host.recover(Device(backend="portable"), P434, model.keygen(P434, bytes(16), scalar)[0])
    assert (found.scalar, len(found.guesses)) == (scalar, number % 9 + 1)


@pytest.mark.parametrize("backend", ["portable", slow("engine")])
def test_the_onlooker_ends_with_bobs_secret(cli, backend):
    outcome = cli(f"break --backend {backend}")
    bobs, eves = re.findall(r"'s secret +(\w{32})\n", outcome.out)
    assert outcome.status == 0 and bobs == eves and "guesses tried" in outcome.err


def test_the_soc_recovers_a_key_in_the_recorded_cycles():
    assert recorded.recovery(P434) == pytest.approx(figures.load()["break"][P434.name], rel=0.01)


def test_the_recorded_times_meet_their_targets():
    means, mosts = zip(
        *(recorded.recovery_seconds(s, figures.load()["break"][s.name]) for s in ROUND3), strict=True
    )
    assert mosts[0] < 1 and max(means) < 10


def test_what_cannot_be_recovered_is_refused_with_its_cause(cli):
    pk, _ = model.keygen(P434, bytes(16), bytes(28))
    ct, _ = model.encaps(P434, pk, bytes(16))
    Path("old").write_bytes(model.keygen(parameter_set("p503-r1"), bytes(24), bytes(32))[0])
    Path("short").write_bytes(pk[:-1])
    Path("ct").write_bytes(ct[:330])
    for line, cause in (
        ("--pk old", "knows only SIKEp434"),
        ("--set p434_compressed", "knows only SIKEp434"),
        ("--pk short", "329 bytes"),
        ("--pk ct", "no valid SIKEp434 public key"),
        (f"--pk old --seed {'00' * 48}", "cannot go with --pk"),
    ):
        outcome = cli(f"break {line} --backend portable")
        assert outcome.status != 0 and outcome.out == "" and cause in outcome.err, line


def test_the_console_solves_only_after_a_guess_that_splits():
    with Device(backend="portable").connect(lambda where: host.firmware(P434, where)) as console:
        with pytest.raises(CommandError, match="no pk"):
            console.request("guess")
        console.assign("pk", bytes(330))
        assert [console.request("guess")["splits"] for _ in range(9)] == ["no"] * 9
        for line, cause in (("guess", "every guess"), ("solve", "follows a guess")):
            with pytest.raises(CommandError, match=cause):
                console.request(line)
