"""The KEM with a user's own prime, against the integer model."""

import json
import re

import pytest
from support import nist
from support.cases import SMALL_PRIME as PRIME
from support.cases import slow
from support.soc import on_pty

from litesike.drivers import KeyEncapsulation, Target
from litesike.errors import LiteSikeError
from litesike.schemes.sike import kat, model, own_sets
from litesike.schemes.sike.params import SETS, parameter_set


def test_every_spelling_names_one_set():
    params = parameter_set("2^91*3^57-1")
    assert (params.name, params.public_key_bytes, params.shared_secret_bytes) == ("SIKE-91-57", 138, 16)
    assert {parameter_set(text) for text in ("sike-91-57", hex(params.p), " 2**91 · 3**57 − 1")} == {params}
    assert parameter_set("2^216*3^137-1") is SETS["SIKEp434"]


def test_the_first_answer_is_that_of_nists_generator():
    params = parameter_set(PRIME)
    assert own_sets.first_answer(params) == b"".join(nist.record(params).results.values())


def forgeries(params, ct):
    """Each integer with p added, which is the same element; and a flipped bit in each part."""
    for at in range(0, params.public_key_bytes, params.fp_bytes):
        other = int.from_bytes(ct[at : at + params.fp_bytes], "little") + params.p
        if other < 256**params.fp_bytes:
            yield ct[:at] + other.to_bytes(params.fp_bytes, "little") + ct[at + params.fp_bytes :]
    for at in (0, len(ct) - 1):
        yield ct[:at] + bytes([ct[at] ^ 1]) + ct[at + 1 :]


def assert_as_the_model(target, params, chosen=slice(None)):
    record = nist.record(params)
    with target.connect(params) as console:
        assert kat.answer(console, params, record) == (record, record.results["ss"])
        for forged in [*forgeries(params, record.results["ct"])][chosen]:
            console.assign("ct", forged)
            secret = console.request("decaps").data("ss", params.shared_secret_bytes)
            assert secret == model.decaps(params, record.results["sk"], forged) != record.results["ss"]
            assert (console.request("validate")["valid"] == "yes") == model.validate(params, forged)


@pytest.mark.parametrize("backend", ["engine", "portable", slow("cortex-m4"), slow("rv32im")])
def test_answers_and_rejections_are_the_models(backend):
    assert_as_the_model(Target(backend=backend), parameter_set(PRIME), slice(-3, None))


@pytest.mark.slow
def test_kat_and_bench_take_it(cli, tmp_path):
    (tmp_path / "own.rsp").write_text(nist.response(parameter_set(PRIME), 1))
    assert cli("kat own.rsp").out == "SIKE-41-22: 1 of 1 records match\n"
    (result,) = json.loads(cli(f"bench --set {PRIME} --profile --json").out)
    assert result["set"] == "SIKE-41-22" and result["total"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("prime, fit", [("431", None), ("2^91*3^57-1", None), ("2^91*3^57-1", "2^91*3^57-1")])
def test_other_primes_and_engines(prime, fit):
    assert_as_the_model(Target(fit=fit), parameter_set(prime))


@pytest.mark.slow
def test_a_board_is_given_its_firmware_and_then_ours_again():
    with on_pty() as board:
        assert_as_the_model(Target(port=board.port, timeout=600), parameter_set(PRIME), slice(0))
        with Target(port=board.port, timeout=600).connect(SETS["SIKEp434"]) as console:
            assert "SIKEp751" in console.sets


@pytest.mark.slow
@pytest.mark.parametrize("command", ["demo --backend portable", "bench --backend portable", "export"])
def test_software_takes_it(cli, command):
    outcome = cli(f"{command} --set {PRIME}")
    assert outcome.status == 0 and re.search("(?i)sike.41.22", outcome.out), outcome.err


def test_a_prime_that_the_engine_cannot_hold_names_a_build():
    with pytest.raises(LiteSikeError, match="does not fit .* it needs the build"):
        KeyEncapsulation("2^191*3^117-1", fit="SIKEp434")
